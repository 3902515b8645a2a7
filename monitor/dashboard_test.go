package monitor

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"handoff-tui/monitor/daemon"
	"handoff-tui/monitor/search"
)

func (w *world) look() *Snapshot { return Read(w.t.Context(), w.cfg, w.want) }

func describe(s *Snapshot) string {
	text := fmt.Append(nil, s.Health())
	for _, r := range s.Rows[:min(len(s.Rows), 8)] {
		text = fmt.Appendf(text, "\n%s %s: %s (pending %v)", r.ID, r.Verdict, r.Reason, r.Pending)
	}
	return string(text)
}

func is(j *job, verdict Verdict, reason string) func(*Snapshot) bool {
	return func(s *Snapshot) bool {
		r := s.Row(j.id)
		return r != nil && !r.Pending && r.Verdict == verdict && strings.Contains(r.Reason, reason)
	}
}

// expect looks once, as a command does.
func (w *world) expect(j *job, verdict Verdict, reason string) *Row {
	w.t.Helper()
	s := w.look()
	if !is(j, verdict, reason)(s) {
		w.t.Fatalf("want %s %s: %s\n%s", j.id, verdict, reason, describe(s))
	}
	return s.Row(j.id)
}

// dashboard is a running monitor with one subscriber.
type dashboard struct {
	*Monitor
	w         *world
	snapshots <-chan *Snapshot
	last      *Snapshot
	quit      func()
}

func (w *world) watch() *dashboard { return w.watchWith(newWatcher) }

func (w *world) watchWith(events func() *watcher) *dashboard {
	ctx, cancel := context.WithCancel(context.Background())
	m := watch(ctx, w.cfg, w.want, events)
	d := &dashboard{Monitor: m, w: w, snapshots: m.Subscribe(), quit: func() { cancel(); m.Wait() }}
	d.last = <-d.snapshots
	w.t.Cleanup(d.quit)
	return d
}

func (d *dashboard) until(what string, holds func(*Snapshot) bool) *Snapshot {
	d.w.t.Helper()
	// Shorter than the time between two full searches for handoffs, which would hide a missed event.
	for patience := time.After(search.SweepEvery * 3 / 4); !holds(d.last); {
		select {
		case d.last = <-d.snapshots:
		case <-patience:
			d.w.t.Fatalf("waited in vain until %s\n%s", what, describe(d.last))
		}
	}
	return d.last
}

func (d *dashboard) await(j *job, verdict Verdict, reason string) *Row {
	d.w.t.Helper()
	return d.until(fmt.Sprintf("%s is %s: %s", j.id, verdict, reason), is(j, verdict, reason)).Row(j.id)
}

func (d *dashboard) awaitDaemon(state daemon.State) daemon.Reading {
	d.w.t.Helper()
	return d.until("the daemon is "+string(state), func(s *Snapshot) bool { return s.Daemon.State == state }).Daemon
}

// sweep has everything read again, and waits for a new session to show that it has been.
func (d *dashboard) sweep() {
	d.w.t.Helper()
	d.Refresh()
	d.await(d.w.finished(d.w.Home), Done, "")
}

func alerts(s *Snapshot) (told []string) {
	for _, e := range s.Events {
		if e.Alert {
			told = append(told, e.String())
		}
	}
	return told
}

func TestAnOpenDashboardJudgesByEditedSettings(t *testing.T) {
	w := parallelWorld(t)
	w.daemon()
	w.cfg.StallAfter = 2 * time.Hour
	j := w.busy(w.Repo).quietFor(time.Hour)
	d := w.watch()
	d.await(j, Working, "")
	edited := w.cfg.Settings
	edited.StallAfter = time.Second
	d.Configure(edited)
	d.await(j, Stalled, "")
}
