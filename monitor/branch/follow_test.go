package branch

import (
	"testing"

	"handoff-tui/internal/ledger"
	"handoff-tui/monitor/workspace"
)

func TestAPlanHasNoWorkUntilAnAgentIsJoined(t *testing.T) {
	s := Subject{
		Workspace: &workspace.Workspace{Branch: "plan/laps"},
		Record:    &ledger.Record{Plan: &ledger.Plan{}},
	}
	s.Record.Start, s.Record.Inherited = "start", true
	for tip, want := range map[string]bool{"start": false, "joined": true} {
		if s.vouchesFor(position{"plan/laps", tip}) != want {
			t.Errorf("at %s: want %t", tip, want)
		}
	}
}
