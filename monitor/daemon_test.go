package monitor

import (
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"handoff-tui/internal/agent/claude"
	"handoff-tui/monitor/daemon"
)

func TestTheDaemonIsIdleUpFrozenAndDown(t *testing.T) {
	w := parallelWorld(t)
	d := w.watch()
	d.awaitDaemon(daemon.Idle)
	first := w.daemon()
	j := w.busy(w.Repo)
	d.await(j, Working, "")
	d.awaitDaemon(daemon.Up)

	w.must(first.Process.Signal(syscall.SIGSTOP))
	d.awaitDaemon(daemon.Frozen)
	if repair := d.last.DaemonHealth().Repair; !strings.Contains(repair, fmt.Sprint("kill -CONT ", first.Process.Pid)) {
		t.Errorf("the repair is %q", repair)
	}
	first.crash()
	if down := d.awaitDaemon(daemon.Down); !down.Crashed() || down.Orphans != 1 {
		t.Errorf("after a crash: %+v", down)
	}
	d.await(j, Orphaned, "exits in about")

	second := w.daemon()
	d.await(j, Working, "")
	w.must(os.Remove(w.home.Path("daemon.lock")))
	second.crash()
	if d.awaitDaemon(daemon.Down).Crashed() {
		t.Error("a deliberate stop is taken for a crash")
	}
}

func TestACrashThatNoSessionFeltIsHealthy(t *testing.T) {
	w := parallelWorld(t)
	w.daemon().crash()
	w.finished(w.Repo)
	if got := w.look().Daemon.State; got != daemon.Idle {
		t.Errorf("the daemon is %s", got)
	}
}

func count(s *Snapshot, verdict Verdict) (n int) {
	for _, r := range s.Rows {
		if r.Verdict == verdict {
			n++
		}
	}
	return n
}

// fleet is twenty busy sessions with one pty host, under an observer that makes a pass only when the test says so.
func fleet(t *testing.T) (daemonProcess, process, []*job, func(Verdict) *Snapshot) {
	w := parallelWorld(t)
	d, host := w.daemon(), w.process()
	var jobs []*job
	var roster []string
	for range 20 {
		j := w.busy(w.Repo)
		jobs, roster = append(jobs, j), append(roster, fmt.Sprintf("%q:{%s}", j.id, host.fields()))
	}
	w.Write(w.home.Path("daemon", "roster.json"), `{"workers":{`+strings.Join(roster, ",")+"}}")
	o := newObserver(w.cfg, Options{}, false)
	all := func(verdict Verdict) (s *Snapshot) {
		t.Helper()
		w.Until(
			"all are "+string(verdict),
			func() bool { s = o.pass(depthSweep, true); return count(s, verdict) == len(jobs) },
		)
		return s
	}
	all(Working)
	return d, host, jobs, all
}

func TestTheDaemonDiesUnderTwentySessions(t *testing.T) {
	d, host, jobs, all := fleet(t)
	d.crash()
	if told := alerts(all(Orphaned)); len(told) != 1 || !strings.Contains(told[0], "crashed under 20 sessions") {
		t.Errorf("alerts: %q", told)
	}
	for _, j := range jobs {
		j.worker.kill()
	}
	// The pty hosts outlive their workers for a while.
	if s := all(Dead); s.Daemon.State != daemon.Down {
		t.Errorf("the daemon is %s", s.Daemon.State)
	}
	host.kill()
	if told := alerts(all(Dead)); len(told) != 2 || !strings.Contains(told[1], "is dead") {
		t.Errorf("want one more alert for all the deaths: %q", told)
	}
}

func TestEverythingDiesAtOnceWithOneAlert(t *testing.T) {
	d, host, jobs, all := fleet(t)
	for _, j := range jobs {
		j.worker.kill()
	}
	host.kill()
	d.crash()
	if told := alerts(all(Dead)); len(told) != 1 {
		t.Errorf("alerts: %q", told)
	}
}

func TestTheAPIFailsUnderTwentySessionsWithOneAlert(t *testing.T) {
	_, _, jobs, all := fleet(t)
	for _, j := range jobs {
		j.log(strings.Repeat(requested, 4))
	}
	if told := alerts(all(Stalled)); len(told) != 1 {
		t.Errorf("alerts: %q", told)
	}
}

func TestEachPromptAlertsOnce(t *testing.T) {
	w := parallelWorld(t)
	first := w.daemon()
	earlier, j := w.busy(w.Repo), w.busy(w.Repo)
	prompt := func(j *job, command string) {
		j.Needs, j.UpdatedAt = "approve Bash: "+command, j.UpdatedAt.Add(time.Second)
		j.save(claude.Working, claude.TempoBlocked).status(claude.Waiting)
	}
	prompt(earlier, "was open before we looked")
	o := newObserver(w.cfg, Options{}, false)
	pass := func() *Snapshot { return o.pass(depthSweep, true) }
	pass()
	prompt(j, "one")
	pass()
	prompt(j, "two")
	pass()
	first.crash()
	w.Until("they are orphaned", func() bool { return is(j, Orphaned, "")(pass()) })
	w.daemon()
	told := slices.DeleteFunc(alerts(pass()), func(alert string) bool { return strings.HasPrefix(alert, "the daemon") })
	if want := []string{
		"job-2 is waiting for you: approve Bash: one",
		"job-2 is waiting for you: approve Bash: two",
	}; !slices.Equal(
		told,
		want,
	) {
		t.Errorf("alerts: %q", told)
	}
}

func TestEventsAreBoundedAndNoneIsGivenTwice(t *testing.T) {
	var log eventLog
	seq, given := 0, 0
	for range 3 * maxEvents {
		log.add(Event{})
		var fresh []Event
		fresh, seq = (&Snapshot{Events: log.events}).Since(seq)
		given += len(fresh)
	}
	if given != 3*maxEvents || len(log.events) > maxEvents {
		t.Errorf("%d were given, and %d are kept", given, len(log.events))
	}
}

func TestARescueByAnotherProcessIsTold(t *testing.T) {
	w := parallelWorld(t)
	d := w.watch()
	daemon.NoteRescue(w.cfg, daemon.Rescue{At: time.Now(), Workers: 3})
	s := d.until("there is an event", func(s *Snapshot) bool { return len(s.Events) > 0 })
	if e := s.Events[0]; e.Kind != EventRescue || !strings.Contains(e.Reason, "adopted 3 sessions") ||
		len(s.Rescues) != 1 {
		t.Errorf("got %+v", e)
	}
}

func TestTheDebugLogHasTheReadingsOfTheSamePass(t *testing.T) {
	w := newWorld(t)
	w.daemon()
	w.busy(w.Repo)
	var log strings.Builder
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})))
	newObserver(w.cfg, Options{}, true).pass(depthSweep, true)
	if !strings.Contains(log.String(), "daemon: up") {
		t.Errorf("the first verdict is logged without its daemon:\n%s", &log)
	}
}
