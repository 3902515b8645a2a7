package relay

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"handoff-tui/internal/claude"
	"handoff-tui/monitor"
)

// prompted is a row on a permission prompt for a command, whose log has these commands open.
func prompted(command string, open ...string) *monitor.Row {
	r := &monitor.Row{Log: &monitor.Activity{}, Session: &claude.Session{
		Job:     &claude.Job{Needs: "approve Bash: " + command},
		Process: claude.Process{PID: 1, Status: claude.Waiting, WaitingFor: claude.PermissionPrompt},
	}}
	for _, c := range open {
		r.Log.Calls = append(
			r.Log.Calls,
			claude.Entry{Kind: claude.Call, Tool: "Bash", Text: c, ID: "call " + c, Input: fmt.Sprintf(`{"command":%q}`, c)},
		)
	}
	return r
}

func TestRequestIsTheCallThatThePromptIsAbout(t *testing.T) {
	for _, c := range []struct {
		name     string
		row      *monitor.Row
		text     string
		complete bool
	}{
		{"one of two that start alike", prompted("make", "make install", "make"), "Bash\ncommand: make", true},
		{"cut short in the registry", prompted("make…", "ls", "make install"), "Bash\ncommand: make install", true},
		{"the log lags", prompted("make", "ls"), "approve Bash: make\n\nBash\ncommand: ls", false},
		{"the log is empty", prompted("make"), "approve Bash: make", false},
	} {
		if q := RequestOf(c.row); q.Kind != Permission || strings.TrimSpace(q.Text) != c.text || q.complete != c.complete {
			t.Errorf("%s: got %+v", c.name, q)
		}
	}
}

func TestTokenFollowsTheCall(t *testing.T) {
	token := RequestOf(prompted("make", "make")).Token
	later, repeated := prompted("make", "make"), prompted("make", "make")
	later.Session.StatusSince, repeated.Log.Calls[0].ID = time.Now(), "another"
	if RequestOf(later).Token != token {
		t.Error("the token changed when the worker's file caught up")
	}
	if RequestOf(repeated).Token == token {
		t.Error("a second call of the same command has the token of the first")
	}
}
