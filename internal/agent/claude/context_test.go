package claude

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/proc"
)

// startedWith makes a job that has these flags.
func startedWith(t *testing.T, b *Backend, flags ...string) *agent.Session {
	job, err := json.Marshal(map[string][]string{"respawnFlags": flags})
	dir := b.Home.Path("jobs", "abc")
	if err := errors.Join(err, os.MkdirAll(dir, 0o700), os.WriteFile(dir+"/state.json", job, 0o600)); err != nil {
		t.Fatal(err)
	}
	return &agent.Session{ID: "abc", LaunchDir: dir}
}

func TestThePointOfCompaction(t *testing.T) {
	const current, older = "claude-opus-5-6", "claude-opus-4-6"
	const askedForLarge = `{"attachment":{"type":"model","identity":{"modelId":"claude-opus-4-6[1m]"}}}`
	for name, c := range map[string]struct {
		turn           agent.Turn
		head, settings string
		flags, env     []string
		want           int
	}{
		"no answer yet":         {want: 0},
		"a current model":       {turn: agent.Turn{Model: current}, want: 367_000},
		"an older model":        {turn: agent.Turn{Model: older}, want: 167_000},
		"an unknown model":      {turn: agent.Turn{Model: "gateway-large"}, want: 167_000},
		"past the small window": {turn: agent.Turn{Model: "gateway-large", Context: 210_000}, want: 367_000},
		"[1m] in the tail":      {turn: agent.Turn{Model: older, ModelID: older + "[1m]"}, want: 367_000},
		"[1m] at the start":     {turn: agent.Turn{Model: older}, head: askedForLarge, want: 367_000},
		"[1m] for another":      {turn: agent.Turn{Model: "claude-haiku-4-5"}, head: askedForLarge, want: 167_000},
		"the flag":              {turn: agent.Turn{Model: current}, flags: []string{"--autocompact", "300k"}, want: 267_000},
		"the setting":           {turn: agent.Turn{Model: current}, settings: `{"autoCompactWindow":150000}`, want: 117_000},
		"more than the model's": {turn: agent.Turn{Model: older}, settings: `{"autoCompactWindow":900000}`, want: 167_000},
		"less than is allowed":  {turn: agent.Turn{Model: current}, env: []string{windowVariable + "=5"}, want: 67_000},
		"a lower percentage":    {turn: agent.Turn{Model: current}, env: []string{percentVariable + "=50"}, want: 190_000},
		"a due compaction":      {turn: agent.Turn{Model: current, CompactedAt: 400_000}, want: 367_000},
		"an early compaction":   {turn: agent.Turn{Model: current, CompactedAt: 170_000}, want: 170_000},
		"the variable before the flag": {
			turn: agent.Turn{Model: current}, flags: []string{"--autocompact=300k"},
			settings: `{"env":{"` + windowVariable + `":"120000"}}`, want: 87_000,
		},
	} {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			log := &agent.Activity{Path: filepath.Join(home, "log.jsonl"), Turn: c.turn}
			for path, content := range map[string]string{log.Path: c.head, home + "/settings.json": c.settings} {
				if err := os.WriteFile(path, []byte(content+"\n"), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			b := &Backend{CLI: CLI{Home: Home(home), Env: proc.Env(c.env)}}
			if got := b.CompactsAt(startedWith(t, b, c.flags...), log); got != c.want {
				t.Errorf("got %d, want %d", got, c.want)
			}
		})
	}
}
