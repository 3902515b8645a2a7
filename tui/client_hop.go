package tui

import (
	"context"

	"handoff-tui/internal/ledger"
	"handoff-tui/relay"
	"handoff-tui/relay/hop"
)

// hopClient hands sessions off.
type hopClient interface {
	PrepareHop(ctx context.Context, id, agent string) (*hopDryRun, error)
	Hop(ctx context.Context, dryRun *hopDryRun) (relay.Started, error)
}

type hopDryRun struct {
	*hop.Hop
	setup setup
}

func (c localClient) PrepareHop(ctx context.Context, id, agent string) (*hopDryRun, error) {
	p, err := hop.Prepare(ctx, c.cfg(), id, ledger.Overrides{Agent: agent})
	if err != nil {
		return nil, err
	}
	return &hopDryRun{p, readApproval(p.Launch.Setup())}, nil
}

func (localClient) Hop(ctx context.Context, dryRun *hopDryRun) (relay.Started, error) {
	return dryRun.Run(ctx, nil)
}
