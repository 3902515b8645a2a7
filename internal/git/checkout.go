package git

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"handoff-tui/internal/files"
)

// Checkout is one working tree of a repository. Its paths have their links resolved. The zero value means none.
type Checkout struct {
	Top    string // the root of this working tree, or the folder that stands for a bare repository
	GitDir string // holds its HEAD and index
	Common string // holds the refs and objects, and identifies the repository
	Bare   bool   // the repository has no main checkout, only linked worktrees
}

// Locate finds the checkout that holds a folder. It starts a process only on first meeting a repository that is not
// laid out in the plain way.
func Locate(dir string) (Checkout, bool) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil || !filepath.IsAbs(dir) {
		return Checkout{}, false
	}
	if isGitDir(dir) {
		c := Checkout{Top: dir, GitDir: dir, Common: dir}
		c.Bare = learnLayout(c).bare
		c.Top = c.Main()
		return c, true
	}
	for top := range files.Ancestors(dir) {
		if c, ok := checkoutAt(top); ok {
			c.Bare = learnLayout(c).bare
			return c, true
		}
	}
	return Checkout{}, false
}

func isGitDir(dir string) bool {
	return exists(dir, "HEAD") && exists(dir, "objects") && exists(dir, "refs")
}

// checkoutAt follows the .git of a folder.
func checkoutAt(top string) (Checkout, bool) {
	gitDir := filepath.Join(top, ".git")
	if !exists(gitDir) {
		return Checkout{}, false
	}
	gitDir = cmp.Or(pointed(gitDir, "gitdir: "), files.Resolve(gitDir))
	common := cmp.Or(pointed(filepath.Join(gitDir, "commondir"), ""), gitDir)
	return Checkout{Top: top, GitDir: gitDir, Common: common}, exists(gitDir, "HEAD")
}

// pointed reads one of git's one-line files that name a path, and gives "" if the file is missing.
func pointed(file, prefix string) string {
	data, err := files.Read(file)
	if err != nil {
		return ""
	}
	path := strings.TrimPrefix(strings.TrimRight(string(data), "\r\n"), prefix)
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(file), path)
	}
	return files.Resolve(path)
}

// Linked reports whether this is a linked worktree, as opposed to the main checkout.
func (c Checkout) Linked() bool { return c.GitDir != c.Common }

// Main is the root of the main checkout. For a bare repository it is the folder that stands for it, and where the main
// checkout cannot be found it is Common.
func (c Checkout) Main() string {
	if c.isMain() {
		return c.Top
	}
	return cmp.Or(knownLayout(c.Common).main, c.Common)
}

func (c Checkout) isMain() bool { return !c.Bare && !c.Linked() && c.Top != c.Common }

// MainLost reports whether the repository has a main checkout in a place that is not known. Git keeps no record of
// one that was made with --separate-git-dir.
func (c Checkout) MainLost() bool { return c.Common != "" && !c.Bare && c.Main() == c.Common }

// Worktrees lists the roots of the repository's working trees that exist, the main checkout first.
func (c Checkout) Worktrees() []string {
	roots := []string{c.Main()}
	entries, _ := os.ReadDir(filepath.Join(c.Common, "worktrees"))
	for _, entry := range entries {
		dotGit := pointed(filepath.Join(c.Common, "worktrees", entry.Name(), "gitdir"), "")
		if exists(dotGit) {
			roots = append(roots, filepath.Dir(dotGit))
		}
	}
	return roots
}
