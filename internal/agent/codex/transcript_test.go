package codex

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"handoff-tui/internal/agent"
)

const sample = "testdata/rollout.jsonl"

func readSample(t *testing.T, depth agent.Depth) *agent.Transcript {
	t.Helper()
	log := &agent.Transcript{Path: sample, Decode: new(Backend).Decode, Depth: depth}
	if _, err := log.Advance(math.MaxInt64); err != nil {
		t.Fatal(err)
	}
	return log
}

func TestALogShowsItemsAndNotScripts(t *testing.T) {
	want := []string{
		"Add a limiter",
		"Shell: git status → clean",
		`Shell: grep -n "tools.x(" api → 2 lines`,
		"Edit: api/limit.go",
		"Shell: go test ./api → failed: FAIL",
		"Shell: go test ./web → ok",
		"Shell: git commit -m Limit → failed: fatal: index.lock: Read-only file system",
		"db.query: sql: select 1 → rows: 1",
		"the context was compacted",
		"Shell: sleep 30 → failed: no result",
		"Out of usage.",
		"Shell: make serve → failed: ",
	}
	for _, depth := range []agent.Depth{agent.Steps, agent.Short, agent.Full} {
		var got []string
		for _, e := range readSample(t, depth).Entries {
			got = append(got, e.Brief())
		}
		if !slices.Equal(got, want) {
			t.Errorf("at depth %d it reads:\n%s", depth, strings.Join(got, "\n"))
		}
	}
}

func TestAnEntryOpensToItsDiffOrItsOutput(t *testing.T) {
	entries := readSample(t, agent.Short).Entries
	if d := entries[3].Detail; d.Added != 2 || d.Removed != 1 {
		t.Errorf("the edit is +%d −%d", d.Added, d.Removed)
	}
	for i, want := range map[int]string{2: "api/b.go:2", 3: "+newer", 4: "got 11", 5: "ok", 6: "Read-only"} {
		e, err := agent.Expand(sample, new(Backend).Decode, entries[i])
		if err != nil || len(e.Detail.Parts) != 1 || !strings.Contains(e.Detail.Parts[0].Text, want) {
			t.Errorf("%s opens to %+v, %v", e.Step(), e.Detail.Parts, err)
		}
	}
}

func TestTheTurnHasItsContextItsLimitAndItsSettings(t *testing.T) {
	b := &Backend{home: Home(t.TempDir())}
	a := readSample(t, agent.Steps).Activity()
	if a.Context != 15600 || !a.TurnOver || a.Last.Kind != agent.APIError ||
		!a.LimitResetsAt.Equal(time.Unix(1799090000, 0)) {
		t.Errorf("the activity is %+v", a)
	}
	if got := b.CompactsAt(nil, a); got <= 240_000 || got > 246_000 { // between what it did and did not compact at
		t.Errorf("it compacts at %d", got)
	}
	write(t, b.home.Path("config.toml"), "model_auto_compact_token_limit = 90000\n")
	if got := b.CompactsAt(nil, a); got != 90_000 {
		t.Errorf("with the user's limit it compacts at %d", got)
	}
	if got := b.NewMeter(sample)(); got != (agent.Usage{Input: 22500, Cached: 24000, Output: 300}) {
		t.Errorf("it has used %+v", got)
	}
	got := b.Settings(&agent.Session{State: state{rollout: sample}})
	if got.Model != "gpt-6.3-astra" || got.PermissionMode != "workspace-write,on-request" {
		t.Errorf("its settings are %+v", got)
	}
	if turn, _ := readLastTurn(sample); turn.ending != limited || turn.id != "turn-1" {
		t.Errorf("a command that ended late has made the turn %+v", turn)
	}
}

func TestNoScriptBreaksTheDecoder(t *testing.T) {
	pieces := []string{
		"tools.exec_command(", "tools.apply_patch(", "{cmd:", `"`, "'", "`", `\`, ")", "}", "\n", "x",
		`"*** Add File: a"`, `"*** Move to: b"`, "\x1b[2J",
	}
	rapid.Check(t, func(t *rapid.T) {
		for _, c := range callsIn(strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "script"), "")) {
			if c.entry("").Tool == "" {
				t.Fatalf("%+v has no tool", c)
			}
		}
	})
}

func TestAPlanShowsItsStepAndASearchThatFindsNothingHasNotFailed(t *testing.T) {
	log := &agent.Transcript{}
	const script = `tools.update_plan({plan: [{step: "A", status: "completed"}, {status: "in_progress", step: "Test"}]})`
	addCalls(log, time.Time{}, gjson.Parse(fmt.Sprintf(`{"name": "exec", "call_id": "1", "input": %q}`, script)))
	new(
		Backend,
	).addItem(
		log,
		time.Time{},
		gjson.Parse(`{"type": "CommandExecution", "command": ["rg", "x"], "status": "failed",
		"exit_code": 1, "parsed_cmd": [{"type": "search"}]}`),
	)
	if got := log.Entries[0].Brief() + "; " + log.Entries[1].Brief(); got != "Plan: Test; Shell: rg x → no matches" {
		t.Error(got)
	}
}
