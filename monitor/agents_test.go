package monitor

import (
	"testing"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/agent/codex"
	"handoff-tui/internal/git"
	"handoff-tui/monitor/workspace"
)

func TestOnlyTheMountPointsOfABusySandboxArePassedOver(t *testing.T) {
	in := func(top string, pid int) *Row {
		session := &agent.Session{Backend: new(codex.Backend), PID: pid}
		return &Row{Session: session, Workspace: &workspace.Workspace{Checkout: git.Checkout{Top: top}}}
	}
	s := &Snapshot{Rows: []*Row{in("/busy", 7), in("/resting", 0)}}
	for path, want := range map[string]bool{
		"/busy/.codex": true, "/busy/HANDOFF.md": false, "/busy/.codex/handoff.md": false, "/resting/.codex": false,
	} {
		if got := s.isMountPoint(path); got != want {
			t.Errorf("%s is a mount point: %v", path, got)
		}
	}
}
