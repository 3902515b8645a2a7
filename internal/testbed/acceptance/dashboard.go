package acceptance

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"handoff-tui/internal/testbed"
)

const (
	ctrlZ, leftArrow = "\x1a", "\x1b[D"
	attached         = "manual mode on" // the CLI's footer
)

func launchAndWatch(u user) {
	u.handoff("greeting", "feature:greeting:go")
	term := u.dashboard()
	term.Wait("n launch")
	term.Send("n")
	term.Wait("enter launch")
	term.Send("\r")
	showsRow(term, "working", "greeting")
	u.Open("go")
	showsRow(term, "ready", "greeting", "added pages")
	term.Wait("Nothing calls the function yet.")
	const pushed = "greeting.sh\ngreeting.txt\ngreeting_test.sh"
	equal(u, "the pushed files", u.Git(u.Remote, "diff", "--name-only", "main", "handoff/greeting"), pushed)

	for _, key := range []string{ctrlZ, leftArrow} {
		term.Send("\r")
		term.Wait(attached)
		term.Send(key)
		term.WaitGone(attached)
		showsRow(term, "ready", "greeting")
	}
	term.Send("q")
	equal(u, "the exit code", term.Exit(), 0)
	u.restored(term)
	equal(u, "the verdict after quitting", u.row("greeting").Verdict, "ready")
}

// restored checks that every private mode that was turned on has been turned off again.
func (u user) restored(term *testbed.Terminal) {
	u.t.Helper()
	raw := term.Raw()
	for _, mode := range []string{"1049", "1000", "1002", "1003", "1004", "1006", "2004", "2031"} {
		if strings.LastIndex(raw, "\x1b[?"+mode+"h") > strings.LastIndex(raw, "\x1b[?"+mode+"l") {
			u.t.Errorf("mode %s was left on", mode)
		}
	}
}

func killedAttach(u user) {
	id := u.Start(u.Repo, "visited", "text")
	u.becomes(id, "done")
	wrapper := u.install("wrapper", `[ "$1" = attach ] && echo $$ >"$HOME/mock/pid"; exec claude "$@"`)
	u.configure("claude = " + strconv.Quote(wrapper))
	const attachAndCompare = `before=$(stty -g); handoff-tui attach visited; [ "$before" = "$(stty -g)" ]`
	term := u.Terminal(u.Repo, 120, 40, "sh", "-c", attachAndCompare)
	term.Wait(attached)
	term.Resize(150, 30)
	term.Wait(strings.Repeat("─", 150))
	pid, _ := strconv.Atoi(strings.TrimSpace(contents(u.mock("pid"))))
	u.signal(pid, syscall.SIGKILL)
	equal(u, "the comparison of the terminal's settings", term.Exit(), 0)
	u.restored(term)
}

func crashIsShown(u user) {
	u.busy("victim", "never")
	u.says(0, "daemon", "health")
	term := u.dashboard("--read-only")
	showsRow(term, "working", "victim")
	u.signal(u.DaemonPID(), syscall.SIGKILL)
	showsRow(term, "orphaned", "victim")
	term.Wait("crashed")
	u.says(2, "crashed", "health")
	u.says(2, `"daemon": "down"`, "status", "--json")
	equal(u, "the daemon under --read-only", u.LiveDaemon(), 0)
}

func handoffToLanded(u user) {
	u.Commit(u.Repo, ".handoff-tui.toml", `gates = ["sh limits_test.sh"]`+"\n")
	u.Git(u.Repo, "push", "-q")
	id := u.launch(u.Repo, "relay", u.handoff("limits", "feature:limits"))
	r := u.becomes(id, "ready")
	u.Commit(u.Repo, "other.txt", "the base moves on\n")
	u.Git(u.Repo, "push", "-q")
	u.says(0, "sh limits_test.sh", "land", id, "--dry-run")
	u.says(1, "--yes", "land", id)
	u.says(1, "no good", "land", id, "--yes", "--gate", "echo no good; false")
	equal(u, "the base after a red gate", u.Git(u.Remote, "log", "-1", "--format=%s", "main"), "Update other.txt")

	term := u.dashboard()
	showsRow(term, "blocked", "limits", "no good")
	term.Send("L")
	term.Wait("enter land", "sh limits_test.sh")
	term.Send("\r")
	term.Wait("landed in main")
	equal(u, "the verdict", u.row(id).Verdict, "landed")
	equal(u, "the remote's base", u.Git(u.Remote, "log", "-2", "--format=%s", "main"), "Add limits\nUpdate other.txt")
	equal(u, "the landed test", u.sh(u.Repo, "sh limits_test.sh"), "ok: 3 cases")
	equal(u, "the worktree's presence", exists(r.Cwd), false)
	equal(u, "the branches", u.Git(u.Repo, "branch", "--list", r.Branch)+u.Git(u.Remote, "branch", "--list", r.Branch), "")
	u.does("cleanup", id, "--yes")
	equal(u, "the rows", len(u.rows()), 0)
}

func readOnly(u user) {
	id := u.launch(u.Repo, "relay", u.handoff("kept", "feature:kept"))
	pid := u.becomes(id, "ready").PID
	waiting, plan := u.handoff("waiting", "text"), u.plan("A1", agent("A1", 1, "none", "a.txt", "commit:a"))
	before := u.traces(u.Repo)
	cache := filepath.Join(u.Home, ".cache", program)
	equal(u, "the error in removing the cache", os.RemoveAll(cache), nil)
	u.does("--read-only", "status")
	u.does("--read-only", "health")
	for _, args := range [][]string{
		{"relay", waiting},
		{"plan", plan},
		{"attach", id},
		{"reply", id, "hello"},
		{"stop", id},
		{"continue", id},
		{"continue", "--all"},
		{"relaunch", id, "--note", "again"},
		{"land", id, "--yes", "--no-gate"},
		{"cleanup", id, "--yes"},
		{"new"},
		{"send", waiting, "--to", "file:copy.md"},
	} {
		u.says(1, "--read-only", append([]string{"--read-only"}, args...)...)
	}
	u.does("--read-only", "relay", waiting, "--dry-run")
	term := u.dashboard("--read-only")
	showsRow(term, "ready", "kept")
	term.Send("s")
	term.Wait("is read-only")
	term.Send("q")
	equal(u, "the exit code", term.Exit(), 0)
	equal(u, "a cache is there", exists(cache), false)
	equal(u, "what is there", u.traces(u.Repo), before)
	equal(u, "the session's pid", u.row(id).PID, pid)
}

func demo(u user) {
	temp := u.Env.Get("TMPDIR")
	for _, leave := range []func(*testbed.Terminal){
		func(term *testbed.Terminal) {
			showsRow(term, "shipping-rates ·2")
			term.Send("/rate-limits\r")
			term.Wait("rate-limits · ")
			term.Send("L")
			term.Wait("Remove the worktree")
			term.Send("\x03")
		},
		func(term *testbed.Terminal) { u.signal(term.PID(), syscall.SIGTERM) },
	} {
		term := u.dashboard("demo")
		term.Wait("simulation")
		showsRow(term, "needs you", "auth-refresh")
		showsRow(term, "ready", "rate-limits")
		showsRow(term, "blocked", "gift-cards", "#1", "check `test` failed")
		showsRow(term, "working", "docs-site")
		leave(term)
		equal(u, "the exit code", term.Exit(), 0)
		u.restored(term)
		left, _ := os.ReadDir(temp)
		equal(u, "the number of files left", len(left), 0)
		u.Until("the demo's processes are gone", func() bool {
			return !strings.Contains(u.Run("/", "ps", "-Aww", "-o", "args").Stdout, temp)
		})
	}
	equal(u, "the user's own rows", len(u.rows()), 0)
}

func conflict(u user) {
	id := u.launch(u.Repo, "relay", u.handoff("clash", "feature:clash"))
	r := u.becomes(id, "ready")
	tip, base := u.Git(r.Cwd, "rev-parse", "HEAD"), u.Commit(u.Repo, "clash.txt", "something else\n")
	u.Git(u.Repo, "push", "-q")
	u.says(1, "--no-gate", "land", id, "--yes")
	term := u.Terminal(u.Repo, 160, 40, program, "land", id, "--no-gate")
	term.Wait("Land clash?")
	term.Send("y\r")
	term.Wait("clash.txt", "Hand the conflict")
	term.Send("y\r")
	equal(u, "the exit code", term.Exit(), 1)
	u.holds(u.logs(id, "Noted."), "conflict")
	equal(u, "the tips", u.Git(r.Cwd, "rev-parse", "HEAD")+u.Git(u.Remote, "rev-parse", "main"), tip+base)
	u.says(1, "refused", "cleanup", id, "--yes")
}
