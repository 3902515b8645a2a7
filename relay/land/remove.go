package land

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"handoff-tui/internal/files"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/git"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/text"
	"handoff-tui/relay/worktree"
)

// largeIndex is the size of an index, some 5,000 files, from which deleting a worktree keeps the user waiting.
const largeIndex = 512 << 10

// removeWorktree moves the worktree away in one step, so that a kill never leaves half of it, and then deletes it.
func (t *teardown) removeWorktree(ctx context.Context) error {
	if t.tree != "" {
		if err := t.unchanged(ctx); err != nil {
			return err
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	trash := filepath.Join(t.repo.Common, "handoff-tui", "trash")
	if t.tree != "" && os.MkdirAll(trash, 0o700) == nil {
		_ = os.Rename(t.tree, filepath.Join(trash, ledger.NewKey())) // from another file system, git deletes it in place
	}
	large := len(t.bulky) > 0 || filestamp.Of(filepath.Join(t.repo.GitDir, "index")).Size >= largeIndex
	// From here on only the main checkout is sure to exist.
	t.repo, _ = git.Locate(string(t.git))
	if err := (worktree.Worktree{From: t.repo, Dir: t.worktree}).Discard(ctx); err != nil {
		return err
	}
	t.emptyTrash(trash, large)
	return nil
}

// unchanged makes sure that the worktree holds nothing beyond what has just been kept.
func (t *teardown) unchanged(ctx context.Context) error {
	status, err := git.Dir(t.tree).Status(ctx)
	if err != nil {
		return err
	}
	if (head{status.Branch, status.Head}) != t.head {
		return fmt.Errorf("HEAD has been moved in %s", t.tree)
	}
	if unkept := without(status.Dirty, t.uncommitted); len(unkept) > 0 {
		return errors.New(text.Safef("%s now has the uncommitted %s: commit or remove that", t.tree, text.Several(unkept)))
	}
	ignored, err := t.repo.Ignored(ctx)
	if err != nil {
		return err
	}
	if unkept := without(ignored, t.listed); len(unkept) > 0 {
		return errors.New(text.Safef("%s now has the ignored %s: something still writes there", t.tree, text.Several(unkept)))
	}
	kept := t.ledger().KeptFiles(t.key)
	rewritten := slices.DeleteFunc(slices.Concat(t.uncommitted, t.toCopy), func(path string) bool {
		now, copied := filestamp.Of(filepath.Join(t.tree, path)), filestamp.Of(filepath.Join(kept, path))
		return now.Modified <= copied.Modified ||
			files.Digest(filepath.Join(t.tree, path)) == files.Digest(filepath.Join(kept, path))
	})
	if len(rewritten) > 0 {
		return errors.New(text.Safef("%s in %s has just changed: something still writes there", text.Some(rewritten), t.tree))
	}
	return nil
}

// emptyTrash also deletes what an earlier run has left. For a large worktree a process that outlives us does it.
func (t *teardown) emptyTrash(trash string, large bool) {
	entries, _ := os.ReadDir(trash)
	args := []string{"-rf", "--"}
	for _, entry := range entries {
		args = append(args, filepath.Join(trash, entry.Name()))
	}
	rm := proc.Command{Path: "/bin/rm", Args: args, Dir: "/"}
	if large || len(entries) > 1 {
		_ = proc.Detach(rm)
	} else {
		_, _ = proc.Run(context.Background(), rm)
	}
}
