package land_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"handoff-tui/internal/handoff"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/proc"
	"handoff-tui/monitor"
	"handoff-tui/relay/chain"
	"handoff-tui/relay/land"
)

// interactive registers the test's own process as a session without a job.
func (w *world) interactive(dir string) {
	self, _ := proc.Inspect(os.Getpid())
	w.Write(filepath.Join(w.ConfigDir, "sessions", fmt.Sprint(os.Getpid(), ".json")),
		fmt.Sprintf(`{"pid": %d, "procStart": %q, "cwd": %q, "status": "idle"}`, os.Getpid(), self.Start, dir))
}

// squashed is a successor whose branch was squash-merged on the remote, which the user has not fetched.
func (w *world) squashed() successor {
	s := w.finished("work")
	w.Commit(s.dir, "work.txt", "reviewed\n")
	w.upstream("work.txt", "reviewed\n")
	return s
}

func TestCleansUpABranchThatWasSquashedAndDeletedOnTheRemote(t *testing.T) {
	w := newWorld(t)
	s := w.squashed()
	w.Git(w.Remote, "branch", "-D", s.branch)
	w.upstream("work.txt", "edited again\n")
	w.Write(filepath.Join(s.dir, "build.local", "out"), "x")
	tip := w.tip(s.dir, "HEAD")
	w.says(w.prepareCleanup(s.id).Steps, "the ignored build.local/")
	w.cleanup(s.id)
	w.gone(s)
	w.recoverable(s, tip)
}

func TestCleanupRefusesWhatWouldBeLost(t *testing.T) {
	for name, c := range map[string]struct {
		spoil func(*world, successor)
		says  string
	}{
		"read-only":         {func(w *world, _ successor) { w.cfg.ReadOnly = true }, "--read-only"},
		"a later commit":    {func(w *world, s successor) { w.Commit(s.dir, "later.txt", "x") }, "Update later.txt"},
		"an untracked file": {func(w *world, s successor) { w.Write(filepath.Join(s.dir, "notes.txt"), "x") }, "notes.txt"},
		"a live writer":     {func(w *world, s successor) { w.interactive(filepath.Join(s.dir, "sub")) }, "is open in"},
		"the user in it":    {func(w *world, s successor) { w.cfg.Dir = s.dir }, "you are in"},
		"the user's lock": {func(w *world, s successor) {
			w.Git(w.Repo, "worktree", "lock", s.dir)
		}, "git worktree unlock"},
		"a commit on a detached HEAD": {func(w *world, s successor) {
			w.Git(s.dir, "switch", "-q", "--detach")
			w.Commit(s.dir, "loose.txt", "x")
		}, "Update loose.txt"},
		"an edit that git overlooks": {func(w *world, s successor) {
			w.Git(s.dir, "update-index", "--assume-unchanged", "main.go")
			w.Write(filepath.Join(s.dir, "main.go"), "edited")
		}, "overlook changes to main.go"},
		"a repository in an ignored folder": {func(w *world, s successor) {
			w.Git(s.dir, "init", "-q", "deps.local/lib")
		}, "deps.local/lib"},
		"a submodule": {func(w *world, s successor) {
			w.Git(s.dir, "-c", "protocol.file.allow=always", "submodule", "add", "-q", w.Remote, "lib")
			w.Commit(filepath.Join(s.dir, "lib"), "unpushed.txt", "x")
			w.Git(s.dir, "commit", "-qam", "Add lib")
		}, "submodule lib"},
		"a submodule that is no longer checked out": {func(w *world, s successor) {
			w.Git(s.dir, "-c", "protocol.file.allow=always", "submodule", "add", "-q", w.Remote, "lib")
			w.Commit(filepath.Join(s.dir, "lib"), "unpushed.txt", "x")
			w.Git(s.dir, "rm", "-qf", "lib", ".gitmodules")
		}, "submodule lib"},
		"a handoff that needs the worktree": {func(w *world, s successor) {
			w.Write(filepath.Join(s.dir, handoff.RelayDir, "next.md"), "---\nworktree: "+s.dir+"\n---\n"+nextHandoff)
		}, "launch or dismiss"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			s := w.squashed()
			shown := w.prepareCleanup(s.id)
			c.spoil(w, s)
			state := w.state(s.dir)
			now := w.prepareCleanup(s.id)
			w.says(now.Refusals.Lines(), c.says)
			if w.cfg.ReadOnly || w.cfg.Dir == s.dir { // settings do not change between a dry run and its run
				shown = now
			}
			_, err := shown.Run(t.Context(), land.Progress{})
			w.fails(err, c.says)
			w.equal("the state", w.state(s.dir), state)
		})
	}
}

// bulky writes an ignored file that is too large to keep, and takes no space.
func (w *world) bulky(path string) string {
	w.must(os.Truncate(w.Write(path, ""), 51<<20))
	return path
}

func TestABulkyFileThatWasNotShownStays(t *testing.T) {
	w := newWorld(t)
	s := w.finished("work")
	l := w.prepare(s.id, green)
	first := w.bulky(filepath.Join(s.dir, "first.local"))
	w.must(os.Chtimes(first, time.Time{}, time.Now().Add(-time.Minute)))
	outcome, err := l.Run(t.Context(), land.Progress{})
	w.must(err)
	w.says(outcome.Notes, "first.local")

	c := w.prepareCleanup(s.id)
	w.equal("shown", fmt.Sprint(c.Bulky), "[first.local (51 MiB)]")
	second := w.bulky(filepath.Join(s.dir, "second.local"))
	_, err = c.Run(t.Context(), land.Progress{})
	w.fails(err, "second.local")
	w.equal("both are there", fmt.Sprint(exists(first), exists(second)), "true true")
}

func TestWhatAppearsInIgnoredFoldersDuringTheGates(t *testing.T) {
	w := newWorld(t)
	built, cloned := w.finished("built"), w.finished("cloned")
	w.land(built.id, land.Options{Gates: []string{"touch out.local"}})
	w.tornDown(built)
	outcome := w.land(cloned.id, land.Options{Gates: []string{"git init -q clone.local"}})
	w.says(outcome.Notes, "another repository", "clone.local")
}

func TestALargeWorktreeIsDeletedInTheBackgroundUnderTheSameGuard(t *testing.T) {
	w := newWorld(t)
	s, long := w.finished("work"), strings.Repeat("n", 220)
	for i := range 1200 {
		w.Write(filepath.Join(s.dir, long, fmt.Sprint(long, i)), "")
	}
	w.Git(s.dir, "add", "-A")
	w.Git(s.dir, "commit", "-qm", "Grow")
	w.says(w.land(s.id, land.Options{Gates: []string{"echo 80 > coverage.out"}}).Notes, "coverage.out")
	w.must(os.Remove(filepath.Join(s.dir, "coverage.out")))
	w.cleanup(s.id)
	w.gone(s)
	w.Until("its files are deleted", func() bool {
		left, err := os.ReadDir(filepath.Join(w.Repo, ".git/handoff-tui/trash"))
		return err == nil && len(left) == 0
	})
}

const nextHandoff = "# Carry on\n\n## Next action\n\nRun the migration.\n"

func TestAWaitingHandoffOutlivesItsWorktree(t *testing.T) {
	w := newWorld(t)
	s := w.finished("work")
	w.Write(filepath.Join(s.dir, handoff.RelayDir, "next.md"), nextHandoff)
	w.Write(filepath.Join(s.dir, handoff.RelayDir, "taken.md"), nextHandoff+"\nThen rest.\n")
	mine := w.Write(filepath.Join(handoff.RelayDir, "taken.md"), nextHandoff+"\nMine.\n")
	w.land(s.id, green)
	w.tornDown(s)
	w.holds(mine, nextHandoff+"\nMine.\n")
	listed := monitor.Read(t.Context(), w.cfg, monitor.Options{Handoffs: chain.List}).Handoffs.List
	w.equal("handoffs", fmt.Sprint(len(listed)), "3")
	for _, h := range listed {
		w.equal(fmt.Sprint(h.Path, h.Refusals), string(h.State), "waiting")
	}
}

func TestARowWithNothingOfItsOwn(t *testing.T) {
	t.Run("in the main checkout", func(t *testing.T) {
		w := newWorld(t)
		id := w.session(w.Repo, "text")
		w.Write("notes.txt", "x")
		w.interactive(w.Repo)
		state := w.state()
		w.says(w.prepare(id, green).Refusals.Lines(), "no branch of its own")
		w.cleanup(id)
		w.equal("the state", w.state(), state)
	})
	t.Run("superseded in a worktree of the CLI's", func(t *testing.T) {
		w := newWorld(t)
		id, dir := w.session(w.Repo, "edit:greeting"), filepath.Join(w.Repo, ".claude/worktrees/greeting")
		later := w.enter(ledger.Record{
			Supersedes: []string{
				id,
			},
			Location: ledger.Location{
				Dir:       dir,
				Repo:      w.Repo,
				Branch:    "worktree-greeting",
				Start:     w.tip(dir, "HEAD"),
				Inherited: true,
			},
		})
		state := w.state(dir)
		w.says(w.prepare(id, green).Refusals.Lines(), later.id+" has taken over")
		w.cleanup(id)
		w.equal("the state", w.state(dir), state)
		w.land(later.id, green)
		w.tornDown(later)
	})
	t.Run("cut from a branch of the user's", func(t *testing.T) {
		w := newWorld(t)
		w.Git(w.Repo, "switch", "-qc", "feature")
		mine, place := w.Commit(w.Repo, "mine.txt", "x"), w.place("idle")
		s := w.enter(ledger.Record{ID: w.session(place.Dir, "fail"), Location: place})
		w.cleanup(s.id)
		w.gone(s)
		w.equal("the user's branch", w.tip(w.Repo, "feature"), mine)
	})
}

func TestWhatIsLeftOfASessionThatTheAgentRemoved(t *testing.T) {
	t.Run("a worktree", func(t *testing.T) {
		w := newWorld(t)
		s := w.enter(ledger.Record{Location: w.place("idle")})
		w.equal("the verdict", string(w.row(s.id).Verdict), "done")
		w.cleanup("idle")
		w.gone(s)
	})
	t.Run("only a branch", func(t *testing.T) {
		w := newWorld(t)
		s := w.enter(ledger.Record{Location: w.place("idle")})
		w.Git(w.Repo, "worktree", "remove", s.dir)
		w.cleanup(s.id)
		w.gone(s)
	})
	t.Run("nothing", func(t *testing.T) {
		w := newWorld(t)
		s := w.enter(ledger.Record{Location: w.place("idle")})
		w.Git(w.Repo, "worktree", "remove", s.dir)
		w.Git(w.Repo, "branch", "-D", s.branch)
		_, err := land.PrepareCleanup(t.Context(), w.cfg, "idle", land.CleanupOptions{})
		w.fails(err, "idle", "has left the registry")
	})
}

func TestUncommittedWorkIsNotSentToCleanup(t *testing.T) {
	w := newWorld(t)
	s := w.enter(ledger.Record{Location: w.place("draft")})
	w.Write(filepath.Join(s.dir, "draft.txt"), "x")
	l := w.prepare(s.id, green)
	w.equal("the steps", strings.Join(l.Steps, "\n"), "")
	refusals := l.Refusals.Lines()
	w.says(refusals, "none of its work is committed")
	if all := strings.Join(refusals, "\n"); strings.Contains(all, "cleanup") {
		t.Fatal(all)
	}
}

func TestACommitStrandedInADeletedWorktreeIsNotGivenUp(t *testing.T) {
	w := newWorld(t)
	s := w.finished("stranded")
	w.Git(w.Repo, "merge", "-q", w.tip(s.dir, "HEAD"))
	w.Git(s.dir, "checkout", "-q", "--detach")
	precious := w.Commit(s.dir, "precious.txt", "x")
	w.must(os.RemoveAll(s.dir))
	w.equal("the verdict", string(w.row(s.id).Verdict), "ready")
	w.says(w.prepareCleanup(s.id).Refusals.Lines(), precious[:7]+" Update precious.txt")
	w.land(s.id, green)
	w.holds(filepath.Join(w.Repo, "precious.txt"), "x")
	w.tornDown(s)
}

func TestADryRunOutlastsATeardownByAnotherProcess(t *testing.T) {
	w := newWorld(t)
	s := w.squashed()
	// The monitor only lists the remote's refs, so it is the dry run's own fetch that meets this.
	const removeInFetch = `case $(ps -o args= -p $PPID) in *" fetch "*) rm -rf %q ;; esac; git-upload-pack`
	w.Git(w.Repo, "config", "remote.origin.uploadpack", fmt.Sprintf(removeInFetch, s.dir))
	w.says(w.prepareCleanup(s.id).Steps, "Delete the branch")
	if exists(s.dir) {
		t.Fatal("the worktree was not removed during the dry run")
	}
}
