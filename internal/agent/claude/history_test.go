package claude

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestTranscriptsLeaveOutANeighbourWithALongerName(t *testing.T) {
	root := t.TempDir()
	b := &Backend{CLI: CLI{Home: Home(filepath.Join(root, "config"))}}
	app, long := filepath.Join(root, "app-one"), strings.Repeat("x", 200)
	related := map[string]bool{
		root: true, app: true, app + "/web": true, app + "/.claude/worktrees/work": true, app + "/" + long: true,
		root + "/app": false, app + "-api": false,
	}
	for dir := range related {
		project := projectSlug(dir)
		if len(project) > 200 {
			project = project[:200] + "-1a2b3c"
		}
		transcript := b.Home.Path("projects", project, filepath.Base(dir)+".jsonl")
		if err := errors.Join(
			os.MkdirAll(dir, 0o755), os.MkdirAll(filepath.Dir(transcript), 0o755), os.WriteFile(transcript, nil, 0o644),
		); err != nil {
			t.Fatal(err)
		}
	}
	found := b.Transcripts(app)
	for dir, want := range related {
		ofDir := func(path string) bool { return filepath.Base(path) == filepath.Base(dir)+".jsonl" }
		if slices.ContainsFunc(found, ofDir) != want {
			t.Errorf("the session in %s is listed: %v", dir, !want)
		}
	}
}
