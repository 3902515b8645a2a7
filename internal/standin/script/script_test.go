package script

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestNext(t *testing.T) {
	home := t.TempDir()
	handoff := filepath.Join(home, "my notes.md")
	if err := os.WriteFile(handoff, []byte("SCENARIO:text, then SCENARIO:fail."), 0o600); err != nil {
		t.Fatal(err)
	}
	model := Message{Assistant: true}
	for name, c := range map[string]struct {
		messages []Message
		want     string
	}{
		"the last marker wins":          {[]Message{{Text: "SCENARIO:text"}, model, {Text: "SCENARIO:ask SCENARIO:needs"}}, "needs input:"},
		"a named file is read first":    {[]Message{{Text: "Read `" + handoff + "`."}}, "Read " + handoff},
		"and then it is followed":       {[]Message{{Text: "Read " + handoff}, model}, "failed: the schema"},
		"a message carries a script on": {[]Message{{Text: "SCENARIO:tick:5"}, model, {Text: "Go on."}}, "Step 1"},
		"an interruption ends it":       {[]Message{{Text: "SCENARIO:tick:5"}, model, {Text: Interrupted + "]"}, {Text: "No."}}, "Noted."},
		"a misspelt scenario fails":     {[]Message{{Text: "SCENARIO:txet"}}, "failed: there is no scenario named txet"},
	} {
		reply := Next(Conversation{Messages: c.messages, Home: home, Dir: home})
		if reply.Call != nil {
			reply.Text += reply.Call.Name + " " + reply.Call.Input.FilePath
		}
		if !strings.Contains(reply.Text, c.want) {
			t.Errorf("%s: got %q, want %q", name, reply.Text, c.want)
		}
	}
}

func TestAJobStaysInItsScope(t *testing.T) {
	for brief, want := range map[string]string{
		"no scope at all":               "notes/task.md",
		"edit only: api/, web/":         "api/task.md",
		"Edit only:\n- `web/limits.ts`": "web/limits.ts",
		"edit only: src/**/*.go.":       "src/task.go",
		"edit only: docs/**":            "docs/task.md",
		"edit only: ../outside":         "notes/task.md",
	} {
		if got := target(t.TempDir(), scope(brief), "task"); got != want {
			t.Errorf("%q: got %s, want %s", brief, got, want)
		}
	}
}
