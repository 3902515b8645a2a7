package land

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"handoff-tui/internal/files"
	"handoff-tui/internal/git"
	"handoff-tui/internal/text"
	"handoff-tui/monitor"
)

// rebaseMarker is in a worktree's git folder while we rebase its branch.
const rebaseMarker = "handoff-tui-rebase.json"

// awaitOrphanedGit waits for a rebase of ours that is still running in a row's worktree. It reports whether the row may
// be out of date, as it also is if that rebase has ended by itself since the row was read.
func awaitOrphanedGit(ctx context.Context, r *monitor.Row) bool {
	top := r.Workspace.Worktree()
	if top == "" || readMarker(r.Workspace.Checkout, rebaseMarker) == nil {
		return false
	}
	awaitGit(ctx, top)
	return true
}

// noticeInterruption tells a rebase of ours that was cut off from one that the successor or the user has begun. The
// work is then as it was before, and the files that the rebase writes do not count as uncommitted.
func (w *work) noticeInterruption(ctx context.Context) error {
	m := readMarker(w.repo, rebaseMarker)
	if m == nil || !m.cutOff(w) {
		return nil
	}
	w.interrupted = m
	w.branch = m.Branch
	w.tip = m.From
	written, err := w.written(ctx, m.To)
	w.dirty = without(w.dirty, written)
	return err
}

func (m *marker) cutOff(w *work) bool {
	// Git writes each of these as it goes, so one that is missing contradicts nothing.
	allows := func(file, commit string) bool {
		data, _ := os.ReadFile(filepath.Join(w.repo.GitDir, file))
		return len(data) == 0 || strings.TrimSpace(string(data)) == commit
	}
	switch w.repo.Operation() {
	case "rebase":
		return allows("rebase-merge/orig-head", m.From) && allows("rebase-merge/onto", m.To)
	case "merge":
		return w.head.commit == m.From && allows("MERGE_HEAD", m.To)
	case "":
		return w.head.commit == m.From && files.Exists(filepath.Join(w.repo.GitDir, "index.lock"))
	}
	return false
}

func (w *work) interruptionSteps() []step {
	if w.interrupted == nil {
		return nil
	}
	return []step{
		{
			text: text.Safef("Undo the rebase that an interrupted landing left, and keep its files under %s",
				git.RecoveryRefs(w.row.ID)),
			do: func(ctx context.Context) error { return w.undoInterruption(context.WithoutCancel(ctx)) },
		},
	}
}

func (w *work) undoInterruption(ctx context.Context) error {
	m, dir := w.interrupted, git.Dir(w.tree)
	m.clearLocks(w.repo)
	state, err := w.repo.CommitFiles(ctx, "The worktree as an interrupted landing left it")
	if err != nil {
		return err
	}
	if err := w.save(ctx, state); err != nil {
		return err
	}
	// Having the index hold every file lets the checkout remove those that the rebase had just added.
	commands := [][]string{{"read-tree", state}, {"checkout", "--quiet", "--force", "--detach", m.From}}
	if m.Branch != "" {
		commands[1] = []string{"checkout", "--quiet", "--force", "-B", m.Branch, m.From}
	}
	if op := w.repo.Operation(); op != "" {
		commands = append([][]string{{op, "--quit"}}, commands...)
	}
	for _, args := range commands {
		if err := dir.Do(ctx, safeGitArgs(append([]string{"-c", "core.hooksPath=/dev/null"}, args...)...)...); err != nil {
			return err
		}
	}
	m.remove()
	return syncSubmodules(ctx, w.tree)
}
