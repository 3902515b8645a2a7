package supervise

import (
	"testing"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/config"
	"handoff-tui/internal/ledger"
	"handoff-tui/monitor"
)

func TestOnlyALaunchThatWasLeftIsConfirmed(t *testing.T) {
	began := time.Now()
	cases := map[string]struct {
		recorded bool
		verdict  monitor.Verdict
		after    time.Duration
		want     int
	}{
		"left":          {false, monitor.Done, time.Minute, 1},
		"recorded":      {true, monitor.Done, time.Minute, 0},
		"under way":     {false, monitor.Working, time.Second, 0},
		"never started": {false, monitor.Failed, time.Minute, 0},
	}
	for name, c := range cases {
		r := &monitor.Row{Session: &agent.Session{Created: began}, Record: &ledger.Record{Started: c.recorded}}
		r.Verdict = c.verdict
		due := confirmLaunches(&monitor.Snapshot{Rows: []*monitor.Row{r}}, config.Settings{}, began.Add(c.after))
		if len(due) != c.want {
			t.Errorf("%s: %d actions are due, want %d", name, len(due), c.want)
		}
	}
}
