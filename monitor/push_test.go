package monitor

import (
	"testing"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/ledger"
)

// sandboxed is a backend whose sessions cannot push.
type sandboxed struct{ agent.Backend }

func (sandboxed) Info() agent.Info { return agent.Info{Sandboxed: true} }

func TestACarriedFileIsNotPushedUnasked(t *testing.T) {
	w := parallelWorld(t)
	j := w.finished(w.worktree("fix", "notes.md"))
	s := w.look()
	r, session := *s.Row(j.id), *s.Row(j.id).Session
	session.Backend = sandboxed{}
	r.Session, r.Record = &session, &ledger.Record{Location: ledger.Location{Branch: "fix"}}
	r.Record.Handoff.Digest = "launched"
	if !s.NeedsPush(&r) {
		t.Fatalf("its own work is not pushed: %+v", r.Branch)
	}
	reading := *r.Branch
	reading.CarriedIn, r.Branch = []string{"notes.md"}, &reading
	if s.NeedsPush(&r) {
		t.Error("a carried file is pushed")
	}
}
