package relay

import (
	"context"

	"handoff-tui/internal/config"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/refusal"
)

// PrepareMember works out the launch of one agent of a plan, in a new worktree cut from the plan's branch, with its
// brief as its handoff.
func PrepareMember(
	ctx context.Context, cfg config.Config, plan *ledger.Record, a handoff.Assignment, brief string,
) *Launch {
	h := handoff.Parse("brief.md", []byte(brief))
	h.Path, h.Title = plan.Handoff.Path, plan.Handoff.Title+": "+a.ID
	h.Scope, h.Findings = a.Scope, refusal.Findings{}
	h.NextAction, h.Guessed = a.Brief, false
	options := LaunchOptions{
		Name: plan.Name + "-" + a.ID, Agent: cfg.Agents.Named(plan.Backend).Info().Name,
		Model: a.Model, PermissionMode: plan.PermissionMode,
	}
	l := newLaunch(cfg, h, ledger.NewKey(), options)
	defer l.logDryRun()
	l.redraft = func(ctx context.Context) *Launch { return PrepareMember(ctx, cfg, plan, a, brief) }
	l.Record.Hop = 1
	l.Record.Member = &ledger.Member{Plan: plan.Key, ID: a.ID, Research: a.Research}
	if here, ok := git.Locate(plan.Repo); !ok {
		l.Refusals.Add("the plan's repository, "+plan.Repo+", is gone", "put it back")
	} else if l.readRefs(ctx, here) {
		l.Record.Start = l.refs.Tips[git.Heads+plan.Branch]
		if l.Record.Start == "" {
			l.Refusals.Add("the plan's branch, "+plan.Branch+", is gone",
				"restore it, or clean the plan up and run it again")
		}
		l.draftWorktree(ctx)
		l.worktree.Name(&l.Record, branchPrefix, plan.Name+"-"+Slug(a.ID), "")
	}
	l.compose(ctx)
	return l
}
