package registry

import (
	"testing"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/refusal"
)

func TestAnAgentThatIsNotInstalledIsNoFaultWhileAnotherIs(t *testing.T) {
	missing := agent.Listing{Missing: true, Problem: refusal.New("it is not installed", "install it")}
	present := agent.Listing{Sessions: []*agent.Session{{ID: "a"}}}
	if r, sessions := Merge([]agent.Listing{missing, present}); r.Missing || r.Problem != nil || len(sessions) != 1 {
		t.Errorf("with one of two installed: %+v, %d sessions", r, len(sessions))
	}
	if r, _ := Merge([]agent.Listing{missing}); !r.Missing || r.Problem == nil {
		t.Errorf("with none installed: %+v", r)
	}
}

func TestOfTwoEntriesForOneConversationTheLiveOneStays(t *testing.T) {
	listing := agent.Listing{Sessions: []*agent.Session{
		{ID: "live", Conversation: "c", PID: 1},
		{ID: "copy", Conversation: "c"},
	}}
	if _, sessions := Merge([]agent.Listing{listing}); len(sessions) != 1 || sessions[0].ID != "live" {
		t.Errorf("got %+v", sessions)
	}
}
