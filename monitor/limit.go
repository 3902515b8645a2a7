package monitor

import (
	"time"

	"handoff-tui/internal/config"
	"handoff-tui/internal/text"
)

const (
	// wakeWithin is how long a supervisor has to wake a session after its limit, retries included.
	wakeWithin = 3 * time.Minute
	// leastLimitWait is the wait of a session that was refused though its limit should have lifted.
	leastLimitWait = 30 * time.Second
)

// WaitsOutLimit reports whether the row is a successor of ours at a usage limit, which a supervisor tells to go on
// unless another agent has taken over by then.
func (r *Row) WaitsOutLimit(onLimit string) bool {
	hasItsWork := r.SupersededBy == "" && !r.hasLanded()
	return onLimit != config.StopAtLimit && r.LaunchedByUs() && hasItsWork && !r.LimitLifts().IsZero()
}

// SharesLimit reports whether the row's log ends at the usage limit that lifts at this time. It still does for a moment
// after the session has been woken.
func (r *Row) SharesLimit(lifts time.Time) bool {
	return r.Log != nil && r.Log.LimitResetsAt.Sub(lifts).Abs() < time.Minute
}

// RetryAfterLimit is when a session at a usage limit can go on. If it was refused after the limit should have lifted, a
// clock is wrong, and the wait grows with each refusal.
func (r *Row) RetryAfterLimit() time.Time {
	lifts, refused := r.LimitLifts(), r.Log.Last.At
	if refused.Before(lifts) {
		return lifts
	}
	return refused.Add(min(max(refused.Sub(lifts), leastLimitWait), time.Hour))
}

// limitPause words the wait of a session that is paused by a usage limit, or gives "".
func (r *Row) limitPause(c *Circumstances) string {
	lifts := r.LimitLifts()
	supervisorResumesIt := !c.Supervised.IsZero() && r.WaitsOutLimit(c.OnLimit)
	switch {
	case !supervisorResumesIt && lifts.After(c.Now):
		return "usage limit; lifts " + text.When(lifts, c.Now)
	case !supervisorResumesIt:
		return ""
	case r.RetryAfterLimit().After(c.Now):
		return "usage limit; goes on " + text.When(r.RetryAfterLimit(), c.Now)
	case c.Now.Sub(latest(r.RetryAfterLimit(), latest(c.Supervised, c.MachineWoke))) < wakeWithin:
		return "usage limit; goes on in a moment"
	}
	return ""
}
