package supervise

import (
	"context"
	"fmt"
	"slices"
	"time"

	"handoff-tui/internal/activity"
	"handoff-tui/internal/agent"
	"handoff-tui/internal/config"
	"handoff-tui/monitor"
	"handoff-tui/monitor/daemon"
	"handoff-tui/relay"
)

// killedBy lists our successors that a daemon has taken with it, if its sessions do not outlive it.
func killedBy(crashed daemon.Reading, s *monitor.Snapshot) []*monitor.Row {
	if crashed.OrphanLife > 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.Rows), func(r *monitor.Row) bool {
		return !canRevive(r) || !r.Session.CutOff || r.Agent() != crashed.Agent || !ranIn(crashed, r, s.Rescues)
	})
}

// ranIn reports whether a daemon had the row's turn, or was started to continue it. A turn that was cut off earlier, as
// by a reboot or by the user's stop of a daemon, is left to the user.
func ranIn(crashed daemon.Reading, r *monitor.Row, rescues []daemon.Rescue) bool {
	return !r.Session.Updated.Before(crashed.Started) || slices.ContainsFunc(rescues, func(rescue daemon.Rescue) bool {
		return !rescue.At.Before(crashed.Started) && slices.Contains(rescue.Killed, r.ID)
	})
}

// canRevive reports whether a row is a successor of ours whose turn was cut off, and that still has its work.
func canRevive(r *monitor.Row) bool {
	cutOff := r.Phase == agent.Dead || r.Phase == agent.Starting
	return cutOff && r.LaunchedByUs() && r.Verdict != monitor.Landed && r.Can(monitor.Continue) == nil
}

// reviveKilled continues the successors for which a rescue has started a new daemon. A graceful restart is no crash
// and has no rescue, so it is left to continue them itself.
func reviveKilled(s *monitor.Snapshot, _ config.Settings, now time.Time) []action {
	var due []action
	for _, rescue := range s.Rescues {
		if rescue.Err != "" || now.Sub(rescue.At) > rescueWindow {
			continue
		}
		for _, id := range rescue.Killed {
			r := s.Row(id)
			if r == nil || !canRevive(r) || r.Daemon != daemon.Up || r.Log == nil || r.Log.Last.At.After(rescue.At) {
				continue
			}
			due = append(due, action{
				key: fmt.Sprintf("revive %s %d", id, rescue.At.UnixMilli()), row: r, retries: 2,
				entry:   activity.Entry{Kind: activity.Continued, Text: "told to go on", Reason: "its daemon had crashed"},
				failure: "could not be told to go on after its daemon had crashed",
				run: func(ctx context.Context, cfg config.Config, _ *activity.Entry) error {
					return relay.Continue(ctx, cfg, id)
				},
			})
		}
	}
	return due
}
