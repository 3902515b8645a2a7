package git

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// UnsharedModules lists the submodules of the linked worktree at top that have commits which neither their remote nor
// the main checkout has. Git keeps a submodule's repository with the worktree, and would delete it too.
func (c Checkout) UnsharedModules(ctx context.Context, top string) ([]string, error) {
	gitDir := c.registration(top)
	if gitDir == "" {
		return nil, nil
	}
	var unshared []string
	for _, module := range gitDirsBelow(filepath.Join(gitDir, "modules")) {
		commits, err := askGitDir(ctx, module, nil, "rev-list", "--all", "--reflog", "--not", "--remotes", "--tags")
		if err != nil {
			return nil, err
		}
		if commits == "" {
			continue
		}
		name := strings.TrimPrefix(module, gitDir+"/")
		lacking, err := askGitDir(ctx, filepath.Join(c.Common, name), strings.NewReader(commits+"\n"),
			"rev-list", "-1", "--stdin", "--not", "--all", "--reflog")
		if err != nil || lacking != "" {
			unshared = append(unshared, strings.TrimPrefix(name, "modules/"))
		}
	}
	return unshared, nil
}

// gitDirsBelow finds the repositories in a folder of submodules, and those of their submodules.
func gitDirsBelow(dir string) []string {
	if isGitDir(dir) {
		return append(gitDirsBelow(filepath.Join(dir, "modules")), dir)
	}
	var found []string
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() {
			found = append(found, gitDirsBelow(filepath.Join(dir, entry.Name()))...)
		}
	}
	return found
}

// askGitDir reads from a repository whose working tree may be gone.
func askGitDir(ctx context.Context, gitDir string, stdin io.Reader, args ...string) (string, error) {
	args = append([]string{"--git-dir=.", "--work-tree=."}, args...)
	return Dir(gitDir).Run(ctx, Call{Args: args, Stdin: stdin, Timeout: readTimeout})
}
