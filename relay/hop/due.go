package hop

import (
	"context"
	"fmt"
	"slices"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/config"
	"handoff-tui/internal/ledger"
	"handoff-tui/monitor"
)

// answerWithin is how long a session may stay in its turn after the request, outside a tool, before it is stopped and
// a copy of it is asked.
const answerWithin = 10 * time.Minute

// Full reports whether a successor of ours is at work with a context so full that it should hand off. It is pure.
func Full(r *monitor.Row, at config.HandoffAt) bool {
	if !r.LaunchedByUs() || !answersInTurn(r) || r.Verdict != monitor.Working || r.Can(monitor.HandOff) != nil {
		return false
	}
	if h := r.Handover; h != nil && (h.UnderWay() || h.RetryAt == 0 || r.Log.Context < h.RetryAt) {
		return false
	}
	point := at.Point(r.Log.CompactsAt)
	return point > 0 && r.Log.Context >= point && !r.Session.Delegates && !hasSubagentAtWork(r.Log)
}

// hasSubagentAtWork reports whether a stop would throw a subagent's work away. One that was lost never finishes.
func hasSubagentAtWork(log *agent.Activity) bool {
	return slices.ContainsFunc(log.Subagents, func(s agent.Subagent) bool {
		return !s.Finished && log.LastProgress.Sub(s.Written) < answerWithin
	})
}

// Due reports whether a row's handover has a step that can be taken now, and no process is at it. It is pure.
func Due(r *monitor.Row, now, machineWoke time.Time) bool {
	own := r.HandingOff() && r.Handover.Session == r.ID && r.Session != nil
	return own && !r.HandoverRuns && waitsFor(r, r.Handover, now, machineWoke) == ""
}

// Advance takes the steps of a session's handover that need no waiting. It begins one if the session is Full.
func Advance(ctx context.Context, cfg config.Config, id string) error {
	x := &runner{cfg: cfg, id: id}
	return x.run(ctx, func(r *monitor.Row, _ *monitor.Snapshot) (*ledger.Handover, error) {
		if r.HandingOff() {
			return r.Handover, nil
		}
		if !Full(r, cfg.HandoffAt) {
			return nil, nil
		}
		h := newHandover(r, fmt.Sprintf("its context reached %d%% (%dk tokens)", r.ContextPercent(), r.Log.Context/1000))
		h.Automatic = true
		if r.Handover != nil {
			h.Failures = r.Handover.Failures
		}
		enough := readLog(r, h.Key).began + leastGrowth(cfg.HandoffAt.Point(r.Log.CompactsAt))
		if hardlyGrown := r.Log.Context < enough; hardlyGrown {
			h.Stage, h.RetryAt = ledger.Postponed, enough
		}
		return &h, nil
	})
}

// leastGrowth is how many tokens a context has to have gained for a successor to start with a smaller one.
func leastGrowth(point int) int { return min(max(point/10, 10_000), 20_000) }

// planRetry sets when a handover that has ended without a successor is begun again unasked.
func planRetry(h *ledger.Handover, r *monitor.Row, hopMax int) {
	const maxFailures = 3
	if h.At(ledger.Failed) && h.Automatic {
		h.Failures++
		h.RetryAt = grownContext(r)
	}
	if h.Failures >= maxFailures || r.Hop() >= hopMax {
		h.RetryAt = 0
	}
}

// grownContext is the size at which a session's context has grown by a further step, or 0 if it has no log.
func grownContext(r *monitor.Row) int {
	if r.Log == nil {
		return 0
	}
	return r.Log.Context + leastGrowth(r.Log.Context)
}

// inTurn reports whether the model is at work, and not only the tasks that it has left in the background.
func inTurn(r *monitor.Row) bool { return r.Phase == agent.Working && r.Log.Open() }

// answersInTurn reports whether a request would reach the session after its present step.
func answersInTurn(r *monitor.Row) bool {
	return inTurn(r) && !r.Interactive() && r.Verdict != monitor.Stalled
}

// overdue reports whether a session that is still in its turn is not going to answer. A usage limit, a prompt or a
// sleep of the machine starts the time anew.
func overdue(r *monitor.Row, h *ledger.Handover, now, machineWoke time.Time) bool {
	late := min(now.Sub(h.AskedAt), now.Sub(r.Session.PhaseSince), now.Sub(machineWoke)) > answerWithin
	return r.Verdict == monitor.Stalled || (late && !r.Log.InTool())
}

// waitsFor words what a handover has to wait for before its next step, or gives "".
func waitsFor(r *monitor.Row, h *ledger.Handover, now, machineWoke time.Time) string {
	switch {
	case h.At(ledger.Launching), r.Session == nil:
		return ""
	case r.Verdict == monitor.Orphaned, r.Verdict == monitor.Unknown:
		return "it is " + string(r.Verdict) + ": " + r.Reason
	case r.Phase == agent.Starting:
		return "its process is being started"
	case r.Phase == agent.Prompting && h.At(ledger.Asked, ledger.Resuming):
		return "it needs you first: " + r.Reason
	case !h.At(ledger.Asked):
		return ""
	case h.Automatic && !r.LimitLifts().IsZero():
		return "it has met a usage limit"
	case inTurn(r) && r.Session.PID == h.AskedPID && !overdue(r, h, now, machineWoke):
		return "it gives its handoff after its present step"
	}
	return ""
}

// Switches reports whether a successor of ours has stopped at a usage limit, and on_limit names another agent to take
// over. Where that has failed, or would pass the ceiling of hops, the limit is waited out. It is pure.
func Switches(r *monitor.Row, settings config.Settings, now time.Time) bool {
	namesAgent := settings.OnLimit != config.WaitAtLimit && settings.OnLimit != config.StopAtLimit
	if !namesAgent || !r.WaitsOutLimit(settings.OnLimit) || r.Agent() == settings.OnLimit {
		return false
	}
	if h := r.Handover; h.UnderWay() {
		return h.Automatic && h.At(ledger.Asked) && !r.HandoverRuns
	} else if h != nil && h.Updated.After(r.Log.Last.At) {
		return false
	}
	return r.RetryAfterLimit().After(now) && r.Hop() < settings.HopMax && r.Can(monitor.HandOff) == nil
}

// Switch hands a session that Switches off to the agent that on_limit names. Its own model cannot answer, so the
// handoff is built from the log and from git. A launch that would be refused leaves the session as it is.
func Switch(ctx context.Context, cfg config.Config, id string) error {
	x := &runner{cfg: cfg, id: id}
	return x.run(ctx, func(r *monitor.Row, _ *monitor.Snapshot) (*ledger.Handover, error) {
		if !Switches(r, cfg.Settings, time.Now()) {
			return nil, nil
		}
		h := newHandover(r, "it met a usage limit, and on_limit names "+cfg.Agents.Named(cfg.OnLimit).Info().Title)
		h.Stage, h.Overrides.Agent = ledger.Saving, cfg.OnLimit
		h.Automatic, h.Answered = true, true
		if err := checkSuccession(ctx, cfg, r, h); err != nil {
			return nil, err
		}
		return &h, nil
	})
}
