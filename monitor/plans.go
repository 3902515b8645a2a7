package monitor

import (
	"slices"

	"handoff-tui/ansi"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/proc"
	"handoff-tui/monitor/progress"
	"handoff-tui/monitor/workspace"
)

// planState is a plan's progress with what it was derived from, so that it is derived again only after a change.
type planState struct {
	record   *ledger.Record
	plan     handoff.Plan
	err      error
	contents *ledger.Contents
	members  []*Row
	progress *progress.Progress
	rows     []*Row // to show below the plan
}

// judgePlan judges a plan's row, given the rows of its agents, and lists the rows to show below it.
func (o *observer) judgePlan(r *Row, members []*Row, contents *ledger.Contents) []*Row {
	t := o.rows[r.ID]
	if t.plan == nil || t.plan.record != r.Record {
		approved, err := o.ledger.Ledger.Text(r.Record.Key)
		t.plan = &planState{record: r.Record, err: err}
		t.plan.plan, _ = handoff.ParsePlan(approved)
	}
	p := t.plan
	_, runs := proc.Alive(r.Record.Plan.RunnerPID, r.Record.Plan.RunnerStart)
	left := !runs && r.Record.Plan.SupervisedIn == o.cfg.Agents[0].Info().Home
	attended := runs || (left && !o.circumstances.Supervised.IsZero())
	if p.progress == nil || p.contents != contents || !slices.Equal(p.members, members) ||
		p.progress.Unattended == attended || p.progress.LeftToSupervisor != left {
		sessions := make([]*progress.Session, len(members))
		for i, a := range members {
			sessions[i] = a.asMember()
		}
		p.contents, p.members = contents, members
		p.progress = progress.Derive(p.plan, r.Record, contents.Records, sessions)
		p.progress.Unattended, p.progress.LeftToSupervisor = !attended, left
		p.rows = memberRows(r, p.progress, members)
	}
	r.Plan = p.progress
	r.Judgement = Judge(r, &o.circumstances)
	if p.err != nil {
		r.Judgement = Judgement{
			Verdict: Unknown,
			Reason:  ansi.Line(p.err.Error()),
			Rule:    "the plan as approved cannot be read",
		}
	}
	r.Pending = r.Pending && r.Plan.Stage == progress.Finished
	return p.rows
}

// asMember is what a plan needs to know of one of its agents.
func (r *Row) asMember() *progress.Session {
	s := &progress.Session{
		ID:        r.ID,
		Record:    r.Record,
		Log:       r.Log,
		Branch:    r.Branch,
		Live:      r.Live(),
		Unsettled: r.Pending || r.Busy() || slices.Contains([]Verdict{Orphaned, Unknown, Paused}, r.Verdict),
		Asks:      r.Verdict == NeedsYou,
	}
	if r.Busy() && (r.Verdict == NeedsYou || r.Verdict == Stalled) {
		s.BlockingVerdict = string(r.Verdict)
	}
	if r.HandingOff() || r.chainHalted() { // its last message is a handoff, and not its result
		s.Unsettled = true
	}
	if r.chainHalted() {
		s.BlockingVerdict = string(r.Verdict)
	}
	stoppedInMidTurn := r.Verdict == Stopped && !r.Log.TurnEnded()
	if r.Verdict == Failed || r.Verdict == Dead || stoppedInMidTurn {
		s.Failure = r.Reason
	}
	return s
}

// memberRows gives a row for each agent of a plan, launched or not, and then for those that were relaunched.
func memberRows(plan *Row, p *progress.Progress, members []*Row) []*Row {
	var rows []*Row
	for _, m := range p.Members {
		if i := slices.IndexFunc(members, func(r *Row) bool { return m.Is(r.ID) }); i >= 0 {
			rows = append(rows, members[i])
		} else if m.Record == nil {
			rows = append(rows, &Row{
				ID:        plan.ID + "-" + m.ID,
				Name:      m.ID,
				PlanID:    plan.ID,
				Workspace: &workspace.Workspace{Dir: plan.Workspace.Dir, Checkout: plan.Workspace.Checkout},
				Judgement: Judgement{Verdict: Queued, Reason: m.Why, Rule: "its plan has not launched it yet"},
			})
		}
	}
	for _, r := range members {
		if !slices.Contains(rows, r) {
			rows = append(rows, r)
		}
	}
	return rows
}
