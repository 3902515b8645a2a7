package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"handoff-tui/internal/proc"
	"handoff-tui/internal/role"
)

// entry is one of `activity --json`.
type entry struct {
	Event, ID, Text, Reason string
	Unasked, Failed         bool
}

// entries lists the activity of one kind.
func (u user) entries(event string) []entry {
	u.t.Helper()
	all := decode[[]entry](u, u.does("activity", "--json"))
	return slices.DeleteFunc(all, func(e entry) bool { return e.Event != event })
}

// supervisor waits until a process of a kind holds the role, other than those with the given pids.
func (u user) supervisor(kind role.Kind, not ...int) (h role.Holder) {
	u.t.Helper()
	u.Until("a "+string(kind)+" supervises", func() bool {
		h = u.Supervisor()
		return h.Kind == kind && !slices.Contains(not, h.PID)
	})
	return h
}

func (u user) exits(h role.Holder) {
	u.t.Helper()
	u.Until(fmt.Sprint("pid ", h.PID, " has exited"), func() bool {
		_, alive := proc.Alive(h.PID, h.Start)
		return !alive
	})
	u.Until("its last thread has let go of the role", func() bool { return h.PID == 0 || u.Supervisor().PID != h.PID })
}

func (u user) killSupervisor() {
	u.t.Helper()
	h := u.supervisor(role.Background)
	u.signal(h.PID, syscall.SIGKILL)
	u.exits(h)
}

// collectAlerts has the alert command append to the file that it returns.
func (u user) collectAlerts() string {
	u.t.Helper()
	raised := u.mock("alerts")
	u.Configure(fmt.Sprintf("alert_command = [\"sh\", \"-c\", 'cat >>\"$0\"', %q]\n", raised))
	return raised
}

func (u user) alerted(raised, id string) int {
	return len(u.events(raised, func(e event) bool { return e.ID == id }))
}

func supervisorComesAndGoes(u user) {
	raised := u.collectAlerts()
	u.AllowSupervisor()
	u.says(0, "no session is dead", "continue", "--all")
	u.does("relay", u.handoff("worker", "gate:go"), "--dry-run")
	u.says(0, "no session needs it", "health")

	// The pipe of cat is also on descriptor 3, and would never be closed if the supervisor kept either.
	const script = `CLAUDECODE=1 CLAUDE_JOB_DIR=/job handoff-tui relay "$0" --name worker 3>&1 | cat`
	id, _, _ := strings.Cut(u.Run(u.Repo, "sh", "-c", script, u.handoff("worker", "gate:go")).Stdout, "\n")
	h := u.Supervisor()
	u.says(0, fmt.Sprint("in the background, pid ", h.PID), "health")
	u.says(0, `"kind": "background"`, "status", "--json")
	if runtime.GOOS == "linux" {
		u.holdsNothing(h.PID)
	}
	pid := u.WorkerPID(id)
	u.crash()
	u.Open("go")
	u.exits(h)
	equal(u, "the pid", u.becomes(id, "done").PID, pid)
	rescues := u.entries("rescue")
	equal(u, "one rescue is logged as unasked", len(rescues) == 1 && rescues[0].Unasked, true)
	equal(u, "the entries for its end", len(u.entries("done")), 1)
	equal(u, "the alerts of the crash", len(u.events(raised, func(e event) bool { return e.To == "down" })), 1)
}

// holdsNothing checks that a process has nothing of its starter.
func (u user) holdsNothing(pid int) {
	u.t.Helper()
	dir := fmt.Sprint("/proc/", pid)
	for _, name := range []string{"cwd", "fd/0", "fd/1", "fd/2", "fd/3"} {
		if target, _ := os.Readlink(filepath.Join(dir, name)); target == u.Repo || strings.HasPrefix(target, "pipe:") {
			u.t.Errorf("its %s is %s", name, target)
		}
	}
	if env := contents(dir + "/environ"); strings.Contains(env, "CLAUDECODE") || strings.Contains(env, "CLAUDE_JOB_DIR") {
		u.t.Errorf("its environment names a session: %q", env)
	}
	group, _ := syscall.Getpgid(pid)
	equal(u, "its process group", group, pid)
}

func killedSupervisor(u user) {
	raised := u.collectAlerts()
	u.AllowSupervisor()
	worker := u.busy("worker", "never")
	first := u.Start(u.Repo, "first", "question")
	u.Until("the first question is raised", func() bool { return u.alerted(raised, first) > 0 })
	u.killSupervisor()
	second := u.Start(u.Repo, "second", "question")
	u.becomes(second, "needs-you")
	u.says(0, "nothing is rescued", "health")
	u.says(1, "read-only", "--read-only", "stop", worker)
	u.says(0, "no supervisor runs", "supervise", "--stop")

	u.does("stop", worker)
	h := u.Supervisor()
	u.Until("the second question is raised", func() bool { return u.alerted(raised, second) > 0 })
	u.signal(h.PID, syscall.SIGSTOP)
	u.Until("it is suspended", func() bool { return u.Supervisor().Suspended })
	u.does("continue", "--all")
	next := u.supervisor(role.Background, h.PID)
	u.signal(h.PID, syscall.SIGCONT)
	u.exits(h)
	u.says(0, fmt.Sprint("pid ", next.PID), "supervise", "--stop")
	equal(u, "the supervisor", u.Supervisor().PID, 0)
	equal(u, "the alerts", u.alerted(raised, first)+u.alerted(raised, second), 2)
	equal(u, "the entries", len(u.entries("needs-you")), 2)
}

func rolePasses(u user) {
	raised := u.collectAlerts()
	u.AllowSupervisor()
	u.busy("worker", "never")
	detached := u.Supervisor()
	viewer := u.dashboard("--read-only")
	showsRow(viewer, "working", "worker")
	equal(u, "the supervisor beside a read-only dashboard", u.Supervisor().PID, detached.PID)

	first := u.dashboard()
	equal(u, "the supervisor", u.supervisor(role.Dashboard).PID, first.PID())
	u.exits(detached)
	second := u.dashboard()
	u.says(1, "dashboard", "supervise", "--stop")
	asker := u.Start(u.Repo, "asker", "question")
	second.Wait("Activity 2 new")
	first.Send("q")
	u.Until("the second dashboard supervises", func() bool {
		h := u.Supervisor()
		equal(u, "the role is held", h.Active(), true)
		return h.PID == second.PID()
	})
	second.Send("3")
	second.Wait("Entry", "needs you: ")
	u.signal(second.PID(), syscall.SIGHUP)
	second.Exit()
	equal(u, "the supervisor once the terminal has closed", u.Supervisor().Kind, role.Background)
	u.Until("the question is raised", func() bool { return u.alerted(raised, asker) > 0 })
	equal(u, "the alerts", u.alerted(raised, asker), 1)
	equal(u, "the entries", len(u.entries("needs-you")), 1)
	viewer.WaitFunc("no entry is new", func(screen string) bool { return !strings.Contains(screen, "2 new") })
}

func supervisorGivesWay(u user) {
	u.AllowSupervisor()
	install := func(path string) string {
		const script = `mkdir -p "$(dirname "$1")" && cp "$0" "$1.new" && mv "$1.new" "$1"`
		equal(u, "the copy's exit code", u.Run(u.Repo, "sh", "-c", script, u.Env.Find(program), path).Code, 0)
		return path
	}
	u.busy("worker", "never")
	oldest := u.Supervisor()
	newer := install(filepath.Join(u.Home, "newer", program))
	u.Run(u.Repo, newer, "continue", "--all")
	second := u.Supervisor()
	equal(u, "the binary", second.Program.Path, newer)
	u.exits(oldest)
	u.does("continue", "--all")
	equal(u, "the supervisor after an older binary has acted", u.Supervisor().PID, second.PID)

	install(newer)
	third := u.supervisor(role.Background, second.PID)
	u.exits(second)

	raised := u.collectAlerts()
	u.Until("the new settings count", func() bool {
		asker := u.Start(u.Repo, "asker", "question")
		return proc.Until(u.t.Context(), 10*time.Second, func() bool { return u.alerted(raised, asker) > 0 })
	})
	equal(u, "the supervisor", u.Supervisor().PID, third.PID)
	u.Run(u.Repo, "mv", filepath.Join(u.Home, ".local/state"), filepath.Join(u.Home, "moved"))
	u.exits(third)

	u.does("continue", "--all")
	last := u.supervisor(role.Background)
	if err := u.WriteSettings("", false); err != nil {
		u.t.Fatal(err)
	}
	u.exits(last)
}

// limited launches a successor whose first request meets the usage limit.
func (u user) limited(name string) string {
	u.t.Helper()
	text := strings.Replace(document(name, "limit"), "Finish "+name, "Play SCENARIO:limit", 1)
	return u.launchHeldUp("it is paused: usage limit; ", u.Write(handoffDir+name+".md", text))
}

func (u user) timesWoken(id string) int {
	u.t.Helper()
	return strings.Count(u.does("logs", id), "A usage limit interrupted you")
}

// The limit is far off, however slow the machine is, until the sessions have lost their processes.
func limitsAreWaitedOut(u user) {
	raised := u.collectAlerts()
	u.Subscribe()
	u.AllowSupervisor()
	u.LimitUntil(time.Now().Add(time.Hour))
	ours := []string{u.limited("one"), u.limited("two")}
	stopped := u.limited("stopped")
	theirs := []string{u.Start(u.Repo, "theirs", "limit"), u.Start(u.Repo, "others", "limit")}
	u.holds(u.row(ours[0]).Reason, "usage limit; goes on ")
	for _, id := range theirs {
		u.holds(u.becomes(id, "paused").Reason, "usage limit; lifts ")
	}
	u.says(0, "no session is dead", "continue", "--all")
	u.killSupervisor()
	u.holds(u.row(ours[0]).Reason, "usage limit; lifts ")

	if err := u.Kill(); err != nil {
		u.t.Fatal(err)
	}
	for _, id := range slices.Concat(ours, theirs, []string{stopped}) {
		u.ResetLimitOf(id, time.Now().Add(time.Second))
	}
	u.LimitUntil(time.Now())
	u.does("stop", stopped)
	for _, id := range ours {
		u.becomes(id, "done")
	}
	u.exits(u.Supervisor())
	for _, id := range ours {
		equal(u, "the times that it was woken", u.timesWoken(id), 1)
	}
	equal(u, "the entries", len(u.entries("continued")), len(ours))
	equal(u, "the others that were woken", u.timesWoken(stopped)+u.timesWoken(theirs[0]), 0)
	equal(u, "the alerts", u.alerted(raised, theirs[0])+u.alerted(raised, theirs[1]), 1)
	equal(u, "the alerts for ours", u.alerted(raised, ours[0])+u.alerted(raised, ours[1]), 0)
	u.does("continue", theirs[0])
	u.becomes(theirs[0], "done")
	equal(u, "what --all wakes", strings.TrimSpace(u.does("continue", "--all")), "continued "+theirs[1])
	u.becomes(theirs[1], "done")
}

// A wrapper kills the supervisor as it resumes the session: once before the CLI has run, and once after.
func killedWhileWaking(u user) {
	u.Subscribe()
	u.LimitUntil(time.Now().Add(time.Hour))
	id := u.limited("limited")
	if err := u.Kill(); err != nil {
		u.t.Fatal(err)
	}
	u.ResetLimitOf(id, time.Now().Add(time.Second))
	u.LimitUntil(time.Now())
	tries := u.mock("tries")
	wrapper := u.install("killer", `case "$*" in *--resume*) ;; *) exec claude "$@" ;; esac
		echo try >>"`+tries+`"
		[ "$(wc -l <"`+tries+`")" -eq 1 ] || claude "$@"
		kill -9 $PPID`)
	u.Configure(fmt.Sprintf("claude = %q\n", wrapper))
	u.AllowSupervisor()
	for range 2 {
		u.says(1, "", "stop", "nobody") // a command that acts starts a supervisor, also when it is refused
		u.exits(u.Supervisor())
	}
	u.becomes(id, "done")
	u.does("supervise")
	equal(u, "the tries", contents(tries), "try\ntry\n")
	equal(u, "the times that it was woken", u.timesWoken(id), 1)
	equal(u, "the entries", len(u.entries("continued")), 1)
}

func planGoesOnUnwatched(u user) {
	u.AllowSupervisor()
	const waitForGate = `until [ -e "$HOME/mock/go" ]; do sleep 0.1; done; `
	u.Script("slow", waitForGate+commits("a.txt", "a"), result("completed", "a", "a.txt", "none"))
	plan := u.twoWaves("run:slow")
	endWith := func(signal syscall.Signal) {
		runner := u.Terminal(u.Repo, 120, 40, program, "plan", plan)
		runner.Wait("A1 running")
		u.signal(runner.PID(), signal)
		runner.Exit()
	}
	endWith(syscall.SIGINT)
	equal(u, "the verdict after Ctrl+C", u.row("limits").Verdict, "dead")
	endWith(syscall.SIGKILL)
	equal(u, "the verdict after a kill", u.row("limits").Verdict, "working")
	u.Open("go")
	u.becomes("limits", "ready")
	equal(u, "the launches", u.launched(), "A1 A2 A3")
	equal(u, "the plan's files", u.joined(), "a.txt b.txt c.txt")
	u.holds(u.does("activity"), "(unasked) launched A3")
}

func activityOfCommands(u user) {
	u.says(0, "[]", "activity", "--json")
	u.becomes(u.Start(u.Repo, "earlier", "text"), "done")
	id := u.launch(u.Repo, "relay", u.handoff("worker", "commit:a"))
	u.becomes(id, "ready")
	u.does("land", id, "--no-gate", "--yes")
	var events []string
	for _, e := range decode[[]entry](u, u.does("activity", "--json")) {
		events = append(events, e.Event)
	}
	equal(u, "the activity", strings.Join(events, " "), "launched ready landed")
}
