package claude

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/refusal"
)

// worktreeTrust is the folder whose trust the CLI extends to the linked worktrees of the repository with this git
// folder. It is "" for a git folder whose name the CLI does not know, and then each worktree has to be trusted itself.
func worktreeTrust(gitFolder string) string {
	switch name := filepath.Base(gitFolder); {
	case name == ".git":
		return filepath.Dir(gitFolder)
	case name == ".bare", strings.HasSuffix(name, ".git"), strings.Contains(gitFolder, ".git/modules/"):
		return gitFolder
	}
	return ""
}

// untrusted names the folder whose trust counts. The CLI names the worktree, which may be about to be removed.
func untrusted(l agent.Launch) error {
	root := cmp.Or(l.Repo.Main(), l.Dir)
	folder := root
	if l.NewWorktree || l.Repo.Linked() {
		folder = worktreeTrust(l.Repo.Common)
	}
	if folder == "" && !l.NewWorktree {
		folder = l.Repo.Top
	}
	if folder == "" {
		return refusal.New(
			fmt.Sprintf("new worktrees of %s are not trusted by Claude Code, which does not recognise the git folder %s",
				root, l.Repo.Common),
			"give that a name that ends in .git, or launch in a trusted checkout with --cwd")
	}
	return refusal.New(
		root+" is not trusted by Claude Code",
		"run `claude` in "+folder+" once, and accept the trust prompt",
	)
}
