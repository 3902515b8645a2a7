package acceptance

import (
	"path/filepath"
	"strings"

	"handoff-tui/internal/testbed"
)

// review opens a dashboard, and in it the diff of its only row, which has to show a text.
func (u user) review(text string, flags ...string) *testbed.Terminal {
	u.t.Helper()
	term := u.dashboard(flags...)
	term.Wait("1 Successors 1")
	term.Send("d")
	term.Wait(text)
	return term
}

// comment searches the diff for a line, and types a comment on it.
func comment(term *testbed.Terminal, line, text string) {
	term.Send("/" + line + "\rc" + text)
	term.Wait("┃ " + strings.TrimSpace(text))
}

func lineComments(u user) {
	id := u.launch(u.Repo, "relay", u.handoff("paging", "feature:paging"))
	u.becomes(id, "ready")
	u.does("stop", id)
	term := u.review("+ expect 21 10 3")
	comment(term, "echo $(", "What if the size is 0?\r")
	comment(term, "expect 21", "Add a case for that.\r")
	comment(term, "source", "Give an ex")
	u.Until("the half-typed comment is stored", func() bool {
		return u.Run(u.Home, "grep", "-r", "--include=*.json", `"Give an ex"`, ".local/state").Stdout != ""
	})
	u.kill(term)

	term = u.review("+ expect 21 10 3")
	term.Wait("3 unsent comments")
	term.Send("/source\rcample.\rS")
	term.Wait("3 comments delivered to paging", "expect 21 10 3")
	term.WaitGone("unsent")
	log := strings.Join(strings.Fields(u.logs(id, "Add a case for that.")), " ")
	u.holds(log, "Please address 3 comments: "+
		"1. paging.sh:3 > echo $((($1 + $2 - 1) / $2)) What if the size is 0? "+
		"2. paging.txt:1 > Source paging.sh and call pages ITEMS SIZE. Give an example. "+
		"3. paging_test.sh:10 > expect 21 10 3 Add a case for that.")
	equal(u, "the number of messages", strings.Count(log, "Please address"), 1)
}

func commentsAtAPrompt(u user) {
	u.Allow()
	id := u.launch(u.Repo, "relay", u.handoff("asker", "permission"))
	r := u.becomes(id, "needs-you")
	u.Write(filepath.Join(r.Cwd, "draft.txt"), "uncommitted work\n")
	first, second := u.review("+ uncommitted work"), u.review("+ uncommitted work")
	comment(first, "uncommitted work", "1\r")
	first.Send("S")
	first.Wait("are kept: it waits for the answer to a prompt", "1 unsent comment")
	equal(u, "the verdict", u.row(id).Verdict, "needs-you")

	u.does("reply", id, "--choose", "1")
	u.becomes(id, "blocked")
	second.Wait("1 unsent comment")
	first.Send("S")
	second.Send("S")
	u.logs(id, "draft.txt:1")
	for _, term := range []*testbed.Terminal{first, second} {
		term.WaitGone("unsent")
		term.Send("q")
		term.Exit()
	}
	equal(u, "the number of messages", strings.Count(u.does("logs", id), "Please address"), 1)
}

func reviewAgain(u user) {
	u.Env = u.Env.With("EDITOR=" + u.install("code", `echo "$@" >"$HOME/mock/opened"`))
	id := u.launch(u.Repo, "relay", u.handoff("paging", "feature:paging"))
	r := u.becomes(id, "ready")
	quit := func(term *testbed.Terminal) {
		term.Send("q")
		equal(u, "the exit code", term.Exit(), 0)
	}
	quit(u.review("+ expect 21 10 3", "--read-only"))
	equal(u, "a trace of the read-only look", exists(filepath.Join(u.Home, ".local/state", program, "reviewed")), false)
	quit(u.review("+ expect 21 10 3"))

	u.Commit(u.Repo, "other.txt", "the base moves on\n")
	u.Git(u.Repo, "push", "-q")
	u.Git(r.Cwd, "rebase", "main")
	u.Write(filepath.Join(r.Cwd, "paging.txt"), "Source paging.sh and call pages COUNT SIZE.\n")
	u.Git(r.Cwd, "commit", "--all", "--amend", "--no-edit")
	u.Git(r.Cwd, "push", "--force")
	term := u.review("2 new lines")
	term.Send("w")
	term.Wait("1 file, +1 −1", "− Source paging.sh and call pages ITEMS", "+ Source paging.sh and call pages COUNT")
	quit(term)

	u.Commit(u.Repo, "other.txt", "and on\n")
	u.Git(u.Repo, "push", "-q")
	u.does("land", id, "--yes", "--no-gate")
	term = u.review("landed in main")
	term.Wait("1 commit", "3 files", "expect 21 10 3")
	term.Send("/expect 21\ro")
	opened := "--goto " + filepath.Join(u.Repo, "paging_test.sh") + ":10\n"
	u.Until("the editor is opened at the line", func() bool { return contents(u.mock("opened")) == opened })
}
