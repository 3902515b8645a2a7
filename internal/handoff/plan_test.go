package handoff_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"handoff-tui/internal/handoff"
	"handoff-tui/internal/refusal"
)

func TestPlanIsRead(t *testing.T) {
	p, found := handoff.ParsePlan(fixture(t, "plan"))
	want := handoff.Assignment{ID: "A3", Wave: 2, DependsOn: []string{"A1", "A2"}, Scope: handoff.Scope{Declared: true,
		Paths: []string{"e2e/"}},
		ScopeText: "`e2e/`", Model: "opus", Brief: "Cover both halves", Evidence: "`go test ./...`", Line: 15}
	if !isClean(found) || len(p.Assignments) != 3 {
		t.Fatalf("%+v %v", p, found)
	}
	keepsCells := p.Assignments[0].Evidence == "`go test ./api | tail`" && p.Assignments[1].Model == ""
	readsRows := keepsCells && reflect.DeepEqual(p.Assignments[2], want)
	readsOwner := p.Owner == "A3" && p.Check == "go test ./..."
	readsPolish := p.CodePolish && !p.ContextPolish
	readsOutcome := p.Outcome == "# Rate limits\n\nLimit each key to 100 calls a minute."
	if !readsRows || !readsOwner || !readsPolish || !readsOutcome {
		t.Errorf("%+v %v", p, found)
	}
	if p, found = handoff.ParsePlan(strings.Replace(fixture(t, "plan"), "`A3` — `go test ./...`",
		"`parent` — it sees it all", 1)); p.Owner != "" ||
		p.Check != "" || !isClean(found) {
		t.Errorf("the orchestrator as owner: %+v %v", p, found)
	}
	research := "## Orchestration\n\nAgent | Wave | Scope | Brief\n-|-|-|-\nR1 | 1 | api/ | Map it\n" +
		"R2 | 1 | api/ | Time it\n"
	p, found = handoff.ParsePlan(research)
	if !isClean(found) || len(p.Assignments) != 2 || !p.Assignments[1].Research {
		t.Errorf("research alone: %+v %v", p, found)
	}
}

func isClean(found refusal.Findings) bool { return len(found.Refusals)+len(found.Warnings) == 0 }

func TestPlanRefusals(t *testing.T) {
	rows := func(letter string, from, to int) (text string) {
		for n := from; n <= to; n++ {
			text += fmt.Sprintf("| %s%d | 1 | none | p%d/ | | Do it | |\n", letter, n, n)
		}
		return text + "| `A3` | `2`"
	}
	for _, c := range []struct{ old, with, cause string }{
		{"| `A3` | `2`", rows("A", 4, 9), "more than eight"},
		{"| `A3` | `2`", rows("R", 1, 4), "more than three"},
		{"| `A3` | `2`", rows("A", 1, 1), "A1 is already on line 13"},
		{"| `A3` | `2`", rows("B", 1, 1), "not an agent's id"},
		{"`A1`, `A2`", "`A7`", "A7, which is not in the table"},
		{"`2` | `A1`, `A2`", "`1` | `A1`", "not in an earlier wave"},
		{"`2` | `A1`", "soon | `A1`", "no wave"},
		{"`web/limits.ts`", "`api/limits.go`", "overlap"},
		{"`web/limits.ts`", "`**/*.go`", "overlap"},
		{"`web/limits.ts`", "the web client", "unchecked"},
		{"Show the limit", "", "no brief"},
		{"- Validation owner", "- Reviewer", "no validation owner"},
		{"owner: `A3`", "owner: `A1` and `A3`", "more than one"},
		{"owner: `A3`", "owner: `A5`", "A5 is not in the table"},
		{"- Code polish", "- Validation owner: `A1`\n- Code polish", "second validation owner"},
		{"## Claude Handoff", "## Details", "no plan"},
	} {
		_, found := handoff.ParsePlan(strings.Replace(fixture(t, "plan"), c.old, c.with, 1))
		all := slices.Concat(found.Refusals, found.Warnings)
		warns := len(found.Warnings) > 0
		if len(all) != 1 || !strings.Contains(all[0].Cause, c.cause) || warns != (c.cause == "unchecked") {
			t.Errorf("want %q, got %v", c.cause, found)
		}
	}
}

func TestResultAsModelsWriteIt(t *testing.T) {
	want := handoff.Result{Summary: "Added it.", Verification: "go test passed", Files: []string{"api/a.go",
		"Makefile"}}
	for _, text := range []string{
		"status: completed\nsummary: Added it.\nchanged files: api/a.go, Makefile\nverification: go test passed\n" +
			"residual risks: none\nblockers: none\nresult: done",
		"All set.\n\n- **Status:** `completed`\n- **Summary**: Added it.\n- **Changed files:**\n" +
			"  - `api/a.go` — the route\n  - `Makefile` (new)\n" +
			"- **Verification:** go test passed\n- **Residual risks:** None.\n- **Blockers:** None\n\nAnything else?",
		"## Status\n✅ Completed\n## Summary\nAdded it.\n## Files changed\n1. api/a.go: the route\n2. Makefile\n" +
			"## Verification\n```\ngo test passed\n```\n" +
			"## Residual risks\nNone\n## Blockers\nNone\n",
		"```json\n" + `{"status": "completed", "summary": "Added it.", "changed_files": ["api/a.go", "Makefile"],` +
			"\n" + `"verification": "go test passed", "residualRisks": [], "blockers": null}` + "\n```",
		"| Field | Value |\n|-|-|\n| status | completed |\n| summary | Added it. |\n" +
			"| changed files | api/a.go, Makefile |\n" +
			"| verification | go test passed |\n| residual risks | none |\n| blockers | none |",
	} {
		if got, missing := handoff.ParseResult(text); !reflect.DeepEqual(got, want) || missing != nil {
			t.Errorf("%s\ngave %+v, missing %v", text, got, missing)
		}
	}
	got, missing := handoff.ParseResult("status: blocked\nblockers: no key\n  and no network\n")
	if !got.Blocked || got.Blockers != "no key\nand no network" ||
		!slices.Equal(missing, []string{"summary", "changed files", "verification", "residual risks"}) {
		t.Errorf("%+v, missing %v", got, missing)
	}
	if _, missing := handoff.ParseResult("status: nearly there"); missing[0] != "status" {
		t.Errorf("an unknown status passed: %v", missing)
	}
}

func TestGlobsOverlapWhereOneFileFitsBoth(t *testing.T) {
	const table = "## Claude Handoff\n\n- Validation owner: `A1`\n\n" +
		"| Agent | Wave | Depends on | Scope | Implementation brief |\n|---|---|---|---|---|\n" +
		"| A1 | 1 | none | `src/*.ts` | One |\n| A2 | 1 | none | `OTHER` | Two |\n"
	for other, want := range map[string]bool{"src/a*": true, "src/*.go": false, "lib/a*": false} {
		_, found := handoff.ParsePlan(strings.Replace(table, "OTHER", other, 1))
		if refused := len(found.Refusals) > 0; refused != want {
			t.Errorf("src/*.ts and %s: %v", other, found)
		}
	}
}
