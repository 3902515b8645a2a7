package backends

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/agent/claude"
	"handoff-tui/internal/config"
	"handoff-tui/internal/proc"
)

func TestNeitherAgentGetsTheVariablesOfTheOthersSession(t *testing.T) {
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, "codex"), []byte("#!/bin/sh\nset >\"$HOME/env\"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	env := proc.Env{"HOME=" + home, "PATH=" + home, "CLAUDE_CODE_MESSAGING_TOKEN=a", "CODEX_THREAD_ID=b", "KEPT=c"}
	agents := For(config.Config{Env: env, Dir: home})

	if got := agents.Named("claude").(*claude.Backend).Env; got.Get("CODEX_THREAD_ID") != "" || got.Get("KEPT") == "" {
		t.Errorf("Claude Code gets %q", got)
	}
	if err := agents.Named("codex").(agent.Daemon).StartDaemon(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	got, _ := os.ReadFile(filepath.Join(home, "env"))
	if strings.Contains(string(got), "CLAUDE") || !strings.Contains(string(got), "KEPT") {
		t.Errorf("the daemon of Codex gets %s", got)
	}
}

func TestADocumentsModelGoesOnlyToTheAgentThatItIsMeantFor(t *testing.T) {
	agents := For(config.Config{})
	for model, want := range map[string]string{"opus": "claude", "a-gateways-own": "claude", "GPT-6": "codex"} {
		for _, backend := range agents {
			info := backend.Info()
			if given := agents.ModelFor(info, model) == model; given != (info.Name == want) {
				t.Errorf("%s is given to %s: %v", model, info.Name, given)
			}
		}
	}
}
