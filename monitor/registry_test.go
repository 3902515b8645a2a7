package monitor

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"handoff-tui/internal/agent/claude"
	"handoff-tui/internal/proc"
	"handoff-tui/monitor/daemon"
)

func TestThePidInTheRosterIsNowAnotherProgramsOrGone(t *testing.T) {
	w := parallelWorld(t)
	reused, gone := w.busy(w.Repo), w.busy(w.Repo)
	reused.worker.start = "Thu Jan  1 00:00:00 1970"
	reused.status(claude.Busy)
	gone.worker.kill()
	w.Write(
		w.home.Path("daemon", "roster.json"),
		fmt.Sprintf(`{"workers":{%q:{%s},%q:{%s}}}`, reused.id, reused.worker.fields(), gone.id, gone.worker.fields()),
	)
	for _, j := range []*job{reused, gone} {
		if w.expect(j, Dead, "died in mid-turn").Live() {
			t.Errorf("%s is live", j.id)
		}
	}
}

func TestTheRegistrySaysDoneAndBusyWhileTheTranscriptGrows(t *testing.T) {
	w := parallelWorld(t)
	w.daemon()
	j := w.busy(w.worktree("fix", "a.txt")).log(answered, prompted, called).save(claude.Done, claude.TempoIdle)
	if !w.expect(j, Working, "make test").Busy() {
		t.Error("it could be landed")
	}
	j.log(resulted, answered).status(claude.Shell)
	if w.expect(j, Ready, "a background command still runs").Busy() {
		t.Error("a dev server that is left running keeps it from being landed")
	}
}

func TestTwoEntriesShareASessionID(t *testing.T) {
	w := parallelWorld(t)
	w.daemon()
	past, live := w.finished(w.Repo), w.job(w.Repo)
	live.SessionID = past.SessionID
	live.save(claude.Working, claude.TempoActive).status(claude.Waiting)
	if s := w.look(); len(s.Rows) != 1 || !is(live, NeedsYou, "")(s) {
		t.Error(describe(s))
	}
}

func TestTheCLIAddsAFieldOrAState(t *testing.T) {
	w := parallelWorld(t)
	field, state := w.finished(w.Repo), w.finished(w.Repo).save("parked", claude.TempoIdle)
	w.replace(field.file(), `{"state":"done","tempo":"idle","mood":{"good":[1]}}`)
	w.expect(field, Done, "")
	w.expect(state, Unknown, "state parked")
}

func TestSessionsThatShareANameAreRefusedWithTheirIDs(t *testing.T) {
	w := parallelWorld(t)
	a, b := w.job(w.worktree("one")), w.job(w.worktree("two"))
	for _, j := range []*job{a, b} {
		j.Name = "auth"
		j.save(claude.Done, claude.TempoIdle)
	}
	if _, err := w.look().Find(
		"auth",
	); err == nil || !strings.Contains(err.Error(), a.id+" (auth in proj on one)") ||
		!strings.Contains(err.Error(), b.id+" (auth in proj on two)") {
		t.Errorf("got %v", err)
	}
	if r, _, err := ReadRow(t.Context(), w.cfg, b.id); err != nil || r.BranchName() != "two" {
		t.Errorf("got %+v, %v", r, err)
	}
}

// listing makes the CLI the cross-check, with a list that the test can change.
func (w *world) listing() (spy, func(j *job, state claude.State)) {
	w.want.CrossCheck = true
	answer := w.Write(filepath.Join(w.Home, "agents.json"), "[]")
	return w.claude("cat " + answer), func(j *job, state claude.State) {
		w.replace(
			answer,
			fmt.Sprintf(
				`[{"id":%q,"sessionId":%q,"kind":"background","name":"listed","state":%q},{"kind":"interactive"}]`,
				j.id,
				j.SessionID,
				state,
			),
		)
	}
}

func TestTheCLIIsAskedOnceForAllOurProcessesUntilTheCLIChanges(t *testing.T) {
	w := parallelWorld(t)
	cli, list := w.listing()
	list(w.finished(w.Repo), claude.Done)
	w.look()
	w.watch().sweep()
	if s := w.look(); len(cli.calls()) != 1 || !strings.Contains(s.registryHealth().Reading, "the CLI agreed") {
		t.Errorf("%d calls: %s", len(cli.calls()), describe(s))
	}
	w.date(string(cli), longAgo())
	if w.look(); len(cli.calls()) == 1 {
		t.Error("a new version of the CLI is not asked")
	}
}

func TestWhenTheFilesDisagreeTheCLIWinsAndIsPolled(t *testing.T) {
	w := parallelWorld(t)
	_, list := w.listing()
	j := w.finished(w.Repo)
	list(j, claude.Stopped)
	d := w.watch()
	d.await(j, Stopped, "")
	if h := d.last.registryHealth(); h.Mark != Stale || !strings.Contains(h.Reading, "the CLI is polled") {
		t.Errorf("the header says %s", h)
	}
	list(j, claude.Blocked)
	d.await(j, NeedsYou, "")
	if s := Read(t.Context(), w.cfg, Options{}); !is(j, NeedsYou, "")(s) {
		t.Errorf("a command still believes the files: %s", describe(s))
	}
}

func TestStopGoesByTheCLIWhenItsFilesHaveMoved(t *testing.T) {
	w := parallelWorld(t)
	w.want.CrossCheck = true
	worker := w.process()
	const listed = `[{"id":"a0000001","sessionId":"s","kind":"background","name":"moved",%s}]`
	running := fmt.Sprintf(listed, fmt.Sprintf(`"state":"working","status":"busy","pid":%d`, worker.Process.Pid))
	answer := w.Write(filepath.Join(w.Home, "agents.json"), running)
	stopped := w.Write(filepath.Join(w.Home, "stopped.json"), fmt.Sprintf(listed, `"state":"stopped"`))
	w.claude(
		fmt.Sprintf(`if [ "$1" = stop ]; then kill %d; mv %s %s; else cat %[3]s; fi`, worker.Process.Pid, stopped, answer),
	)
	r := w.look().Row("a0000001")
	if r == nil || !r.Live() {
		t.Fatalf("the CLI's session reads %+v", r)
	}
	w.must(r.Session.Backend.Stop(t.Context(), r.ID))
	if _, alive := proc.Inspect(worker.Process.Pid); alive {
		t.Error("it was reported stopped, and lives")
	}
}

func TestADisagreementThatASecondLookClearsIsNone(t *testing.T) {
	w := parallelWorld(t)
	_, list := w.listing()
	list(w.finished(w.Repo), claude.Done)
	cli := w.claude(`if [ -e "$0.asked" ]; then cat "$HOME/agents.json"; else touch "$0.asked"; echo []; fi`)
	if s := w.look(); s.Registry.Fallback || len(cli.calls()) != 2 {
		t.Errorf("%d calls: %s", len(cli.calls()), describe(s))
	}
}

func TestACorruptJobThatTheCLIOmitsStaysAsUnknown(t *testing.T) {
	w := parallelWorld(t)
	cli, list := w.listing()
	sound, corrupt := w.finished(w.Repo), w.finished(w.Repo)
	list(sound, claude.Done)
	w.replace(corrupt.file(), `{"state":"wor`)
	w.expect(corrupt, Unknown, "corrupt")
	if s := w.look(); s.Registry.Fallback || len(cli.calls()) != 1 || !is(sound, Done, "")(s) ||
		s.registryHealth().Mark != Stale {
		t.Errorf("%d calls: %s", len(cli.calls()), describe(s))
	}
}

func TestTheFilesHaveChangedShape(t *testing.T) {
	w := parallelWorld(t)
	_, list := w.listing()
	j := w.finished(w.Repo)
	list(j, claude.Done)
	w.look()
	w.replace(j.file(), `{"state":{"name":"done"}}`)
	if r := w.expect(j, Done, ""); r.Name != "listed" {
		t.Errorf("its name is %q", r.Name)
	}
}

func TestARefereeThatFailsLeavesTheFilesInCharge(t *testing.T) {
	w := parallelWorld(t)
	w.want.CrossCheck = true
	w.claude("echo agent view is disabled >&2; exit 1")
	j := w.finished(w.Repo)
	if s := w.look(); !is(j, Done, "")(s) || !strings.Contains(s.registryHealth().Reading, "agent view is disabled") {
		t.Error(describe(s))
	}
}

func TestASessionOfTheStandInGoesFromWorkingToReady(t *testing.T) {
	w := parallelWorld(t)
	w.want.CrossCheck = true
	w.Allow("Bash", "Edit", "Write", "EnterWorktree")
	d := w.watch()
	j := &job{id: w.Start(w.Repo, "greet", "edit")}
	d.await(j, Ready, "")
	d.until("it is pushed", func(s *Snapshot) bool { return s.Row(j.id).Branch.Pushed })
	w.must(os.RemoveAll(w.cfg.CacheDir))
	if s := w.look(); s.Row(j.id).BranchName() != "worktree-greeting" || s.Registry.Fallback ||
		s.Registry.Checked.IsZero() ||
		s.Daemon.State != daemon.Up {
		t.Error(describe(s))
	}
	if told := alerts(d.last); len(told) != 1 || !strings.Contains(told[0], "greet is ready") {
		t.Errorf("alerts: %q", told)
	}
}
