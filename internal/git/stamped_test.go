package git_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/git"
)

// stampedTree is a linked worktree with each kind of file, in a repository whose user has global rules.
func stampedTree(t *testing.T) (repo, git.Checkout) {
	r := newRepo(t)
	t.Setenv("HOME", r.Home)
	t.Setenv("XDG_CONFIG_HOME", filepath.Join(r.Home, ".config"))
	r.commit("src/deep/code.go", "one\n")
	r.commit("build/kept.txt", "one\n")
	r.commit(".gitignore", "build/\nnode_modules/\n*.log\n")
	top := filepath.Join(r.Home, "tree")
	r.git("worktree", "add", "-qb", "work", top)
	r.Git(top, "config", "--file", r.Write(filepath.Join(r.Home, "included"), ""), "core.excludesFile", r.Home+"/rules")
	r.git("config", "include.path", filepath.Join(r.Home, "included"))
	r.Run(top, "sh", "-c", "mkdir empty logs node_modules; touch logs/a.log node_modules/a notes.txt; ln -s src link")
	r.Write(filepath.Join(top, "src", ".gitignore"), ".gitignore\n")
	tree, _ := git.Locate(top)
	return r, tree
}

// stamp waits until the files have stood still for long enough.
func (r repo) stamp(tree git.Checkout) (s git.StampedStatus) {
	r.Until("the worktree has a stamp", func() bool {
		var err error
		s, err = tree.StampedStatus(r.t.Context())
		r.must(err)
		return s.Holds(tree)
	})
	return s
}

func TestAStampedStatusEndsWithWhateverChangesTheStatus(t *testing.T) {
	for _, change := range []string{
		`cp -p src/deep/code.go ../was; echo two >src/deep/code.go; touch -r ../was src/deep/code.go`,
		`chmod +x src/deep/code.go`,
		`rm src/deep/code.go`,
		`rm notes.txt`,
		`mv src/deep src/moved`,
		`touch empty/new`,
		`touch logs/new`,
		`echo two >build/kept.txt`,
		`git add notes.txt`,
		`git switch -qc other`,
		`git switch -q --detach`,
		`echo notes.txt >>.gitignore`,
		`: >src/.gitignore`,
		`echo notes.txt >>"$(git rev-parse --git-common-dir)/info/exclude"`,
		`echo notes.txt >~/rules`,
		`echo notes.txt >~/other; git config --file ~/included core.excludesFile ~/other`,
		`echo notes.txt >~/other; git config --unset include.path; git config core.excludesFile ~/other`,
	} {
		t.Run(change, func(t *testing.T) {
			r, tree := stampedTree(t)
			before := r.stamp(tree)
			asked, err := git.Dir(tree.Top).Status(t.Context())
			r.must(err)
			same(t, "the status", before.Status, asked)

			r.Run(tree.Top, "sh", "-ec", change)
			if before.Holds(tree) {
				t.Error("the earlier status still holds")
			}
			if after := r.stamp(
				tree,
			); fmt.Sprint(after.Status) == fmt.Sprint(before.Status) &&
				!strings.HasPrefix(change, "cp") {
				t.Errorf("it has not changed the status: %+v", after.Status)
			}
		})
	}
}

func TestAStampedStatusOutlastsWhatGoesOnBesideIt(t *testing.T) {
	r, tree := stampedTree(t)
	s := r.stamp(tree)
	r.Write(filepath.Join(tree.Top, "node_modules", "b"), "")
	r.Write(filepath.Join(tree.Top, "logs", "a.log"), "more")
	r.commit("later.txt", "later\n")
	r.git("worktree", "add", "-qb", "other", "../other")
	r.git("push", "-qu", "origin", "other")
	other, _ := git.Locate(filepath.Join(r.Repo, "../other"))
	r.must(other.IgnoreHere(t.Context(), []string{"notes.txt"}))
	same(t, "it holds", s.Holds(tree), true)

	r.must(tree.IgnoreHere(t.Context(), []string{"notes.txt"}))
	same(t, "it holds under rules of its own", s.Holds(tree), false)
}

func TestAWorktreeThatHoldsARepositoryGetsNoStamp(t *testing.T) {
	r, tree := stampedTree(t)
	r.Git(tree.Top, "init", "-q", "node_modules/ignored")
	r.stamp(tree)
	r.Git(tree.Top, "init", "-q", "nested")
	made := time.Now()
	r.Until("it has stood still", func() bool { return filestamp.Settled(made, time.Now()) })
	s, err := tree.StampedStatus(t.Context())
	r.must(err)
	same(t, "it holds", s.Holds(tree), false)
	same(t, "what is uncommitted", s.Dirty, []string{"link", "nested/", "notes.txt"})
}
