package supervise

import (
	"maps"
	"slices"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/config"
	"handoff-tui/monitor"
	"handoff-tui/monitor/daemon"
)

// crashFollower notices a crash that no rescue has met, because someone else was quicker to start a new daemon. It is
// no policy: once the new daemon runs, no file tells a crash from a stop, so only a process that watched can.
// It holds, for each agent, the daemon that it has last seen and that was not told to leave.
type crashFollower map[string]daemon.Reading

// check notes such a crash as a rescue, on which reviveKilled then acts.
func (f crashFollower) check(cfg config.Config, s *monitor.Snapshot) {
	for _, rescue := range f.missed(s, wallClock(), daemon.Rescues(cfg).Load) {
		if cfg.Rescue {
			daemon.NoteRescue(cfg, rescue)
		}
	}
}

func (f crashFollower) missed(s *monitor.Snapshot, now time.Time, rescues func() []daemon.Rescue) []daemon.Rescue {
	var missed []daemon.Rescue
	running := crashFollower{}
	for _, d := range s.Daemons() {
		if !d.Present || d.Leaving || d.OrphanLife > 0 {
			continue
		}
		running[d.Agent] = d
		old, known := f[d.Agent]
		switch {
		case !known || old.Started.Equal(d.Started) || !d.Alive:
		case mayReload(d, s):
			running[d.Agent] = old
		default:
			if rescue, due := takeOver(old, d, s, rescues(), now); due {
				missed = append(missed, rescue)
			}
		}
	}
	// One that was seen to crash is kept, since there is no pid file for a moment while the next starts.
	maps.DeleteFunc(f, func(_ string, old daemon.Reading) bool { return old.Alive })
	maps.Copy(f, running)
	return missed
}

// mayReload reports whether a new daemon may yet continue a turn by itself, as after a graceful restart.
func mayReload(d daemon.Reading, s *monitor.Snapshot) bool {
	return slices.ContainsFunc(s.Rows, func(r *monitor.Row) bool {
		return r.Agent() == d.Agent && (r.Phase == agent.Starting || (r.Session != nil && r.Session.Unconfirmed))
	})
}

// takeOver is the rescue of the successors that died with the old daemon, under the cap of any other.
func takeOver(old, next daemon.Reading, s *monitor.Snapshot, all []daemon.Rescue, now time.Time) (daemon.Rescue, bool) {
	earlier := rescuesOf(next, all)
	ours := slices.ContainsFunc(earlier, func(r daemon.Rescue) bool { return r.Err == "" && !r.At.Before(next.Started) })
	rescue := daemon.Rescue{At: now, Agent: next.Agent}
	for _, r := range s.Rows {
		if canRevive(r) && r.Agent() == old.Agent && ranIn(old, r, earlier) {
			rescue.Killed = append(rescue.Killed, r.ID)
		}
	}
	rescue.Workers = len(rescue.Killed)
	return rescue, rescue.Workers > 0 && !ours && decide(earlier, now) != giveUp
}
