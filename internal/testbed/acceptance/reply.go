package acceptance

import (
	"strings"
	"syscall"
)

func (u user) asks(id, kind string) row {
	u.t.Helper()
	return u.sees(id, "asks for "+kind, func(r row) bool { return r.Request.Kind == kind })
}

// asksAbout waits for a request that holds a text, and returns its token.
func (u user) asksAbout(id, text string) string {
	u.t.Helper()
	return u.sees(id, "asks about "+text, func(r row) bool { return strings.Contains(r.Request.Text, text) }).Request.Token
}

func answerFromTable(u user) {
	u.Allow()
	term := u.dashboard()
	answer := func(name, scenario, keys string, shows ...string) string {
		id := u.Start(u.Repo, name, scenario)
		showsRow(term, "needs you", name)
		term.Send("g")
		term.Wait(name+" · "+id, "r reply")
		term.Send("r")
		term.Wait(shows...)
		term.Send(keys)
		term.Wait("delivered to " + name)
		return id
	}
	u.becomes(answer("approved", "permission:yes", "1", "mock/yes", "Approve"), "done")
	u.logs(answer("asked", "question", "2", "Which database", "Lives in one file"), "Thanks.")
	u.holds(u.logs("asked", "Thanks."), `"SQLite"`)
	told := answer("told", "needs", "It is blue.\nNot green.\r", "staging cluster", "enter send")
	u.holds(u.logs(told, "Noted."), "> It is blue.\n          Not green.")
	u.becomes(told, "done")
	u.logs(answer("denied", "permission:no", "2\r", "mock/no", "Deny"), "interrupted")
	equal(u, "what ran", [...]bool{exists(u.mock("yes")), exists(u.mock("no"))}, [...]bool{true, false})
}

func answerByCommand(u user) {
	u.Allow()
	id := u.Start(u.Repo, "asker", "permission:first")
	first := u.asks(id, "permission").Request
	u.holds(first.Text, "touch "+u.mock("first"))
	u.says(1, "--choose", "reply", id, "go ahead")
	u.says(1, "1. Approve", "reply", id, "--choose", "9")
	u.says(64, "mock/first", "reply", id)
	u.does("reply", id, "--choose", "2", "--request", first.Token)
	u.logs(id, "interrupted")
	u.says(1, "no prompt", "reply", id, "--choose", "1")

	u.does("reply", id, "Try another way.\nSCENARIO:permission:second")
	u.asksAbout(id, "second")
	u.says(1, "no longer waits", "reply", id, "--choose", "1", "--request", first.Token)
	equal(u, "the command's run on a stale approval", exists(u.mock("second")), false)
	second := u.asksAbout(id, "touch "+u.mock("second"))
	u.does("reply", id, "--choose", "1", "--request", second)
	u.becomes(id, "done")
	equal(u, "what ran", [...]bool{exists(u.mock("first")), exists(u.mock("second"))}, [...]bool{false, true})

	u.does("reply", id, "SCENARIO:question")
	u.asks(id, "question")
	u.does("reply", id, "--choose", "1")
	u.holds(u.logs(id, "Thanks."), `"Postgres"`)

	u.does("stop", id)
	u.does("reply", id, "Wake up.")
	u.logs(id, "> Wake up.")
	equal(u, "the rows", len(u.rows()), 1)
}

func unsentTextIsKept(u user) {
	u.Allow()
	id := u.Start(u.Repo, "asker", "permission:first")
	u.asks(id, "permission")
	retryOf := func(command string) string {
		_, again, _ := strings.Cut(u.sh(u.Repo, command+" 2>&1 || true"), "send it with `")
		again, _, _ = strings.Cut(again, "`")
		return again
	}
	reply := retryOf("echo 'Use the queue.' | handoff-tui reply asker -")
	send := retryOf("echo 'Read this.' | handoff-tui send --to session:nobody")
	denial := retryOf("echo 'Not today.' | handoff-tui reply asker - --choose 2 --request old")
	u.holds(denial, "reply asker - --choose 2 --request old <")
	equal(u, "the command for no text", retryOf("echo | handoff-tui reply asker -"), "")

	u.holds(u.sh(u.Repo, "echo Lint | handoff-tui relay --task - --repo later 2>&1 || true"), "--task - --repo=later <")
	u.Write(".claude/.runtime", "in the way of a folder")
	u.holds(u.sh(u.Repo, "echo Notes | handoff-tui new 2>&1 || true"), "save it with `handoff-tui new <")
	u.sh(u.Repo, "rm .claude/.runtime")

	u.does("reply", id, "--choose", "1")
	u.becomes(id, "done")
	u.sh(u.Repo, reply)
	u.logs(id, "> Use the queue.")
	_, kept, _ := strings.Cut(send, "<")
	equal(u, "what send has kept", u.sh(u.Repo, "cat "+kept), "Read this.")
}

func awkwardReplies(u user) {
	id := u.busy("listener", "go")
	u.logs(id, " lines")
	u.says(0, "queued for", "reply", id, "Queued first.")
	u.does("reply", id, "Queued second.")
	u.Open("go")
	u.holds(u.logs(id, "Queued second."), "Queued first.")
	for _, text := range []string{
		"exit", "/exit", `!touch "$HOME/mock/ran"`, `the path ends in \`, "see @main", "thanks :smil", "1. Yes",
		strings.Repeat("a long paste\n", 2000) + "its last line",
	} {
		u.becomes(id, "done")
		u.does("reply", id, "--", text)
		u.logs(id, text[strings.LastIndexByte(text, '\n')+1:])
	}
	log := u.logs(id, "its last line")
	equal(u, "a command of the CLI's in the log", strings.Contains(log, "<command-name>"), false)
	equal(u, "the shell command's run", exists(u.mock("ran")), false)
}

func queuedReplyAfterStop(u user) {
	const message = "Use tabs.\nNever spaces."
	stoppedWithQueue := func(name string) string {
		id := u.busy(name, name)
		u.logs(id, " lines")
		u.says(0, "queued for", "reply", id, message)
		u.does("stop", id)
		return id
	}
	u.watch()
	id := stoppedWithQueue("continued")
	u.does("continue", id)
	u.logs(id, "Never spaces.")
	u.does("stop", id)
	u.does("reply", id, "Go on.")
	log := u.logs(id, "> Go on.")
	equal(u, "the times that it was sent", strings.Count(log, "Never spaces."), 1)
	equal(u, "a message of the supervisor's beside it", strings.Contains(log, "was restarted"), false)

	next := u.row(u.launch(u.Repo, "relaunch", stoppedWithQueue("relaunched"), "--note", "Be quick."))
	u.holds(u.sh(next.Cwd, "cat .claude/.runtime/handoff-tui/*.md"), "never got it: Use tabs. Never spaces. Be quick.")
}

func queuedReplyAfterRestart(u user) {
	u.watch()
	id := u.busy("listener", "go")
	u.logs(id, " lines")
	u.says(0, "queued for", "reply", id, "Use tabs.")
	u.signal(u.WorkerPID(id), syscall.SIGKILL)
	u.logs(id, "automatically restarted")
	u.Open("go")
	u.logs(id, "Use tabs.")
	u.becomes(id, "done")
	u.does("reply", id, "Go on.")
	equal(u, "the times that it was sent", strings.Count(u.logs(id, "> Go on."), "Use tabs."), 1)
}

func draftIsKept(u user) {
	id := u.Start(u.Repo, "drafted", "text")
	u.becomes(id, "done")
	term := u.Terminal(u.Repo, 120, 40, program, "attach", id)
	term.Wait(attached)
	term.Send("half a thought")
	term.Wait("half a thought")
	const home = "\x1b[H" // where the cursor also stands on the hint of an empty box
	term.Send(home)
	u.says(1, "draft", "reply", id, "hello")
	equal(u, "the draft in the log", strings.Contains(u.does("logs", id), "half a thought"), false)

	// A reply that was cut short has left its own text there.
	u.does("reply", id, "half a thought")
	equal(u, "the times that it was sent", strings.Count(u.logs(id, "half a thought"), "half a thought"), 1)
}

func severalQuestions(u user) {
	id := u.Start(u.Repo, "curious", "questions")
	u.asks(id, "question")
	u.says(1, "each question", "reply", id, "--choose", "1")
	u.does("reply", id, "--choose", "2,1")
	u.holds(u.logs(id, "Thanks."), `"SQLite"`, `"Redis"`)
}

func subagentPrompt(u user) {
	u.Allow()
	id := u.Start(u.Repo, "delegator", "subperm:delegated")
	token := u.asksAbout(id, "touch "+u.mock("delegated"))
	u.does("reply", id, "--choose", "1", "--request", token)
	u.Until("the command has run", func() bool { return exists(u.mock("delegated")) })
}
