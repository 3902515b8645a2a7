package land

import (
	"context"
	"slices"
	"strconv"

	"handoff-tui/internal/git"
)

// fetch learns where the remote's branches stand, and gets its base into a ref of our own. If the remote cannot be
// reached, the base counts as it was last fetched.
func (w *work) fetch(ctx context.Context) error {
	if w.refs.Remote == "" || w.plan != "" {
		return w.rereadTips(ctx)
	}
	w.remote, w.unreachable = w.askRemotes(ctx)
	read := w.rereadTips
	if w.remote.Head != "" && w.remote.Head != w.refs.Base { // the remote's default branch may be the base
		read = w.readRefs
	}
	if err := read(ctx); err != nil {
		return err
	}
	fetched, tracked := w.refs.Tips[w.refs.FetchedRef(w.base)], w.refs.Tips[w.refs.TrackingRef(w.base)]
	if w.unreachable == nil {
		w.remoteBase = w.remote.Tips[w.base]
		if slices.Contains([]string{"", fetched, tracked}, w.remoteBase) {
			return w.deepen(ctx)
		}
		if !w.cfg.ReadOnly {
			w.unreachable = w.git.FetchPrivately(ctx, w.refs, w.base)
		}
		// A fetch also fails when a dashboard's has just moved the same ref.
		have, err := w.git.Commit(git.Offline(ctx), w.remoteBase)
		if err != nil {
			return err
		}
		if have != "" {
			w.unreachable = nil
			return w.deepen(ctx)
		}
	}
	w.remoteBase = tracked
	if fetched == "" {
		return nil
	}
	newer, err := w.git.Count(ctx, fetched, tracked)
	if newer > 0 {
		w.remoteBase = fetched
	}
	return err
}

// deepen fetches more of a shallow clone's history, until the branch and the local base meet the remote's base.
func (w *work) deepen(ctx context.Context) error {
	const first, growth, deepest = 64, 8, 1 << 18
	if w.remoteBase == "" || w.cfg.ReadOnly {
		return nil
	}
	for _, tip := range nonEmpty(w.tip, w.localTip(w.base)) {
		for depth := first; depth <= deepest && w.repo.Shallow(); depth *= growth {
			fork, err := w.git.Fork(ctx, tip, w.remoteBase)
			if err == nil && fork == "" {
				err = w.git.FetchPrivately(ctx, w.refs, w.base, "--deepen="+strconv.Itoa(depth))
			}
			if err != nil {
				return err
			}
			if fork != "" {
				break
			}
		}
	}
	return nil
}

// localBase is "" for work on the base branch itself, which only the remote can lack.
func (w *work) localBase() string {
	if w.branch == w.base && w.remoteBase != "" {
		return ""
	}
	return w.localTip(w.base)
}

// bases are the commits in which work counts as landed. An agent's also does on its plan's branch.
func (w *work) bases() []string {
	joined := ""
	if plan := w.snapshot.Row(w.row.PlanID); plan != nil {
		joined = plan.Subject().JoinedTip(&w.refs)
	}
	return nonEmpty(w.remoteBase, w.localBase(), joined)
}

// gatedRef holds, from the gates until the ledger is written, what a branch at this tip is being landed as.
func gatedRef(tip string) string { return git.Gated + tip }

// compare weighs the branch against some bases. Its InBase is set only for work that has landed, and ours says that a
// landing of ours put it there.
func (w *work) compare(ctx context.Context, bases []string) (compared git.Work, ours bool, err error) {
	if w.tip == "" {
		return git.Work{}, false, nil
	}
	span := w.row.Subject().Span(w.branch, w.tip, bases, w.refs.Partial)
	if landing := w.row.Landing(); landing != nil && landing.Rebased && landing.Commit == w.tip {
		span.Rebased = w.tip
	}
	if gated := w.refs.Tips[gatedRef(w.tip)]; gated != "" {
		span.Rebased = gated
	}
	compared, err = w.answer(ctx, span)
	compared.Made = compared.Made || w.row.Branch.Made
	if !compared.Made && compared.InBase != "" {
		compared.InBase, compared.Ahead = "", 0
	}
	return compared, span.Rebased != "" && compared.InBase == span.Rebased, err
}

// answer spares a second comparison of work that the row's reading has found not to have landed in the same commits.
// That work has landed is always proved anew.
func (w *work) answer(ctx context.Context, span git.Span) (git.Work, error) {
	known := w.row.Branch
	if known.Span.Equal(span) && known.InBase == "" && known.Fork != "" && !known.Incomplete && !w.repo.Shallow() {
		return known.Work, nil
	}
	return w.repo.Compare(ctx, span)
}
