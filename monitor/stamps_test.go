package monitor

import (
	"path/filepath"
	"slices"
	"testing"
)

func TestAListingAsksGitOnlyAboutAWorktreeThatHasChanged(t *testing.T) {
	w := newWorld(t)
	j := w.pushed("work")
	counted := spy(filepath.Join(w.Home, "status"))
	w.git(`case "$*" in *" status "*) echo $$ >>"` + string(counted) + `.calls";; esac`)
	statuses := func() int { return len(counted.calls()) }
	w.Until("a listing runs no git status", func() bool {
		before := statuses()
		w.look()
		return statuses() == before
	})

	before := statuses()
	if _, _, err := ReadRow(t.Context(), w.cfg, j.id); err != nil || statuses() == before {
		t.Errorf("an action has not asked git (%v)", err)
	}
	w.Git(w.Repo, "update-ref", "refs/heads/work", "main") // none of the worktree's own files changes
	if dirty := w.look().Row(j.id).Branch.Dirty; len(dirty) == 0 {
		t.Error("the files of the commits that the branch has lost are not listed")
	}
	w.Write(filepath.Join(j.Cwd, "new.txt"), "")
	if dirty := w.look().Row(j.id).Branch.Dirty; !slices.Contains(dirty, "new.txt") {
		t.Errorf("it lists %v", dirty)
	}
}
