package worktree

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/files"
	"handoff-tui/internal/git"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/proc"
)

// Resume is Add for a worktree that a killed run had begun, from wherever that got to. It keeps whatever anyone has
// done there since, so it removes nothing when it fails.
func (w Worktree) Resume(ctx context.Context, earlier ledger.Location) (notes []string, err error) {
	if w.isCheckedOut(ctx) {
		err = w.runHook(ctx, earlier.Start)
	} else {
		err = w.checkOutAgain(ctx)
	}
	var changed []string
	if err == nil {
		changed, err = w.takeBackCopies(ctx, earlier.Carried)
	}
	if err != nil {
		return nil, w.explain(err)
	}
	dir := git.Dir(w.Dir)
	if head, _ := dir.Commit(ctx, "HEAD"); w.createsBranch() && head == earlier.Start {
		_ = dir.Do(ctx, "reset", "--quiet", "--keep", w.Start, "--") // it stays put if a change is in the way
	}
	w.Carry = slices.DeleteFunc(slices.Clone(w.Carry), func(path string) bool {
		inTheWay := slices.ContainsFunc(changed, func(other string) bool { return files.Within(other, path) })
		if inTheWay {
			notes = append(notes, ansi.Line(path)+" was not carried again, since it has been changed in the worktree")
		}
		return inTheWay
	})
	more, err := w.fill(ctx)
	if err != nil {
		return nil, w.explain(err)
	}
	return append(notes, more...), nil
}

// isCheckedOut gives a git that has outlived the killed run a moment to finish. Git writes the index last.
func (w Worktree) isCheckedOut(ctx context.Context) bool {
	const patience = 5 * time.Second
	here, _ := git.Locate(w.Dir)
	return here.Top == w.Dir && proc.Until(ctx, patience, func() bool {
		return files.Exists(filepath.Join(here.GitDir, "index"))
	})
}

// runHook calls the post-checkout hook as `git worktree add` does, since it may have been cut short.
func (w Worktree) runHook(ctx context.Context, commit string) error {
	none := strings.Repeat("0", len(commit))
	err := git.Dir(w.Dir).Do(ctx, "hook", "run", "--ignore-missing", "post-checkout", "--", none, commit, "1")
	if err != nil {
		return hookError{err}
	}
	return nil
}

func (w Worktree) checkOutAgain(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	_ = w.remove(ctx) // checkOut reports a folder that stays in the way
	if tip, _ := git.Dir(w.From.Top).Commit(ctx, git.Heads+w.Branch); tip == "" {
		if err := w.createBranch(ctx); err != nil {
			return err
		}
	}
	return w.checkOut(ctx)
}

// takeBackCopies undoes the earlier run's copies, since this one may choose others. It lists the changes that remain.
func (w Worktree) takeBackCopies(ctx context.Context, carried map[string]string) (changed []string, err error) {
	now, err := uncommitted(ctx, w.Dir)
	if err != nil {
		return nil, err
	}
	var copies []string
	for path, digest := range now {
		earlier, wasCarried := carried[path]
		asOriginal := digest == files.Digest(filepath.Join(w.From.Top, path))
		halfCopied := strings.HasSuffix(path, partSuffix) || (wasCarried && digest == "")
		isCopy := halfCopied || asOriginal || (wasCarried && digest == earlier)
		isRepository := digest == "" && files.Exists(filepath.Join(w.Dir, path, ".git"))
		if isCopy && !isRepository {
			copies = append(copies, path)
		} else {
			changed = append(changed, path)
		}
	}
	if err := files.RemoveAll(w.Dir, copies); err != nil {
		return nil, err
	}
	deleted, err := git.Dir(w.Dir).Read(ctx, "ls-files", "-z", "--deleted")
	if err != nil {
		return nil, err
	}
	restore := slices.DeleteFunc(git.Fields(deleted), func(path string) bool { return slices.Contains(changed, path) })
	return changed, git.Dir(w.Dir).Feed(ctx, restore, "checkout-index", "-z", "--force", "--stdin")
}
