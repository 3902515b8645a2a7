package monitor

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"handoff-tui/internal/files"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
)

// yardstick is what a row's work is measured against.
type yardstick struct {
	Refs    *git.Refs
	Plan    string // the plan's branch, which stands in for the base of its agents
	PlanTip string
	Stale   string // a tracking ref of the base that the remote has since contradicted
}

// bases lists the commits in which work on a branch counts as landed.
func (y yardstick) bases(branch string) []string {
	if y.PlanTip != "" {
		return []string{y.PlanTip}
	}
	return y.Refs.BaseTips(branch, y.Stale)
}

// position is a branch, or a detached HEAD, that may hold a row's work.
type position struct{ branch, tip string }

// positions lists where a row's work may be, the branch that it was given first. There is more than one only when the
// HEAD of its worktree has left that branch.
func positions(ctx context.Context, r *Row, refs *git.Refs, status git.Status) []position {
	given := position{r.Workspace.Branch, refs.Tip(r.Workspace.Branch)}
	head := position{status.Branch, status.Head}
	if landing := r.Landing(); landing != nil && r.Workspace.Gone {
		if given.tip == "" || r.Record.TornDown { // a branch of that name is somebody else's by now
			given.tip = landing.Tip
		}
	}
	checkout := r.Workspace.Checkout
	switch {
	case head.tip == "":
		return []position{given}
	case !checkout.Linked() && !r.Workspace.Gone:
		return []position{inMainCheckout(r, refs, head)}
	case head.branch != "" && head.branch == cmp.Or(given.branch, head.branch):
		return []position{head}
	}
	found := []position{given}
	if !r.Workspace.Gone {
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

// inMainCheckout allows for people switching branches there: the one that counts is where the row's turn ended.
func inMainCheckout(r *Row, refs *git.Refs, head position) position {
	own := r.Workspace.Branch
	if r.Log != nil && refs.Tips[git.Heads+r.Log.Branch] != "" {
		own = r.Log.Branch
	}
	if r.Busy() || own == head.branch {
		return position{cmp.Or(head.branch, r.Workspace.Branch), head.tip}
	}
	return position{own, refs.Tip(own)}
}

// follow finds a row's work and compares it with the base. The comparison in known is reused if it still holds.
func follow(ctx context.Context, r *Row, y yardstick, status git.Status, known knownWork) (*Branch, knownWork, error) {
	var best *Branch
	var kept knownWork
	for _, p := range positions(ctx, r, y.Refs, status) {
		b := &Branch{Name: p.branch, Tip: p.tip, Base: cmp.Or(y.Plan, y.Refs.Base), Remote: y.Refs.RemoteOf(p.branch)}
		asked := knownWork{
			Span:      r.Span(p.branch, p.tip, y.bases(p.branch), y.Refs.Partial),
			WholeBase: y.PlanTip == "" && p.branch != y.Refs.Base,
		}
		if known.answers(asked) {
			asked = known
		} else if err := asked.compare(ctx, r); err != nil {
			return nil, known, err
		}
		b.Work = asked.Work
		lookingAtBase := p.branch == "" && b.Ahead == 0
		if lookingAtBase && best != nil {
			b.Made = false
		}
		b.Made = b.Made || r.vouchesFor(p)
		if best == nil || b.outweighs(ctx, best, r.Workspace.Checkout) {
			best, kept = b, asked
		}
	}
	best.addWorktree(r, status)
	return best, kept, nil
}

// vouchesFor reports whether the ledger knows a position to hold the row's work, whatever the reflog says.
func (r *Row) vouchesFor(p position) bool {
	if landing := r.Landing(); landing != nil && (p.tip == landing.Tip || p.tip == landing.Commit) {
		return true
	}
	return r.Record != nil && r.Record.Inherited && p.branch == r.Workspace.Branch
}

func (k *knownWork) compare(ctx context.Context, r *Row) (err error) {
	if k.Span.Tip == "" {
		return nil
	}
	k.Work, err = r.Workspace.Checkout.Compare(ctx, k.Span)
	if err != nil && r.Landing() != nil {
		// The user may have let go of the recovery ref, and then nothing is left to compare.
		if found, lookup := git.Dir(r.Workspace.Checkout.Main()).Commit(ctx, k.Span.Tip); lookup == nil && found == "" {
			k.Work, err = git.Work{}, nil
		}
	}
	return err
}

// outweighs reports whether a later position holds the row's work rather than an earlier one. Unlanded commits weigh
// most, then landed ones. Of two that weigh the same, the later wins if it goes on from the earlier.
func (b *Branch) outweighs(ctx context.Context, earlier *Branch, checkout git.Checkout) bool {
	mine, theirs := b.weight(), earlier.weight()
	switch {
	case mine != theirs:
		return mine > theirs
	case mine == 0:
		return b.Name != ""
	}
	goesOn, _ := git.Dir(checkout.Main()).IsAncestor(ctx, earlier.Tip, b.Tip)
	return goesOn && (b.Name != "" || b.Tip != earlier.Tip)
}

func (b *Branch) weight() int {
	switch {
	case !b.Made:
		return 0
	case b.InBase != "":
		return 1
	}
	return 2
}

// addWorktree adds the uncommitted files that are the row's own, and weighs all its files against its scope.
func (b *Branch) addWorktree(r *Row, status git.Status) {
	top, inMain := r.Workspace.Checkout.Top, !r.Workspace.Checkout.Linked()
	switchedAway := inMain && !r.Busy() && b.Name != status.Branch
	for _, path := range status.Dirty {
		// The main checkout holds everybody's memory records, and often the handoff itself.
		isHandoff := !handoff.IsWork(top, path, r.Source().Path)
		switch {
		case switchedAway, inMain && isHandoff:
		case r.untouched(path):
			b.Carried = append(b.Carried, path)
		default:
			b.Dirty = append(b.Dirty, path)
		}
	}
	b.Scope = r.Scope()
	b.OnlyInherited = !b.Made && (r.Record == nil || r.Record.MadeBranch)
	b.OutOfScope = r.OutOfScope(b.Files, b.Dirty)
}

// untouched reports whether a file was carried along from the user's checkout and is still as it came.
func (r *Row) untouched(path string) bool {
	if r.Record == nil || r.Workspace.Worktree() == "" {
		return false
	}
	digest, carried := r.Record.Carried[path]
	return carried && files.Digest(filepath.Join(r.Workspace.Worktree(), path)) == digest
}
