package git

import (
	"os"
	"path/filepath"
	"strings"
)

// Checkout is one working tree of a repository. Its paths have their links resolved. The zero value means none.
type Checkout struct {
	Top    string // the root of this working tree
	GitDir string // holds its HEAD and index
	Common string // holds the refs and objects, and identifies the repository
}

// Locate finds the checkout that holds a folder, without starting a process.
func Locate(dir string) (Checkout, bool) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil || !filepath.IsAbs(dir) {
		return Checkout{}, false
	}
	for {
		gitDir := filepath.Join(dir, ".git")
		if target := pointer(gitDir, "gitdir: "); target != "" {
			gitDir = target
		}
		if _, err := os.Stat(filepath.Join(gitDir, "HEAD")); err == nil {
			c := Checkout{Top: dir, GitDir: gitDir, Common: gitDir}
			if common := pointer(filepath.Join(gitDir, "commondir"), ""); common != "" {
				c.Common = common
			}
			return c, true
		}
		if dir == filepath.Dir(dir) {
			return Checkout{}, false
		}
		dir = filepath.Dir(dir)
	}
}

// pointer follows one of git's one-line files that name a path, and gives "" if either is missing.
func pointer(file, prefix string) string {
	data, err := os.ReadFile(file)
	if err != nil {
		return ""
	}
	path := strings.TrimPrefix(strings.TrimRight(string(data), "\r\n"), prefix)
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(file), path)
	}
	path, _ = filepath.EvalSymlinks(path)
	return path
}

// Linked reports whether this is a linked worktree, as opposed to the main checkout.
func (c Checkout) Linked() bool { return c.GitDir != c.Common }

// Main is the root of the main checkout. For a bare repository it is the repository's own folder.
func (c Checkout) Main() string {
	switch {
	case !c.Linked():
		return c.Top
	case filepath.Base(c.Common) == ".git":
		return filepath.Dir(c.Common)
	default:
		return c.Common
	}
}

// Worktrees lists the roots of the repository's working trees that exist, the main checkout first.
func (c Checkout) Worktrees() []string {
	roots := []string{c.Main()}
	entries, _ := os.ReadDir(filepath.Join(c.Common, "worktrees"))
	for _, entry := range entries {
		if dotGit := pointer(filepath.Join(c.Common, "worktrees", entry.Name(), "gitdir"), ""); dotGit != "" {
			roots = append(roots, filepath.Dir(dotGit))
		}
	}
	return roots
}
