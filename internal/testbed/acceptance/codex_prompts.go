package acceptance

import (
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
)

func (u user) configureCodex(more string) {
	u.t.Helper()
	path := u.CodexHome().Path("config.toml")
	u.Write(path, contents(path)+more)
}

// waitsForAReason waits until a denial has ended a turn.
func (u user) waitsForAReason(id, call string) {
	u.t.Helper()
	u.sees(id, "waits for a reason", func(r row) bool { return strings.Contains(r.Reason, "instead of "+call) })
}

func codexMCPCalls(u user) {
	u.AddCodex()
	queries := u.AddMCPServer(u.Home)
	args := gjson.Get(contents(filepath.Join(u.Home, ".mcp.json")), "mcpServers.db.args").Raw
	u.configureCodex("[mcp_servers.db]\ncommand = \"sh\"\nrequired = true\nargs = " + args + "\n")
	id := u.inCodex("asks", "mcp:once")
	u.answers(id, "select once", "1")
	u.becomes(id, "done")

	u.does("reply", id, "CODEX:mcp:never")
	u.answers(id, "select never", "2")
	u.waitsForAReason(id, "db.query")
	u.does("reply", id, "CODEX:mcp:neither")
	u.answers(id, "select neither", "2", "Use the cache.")
	u.logs(id, "Use the cache.")
	u.becomes(id, "done")

	u.does("reply", id, "CODEX:mcp:granted")
	u.answers(id, "select granted", "3")
	u.becomes(id, "done")
	u.does("reply", id, "CODEX:mcp:unasked")
	u.Until("the later call has run", func() bool { return strings.Contains(contents(queries), "unasked") })
	equal(u, "the queries that ran", contents(queries), "select once\nselect granted\nselect unasked\n")
}

func codexWiderPermissions(u user) {
	u.AddCodex()
	u.configureCodex("[features]\nrequest_permissions_tool = true\n")
	id := u.inCodex("asks", "widen")
	u.answers(id, "network", "2")
	u.waitsForAReason(id, "wider permissions")
	for _, c := range []struct{ choice, scope string }{{"1", "turn"}, {"3", "session"}} {
		u.does("reply", id, "CODEX:widen")
		u.answers(id, "network", c.choice)
		u.logs(id, "scope: "+c.scope)
		u.becomes(id, "done")
	}
}

func codexSubagents(u user) {
	u.AddCodex()
	term := u.dashboard()
	id := u.inCodex("lead", "delegate:permission")
	showsRow(term, "needs you", "lead", "touch")
	u.answers(id, "touch", "2", "Leave that file.")
	u.logs(id, "Leave that file.")
	u.becomes(id, "done")
	equal(u, "the denied command's run", exists(u.mock("approved")), false)

	id = u.inCodex("second", "delegate:permission")
	u.answers(id, "touch", "1")
	u.becomes(id, "done")
	equal(u, "the approved command's run", exists(u.mock("approved")), true)
	u.holds(u.logs(id, "Agent: helper"), "Shell: touch")

	id = u.inCodex("third", "delegate:sleep")
	showsRow(term, "paused", "third", "waits for a subagent")
	u.says(1, "is paused", "cleanup", id, "--yes")
	u.does("stop", id)
	equal(u, "the verdict after a stop", u.row(id).Verdict, "done")
	equal(u, "its process", u.row(id).PID, 0)
	equal(u, "the rows", len(u.rows()), 3)
}
