package monitor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"handoff-tui/internal/agent/claude"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/handoff"
	"handoff-tui/monitor/daemon"
)

func TestTheConfigFolderAppearsAndVanishes(t *testing.T) {
	w := parallelWorld(t)
	w.want.CrossCheck = true
	w.claude(`mkdir -p "$CLAUDE_CONFIG_DIR"; exit 1`)
	w.must(os.RemoveAll(w.ConfigDir))
	if s := w.look(); s.Registry.Err != nil || s.Daemon.State != daemon.Idle || filestamp.Of(w.ConfigDir).Exists() {
		t.Errorf("with no config folder, which looking must not make: %s", describe(s))
	}
	w.want.CrossCheck = false
	d := w.watch()
	for _, vanish := range []func() error{
		func() error { return os.RemoveAll(w.ConfigDir) },
		func() error { return os.Rename(w.ConfigDir, w.ConfigDir+".old") },
		func() error { return os.RemoveAll(w.ConfigDir) },
	} {
		d.await(w.finished(w.Repo), Done, "")
		w.must(vanish())
		d.until("no row is left", func(s *Snapshot) bool { return len(s.Rows) == 0 && s.Registry.Err == nil })
	}
}

func TestTheListOfJobsCannotBeRead(t *testing.T) {
	w := parallelWorld(t)
	j, jobs := w.finished(w.Repo), w.home.Path("jobs")
	o := newObserver(w.cfg, w.want, false)
	o.pass(depthSweep, true)
	w.must(os.Rename(jobs, jobs+".old"))
	w.Write(jobs, "")
	if s := o.pass(depthTick, false); !is(j, Unknown, "not a directory")(s) || s.registryHealth().Mark != Broken {
		t.Error(describe(s))
	}
	w.must(os.Remove(jobs))
	w.must(os.Rename(jobs+".old", jobs))
	if s := o.pass(depthTick, false); !is(j, Done, "")(s) {
		t.Error(describe(s))
	}
}

func listsHandoff(path string) func(*Snapshot) bool {
	return func(s *Snapshot) bool {
		return s.Handoffs != nil &&
			slices.ContainsFunc(s.Handoffs.List, func(l Listing) bool { return l.Path == path })
	}
}

func (w *world) handoff(path string) string {
	return w.Write(path, "# Handoff\n\n## Next actions\n\n1. Finish "+path+".\n")
}

func (d *dashboard) awaitSearch() {
	d.w.t.Helper()
	d.until("the first search is over", func(s *Snapshot) bool { return s.Handoffs != nil })
}

func TestWithoutFileEventsEverythingIsPolled(t *testing.T) {
	w := parallelWorld(t)
	w.want.Handoffs = listAll
	d := w.watchWith(func() *watcher { return &watcher{err: syscall.EMFILE} })
	d.awaitSearch()
	j := w.finished(w.worktree("fix"))
	w.record(j)
	d.until("the session shows as ours", func(s *Snapshot) bool { return s.Row(j.id) != nil && s.Row(j.id).Record != nil })
	d.until("the handoff shows", listsHandoff(w.handoff("HANDOFF.md")))
	if h := d.last.registryHealth(); h.Mark != Stale || !strings.Contains(h.Repair, "inotify") {
		t.Errorf("the header says %s", h)
	}
}

func TestAHandoffWrittenWhileWatchingAppears(t *testing.T) {
	w := parallelWorld(t)
	w.want.Handoffs = listAll
	d := w.watch()
	d.awaitSearch()
	first := w.handoff("HANDOFF.md")
	d.until("one in the root shows", listsHandoff(first))
	d.until("one in a new folder shows", listsHandoff(w.handoff("docs/handoffs/2027/auth.md")))
	for _, name := range []string{"first", "second"} {
		d.until(
			"one in the "+name+" new worktree shows",
			listsHandoff(w.handoff(filepath.Join(w.worktree(name), "HANDOFF.md"))),
		)
	}
	w.must(os.Remove(first))
	d.until("a deleted one goes", func(s *Snapshot) bool { return !listsHandoff(first)(s) })

	w.must(w.book.Dismiss(d.last.Handoffs.List[0].Identity(), true))
	d.until("a dismissal shows", func(s *Snapshot) bool { return s.Handoffs.List[0].Dismissed })
}

func TestAHandoffAppearsInAWorktreeThatGitWasSlowToMake(t *testing.T) {
	w := parallelWorld(t)
	w.want.Handoffs = listAll
	dir := w.worktree("slow")
	path := w.handoff(filepath.Join(dir, "HANDOFF.md"))
	pointer := filepath.Join(w.Repo, ".git", "worktrees", "slow", "gitdir")
	w.must(os.Rename(pointer, pointer+".later"))
	d := w.watch()
	d.awaitSearch()
	d.until("the searches have settled", listsHandoff(w.handoff("HANDOFF.md")))
	w.must(os.Rename(pointer+".later", pointer))
	d.until("it shows", listsHandoff(path))
}

func TestASessionThatAnotherToolLaunchedKnowsItsHandoff(t *testing.T) {
	w := parallelWorld(t)
	path, j := w.handoff("HANDOFF.md"), w.job(w.Repo)
	w.date(path, j.CreatedAt.AddDate(0, 0, -1))
	j.Intent = "Continue from `HANDOFF.md`."
	j.save(claude.Done, claude.TempoIdle)
	if r := w.look().Row(j.id); r.Source().Digest != handoff.Read(path).Digest || r.Hop() != 1 {
		t.Errorf("got hop %d from %+v", r.Hop(), r.Source())
	}
}

func TestTheStateAndCacheFoldersAreUnusable(t *testing.T) {
	w := parallelWorld(t)
	// Files in their place stop root too, whom permissions do not.
	w.Write(w.cfg.StateDir, "")
	w.Write(w.cfg.CacheDir, "")
	j := w.finished(w.worktree("fix", "a.txt"))
	w.expect(j, Ready, "")
	d := w.watch()
	d.await(j, Ready, "")
	if d.sweep(); !strings.Contains(d.last.registryHealth().Reading, "XDG_STATE_HOME") || d.last.Polling != nil {
		t.Errorf("polling %v: %s", d.last.Polling, describe(d.last))
	}
}

func TestLookingWritesNothingToTheStateFolderAndOutlivesACorruptCache(t *testing.T) {
	w := parallelWorld(t)
	j := w.finished(w.worktree("fix", "a.txt"))
	w.expect(j, Ready, "")
	cached, _ := filepath.Glob(filepath.Join(w.cfg.CacheDir, "*"))
	if len(cached) == 0 || filestamp.Of(w.cfg.StateDir).Exists() {
		t.Fatalf("cached %q; the state folder exists: %v", cached, filestamp.Of(w.cfg.StateDir).Exists())
	}
	for _, text := range []string{`{"Stamp":1,"Re`, "null", `{"Refs":{},"Works":null}`} {
		for _, path := range cached {
			w.Write(path, text)
		}
		w.expect(j, Ready, "")
	}
}

func TestALedgerRecordThatCannotBeReadCostsNoRow(t *testing.T) {
	w := parallelWorld(t)
	j := w.finished(w.worktree("fix", "a.txt"))
	for text, said := range map[string]string{`{"version":1,` +
		`"ke`: "not a valid ledger record", `{"version":2}`: "newer handoff-tui"} {
		w.Write(filepath.Join(w.book.Launches(), j.id+".json"), text)
		if s := w.look(); !is(j, Ready, "")(s) || !strings.Contains(s.registryHealth().Reading, said) {
			t.Error(describe(s))
		}
	}
}

func TestWithNoClaudeAndNoRepositoryHandoffsAreStillListed(t *testing.T) {
	w := parallelWorld(t)
	w.want.CrossCheck, w.want.Handoffs = true, listAll
	w.cfg.Dir = filepath.Join(w.Home, "plain")
	w.must(os.Remove(filepath.Join(w.Bin, "claude")))
	path, j := w.handoff(filepath.Join(w.cfg.Dir, "HANDOFF.md")), w.finished(w.cfg.Dir)
	s := w.look()
	if !s.Registry.Missing || !strings.Contains(s.registryHealth().Repair, "handoff-tui demo") ||
		!listsHandoff(path)(s) ||
		!is(j, Done, "")(s) {
		t.Error(describe(s))
	}
	if reading := s.Readings(s.Row(j.id))[3]; reading.Mark != Empty || reading.Reading != "not in a git repository" {
		t.Errorf("its branch reads %s", reading)
	}
}
