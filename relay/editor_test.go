package relay

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"handoff-tui/internal/config"
	"handoff-tui/internal/debuglog"
	"handoff-tui/internal/git"
	"handoff-tui/internal/patch"
	"handoff-tui/internal/proc"
	"handoff-tui/monitor"
	"handoff-tui/monitor/workspace"
)

func TestEachEditorGetsTheLineInItsOwnWay(t *testing.T) {
	for command, want := range map[string]string{
		"vi":                    "+7 /a",
		"/usr/bin/nvim -u NONE": "+7 /a",
		"emacsclient -t":        "+7 /a",
		"code --wait":           "--goto /a:7",
		`"/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code" -w`: "--goto /a:7",
		`'/opt/Zed Preview/zed'`: "/a:7",
		"env X=1 hx":             "/a:7",
		"goland.sh":              "--line 7 /a",
		"open -t":                "/a",
	} {
		if got := strings.Join(lineArguments(command, "/a", 7), " "); got != want {
			t.Errorf("%s gets %q, not %q", command, got, want)
		}
	}
}

func TestAPathIsNeitherAnOptionNorShellCode(t *testing.T) {
	dir := t.TempDir()
	l := &patch.Line{Kind: patch.Added, New: 1}
	f := &patch.File{Path: "-c $(touch ran)", Hunks: []patch.Hunk{{Lines: []*patch.Line{l}}}}
	path := filepath.Join(dir, f.Path)
	cfg := config.Config{Env: proc.Env{`EDITOR=printf '%s\n'`}}
	r := &monitor.Row{Workspace: &workspace.Workspace{Own: true, Checkout: git.Checkout{Top: dir}}}
	if _, err := LineEditor(cfg, r, f, l); err == nil {
		t.Error("a file that is not there was opened")
	}
	if err := os.WriteFile(path, []byte("text\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	editor, err := LineEditor(cfg, r, f, l)
	if err != nil {
		t.Fatal(err)
	}
	if out, err := editor.Output(); string(out) != "+1\n"+path+"\n" {
		t.Errorf("the editor got %q, %v", out, err)
	}
	cfg.ReadOnly = true
	if _, err := LineEditor(cfg, r, f, l); !errors.Is(err, ErrReadOnly) {
		t.Errorf("under --read-only the error is %v", err)
	}
}

func TestTheEditorIsInTheDebugLog(t *testing.T) {
	defer slog.SetDefault(slog.Default())
	path, err := debuglog.Start(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	Editor(config.Config{Env: proc.Env{"EDITOR=nano -w"}}, "/srv/notes.md")
	if log, _ := os.ReadFile(path); !strings.Contains(string(log), `command="nano -w" arguments=/srv/notes.md`) {
		t.Errorf("the log has %s", log)
	}
}
