package tui

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/agent/claude"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/testbed"
	"handoff-tui/monitor"
	"handoff-tui/monitor/branch"
	"handoff-tui/monitor/daemon"
	"handoff-tui/monitor/workspace"
)

func TestMain(m *testing.M) {
	time.Local = time.UTC
	testbed.Main(m, nil)
}

var noon = time.Date(2026, 7, 9, 14, 8, 0, 0, time.UTC)

// transcript writes a conversation: a line that starts with "$ " is a command that succeeds, and any other an answer.
func transcript(t testing.TB, steps ...string) string {
	var file strings.Builder
	for i, step := range steps {
		at := noon.Add(time.Duration(i-len(steps)) * 7 * time.Second).Format(time.RFC3339)
		command, isCall := strings.CutPrefix(step, "$ ")
		quoted, _ := json.Marshal(command)
		if !isCall {
			fmt.Fprintf(
				&file,
				`{"type":"assistant","timestamp":%q,"message":{"content":[{"type":"text","text":%s}]}}`+"\n",
				at,
				quoted,
			)
			continue
		}
		fmt.Fprintf(
			&file,
			`{"type":"assistant","timestamp":%q,"message":{"content":[{"type":"tool_use","id":"%d","name":"Bash",`+
				`"input":{"command":%s}}]}}`+"\n",
			at,
			i,
			quoted,
		)
		if i < len(steps)-1 {
			fmt.Fprintf(
				&file,
				`{"type":"user","timestamp":%q,"message":{"content":[{"tool_use_id":"%d","content":"212 passed"}]}}`+"\n",
				at,
				i,
			)
		}
	}
	path := filepath.Join(t.TempDir(), "transcript.jsonl")
	if err := os.WriteFile(path, []byte(file.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func row(id, name, repo, branchName string, verdict monitor.Verdict, reason string, quiet time.Duration) *monitor.Row {
	at, root := noon.Add(-quiet), "/home/u/"+repo
	return &monitor.Row{
		ID:        id,
		Name:      name,
		Judgement: monitor.Judgement{Verdict: verdict, Reason: reason, Rule: "the fixture says so"},
		Daemon:    daemon.Up,
		Phase:     agent.Working,
		Session: &agent.Session{
			ID: id, PID: 4242, Prompt: "Carry on.", StatusText: "working; pid 4242 is busy",
			Created: noon.Add(-3 * time.Hour), Updated: at,
		},
		Workspace: &workspace.Workspace{
			Dir:      root,
			Own:      true,
			Checkout: git.Checkout{Top: root, GitDir: root + "/.git", Common: root + "/.git"},
		},
		Log: &agent.Activity{
			Path:         "/nowhere",
			LastProgress: at,
			Turn:         agent.Turn{Context: 61_000, Model: "claude-sonnet"},
			CompactsAt:   167_000,
		},
		Branch: &branch.Reading{Name: branchName, Base: "main", Tip: "4f2c1ab0", At: noon, Work: git.Work{Fork: "0a1b2c3d"}},
	}
}

func snapshot(rows ...*monitor.Row) *monitor.Snapshot {
	return &monitor.Snapshot{
		At:       noon,
		Rows:     rows,
		Ledger:   &ledger.Contents{},
		Handoffs: &monitor.Handoffs{},
		Daemon: daemon.Reading{
			State:         daemon.Up,
			DaemonInfo:    new(claude.Backend).DaemonInfo(),
			DaemonProcess: agent.DaemonProcess{Present: true, Alive: true, PID: 103, Version: "2.1.328"},
		},
	}
}

func fleet(t testing.TB) *monitor.Snapshot {
	asking := row(
		"7c5dcf5d",
		"auth-refresh",
		"shop",
		"fix/auth-refresh",
		monitor.NeedsYou,
		"approve Bash: npm publish",
		40*time.Second,
	)
	asking.Log.Path = transcript(
		t,
		"The token is refreshed one request too late.",
		"$ git log -3",
		"$ npm test",
		"That fixes it.",
		"$ npm run lint",
		"The suite passes, so I am publishing the patch release.",
		"$ npm publish",
	)
	asking.Log.Subagents = []agent.Subagent{
		{Type: "Explore", Description: "Find the callers", Model: "haiku", Finished: true, Written: noon.Add(-time.Hour)},
	}
	asking.Branch.Ahead = 2
	ready := row(
		"a1b2c3d4",
		"rate-limits",
		"api",
		"feat/limits",
		monitor.Ready,
		"pushed · in scope · merges cleanly",
		3*time.Minute,
	)
	ready.Record = &ledger.Record{Hop: 2}
	ready.Log.Path = "testdata/feature.jsonl" // what the stand-in writes for the scenario of that name
	ready.Phase, ready.Session.Result = agent.Done, "added a limiter for each client; docs not updated"
	ready.Branch.Ahead = 5
	ready.Branch.Files = []git.File{{Path: "limits.go", Added: 212, Deleted: 40}}
	landed := row("0ddf1a95", "old-flags", "api", "chore/flags", monitor.Landed, "in main as 4f2c1ab", 2*time.Hour)
	landed.Session.PID, landed.Session.StatusText = 0, "done; no process"
	landed.Phase, landed.Log = agent.Done, nil
	s := snapshot(
		asking,
		row(
			"b7e01c22",
			"flaky-import",
			"shop",
			"handoff/flaky-import",
			monitor.Stalled,
			"API retry 6, no answer for 3m",
			7*time.Minute,
		),
		ready,
		row("d0c5517e", "docs-site", "web", "docs/site", monitor.Working, "Bash: npm run build", 2*time.Second),
		landed,
	)
	s.Repos = []branch.RepoReading{
		{Main: "/home/u/shop", Remote: "origin", Base: "main", Asked: noon.Add(-12 * time.Second)},
	}
	s.Events = []monitor.Event{
		{
			Seq:    1,
			At:     noon.Add(-40 * time.Second),
			Kind:   monitor.EventVerdict,
			ID:     asking.ID,
			From:   "working",
			To:     "needs-you",
			Reason: asking.Reason,
		},
	}
	listing := func(name, title, next string, state monitor.HandoffState, age time.Duration) monitor.Listing {
		h := handoff.Handoff{
			Path:       "/home/u/shop/" + name,
			Format:     handoff.Notes,
			Title:      title,
			NextAction: next,
			Digest:     name,
		}
		return monitor.Listing{Found: handoff.Found{Handoff: h, Written: noon.Add(-age)}, Repo: "/home/u/shop", State: state}
	}
	refused := listing("docs/handoffs/mail.md", "Receipts by email", "", monitor.Refused, 5*time.Minute)
	refused.Refusals = refusal.List{
		{Line: 3, Cause: "hop 8 has reached the ceiling of 8", Repair: "review the chain"},
	}
	s.Handoffs.List = []monitor.Listing{
		refused,
		listing("HANDOFF.md", "Coupon totals", "Round once per order", monitor.Waiting, time.Hour),
	}
	return s
}

// seeded makes a property test repeatable, unless a seed was given on the command line.
func seeded(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
			t.Fatal(err)
		}
	}
}
