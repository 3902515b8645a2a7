package standin

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"handoff-tui/internal/proc"
)

func git(dir string, args ...string) (string, error) {
	out, err := proc.Run(context.Background(), proc.Command{Path: "git", Args: args, Dir: dir})
	return strings.TrimSpace(string(out)), err
}

// mainCheckout is the main worktree of the repository that holds dir, or "".
func mainCheckout(dir string) string {
	common, err := git(dir, "rev-parse", "--path-format=absolute", "--git-common-dir")
	if err != nil {
		return ""
	}
	return filepath.Dir(common)
}

func inMainCheckout(dir string) bool {
	top, err := git(dir, "rev-parse", "--show-toplevel")
	return err == nil && top == mainCheckout(dir)
}

func branchOf(dir string) string {
	branch, _ := git(dir, "rev-parse", "--abbrev-ref", "HEAD")
	return branch
}

func (j *job) enterWorktree(name string) error {
	path, branch := filepath.Join(mainCheckout(j.Cwd), ".claude", "worktrees", name), "worktree-"+name
	if _, err := git(j.Cwd, "worktree", "add", "--lock", "-b", branch, path); err != nil {
		return err
	}
	j.WorktreePath, j.WorktreeBranch = path, branch
	return nil
}

// unsaved says what would be lost with the job's worktree, or "".
func (j *job) unsaved() string {
	if changes, _ := git(j.WorktreePath, "status", "--porcelain"); changes != "" {
		return "It has uncommitted changes."
	}
	if commits, _ := git(j.WorktreePath, "rev-list", "HEAD", "--not", "--remotes"); commits != "" {
		return fmt.Sprintf("%d unpushed commit on “%s”.", len(strings.Fields(commits)), j.WorktreeBranch)
	}
	return ""
}

// removeWorktree accepts that someone else may have removed the worktree or its branch already.
func (j *job) removeWorktree() {
	_, _ = git(j.Cwd, "worktree", "remove", "--force", "--force", j.WorktreePath)
	_, _ = git(j.Cwd, "branch", "-D", j.WorktreeBranch)
}
