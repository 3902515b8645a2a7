package land

import (
	"context"
	"time"

	"handoff-tui/internal/config"
	"handoff-tui/internal/git"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/text"
	"handoff-tui/monitor"
)

// pushTimeout keeps a remote that hangs from holding up every landing.
const pushTimeout = 2 * time.Minute

// PushFor pushes the branch of a successor that cannot, and reports whether that was needed. It waits for a landing,
// which may delete the branch. After a rebase it overwrites only commits that the branch itself has had. Git runs in
// the main checkout, so no hook that a sandboxed session has written is run.
func PushFor(ctx context.Context, cfg config.Config, id string) (pushed bool, err error) {
	rows := &monitor.RowReader{Config: cfg}
	row, _, err := rows.Read(ctx, id)
	if err != nil {
		return false, err
	}
	unlock, err := lock(ctx, cfg, row.Workspace.Checkout, &journal{})
	if err != nil {
		return false, err
	}
	defer unlock()
	w, err := find(ctx, rows, id, "")
	if err != nil || !w.snapshot.NeedsPush(w.row) {
		return false, err
	}
	carried, err := w.carriedIn(ctx, w.row.Branch.Work)
	if err != nil {
		return false, err
	}
	if len(carried) > 0 {
		return false, refusal.New("its commits hold your carried "+text.Several(carried), "land it yourself")
	}
	ctx, cancel := context.WithTimeout(ctx, pushTimeout)
	defer cancel()
	if w.push(ctx, w.branch, w.tip) == nil {
		return true, nil
	}
	return true, w.push(ctx, w.branch, git.Heads+w.branch, "--force-with-lease", "--force-if-includes")
}
