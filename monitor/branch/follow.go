package branch

import (
	"cmp"
	"context"
	"slices"

	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
)

// baseline is what a session's work is measured against.
type baseline struct {
	refs    *git.Refs
	plan    string // the plan's branch, which stands in for the base of its agents
	planTip string
	stale   string   // a tracking ref of the base that the remote has since contradicted
	tips    []string // all those of the base

	registered func() git.Registrations
}

// bases lists the commits in which work on a branch counts as landed.
func (base baseline) bases(branch string) []string {
	if base.planTip != "" {
		return []string{base.planTip}
	}
	if branch == base.refs.Base {
		return base.refs.BaseTips(branch, base.stale)
	}
	return base.tips
}

// question is the comparison that a position needs, without its answer.
func (base baseline) question(s Subject, p position) knownWork {
	return knownWork{
		Span:      s.Span(p.branch, p.tip, base.bases(p.branch), base.refs.Partial),
		WholeBase: base.planTip == "" && p.branch != base.refs.Base,
	}
}

// position is a branch, or a detached HEAD, that may hold a session's work.
type position struct{ branch, tip string }

func givenPosition(s Subject, refs *git.Refs) position {
	given := position{s.Workspace.Branch, refs.Tip(s.Workspace.Branch)}
	if landing := s.Landing(); landing != nil && s.Workspace.Gone {
		if given.tip == "" || s.Record.TornDown { // a branch of that name is somebody else's by now
			given.tip = landing.Tip
		}
	}
	return given
}

// positions lists where a session's work may be, the branch that it was given first. There is more than one only when
// the HEAD of its worktree has left that branch.
func positions(ctx context.Context, s Subject, refs *git.Refs, status git.Status) []position {
	given, head := givenPosition(s, refs), position{status.Branch, status.Head}
	checkout := s.Workspace.Checkout
	switch {
	case head.tip == "":
		return []position{given}
	case !checkout.Linked() && !s.Workspace.Gone:
		return []position{inMainCheckout(s, refs, head)}
	case head.branch != "" && head.branch == cmp.Or(given.branch, head.branch):
		return []position{head}
	}
	found := []position{given}
	if !s.Workspace.Gone {
		// In mid-rebase HEAD holds only a part of the branch.
		if suspended := checkout.SuspendedBranch(); refs.Tips[git.Heads+suspended] != "" {
			head = position{suspended, refs.Tips[git.Heads+suspended]}
		} else if last := git.Dir(checkout.Top).PreviousBranch(ctx); last != refs.Base && last != given.branch {
			found = append(found, position{last, refs.Tips[git.Heads+last]})
		}
	}
	found = slices.DeleteFunc(found, func(p position) bool { return p.tip == "" || p == head })
	if head.branch == refs.Base && len(found) > 0 {
		return found
	}
	return append(found, head)
}

// inMainCheckout allows for people switching branches there: the one that counts is where the session's turn ended.
func inMainCheckout(s Subject, refs *git.Refs, head position) position {
	own := s.Workspace.Branch
	if refs.Tips[git.Heads+s.LastBranch] != "" {
		own = s.LastBranch
	}
	if s.Busy || own == head.branch {
		return position{cmp.Or(head.branch, s.Workspace.Branch), head.tip}
	}
	return position{own, refs.Tip(own)}
}

// follow finds a session's work and compares it with the base. The comparison in known is reused if it still holds.
func follow(
	ctx context.Context,
	s Subject,
	base baseline,
	status git.Status,
	known knownWork,
	begun surveyed,
) (*Reading, knownWork, error) {
	var best *Reading
	var kept knownWork
	for _, p := range positions(ctx, s, base.refs, status) {
		r := &Reading{
			Name:   p.branch,
			Tip:    p.tip,
			Base:   cmp.Or(base.plan, base.refs.Base),
			Remote: base.refs.RemoteOf(p.branch),
		}
		asked := base.question(s, p)
		if known.answers(asked) {
			asked = known
		} else if err := asked.compare(ctx, s, begun); err != nil {
			return nil, known, err
		}
		r.Work, r.Span = asked.Work, asked.Span
		lookingAtBase := p.branch == "" && r.Ahead == 0
		if lookingAtBase && best != nil {
			r.Made = false
		}
		r.Made = r.Made || s.vouchesFor(p)
		if best == nil || r.outweighs(ctx, best, s.Workspace.Checkout) {
			best, kept = r, asked
		}
	}
	best.PublishedAs = base.refs.PublishedAs[best.Name]
	best.addWorktree(s, status)
	return best, kept, nil
}

// vouchesFor reports whether the ledger knows a position to hold the session's work, whatever the reflog says.
func (s Subject) vouchesFor(p position) bool {
	if landing := s.Landing(); landing != nil && (p.tip == landing.Tip || p.tip == landing.Commit) {
		return true
	}
	if s.Record == nil {
		return false
	}
	stillEmpty := s.Record.Plan != nil && p.tip == s.Record.Start // a plan is marked just before its first agent is joined
	return s.Record.Inherited && p.branch == s.Workspace.Branch && !stillEmpty
}

func (k *knownWork) compare(ctx context.Context, s Subject, begun surveyed) (err error) {
	if k.Span.Tip == "" {
		return nil
	}
	if begun.comparison != nil && begun.is(k.Span) {
		k.Work, err = begun.comparison.Finish(ctx)
	} else {
		k.Work, err = s.Workspace.Checkout.Compare(ctx, k.Span)
	}
	if err != nil && s.Landing() != nil {
		// The user may have let go of the recovery ref, and then nothing is left to compare.
		if found, lookup := git.Dir(s.Workspace.Checkout.Main()).Commit(ctx, k.Span.Tip); lookup == nil && found == "" {
			k.Work, err = git.Work{}, nil
		}
	}
	return err
}

// outweighs reports whether a later position holds the session's work rather than an earlier one. Unlanded commits
// weigh most, then landed ones. Of two that weigh the same, the later wins if it goes on from the earlier.
func (r *Reading) outweighs(ctx context.Context, earlier *Reading, checkout git.Checkout) bool {
	mine, theirs := r.weight(), earlier.weight()
	switch {
	case mine != theirs:
		return mine > theirs
	case mine == 0:
		return r.Name != ""
	}
	goesOn, _ := git.Dir(checkout.Main()).IsAncestor(ctx, earlier.Tip, r.Tip)
	return goesOn && (r.Name != "" || r.Tip != earlier.Tip)
}

func (r *Reading) weight() int {
	switch {
	case !r.Made:
		return 0
	case r.InBase != "":
		return 1
	}
	return 2
}

// addWorktree adds the uncommitted files that are the session's own, and weighs all its files against its scope.
func (r *Reading) addWorktree(s Subject, status git.Status) {
	top, inMain := s.Workspace.Checkout.Top, !s.Workspace.Checkout.Linked()
	switchedAway := inMain && !s.Busy && r.Name != status.Branch
	for _, path := range status.Dirty {
		// The main checkout holds the handoffs that any session has written, and often the handoff itself.
		isHandoff := !handoff.IsWork(top, path, s.FirstHandoff())
		switch {
		case switchedAway, inMain && isHandoff:
		case s.untouched(path):
			r.Carried = append(r.Carried, path)
		default:
			r.Dirty = append(r.Dirty, path)
		}
	}
	r.Scope = s.Scope()
	r.OnlyInherited = !r.Made && (s.Record == nil || s.Record.MadeBranch)
	r.OutOfScope = s.OutOfScope(r.Files, r.Dirty)
	r.CarriedIn = s.carriedUntouched(r.Files)
}
