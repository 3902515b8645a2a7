package git_test

import (
	"os"
	"path/filepath"
	"testing"

	"handoff-tui/internal/git"
)

func TestTheMainCheckoutIsFoundInEveryLayout(t *testing.T) {
	// Each case makes a clone, and returns the folder that stands for it and the worktree that has main checked out.
	for name, clone := range map[string]func(r repo, dir string) (main, base string){
		"a submodule": func(r repo, dir string) (string, string) {
			r.git("init", "-q", dir)
			r.Git(dir, "-c", "protocol.file.allow=always", "submodule", "-q", "add", r.Remote, "lib")
			return dir + "/lib", dir + "/lib"
		},
		"a git folder elsewhere": func(r repo, dir string) (string, string) {
			r.git("clone", "-q", "--separate-git-dir", dir+".git", r.Remote, dir)
			return dir, dir
		},
		"a linked git folder": func(r repo, dir string) (string, string) {
			r.git("clone", "-q", r.Remote, dir)
			r.must(os.Rename(dir+"/.git", dir+".git"))
			r.must(os.Symlink(dir+".git", dir+"/.git"))
			return dir, dir
		},
		"bare": func(r repo, dir string) (string, string) {
			r.git("clone", "-q", "--bare", r.Remote, dir)
			return dir, ""
		},
		"bare, as .git": func(r repo, dir string) (string, string) {
			r.git("clone", "-q", "--bare", r.Remote, dir+"/.git")
			return dir, ""
		},
		"bare, behind a .git file": func(r repo, dir string) (string, string) {
			r.git("clone", "-q", "--bare", r.Remote, dir+"/.bare")
			r.Write(dir+"/.git", "gitdir: ./.bare\n")
			r.Git(dir, "worktree", "add", "-q", "main", "main")
			return dir, dir + "/main"
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRepo(t)
			main, base := clone(r, filepath.Join(r.Home, "clone"))
			top := filepath.Join(main, ".claude/worktrees/work")
			r.Git(main, "worktree", "add", "-qb", "work", top)
			c, _ := git.Locate(top)
			refs, err := git.ReadRefs(t.Context(), c, git.Target{})
			r.must(err)
			same(t, "places", []string{c.Main(), refs.Worktrees["main"], refs.Worktrees["work"]}, []string{main, base, top})
			same(t, "bare", c.Bare, base != main)
			for _, dir := range []string{main, c.Common} {
				own, _ := git.Locate(dir)
				same(t, dir, own, git.Checkout{Top: main, GitDir: c.Common, Common: c.Common, Bare: c.Bare})
			}
		})
	}
}

func TestAMainCheckoutThatGitDoesNotRecordIsLostUntilItIsMet(t *testing.T) {
	r := newRepo(t)
	main, top := filepath.Join(r.Home, "clone"), filepath.Join(r.Home, "elsewhere")
	r.git("clone", "-q", "--separate-git-dir", main+".git", r.Remote, main)
	r.Git(main, "worktree", "add", "-q", top)
	c, _ := git.Locate(top)
	same(t, "lost", c.MainLost(), true)
	git.Locate(main)
	same(t, "the main checkout", c.Main(), main)
}

func TestAForksBaseComesFromTheRemoteThatItTracks(t *testing.T) {
	r := newRepo(t)
	r.git("remote", "add", "-f", "upstream", r.Remote)
	r.git("branch", "-u", "upstream/main")
	refs := r.refs(git.Target{})
	same(t, "refs", []string{refs.TrackingRef("main"), refs.TrackingRef("work")},
		[]string{"refs/remotes/upstream/main", "refs/remotes/origin/work"})

	r.git("branch", "--track", "stable", "upstream/main")
	same(t, "a branch that follows one of another name", r.refs(git.Target{Base: "stable"}).Remote, "origin")
}
