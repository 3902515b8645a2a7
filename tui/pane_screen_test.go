package tui

import (
	"testing"

	"handoff-tui/internal/agent"
	"handoff-tui/monitor"
)

func TestASessionWithNoProcessYetIsNotCalledGone(t *testing.T) {
	for phase, want := range map[agent.Phase]string{
		agent.Starting:  "It is starting",
		agent.Prompting: "It shows a dialog at its start",
		agent.Dead:      "its screen went with its process",
	} {
		r := row("0badcafe", "early", "shop", "handoff/early", monitor.Working, "", 0)
		r.Phase, r.Session.PID, r.Log.Path = phase, 0, ""
		open(t, snapshot(r), 100, 24).waitFor(want)
	}
}
