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
		Process: Process{PID: 1, Status: Waiting, WaitingFor: PermissionPrompt},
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
		{"one of two that start alike", "make", running("make install", "make"), "Bash\ncommand: make", false},
		{"cut short in the registry", "make…", running("ls", "make install"), "Bash\ncommand: make install", false},
		{"the log lags", "make", running("ls"), "approve Bash: make\n\nBash\ncommand: ls", true},
		{"the log is empty", "make", running(), "approve Bash: make", true},
	} {
		q := requestOf(askingFor(c.needs), c.log)
		if q.Kind != agent.Permission || strings.TrimSpace(q.Text) != c.text || q.Partial != c.partial {
			t.Errorf("%s: got %+v", c.name, q)
		}
	}
}

func TestTokenFollowsTheCall(t *testing.T) {
	session, log := askingFor("make"), running("make")
	token := requestOf(session, log).Token
	session.StatusSince = time.Now()
	if requestOf(session, log).Token != token {
		t.Error("the token changed when the worker's file caught up")
	}
	log.Calls[0].ID = "another"
	if requestOf(session, log).Token == token {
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
