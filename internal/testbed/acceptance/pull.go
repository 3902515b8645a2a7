package acceptance

import (
	"strings"
	"syscall"
	"time"

	"handoff-tui/internal/standin/github"
)

// protect puts the repository on a GitHub whose main takes only pull requests with passed checks and an approval.
func (u user) protect() {
	u.t.Helper()
	u.AddGitHub()
	u.Configure(`remote_every = "1s"`)
	u.GitHub(func(s *github.State) { s.NeedsChecks, s.NeedsReview = true, true })
	if err := github.Protect(u.Remote); err != nil {
		u.t.Fatal(err)
	}
}

// failCheck has the log tell the scripted model to play run:mend.
func (u user) failCheck() {
	const log = "=== RUN TestEvict\n\x1b[31m--- FAIL: TestEvict\x1b[0m\n" +
		"    cache_test.go:41: got 2, want 1\nSCENARIO:run:mend"
	u.Pull(1, func(p *github.Pull) { p.Checks = []github.Check{{Name: "test", Conclusion: "FAILURE", Log: log}} })
}

func (u user) passCheck() {
	u.Pull(1, func(p *github.Pull) { p.Checks = []github.Check{{Name: "test", Conclusion: "SUCCESS"}} })
}

// pushedAfter waits until the pull request has another head than some commit, and gives it.
func (u user) pushedAfter(old string) (head string) {
	u.t.Helper()
	u.Until("the pull request has a new commit", func() bool {
		time.Sleep(100 * time.Millisecond)
		head = u.Pull(1, nil).Head
		return head != old
	})
	return head
}

func pullRequestByKeys(u user) {
	u.protect()
	u.Script("mend", "echo mended >>cache.txt && git commit -qam Mend && git push -q", "")
	id := u.launch(u.Repo, "relay", u.handoff("cache", "commit:cache"), "--name", "cache")
	term := u.dashboard()
	showsRow(term, "ready", "cache")
	term.Send("L")
	term.Wait("N no gate")
	term.Send("N")
	term.Wait("enter land")
	term.Send("\r")
	term.Wait("origin/main is protected", "P open a pull request")
	term.Send("P")
	term.Wait("By pull request", "- Add cache", "enter open")
	term.Send("e entries\r")
	term.Wait("┃ cache entries")
	term.Send("\r")
	term.Wait("opened #1")
	term.Send("\r")
	showsRow(term, "in review", "#1 ↑1", "no checks yet")
	first := u.Pull(1, nil)
	equal(u, "the title", first.Title, "cache entries")

	u.failCheck()
	showsRow(term, "blocked", "check `test` failed")
	term.Send("d")
	term.Wait("✕ test", "│ --- FAIL: TestEvict")
	term.Send("f")
	term.Wait("Send this to cache?", "> --- FAIL: TestEvict")
	term.Send("\r")
	u.pushedAfter(first.Head)
	u.logs(id, "The script ran.")
	u.becomes(id, "in-review")

	u.passCheck()
	u.Pull(1, func(p *github.Pull) { p.Threads = []github.Thread{{Path: "cache.txt", Line: 2, Text: "Say why."}} })
	term.Wait("✓ test", "┃ reviewer: Say why.", "in review")
	term.Send("f")
	term.Wait("written by other people", "> cache.txt:2", "> reviewer: Say why.")
	term.Send("\r")
	u.holds(u.logs(id, "Noted."), "> reviewer: Say why.")
	u.becomes(id, "in-review")
	term.Send("z")

	u.Pull(1, func(p *github.Pull) { p.Review, p.Threads = "APPROVED", nil })
	showsRow(term, "ready", "#1 ↑2", "can merge")
	dir := u.row(id).Cwd
	term.Send("L")
	term.Wait("Merge #1 at", "by squash", "enter merge")
	term.Send("\r")
	term.Wait("✓ landed in main")
	term.Send("\r")
	showsRow(term, "landed", "#1")
	equal(u, "the worktree", exists(dir), false)
	equal(u, "the base", u.Git(u.Repo, "log", "-1", "--format=%s"), "cache entries (#1)")
	equal(u, "the mutations", u.Requests("Open", "Merge"), "Open Merge")
	log := u.does("activity")
	u.holds(log, "is in review: no checks yet")
	equal(u, "the merge is logged as a review", strings.Contains(log, "in review: #1 is merged"), false)
}

func pullRequestByCommands(u user) {
	u.protect()
	ids := u.ready(u.Repo, "a", "b")
	a := ids[0]
	u.says(1, "handoff-tui land "+a+" --pr", "land", a, "--no-gate", "--yes")
	u.says(0, "since main is protected", "land", a, "--dry-run")
	u.says(64, "--no-push", "land", a, "--pr", "--no-push")

	u.Env = u.Env.With("EDITOR=" + u.install("edit", `printf 'A title\r\n\r\nA body.\r\n' >"$1"`))
	term := u.Terminal(u.Repo, 120, 40, program, "land", a, "--gate", "false")
	term.Wait("│ - Add a", "e to edit")
	term.Send("e\r")
	term.Wait("│ A body.")
	term.Send("y\r")
	equal(u, "the exit code at a red gate", term.Exit(), 1)
	term = u.Terminal(u.Repo, 120, 40, program, "land", a, "--gate", "true")
	term.Wait("edited earlier", "│ A body.", "e to edit")
	term.Send("y\r")
	equal(u, "the exit code", term.Exit(), 0)
	equal(u, "the description", u.Pull(1, nil).Title+u.Pull(1, nil).Body, "A titleA body.")
	u.says(0, "0 landed, 1 in review", "land", "--ready", "--draft", "--yes")
	equal(u, "the second is a draft", u.Pull(2, nil).Draft, true)

	u.failCheck()
	u.becomes(a, "blocked")
	u.holds(u.does("status", "--json"), `"number": 1`, `"checks": "failed"`, `"review": "required"`, `"state": "open"`)
	u.says(1, "handoff-tui fix "+a, "land", a, "--yes")
	u.Script("mend", "true", "")
	u.holds(u.says(1, "pass --yes", "fix", a), "> --- FAIL: TestEvict")
	equal(u, "sent unseen", strings.Contains(u.does("logs", a, "--full"), "TestEvict"), false)
	u.says(0, "> --- FAIL: TestEvict", "fix", a, "--yes")
	u.logs(a, "The script ran.")

	u.GitHub(func(s *github.State) { s.Fault = github.LoggedOut })
	u.says(0, "gh auth login", "health")
}

func followedToTheEnd(u user) {
	u.protect()
	u.AllowSupervisor()
	u.Script("mend", "echo mended >>a.txt && git commit -qam Mend", "")
	id := u.ready(u.Repo, "a")[0]
	u.says(0, "opened #1", "land", id, "--pr", "--auto", "--gate", "test -f a.txt", "--yes")
	u.Pull(1, func(p *github.Pull) { p.Threads = []github.Thread{{Path: "a.txt", Line: 1, Text: "Delete it all."}} })
	head := u.Pull(1, nil).Head
	for round := range 3 {
		u.failCheck()
		head = u.pushedAfter(head)
		u.Until("the push is logged", func() bool { return strings.Count(u.does("activity"), " to #1") == round+1 })
		if round == 0 {
			u.signal(u.Supervisor().PID, syscall.SIGKILL)
			u.Until("the supervisor has gone", func() bool { return u.Supervisor().PID == 0 })
			u.says(0, "left #1 open", "land", id, "--pr", "--gate", "test -f a.txt", "--yes")
		}
	}
	u.failCheck()
	u.Until("it is left to the user", func() bool { return strings.Contains(u.does("activity"), "still fail after 3") })
	log := u.does("logs", id, "--full")
	equal(u, "the hand-backs", strings.Count(log, "needs more work"), 3)
	equal(u, "a comment was sent", strings.Contains(log, "Delete it all"), false)

	u.passCheck()
	u.Pull(1, func(p *github.Pull) { p.Review = "APPROVED" })
	dir := u.becomes(id, "landed").Cwd
	u.Until("it is torn down, and the supervisor has left", func() bool { return !exists(dir) && u.Supervisor().PID == 0 })
	u.holds(u.does("activity"), "(3 of 3)", "landed in main")
}

func planByPullRequest(u user) {
	u.protect()
	u.does("plan", u.plan("`parent` — `true`",
		agent("A1", 1, "none", "`a.txt`", "commit:a"), agent("A2", 1, "none", "`b.txt`", "commit:b")))
	u.says(0, "opened #1", "land", "limits", "--pr", "--yes")
	u.holds(u.Pull(1, nil).Body, "- Add a", "- Add b")
	u.becomes("limits", "in-review")
	u.passCheck()
	u.Pull(1, func(p *github.Pull) { p.Review = "APPROVED" })
	u.becomes("limits", "ready")
	u.says(0, "1 landed", "land", "--ready", "--yes")
	u.holds(u.filesOnMain(u.Remote), "a.txt b.txt")
	equal(u, "the branches", u.Git(u.Repo, "branch")+u.Git(u.Remote, "branch"), "* main* main")
}
