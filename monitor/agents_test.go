package monitor

import (
	"slices"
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
	if got := s.mountPoints(); len(got) != 1 || !slices.Contains(got["/busy"], ".codex") {
		t.Errorf("the mount points are %v", got)
	}
}
