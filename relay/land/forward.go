package land

import (
	"context"
	"errors"
	"fmt"

	"handoff-tui/internal/git"
	"handoff-tui/internal/text"
)

// forwardMarker is in a checkout's git folder while we fast-forward it.
const forwardMarker = "handoff-tui-forward.json"

// cutOffError is a fast-forward that failed after it had begun to write files, as it does on a full disk.
type cutOffError struct{ error }

func (e *cutOffError) Unwrap() error { return e.error }

// forward fast-forwards the local base: through its working tree where it has one, so that git guards the files there.
func (w *work) forward(ctx context.Context, commit string) error {
	ctx = context.WithoutCancel(ctx)
	now := w.localTip(w.base)
	if now == commit {
		return nil
	}
	if top := w.repo.Suspended(w.base); top != "" {
		return fmt.Errorf("it is being rebased or bisected in %s: finish that first", top)
	}
	if now != "" {
		behind, err := w.git.IsAncestor(ctx, now, commit)
		if err != nil {
			return err
		}
		if !behind {
			return fmt.Errorf("it has commits that %s lacks", git.Short(commit))
		}
	}
	top := w.refs.Worktrees[w.base]
	if top == "" {
		return w.git.Do(ctx, "update-ref", "-m", "handoff-tui: land "+w.row.ID, git.Heads+w.base, commit, now)
	}
	checkout, ok := git.Locate(top)
	if !ok || checkout.Top != top || top == w.repo.Common {
		return errors.New("the checkout that has it cannot be found: land from there, or run `git worktree prune`")
	}
	if err := w.forwardCheckout(ctx, checkout, now, commit); err != nil || w.plan == "" {
		return err
	}
	return syncSubmodules(ctx, top)
}

// forwardCheckout moves a checkout's branch, index and files together, or leaves them all as they were.
func (w *work) forwardCheckout(ctx context.Context, c git.Checkout, from, to string) error {
	if earlier := readMarker(c, forwardMarker); earlier != nil && earlier.From == from {
		awaitGit(ctx, c.Top)
		earlier.clearLocks(c)
		if _, now, _ := git.Dir(c.Top).Head(ctx); now == from {
			if _, err := earlier.mend(ctx, c); err != nil {
				return &cutOffError{err}
			}
		}
	}
	o, err := w.keepOriginals(ctx, c, from, to)
	if err != nil {
		return &cutOffError{fmt.Errorf("%w; no file was changed: remove the cause, and land it again", err)}
	}
	if err = o.setAside(ctx); err == nil {
		err = mergeForward(ctx, c, from, to)
	}
	if err != nil {
		return o.putBack(ctx, err)
	}
	return nil
}

// mergeForward has git do the fast-forward, and puts right what it has half written if it is cut off.
func mergeForward(ctx context.Context, c git.Checkout, from, to string) error {
	m, err := newMarker(ctx, c, forwardMarker, from, to)
	if err == nil {
		err = m.write()
	}
	if err != nil {
		return &cutOffError{fmt.Errorf("%w; no file was changed: free some disk space, and land it again", err)}
	}
	failure := git.Dir(c.Top).Do(ctx, safeGitArgs("merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash",
		"--no-overwrite-ignore", to)...)
	if failure == nil {
		m.remove()
		return nil
	}
	m.clearLocks(c)
	mended, err := m.mend(ctx, c)
	if err != nil {
		return &cutOffError{fmt.Errorf("%w\n%w", failure, err)}
	}
	m.remove()
	if len(mended) > 0 {
		return &cutOffError{fmt.Errorf("git was cut off in %s, and what it had half written is put right (%s): "+
			"free some disk space or remove the cause, and land it again\n%w", c.Top, text.Some(mended), failure)}
	}
	return fmt.Errorf("commit or move what is in the way in %s: %w", c.Top, failure)
}
