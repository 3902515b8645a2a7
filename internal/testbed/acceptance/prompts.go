package acceptance

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// starter starts a session in a worktree of its own, in a permission mode.
type starter func(u user, scenario, mode string) (id string)

const withoutAttach = `[ "$1" = attach ] && exit 1; exec claude "$@"`

// ours launches a successor, and takes the screen away, so that only its hook can carry an answer.
func ours(u user, scenario, mode string) string {
	u.configure("claude = " + strconv.Quote(u.install("no-attach", withoutAttach)))
	name, _, _ := strings.Cut(scenario, ":")
	return u.launch(u.Repo, "relay", u.handoff(name, scenario), "--permission-mode", mode)
}

func theirs(u user, scenario, mode string) string {
	name, _, _ := strings.Cut(scenario, ":")
	dir := filepath.Join(u.Home, name)
	u.Git(u.Repo, "worktree", "add", "-qb", name, dir)
	return u.Start(dir, name, scenario, "--permission-mode", mode)
}

// answers waits for a request that holds a text, and answers that one.
func (u user) answers(id, about string, args ...string) (token string) {
	u.t.Helper()
	token = u.asksAbout(id, about)
	u.does(append([]string{"reply", id, "--request", token, "--choose"}, args...)...)
	return token
}

func (start starter) realisticSession(u user) {
	u.Allow()
	id := start(u, "feature:work", "manual")
	approved := map[string]bool{}
	for {
		r := u.sees(
			id,
			"asks or is ready",
			func(r row) bool { return r.Request.Kind == "permission" || r.Verdict == "ready" },
		)
		if r.Verdict == "ready" {
			break
		}
		equal(u, "a token's second use", approved[r.Request.Token], false)
		approved[r.Request.Token] = true
		u.does("reply", id, "--choose", "1", "--request", r.Request.Token)
	}
	equal(u, "five or more prompts", len(approved) >= 5, true)
}

func (start starter) edits(u user) {
	u.Allow()
	id := start(u, "twoedits", "manual")
	first := u.answers(id, "+goodbye", "1")
	u.asksAbout(id, ".gitignore")
	u.says(1, "no longer waits", "reply", id, "--choose", "1", "--request", first)
	u.answers(id, ".gitignore", "2", "leave that file")
	u.logs(id, "leave that file")
	equal(u, "the edited files", u.Git(u.row(id).Cwd, "diff", "--name-only"), "main.go")
}

func (start starter) grant(u user) {
	u.Allow()
	id := start(u, "twoedits", "manual")
	u.asksAbout(id, "+goodbye")
	u.holds(strings.ToLower(u.says(64, "  3. ", "reply", id)), "accept edits")
	u.sees(id, "lists that choice", func(r row) bool {
		choices := r.Request.Choices
		return len(choices) > 2 && strings.Contains(strings.ToLower(choices[2].Label), "accept edits")
	})
	u.answers(id, "+goodbye", "3")
	u.logs(id, "Both are edited.")
}

func grantsAreReadOnce(u user) {
	u.Allow()
	calls := u.mock("calls")
	u.configure("claude = " + strconv.Quote(u.install("counted", `echo "$1" >>"`+calls+`"; exec claude "$@"`)))
	id := theirs(u, "twoedits", "manual")
	listsAGrant := func(r row) bool { return len(r.Request.Choices) > 2 }
	u.sees(id, "lists a grant", listsAGrant)
	looks := strings.Count(contents(calls), "logs\n")
	equal(u, "a grant in the next listing", listsAGrant(u.row(id)), true)
	equal(u, "the looks at its screen", strings.Count(contents(calls), "logs\n"), max(looks, 1))
}

func (start starter) otherTools(u user) {
	u.Allow()
	id := start(u, "webfetch", "manual")
	u.answers(id, "example.invalid/limits", "1")
	u.logs(id, "I looked the limits up.")

	id = start(u, "plan", "plan")
	u.answers(id, "Test a partial page.", "1")
	u.logs(id, "The plan is settled.")
	if screen := u.does("logs", id, "--screen"); strings.Contains(screen, "auto mode on") {
		u.t.Errorf("approving a plan turned on auto mode:\n%s", screen)
	}
}

func planWithAGrant(u user) {
	u.Allow()
	id := u.launch(u.Repo, "relay", u.handoff("plan", "plan"), "--permission-mode", "plan")
	u.asksAbout(id, "Test a partial page.")
	u.Until("the dialog's own choice is offered", func() bool {
		return strings.Contains(u.in(u.Repo, "reply", id).Stderr, "3. Yes, and use auto mode")
	})
	u.answers(id, "Test a partial page.", "3")
	u.logs(id, "The plan is settled.")
	u.Until("auto mode is on", func() bool { return strings.Contains(u.does("logs", id, "--screen"), "auto mode on") })
}

func (start starter) mcpCalls(u user) {
	queries := u.AddMCPServer(u.Repo)
	u.Commit(u.Repo, ".mcp.json", contents(filepath.Join(u.Repo, ".mcp.json")))
	u.Write(filepath.Join(u.ConfigDir, "settings.json"), `{"enabledMcpjsonServers": ["db"]}`)
	id := start(u, "mcp", "manual")
	first := u.answers(id, "select count(*)", "1")
	u.asksAbout(id, "delete from orders")
	u.says(1, "no longer waits", "reply", id, "--choose", "1", "--request", first)
	u.answers(id, "delete from orders", "2")
	u.logs(id, "interrupted")
	equal(u, "the queries that ran", contents(queries), "select count(*) from orders\n")
}

func (start starter) questions(u user) {
	id := start(u, "multi", "manual")
	u.answers(id, "Which platforms", "1+3+0", "BSD")
	u.logs(id, "Linux, Windows, BSD")

	id = start(u, "questions", "manual")
	u.answers(id, "Which database", "2,0", "neither")
	u.holds(u.logs(id, "Thanks."), `"SQLite"`, `"neither"`)
}

func hookBesideSettings(u user) {
	u.Allow()
	u.Env = u.Env.With("XDG_STATE_HOME=" + filepath.Join(u.Home, strings.Repeat("long", 30)))
	settings := u.Write(filepath.Join(u.Home, "mine.json"), `{"permissions":{"deny":["WebFetch"]}}`)
	first := u.Start(u.Repo, "first", "text", "--settings", settings)
	u.becomes(first, "done")
	u.configure("claude = " + strconv.Quote(u.install("no-attach", withoutAttach)))
	id := u.launch(u.Repo, "relay", "--from", first, "--permission-mode", "manual")
	u.becomes(id, "done")
	u.holds(u.ConfigFile("jobs", id, "state.json").Get("respawnFlags").Raw, settings)
	u.does("stop", id)
	u.does("reply", id, "SCENARIO:permission:hooked")
	var sockets []string
	u.Until("its hook waits", func() bool {
		sockets, _ = filepath.Glob("/tmp/handoff-tui-*/" + id + "-*")
		return len(sockets) > 0
	})
	u.t.Cleanup(func() { _ = os.RemoveAll(filepath.Dir(sockets[0])) })
	u.answers(id, "hooked", "1")
	u.Until("the command has run", func() bool { return exists(u.mock("hooked")) })
}

func pluginForbidden(u user) {
	const forbids = `case "$*" in *--plugin-dir*) echo "--plugin-dir is disabled" >&2; exit 1; esac; exec claude "$@"`
	first := u.Start(u.Repo, "first", "text", "--settings", `{"permissions":{"deny":["WebFetch"]}}`)
	u.becomes(first, "done")
	u.configure("claude = " + strconv.Quote(u.install("managed", forbids)))
	id := u.launch(u.Repo, "relay", "--from", first)
	u.holds(u.ConfigFile("jobs", id, "state.json").Get("respawnFlags").Raw, "WebFetch")
}

func hookEndsAfterAKey(u user) {
	u.Allow()
	id := u.launch(u.Repo, "relay", u.handoff("hasty", "permission:key"))
	hooks := func() int {
		sockets, _ := filepath.Glob(filepath.Join(u.Home, ".local/state/handoff-tui/hooks/*"))
		return len(sockets)
	}
	u.Until("its hook waits", func() bool { return hooks() == 1 })
	term := u.Terminal(u.Repo, 120, 40, program, "attach", id)
	term.Wait("Do you want to proceed?")
	u.Until("the key has approved", func() bool {
		term.Send("1")
		return exists(u.mock("key"))
	})
	u.Until("its hook has gone", func() bool { return hooks() == 0 })
}

func movedProgram(u user) {
	u.Allow()
	moved := filepath.Join(u.Home, "handoff-tui")
	u.Run(u.Home, "cp", "-L", filepath.Join(u.Bin, program), moved)
	id, _, _ := strings.Cut(u.Run(u.Repo, moved, "relay", u.handoff("lost", "text")).Stdout, "\n")
	u.becomes(id, "done")
	u.Run(u.Home, "rm", moved)
	u.does("reply", id, "SCENARIO:permission:still")
	u.answers(id, "still", "1")
	u.Until("the command has run", func() bool { return exists(u.mock("still")) })
}
