package claude

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"handoff-tui/internal/agent"
)

func TestASuccessorInheritsGrantsAndDenialsButNoOtherFlag(t *testing.T) {
	b := &Backend{CLI: CLI{Home: Home(t.TempDir())}}
	s := startedWith(t, b,
		"--name", "a", "--allowedTools", "Bash(go test:*)", "Read", "--disallowedTools=WebFetch", "--add-dir", "../x",
		"--permission-mode", "acceptEdits", "--model", "opus[1m]", "--autocompact", "300k", "--settings", "{}",
	)
	want := agent.Settings{Model: "opus[1m]", PermissionMode: "acceptEdits", Options: []string{
		"--autocompact=300k", "--allowedTools=Bash(go test:*)", "--allowedTools=Read", "--disallowedTools=WebFetch",
	}}
	if got := b.Settings(s); !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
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
