package tui

import (
	"context"

	"handoff-tui/monitor"
	"handoff-tui/monitor/branch"
	"handoff-tui/relay"
	"handoff-tui/relay/land"
)

// pullClient is the part of the client that reads a pull request, and hands back what holds a row up.
type pullClient interface {
	Feedback(ctx context.Context, r *monitor.Row) (branch.Feedback, error)
	Browse(address string) error
	PrepareFix(ctx context.Context, id string) (*land.Fix, error)
	Fix(ctx context.Context, dryRun *land.Fix) error
}

func (c localClient) Feedback(ctx context.Context, r *monitor.Row) (branch.Feedback, error) {
	f, err := branch.ForgeOf(ctx, c.cfg(), r.Workspace.Checkout)
	if err != nil {
		return branch.Feedback{}, err
	}
	return branch.ReadFeedback(ctx, f, r.Branch)
}

func (c localClient) Browse(address string) error { return relay.Browse(c.cfg(), address) }

func (c localClient) PrepareFix(ctx context.Context, id string) (*land.Fix, error) {
	return land.PrepareFix(ctx, c.cfg(), id)
}

func (localClient) Fix(ctx context.Context, dryRun *land.Fix) error { return dryRun.Run(ctx) }
