package tui

import (
	"context"
	"errors"

	"handoff-tui/relay"
)

// openPull copies the address where there is no browser, as over ssh.
func (m *model) openPull() {
	p := m.successors.row().Pull()
	m.startAction("opening "+p.Label(), func(ctx context.Context) (string, error) {
		err := m.client.Browse(p.URL)
		if !errors.Is(err, relay.ErrNoBrowser) {
			return "opened " + p.URL, err
		}
		if _, err := m.client.Copy(ctx, p.URL); err != nil {
			return p.URL + ": " + relay.ErrNoBrowser.Error(), nil
		}
		return "copied " + p.URL + ", since no browser is known", nil
	})
}
