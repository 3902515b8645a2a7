package supervise

import (
	"context"
	"fmt"
	"slices"
	"time"

	"handoff-tui/internal/activity"
	"handoff-tui/internal/config"
	"handoff-tui/monitor"
	"handoff-tui/relay"
)

const (
	// limitMargin allows for a clock that runs a little ahead of the server's.
	limitMargin = 2 * time.Second
	// wakeEvery is the gap between two successors, unless so many wait that the last would not be woken in wakeAllIn.
	wakeEvery = 3 * time.Second
	wakeAllIn = 45 * time.Second
)

// wakeAfterLimit tells our successors to go on once their usage limit has lifted, one after another.
func wakeAfterLimit(s *monitor.Snapshot, settings config.Settings, now time.Time) []action {
	var due []action
	for _, r := range s.Rows {
		if !r.WaitsOutLimit(settings.OnLimit) || now.Before(r.RetryAfterLimit()) || r.Can(monitor.Continue) != nil {
			continue
		}
		// The turns are counted anew after a sleep and for a late supervisor, or all would be due at once.
		from := slices.MaxFunc([]time.Time{r.RetryAfterLimit(), s.MachineWoke, s.Supervisor.Since}, time.Time.Compare)
		if now.Before(from.Add(limitMargin + turnOf(r, s))) {
			continue
		}
		due = append(due, action{
			key: fmt.Sprintf("limit %s %d", r.ID, r.Log.Last.At.UnixMilli()), row: r, retries: 3,
			entry:   activity.Entry{Kind: activity.Continued, Text: "told to go on", Reason: "its usage limit has lifted"},
			failure: "could not be told to go on after its usage limit",
			run: func(ctx context.Context, cfg config.Config, _ *activity.Entry) error {
				return relay.ContinueAfterLimit(ctx, cfg, r.ID)
			},
		})
	}
	return due
}

// turnOf is how long a successor waits for those that were launched before it. Those that have been woken still count,
// so that the others do not move up.
func turnOf(r *monitor.Row, s *monitor.Snapshot) time.Duration {
	before, all := 0, 0
	for _, other := range s.Rows {
		woken := other.Log != nil && other.LimitLifts().IsZero() && other.Log.Last.At.After(r.LimitLifts())
		inLine := other.SharesLimit(r.LimitLifts()) || woken
		if other.Record == nil || !inLine {
			continue
		}
		all++
		if other.Began().Before(r.Began()) {
			before++
		}
	}
	return time.Duration(before) * min(wakeEvery, wakeAllIn/time.Duration(all))
}
