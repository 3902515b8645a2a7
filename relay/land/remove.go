package land

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/git"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/proc"
	"handoff-tui/monitor"
)

// largeIndex is the size of an index, some 5,000 files, from which deleting a worktree keeps the user waiting.
const largeIndex = 512 << 10

// removeWorktree never forces, and has no other way when the worktree is not clean.
func (t *teardown) removeWorktree(ctx context.Context) (notes []string, err error) {
	if t.tree != "" {
		if err := t.undisturbed(ctx); err != nil {
			return nil, err
		}
	}
	for _, h := range t.handoffs {
		if err := h.keep(); err != nil {
			return notes, err
		}
		notes = append(notes, say("a handoff that was not launched yet is now %s", h.to))
	}
	if err := ctx.Err(); err != nil {
		return notes, err
	}
	ctx = context.WithoutCancel(ctx)
	if t.tree != "" && filestamp.Of(filepath.Join(t.repo.GitDir, "index")).Size >= largeIndex {
		if err := t.clean(ctx); err != nil {
			return notes, err
		}
		t.setAside()
	}
	unlocked := (t.tree == "" || t.repo.Locked()) && t.git.Do(ctx, "worktree", "unlock", t.worktree) == nil
	if err = t.git.Do(ctx, "-c", "status.showUntrackedFiles=normal", "worktree", "remove", t.worktree); err == nil {
		return notes, nil
	}
	if unlocked {
		_ = t.git.Do(ctx, "worktree", "lock", t.worktree)
	}
	if filestamp.Of(t.tree).Exists() {
		if dirty := t.clean(ctx); dirty != nil { // git's own message would advise --force
			err = dirty
		}
	}
	return notes, err
}

// undisturbed looks at the sessions and at HEAD once more, since the gates may have taken long.
func (t *teardown) undisturbed(ctx context.Context) error {
	now := monitor.Look(ctx, t.cfg, monitor.Want{})
	if row := now.Row(t.row.ID); now.Registry.Err != nil || row != nil && (row.Live() || row.Heir != "") {
		return errors.New("a session may be at work there again")
	}
	if err := refused(t.neighbours(now)); err != nil {
		return err
	}
	branch, tip, err := head(ctx, t.tree)
	if err == nil && (branch != t.branch || tip != t.tip || t.repo.Operation() != "") {
		err = fmt.Errorf("HEAD has been moved in %s", t.tree)
	}
	return err
}

func (t *teardown) clean(ctx context.Context) error {
	status, err := git.Dir(t.tree).Status(ctx)
	if len(status.Dirty) > 0 {
		err = errors.New(say("%s now has the uncommitted %s: commit or remove that", t.tree, several(status.Dirty)))
	}
	return err
}

// setAside moves a clean worktree into the repository's own folder, where a process that outlives us deletes it with
// whatever an earlier one has left. If it cannot be moved, git deletes it in place.
func (t *teardown) setAside() {
	trash := filepath.Join(t.repo.Common, "handoff-tui", "trash")
	rm := t.cfg.Env.Find("rm")
	if rm == "" || os.MkdirAll(trash, 0o700) != nil || os.Rename(t.tree, filepath.Join(trash, ledger.NewKey())) != nil {
		return
	}
	entries, _ := os.ReadDir(trash)
	args := []string{"-rf", "--"}
	for _, entry := range entries {
		args = append(args, filepath.Join(trash, entry.Name()))
	}
	_ = proc.Detach(proc.Command{Path: rm, Args: args, Dir: "/"}) // the next one takes what this one leaves
}
