package monitor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"handoff-tui/internal/agent/claude"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/git"
	"handoff-tui/internal/ledger"
	"handoff-tui/monitor/branch"
)

// squashOnRemote merges a pushed branch as a forge would, and deletes it there.
func (w *world) squashOnRemote(branch string) string {
	commit := w.Git(w.Remote, "commit-tree", "-p", "main", "-m", "Squash", branch+"^{tree}")
	w.Git(w.Remote, "update-ref", "refs/heads/main", commit)
	w.Git(w.Remote, "branch", "-D", branch)
	return commit
}

func (w *world) pushed(name string) *job {
	dir := w.worktree(name, name+"-1.txt", name+"-2.txt")
	w.Git(dir, "push", "-qu", "origin", name)
	return w.finished(dir)
}

func TestSquashedOnTheRemoteAndNotFetched(t *testing.T) {
	w := parallelWorld(t)
	w.cfg.RemoteEvery = time.Second
	j := w.pushed("fix")
	d := w.watch()
	d.await(j, Ready, "pushed · merges cleanly")
	squash := w.squashOnRemote("fix")
	d.await(j, Landed, "in main as "+git.Short(squash))
	w.expect(j, Landed, "")
}

func TestARemoteOnThisMachineIsAskedOnlyWhenItHasChanged(t *testing.T) {
	w := newWorld(t)
	w.cfg.RemoteEvery = time.Nanosecond
	j := w.pushed("fix")
	w.settle()
	w.expect(j, Ready, "pushed")
	w.expect(j, Ready, "pushed") // the first answer has named the default branch
	asked := filepath.Join(w.Home, "asked")
	w.git(`case "$*" in *ls-remote*) touch "` + asked + `";; esac`)
	if w.expect(j, Ready, "pushed"); filestamp.Of(asked).Exists() {
		t.Error("it was asked again")
	}
	w.Git(w.Remote, "branch", "-D", "fix")
	w.expect(j, Ready, "not pushed")
}

func TestReadOnlyFetchesNothing(t *testing.T) {
	w := parallelWorld(t)
	w.cfg.ReadOnly = true
	j := w.pushed("fix")
	w.squashOnRemote("fix")
	before := w.gitFiles()
	if w.expect(j, Ready, "not pushed"); !slices.Equal(before, w.gitFiles()) {
		t.Error("the repository has changed")
	}
}

// gitFiles lists the files in the repository's own folder with their dates, but for objects, whose dates git renews on
// use.
func (w *world) gitFiles() (files []string) {
	w.must(filepath.Walk(filepath.Join(w.Repo, ".git"), func(path string, info os.FileInfo, err error) error {
		if err == nil && !info.IsDir() && !strings.Contains(path, "/.git/objects/") {
			files = append(files, path+" "+info.ModTime().String())
		}
		return err
	}))
	return files
}

func TestWatchingTouchesNoIndexLockTrackingRefOrFetchHead(t *testing.T) {
	w := parallelWorld(t)
	merged, conflicting, rebasing := w.pushed(
		"merged",
	), w.finished(
		w.worktree("conflicting", "merged-1.txt"),
	), w.finished(
		w.worktree("rebasing", "r.txt"),
	)
	w.Commit(conflicting.Cwd, "merged-1.txt", "something else\n")
	w.squashOnRemote("merged")
	for _, j := range []*job{merged, conflicting, rebasing} {
		w.date(filepath.Join(j.Cwd, "main.go"), longAgo()) // a plain `git status` would now rewrite the index
	}
	w.Write(filepath.Join(conflicting.Cwd, "merged-1.txt"), "uncommitted\n")
	w.Write(filepath.Join(w.Repo, ".git", "worktrees", "rebasing", "index.lock"), "")
	before := w.gitFiles()

	w.expect(merged, Landed, "")
	w.expect(rebasing, Ready, "merges cleanly")
	row := w.expect(conflicting, Blocked, "conflicts with main in merged-1.txt")
	changes, err := branch.ReadChanges(t.Context(), row.Subject(), row.Branch)
	if err != nil || len(changes.Commits) != 2 || changes.Diff.Files[0].Lines()[0].Text != "uncommitted" {
		t.Errorf("the changes are %+v, %v", changes, err)
	}
	after := slices.DeleteFunc(w.gitFiles(), func(file string) bool { return strings.Contains(file, git.Own) })
	if !slices.Equal(before, after) {
		t.Errorf("before:\n%s\nafter:\n%s", strings.Join(before, "\n"), strings.Join(after, "\n"))
	}
}

func TestTheBaseIsRewoundAfterALanding(t *testing.T) {
	w := parallelWorld(t)
	j := w.finished(w.worktree("fix", "a.txt"))
	w.Git(w.Repo, "merge", "-q", "--ff-only", "fix")
	w.expect(j, Landed, "")
	d := w.watch()
	d.await(j, Landed, "")
	w.Git(w.Repo, "reset", "-q", "--hard", "origin/main")
	w.expect(j, Ready, "")
	d.Refresh()
	d.await(j, Ready, "")
}

func TestTheRemoteDropsAMergeThatOnlyWeHadFetched(t *testing.T) {
	w := parallelWorld(t)
	w.cfg.RemoteEvery = time.Nanosecond
	j := w.pushed("fix")
	w.squashOnRemote("fix")
	w.expect(j, Landed, "")
	w.Commit(w.Repo, "other.txt", "other\n")
	w.Git(w.Repo, "push", "-q", "--force", "origin", "main")
	w.expect(j, Ready, "")
}

func TestWorkOnTheBaseItselfIsMeasuredAgainstTheRemote(t *testing.T) {
	w := parallelWorld(t)
	j := w.finished(w.Repo)
	start := w.Git(w.Repo, "rev-parse", "main")
	w.must(
		w.book.Add(
			ledger.Record{
				Key:      j.id,
				ID:       j.id,
				Started:  true,
				Location: ledger.Location{Dir: w.Repo, Repo: w.Repo, Branch: "main", Start: start},
			},
			"",
		),
	)
	w.Commit(w.Repo, "a.txt", "a\n")
	w.expect(j, Ready, "not pushed")
	w.Git(w.Repo, "push", "-q", "origin", "main")
	w.expect(j, Landed, "")
	w.Git(w.Repo, "push", "-q", "--force", "origin", start+":main")
	w.expect(j, Ready, "not pushed")
}

func TestSessionsThatOthersLaunchedGetTheBranchThatTheyWorkOn(t *testing.T) {
	w := parallelWorld(t)
	w.daemon()
	inMain, switched, entering := w.finished(w.Repo), w.finished(w.worktree("first")), w.busy(w.Repo)
	w.Git(switched.Cwd, "switch", "-qc", "second")
	w.Commit(switched.Cwd, "a.txt", "a\n")
	w.Commit(w.Repo, "mine.txt", "the user's own\n")
	w.Write("uncommitted.txt", "the user's too\n")
	d := w.watch()
	if r := d.await(inMain, Done, ""); r.Branch != nil || r.BranchName() != "" {
		t.Errorf("a session in the main checkout is given %+v", r.Branch)
	}
	if r := d.await(switched, Ready, ""); r.BranchName() != "second" || r.Branch.Ahead != 1 {
		t.Errorf("got %+v", r.Branch)
	}
	entering.WorktreePath, entering.Branch = w.worktree("entered", "b.txt"), "entered"
	entering.finish()
	if r := d.await(entering, Ready, ""); r.BranchName() != "entered" {
		t.Errorf("got %+v", r.Branch)
	}
}

func TestAFileOutOfScopeIsFlaggedWhileItWorks(t *testing.T) {
	w := parallelWorld(t)
	w.daemon()
	j := w.busy(w.worktree("fix"))
	w.record(j, "auth/")
	d := w.watch()
	d.until("its branch is read", func(s *Snapshot) bool { return s.Row(j.id).Branch != nil })
	w.Write(filepath.Join(j.Cwd, "scratch.txt"), "")
	w.Commit(j.Cwd, "auth/token.go", "")
	w.Commit(j.Cwd, "billing/tax.go", "")
	d.until("the files out of scope show", func(s *Snapshot) bool {
		return slices.Equal(s.Row(j.id).Branch.OutOfScope, []string{"billing/tax.go", "scratch.txt"})
	})
	d.await(j, Working, "")
}

func TestAFinishedTurnIsNeverJudgedByAnEarlierReading(t *testing.T) {
	w := parallelWorld(t)
	w.daemon()
	j := w.busy(w.worktree("fix"))
	d := w.watch()
	d.until("its branch is read", func(s *Snapshot) bool { return s.Row(j.id).Branch != nil })
	w.Write(filepath.Join(j.Cwd, "unsaved.txt"), "")
	j.finish()
	d.await(j, Blocked, "1 uncommitted file")
	if events := d.last.Events; len(events) != 1 || events[0].From != string(Working) {
		t.Errorf("events: %v", events)
	}
}

func TestASuccessorThatLeftTheRegistryKeepsItsRowWhileAnythingIsLeft(t *testing.T) {
	w := parallelWorld(t)
	worked, idled := w.finished(w.worktree("worked", "a.txt")), w.finished(w.worktree("idled"))
	w.record(worked)
	w.record(idled)
	d := w.watch()
	d.await(idled, Done, "")
	w.must(os.RemoveAll(w.home.Path("jobs")))
	d.await(idled, Done, "it has left the registry")
	w.Git(w.Repo, "worktree", "remove", idled.Cwd)
	w.Git(w.Repo, "branch", "-D", "idled")
	d.until("only the one with work stays", func(s *Snapshot) bool { return len(s.Rows) == 1 && s.Rows[0].Session == nil })
	d.await(worked, Ready, "")
	w.Git(w.Repo, "worktree", "remove", worked.Cwd)
	if r := w.expect(worked, Ready, ""); !r.Workspace.Gone || r.Branch.Ahead != 1 {
		t.Errorf("without its worktree: %+v", r.Branch)
	}
}

func TestWorkBelongsToOneRow(t *testing.T) {
	w := parallelWorld(t)
	dir := w.worktree("fix", "a.txt")
	first, second, visitor := w.finished(dir), w.finished(dir), w.finished(dir)
	w.record(first)
	w.record(second)
	w.must(w.book.Update(t.Context(), second.id, func(r *ledger.Record) { r.Supersedes = []string{first.id} }))
	w.expect(first, Stopped, "superseded by "+second.id)
	w.expect(second, Ready, "")
	w.expect(visitor, Done, "")
}

func TestALaunchWhoseLauncherDiedIsStillOurs(t *testing.T) {
	w := parallelWorld(t)
	j := w.job(w.Repo)
	j.Intent = "Read /srv/shop/0a1b2c3d.md first."
	j.save(claude.Done, claude.TempoIdle)
	w.must(w.book.Add(ledger.Record{Key: "0a1b2c3d", Hop: 3}, ""))
	if hop := w.expect(j, Done, "").Hop(); hop != 3 {
		t.Errorf("it is hop %d", hop)
	}
}

func TestAWorktreeAndThenItsRepositoryAreDeletedByHand(t *testing.T) {
	w := parallelWorld(t)
	j := w.finished(w.worktree("fix", "a.txt"))
	w.record(j)
	w.Write(filepath.Join(j.Cwd, "unsaved.txt"), "")
	d := w.watch()
	d.await(j, Ready, "1 uncommitted file")
	w.must(os.RemoveAll(j.Cwd))
	d.Focus(Focus{ID: j.id})
	d.Refresh()
	d.until("only its commit counts", func(s *Snapshot) bool {
		r := s.Row(j.id)
		return r.Workspace.Gone && r.Branch.Err == nil && len(r.Branch.Dirty) == 0 && r.Verdict == Ready
	})
	w.must(os.RemoveAll(w.Repo))
	d.until("the repository is let go", func(s *Snapshot) bool { return len(s.Repos) == 0 && s.Row(j.id).Branch == nil })
}

func TestFaultyRepositorySettingsShowUntilTheyAreRemoved(t *testing.T) {
	w := parallelWorld(t)
	j := w.finished(w.worktree("fix", "a.txt"))
	w.settle()
	d := w.watch()
	d.await(j, Ready, "")
	settings := w.Write(".handoff-tui.toml", `base = "nowhere"`)
	d.until(
		"the fault shows",
		func(s *Snapshot) bool { return strings.Contains(s.branchHealth().Reading, `"nowhere" is not a branch`) },
	)
	w.expect(j, Unknown, "its branch cannot be read")
	w.must(os.Remove(settings))
	d.until("it is gone", func(s *Snapshot) bool { return s.branchHealth().Mark == Good })
}

// settle dates the repository back, as if nothing had happened in it for an hour.
func (w *world) settle() {
	w.backdate(filepath.Join(w.Repo, ".git"))
	w.backdate(w.Remote)
}

func (w *world) backdate(gitDir string) {
	w.must(filepath.Walk(gitDir, func(path string, info os.FileInfo, err error) error {
		if err == nil && info.Name() != "index" { // an index older than its files would not be believed
			w.date(path, longAgo())
		}
		return err
	}))
}
