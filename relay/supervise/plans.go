package supervise

import (
	"context"
	"time"

	"handoff-tui/internal/activity"
	"handoff-tui/internal/config"
	"handoff-tui/monitor"
	"handoff-tui/relay/plan"
)

// drivePlans takes the next step of each plan that was left to the supervisor.
func drivePlans(s *monitor.Snapshot, _ config.Settings, _ time.Time) []action {
	var due []action
	for _, r := range s.Rows {
		if r.Plan == nil || !r.Plan.LeftToSupervisor {
			continue
		}
		step, ok := plan.NextStep(r)
		if !ok {
			continue
		}
		due = append(due, action{
			key: "plan " + r.ID + " " + step.Key, row: r,
			entry:   activity.Entry{Kind: activity.Plan, Text: step.Done, Reason: step.Reason},
			failure: "the plan has stopped",
			run: func(ctx context.Context, cfg config.Config, _ *activity.Entry) error {
				taken, err := plan.TakeStep(ctx, cfg, r.ID, step)
				if !taken && err == nil {
					return errNotDue
				}
				return err
			},
		})
	}
	return due
}
