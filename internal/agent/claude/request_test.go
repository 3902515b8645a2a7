package claude

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/config"
	"handoff-tui/internal/proc"
)

// askingFor is a session on a permission prompt for a command.
func askingFor(command string) *Session {
	return &Session{
		Job:     &Job{Needs: "approve Bash: " + command},
		Process: Process{PID: 1, Status: Waiting, WaitingFor: permissionPrompt},
	}
}

// running is a log that has these commands open.
func running(commands ...string) *agent.Activity {
	log := &agent.Activity{}
	for _, c := range commands {
		input := fmt.Sprintf(`{"command":%q}`, c)
		log.Calls = append(log.Calls, agent.Entry{Kind: agent.Call, Tool: "Bash", Text: c, ID: "call " + c, Input: input})
	}
	return log
}

func TestRequestIsTheCallThatThePromptIsAbout(t *testing.T) {
	for _, c := range []struct {
		name, needs string
		log         *agent.Activity
		text        string
		partial     bool
	}{
		{"one of two that start alike", "make", running("make install", "make"), "Run a command\n\nmake", false},
		{"cut short in the registry", "make…", running("ls", "make install"), "Run a command\n\nmake install", false},
		{"the log lags", "make", running("ls"), "approve Bash: make", true},
		{"the log is empty", "make", running(), "approve Bash: make", true},
	} {
		q := requestOf(askingFor(c.needs), c.log, nil, nil)
		if q.Kind != agent.Permission || strings.TrimSpace(q.Text) != c.text || q.Partial != c.partial {
			t.Errorf("%s: got %+v", c.name, q)
		}
	}
}

func TestOfCallsThatFitAlikeTheScreenChooses(t *testing.T) {
	session := askingFor("")
	session.Needs = "approve db - query (MCP)"
	log := &agent.Activity{}
	for i, table := range []string{"products", "salaries"} {
		input := fmt.Sprintf(`{"table":%q}`, table)
		log.Calls = append(log.Calls, agent.Entry{Tool: "mcp__db__query", ID: table, Input: input, Checksum: uint32(i)})
	}
	asking := func(table string) request {
		body := dashedRule + ` table: "` + table + "\"\n" + dashedRule
		return requestOf(
			session,
			log,
			nil,
			func() View { return viewOf(solidRule + " Tool use\n db — Query Tool\n" + body + proceed) },
		)
	}
	first, second := asking("products"), asking("salaries")
	if first.call.ID != "products" || second.call.ID != "salaries" || first.Token == second.Token {
		t.Errorf("got %+v and %+v", first, second)
	}
	if q := asking("others"); q.Kind != agent.Dialog {
		t.Errorf("a call that cannot be told can be approved: %+v", q)
	}
}

func TestAnEditIsFoundByItsFile(t *testing.T) {
	session := askingFor("")
	session.Needs = "approve Update: /srv/.env"
	log := &agent.Activity{Calls: []agent.Entry{
		{Tool: "Edit", ID: "code", Input: `{"file_path":"/srv/main.go"}`},
		{Tool: "Edit", ID: "keys", Input: `{"file_path":"/srv/.env"}`},
	}}
	if q := requestOf(session, log, nil, nil); q.Kind != agent.Permission || q.call.ID != "keys" || q.Partial {
		t.Errorf("got %+v", q)
	}
}

func TestTokenFollowsTheCall(t *testing.T) {
	session, log := askingFor("make"), running("make")
	token := requestOf(session, log, nil, nil).Token
	session.StatusSince = time.Now()
	if requestOf(session, log, nil, nil).Token != token {
		t.Error("the token changed when the worker's file caught up")
	}
	log.Calls[0].ID = "another"
	if requestOf(session, log, nil, nil).Token == token {
		t.Error("a second call of the same command has the token of the first")
	}
}

func TestTheEnvironmentChoosesTheInstallation(t *testing.T) {
	usual := New(config.Config{Env: proc.Env{"HOME=/home/u"}})
	if usual.Home != "/home/u/.claude" || usual.Program != "claude" {
		t.Errorf("by default: %+v", usual.CLI)
	}
	chosen := New(config.Config{Dir: "/srv/shop", Env: proc.Env{"CLAUDE_CONFIG_DIR=../cc/"}})
	if chosen.Home != "/srv/cc" || chosen.Env.Get("CLAUDE_CONFIG_DIR") != "/srv/cc" {
		t.Errorf("with a relative folder: %+v", chosen.CLI)
	}
}

func TestACallIsDescribedAsAPersonReadsIt(t *testing.T) {
	for _, c := range []struct{ tool, input, want string }{
		{"Bash", `{"command":"make\nls","description":"Build\nit"}`, "Run a command: Build it\n\nmake\nls"},
		{"Bash", `{"command":"ls","run_in_background":true}`, "Run a command\n\nls\nrun_in_background: true"},
		{"Edit", `{"file_path":"/a","old_string":"x\ny","new_string":"x\nz"}`, "Edit /a\n\n x\n-y\n+z"},
		{"Write", `{"file_path":"/a","content":"one\ntwo\n"}`, "Write the whole of /a\n\n+one\n+two"},
		{"ExitPlanMode", `{"plan":"# Plan"}`, "Carry out this plan\n\n# Plan"},
		{"WebFetch", `{"url":"http://localhost"}`, "WebFetch\nurl: http://localhost"},
	} {
		if got, _ := describe(agent.Entry{Tool: c.tool, Input: c.input}); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestAGatewayWithoutAModeIsWarnedOf(t *testing.T) {
	gateway := New(config.Config{Env: proc.Env{"ANTHROPIC_BASE_URL=http://localhost"}})
	withMode := agent.Launch{PermissionMode: "manual"}
	if gateway.Warning(agent.Launch{}) == nil || gateway.Warning(withMode) != nil ||
		New(config.Config{}).Warning(agent.Launch{}) != nil {
		t.Error("only a launch through a gateway, with no mode, is to be warned of")
	}
}

func TestAHookIsNotTakenForACallWithFewerArguments(t *testing.T) {
	h := hook{hookCall: hookCall{Tool: "mcp__db__query", Input: []byte(`{"table":"a","drop":true}`)}}
	same := agent.Entry{Tool: h.Tool, Input: `{"drop": true, "table": "a"}`}
	fewer := agent.Entry{Tool: h.Tool, Input: `{"table":"a"}`}
	if !h.isFor(same) || h.isFor(fewer) {
		t.Errorf("it is for the same call: %t; for the other: %t", h.isFor(same), h.isFor(fewer))
	}
}
