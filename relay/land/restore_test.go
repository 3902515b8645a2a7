package land_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"handoff-tui/internal/activity"
	"handoff-tui/internal/files"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/ledger"
	"handoff-tui/relay/land"
)

func (w *world) restore(id string) []string {
	w.t.Helper()
	r, err := land.PrepareRestore(w.t.Context(), w.cfg, id)
	w.must(err)
	notes, err := r.Run(w.t.Context(), land.Progress{})
	w.must(err)
	return notes
}

func (w *world) discard(id string) {
	w.t.Helper()
	c, err := land.PrepareCleanup(w.t.Context(), w.cfg, id, land.CleanupOptions{Discard: true})
	w.must(err)
	_, err = c.Run(w.t.Context(), land.Progress{})
	w.must(err)
}

// files is every file of a worktree with its mode and content, and what git says of them.
func (w *world) files(dir string) string {
	list := w.Run(dir, "sh", "-c", `find . -name .git -prune -o ! -type d -exec ls -ln {} + | awk '{print $1, $NF}' | sort;
		find . -name .git -prune -o -type f -exec cksum {} + | sort`)
	return list.Stdout + w.Git(dir, "status", "-sb", "--ignored") + w.Git(dir, "diff", "--cached") + w.tip(dir, "HEAD")
}

func TestALandingCanBeUndone(t *testing.T) {
	w := newWorld(t)
	s := w.finished("work")
	w.Git(s.dir, "switch", "-q", "--detach")
	loose := w.Commit(s.dir, "loose.txt", "x")
	w.Git(s.dir, "switch", "-q", s.branch)
	dropped := w.Commit(s.dir, "dropped.txt", "x")
	w.Git(s.dir, "reset", "-q", "--hard", "HEAD^")
	draft := w.Write(filepath.Join(s.dir, handoff.PrivateDir, "drafts", "a.md"), "A long analysis")
	notes := w.Write(filepath.Join(s.dir, "data.local", "notes.txt"), "small")
	large := w.bulky(filepath.Join(s.dir, "data.local", "dump.bin"))
	w.equal("bulky", fmt.Sprint(w.prepare(s.id, green).Bulky), "[data.local/dump.bin (51 MiB)]")

	commit := w.land(s.id, green).Commit
	w.tornDown(s)
	w.cleanup(s.id)
	w.Git(w.Repo, "reflog", "expire", "--expire=now", "--all")
	w.Git(w.Repo, "gc", "-q", "--prune=now")
	w.recoverable(s, loose)
	w.recoverable(s, dropped)

	w.says(w.restore("work"), "data.local/dump.bin", "not kept")
	w.holds(draft, "A long analysis")
	w.holds(notes, "small")
	w.equal("the branch", w.tip(s.dir, "HEAD")+w.Git(s.dir, "branch", "--show-current"), commit+s.branch)
	w.equal("the row, the bulky file", fmt.Sprint(w.row(s.id).Verdict, exists(large)), "landedfalse")
	w.equal("still to restore", fmt.Sprint(len(land.ListRemoved(w.cfg))), "0")
	w.cleanup(s.id)
	w.gone(s)
}

func TestADiscardedExperimentComesBackExactly(t *testing.T) {
	w := newWorld(t)
	s := w.finished("work")
	pushed := w.tip(w.Remote, s.branch)
	w.Commit(s.dir, "folder/gone.txt", "x")
	w.Git(s.dir, "add", w.Write(filepath.Join(s.dir, "work.txt"), "staged\n"))
	w.Write(filepath.Join(s.dir, "work.txt"), "edited after staging\n")
	w.must(os.RemoveAll(filepath.Join(s.dir, "folder")))
	w.must(os.Chmod(w.Write(filepath.Join(s.dir, "new dir", "run\n.sh"), "untracked"), 0o755))
	w.must(os.Symlink("nowhere", filepath.Join(s.dir, "link")))
	w.Write(filepath.Join(s.dir, "env.local"), "ignored")
	before := w.files(s.dir)

	if c := w.prepareCleanup(s.id); !c.Discardable {
		t.Fatalf("refusals: %v", c.Refusals)
	}
	w.discard(s.id)
	left := fmt.Sprint(exists(s.dir), w.tip(w.Repo, s.branch), w.row(s.id))
	w.equal("the worktree, the branch, the row", left, "false<nil>")
	w.equal("the remote branch", w.tip(w.Remote, s.branch), pushed)
	w.Git(w.Repo, "gc", "-q", "--prune=now")

	w.restore(s.id[:5])
	w.equal("the worktree", w.files(s.dir), before)
	w.equal("the verdict", string(w.row(s.id).Verdict), "ready")
}

func TestACopyOfATeardownThatWasGivenUpDoesNotReplaceALaterCommit(t *testing.T) {
	w := newWorld(t)
	s := w.finished("work")
	earlier := ledger.Ledger(w.cfg.StateDir).KeptFiles(w.row(s.id).Record.Key)
	w.Write(filepath.Join(earlier, "notes.txt"), "an early draft")
	w.Commit(s.dir, "notes.txt", "finished")
	scratch := w.Write(filepath.Join(s.dir, "scratch.txt"), "uncommitted")
	w.discard(s.id)
	w.restore("work")
	w.holds(filepath.Join(s.dir, "notes.txt"), "finished")
	w.holds(scratch, "uncommitted")
}

func TestADiscardKeepsAnAutostash(t *testing.T) {
	for _, command := range []string{"rebase --merge", "rebase --apply", "merge"} {
		t.Run(command, func(t *testing.T) {
			w := newWorld(t)
			s := w.finished("work")
			w.Commit(w.Repo, "work.txt", "the base's\n")
			edited := w.Write(filepath.Join(s.dir, "main.go"), "stashed")
			w.Run(s.dir, "sh", "-c", "git "+command+" --autostash main")
			w.equal("the file, in the conflict", w.Git(s.dir, "status", "--short", "main.go"), "")
			w.discard(s.id)
			w.Git(w.Repo, "gc", "-q", "--prune=now")

			stash := w.Git(w.Repo, "log", "--glob=refs/handoff-tui/recovery", "--grep=autostash", "--format=%H")
			w.recoverable(s, stash)
			w.says(w.restore(s.id), "git stash apply "+stash)
			w.Git(s.dir, "stash", "apply", stash)
			w.holds(edited, "stashed")
		})
	}
}

func TestARestoreLeavesALaterLaunchOfTheSameNameAlone(t *testing.T) {
	w := newWorld(t)
	first := w.finished("work")
	w.Write(filepath.Join(first.dir, "env.local"), "first")
	w.land(first.id, green)
	second := w.enter(ledger.Record{Location: w.place("work")})
	w.Commit(second.dir, "second.txt", "x")
	w.Git(second.dir, "push", "-q", "origin", "HEAD")
	before := w.files(second.dir) + w.tip(w.Remote, second.branch)
	w.equal("the verdicts", fmt.Sprint(w.row(first.id).Verdict, w.row(second.id).Verdict), "landedready")

	w.cleanup(first.id)
	w.restore(first.id)
	w.equal("the later launch", w.files(second.dir)+w.tip(w.Remote, second.branch), before)
	w.holds(filepath.Join(w.row(first.id).Workspace.Dir, "env.local"), "first")
	w.equal("the verdicts", fmt.Sprint(w.row(first.id).Verdict, w.row(second.id).Verdict), "landedready")
}

func TestAChainIsListedOnceAndComesBackWhole(t *testing.T) {
	w := newWorld(t)
	place := w.place("work")
	first := w.enter(ledger.Record{ID: w.session(place.Dir, "text"), Location: place})
	w.Run(w.Repo, "claude", "stop", first.id)
	last := w.enter(ledger.Record{Location: place, Parent: first.id, Supersedes: []string{first.id}})
	w.Commit(last.dir, "work.txt", "work\n")
	w.land(last.id, green)
	w.cleanup(last.id) // the earlier hop goes only now, after the teardown of the last

	removed := land.ListRemoved(w.cfg)
	if len(removed) != 1 || removed[0].Record.ID != last.id {
		t.Fatalf("it lists %+v", removed)
	}
	w.restore("work")
	w.holds(filepath.Join(last.dir, "work.txt"), "work\n")
	w.equal("where the earlier hop is", w.row(first.id).FoldedUnder, last.id)
	w.equal("what is left to restore", fmt.Sprint(len(land.ListRemoved(w.cfg))), "0")
}

func TestKeptFilesExpireAndCommitsDoNot(t *testing.T) {
	w := newWorld(t)
	s := w.finished("work")
	secret := w.Write(filepath.Join(s.dir, "env.local"), "x")
	w.discard(s.id)
	records := ledger.Ledger(w.cfg.StateDir)
	records.ExpireKeptFiles(time.Now().Add(ledger.KeepFilesFor - time.Hour))
	w.holds(filepath.Join(records.KeptFiles(s.key), "env.local"), "x")
	records.ExpireKeptFiles(time.Now().Add(ledger.KeepFilesFor))
	w.says(w.restore(s.id), "expired", "env.local")
	w.equal("the file", fmt.Sprint(exists(secret)), "false")
	w.holds(filepath.Join(s.dir, "work.txt"), "work\n")
}

func TestNothingIsRemovedThatCannotBeKept(t *testing.T) {
	w := newWorld(t)
	s := w.squashed()
	w.Write(filepath.Join(s.dir, "env.local"), "x")
	w.Write(filepath.Join(w.cfg.StateDir, "kept", s.key, "files"), "a file where the folder has to be")
	state := w.state(s.dir)
	_, err := w.prepareCleanup(s.id).Run(t.Context(), land.Progress{})
	w.fails(err, "could not be kept")
	w.equal("the state", w.state(s.dir), state)
}

func TestAFolderInWhichAnyProcessLivesStays(t *testing.T) {
	w := newWorld(t)
	s := w.finished("work")
	l := w.prepare(s.id, green)
	visitor := exec.CommandContext(t.Context(), "sleep", "600")
	visitor.Dir = filepath.Dir(w.Write(filepath.Join(s.dir, "build.local", "x"), ""))
	w.must(visitor.Start())
	named := fmt.Sprintf("sleep (pid %d)", visitor.Process.Pid)
	outcome, err := l.Run(t.Context(), land.Progress{})
	w.must(err)
	w.says(outcome.Notes, named)
	c, err := land.PrepareCleanup(t.Context(), w.cfg, s.id, land.CleanupOptions{Discard: true})
	w.must(err)
	w.says(c.Refusals.Lines(), named)

	w.must(visitor.Process.Kill())
	_ = visitor.Wait()
	w.cleanup(s.id)
	w.gone(s)
}

func TestACarriedFileIsNotItsWorkUntilItIsTouched(t *testing.T) {
	w := newWorld(t)
	s := w.finished("work")
	carried := w.Write(filepath.Join(s.dir, "main.go"), "the user's edit")
	w.update(s, func(r *ledger.Record) { r.Carried = map[string]string{"main.go": files.Digest(carried)} })
	w.Write(carried, "the successor's edit")
	w.says(w.prepare(s.id, green).Refusals.Lines(), "1 uncommitted file")

	w.Write(carried, "the user's edit")
	w.upstream("theirs.txt", "x")
	w.land(s.id, land.Options{Gates: []string{"grep -q package main.go"}})
	w.tornDown(s)
	if strings.Contains(w.Git(w.Remote, "show", "main:main.go"), "user's") {
		t.Fatal("the user's edit was published")
	}
	w.restore(s.id)
	w.holds(carried, "the user's edit")
}

func TestTheRowThatWasCleanedUpLastIsListedFirst(t *testing.T) {
	w := newWorld(t)
	early := w.finished("early")
	w.land(early.id, green)
	w.land(w.finished("late").id, green)
	w.cleanup(early.id)
	first := land.ListRemoved(w.cfg)[0]
	w.equal("the first", first.Record.ID, early.id)
	w.equal("its summary", first.Summary(), "landed · "+filepath.Base(w.Repo)+" · "+early.branch)
	w.restore(early.id)
	w.holds(filepath.Join(early.dir, "early.txt"), "early\n")
}

func TestTheActivityHasCleanupsAndRestores(t *testing.T) {
	w := newWorld(t)
	s := w.finished("work")
	w.discard(s.id)
	w.restore(s.id)
	w.land(s.id, green)
	w.cleanup(s.id)

	entries, err := activity.For(w.cfg).Read()
	w.must(err)
	var got []string
	for _, e := range entries {
		if e.Kind == activity.CleanedUp || e.Kind == activity.Restored {
			got = append(got, e.Name+" "+e.Text)
		}
	}
	w.equal(
		"the entries",
		strings.Join(got, ", "),
		"work discarded with its unlanded work, work restored, work cleaned up",
	)
}
