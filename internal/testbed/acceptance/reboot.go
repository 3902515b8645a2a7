package acceptance

import (
	"strings"
	"syscall"
	"time"

	"handoff-tui/internal/proc"
	"handoff-tui/internal/role"
)

// reboot kills the supervisor, the daemon and every worker with its host, and leaves their files.
func (u user) reboot() {
	u.t.Helper()
	rows := u.rows()
	u.killSupervisor()
	u.signal(u.DaemonPID(), syscall.SIGKILL)
	for _, r := range rows {
		host := int(u.ConfigFile("daemon", "roster.json").Get("workers." + r.ID + ".pid").Int())
		for _, pid := range []int{u.LiveWorker(r.ID), host} {
			if _, alive := proc.Inspect(pid); alive {
				_ = syscall.Kill(pid, syscall.SIGKILL) // it may have just ended with the other
			}
			u.Until(r.Name+" has lost a process", func() bool {
				_, alive := proc.Inspect(pid)
				return !alive
			})
		}
	}
}

func afterAReboot(u user) {
	u.Allow("Bash", "Monitor", "CronCreate")
	u.AllowSupervisor()
	u.Subscribe()
	u.LimitUntil(time.Now().Add(time.Hour))
	busy, limited := u.busy("busy", "go"), u.limited("limited")
	curious := u.launch(u.Repo, "relay", u.handoff("curious", "question"))
	watcher := u.launch(u.Repo, "relay", u.handoff("watcher", "monitor:suite"))
	sleeper := u.launch(u.Repo, "relay", u.handoff("sleeper", "wake"))
	u.asks(curious, "question")
	u.becomes(watcher, "paused")
	u.becomes(sleeper, "paused")
	u.reboot()
	u.becomes(busy, "dead")
	u.becomes(watcher, "dead")
	u.says(2, "not running, so nothing is rescued", "health")

	woken := u.does("continue", "--all")
	u.holds(woken, busy, watcher)
	equal(u, "the sessions that were woken", strings.Count(woken, "continued"), 2)
	u.supervisor(role.Background)
	u.holds(u.becomes(limited, "paused").Reason, "usage limit; goes on")
	u.becomes(curious, "needs-you")
	u.becomes(sleeper, "done")
	u.does("continue", sleeper)
	u.logs(sleeper, toldToGoOn)
}

func planAfterAReboot(u user) {
	u.AllowSupervisor()
	runner := u.Terminal(u.Repo, 120, 40, program, "plan", u.twoWaves("gate:never"))
	runner.Wait("A1 running")
	u.becomes("limits-A2", "ready")
	u.kill(runner)
	u.does("continue", "--all")
	u.reboot()
	u.becomes("limits-A1", "dead")
	u.becomes("limits", "dead")
	u.does("continue", "--all")
	u.logs("A1", toldToGoOn)
	u.supervisor(role.Background)
	u.sees("limits", "is run again", func(r row) bool { return r.Verdict != "dead" })
}
