package acceptance

import (
	"fmt"
	"strings"

	"handoff-tui/internal/standin/script"
)

// slowCLI installs a claude whose next `--bg` within killedAtStart kills handoff-tui, and only then does its work.
// Each such command that has ended leaves a line in the file "outlived".
func (u user) slowCLI() {
	cli := u.install("slow", `if [ "$1" != --bg ] || ! rm "$HOME/mock/kill" 2>/dev/null; then exec claude "$@"; fi
kill -9 $PPID
sleep 1
claude "$@" >/dev/null 2>&1
echo >>"$HOME/mock/outlived"`)
	u.Configure(fmt.Sprintf("claude = %q\n", cli))
}

func (u user) killedAtStart(args ...string) {
	u.t.Helper()
	u.Write(u.mock("kill"), "")
	equal(u, "the exit code", u.in(u.Repo, args...).Code, -1)
}

func (u user) orphansHaveEnded(n int) {
	u.t.Helper()
	u.Until("the agent's command has ended", func() bool { return len(contents(u.mock("outlived"))) == n })
}

func launchOutlivesItsCommand(u user) {
	u.slowCLI()
	launches := [][]string{
		{"relay", u.handoff("new", "text")},
		{"relay", u.handoff("here", "text"), "--cwd", "."},
		{"relay", "--task", "SCENARIO:text"},
	}
	for i, args := range launches {
		u.killedAtStart(args...)
		again := u.in(u.Repo, args...)
		if again.Code != 0 { // the session was there before the dry run
			u.holds(again.Stderr, "already launched")
		}
		u.orphansHaveEnded(i + 1)
		equal(u, "the sessions", len(u.Rows("--all")), i+1)
	}
}

func wakingOutlivesItsCommand(u user) {
	u.slowCLI()
	id := u.busy("work", "go")
	u.logs(id, " lines")
	if err := u.Kill(); err != nil {
		u.t.Fatal(err)
	}
	u.becomes(id, "dead")
	u.killedAtStart("continue", id)
	u.in(u.Repo, "continue", id)
	u.orphansHaveEnded(1)
	equal(u, "the sessions", len(u.Rows("--all")), 1)
	equal(u, "the wakings", strings.Count(u.logs(id, "was interrupted"), "Your process was interrupted"), 1)
}

func killedLaunchIsRestored(u user) {
	u.slowCLI()
	u.killedAtStart("relay", u.handoff("work", "commit:work"), "--name", "work")
	id := u.becomes("work", "ready").ID
	u.does("cleanup", id, "--discard", "--yes")
	u.says(0, "restored "+id, "restore", id, "--yes")
	equal(u, "the commits", u.becomes(id, "ready").Ahead, 1)
}

func killedCleanupOfAChain(u user) {
	u.Write(u.mock(script.HandoffAnswer), "## Next actions\n\n1. SCENARIO:text")
	id := u.becomes(u.launch(u.Repo, "relay", u.handoff("work", "text")), "done").ID
	for range 2 {
		id = u.becomes(u.launch(u.Repo, "relay", "--from", id), "done").ID
	}
	killer := u.install("killer", `claude "$@"; [ "$1" != rm ] || kill -9 $PPID`)
	u.Configure(fmt.Sprintf("claude = %q\n", killer))
	equal(u, "the exit code", u.in(u.Repo, "cleanup", id, "--yes").Code, -1)
	u.Configure("")
	u.does("cleanup", id, "--yes")
	equal(u, "the rows", len(u.rows()), 0)
}
