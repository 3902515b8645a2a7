package monitor

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/task"
)

const (
	hurriedEvery  = 750 * time.Millisecond // see scheduler.hurried
	daemonEvery   = 2 * hurriedEvery       // is the daemon's process still there?
	passEvery     = 2 * daemonEvery        // what no event announces: the progress of busy sessions, and refs
	sweepEvery    = 15 * time.Second       // everything, in case an event was missed
	gatherFor     = 2 * time.Millisecond   // events this close together share a pass
	transcriptLag = 200 * time.Millisecond // an agent writes what led to a transition this long after it

	// Among thousands of rows, a pass that only our own work asks for waits some times as long as a pass takes.
	restFactor    = 5
	backlogFactor = 20                    // while more branches are queued
	maxCost       = 50 * time.Millisecond // a pass that took longer was held up
)

// scheduler decides when the observer makes a pass, and how deep.
type scheduler struct {
	monitor  *Monitor
	observer *observer
	tasks    *task.Runner
	files    *watcher
	snapshot *Snapshot

	due           depth
	ledgerChanged bool
	zoomed        bool
	nextPass      *time.Timer
	nextAt        time.Time     // when nextPass fires; zero if it is not running
	followUp      *time.Timer   // for a second pass after a transition
	passed        time.Time     // when the last pass ended
	cost          time.Duration // of the last pass that was no sweep
	tickAt        time.Duration // of the next tick: the sum of all waits for one
	ledgerStamps  [2]filestamp.Stamp
}

func (s *scheduler) run(ctx context.Context) {
	clock := time.NewTimer(s.untilTick())
	defer func() {
		clock.Stop()
		s.files.close()
		s.tasks.Wait()
		s.observer.save()
	}()
	s.watch(false)
	s.noteLedger()
	s.due, s.nextAt = depthEvent, time.Now()
	s.nextPass, s.followUp = time.NewTimer(0), time.NewTimer(transcriptLag)
	s.observer.startTasks(s.tasks, s.snapshot)
	for {
		select {
		case <-ctx.Done():
			return
		case result := <-s.tasks.Results():
			s.apply(result)
		case <-s.monitor.asked:
			s.serve(s.monitor.take())
		case event := <-s.files.events():
			s.noteEvent(event)
		case <-s.files.errors():
			s.soon(depthSweep)
		case <-clock.C:
			s.tick()
			clock.Reset(s.untilTick())
		case <-s.followUp.C:
			s.afterRest(depthEvent)
		case <-s.nextPass.C:
			s.pass()
		}
	}
}

func (s *scheduler) apply(result task.Result) {
	switch d, backlog := s.observer.apply(s.tasks, result); {
	case d > depthTask: // an agent may have pushed an event
		s.soon(d)
	case !backlog, time.Since(s.passed) > backlogFactor*s.cost:
		s.afterRest(d)
	}
}

// soon asks for a pass that whatever else happens in the next moment can share.
func (s *scheduler) soon(d depth) { s.within(gatherFor, d) }

// afterRest is soon for what neither the user nor an agent has just done.
func (s *scheduler) afterRest(d depth) {
	s.within(max(gatherFor, restFactor*s.cost-time.Since(s.passed)), d)
}

func (s *scheduler) within(wait time.Duration, d depth) {
	s.due = max(s.due, d)
	if at := time.Now().Add(wait); s.nextAt.IsZero() || at.Before(s.nextAt) {
		s.nextAt = at
		s.nextPass.Reset(wait)
	}
}

func (s *scheduler) serve(r request) {
	s.observer.focus, s.zoomed = r.focus.ID, r.focus.Zoomed
	if r.settings != nil {
		s.observer.configure(*r.settings)
	}
	d, fresh := depthTask, daemonEvery
	if r.refresh {
		d, fresh = depthSweep, 0
	}
	if t := s.observer.rows[r.focus.ID]; t != nil && t.branch != nil {
		t.branch.Refresh(fresh)
	}
	s.within(0, d) // the user waits for it, and requests have merged already
}

func (s *scheduler) ledgerDirs() []string {
	records := s.observer.ledger.Ledger
	return []string{string(records), records.Launches(), records.Dismissals()}
}

// noteEvent asks everyone, since one folder can concern several: started in the home folder, the search for handoffs
// watches an agent's config folder too.
func (s *scheduler) noteEvent(event fsnotify.Event) {
	if event.Op == fsnotify.Chmod {
		return
	}
	s.files.forget(event)
	if s.observer.search.NoteEvent(event.Name) {
		s.soon(depthTask)
	}
	if slices.Contains(s.ledgerDirs(), filepath.Dir(event.Name)) {
		s.ledgerChanged = true
		s.soon(depthEvent)
	}
	if filepath.Dir(event.Name) == s.observer.supervision.dir {
		s.soon(depthEvent)
	}
	for _, a := range s.observer.agents {
		switch a.registry.Concerns(event.Name) {
		case agent.ListChange:
			s.soon(depthSweep)
		case agent.SessionChange:
			s.soon(depthEvent)
		}
	}
}

// untilTick sets the next tick, and gives the wait for it. Waking costs more than most ticks do, so there are few.
func (s *scheduler) untilTick() time.Duration {
	every := daemonEvery
	if s.hurried() {
		every = hurriedEvery
	}
	wait := every - s.tickAt%every
	s.tickAt += wait
	return wait
}

// hurried reports whether the clock has to stand in for file events, to follow a session, or to count down for orphans.
func (s *scheduler) hurried() bool {
	return s.files.err != nil || s.followed() || slices.ContainsFunc(s.observer.agents, (*watchedAgent).hasOrphans)
}

func (s *scheduler) tick() {
	o, polling := s.observer, s.files.err != nil
	switch {
	case s.tickAt%sweepEvery == 0:
		s.due = depthSweep
		o.save()
	case s.tickAt%passEvery == 0 || polling || s.followed():
		s.due = max(s.due, depthTick)
	case slices.ContainsFunc(o.agents, (*watchedAgent).unsettled):
		s.due = max(s.due, depthEvent)
	default:
		return
	}
	if stamps := s.stampLedger(); stamps != s.ledgerStamps {
		s.ledgerStamps, s.ledgerChanged = stamps, true
	}
	o.search.NoteTime(time.Now(), polling)
	s.pass()
}

func (s *scheduler) stampLedger() [2]filestamp.Stamp {
	records := s.observer.ledger.Ledger
	return [2]filestamp.Stamp{filestamp.Of(records.Launches()), filestamp.Of(records.Dismissals())}
}

// noteLedger has the ledger read again unless the first pass, which no watch covered, has seen it as it is.
func (s *scheduler) noteLedger() {
	s.ledgerStamps = s.stampLedger()
	s.ledgerChanged = slices.ContainsFunc(s.ledgerStamps[:], func(stamp filestamp.Stamp) bool {
		return stamp.Time().After(s.snapshot.At) || !filestamp.Settled(stamp.Time(), s.snapshot.At)
	})
}

// followed reports whether the user watches a session at work.
func (s *scheduler) followed() bool {
	t := s.observer.rows[s.observer.focus]
	return s.zoomed && t != nil && t.row.Busy()
}

// unsettled reports whether the daemon has changed, or has orphans whose time is running out.
func (a *watchedAgent) unsettled() bool {
	return a.hasOrphans() || a.daemon.Process() != a.reading.DaemonProcess
}

func (a *watchedAgent) hasOrphans() bool { return a.reading.Orphans > 0 }

func (s *scheduler) pass() {
	o, d := s.observer, s.due
	s.nextPass.Stop() // this one serves for it
	s.nextAt = time.Time{}
	o.last.Polling = s.files.err
	seq := lastSeq(s.snapshot.Events)
	s.snapshot = o.pass(d, s.ledgerChanged)
	if lastSeq(s.snapshot.Events) != seq {
		s.followUp.Reset(transcriptLag)
	}
	s.due, s.ledgerChanged = depthTask, false
	s.monitor.publish(s.snapshot, d >= depthTick)
	s.passed = time.Now()
	if d < depthSweep {
		s.cost = min(s.passed.Sub(s.snapshot.At), maxCost)
	}
	// A file written between the pass and its new watch would be missed, so another pass follows, and tasks come last.
	if s.watch(d >= depthTick) {
		s.afterRest(depthEvent)
	}
	o.startTasks(s.tasks, s.snapshot)
}

// watch reports whether it has added a folder. With retry it tries those again that could not be watched.
func (s *scheduler) watch(retry bool) bool {
	o := s.observer
	o.search.SetNoise(s.snapshot.mountPoints())
	dirs := slices.AppendSeq(append(s.ledgerDirs(), o.supervision.dir), o.search.Watched())
	for _, a := range o.agents {
		dirs = append(dirs, a.registry.Watched()...)
	}
	return s.files.watch(dirs, retry)
}
