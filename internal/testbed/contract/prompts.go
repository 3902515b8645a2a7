package contract

import (
	"fmt"
	"path/filepath"

	"github.com/tidwall/gjson"

	"handoff-tui/internal/testbed"
)

const (
	tab   = "\t"
	enter = "\r"
	up    = "\x1b[A"
	down  = "\x1b[B"
)

// linked makes a linked worktree, where a background session may edit.
func (c cli) linked(name string) string {
	c.t.Helper()
	dir := filepath.Join(c.Home, name)
	c.Git(c.Repo, "worktree", "add", "-qb", name, dir)
	return dir
}

// needs waits until a session sits on a prompt that its job's file describes with this text.
func (c cli) needs(id, want string) {
	c.t.Helper()
	c.await("the need of "+id, want, func() string { return c.job(id).Get("needs").Str })
}

func writePrompt(c cli) {
	dir := c.linked("writer")
	id := c.Start(dir, "writer", "write")
	file := filepath.Join(dir, "notes.txt")
	c.needs(id, "approve Write: "+file)
	c.listed(id, "blocked/waiting/permission prompt")
	term := c.attachToDialog(
		id,
		" Create file",
		"  2 second line",
		"Do you want to create notes.txt?",
		"3. No",
		" writer ─",
	)
	term.Send("1")
	c.reaches(id, "done/idle")
	c.equal("the file", contents(file), "first line\nsecond line\n")
	c.recorded(id, `type=="call-started"`)
}

func denialWithReason(c cli) {
	dir := c.linked("editor")
	id := c.Start(dir, "editor", "editperm")
	c.needs(id, "approve Update: "+filepath.Join(dir, "main.go"))
	term := c.attachToDialog(id, " Edit file", `6 +  fmt.Println("goodbye")`, "Do you want to make this edit to main.go?")
	typeIn(term, up, "❯ 3. No")
	term.Send(tab)
	term.WaitGone("tab to amend")
	typeIn(term, "keep it", "3. No, keep it")
	term.Send(enter)
	c.reaches(id, "done/idle")
	c.recorded(id, `message.content.0.content%"*the user said:\nkeep it*"`)
	c.equal("the status", c.Git(dir, "status", "--porcelain"), "")
}

// typeIn sends keys and waits for their effect, since the real CLI takes keys that arrive together for a paste.
func typeIn(term *testbed.Terminal, keys string, shows ...string) {
	term.Send(keys)
	term.Wait(shows...)
}

func twoEdits(c cli) {
	dir := c.linked("editor")
	id := c.Start(dir, "editor", "twoedits")
	c.needs(id, "approve Update: "+filepath.Join(dir, "main.go"))
	c.recorded(id, `message.content.0.input.new_string==".scratch"`)
	term := c.Terminal(c.Repo, 200, 50, "claude", "attach", id)
	awaitDialog(term, "Do you want to make this edit to main.go?")
	term.Send("1")

	c.needs(id, "approve Update: "+filepath.Join(dir, ".gitignore"))
	term.Wait("Do you want to make this edit to .gitignore?", "│1 file changed +1 -1", " editor ─│")
	for cols, border := range map[int]int{200: 110, 150: 83, 120: 70} {
		term.Resize(cols, 50)
		term.Wait(fmt.Sprintf("\n%-*s│", border, " ❯ 1. Yes"))
	}
	term.Resize(100, 50)
	term.WaitGone("1 file changed")
	awaitDialog(term, "❯ 1. Yes")
	term.Send("1")
	c.reaches(id, "done/idle")
	c.equal("the edited files", c.Git(dir, "diff", "--name-only"), ".gitignore\nmain.go")
}

func fetchPrompt(c cli) {
	id := c.Start(c.Repo, "reader", "webfetch")
	c.needs(id, "approve Fetch: https://example.invalid/limits")
	term := c.attachToDialog(id,
		"Claude wants to fetch content from example.invalid",
		"prompt: List the rate limits",
		"3. No, and tell Claude what to do differently",
		"enter to confirm · esc to cancel",
	)
	term.Send("3")
	c.recorded(id, `toolUseResult=="User rejected tool use"`)
	c.reaches(id, "working/idle")
}

func mcpPrompts(c cli) {
	queries := c.AddMCPServer(c.Repo)
	id := c.Start(c.Repo, "analyst", "mcp", testbed.ApproveMCP)
	c.needs(id, "approve db - query (MCP)")
	term := c.attachToDialog(
		id,
		" Tool use",
		"db — Query Tool: (MCP)",
		`sql: "select count(*) from orders"`,
		"│ Runs a query",
	)
	term.Send("1")
	awaitDialog(term, `sql: "delete from orders"`)
	c.needs(id, "approve db - query (MCP)")
	term.Send(esc)
	c.reaches(id, "working/idle")
	c.equal("the queries that ran", contents(queries), "select count(*) from orders\n")
}

func subagentPrompt(c cli) {
	id := c.Start(c.Repo, "parent", "subperm:delegated")
	c.recorded(id, `subtype=="turn_duration"`)
	c.needs(id, "approve Bash: touch "+c.mock("delegated"))
	c.listed(id, "blocked/waiting/permission prompt")
	c.attachToDialog(id, "Bash command · from the general-purpose agent", "❯ 1. Yes").Send("1")
	c.Until("the command has run", func() bool { return exists(c.mock("delegated")) })
	c.listed(id, "done/idle")
}

func planPrompt(c cli) {
	id := c.Start(c.Repo, "planner", "plan", "--permission-mode", "plan")
	c.needs(id, "approve plan")
	c.listed(id, "blocked/waiting/permission prompt")
	call := c.recorded(id, `message.content.0.name=="ExitPlanMode"`).Get("message.content.0.input")
	c.equal("the plan in the call", call.Get("plan").Str, contents(call.Get("planFilePath").Str))
	term := c.attachToDialog(id,
		"Ready to code?",
		"2. Test a partial page.",
		"❯ 1. Yes, and use auto mode",
		"2. Yes, manually approve edits",
		"3. Tell Claude what to change",
	)
	typeIn(term, "2", footer)
	c.reaches(id, "done/idle")
}

// answers waits for the answers to a session's questions, and returns them as JSON.
func (c cli) answers(id string) string {
	c.t.Helper()
	return c.recorded(id, "toolUseResult.answers").Get(`toolUseResult.answers.@pretty:{"sortKeys":true}.@ugly`).Raw
}

func multiSelect(c cli) {
	id := c.Start(c.Repo, "curious", "multi")
	c.needs(id, "answer: Which platforms get a build? (Linux · macOS · Windows)")
	term := c.attachToDialog(id, "Ask · Platforms", "❯ 1. [ ] Linux", "4. [ ] Type something else", "space to toggle")
	typeIn(term, "1", "❯ 1. [✔] Linux")
	typeIn(term, "3", "3. [✔] Windows")
	for _, row := range []string{"❯ 2.", "❯ 3.", "❯ 4."} {
		typeIn(term, down, row)
	}
	typeIn(term, "BSD", "4. [✔] BSD")
	typeIn(term, down, "❯    Submit")
	term.Send(enter)
	c.equal("the answers", c.answers(id), `{"Which platforms get a build?":"Linux, Windows, BSD"}`)
}

func severalQuestions(c cli) {
	id := c.Start(c.Repo, "curious", "questions")
	job := c.reaches(id, "working/blocked")
	c.equal("the second question", job.Get("block.questions.1.question").Str, "Which cache should it use?")
	term := c.attachToDialog(id, "Ask  Database   Cache   Submit", "❯ 1. Postgres", "←/→ to switch")
	term.Send("2")
	awaitDialog(term, "Database ✔", "❯ 1. Redis")
	typeIn(term, "3", "❯ 3.")
	typeIn(term, "neither", "3. neither")
	term.Send(enter)
	awaitDialog(term, "Cache:     neither", "❯ 1. Submit answers", "2. Cancel")
	term.Send("1")
	const want = `{"Which cache should it use?":"neither","Which database should the service use?":"SQLite"}`
	c.equal("the answers", c.answers(id), want)
}

func startupDialog(c cli) {
	c.AddMCPServer(c.Repo)
	id := c.Start(c.Repo, "newcomer", "text")
	c.needs(id, "approve 1 new project MCP server (db) — attach to respond")
	c.reaches(id, "blocked/blocked")
	c.listed(id, "blocked")
	c.equal("the session's file", c.glob("sessions/*.json"), "")
	term := c.attachToDialog(id, "New MCP server found in this project: db", "❯ Continue without using this MCP server")
	term.Send(enter)
	c.reaches(id, "done/idle")
	settings := contents(filepath.Join(c.Repo, ".claude", "settings.local.json"))
	c.equal("the refused server", gjson.Get(settings, "disabledMcpjsonServers.0").Str, "db")
}
