package land

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"handoff-tui/internal/files"
	"handoff-tui/internal/git"
)

// written lists the files that a rebase may write or delete: those in which the base, or any commit on the way,
// differs.
func (w *work) written(ctx context.Context, onto string, filter ...string) ([]string, error) {
	commits, err := w.git.Read(ctx, "rev-list", onto+".."+w.tip, "--")
	if err != nil {
		return nil, err
	}
	args := []string{"diff-tree", "--stdin", "-r", "-z", "--name-only", "--no-commit-id", "--no-renames"}
	out, err := w.git.Ask(ctx, []string{onto + " " + w.tip, commits}, append(args, filter...)...)
	return slices.Compact(slices.Sorted(slices.Values(git.Fields(out)))), err
}

// endangered lists the ignored files in the row's worktree that a rebase would overwrite without a word.
func (w *work) endangered(ctx context.Context, onto string) ([]string, error) {
	ignored, err := w.repo.Ignored(ctx)
	if err != nil || len(ignored) == 0 {
		return nil, err
	}
	written, err := w.written(ctx, onto, "--diff-filter=d")
	return slices.DeleteFunc(written, func(path string) bool {
		return !slices.ContainsFunc(ignored, func(ignored string) bool {
			inIgnoredFolder := files.Within(path, ignored) && obstructed(w.tree, path)
			return inIgnoredFolder || files.Within(ignored, path)
		})
	}), err
}

// obstructed reports whether something lies at a path, or a file or link where one of its folders would be.
func obstructed(root, path string) bool {
	for name := range strings.SplitSeq(path, "/") {
		root = filepath.Join(root, name)
		if info, err := os.Lstat(root); err != nil || !info.IsDir() {
			return err == nil
		}
	}
	return true
}
