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
	var due []action
	for _, crashed := range s.Daemons() {
		if settings.Rescue && crashed.Crashed() && !crashed.Alive {
			due = append(due, rescueOf(crashed, s, now)...)
		}
	}
	return due
}

func rescueOf(crashed daemon.Reading, s *monitor.Snapshot, now time.Time) []action {
	rescue := daemon.Rescue{Agent: crashed.Agent, Workers: crashed.Orphans}
	atStake := killedBy(crashed, s)
	for _, r := range atStake {
		rescue.Killed = append(rescue.Killed, r.ID)
	}
	if rescue.Workers += len(rescue.Killed); rescue.Workers == 0 {
		return nil
	}
	for _, r := range s.Rows {
		if r.Live() && r.Agent() == crashed.Agent {
			atStake = append(atStake, r)
		}
	}
	earlier := rescuesOf(crashed, s.Rescues)
	key := fmt.Sprintf("rescue %d %d", crashed.PID, crashed.Started.Unix())
	switch choice := decide(earlier, now); {
	case choice == giveUp:
		return []action{{key: key + " given up", run: leaveToUser(crashed)}}
	case choice == wait || len(atStake) == 0:
		return nil
	}
	if len(earlier) > 0 {
		key += fmt.Sprint(" after ", earlier[len(earlier)-1].At.UnixMilli())
	}
	return []action{{key: key, run: startDaemon(atStake[0].Session, rescue)}}
}

func rescuesOf(d daemon.Reading, all []daemon.Rescue) []daemon.Rescue {
	return slices.DeleteFunc(slices.Clone(all), func(r daemon.Rescue) bool { return !r.IsOf(d) })
}

func startDaemon(survivor *agent.Session, rescue daemon.Rescue) work {
	return func(ctx context.Context, cfg config.Config, _ *activity.Entry) error {
		service, _ := survivor.Backend.(agent.Daemon)
		rescue.Err = ansi.Line(text.OfError(service.StartDaemon(ctx, survivor)))
		rescue.At = time.Now()
		daemon.NoteRescue(cfg, rescue)
		return nil
	}
}

func leaveToUser(crashed daemon.Reading) work {
	return func(_ context.Context, cfg config.Config, _ *activity.Entry) error {
		why := "three were made in ten minutes, so this one is left to you: run `" + crashed.StartCommand + "` now"
		if crashed.OrphanLife == 0 {
			why = "three were made in ten minutes, so this one is left to you: run `handoff-tui continue --all`"
		}
		daemon.NoteRescue(cfg, daemon.Rescue{At: time.Now(), Agent: crashed.Agent, Err: why})
		return nil
	}
}
