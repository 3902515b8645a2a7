package land_test

import (
	"os"
	"path/filepath"
	"testing"

	"handoff-tui/internal/git"
	"handoff-tui/internal/ledger"
	"handoff-tui/relay/worktree"
)

// standIn moves the user to another clone.
func (w *world) standIn(dir string) { w.Repo, w.cfg.Dir = dir, dir }

// layouts each make a clone, and return the folder of the checkout that has the base.
var layouts = map[string]func(w *world, dir string) string{
	"a submodule": func(w *world, dir string) string {
		w.Git(w.Home, "init", "-q", dir)
		w.Git(dir, "-c", "protocol.file.allow=always", "submodule", "-q", "add", w.Remote, "lib")
		return dir + "/lib"
	},
	"a git folder elsewhere": func(w *world, dir string) string {
		w.Git(w.Home, "clone", "-q", "--separate-git-dir", dir+".git", w.Remote, dir)
		return dir
	},
	"a git folder elsewhere, and a linked .claude": func(w *world, dir string) string {
		w.Git(w.Home, "clone", "-q", "--separate-git-dir", dir+".git", w.Remote, dir)
		w.must(os.Symlink(filepath.Dir(w.Write(w.Home+"/dotfiles/x", "")), dir+"/.claude"))
		w.Write(dir+".git/info/exclude", "/.claude\n")
		return dir
	},
	"bare": func(w *world, dir string) string {
		w.Git(w.Home, "clone", "-q", "--bare", w.Remote, dir+".git")
		w.Git(dir+".git", "worktree", "add", "-q", dir, "main")
		return dir
	},
	"reftable": func(w *world, dir string) string {
		if w.Run(w.Home, "git", "clone", "-q", "--ref-format=reftable", w.Remote, dir).Code != 0 {
			w.t.Skip("this git has no reftable")
		}
		return dir
	},
	"shallow": func(w *world, dir string) string {
		w.upstream("old.txt", "x")
		w.Git(w.Home, "clone", "-q", "--depth=1", "file://"+w.Remote, dir)
		w.upstream("newer.txt", "x")
		w.upstream("newest.txt", "x")
		w.Git(dir, "fetch", "-q", "--depth=1")
		return dir
	},
	"partial": func(w *world, dir string) string {
		w.Git(w.Remote, "config", "uploadpack.allowFilter", "true")
		w.Git(w.Home, "clone", "-q", "--filter=blob:none", "file://"+w.Remote, dir)
		return dir
	},
	"a fork": func(w *world, dir string) string {
		w.Git(w.Home, "clone", "-q", "--bare", w.Remote, dir+"-fork.git")
		w.Git(w.Home, "clone", "-q", dir+"-fork.git", dir)
		w.Git(dir, "remote", "add", "-f", "upstream", w.Remote)
		w.Git(dir, "branch", "-q", "-u", "upstream/main")
		return dir
	},
	"with a submodule": func(w *world, dir string) string {
		w.Git(w.Home, "config", "--global", "protocol.file.allow", "always")
		w.Git(w.Home, "clone", "-q", "--bare", w.Remote, dir+"-dep.git")
		w.Git(w.Repo, "submodule", "-q", "add", dir+"-dep.git", "dep")
		w.Git(w.Repo, "commit", "-qm", "Add dep")
		w.Git(w.Repo, "push", "-q")
		return w.Repo
	},
}

func TestLandingRestoringAndCleaningUpInEveryLayout(t *testing.T) {
	for name, clone := range layouts {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.standIn(clone(w, filepath.Join(w.Home, "clone")))
			here, _ := git.Locate(w.Repo)
			place := ledger.Location{
				Dir: filepath.Join(worktree.Parent(here), "work"), Repo: here.Main(), Branch: "handoff/work",
				Start: w.tip(w.Repo, "HEAD"), MadeWorktree: true, MadeBranch: true,
			}
			_, err := worktree.Worktree{From: here, Dir: place.Dir, Branch: place.Branch, Start: place.Start}.Add(t.Context())
			w.must(err)
			s := w.enter(ledger.Record{Location: place})
			w.Commit(s.dir, "work.txt", "work\n")
			w.Git(s.dir, "push", "-q", "origin", "HEAD")
			w.upstream("theirs.txt", "x")
			w.equal("the verdict", string(w.row(s.id).Verdict), "ready")

			w.equal("the remote base", w.land(s.id, green).Commit, w.tip(w.Remote, "main"))
			w.holds(filepath.Join(w.Repo, "work.txt"), "work\n")
			w.equal("the checkout", w.Git(w.Repo, "status", "-s"), "")
			w.equal("the pushed branch", w.Git(w.Repo, "ls-remote", "origin", s.branch), "")
			w.tornDown(s)

			w.restore(s.id)
			w.holds(filepath.Join(s.dir, "work.txt"), "work\n")
			w.Git(s.dir, "switch", "-q", "--detach")
			stranded := w.Commit(s.dir, "stranded.txt", "x")
			w.must(os.RemoveAll(s.dir))
			w.equal("with a stranded commit", string(w.row(s.id).Verdict), "ready")
			w.discard(s.id)
			w.recoverable(s, stranded)
		})
	}
}
