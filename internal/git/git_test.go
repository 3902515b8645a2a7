package git_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/git"
)

func TestAnInheritedRepositoryIsIgnored(t *testing.T) {
	r := newRepo(t)
	r.Write("new.txt", "x")
	t.Setenv("GIT_DIR", r.Remote)
	t.Setenv("GIT_INDEX_FILE", filepath.Join(r.Home, "index"))
	status, err := r.dir.Status(t.Context())
	r.must(err)
	same(t, "status", status, git.Status{Head: r.git("rev-parse", "HEAD"), Branch: "main", Dirty: []string{"new.txt"}})
}

func TestStatusHidesNothingAndWritesNothing(t *testing.T) {
	r := newRepo(t)
	r.git("config", "status.showUntrackedFiles", "no")
	r.git("mv", "main.go", "a b.go")
	r.Write("deep/er/new.txt", "x")
	r.must(os.Chtimes(filepath.Join(r.Repo, ".gitignore"), time.Time{}, time.Now().Add(-time.Hour)))
	index := filepath.Join(r.checkout.GitDir, "index")
	before := filestamp.Of(index)
	status, err := r.dir.Status(t.Context())
	r.must(err)
	same(t, "dirty", status.Dirty, []string{"a b.go", "main.go", "deep/er/new.txt"})
	same(t, "edited", status.Edited, []string{"a b.go", "main.go"})
	same(t, "the index", filestamp.Of(index), before)
}

func TestTheRemoteIsReadByWholeNamesAndFetchedPrivately(t *testing.T) {
	r := newRepo(t)
	first, second := r.git("rev-parse", "HEAD"), r.commit("a.txt", "a")
	r.git("tag", "v1")
	r.git("push", "-q", r.Remote, "main", "v1", "main:refs/heads/x/ff", first+":refs/heads/ff")
	r.git("tag", "-d", "v1")
	// Newer git updates the tracking refs even when a push names the remote by its URL.
	r.git("update-ref", "refs/remotes/origin/main", first)
	r.git("update-ref", "-d", "refs/remotes/origin/ff")
	r.git("update-ref", "-d", "refs/remotes/origin/x/ff")
	advertised, err := r.dir.AskRemote(t.Context(), "origin")
	r.must(err)
	same(t, "advertised", advertised, git.Advertised{
		Head: "main",
		Tips: map[string]string{"main": second, "ff": first, "x/ff": second},
	})

	r.must(r.dir.FetchPrivately(t.Context(), r.refs(git.Target{}), "main"))
	refs := r.refs(git.Target{})
	same(t, "refs", refs.Tips, map[string]string{
		git.Heads + "main":       second,
		refs.TrackingRef("main"): first,
		refs.FetchedRef("main"):  second,
	})
	same(t, "tags", r.git("tag"), "")
	same(t, "FETCH_HEAD", filestamp.Of(filepath.Join(r.checkout.GitDir, "FETCH_HEAD")).Exists(), false)
}

func TestTheBaseAndTheRemoteAreDetected(t *testing.T) {
	r := newRepo(t)
	target := func(want git.Target) string { refs := r.refs(want); return refs.Remote + " " + refs.Base }
	r.git("switch", "-qc", "stable")
	same(t, "by its name", target(git.Target{}), "origin main")
	same(t, "by the remote's word", target(git.Target{RemoteHead: "stable"}), "origin stable")
	r.git("remote", "rename", "origin", "hub")
	same(t, "by the settings", target(git.Target{Base: "stable"}), "hub stable")
	r.git("remote", "remove", "hub")
	r.git("branch", "-D", "main")
	same(t, "by the checkout", target(git.Target{}), " stable")
	for _, wrong := range []git.Target{{Base: "none"}, {Remote: "none"}} {
		if _, err := git.ReadRefs(t.Context(), r.checkout, wrong); err == nil {
			t.Errorf("%+v is accepted", wrong)
		}
	}
}

func TestWorktreesAreLocatedThroughLinks(t *testing.T) {
	r := newRepo(t)
	top, link := filepath.Join(r.Home, "tree"), filepath.Join(r.Home, "link")
	stamp := r.checkout.RefStamp()
	r.git("worktree", "add", "-q", "--lock", top)
	r.Write(filepath.Join(top, "sub", "file"), "x")
	r.must(os.Symlink(filepath.Join(top, "sub"), link))
	c, _ := git.Locate(link)
	same(t, "places", []string{c.Top, c.Main(), r.refs(git.Target{}).Worktrees["tree"]}, []string{top, r.Repo, top})
	same(t, "worktrees", c.Worktrees(), []string{r.Repo, top})
	same(t, "linked, locked, noticed", []bool{c.Linked(), c.Locked(), c.RefStamp() != stamp}, []bool{true, true, true})

	r.Run(top, "git", "rebase", "--root", "--exec", "false")
	same(t, "in progress", []string{c.Operation(), r.checkout.Operation()}, []string{"rebase", ""})
	same(t, "suspended", []string{c.Suspended("tree"), c.Suspended("main")}, []string{top, ""})
}

func TestWhatACleanStatusDoesNotShow(t *testing.T) {
	r := newRepo(t)
	r.must(r.checkout.Exclude("*.log", "build/"))
	r.must(r.checkout.Exclude("*.log"))
	for _, file := range []string{"a.log", "build/x/y", "logs/b.log", "logs/c.log"} {
		r.Write(file, "x")
	}
	ignored, err := r.checkout.Ignored(t.Context())
	r.must(err)
	same(t, "ignored", ignored, []string{"a.log", "build/", "logs/"})

	r.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", r.Remote, "lib")
	r.git("update-index", "--skip-worktree", "main.go")
	submodules, unwatched, err := r.checkout.Unseen(t.Context())
	r.must(err)
	same(t, "unseen", [][]string{submodules, unwatched}, [][]string{{"lib"}, {"main.go"}})
}

func TestForeignNamesAreNoOptions(t *testing.T) {
	r := newRepo(t)
	names := map[string]bool{"fix/it": true, "": false, "-D": false, "HEAD": false, "a..b": false, "a b": false}
	for name, valid := range names {
		same(t, name, r.dir.ValidBranch(t.Context(), name), valid)
	}
	commit, err := r.dir.Commit(t.Context(), "--all")
	r.must(err)
	same(t, "an option as a revision", commit, "")
}
