package claude

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/creack/pty"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/files"
	"handoff-tui/internal/proc"
)

// On macOS a child cannot exit with output unread. Here one that has more to write than a pty holds stands in for that.
func TestWhatFollowsTheEndOfAnAttachIsStillRead(t *testing.T) {
	dir := t.TempDir()
	const script = "trap '' TERM; printf '" + agentView + "'; head -c 200000 /dev/zero; touch finished"
	// The arguments are "attach" and the id, so a shell runs the file of that name.
	if err := os.WriteFile(filepath.Join(dir, "attach"), []byte(script), 0o600); err != nil {
		t.Fatal(err)
	}
	outer, terminal, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer outer.Close()
	defer terminal.Close()
	b := &Backend{CLI: CLI{Program: "sh", Env: proc.Env{"PATH=" + os.Getenv("PATH")}}}
	if err := b.Attach(t.Context(), &agent.Session{ID: "a0000001", LaunchDir: dir}, terminal, io.Discard); err != nil {
		t.Fatal(err)
	}
	if !files.Exists(filepath.Join(dir, "finished")) {
		t.Error("the child was left blocked on its terminal")
	}
}
