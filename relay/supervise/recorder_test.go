package supervise

import (
	"slices"
	"strings"
	"testing"
	"time"

	"handoff-tui/internal/activity"
	"handoff-tui/internal/agent"
	"handoff-tui/monitor"
	"handoff-tui/monitor/branch"
	"handoff-tui/monitor/daemon"
)

// Each snapshot goes to a process of its own, as if every supervisor were killed at once.
func TestEachTransitionIsReportedOnce(t *testing.T) {
	const working, ready, asks, orphaned = monitor.Working, monitor.Ready, monitor.NeedsYou, monitor.Orphaned
	type reading struct {
		second  int
		verdict monitor.Verdict
	}
	for _, c := range []struct {
		name           string
		readings       []reading
		logged, alerts string
	}{
		{"what was so at first is no news", []reading{{0, ready}, {1, ready}}, "", ""},
		{"two see it", []reading{{0, working}, {1, ready}, {2, ready}}, "ready", "ready"},
		{"one lags behind", []reading{{0, working}, {2, ready}, {1, working}, {3, ready}}, "ready", "ready"},
		{"a rescue changes nothing", []reading{{0, working}, {1, asks}, {2, orphaned}, {3, asks}}, "needs-you", "needs-you"},
		{"it ends as an orphan", []reading{{0, working}, {1, orphaned}, {2, monitor.Done}}, "done", ""},
		{"it is answered before the alert", []reading{{0, working}, {1, asks}, {2, working}}, "needs-you", ""},
		{"a relaunch takes its work", []reading{{0, ready}, {1, monitor.Done}}, "", ""},
		{"it ended long before anyone looked", []reading{{0, working}, {3600, ready}}, "ready", ""},
	} {
		cfg, start := scratchConfig(t), time.Now()
		cfg.AlertCommand = []string{"true"}
		for _, r := range c.readings {
			row := &monitor.Row{ID: "7c5dcf5d", Session: &agent.Session{Created: start.Add(-time.Second), Updated: start}}
			row.Verdict = r.verdict
			s := &monitor.Snapshot{At: start.Add(time.Duration(r.second) * time.Second), Rows: []*monitor.Row{row}}
			s.Daemon.State = daemon.Up
			newRecorder(cfg).record(t.Context(), cfg, s, true)
		}
		var logged, alerts []string
		entries, _ := activity.For(cfg).Read()
		for _, e := range entries {
			logged = append(logged, string(e.Kind))
		}
		for e, ok := newRecorder(cfg).takeAlert(t.Context()); ok; e, ok = newRecorder(cfg).takeAlert(t.Context()) {
			alerts = append(alerts, e.To)
		}
		if strings.Join(logged, " ") != c.logged || strings.Join(alerts, " ") != c.alerts {
			t.Errorf("%s: logged %q, with the alerts %q", c.name, logged, alerts)
		}
	}
}

func TestUncommittedWorkIsNotCalledReadyToLand(t *testing.T) {
	row := &monitor.Row{ID: "7c5dcf5d", Branch: &branch.Reading{}}
	row.Verdict, row.Branch.Dirty = monitor.Ready, []string{"draft.txt"}
	e := monitor.Event{Kind: monitor.EventVerdict, ID: row.ID, To: string(monitor.Ready)}
	entry, _ := entryOf(e, &monitor.Snapshot{Rows: []*monitor.Row{row}})
	if entry.Text != "finished, with work to commit" {
		t.Errorf("the entry says %q", entry.Text)
	}
}

func TestTheActivitySaysEachThingOnce(t *testing.T) {
	const id, commit = "7c5dcf5d", "4f2c1ab9d3e7"
	cfg, start := scratchConfig(t), time.Now()
	merged := &branch.Reading{}
	merged.Base, merged.InBase = "main", commit
	for i, j := range []monitor.Judgement{
		{Verdict: monitor.Working},
		{Verdict: monitor.Dead, Reason: "died in mid-turn"},
		{Verdict: monitor.Landed},
	} {
		row := &monitor.Row{ID: id, Session: &agent.Session{Created: start.Add(-time.Second), Updated: start}}
		row.Judgement, row.Branch = j, merged
		s := &monitor.Snapshot{At: start.Add(time.Duration(i) * time.Second), Rows: []*monitor.Row{row}}
		s.Daemon.State = daemon.Up
		newRecorder(cfg).record(t.Context(), cfg, s, false)
	}
	activity.For(cfg).Note(t.Context(), activity.Landing(id, "", "main", commit)) // the landing comes second

	entries, _ := activity.For(cfg).Read()
	var logged []string
	for _, e := range entries {
		logged = append(logged, e.Sentence())
	}
	if want := []string{"died in mid-turn", "landed in main as 4f2c1ab"}; !slices.Equal(logged, want) {
		t.Errorf("logged %q, want %q", logged, want)
	}
}
