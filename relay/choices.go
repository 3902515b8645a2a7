package relay

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"

	"handoff-tui/internal/config"
	"handoff-tui/internal/files"
	"handoff-tui/internal/handoff"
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

func unsentTaskPath(cfg config.Config) string {
	return filepath.Join(cfg.StateDir, "drafts", "task.md")
}

// UnsentTask is the task that was typed in a dashboard and not launched, or "".
func UnsentTask(cfg config.Config) string {
	data, _ := handoff.ReadFile(unsentTaskPath(cfg))
	return handoff.Decode(data)
}

// SaveUnsentTask keeps a task for the next dashboard, with its tokens masked. With "" it keeps none.
func SaveUnsentTask(cfg config.Config, task string) error {
	if cfg.ReadOnly {
		return ErrReadOnly
	}
	path := unsentTaskPath(cfg)
	if task == "" {
		return os.RemoveAll(path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(path, []byte(secret.Mask(task)), 0o600, renameio.WithTempDir(filepath.Dir(path)))
}
