package monitor

import (
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/agent"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/refusal"
)

// takenUpWithin is how long a handover may lie still before it counts as interrupted. A supervisor needs far less.
const takenUpWithin = 30 * time.Second

// findHandover gives a row its handover. A successor shares that of its predecessor until its launch is complete.
func (r *Row) findHandover(contents *ledger.Contents) {
	r.Handover = contents.Handovers[r.ID]
	if r.Handover == nil && r.Record != nil {
		if h := contents.Handovers[r.Record.Parent]; h.UnderWay() && h.Key == r.Record.Key {
			r.Handover = h
		}
	}
	if h := r.Handover; h.UnderWay() {
		_, r.HandoverRuns = proc.Alive(h.RunnerPID, h.RunnerStart)
	}
}

// LaunchedByUs reports whether the row is a successor that handoff-tui launched. One that others did may have a record
// too, once we have tried to land its work.
func (r *Row) LaunchedByUs() bool {
	return r.Record != nil && !r.Record.Foreign && r.Record.Handoff.Digest != ""
}

// Unconfirmed reports whether the row's session has started, and the launch has not recorded that.
func (r *Row) Unconfirmed() bool {
	return r.Record != nil && !r.Record.Started && r.Session != nil && (r.Live() || r.Verdict != Failed)
}

// HandingOff reports whether a handover is under way, from the row or to it.
func (r *Row) HandingOff() bool { return r.Handover.UnderWay() }

// chainHalted reports whether its chain was ended unfinished, and the session has done nothing since.
func (r *Row) chainHalted() bool {
	if !r.Handover.At(ledger.Halted) || r.SupersededBy != "" || r.Busy() || r.hasLanded() {
		return false
	}
	return r.Log == nil || !r.Log.Last.At.After(r.Handover.Updated)
}

// judgeHandover corrects a judgement by the row's handover. The turn that ends with a handoff is not the end of the
// work, and the session that we have stopped is not one that the user has.
func judgeHandover(r *Row, j Judgement, now time.Time) Judgement {
	h := r.Handover
	switch {
	case h == nil, r.SupersededBy != "", j.Verdict == Unknown, j.Verdict == Orphaned:
		return j
	case r.chainHalted():
		return Judgement{Verdict: NeedsYou, Rule: "its chain has ended before its work did", Reason: ansi.Line(h.Why)}
	case h.UnderWay():
		return judgeUnderWay(r, j, now)
	case h.At(ledger.Failed) && j.Verdict == Working:
		j.Reason = "its handoff failed: " + ansi.Line(h.Why) + " · " + j.Reason
	case h.At(ledger.Failed) && j.Verdict != Landed:
		j.Reason += " · its handoff failed: " + ansi.Line(h.Why)
	}
	return j
}

func judgeUnderWay(r *Row, j Judgement, now time.Time) Judgement {
	h := r.Handover
	heldUp := r.Phase == agent.Prompting || j.Verdict == Stalled || !r.LimitLifts().IsZero()
	if heldUp && h.At(ledger.Asking, ledger.Asked, ledger.Resuming) {
		return j
	}
	if !r.HandoverRuns && !r.Busy() && now.Sub(latest(h.Updated, r.Active())) > takenUpWithin {
		return Judgement{
			Verdict: NeedsYou, Rule: "its handover is under way, and no process is at it",
			Reason: "its handoff was interrupted: H or `handoff-tui relay --from " + r.ID + "` takes it up",
		}
	}
	step := "it is asked for its handoff"
	switch h.Stage {
	case ledger.Saving:
		step = "its handoff is being written"
	case ledger.Launching:
		step = "the successor is starting"
	case ledger.Resuming:
		step = "it is told to go on"
	}
	return Judgement{Verdict: Working, Rule: "it is handing off: " + ansi.Line(h.Reason), Reason: "handing off: " + step}
}

// heldByHandover lets the user answer or stop a session that has yet to hand off. Any other action could wake it beside
// its successor, or take its worktree away.
func (r *Row) heldByHandover(action Action) bool {
	if !r.HandingOff() || action == Open {
		return false
	}
	reaches := action == Attach || action == Reply || action == Continue || action == Stop
	hasItsWork := r.Handover.At(ledger.Asking, ledger.Asked, ledger.Resuming) || r.Handover.Session != r.ID
	return !reaches || !hasItsWork
}

func (r *Row) canHandOff() *refusal.Refusal {
	switch {
	case r.HandingOff():
		return nil
	case r.Plan != nil:
		return refusal.New(r.Name+" is a plan, not a session", "name one of its agents")
	case r.SupersededBy != "":
		return refusal.New(r.ID+" has already been superseded by "+r.SupersededBy, "go on with that one")
	case r.Session == nil:
		return refusal.New(r.Name+" has no session in the registry", "`handoff-tui relaunch "+r.ID+"` starts a new one")
	case r.Session.NoLog:
		return refusal.New(r.Name+" is a plain command, with no conversation", "name a session")
	case r.PlanID != "" && r.Record.Member.Joined:
		return refusal.New("the work of "+r.Name+" is already on its plan's branch", "add a follow-on agent to the plan")
	}
	return nil
}
