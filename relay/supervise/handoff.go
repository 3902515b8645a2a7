package supervise

import (
	"context"
	"fmt"
	"time"

	"handoff-tui/internal/activity"
	"handoff-tui/internal/config"
	"handoff-tui/monitor"
	"handoff-tui/relay/hop"
)

// handOff begins the hop of each successor whose context is full, and takes the next steps of each hop that no process
// is at. A hop stores its own progress and logs its own outcome, so every state that it is found in is an occasion.
func handOff(s *monitor.Snapshot, settings config.Settings, now time.Time) []action {
	var due []action
	for _, rows := range [][]*monitor.Row{s.Rows, s.Interactive} {
		for _, r := range rows {
			var key string
			switch {
			case hop.Due(r, now, s.MachineWoke):
				key = fmt.Sprintf("hop %s after %d", r.Handover.Key, r.Handover.Updated.UnixNano())
			case hop.Full(r, settings.HandoffAt):
				key = fmt.Sprintf("hop of %s at %d", r.ID, r.Log.Context)
			default:
				continue
			}
			due = append(due, action{
				key: key, row: r, retries: 2,
				entry: activity.Entry{Kind: activity.HandedOff}, failure: "could not be handed off",
				run: func(ctx context.Context, cfg config.Config, _ *activity.Entry) error {
					return hop.Advance(ctx, cfg, r.ID)
				},
			})
		}
	}
	return due
}

// switchAtLimit hands each successor at a usage limit to the agent that the user's on_limit names.
func switchAtLimit(s *monitor.Snapshot, settings config.Settings, now time.Time) []action {
	var due []action
	for _, r := range s.Rows {
		if !hop.Switches(r, settings, now) {
			continue
		}
		due = append(due, action{
			key: fmt.Sprintf("switch %s %d", r.ID, r.Log.Last.At.UnixMilli()),
			row: r,
			entry: activity.Entry{
				Kind: activity.HandedOff,
			},
			failure: "could not be handed to the other agent, and waits for its limit to lift",
			run: func(ctx context.Context, cfg config.Config, _ *activity.Entry) error {
				return hop.Switch(ctx, cfg, r.ID)
			},
		})
	}
	return due
}
