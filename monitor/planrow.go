package monitor

import (
	"slices"

	"handoff-tui/ansi"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/proc"
)

// planChannel derives a plan's progress again only when something that it rests on has changed.
type planChannel struct {
	record   *ledger.Record
	plan     handoff.Plan
	err      error
	book     *ledger.Contents
	agents   []*Row
	progress *Progress
}

// progress judges a plan's row, given the rows of its agents.
func (o *observer) progress(r *Row, agents []*Row, book *ledger.Contents) {
	t := o.rows[r.ID]
	if t.plan == nil || t.plan.record != r.Record {
		t.plan = &planChannel{record: r.Record}
		var text string
		text, t.plan.err = o.ledger.Ledger.Text(r.Record.Key)
		t.plan.plan, _ = handoff.ParsePlan(text)
	}
	c := t.plan
	_, attended := proc.Alive(r.Record.Plan.RunnerPID, r.Record.Plan.RunnerStart)
	if c.progress == nil || c.book != book || !slices.Equal(c.agents, agents) || c.progress.Unattended == attended {
		c.book, c.agents, c.progress = book, agents, Derive(c.plan, r, book.Records, agents)
		c.progress.Unattended = !attended
		c.progress.lay(r, agents)
	}
	r.Plan = c.progress
	if r.Judgement = Judge(r, o.now); c.err != nil {
		r.Judgement = Judgement{
			Verdict: Unknown,
			Reason:  ansi.Line(c.err.Error()),
			Rule:    "the plan as approved cannot be read",
		}
	}
	r.Pending = r.Pending && r.Plan.Stage == Finished
}

// lay lists the rows below a plan: one for each agent, launched or not, and then those that were relaunched.
func (p *Progress) lay(own *Row, agents []*Row) {
	for _, m := range p.Members {
		switch {
		case m.Row != nil:
			p.rows = append(p.rows, m.Row)
		case m.Record == nil:
			p.rows = append(p.rows, &Row{
				ID:        own.ID + "-" + m.ID,
				Name:      m.ID,
				PlanID:    own.ID,
				Workspace: &Workspace{Dir: own.Workspace.Dir, Checkout: own.Workspace.Checkout},
				Judgement: Judgement{Verdict: Queued, Reason: m.Why, Rule: "its plan has not launched it yet"},
			})
		}
	}
	for _, r := range agents {
		if !slices.Contains(p.rows, r) {
			p.rows = append(p.rows, r)
		}
	}
}
