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
	user := func(text string) Message { return Message{Text: text} }
	check := func(name, want string, messages ...Message) {
		t.Helper()
		reply := Next(Conversation{Messages: messages, Home: home, Dir: home})
		for _, call := range reply.Calls {
			reply.Text += call.Name + " " + call.Input.FilePath
		}
		if !strings.Contains(reply.Text, want) {
			t.Errorf("%s: got %q, want %q", name, reply.Text, want)
		}
	}
	ticking := user("SCENARIO:tick:5")
	check("the last marker wins", "needs input:", user("SCENARIO:text"), model, user("SCENARIO:ask SCENARIO:needs"))
	check("a named file is read first", "Read "+handoff, user("Read `"+handoff+"`."))
	check("and then it is followed", "failed: the schema", user("Read "+handoff), model)
	check("a message carries a script on", "Step 1", ticking, model, user("Go on."))
	check("an interruption ends it", "Noted.", ticking, model, user(Interrupted+"]"), user("No."))
	check("a misspelt scenario fails", "failed: there is no scenario named txet", user("SCENARIO:txet"))

	summary := func(messages ...Message) Message { return user(Summary(Conversation{Messages: messages})) }
	check("a summary keeps the step", "Step 3", summary(ticking, model, model), model)
	check("a summary spares a second reading", "failed: the schema", summary(user("Read "+handoff), model))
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
