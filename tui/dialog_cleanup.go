package tui

import (
	"context"
	"strings"

	tea "charm.land/bubbletea/v2"

	"handoff-tui/monitor"
	"handoff-tui/relay/land"
)

// cleanupDialog lists what a cleanup would remove, or what it would lose.
type cleanupDialog struct {
	row     *monitor.Row
	options land.CleanupOptions
	fetcher fetcher
	dryRun  *land.Cleanup
	err     error // of the dry run
}

func (m *model) openCleanup() {
	d := &cleanupDialog{row: m.successors.row()}
	m.open(d)
	d.prepare(m)
}

func (d *cleanupDialog) prepare(m *model) {
	options := d.options
	read := func(ctx context.Context) (*land.Cleanup, error) {
		return m.client.PrepareCleanup(ctx, d.row.ID, options)
	}
	fetch(m, &d.fetcher, read, func(dryRun *land.Cleanup, err error) { d.dryRun, d.err = dryRun, err })
}

func (d *cleanupDialog) verb() string {
	if d.options.Discard {
		return "Discard"
	}
	return "Clean up"
}

func (d *cleanupDialog) box(_ *model, width int) box {
	b := checkingBox(d.verb() + " " + d.row.Name + " · " + identify(d.row))
	switch {
	case d.fetcher.inFlight():
	case d.err != nil:
		b.body = errorLines(d.err, width)
	case len(d.dryRun.Refusals) == 0:
		b.body = stepLines(d.dryRun.Steps, d.dryRun.Bulky, width)
		b.foot = []line{nil, styled("u brings it back.", muted)}
		b.hints = []hint{{"enter", strings.ToLower(d.verb())}, cancelHint}
	default:
		b.body = refusalLines(d.dryRun.Refusals, width)
		if d.dryRun.Discardable {
			b.hints = []hint{{"D", "discard the work"}, cancelHint}
		}
	}
	return b
}

func (d *cleanupDialog) key(m *model, key tea.KeyPressMsg) bool {
	switch {
	case d.fetcher.inFlight() || d.err != nil:
		return false
	case key.String() == "D" && d.dryRun.Discardable:
		d.options.Discard = true
		d.prepare(m)
	case key.String() == "enter" && len(d.dryRun.Refusals) == 0:
		m.close(d)
		m.finishWith(d.row, "cleaning up "+d.row.Name, func(ctx context.Context) (string, error) {
			notes, err := m.client.Cleanup(ctx, d.dryRun)
			return withNotes("cleaned up "+d.row.Name, notes), err
		})
	default:
		return false
	}
	return true
}
