package tui

import (
	"context"

	"handoff-tui/internal/ledger"
	"handoff-tui/monitor"
	"handoff-tui/relay"
)

// choicesClient is what the dialogs offer and remember. Its readers touch only a small file or a few folders, and
// are called on the UI loop, so that a dialog is whole before its first key.
type choicesClient interface {
	LastChoices(repo string) ledger.Choices
	Remember(ctx context.Context, repo string, change func(*ledger.Choices))
	KnownRepos(s *monitor.Snapshot) []string
	UnsentTask() string
	SaveUnsentTask(text string) error
}

func (c localClient) LastChoices(repo string) ledger.Choices { return relay.LastChoices(c.cfg, repo) }

func (c localClient) Remember(ctx context.Context, repo string, change func(*ledger.Choices)) {
	relay.Remember(ctx, c.cfg, repo, change)
}

func (localClient) KnownRepos(s *monitor.Snapshot) []string { return relay.KnownRepos(s) }

func (c localClient) UnsentTask() string { return relay.DashboardTask(c.cfg).Read() }

func (c localClient) SaveUnsentTask(text string) error {
	return relay.DashboardTask(c.cfg).Save(c.cfg, text)
}
