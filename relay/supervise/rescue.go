package supervise

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"handoff-tui/ansi"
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

// rescuer starts a new daemon. It holds its lock only while it acts, so that a process of ours that has been suspended
// cannot keep the others from saving the sessions.
type rescuer struct {
	cfg     config.Config
	refresh func()
	own     []daemon.Rescue // in case the shared list cannot be written
	gaveUp  int             // the pid of the last daemon that was not replaced
}

func (r *rescuer) check(ctx context.Context, s *monitor.Snapshot, now time.Time) {
	if !s.Daemon.Crashed() || s.Daemon.Orphans == 0 {
		return
	}
	unlock, ours := tryLock(r.cfg, "rescue")
	defer unlock()
	backend := r.cfg.Agents.Named(s.Daemon.Agent)
	service, _ := backend.(agent.Daemon)
	if p := service.NewProbe().Process(); !ours || !p.Present || p.Alive {
		return
	}
	earlier := daemon.Rescues(r.cfg).Load()
	if len(earlier) < len(r.own) {
		earlier = r.own
	}
	choice := decide(earlier, now)
	orphan := slices.IndexFunc(s.Rows, func(row *monitor.Row) bool { return row.Live() && row.Session.Backend == backend })
	var note daemon.Rescue
	switch {
	case choice == restart && orphan >= 0:
		note.Workers = s.Daemon.Orphans
		note.Err = ansi.Line(text.OfError(service.StartDaemon(ctx, s.Rows[orphan].Session)))
	case choice == giveUp && r.gaveUp != s.Daemon.PID:
		r.gaveUp = s.Daemon.PID
		note.Err = "three were made in ten minutes, so this one is left to you: run `" + s.Daemon.StartCommand + "` now"
	default:
		return
	}
	slog.Debug("rescue", "decision", choice, "orphans", s.Daemon.Orphans, "error", note.Err)
	note.At = time.Now()
	r.own = append(r.own[max(len(r.own)-maxRescues, 0):], note)
	daemon.NoteRescue(r.cfg, note)
	r.refresh()
}
