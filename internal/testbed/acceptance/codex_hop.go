package acceptance

import (
	"strings"
	"time"
)

// awaitHop gives the activity's entry for the one hop that is tried.
func (u user) awaitHop() entry {
	u.t.Helper()
	u.Until("a hop is logged", func() bool { return len(u.entries("handed-off")) == 1 })
	return u.entries("handed-off")[0]
}

func acrossAgents(u user) {
	u.AddCodex()
	u.Subscribe()
	u.configure("on_limit = \"codex\"\nmodel = \"opus\"\npermission_mode = \"acceptEdits\"\n")
	u.LimitUntil(time.Now().Add(time.Hour))
	u.does("relay", u.Write("HANDOFF.md",
		"# Limiter\n\nThe second agent plays CODEX:commit:limiter.\n\n## Next steps\n\n1. Build it. SCENARIO:limit\n"))
	worktree := u.becomes("limiter", "paused").Cwd

	term := u.dashboard()
	showsRow(term, "needs you", "limiter", "git commit")
	second := u.newest("limiter", 2, "needs-you")
	equal(u, "the agent and the folder", second.Agent+second.Cwd, "codex"+worktree)
	equal(u, "the model", second.Model, "gpt-6.3-astra")
	u.holds(u.awaitHop().Reason, "usage limit")
	term.Send("g")
	term.Wait("limiter · "+second.ID, "r reply")
	term.Send("r")
	term.Wait("git add -A", "Approve", "Deny")
	term.Send("1")
	showsRow(term, "ready", "limiter", "The work is done.")
	u.sees(second.ID, "is pushed for it", func(r row) bool { return r.Pushed })

	u.Git(worktree, "commit", "-q", "--amend", "-m", "Add the limiter")
	amended := u.Git(worktree, "rev-parse", "HEAD")
	u.Until("the amended commit is pushed", func() bool { return u.Git(u.Remote, "rev-parse", second.Branch) == amended })

	u.says(0, "landed", "land", second.ID, "--yes", "--gate", "test -s limiter.txt")
	equal(u, "what has landed", u.Git(u.Remote, "show", "main:limiter.txt"), "hello")
	equal(u, "the branches", u.Git(u.Repo, "branch")+u.Git(u.Remote, "branch"), "* main* main")
	u.does("cleanup", second.ID, "--yes")
	equal(u, "the rows", len(u.rows()), 0)
}

func codexHops(u user) {
	u.AddCodex()
	u.configure("permission_mode = \"acceptEdits\"\nhandoff_at = \"80%\"\n")
	first := u.inCodex("laps", "ramp", "--permission-mode", "never")
	u.sees(first, "is nearly full", func(r row) bool { return r.ContextPercent == 89 })
	u.dashboard()
	second := u.sees("laps", "has finished a hop", func(r row) bool { return r.Hop == 2 && r.Verdict == "done" })
	u.holds(second.Agent+u.does("logs", second.ID), "codex", "Finish it.")

	shown := u.does("relay", "--from", second.ID, "--agent", "claude", "--dry-run")
	u.holds(shown, "--permission-mode=acceptEdits")
	equal(u, "a setting is passed on", strings.Contains(shown, "--model") || strings.Contains(shown, "never"), false)
	third := u.row(u.launch(u.Repo, "relay", "--from", second.ID, "--agent", "claude"))
	equal(u, "the third", third.Agent+third.Cwd, "claude"+second.Cwd)
	fourth := u.becomes(u.launch(u.Repo, "relaunch", third.ID, "--agent", "codex", "--note", "CODEX:text"), "done")
	equal(u, "the fourth", fourth.Agent+fourth.Cwd, "codex"+second.Cwd)
	u.holds(contents(u.rolloutOf(fourth.ID)), `"approval_policy":"never"`)
}

func refusedSwitch(u user) {
	u.AddCodex()
	u.Write(u.CodexHome().Path("config.toml"), "")
	u.Subscribe()
	u.configure("on_limit = \"codex\"\n")
	u.LimitUntil(time.Now().Add(time.Hour))
	id := u.limited("one")
	u.dashboard()
	u.holds(u.awaitHop().Reason, "not trusted by Codex")
	u.holds(u.row(id).Reason, "usage limit; goes on ")
	equal(u, "the daemon", u.CodexHome().Daemon(), 0)
}
