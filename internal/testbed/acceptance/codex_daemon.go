package acceptance

import (
	"strings"
	"syscall"

	"handoff-tui/internal/role"
)

const toldToGoOn = "Your process was interrupted"

func (u user) timesContinued(id string) int { return strings.Count(u.does("logs", id), toldToGoOn) }

func codexCrash(u user) {
	u.AddCodex()
	ours, stopped := u.inCodex("ours", "gate:go"), u.inCodex("stopped", "gate:go")
	theirs := u.othersThread("theirs", "gate:go")
	u.becomes(theirs, "working")
	watcher := u.dashboard("--read-only")
	showsRow(watcher, "working", "theirs")
	u.KillCodex()
	watcher.Wait("The daemon is down (Codex)")
	equal(
		u,
		"the rows without a daemon",
		u.row(ours).Verdict+" "+u.row(theirs).Verdict+" "+u.row(theirs).Name,
		"dead dead theirs",
	)
	u.does("stop", stopped)
	equal(u, "the daemon, after looks and a stop", u.CodexHome().Daemon(), 0)

	u.dashboard()
	u.logs(ours, toldToGoOn)
	u.becomes(theirs, "dead")
	equal(u, "the one that was stopped", u.row(stopped).Verdict, "stopped")

	equal(u, "the restart", u.Run(u.Repo, "codex", "app-server", "daemon", "restart").Code, 0)
	u.logs(ours, "the daemon has restarted")
	u.Open("go")
	u.becomes(ours, "done")
	equal(
		u,
		"the messages",
		[...]int{u.timesContinued(ours), u.timesContinued(theirs), u.timesContinued(stopped)},
		[...]int{1, 0, 0},
	)
}

func codexDiedEarlier(u user) {
	u.AddCodex()
	earlier := u.inCodex("earlier", "gate:never")
	u.KillCodex()
	u.becomes(earlier, "dead")
	later := u.inCodex("later", "gate:never")
	u.KillCodex()
	u.dashboard()
	u.logs(later, toldToGoOn)
	u.holds(u.does("activity"), "to continue 1 session")
	equal(u, "the messages to the earlier one", u.timesContinued(earlier), 0)
}

// The supervisor is suspended, so that the other is sure to be quicker.
func codexRestartedByAnother(u user) {
	u.AddCodex()
	u.AllowSupervisor()
	ours := u.inCodex("ours", "gate:never")
	theirs := u.othersThread("theirs", "gate:never")
	supervisor := u.supervisor(role.Background)
	u.KillCodex() // the supervisor has been watching once it has met this crash
	u.Until("it is continued", func() bool { return len(u.entries("continued")) == 1 })
	u.does("continue", theirs)

	u.signal(supervisor.PID, syscall.SIGSTOP)
	u.KillCodex()
	equal(u, "the start", u.Run(u.Repo, "codex", "app-server", "daemon", "start").Code, 0)
	u.signal(supervisor.PID, syscall.SIGCONT)
	u.Until("it is continued again", func() bool { return len(u.entries("continued")) == 2 })
	u.becomes(theirs, "dead")
	equal(u, "the messages", [...]int{u.timesContinued(ours), u.timesContinued(theirs)}, [...]int{2, 1})
}

func codexCrashLoop(u user) {
	u.AddCodex()
	u.AllowSupervisor()
	id := u.inCodex("ours", "gate:never")
	u.supervisor(role.Background)
	for crashes := 1; crashes <= 3; crashes++ {
		u.KillCodex()
		u.Until("it is continued", func() bool { return len(u.entries("continued")) == crashes })
	}
	u.KillCodex()
	u.Until(
		"it is left to the user",
		func() bool { return strings.Contains(u.in(u.Repo, "health").Stdout, "left to you") },
	)
	equal(u, "the daemon", u.CodexHome().Daemon(), 0)
	u.does("continue", "--all")
	equal(u, "the messages", u.timesContinued(id), 4)
}
