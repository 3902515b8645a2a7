package supervise

import (
	"context"
	"time"

	"handoff-tui/internal/activity"
	"handoff-tui/internal/config"
	"handoff-tui/monitor"
	"handoff-tui/relay"
)

// confirmLaunches completes each launch whose process was killed after the session had started. A hop and a plan see
// to their own.
func confirmLaunches(s *monitor.Snapshot, _ config.Settings, now time.Time) []action {
	const usuallyWithin = 10 * time.Second
	var due []action
	for _, r := range s.Rows {
		if !r.Unconfirmed() || r.HandingOff() || r.PlanID != "" || now.Sub(r.Began()) < usuallyWithin {
			continue
		}
		due = append(due, action{
			key: "confirm " + r.Record.Key, row: r, retries: 2,
			entry:   activity.Entry{Kind: activity.Launched},
			failure: "its launch could not be recorded",
			run: func(ctx context.Context, cfg config.Config, _ *activity.Entry) error {
				return relay.ConfirmLaunch(ctx, cfg, *r.Record)
			},
		})
	}
	return due
}
