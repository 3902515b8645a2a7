package relay

import (
	"context"

	"handoff-tui/internal/config"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/ledger"
)

// DraftAgent works out the launch of one agent of a plan, in a new worktree cut from the plan's branch, with its brief
// as its handoff.
func DraftAgent(ctx context.Context, cfg config.Config, plan *ledger.Record, a handoff.Agent, brief string) *Launch {
	return draftAgent(ctx, cfg, plan, a, brief, ledger.NewKey())
}

func draftAgent(ctx context.Context, cfg config.Config, plan *ledger.Record, a handoff.Agent, brief, key string) *Launch {
	h := handoff.Parse("brief.md", []byte(brief))
	h.Path, h.Title, h.Scope, h.Problems = plan.Handoff.Path, plan.Handoff.Title+": "+a.ID, a.Scope, nil
	h.NextAction, h.Guessed = a.Brief, false
	l := newLaunch(cfg, h, key, Options{Name: plan.Name + "-" + a.ID, Model: a.Model, PermissionMode: plan.PermissionMode})
	l.redraft = func(ctx context.Context) *Launch { return draftAgent(ctx, cfg, plan, a, brief, key) }
	l.Record.Hop, l.Record.Agent = 1, &ledger.Agent{Plan: plan.Key, ID: a.ID, Research: a.Research}
	if here, ok := git.Locate(plan.Repo); !ok {
		l.refuse(0, "the plan's repository, "+plan.Repo+", is gone", "put it back")
	} else if l.readRefs(ctx, here) {
		r := &l.Record
		r.Dir, r.Branch = Unused(here, l.site.refs, "handoff/", plan.Name+"-"+Slug(a.ID))
		r.Start, r.MadeWorktree, r.MadeBranch = l.site.refs.Tips[git.Heads+plan.Branch], true, true
		if l.site.newWorktree, l.site.newBranch = true, true; r.Start == "" {
			l.refuse(0, "the plan's branch, "+plan.Branch+", is gone", "restore it, or clean the plan up and run it again")
		}
		l.listCopies(ctx, false)
	}
	l.compose(ctx)
	return l
}
