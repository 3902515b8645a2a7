package relay

import (
	"context"

	"handoff-tui/internal/config"
	"handoff-tui/internal/ledger"
)

// MarkSeen remembers that the user has looked at a finished row.
func MarkSeen(ctx context.Context, cfg config.Config, id string, s ledger.Sighting) error {
	if cfg.ReadOnly {
		return ErrReadOnly
	}
	return ledger.Ledger(cfg.StateDir).MarkSeen(ctx, id, s)
}
