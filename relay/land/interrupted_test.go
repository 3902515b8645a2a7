package land

import (
	"path/filepath"
	"testing"

	"handoff-tui/internal/git"
	"handoff-tui/monitor"
	"handoff-tui/monitor/workspace"
)

func TestARowIsReadAgainIfAnOrphanedRebaseMayJustHaveEnded(t *testing.T) {
	checkout := git.Checkout{Top: t.TempDir(), GitDir: t.TempDir(), Common: t.TempDir()}
	row := &monitor.Row{Workspace: &workspace.Workspace{Checkout: checkout, Own: true}}
	if awaitOrphanedGit(t.Context(), row) {
		t.Error("it is read again, though no rebase of ours has begun")
	}
	if err := (&marker{path: filepath.Join(checkout.GitDir, rebaseMarker)}).write(); err != nil {
		t.Fatal(err)
	}
	if !awaitOrphanedGit(t.Context(), row) {
		t.Error("the tip from before the end of the rebase is believed")
	}
}
