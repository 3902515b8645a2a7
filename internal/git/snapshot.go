package git

import (
	"context"
	"os"
	"path/filepath"
)

// CommitIndex makes a commit, on no branch, of what is staged. It gives "" for an index that holds a conflict.
func (c Checkout) CommitIndex(ctx context.Context, message string) (string, error) {
	if unmerged, err := Dir(c.Top).Read(ctx, "ls-files", "--unmerged"); err != nil || unmerged != "" {
		return "", err
	}
	return c.commitIndex(ctx, message)
}

// CommitFiles makes a commit, on no branch, of the working tree as it is. The index is not touched.
func (c Checkout) CommitFiles(ctx context.Context, message string) (string, error) {
	index := filepath.Join(c.GitDir, "handoff-tui.index")
	_ = os.Remove(index + ".lock")
	defer func() { _ = os.Remove(index) }()
	env := []string{"GIT_INDEX_FILE=" + index}
	for _, args := range [][]string{{"read-tree", "HEAD"}, {"add", "--all"}} {
		if _, err := Dir(c.Top).Run(ctx, Call{Args: args, Env: env}); err != nil {
			return "", err
		}
	}
	return c.commitIndex(ctx, message, env...)
}

func (c Checkout) commitIndex(ctx context.Context, message string, env ...string) (string, error) {
	tree, err := Dir(c.Top).Run(ctx, Call{Args: []string{"write-tree"}, Env: env})
	if err != nil {
		return "", err
	}
	return Dir(c.Top).Run(ctx, Call{
		Args: []string{"commit-tree", "--no-gpg-sign", "-p", "HEAD", "-m", message, tree},
		Env: []string{
			"GIT_AUTHOR_NAME=handoff-tui", "GIT_AUTHOR_EMAIL=", "GIT_COMMITTER_NAME=handoff-tui", "GIT_COMMITTER_EMAIL=",
		},
	})
}
