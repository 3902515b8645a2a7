package tui

import (
	"context"

	"handoff-tui/internal/ledger"
	"handoff-tui/monitor"
	"handoff-tui/relay"
)

// choicesClient is what the dialogs offer and remember. What gives a result touches only small files or a few folders,
// and is called on the UI loop, so that a dialog is whole before its first key.
type choicesClient interface {
	LastChoices(repo string) ledger.Choices
	Remember(ctx context.Context, repo string, change func(*ledger.Choices))
	KnownRepos(s *monitor.Snapshot) []string
	TakeLeftTasks() string
	SaveUnsentTask(text string) error
}

func (c localClient) LastChoices(repo string) ledger.Choices { return relay.LastChoices(c.cfg(), repo) }

func (c localClient) Remember(ctx context.Context, repo string, change func(*ledger.Choices)) {
	relay.Remember(ctx, c.cfg(), repo, change)
}

func (localClient) KnownRepos(s *monitor.Snapshot) []string { return relay.KnownRepos(s) }

func (c localClient) TakeLeftTasks() string { return relay.TakeLeftTasks(c.cfg()) }

func (c localClient) SaveUnsentTask(text string) error {
	return relay.DashboardTask(c.cfg()).Save(c.cfg(), text)
}
