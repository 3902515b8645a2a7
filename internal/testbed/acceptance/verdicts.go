package acceptance

import (
	"strings"
	"time"
)

// launchHeldUp launches a successor that cannot work, and returns its id. The launch has to say why, and at once.
func (u user) launchHeldUp(note string, args ...string) string {
	u.t.Helper()
	began := time.Now()
	r := u.in(u.Repo, append([]string{"relay"}, args...)...)
	equal(u, "the exit code", r.Code, 0)
	u.holds(r.Stderr, note)
	if took := time.Since(began); took > 45*time.Second {
		u.t.Errorf("the launch took %s", took)
	}
	id, _, _ := strings.Cut(r.Stdout, "\n")
	return id
}

func usageLimit(u user) {
	u.Subscribe()
	lifts := time.Now().Add(time.Hour)
	u.LimitUntil(lifts)
	// As the next action, the scenario is in the prompt, and so the very first request is refused.
	text := strings.Replace(document("limited", "limit"), "Finish limited", "Play SCENARIO:limit", 1)
	file := u.Write(handoffDir+"limited.md", text)
	id := u.launchHeldUp("it is paused: usage limit; lifts ", file)
	r := u.becomes(id, "paused")
	u.holds(r.Reason, "usage limit; lifts ")
	equal(u, "the end of the limit", r.ResumesAt.Unix(), lifts.Unix())
	u.says(1, "is paused", "cleanup", id, "--yes")
	u.says(0, "no session is dead", "continue", "--all")

	u.LimitUntil(time.Now())
	u.does("continue", id)
	equal(u, "the limit afterwards", u.becomes(id, "done").ResumesAt, time.Time{})
}

func waitsToBeWoken(u user) {
	u.Allow("Bash", "Monitor", "CronCreate")
	watcher := u.launch(u.Repo, "relay", u.handoff("watcher", "monitor:suite"))
	sleeper := u.launch(u.Repo, "relay", u.handoff("sleeper", "wake"))
	equal(u, "the reason", u.becomes(watcher, "paused").Reason, "waits for a monitor: the test suite")
	r := u.becomes(sleeper, "paused")
	equal(u, "the reason", r.Reason, "waits for a scheduled wake-up")
	u.Commit(r.Cwd, "half.txt", "half\n")
	u.says(1, "is paused", "land", sleeper, "--no-gate", "--yes")
	u.says(0, "read from files", "health")
	u.Open("suite")
	u.becomes(watcher, "done")
	u.does("stop", sleeper)
	u.becomes(sleeper, "ready")
}

func startupDialog(u user) {
	u.AddMCPServer(u.Repo)
	u.Git(u.Repo, "add", ".mcp.json")
	u.Git(u.Repo, "commit", "-qm", "Add a server")
	id := u.launchHeldUp("it needs you: approve 1 new project MCP server (db)", u.handoff("early", "text"))
	equal(u, "the verdict", u.row(id).Verdict, "needs-you")
	u.says(1, "attach "+id, "continue", id)
	u.says(1, "attach "+id, "reply", id, "yes")
}

func deniedWithoutAReason(u user) {
	u.Allow()
	id := u.Start(u.Repo, "denied", "permission:no")
	u.asks(id, "permission")
	u.does("reply", id, "--choose", "2")
	r := u.asks(id, "text")
	equal(u, "the verdict", r.Verdict, "needs-you")
	u.holds(r.Reason, "instead of Bash: touch")
	u.does("reply", id, "Leave it.")
	u.becomes(id, "done")
}

func redGate(u user) {
	id := u.launch(u.Repo, "relay", u.handoff("red", "commit:red"))
	worktree := u.becomes(id, "ready").Cwd
	u.says(1, "not blocked", "fix", id)
	log := u.watch()
	gate := "echo 3 tests fail; test -e " + u.mock("green")
	u.says(1, "handoff-tui fix "+id, "land", id, "--yes", "--gate", gate)
	u.holds(u.becomes(id, "blocked").Reason, "failed: 3 tests fail")
	u.Until("there is an alert", func() bool {
		return len(u.events(log, func(e event) bool { return e.To == "blocked" && e.Alert })) == 1
	})

	u.says(0, "handed to "+id, "fix", id)
	u.holds(u.logs(id, "Noted."), "Mend the cause", "  3 tests fail")
	u.becomes(id, "blocked")
	u.Commit(worktree, "red.txt", "mended\n")
	u.becomes(id, "ready")

	u.says(1, "failed", "land", id, "--yes", "--gate", gate)
	u.becomes(id, "blocked")
	u.Open("green")
	u.says(0, "landed "+id, "land", id, "--yes", "--gate", gate)
}

func fixFromTheTable(u user) {
	id := u.launch(u.Repo, "relay", u.handoff("clash", "commit:clash"))
	u.becomes(id, "ready")
	base := u.Commit(u.Repo, "clash.txt", "something else\n")
	u.Git(u.Repo, "push", "-q")
	term := u.dashboard()
	showsRow(term, "blocked", "conflicts with main in clash.txt")
	term.Wait("f fix")
	term.Send("f")
	term.Wait("handed to clash")
	u.holds(u.logs(id, "Noted."), "conflicts with main in clash.txt", base)
}

func uncommittedWork(u user) {
	u.Script("draft", "echo half >half.txt", "")
	id := u.launch(u.Repo, "relay", u.handoff("draft", "run:draft"), "--name", "draft")
	r := u.becomes(id, "blocked")
	equal(u, "the reason", r.Reason, "1 uncommitted file, and no commit to land")
	term := u.dashboard()
	offersFixAlone := func(verdict string) {
		showsRow(term, verdict, "draft", "uncommitted file")
		term.WaitFunc("f is offered, and L is not", func(screen string) bool {
			return strings.Contains(screen, "f fix") && !strings.Contains(screen, "L land")
		})
	}
	offersFixAlone("blocked")
	term.Send("f")
	u.logs(id, "these files are uncommitted: half.txt.")

	u.sh(r.Cwd, "echo more >more.txt && git add half.txt && git commit -qm Half")
	offersFixAlone("ready")
	u.says(0, "uncommitted: more.txt.", "fix", id, "--dry-run")
	u.sh(r.Cwd, "git add more.txt && git commit -qm More")
	term.Wait("L land")
}
