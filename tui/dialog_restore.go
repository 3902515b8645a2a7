package tui

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"handoff-tui/internal/text"
	"handoff-tui/relay/land"
)

// restoreDialog lists the teardowns that can be undone.
type restoreDialog struct {
	fetcher fetcher
	removed []land.Removed
	cursor  int
}

func (m *model) openRestore() {
	d := &restoreDialog{}
	m.open(d)
	selected := m.successors.selected
	read := func(context.Context) []land.Removed { return m.client.Removed() }
	fetchValue(m, &d.fetcher, read, func(removed []land.Removed) {
		d.removed = removed
		// The cursor starts on the selected row's teardown, unless the latest was a cleanup, which leaves no row to select.
		if len(removed) > 0 && !removed[0].Record.Cleaned {
			d.cursor = max(slices.IndexFunc(removed, func(r land.Removed) bool { return r.Record.ID == selected }), 0)
		}
	})
}

func (d *restoreDialog) box(m *model, width int) box {
	if d.fetcher.inFlight() {
		return checkingBox("Restore")
	}
	b := box{title: "Restore", focus: d.cursor + 1}
	for i, r := range d.removed {
		detail := text.Age(m.now.Sub(r.Kept.At)) + " ago · " + r.Summary()
		b.add(choice(i == d.cursor, r.Record.ID, r.Record.Name, detail))
	}
	if len(d.removed) == 0 {
		b.add(paragraphs("Nothing has been torn down. What L or x removes is listed here.", muted, width)...)
	} else {
		b.addHint("enter", "bring back its worktree, branch, files and row")
	}
	b.hints = append(b.hints, cancelHint)
	return b
}

func (d *restoreDialog) key(m *model, key tea.KeyPressMsg) bool {
	if key.String() != "enter" || len(d.removed) == 0 {
		return moveCursor(&d.cursor, key.String(), len(d.removed))
	}
	record := d.removed[d.cursor].Record
	m.close(d)
	m.selectRow(record.ID)
	m.startAction("restoring "+record.Name, func(ctx context.Context) (string, error) {
		notes, err := m.client.Restore(ctx, record.ID)
		return withNotes("restored "+record.Name, notes), err
	})
	return true
}
