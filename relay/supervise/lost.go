package supervise

import (
	"context"
	"fmt"
	"time"

	"handoff-tui/internal/activity"
	"handoff-tui/internal/agent"
	"handoff-tui/internal/config"
	"handoff-tui/monitor"
	"handoff-tui/relay"
)

// sendLost gives a successor that its agent has just restarted the messages that were queued in its old process.
func sendLost(s *monitor.Snapshot, _ config.Settings, now time.Time) []action {
	var due []action
	for _, r := range s.Rows {
		if r.Log == nil || len(r.Log.Queued) == 0 || !takesMessage(r) {
			continue
		}
		if now.Sub(r.Session.RunsSince) > rescueWindow || len(relay.Lost(r.Session, r.Log.Queued)) == 0 {
			continue
		}
		due = append(due, action{
			key: fmt.Sprintf("lost %s %d", r.ID, r.Session.RunsSince.UnixMilli()), row: r, retries: 2,
			entry: activity.Entry{
				Kind: activity.Continued, Text: "was sent your queued message again", Reason: "its process was restarted",
			},
			failure: "could not be sent the queued message that its restart had lost",
			run: func(ctx context.Context, cfg config.Config, _ *activity.Entry) error {
				return relay.SendLost(ctx, cfg, r.ID)
			},
		})
	}
	return due
}

// takesMessage reports whether a row is a successor of ours that runs, and that nothing keeps from reading a message.
func takesMessage(r *monitor.Row) bool {
	heldUp := r.Phase == agent.Starting || r.Phase == agent.Prompting || !r.LimitLifts().IsZero() || r.HandingOff()
	return r.LaunchedByUs() && r.Live() && !heldUp && r.Can(monitor.Reply) == nil
}
