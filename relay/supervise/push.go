package supervise

import (
	"context"
	"time"

	"handoff-tui/internal/activity"
	"handoff-tui/internal/config"
	"handoff-tui/internal/text"
	"handoff-tui/monitor"
	"handoff-tui/relay/land"
)

// pushForSandboxed pushes the branch of each successor of ours that cannot, whenever its turn has left new commits.
func pushForSandboxed(s *monitor.Snapshot, _ config.Settings, _ time.Time) []action {
	var due []action
	for _, r := range s.Rows {
		if !s.NeedsPush(r) {
			continue
		}
		due = append(due, action{
			key: "push " + r.ID + " " + r.Branch.Tip, row: r,
			entry: activity.Entry{
				Kind: activity.Pushed, Text: text.Safef("%s was pushed", r.Branch.Name), Reason: "its sandbox has no network",
			},
			failure: "its branch could not be pushed",
			run: func(ctx context.Context, cfg config.Config, entry *activity.Entry) error {
				pushed, err := land.PushFor(ctx, cfg, r.ID)
				if !pushed {
					entry.Text = ""
				}
				return err
			},
		})
	}
	return due
}
