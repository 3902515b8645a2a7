package monitor

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"handoff-tui/internal/agent/claude"
	"handoff-tui/internal/git"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/testbed"
	"handoff-tui/monitor/daemon"
)

// only lists the rows that a reading with an interest has.
func (w *world) only(i Interest) (ids []string) {
	for _, r := range Read(w.t.Context(), w.cfg, Options{Only: &i}).Rows {
		ids = append(ids, r.ID)
	}
	slices.Sort(ids)
	return ids
}

func (w *world) expectOnly(i Interest, jobs ...*job) {
	w.t.Helper()
	var want []string
	for _, j := range jobs {
		want = append(want, j.id)
	}
	slices.Sort(want)
	if got := w.only(i); !slices.Equal(got, want) {
		w.t.Errorf("%+v reads %v, want %v", i, got, want)
	}
}

func TestAnInterestReadsItsRowsAndThoseTiedToThem(t *testing.T) {
	w := parallelWorld(t)
	w.daemon()
	ours := w.seedWork(20, testbed.Unlanded)
	shared := w.worktree("shared", "a.txt")
	owner, visitor := w.finished(shared), w.finished(shared)
	inMain, busy := w.finished(w.Repo), w.busy(w.Repo)
	w.date(busy.file(), longAgo())
	if all := w.only(Interest{}); len(all) != 24 {
		t.Fatalf("without an index it reads %v", all)
	}
	record, err := w.book.Get(ours[5].id)
	w.must(err)
	repo, _ := git.Locate(w.Repo)

	w.expectOnly(Interest{})
	w.expectOnly(Interest{AllLive: true}, busy)
	w.expectOnly(Interest{LiveIn: []git.Checkout{repo}}, busy)
	w.expectOnly(Interest{LiveIn: []git.Checkout{{Common: "/elsewhere"}}})
	w.expectOnly(Interest{Rows: []string{ours[3].Name, inMain.id}}, ours[3], inMain)
	w.expectOnly(Interest{Rows: []string{"b000001"}}, ours[16:]...)
	w.expectOnly(Interest{Rows: []string{owner.id}}, owner, visitor)
	w.expectOnly(Interest{Folders: []string{shared}}, owner, visitor)
	w.expectOnly(Interest{Worktrees: []string{"shared"}}, owner, visitor)
	w.expectOnly(Interest{Branches: []string{record.Branch}}, ours[5])
	w.expectOnly(Interest{Digests: []string{record.Handoff.Digest}}, ours[5])
	w.expectOnly(Interest{Repo: repo, Since: time.Now().Add(-time.Minute)}, busy)
	if got := w.only(Interest{Repo: repo, Since: longAgo().Add(-time.Hour)}); len(got) != 24 {
		t.Errorf("of the sessions that were active it reads %v", got)
	}

	s := Read(t.Context(), w.cfg, About(owner.id))
	if !s.Covers(Interest{Folders: []string{shared}}) || s.Covers(Interest{Branches: []string{record.Branch}}) {
		t.Error("the snapshot is wrong about what it covers")
	}
	if !s.LeftOut(record.Name) || s.LeftOut(owner.Name) || s.LeftOut("unheard-of") {
		t.Error("the snapshot is wrong about the names that it lacks")
	}
}

func TestTheIndexIsNotBelievedOfAFileThatHasChanged(t *testing.T) {
	w := parallelWorld(t)
	w.daemon()
	ours := w.seedWork(6, testbed.Unlanded)
	renamed, woken := w.finished(w.Repo), w.finished(w.Repo)
	w.only(Interest{})

	renamed.Name = ours[0].Name
	w.date(renamed.save(claude.Done, claude.TempoIdle).file(), longAgo().Add(time.Minute))
	woken.status(claude.Busy) // its job's file is yet to change
	w.must(w.book.Update(t.Context(), ours[1].id, func(r *ledger.Record) { r.Supersedes = []string{ours[2].id} }))
	w.date(filepath.Join(w.book.Launches(), ours[1].id+".json"), longAgo())
	w.expectOnly(Interest{Rows: []string{ours[0].Name}}, ours[0], ours[1], ours[2], renamed, woken)

	if _, _, err := ReadRow(t.Context(), w.cfg, ours[0].Name); err == nil {
		t.Error("a name that two rows have has picked one")
	}
	if r, _, err := ReadRow(t.Context(), w.cfg, ours[2].Name); err != nil || r.SupersededBy != ours[1].id {
		t.Errorf("its successor was not read: %+v, %v", r, err)
	}
}

func TestAReadingAgainSeesItsRowChangeAndANewSuccessor(t *testing.T) {
	w := parallelWorld(t)
	w.daemon()
	ours := w.seedWork(3, testbed.Unlanded)
	w.only(Interest{})

	for _, j := range ours {
		j.Name += "-changed"
		w.date(j.save(claude.Done, claude.TempoIdle).file(), longAgo().Add(time.Minute))
	}
	successor, err := w.book.Get(ours[0].id)
	w.must(err)
	successor.Key, successor.ID = "5cce5501", "5cce5501"
	successor.Supersedes = []string{ours[0].id}
	w.must(w.book.Add(successor, "# Go on\n"))

	s := Read(t.Context(), w.cfg, Again(ours[0].id))
	if r := s.Row(ours[0].id); r == nil || r.Name != ours[0].Name || r.SupersededBy != successor.ID {
		t.Errorf("it reads %+v", r)
	}
	if s.Row(ours[1].id) != nil {
		t.Error("it has looked at a session that is not tied to the row")
	}
}

func TestAGlanceFindsARowByItsPresentName(t *testing.T) {
	w := parallelWorld(t)
	w.daemon()
	first, second := w.finished(w.Repo), w.finished(w.Repo)
	w.only(Interest{})
	rename := func(j *job, name string, at time.Duration) {
		j.Name = name
		w.date(j.save(claude.Done, claude.TempoIdle).file(), longAgo().Add(at))
	}
	finds := func(name string, want *job, rows int) {
		t.Helper()
		if r, s, err := Glance(t.Context(), w.cfg, name); err != nil || r.ID != want.id || len(s.Rows) != rows {
			t.Fatalf("%s gives %+v among %d rows (%v), want %s among %d", name, r, len(s.Rows), err, want.id, rows)
		}
	}
	rename(first, "login", time.Minute)
	finds(second.id, second, 1)
	finds("login", first, 1)

	rename(first, "other", 2*time.Minute)
	rename(second, "login", 2*time.Minute)
	finds("login", second, 1)

	rename(w.finished(w.Repo), "login", time.Minute)
	if r, _, err := Glance(t.Context(), w.cfg, "login"); err == nil {
		t.Errorf("a name that a new session shares has picked %s", r.ID)
	}
}

func TestALiveSessionIsReadWhenItsProcessHasChangedOrRunsUs(t *testing.T) {
	w := parallelWorld(t)
	w.daemon()
	tree := w.worktree("tree", "a.txt")
	owner, mover, ended, caller := w.finished(tree), w.busy(w.Repo), w.busy(w.Repo), w.busy(w.Repo)
	for _, j := range []*job{mover, ended, caller} {
		w.date(j.file(), longAgo())
	}
	self, _ := proc.Inspect(os.Getpid())
	w.replace(caller.workerFile(), fmt.Sprintf(`{"pid":%d,"procStart":%q,"jobId":%q,"cwd":%q,"status":"busy"}`,
		os.Getpid(), self.Start, caller.id, w.Repo))
	w.only(Interest{})
	w.expectOnly(Interest{}, caller)

	mover.Cwd = tree
	mover.status(claude.Busy) // its job's file does not say so
	w.must(os.Remove(ended.workerFile()))
	w.expectOnly(Interest{}, caller, mover, owner, ended)
	w.expectOnly(Interest{Rows: []string{owner.id}}, caller, mover, owner, ended)
}

func TestTheDaemonIsMissedForALiveSessionThatIsNotRead(t *testing.T) {
	w := parallelWorld(t)
	orphan, finished := w.busy(w.Repo), w.finished(w.Repo)
	w.date(orphan.file(), longAgo())
	w.only(Interest{})
	s := Read(t.Context(), w.cfg, About(finished.id))
	if len(s.Rows) != 1 || s.Daemon.State != daemon.Down || s.Daemon.Orphans != 1 {
		t.Errorf("the daemon is %s with %d orphans, beside %s", s.Daemon.State, s.Daemon.Orphans, describe(s))
	}
}

func TestADamagedIndexCostsOnlyTime(t *testing.T) {
	w := parallelWorld(t)
	jobs := w.seedWork(3, testbed.TornDown)
	w.only(Interest{})
	path := loadIndex(w.cfg, Interest{}).file.Path
	whole, err := os.ReadFile(path)
	w.must(err)
	for _, damaged := range [][]byte{nil, whole[:len(whole)/2], append([]byte{0xff}, whole[1:]...)} {
		w.must(os.WriteFile(path, damaged, 0o600))
		w.expectOnly(Interest{}, jobs...)
		w.expectOnly(Interest{})
	}
}

func TestReadingOneRowKeepsTheComparisonsOfTheOthers(t *testing.T) {
	w := newWorld(t)
	w.cfg.RemoteEvery = 0
	jobs := w.seedWork(5, testbed.Squashed)
	w.look()
	w.only(Interest{})
	w.Commit(w.Repo, "later.txt", "later\n")
	w.settle()
	if r, _, err := ReadRow(t.Context(), w.cfg, jobs[0].Name); err != nil || r.Verdict != Landed {
		t.Fatalf("%+v, %v", r, err)
	}
	git := w.git("")
	if s := w.look(); countVerdict(s, Landed) != len(jobs) || len(git.calls()) > 0 {
		t.Errorf("git ran %d times, and gave %s", len(git.calls()), describe(s))
	}
}

func TestASuccessorWhoseLimitHasLiftedIsLeftToTheNextSupervisor(t *testing.T) {
	w := parallelWorld(t)
	j := w.job(w.worktree("limited"))
	w.record(j)
	w.must(w.book.Update(t.Context(), j.id, func(r *ledger.Record) { r.Handoff.Digest = "digest" }))
	refused := stamped + `"type":"assistant","isApiErrorMessage":true,"error":"rate_limit",` +
		`"quotaLimits":{"resetsAt":1577840400},"message":{"model":"<synthetic>","stop_reason":"stop_sequence",` +
		`"content":[{"type":"text","text":"Limit reached"}]}}` + "\n"
	j.log(prompted, refused).save(claude.Blocked, claude.TempoBlocked)
	for _, path := range []string{j.file(), filepath.Join(w.book.Launches(), j.id+".json")} {
		w.date(path, longAgo())
	}
	if r := Read(t.Context(), w.cfg, About(j.id)).Row(j.id); r.Verdict != NeedsYou || r.Cause != CauseLimit {
		t.Fatalf("without a supervisor it is %+v", r.Judgement)
	}
	if !Read(t.Context(), w.cfg, Options{Only: &Interest{AllLive: true}, Supervised: true}).NeedsSupervisor() {
		t.Error("no supervisor would be started to wake it")
	}
}
