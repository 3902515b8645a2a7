package relay

import (
	"context"
	"log/slog"
	"slices"

	"handoff-tui/internal/config"
	"handoff-tui/internal/files"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/secret"
	"handoff-tui/monitor"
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

// KnownRepos lists the repositories that still exist, of the rows, the handoffs and the records, in that order.
func KnownRepos(s *monitor.Snapshot) []string {
	var repos []string
	seen := map[string]bool{"": true}
	add := func(repo string) {
		if !seen[repo] && files.Exists(repo) {
			repos = append(repos, repo)
		}
		seen[repo] = true
	}
	for _, r := range slices.Concat(s.Rows, s.Interactive) {
		add(r.Workspace.Checkout.Main())
	}
	if s.Handoffs != nil {
		for _, l := range s.Handoffs.List {
			add(l.Repo)
		}
	}
	for _, r := range slices.Backward(s.Ledger.Records) {
		add(r.Repo)
	}
	return repos
}
