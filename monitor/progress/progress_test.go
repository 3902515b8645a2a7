package progress

import (
	"strings"
	"testing"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/ledger"
	"handoff-tui/monitor/branch"
)

// agentFacts changes the row of an agent that has finished well, with one commit to a file of its own.
type agentFacts func(*Session)

func TestDerive(t *testing.T) {
	const fields = "summary: s\nchanged files: none\nverification: v\nresidual risks: none\nblockers: "
	answered := time.Date(2026, 7, 9, 13, 0, 0, 0, time.UTC)
	says := func(text string) agentFacts { return func(r *Session) { r.Log.Last.Text = text } }
	followedUp := func(at time.Time) agentFacts {
		return func(r *Session) { r.Log.Last.Text, r.Record.Member.FollowedUp = "Done.", at }
	}
	touches := func(r *Session) { r.Branch.Files = []git.File{{Path: "shared"}} }
	conflicts := func(tip string) agentFacts {
		return func(r *Session) { r.Record.Member.Held, r.Record.Member.HeldTip = "it conflicts", tip }
	}
	var (
		finished agentFacts = func(*Session) {}
		joined   agentFacts = func(r *Session) { r.Record.Member.Joined = true }
		busy     agentFacts = func(r *Session) { r.Unsettled, r.Log.TurnOver = true, false }
		prompted agentFacts = func(r *Session) { r.Unsettled, r.Asks = true, true }
		quiet    agentFacts = func(r *Session) { r.Log.Last.Kind = agent.Notice }
		dead     agentFacts = func(r *Session) { r.Live, r.Failure = false, "died in mid-turn" }
		boasts              = says("status: completed\n" + strings.Replace(fields, "none", "A1, b.go", 1) + "none")
		blocked             = says("status: blocked\n" + fields + "no schema")
	)
	type agents map[string][]agentFacts // each launch of each agent
	allJoined := func(more agents) agents {
		for _, id := range []string{"A1", "A2", "A3"} {
			more[id] = []agentFacts{joined}
		}
		return more
	}
	passed := &ledger.Check{Command: "make", Agents: 3, Passed: true}

	for _, c := range []struct {
		name     string
		launched agents
		check    *ledger.Check
		phases   string // of A1, A2, A3 and the two polish passes, as far as they are given
		stage    Stage
		why      string // somewhere in the plan's reason
	}{
		{"at the start", nil, nil, "launching, launching, waiting, waiting, waiting", Underway, "wave 1 of 2"},
		{"killed between two launches", agents{"A1": {busy}}, nil, "running, launching, waiting", Underway, ""},
		{
			"a wave is joined only as a whole", agents{"A1": {finished}, "A2": {busy}}, nil, "completed, running, waiting",
			Underway, "",
		},
		{
			"a prompt or quiet settles nothing", agents{"A1": {prompted}, "A2": {quiet}}, nil, "running, running, waiting",
			Underway, "",
		},
		{"a finished wave", agents{"A1": {finished}, "A2": {finished}}, nil, "joining, joining, waiting", Underway, ""},
		{
			"the next wave waits for all of this one", agents{"A1": {joined}, "A2": {finished}}, nil,
			"joined, joining, waiting", Underway, "",
		},
		{"the next wave", agents{"A1": {joined}, "A2": {joined}}, nil, "joined, joined, launching", Underway, "wave 2 of 2"},
		{
			"blocked, while another works", agents{"A1": {blocked}, "A2": {busy}}, nil, "blocked, running, held back",
			Underway, "no schema",
		},
		{
			"blocked, and nothing left to do", agents{"A1": {blocked}, "A2": {joined}}, nil,
			"blocked, joined, held back, held back", Halted, "no schema",
		},
		{
			"an independent agent goes on", agents{"A1": {joined}, "A2": {blocked}}, nil, "joined, blocked, launching",
			Underway, "",
		},
		{"relaunched", agents{"A1": {blocked, busy}, "A2": {joined}}, nil, "running, joined, waiting", Underway, ""},
		{"dead", agents{"A1": {dead}, "A2": {joined}}, nil, "blocked, joined, held back", Halted, "died in mid-turn"},
		{
			"out of scope", agents{"A1": {func(r *Session) { r.Branch.OutOfScope = []string{"x"} }}, "A2": {joined}}, nil,
			"blocked", Halted, "out of scope: x",
		},
		{
			"uncommitted", agents{"A1": {func(r *Session) { r.Branch.Dirty = []string{"x"} }}, "A2": {joined}}, nil,
			"blocked", Halted, "uncommitted: x",
		},
		{
			"an overlap", agents{"A1": {touches}, "A2": {touches}}, nil, "blocked, blocked, held back", Halted,
			"both changed shared",
		},
		{"a file that git does not show", agents{"A1": {boasts}, "A2": {joined}}, nil, "blocked", Halted, "show: b.go"},
		{"a conflict", agents{"A1": {conflicts("tip")}, "A2": {joined}}, nil, "blocked", Halted, "it conflicts"},
		{"a conflict, and commits since", agents{"A1": {conflicts("older")}, "A2": {joined}}, nil, "joining", Underway, ""},
		{
			"fields are missing", agents{"A1": {says("Done.")}, "A2": {finished}}, nil, "asked for its result, completed",
			Underway, "",
		},
		{
			"a follow-up that never arrived", agents{"A1": {followedUp(answered.Add(time.Second))}, "A2": {joined}}, nil,
			"asked for its result", Underway, "",
		},
		{
			"missing after a follow-up", agents{"A1": {followedUp(answered.Add(-time.Second))}, "A2": {joined}}, nil,
			"blocked", Halted, "even after a follow-up",
		},
		{"the check comes before the polish", allJoined(agents{}), nil, "joined, joined, joined, waiting", ToCheck, "make"},
		{
			"a red check", allJoined(agents{}), &ledger.Check{Command: "make", Agents: 3}, "joined, joined, joined, waiting",
			Halted, "check failed",
		},
		{
			"a check from before a follow-on agent", allJoined(agents{}),
			&ledger.Check{Command: "make", Agents: 2, Passed: true}, "", ToCheck, "",
		},
		{
			"code is polished first", allJoined(agents{}), passed, "joined, joined, joined, launching, waiting", Underway,
			"polish",
		},
		{
			"a failed polish skips the rest", allJoined(agents{CodePolish: {blocked}}), passed,
			"joined, joined, joined, blocked, held back", Halted, "",
		},
		{
			"the end", allJoined(agents{CodePolish: {joined}, ContextPolish: {joined}}), passed,
			"joined, joined, joined, joined, joined", Finished, "",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			var records []*ledger.Record
			var rows []*Session
			for id, launches := range c.launched {
				for _, change := range launches {
					r := &Session{
						Record: &ledger.Record{Started: true, Member: &ledger.Member{Plan: "plan", ID: id}},
						Live:   true,
						Log: &agent.Activity{
							Turn: agent.Turn{TurnOver: true},
							Last: agent.Entry{At: answered, Kind: agent.Message, Text: "status: completed\n" + fields + "none"},
						},
						Branch: &branch.Reading{Tip: "tip", Work: git.Work{Files: []git.File{{Path: id}}}},
					}
					change(r)
					records, rows = append(records, r.Record), append(rows, r)
				}
			}
			plan := handoff.Plan{
				Assignments: []handoff.Assignment{
					{ID: "A3", Wave: 2, DependsOn: []string{"A1"}},
					{ID: "A1", Wave: 1},
					{ID: "A2", Wave: 1},
				},
				Check:         "make",
				CodePolish:    true,
				ContextPolish: true,
			}
			p := Derive(plan, &ledger.Record{ID: "plan", Plan: &ledger.Plan{Check: c.check}}, records, rows)
			var phases []string
			for _, m := range p.Members {
				phases = append(phases, string(m.Phase))
			}
			got := strings.Join(phases, ", ")
			if !strings.HasPrefix(got, c.phases) || p.Stage != c.stage || !strings.Contains(p.Why, c.why) {
				t.Errorf("got %s; %s: %s\nwant %s; %s: %s", got, p.Stage, p.Why, c.phases, c.stage, c.why)
			}
		})
	}
}
