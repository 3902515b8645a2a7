package claude

import (
	"path/filepath"
	"strings"
)

// WorktreeTrust is the folder whose trust the CLI extends to the linked worktrees of the repository with this git
// folder. It is "" for a git folder whose name the CLI does not know, and then each worktree has to be trusted itself.
func WorktreeTrust(gitFolder string) string {
	switch name := filepath.Base(gitFolder); {
	case name == ".git":
		return filepath.Dir(gitFolder)
	case name == ".bare", strings.HasSuffix(name, ".git"), strings.Contains(gitFolder, ".git/modules/"):
		return gitFolder
	}
	return ""
}
