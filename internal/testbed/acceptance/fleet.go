package acceptance

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"
)

// crash kills the daemon, and waits until another answers.
func (u user) crash() {
	u.t.Helper()
	old := u.DaemonPID()
	u.signal(old, syscall.SIGKILL)
	u.Until("a new daemon answers", func() bool {
		pid := u.LiveDaemon()
		return pid != 0 && pid != old && u.in(u.Repo, "health").Code == 0
	})
}

func outliveTheDaemon(u user) {
	const orphanLife = 70 * time.Second
	id := u.Start(u.Repo, "survivor", "tick:600")
	u.logs(id, "tick 1")
	pid := u.WorkerPID(id)
	u.dashboard()
	u.crash()
	time.Sleep(orphanLife)
	ticks := strings.Count(u.logs(id, "tick"), "Step ")
	u.logs(id, fmt.Sprint("Step ", ticks+1, " "))
	r := u.row(id)
	equal(u, "the verdict", r.Verdict, "working")
	equal(u, "the pid", r.PID, pid)
}

func rescueFromDashboards(u user) {
	id := u.busy("worker", "go")
	pid := u.WorkerPID(id)
	first := u.dashboard()
	showsRow(first, "working", "worker")
	second := u.dashboard()
	showsRow(second, "working", "worker")
	u.crash()
	first.Wait("adopted")
	second.Wait("adopted")
	equal(u, "the rescues", strings.Count(u.does("health"), "adopted"), 1)
	second.Send("q")
	second.Exit()

	showsRow(first, "working", "worker")
	first.Send("\r")
	first.Wait(attached)
	u.crash()
	u.Open("go")
	equal(u, "the pid", u.becomes(id, "done").PID, pid)
}

func rescueLimit(u user) {
	id := u.busy("worker", "never")
	pid, log := u.WorkerPID(id), u.watch()
	rescues := func() []event { return u.events(log, func(e event) bool { return e.Event == "rescue" }) }
	for n := 1; n <= 3; n++ {
		u.crash()
		u.Until(fmt.Sprint("rescue ", n, " is reported"), func() bool { return len(rescues()) == n })
		equal(u, "the pid", u.becomes(id, "working").PID, pid)
	}
	u.signal(u.DaemonPID(), syscall.SIGKILL)
	u.Until("it gives up", func() bool { return len(rescues()) == 4 })
	last := rescues()[3]
	u.holds(last.Reason, "left to you")
	equal(u, "its alert", last.Alert, true)
	u.says(2, "crashed", "health")
}

// The watch starts after the crash, so that no change of any reading prompts the second try.
func rescueRetried(u user) {
	id := u.busy("worker", "never")
	pid, broken := u.WorkerPID(id), u.Write(u.mock("broken"), "")
	wrapper := u.install("unreliable", `[ -e "`+broken+`" ] && exit 1; exec claude "$@"`)
	u.configure(fmt.Sprintf("claude = %q\n", wrapper))
	u.signal(u.DaemonPID(), syscall.SIGKILL)
	u.becomes(id, "orphaned")
	log := u.watch()
	u.Until(
		"a rescue has failed",
		func() bool { return len(u.events(log, func(e event) bool { return e.Event == "rescue" })) > 0 },
	)
	if err := os.Remove(broken); err != nil {
		u.t.Fatal(err)
	}
	equal(u, "the pid", u.becomes(id, "working").PID, pid)
}

func deliberateStop(u user) {
	id := u.busy("worker", "go")
	term := u.dashboard()
	showsRow(term, "working", "worker")
	u.Run(u.Repo, "claude", "daemon", "stop", "--any", "--keep-workers")
	showsRow(term, "orphaned", "worker")
	u.Open("go")
	u.logs(id, "gate go opened")
	term.Wait("gate go opened")
	if health := u.says(2, "was stopped", "health"); strings.Contains(health, "rescue") {
		u.t.Errorf("it was rescued:\n%s", health)
	}
}

func stalls(u user) {
	healthy := u.Start(u.Repo, "healthy", "tick:600")
	retry, loop := u.Start(u.Repo, "retry", "error:500"), u.Start(u.Repo, "loop", "loop")
	frozen := u.busy("frozen", "never")
	u.signal(u.WorkerPID(frozen), syscall.SIGSTOP)
	for id, reason := range map[string]string{loop: "ls no-such-file", retry: "API retry", frozen: "process is stopped"} {
		u.holds(u.becomes(id, "stalled").Reason, reason)
	}
	u.logs(healthy, "tick 1")
	equal(u, "the neighbour's verdict", u.row(healthy).Verdict, "working")
	u.says(1, "kill -CONT", "reply", frozen, "hello")
	for _, id := range []string{loop, frozen} {
		u.says(0, "stopped "+id, "stop", id)
		equal(u, "the pid after a stop", u.row(id).PID, 0)
		u.becomes(id, "stopped")
	}
}

func stubbornStop(u user) {
	id := u.busy("stubborn", "never")
	pretender := u.install("pretender", `if [ "$1" = stop ]; then echo "stopped $2"; else exec claude "$@"; fi`)
	u.configure(fmt.Sprintf("claude = %q", pretender))
	u.says(1, "did not stop", "stop", id)
	equal(u, "the verdict", u.row(id).Verdict, "working")
}

func continueDead(u user) {
	ids := []string{u.busy("one", "go"), u.busy("two", "go"), u.busy("three", "go")}
	for _, id := range ids {
		u.logs(id, " lines")
	}
	u.says(1, "is alive", "continue", "one")
	if err := u.Kill(); err != nil {
		u.t.Fatal(err)
	}
	for _, id := range ids {
		u.becomes(id, "dead")
	}
	u.says(0, "continued "+ids[0], "continue", "one")
	u.holds(u.does("continue", "--all"), ids[1], ids[2])
	u.Open("go")
	for _, id := range ids {
		r := u.becomes(id, "done")
		u.holds(u.logs(id, "result: "), "Next action: Finish "+r.Name, "interrupted")
		equal(u, "the folder", r.Cwd, u.Repo+"/.claude/worktrees/"+r.Name)
	}
	equal(u, "the rows", len(u.rows()), len(ids))
	u.says(0, "no session is dead", "continue", "--all")
}

func alerts(u user) {
	raised := u.mock("alerts")
	u.configure(fmt.Sprintf("rescue = false\nalert_command = [\"sh\", \"-c\", 'cat >>\"$0\"', %q]\n", raised))
	log := u.watch()
	u.dashboard() // a second supervisor must not run the command again
	ids := map[string]string{
		"ready":     u.launch(u.Repo, "relay", u.handoff("finisher", "feature:work")),
		"failed":    u.Start(u.Repo, "failer", "fail"),
		"needs-you": u.Start(u.Repo, "asker", "question"),
	}
	for verdict, id := range ids {
		u.Until(verdict+" is raised", func() bool {
			return len(u.events(raised, func(e event) bool { return e.ID == id && e.To == verdict })) > 0
		})
	}
	u.signal(u.DaemonPID(), syscall.SIGKILL)
	orphaned := func(e event) bool { return e.To == "orphaned" }
	u.Until("each is orphaned", func() bool { return len(u.events(log, orphaned)) == len(ids) })
	crash := func(e event) bool { return e.Event == "daemon" }
	u.Until("the crash is raised", func() bool { return len(u.events(raised, crash)) > 0 })
	alert := func(e event) bool { return e.Alert }
	equal(u, "the alerts", len(u.events(raised, alert)), len(ids)+1)
	equal(u, "the stream's alerts", fmt.Sprint(u.events(log, alert)), fmt.Sprint(u.events(raised, alert)))
}

func continueInWorktree(u user) {
	id := u.Start(u.Repo, "mover", "edit")
	before := u.sees(id, "has pushed", func(r row) bool { return r.Verdict == "ready" && r.Pushed })
	equal(u, "the branch", before.Branch, "worktree-greeting")
	u.does("reply", id, "SCENARIO:gate:go")
	u.logs(id, "SCENARIO:gate:go")
	if err := u.Kill(); err != nil {
		u.t.Fatal(err)
	}
	u.becomes(id, "dead")
	u.Open("go")
	u.does("continue", id)
	u.becomes(id, "ready")
	u.Script("where", `pwd >"$HOME/mock/where"`, "")
	u.does("reply", id, "SCENARIO:run:where")
	u.logs(id, "The script ran.")
	equal(u, "where it works", contents(u.mock("where")), before.Cwd+"\n")

	// An attach that has to start the daemon comes back as any other does.
	u.Run(u.Repo, "claude", "daemon", "stop", "--any")
	u.Until("the daemon has gone", func() bool { return u.LiveDaemon() == 0 })
	term := u.Terminal(u.Repo, 120, 40, program, "attach", id)
	term.Wait(attached)
	term.Send(leftArrow)
	equal(u, "the exit code", term.Exit(), 0)
	u.says(0, "up, pid", "health")
}
