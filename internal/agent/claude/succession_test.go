package claude

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"handoff-tui/internal/agent"
)

func TestASuccessorInheritsGrantsAndDenialsButNoOtherFlag(t *testing.T) {
	b := &Backend{CLI: CLI{Home: Home(t.TempDir())}}
	s := startedWith(t, b,
		"--name", "a", "--allowedTools", "Bash(go test:*)", "Read", "--disallowedTools=WebFetch", "--add-dir", "../x",
		"--permission-mode", "acceptEdits", "--model", "opus[1m]", "--autocompact", "300k", "--settings", "{}",
		"--resume", "abc", "--strict-mcp-config",
	)
	s.LaunchDir = "/src/shop"
	want := agent.Settings{Model: "opus[1m]", PermissionMode: "acceptEdits", Options: []string{
		"--autocompact=300k", "--allowedTools=Bash(go test:*)", "--allowedTools=Read", "--disallowedTools=WebFetch",
		"--add-dir=/src/x", "--strict-mcp-config",
	}}
	if got := b.Settings(s); !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestASuccessorKeepsTheUsersSettingsAndGetsOursAnew(t *testing.T) {
	b := &Backend{CLI: CLI{Home: Home(t.TempDir())}}
	const denies = `{"permissions":{"deny":["Bash(rm:*)"]}}`
	const guards = `{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"guard"}]}]}}`
	for given, want := range map[string]string{
		b.settings(agent.Launch{InPlace: true}): b.settings(agent.Launch{}),
		denies:                                  denies,
		guards:                                  guards,
		"ci/claude.json":                        "/src/shop/ci/claude.json",
	} {
		s := startedWith(t, b, "--settings", given)
		s.LaunchDir = "/src/shop"
		command := b.Command(agent.Launch{Options: b.Settings(s).Options})
		got := slices.DeleteFunc(command, func(arg string) bool { return !strings.HasPrefix(arg, "--settings") })
		if !slices.Equal(got, []string{"--settings=" + want}) {
			t.Errorf("%s was followed by %q", given, got)
		}
	}
}

func TestAnInteractiveSessionsSettingsAreTheLastInItsLog(t *testing.T) {
	const log = `{"type":"attachment","attachment":{"type":"model","identity":{"modelId":"claude-opus-4-6[1m]"}}}
{"type":"user","permissionMode":"plan","message":{"content":"Go"}}
{"type":"permission-mode","permissionMode":"acceptEdits"}
{"type":"assistant","message":{"model":"claude-opus-4-6","content":[{"input":{"permissionMode":"x"}}]}}
`
	path := filepath.Join(t.TempDir(), "abc.jsonl")
	if err := os.WriteFile(path, []byte(log), 0o600); err != nil {
		t.Fatal(err)
	}
	b := &Backend{}
	s := &Session{Job: &Job{SessionID: "abc", TranscriptHint: path}, Interactive: true}
	if got := b.Settings(s.Neutral(b)); got.Model != "claude-opus-4-6[1m]" || got.PermissionMode != "acceptEdits" {
		t.Errorf("got %q", got)
	}
}
