package land

import (
	"context"

	"handoff-tui/internal/git"
)

// fetch learns where the remote's branches stand, and gets its base into a ref of our own. If the remote cannot be
// reached, the base counts as it was last fetched.
func (w *work) fetch(ctx context.Context) error {
	if w.refs.Remote == "" {
		return w.readRefs(ctx)
	}
	w.remote, w.unreachable = w.git.AskRemote(ctx, w.refs.Remote)
	if err := w.readRefs(ctx); err != nil || w.plan != "" {
		return err
	}
	fetched, tracked := w.refs.Tips[w.refs.FetchedRef(w.base)], w.refs.Tips[w.refs.TrackingRef(w.base)]
	if w.unreachable == nil {
		if w.remoteBase = w.remote.Tips[w.base]; w.remoteBase == "" || w.remoteBase == fetched || w.remoteBase == tracked {
			return nil
		}
		if !w.cfg.ReadOnly {
			w.unreachable = w.git.FetchPrivately(ctx, w.refs, w.base)
		}
		// A fetch also fails when a dashboard's has just moved the same ref.
		if have, err := w.git.Commit(ctx, w.remoteBase); err != nil || have != "" {
			w.unreachable = nil
			return err
		}
	}
	if w.remoteBase = tracked; fetched != "" {
		if newer, err := w.git.Count(ctx, fetched, tracked); err != nil {
			return err
		} else if newer > 0 {
			w.remoteBase = fetched
		}
	}
	return nil
}

// bases are the commits in which work counts as landed. An agent's also does on its plan's branch.
func (w *work) bases() []string {
	joined := ""
	if plan := w.snapshot.Row(w.row.Under); plan != nil {
		joined = w.refs.Tips[git.Heads+plan.Site.Branch]
	}
	return nonEmpty(w.remoteBase, w.localBase(), joined)
}

// holds reports whether a commit exists and is in the history of one of the bases.
func (w *work) holds(ctx context.Context, commit string, bases ...string) (bool, error) {
	if found, err := w.git.Commit(ctx, commit); err != nil || found == "" {
		return false, err
	}
	lacking, err := w.git.Count(ctx, commit, bases...)
	return err == nil && lacking == 0, err
}

// gatedRef holds, from the gates until the ledger is written, what a branch at this tip is being landed as.
func gatedRef(tip string) string { return git.Own + "gated/" + tip }

// ownLanding is the commit as which we landed the work, by the ledger or by a run that was killed, if a base still has it.
func (w *work) ownLanding(ctx context.Context) (string, error) {
	commit, err := w.git.Commit(ctx, gatedRef(w.tip))
	if r := w.row.Record; r != nil && r.Landing != nil && (w.tip == "" || w.tip == r.Landing.Tip || w.tip == r.Landing.Commit) {
		commit = r.Landing.Commit
	}
	if err != nil || commit == "" {
		return "", err
	}
	if held, err := w.holds(ctx, commit, w.bases()...); !held {
		return "", err
	}
	return commit, nil
}

// compare weighs the branch against the bases, and gives the commit as which it has landed, or "".
func (w *work) compare(ctx context.Context) (compared git.Work, landed string, err error) {
	if landed, err = w.ownLanding(ctx); err != nil || landed != "" || w.tip == "" {
		return compared, landed, err
	}
	compared, err = w.repo.Compare(ctx, w.row.Span(w.branch, w.tip, w.bases()))
	if compared.Made = compared.Made || w.row.Record != nil && w.row.Record.Inherited; compared.Made {
		landed = compared.InBase
	}
	return compared, landed, err
}
