package monitor

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"handoff-tui/internal/agent/claude"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/task"
)

// gone makes sessions that each have a branch to be read, without the cost of a worktree each.
func (w *world) gone(n int) (jobs []*job) {
	w.worktree("fix", "a.txt")
	for range n {
		j := w.job(w.Repo)
		j.WorktreePath, j.Branch = filepath.Join(w.Home, "gone"), "fix"
		jobs = append(jobs, j)
	}
	return jobs
}

func TestClaudeAndGitHangWithSixtyRows(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	w := newWorld(t)
	w.want.CrossCheck, w.want.Handoffs = true, listAll
	w.daemon()
	jobs := w.gone(60)
	for _, j := range jobs {
		j.log(prompted).quietFor(10*time.Minute).status(claude.Busy).save(claude.Working, claude.TempoActive)
	}
	newSleepDetector(w.cfg.Cache()).cache.Store(awake{Slept: proc.Slept()})
	hung := w.claude("exec sleep 600")
	w.git(
		`case "$*" in *for-each-ref*|*" config "*|*" version"|*cat-file*) ;; *) echo $$ >>"` + string(
			hung,
		) + `.calls"; exec sleep 600;; esac`,
	)
	const bound = task.MaxOfKind + 3 // screens; the survey of the branches, the cross-check and the remote
	running := func() (n int) {
		for _, call := range hung.calls() {
			pid, _ := strconv.Atoi(call)
			if _, alive := proc.Inspect(pid); alive {
				n++
			}
		}
		return n
	}
	d := w.watch()
	w.Until("every task hangs", func() bool { return running() >= bound })
	for _, j := range jobs[:10] {
		d.Focus(Focus{ID: j.id})
		d.Refresh()
		j.Needs = "approve Bash: make"
		j.save(claude.Working, claude.TempoBlocked).status(claude.Waiting)
		if d.await(j, NeedsYou, ""); running() > bound {
			t.Fatalf("%d children run", running())
		}
	}
	started := len(hung.calls())
	if d.quit(); running() > 0 || len(hung.calls()) > started+bound {
		t.Errorf("after quitting %d children run, and %d more were started", running(), len(hung.calls())-started)
	}
}

func TestFinishedRowsAreNotPolledAndAQuietRowStartsNoProcess(t *testing.T) {
	w := newWorld(t)
	w.cfg.RemoteEvery = 0
	w.daemon()
	ready, working := w.finished(w.worktree("ready", "a.txt")), w.busy(w.worktree("working", "b.txt"))
	for range 800 {
		w.finished(w.Repo).log(prompted, answered)
	}
	for range 19 {
		w.busy(w.Repo)
	}
	w.settle()
	git, cli := w.git(""), w.claude("exit 1")
	o, run := newObserver(w.cfg, w.want, false), newRunner(t.Context())
	pass := func(d depth) *Snapshot {
		s := o.pass(d, false)
		for o.startTasks(run, s); !run.Idle(); o.startTasks(run, s) {
			s = o.pass(o.applyAndStart(run, s), false)
		}
		return s
	}
	pass(depthSweep)
	first, started := pass(depthSweep), len(git.calls())
	if !is(ready, Ready, "")(first) || first.Row(working.id).Branch.Ahead != 1 {
		t.Fatal(describe(first))
	}
	for _, d := range []depth{depthTask, depthEvent, depthTick, depthTick, depthSweep} {
		if pass(d).differs(first, true) {
			t.Errorf("a pass of depth %d gives a new snapshot", d)
		}
	}
	if more := len(git.calls()) - started + len(cli.calls()); more > 0 {
		t.Errorf("%d processes were started", more)
	}
	logs := 0
	for _, r := range first.Rows {
		if r.Log != nil {
			logs++
		}
	}
	isJob := func(dir string) bool { return filepath.Base(filepath.Dir(dir)) == "jobs" }
	if logs != 20 || slices.ContainsFunc(o.agents[0].registry.Watched(), isJob) {
		t.Errorf("%d transcripts are followed, want the 20 that are live; and no busy job is to be watched", logs)
	}

	o.save()
	w.want.Stamps = false
	if w.look(); len(git.calls()) != started+2 {
		t.Errorf("the next command ran git %d times, want one status for each worktree", len(git.calls())-started)
	}
}

func TestRefsThatNeverComeToRestDoNotHoldUpAVerdict(t *testing.T) {
	w := newWorld(t)
	w.daemon()
	w.busy(w.worktree("restless"))
	j := w.finished(w.worktree("fix", "a.txt"))
	// Each reading of the refs outlasts a tick, and finds them changed again.
	w.git(`case "$*" in *for-each-ref*) sleep 1; sleep 0.2; touch "$2/.git/refs/heads";; esac`)
	w.watch().await(j, Ready, "")
}

func TestTheRemoteWantsAPasswordOrAPassphrase(t *testing.T) {
	w := parallelWorld(t)
	var asked atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
		asked.Add(1)
		out.Header().Set("WWW-Authenticate", `Basic realm="git"`)
		out.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	j, askpass := w.pushed("fix"), w.spy("askpass", "echo secret")
	ssh := w.spy("ssh", fmt.Sprintf(`if (: </dev/tty) 2>/dev/null || [ "$SSH_ASKPASS_REQUIRE" != never ]; then %s; fi
		echo "Permission denied (publickey)." >&2; exit 255`, askpass))
	w.Git(w.Repo, "config", "core.askPass", string(askpass))
	w.Git(w.Repo, "config", "core.sshCommand", string(ssh))

	w.Git(w.Repo, "remote", "set-url", "origin", server.URL)
	w.cfg.RemoteEvery = 0
	if w.expect(j, Ready, "pushed"); asked.Load() > 0 {
		t.Error("polling cannot be turned off")
	}
	w.cfg.RemoteEvery = time.Hour
	for url, said := range map[string]string{
		server.URL:           "prompts disabled",
		"localhost:shop.git": "Permission denied",
		w.Home + "/none":     "does not appear",
	} {
		w.Git(w.Repo, "remote", "set-url", "origin", url)
		w.must(os.RemoveAll(w.cfg.CacheDir))
		d := w.watch()
		d.await(j, Ready, "")
		d.until("the remote is marked: "+said, func(s *Snapshot) bool {
			h := s.branchHealth()
			return h.Mark == Stale && strings.Contains(h.Reading, said) && s.Marks(s.Row(j.id))[3] == Stale
		})
		before := int(asked.Load()) + len(ssh.calls())
		d.sweep()
		if d.quit(); int(asked.Load())+len(ssh.calls()) != before {
			t.Errorf("%s is asked again at once", url)
		}
	}
	if len(askpass.calls()) > 0 {
		t.Error("the user was prompted")
	}
}

func TestNothingIsKeptForSessionsThatHaveGone(t *testing.T) {
	w := parallelWorld(t)
	stays := w.finished(w.Repo)
	o := newObserver(w.cfg, w.want, false)
	for i := range 3 {
		j := w.finished(w.worktree(fmt.Sprint("fix-", i)))
		o.pass(depthSweep, true)
		w.must(os.RemoveAll(filepath.Dir(j.file())))
	}
	o.pass(depthSweep, true)
	kept := [4]int{len(o.rows), len(o.events.transitions.Rows), len(o.locator), len(o.repos)}
	if o.rows[stays.id] == nil || kept != [4]int{1, 1, 1, 0} {
		t.Errorf("of rows, histories, folders and repositories it keeps %v", kept)
	}
}

func TestAMonitorWaitsForNoReaderAndLeavesNothingBehind(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	w := newWorld(t)
	w.want.Handoffs = listAll
	first, d := w.finished(w.Repo).log(prompted, answered), w.watch()
	unread := d.Subscribe()
	for i := range 1000 {
		d.Focus(Focus{ID: fmt.Sprint(i)})
	}
	d.Focus(Focus{ID: first.id})
	d.until("the row that was selected last has its log", func(s *Snapshot) bool { return s.Row(first.id).Log != nil })
	d.sweep()
	d.quit()
	if s := <-unread; len(s.Rows) != 2 {
		t.Errorf("a slow reader gets an old snapshot: %s", describe(s))
	}
	if _, open := <-unread; open {
		t.Error("the channel stays open")
	}
}
