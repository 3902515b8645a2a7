package monitor

import (
	"strings"
	"testing"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/ledger"
	"handoff-tui/monitor/branch"
	"handoff-tui/monitor/workspace"
)

func TestAHandoverOverrulesAFinishedTurn(t *testing.T) {
	now := time.Date(2027, 1, 4, 15, 0, 0, 0, time.UTC)
	earlier := now.Add(-time.Minute)
	for name, c := range map[string]struct {
		handover ledger.Handover
		runs     bool
		verdict  Verdict
		reason   string
	}{
		"just answered":   {ledger.Handover{Stage: ledger.Asked, Updated: now}, false, Working, "handing off"},
		"a slow fork":     {ledger.Handover{Stage: ledger.Saving, Updated: earlier}, true, Working, "being written"},
		"interrupted":     {ledger.Handover{Stage: ledger.Saving, Updated: earlier}, false, NeedsYou, "was interrupted"},
		"halted":          {ledger.Handover{Stage: ledger.Halted, Updated: now, Why: "ceiling"}, false, NeedsYou, "ceiling"},
		"halted long ago": {ledger.Handover{Stage: ledger.Halted}, false, Blocked, "uncommitted"},
		"failed":          {ledger.Handover{Stage: ledger.Failed, Why: "no\x1b[2J disk"}, false, Blocked, "failed: no disk"},
		"put off":         {ledger.Handover{Stage: ledger.Postponed}, false, Blocked, "uncommitted"},
	} {
		c.handover.Session = "a"
		r := &Row{
			ID: "a", Phase: agent.Idle, Session: &agent.Session{PID: 7}, Workspace: &workspace.Workspace{Own: true},
			Log:      &agent.Activity{Turn: agent.Turn{TurnOver: true}, Last: agent.Entry{At: earlier}},
			Branch:   &branch.Reading{Dirty: []string{"half.txt"}},
			Handover: &c.handover, HandoverRuns: c.runs,
		}
		r.Judgement = Judge(r, &Circumstances{Now: now})
		if r.Verdict != c.verdict || !strings.Contains(r.Reason, c.reason) || (r.Can(Land) != nil) != r.HandingOff() {
			t.Errorf("%s: it is %+v, and landing gives %v", name, r.Judgement, r.Can(Land))
		}
	}
}
