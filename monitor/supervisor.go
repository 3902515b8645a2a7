package monitor

import (
	"fmt"
	"slices"
	"time"

	"handoff-tui/internal/activity"
	"handoff-tui/internal/config"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/role"
	"handoff-tui/internal/text"
)

// supervision reads who supervises, and how much activity there is.
type supervision struct {
	dir     string
	holder  role.File
	log     activity.Log
	began   time.Time
	counted [2]filestamp.Stamp // the activity's files, when they were last read
}

func newSupervision(cfg config.Config) supervision {
	dir := cfg.SupervisorDir()
	return supervision{dir: dir, holder: role.In(dir), log: activity.For(cfg), began: time.Now().Round(0)}
}

// read gives the time since which the sessions are supervised, which is zero if they are not.
func (v *supervision) read(s *Snapshot, options Options) time.Time {
	s.Supervisor = v.holder.Holder()
	if options.Activity {
		if stamps := v.log.Stamps(); stamps != v.counted {
			v.counted, s.Activity = stamps, v.log.Count()
		}
	}
	switch {
	case s.Supervisor.Active():
		return s.Supervisor.Since
	case options.Supervised:
		return v.began
	}
	return time.Time{}
}

// NeedsSupervisor reports whether any session is busy, waiting or paused, or any pull request is followed, so that
// something may yet have to be done.
func (s *Snapshot) NeedsSupervisor() bool {
	for r := range s.everyRow {
		if r.HandingOff() {
			return true
		}
	}
	return slices.ContainsFunc(s.Rows, func(r *Row) bool {
		goesOn := r.Busy() || slices.Contains([]Verdict{Working, Paused, Orphaned}, r.Verdict)
		mayGoOn := r.Live() && (r.Verdict == NeedsYou || r.Session.Background)
		return goesOn || mayGoOn || r.awaitsMerge()
	})
}

// SupervisorHealth says who supervises. Background is the setting of that name.
func (s *Snapshot) SupervisorHealth(background bool) Health {
	const c channel = "supervisor"
	h := s.Supervisor
	switch {
	case h.Suspended:
		return c.is(Stale, fmt.Sprintf("suspended: pid %d is stopped", h.PID), fmt.Sprintf("run `kill -CONT %d`", h.PID))
	case h.Active():
		where := map[role.Kind]string{role.Background: "in the background", role.Command: "in a command"}[h.Kind]
		if where == "" {
			where = "in a dashboard"
		}
		return c.is(Good, fmt.Sprintf("running %s, pid %d, for %s", where, h.PID, text.Age(s.At.Sub(h.Since))), "")
	case !background:
		return c.is(Empty, "not running: with background = false, only a dashboard supervises", "")
	case s.NeedsSupervisor():
		return c.is(Stale, "not running, so nothing is rescued, handed off or woken",
			"open the dashboard, or run `handoff-tui supervise`; any command that acts starts one too")
	}
	return c.is(Empty, "not running, and no session needs it", "")
}
