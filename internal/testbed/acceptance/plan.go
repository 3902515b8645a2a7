package acceptance

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// agent is a row of a plan's table.
func agent(id string, wave int, after, scope, scenario string) string {
	const format = "| `%s` | `%d` | %s | %s | | Do your part. SCENARIO:%s | `git status` |\n"
	return fmt.Sprintf(format, id, wave, after, scope, scenario)
}

// plan writes a plan named limits. Its lines are the table's rows, and then whatever follows them.
func (u user) plan(owner string, lines ...string) string {
	u.t.Helper()
	if owner != "" {
		owner = "- Validation owner: " + owner + "\n"
	}
	const (
		opening = "# Limits\n\nLimit each key.\n\n## Claude Handoff\n\n- Strategy: `hybrid`\n"
		header  = "| Agent | Wave | Depends on | Scope | Model | Implementation brief | Completion evidence |\n" +
			"|---|---|---|---|---|---|---|\n"
	)
	return u.Write(filepath.Join(u.Home, "plan.md"), opening+owner+"\n"+header+strings.Join(lines, ""))
}

// result is the last message of a plan's agent.
func result(status, summary, files, blockers string) string {
	const format = "status: %s\nsummary: %s\nchanged files: %s\nverification: looked\nresidual risks: none\n" +
		"blockers: %s\n\nresult: %[2]s"
	return fmt.Sprintf(format, status, summary, files, blockers)
}

func commits(file, text string) string {
	return fmt.Sprintf("echo %s >%s && git add . && git commit -qm 'Add %[2]s'\n", text, file)
}

// launched names the agents that have had a session, once for each.
func (u user) launched() string {
	u.t.Helper()
	var names []string
	for _, r := range u.rows() {
		if r.Plan != "" && r.Verdict != "queued" {
			names = append(names, strings.TrimPrefix(r.Name, "limits-"))
		}
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

// joined lists the text files on the plan's branch.
func (u user) joined() string {
	u.t.Helper()
	return strings.Join(strings.Fields(u.Git(u.Repo, "diff", "--name-only", "main", "plan/limits")), " ")
}

func (u user) twoWaves(first string) string {
	return u.plan(
		"`A3`",
		agent("A1", 1, "none", "`a.txt`", first),
		agent("A2", 1, "none", "`b.txt`", "commit:b"),
		agent("A3", 2, "`A1`, `A2`", "`c.txt`", "commit:c"),
	)
}

func planToLanded(u user) {
	base := u.Git(u.Repo, "rev-parse", "main")
	const join = "cat a.txt b.txt >c.txt && git add . && git commit -qm Join"
	u.Script("join", join, result("completed", "joined both", "c.txt", "none"))
	plan := u.plan(
		"`parent` — `test -s c.txt`",
		agent("A1", 1, "none", "`a.txt`", "commit:a"),
		agent("A2", 1, "none", "`b.txt`", "commit:b"),
		agent("A3", 2, "`A1`, `A2`", "`c.txt`", "run:join"),
	)
	u.holds(u.does("plan", plan), "A1: completed", "A3: completed · joined both", "└─ c.txt", "test -s c.txt passed")
	equal(u, "the launches", u.launched(), "A1 A2 A3")
	equal(u, "the base", u.Git(u.Repo, "rev-parse", "main")+u.Git(u.Remote, "rev-parse", "main"), base+base)
	ready := slices.DeleteFunc(u.rows(), func(r row) bool { return r.Verdict != "ready" })
	if len(ready) != 1 || ready[0].Branch != "plan/limits" || ready[0].Ahead != 3 {
		u.t.Fatalf("the ready rows are %+v, want the plan's with three commits", ready)
	}
	u.says(0, "landed", "land", "limits", "--yes", "--gate", "test -s c.txt")
	equal(u, "the joined file", u.Git(u.Remote, "show", "main:c.txt"), "a\nb")
	equal(u, "the worktrees", strings.Count(u.Git(u.Repo, "worktree", "list"), "\n"), 0)
	equal(u, "the branches", u.Git(u.Repo, "branch")+u.Git(u.Remote, "branch"), "* main* main")
	u.says(1, "has been run and landed", "plan", plan)
	u.does("cleanup", "limits", "--yes")
	equal(u, "the rows", len(u.rows()), 0)
}

func planDryRun(u user) {
	before := u.traces(u.Repo)
	shown := u.does("plan", u.twoWaves("text"), "--dry-run", "--model", "opus")
	u.holds(shown, "Wave 2", "A3 · opus", "after A1, A2", "Do your part.")
	bad := u.plan("`A1`", agent("A1", 1, "none", "`api/`", "text"), agent("A2", 1, "`A9`", "`api/x.go`", "text"))
	u.holds(u.says(1, "refused", "plan", bad), "A9", "overlap")
	equal(u, "what is there", u.traces(u.Repo), before)
}

func blockedAgent(u user) {
	u.Script("stuck", "true", result("blocked", "gave up", "none", "the schema is missing"))
	plan := u.twoWaves("run:stuck")
	u.holds(u.says(1, "the schema is missing", "plan", plan), "A2: completed", "A3: held back by A1")
	equal(u, "the launches", u.launched(), "A1 A2")
	equal(u, "the plan's verdict", u.row("limits").Verdict, "needs-you")

	u.launch(u.Repo, "relaunch", "limits-A1", "--note", "Make the schema up. SCENARIO:commit:a")
	u.does("continue", "limits")
	equal(u, "the launches", u.launched(), "A1 A1 A2 A3")
	equal(u, "the plan's files", u.joined(), "a.txt b.txt c.txt")
}

func strayAgent(u user) {
	work := commits("a.txt", "a") + commits("elsewhere.txt", "x")
	u.Script("stray", work, result("completed", "all fine", "a.txt", "none"))
	u.holds(u.says(1, "out of scope: elsewhere.txt", "plan", u.twoWaves("run:stray")), "A3: held back by A1")
	equal(u, "the plan's files", u.joined(), "b.txt")
}

func boastfulAgent(u user) {
	u.Script("boast", commits("a.txt", "a"), result("completed", "wrote both", "a.txt, tests/b.txt", "none"))
	plan := u.plan("`A1`", agent("A1", 1, "none", "`a.txt`, `tests/`", "run:boast"))
	u.holds(u.says(1, "tests/b.txt", "plan", plan), "A1: blocked")
	equal(u, "the plan's files", u.joined(), "")
}

func overlappingAgents(u user) {
	for _, name := range []string{"one", "two"} {
		u.Script(name, commits("same.txt", name), result("completed", name, "same.txt", "none"))
	}
	plan := u.plan(
		"`A3`",
		agent("A1", 1, "none", "the front half", "run:one"),
		agent("A2", 1, "none", "the back half", "run:two"),
		agent("A3", 2, "`A1`", "`c.txt`", "commit:c"),
	)
	u.holds(u.says(1, "both changed same.txt", "plan", plan), "A3: held back by A1")
	equal(u, "the plan's files", u.joined(), "")
}

func missingFields(u user) {
	const terse = "All done.\n\nresult: done"
	u.Script("forgetful", commits("a.txt", "a"), terse)
	u.Write(u.mock("forgetful.next"), result("completed", "remembered", "a.txt", "none"))
	u.Script("mute", commits("b.txt", "b"), terse)
	plan := u.plan(
		"`A1`",
		agent("A1", 1, "none", "`a.txt`", "run:forgetful"),
		agent("A2", 1, "none", "`b.txt`", "run:mute"),
	)
	for range 2 {
		u.holds(u.says(1, "even after a follow-up", "plan", plan), "A1: completed · remembered", "A2: blocked")
	}
	for _, name := range []string{"limits-A1", "limits-A2"} {
		equal(u, "the follow-ups of "+name, strings.Count(u.does("logs", name), "lacks some of the result fields"), 1)
	}
	equal(u, "the launches", u.launched(), "A1 A2")
}

func killedPlan(u user) {
	const waitForGate = `until [ -e "$HOME/mock/go" ]; do sleep 0.1; done; `
	u.Script("slow", waitForGate+commits("a.txt", "a"), result("completed", "a", "a.txt", "none"))
	plan := u.twoWaves("run:slow")
	killAt := func(line string) {
		runner := u.Terminal(u.Repo, 120, 40, program, "plan", plan)
		runner.Wait(line)
		u.kill(runner)
	}
	killAt("A2 running")
	equal(u, "the verdict of a plan that nothing runs", u.row("limits").Verdict, "dead")
	u.holds(u.row("A3").Reason, "waits for A1")
	u.Open("go")
	killAt("A2 joined")
	u.does("plan", plan)
	equal(u, "the launches", u.launched(), "A1 A2 A3")
	equal(u, "the plan's files", u.joined(), "a.txt b.txt c.txt")
}

func followOnAgent(u user) {
	const owner = "`claude` — `echo run >>$HOME/mock/checks; cat b.txt`"
	first := agent("A1", 1, "none", "`a.txt`", "commit:a")
	u.holds(u.says(1, "check failed", "plan", u.plan(owner, first)), "b.txt: No such file")
	u.says(1, "A1 has been launched", "plan", u.plan(owner, agent("A1", 1, "none", "`a.txt`", "commit:other")))
	plan := u.plan(owner, first, agent("A2", 2, "`A1`", "`b.txt`", "commit:b"))
	for range 2 {
		u.says(0, "passed", "plan", plan)
	}
	equal(u, "the runs of the check", contents(u.mock("checks")), "run\nrun\n")
	equal(u, "the launches", u.launched(), "A1 A2")
}

func researchAgents(u user) {
	u.Script("look", "true", result("completed", "the limit lives in main.go", "none", "none"))
	u.Script("use", `grep -rh "limit lives" .claude >"$HOME/mock/brief"`, result("completed", "it is 100", "none", "none"))
	plan := u.plan("", agent("R1", 1, "none", "`main.go`", "run:look"), agent("R2", 2, "`R1`", "`main.go`", "run:use"))
	u.holds(u.does("plan", plan), "Findings", "R1: the limit lives in main.go", "R2: it is 100")
	u.holds(contents(u.mock("brief")), "R1: the limit lives in main.go")
	u.does("reply", "limits-R1", "SCENARIO:commit:forbidden")
	u.logs("limits-R1", "No such tool available: Write")
	u.logs("limits-R1", "added forbidden.txt")
	u.sees("limits-R1", "has finished", func(r row) bool { return r.Verdict != "working" })
	u.does("cleanup", "limits", "--yes")
	equal(u, "the rows", len(u.rows()), 0)
	equal(u, "the branches", u.Git(u.Repo, "branch"), "* main")
}

func polish(u user) {
	plan := u.plan(
		"`A1`",
		agent("A1", 1, "none", "`a.txt`", "commit:a"),
		"\n- Code polish: `required`\n- Agent-context polish: `required`\n",
	)
	u.holds(u.does("plan", plan), "code-polish: completed", "context-polish: completed")
	lines := strings.Split(u.Git(u.Repo, "show", "plan/limits:a.txt"), "\n")
	if len(lines) != 3 || !strings.Contains(lines[1], "code-polish") || !strings.Contains(lines[2], "context-polish") {
		u.t.Errorf("the passes left %q, want the code's and then the context's", lines)
	}
}

func planFromDashboard(u user) {
	u.Write(".claude/handoffs/plan.md", contents(u.twoWaves("commit:a")))
	term := u.dashboard()
	term.Send("2")
	showsRow(term, "plan", "Limits")
	term.Send("\r")
	term.Wait("Wave 2", "enter approve")
	equal(u, "the rows before the approval", len(u.rows()), 0)
	term.Send("\r")
	showsRow(term, "ready", "plan/limits")
	equal(u, "the plan's files", u.joined(), "a.txt b.txt c.txt")
}
