package tui

import (
	"context"
	"fmt"
	"os/exec"

	"handoff-tui/internal/git"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/patch"
	"handoff-tui/monitor"
	"handoff-tui/monitor/branch"
	"handoff-tui/relay"
	"handoff-tui/relay/review"
)

// reviewClient is the part of the client that the Changes pane uses.
type reviewClient interface {
	Changes(ctx context.Context, r *monitor.Row) (branch.Changes, error)
	CommitDiff(ctx context.Context, r *monitor.Row, commit git.Logged) (*patch.Diff, error)

	ChangesSeen(r *monitor.Row) patch.Seen
	MarkChangesSeen(ctx context.Context, r *monitor.Row, whole *patch.Diff, shown patch.Shown) error

	Comments(r *monitor.Row) ([]ledger.Comment, error)
	SaveComment(r *monitor.Row, c ledger.Comment) error
	DeleteComment(r *monitor.Row, c ledger.Comment) error
	SendComments(ctx context.Context, r *monitor.Row, whole *patch.Diff) (review.Receipt, error)

	EditWorktree(r *monitor.Row) error
	EditLine(r *monitor.Row, f *patch.File, l *patch.Line) error
}

func (localClient) Changes(ctx context.Context, r *monitor.Row) (branch.Changes, error) {
	return branch.ReadChanges(ctx, r.Subject(), r.Branch)
}

func (localClient) CommitDiff(ctx context.Context, r *monitor.Row, commit git.Logged) (*patch.Diff, error) {
	return branch.ReadCommit(ctx, r.Subject(), r.Branch, commit)
}

func (c localClient) ChangesSeen(r *monitor.Row) patch.Seen {
	seen, _ := review.Of(c.cfg(), r).Seen() // if it cannot be read, all is new
	return seen
}

func (c localClient) MarkChangesSeen(ctx context.Context, r *monitor.Row, whole *patch.Diff, shown patch.Shown) error {
	return review.Of(c.cfg(), r).MarkSeen(ctx, whole, shown)
}

func (c localClient) Comments(r *monitor.Row) ([]ledger.Comment, error) {
	return review.Of(c.cfg(), r).Comments()
}

func (c localClient) SaveComment(r *monitor.Row, comment ledger.Comment) error {
	return review.Of(c.cfg(), r).Save(comment)
}

func (c localClient) DeleteComment(r *monitor.Row, comment ledger.Comment) error {
	return review.Of(c.cfg(), r).Delete(comment)
}

func (c localClient) SendComments(ctx context.Context, r *monitor.Row, whole *patch.Diff) (review.Receipt, error) {
	return review.Of(c.cfg(), r).Send(ctx, whole)
}

func (c localClient) EditWorktree(r *monitor.Row) error {
	return runPrepared(relay.WorktreeEditor(c.cfg(), r))
}

func (c localClient) EditLine(r *monitor.Row, f *patch.File, l *patch.Line) error {
	return runPrepared(relay.LineEditor(c.cfg(), r, f, l))
}

// runPrepared runs an editor unless it was refused.
func runPrepared(editor *exec.Cmd, refused error) error {
	if refused != nil {
		return refused
	}
	if err := runEditor(editor); err != nil {
		return fmt.Errorf("the editor failed (%w): set $EDITOR", err)
	}
	return nil
}
