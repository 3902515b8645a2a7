package tui

import (
	"context"

	"handoff-tui/relay/batch"
)

// batchClient acts on many rows or handoffs.
type batchClient interface {
	PrepareBatch(ctx context.Context, request batch.Request) (*batchDryRun, error)
	RunBatch(ctx context.Context, dryRun *batchDryRun, progress batch.Progress) batch.Summary
}

type batchDryRun struct {
	*batch.Batch
	setups []setup // one for each repository in which a launch would run any
}

func (c localClient) PrepareBatch(ctx context.Context, request batch.Request) (*batchDryRun, error) {
	b, err := request.Prepare(ctx, c.cfg())
	if err != nil {
		return nil, err
	}
	dryRun := &batchDryRun{Batch: b}
	seen := map[string]bool{}
	for _, item := range b.Included() {
		if len(item.Setup.Commands) > 0 && !seen[item.Repo] {
			seen[item.Repo] = true
			dryRun.setups = append(dryRun.setups, readApproval(item.Setup))
		}
	}
	return dryRun, nil
}

func (localClient) RunBatch(ctx context.Context, dryRun *batchDryRun, progress batch.Progress) batch.Summary {
	return dryRun.Run(ctx, progress)
}
