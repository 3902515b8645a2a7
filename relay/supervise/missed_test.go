package supervise

import (
	"testing"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/ledger"
	"handoff-tui/monitor"
	"handoff-tui/monitor/daemon"
	"handoff-tui/monitor/workspace"
)

func TestOnlyACrashThatNoRescueHasMetIsTakenOver(t *testing.T) {
	now := time.Now()
	running := agent.DaemonProcess{Present: true, Alive: true, PID: 1, Started: now.Add(-time.Hour)}
	crashed, leaving := running, running
	crashed.Alive, leaving.Leaving = false, true
	next := agent.DaemonProcess{Present: true, Alive: true, PID: 2, Started: now.Add(-time.Second)}
	earlier := daemon.Rescue{At: now.Add(-time.Minute), Workers: 1}
	row := &monitor.Row{
		ID: "ours", Phase: agent.Dead, Record: &ledger.Record{Backend: "codex", Handoff: ledger.Source{Digest: "d"}},
		Session: &agent.Session{Updated: now.Add(-time.Minute)}, Workspace: &workspace.Workspace{},
	}
	type seen = []agent.DaemonProcess
	for name, c := range map[string]struct {
		seen    seen
		rescues []daemon.Rescue
		want    int
	}{
		"the crash was not seen":     {seen: seen{running, next, next}, want: 1},
		"the other was quicker":      {seen: seen{running, crashed, {}, next}, want: 1},
		"a stop or a restart":        {seen: seen{running, leaving, next}},
		"a stop that did not wait":   {seen: seen{running, {}, next}},
		"the old one was never seen": {seen: seen{next}},
		"we have started it":         {seen: seen{crashed, next}, rescues: []daemon.Rescue{{At: now, Workers: 1}}},
		"the cap is reached":         {seen: seen{crashed, next}, rescues: []daemon.Rescue{earlier, earlier, earlier}},
	} {
		follower, got := crashFollower{}, 0
		for _, p := range c.seen {
			s := &monitor.Snapshot{Rows: []*monitor.Row{row}, Daemon: daemon.Reading{Agent: "codex", DaemonProcess: p}}
			got += len(follower.missed(s, now, func() []daemon.Rescue { return c.rescues }))
		}
		if got != c.want {
			t.Errorf("%s: %d rescues", name, got)
		}
	}
}
