package supervise

import (
	"context"
	"fmt"
	"slices"
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/activity"
	"handoff-tui/internal/agent"
	"handoff-tui/internal/config"
	"handoff-tui/internal/text"
	"handoff-tui/monitor"
	"handoff-tui/monitor/daemon"
)

const (
	maxRescues   = 3
	rescueWindow = 10 * time.Minute
	rescueRetry  = 3 * time.Second
)

// decision is what to do about a crashed daemon.
type decision string

const (
	wait    decision = "wait"
	restart decision = "restart"
	giveUp  decision = "give up"
)

// decide is the policy for a daemon that has crashed under live sessions. It is pure.
func decide(earlier []daemon.Rescue, now time.Time) decision {
	recent := slices.DeleteFunc(slices.Clone(earlier), func(r daemon.Rescue) bool {
		return r.Workers == 0 || now.Sub(r.At) > rescueWindow
	})
	if len(recent) == 0 {
		return restart
	}
	last := recent[len(recent)-1]
	switch {
	case len(recent) >= maxRescues:
		return giveUp
	case last.Err != "" && now.Sub(last.At) < rescueRetry:
		return wait
	}
	return restart
}

// rescueDaemon starts a new daemon in place of one that has crashed under live sessions. Each attempt is an occasion of
// its own, and reaches the activity log as an event of the monitor.
func rescueDaemon(s *monitor.Snapshot, settings config.Settings, now time.Time) []action {
	crashed := s.Daemon
	if !settings.Rescue || !crashed.Crashed() || crashed.Alive || crashed.Orphans == 0 {
		return nil
	}
	orphan := slices.IndexFunc(s.Rows, func(r *monitor.Row) bool {
		return r.Live() && r.Session.Backend.Info().Name == crashed.Agent
	})
	key := fmt.Sprintf("rescue %d %d", crashed.PID, crashed.Started.Unix())
	switch choice := decide(s.Rescues, now); {
	case choice == giveUp:
		return []action{{key: key + " given up", run: leaveToUser(crashed)}}
	case choice == wait || orphan < 0:
		return nil
	}
	if len(s.Rescues) > 0 {
		key += fmt.Sprint(" after ", s.Rescues[len(s.Rescues)-1].At.UnixMilli())
	}
	return []action{{key: key, run: startDaemon(s.Rows[orphan].Session, crashed.Orphans)}}
}

func startDaemon(survivor *agent.Session, orphans int) work {
	return func(ctx context.Context, cfg config.Config, _ *activity.Entry) error {
		service, _ := survivor.Backend.(agent.Daemon)
		failure := ansi.Line(text.OfError(service.StartDaemon(ctx, survivor)))
		daemon.NoteRescue(cfg, daemon.Rescue{At: time.Now(), Workers: orphans, Err: failure})
		return nil
	}
}

func leaveToUser(crashed daemon.Reading) work {
	return func(_ context.Context, cfg config.Config, _ *activity.Entry) error {
		why := "three were made in ten minutes, so this one is left to you: run `" + crashed.StartCommand + "` now"
		daemon.NoteRescue(cfg, daemon.Rescue{At: time.Now(), Err: why})
		return nil
	}
}
