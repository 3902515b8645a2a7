package relay

import (
	"context"
	"log/slog"

	"handoff-tui/internal/config"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/secret"
)

// LastChoices is what the dialogs remember for a repository. Choices that cannot be read count as none.
func LastChoices(cfg config.Config, repo string) ledger.Choices {
	choices, err := ledger.Ledger(cfg.StateDir).Choices(repo)
	if err != nil {
		slog.Debug("choices not read", "repo", repo, "err", err)
	}
	return choices
}

// Remember changes what the dialogs remember for a repository. That is a convenience, and its failure stops nothing.
// A gate that holds a token is forgotten, since it may not be stored and would not work masked.
func Remember(ctx context.Context, cfg config.Config, repo string, change func(*ledger.Choices)) {
	if cfg.ReadOnly || repo == "" {
		return
	}
	err := ledger.Ledger(cfg.StateDir).UpdateChoices(ctx, repo, func(c *ledger.Choices) {
		change(c)
		if secret.Mask(c.Gate) != c.Gate {
			c.Gate = ""
		}
	})
	if err != nil {
		slog.Debug("choices not stored", "repo", repo, "err", err)
	}
}
