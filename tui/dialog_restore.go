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
	removed []land.Removed
	listed  bool
	cursor  int
}

func (m *model) restore() tea.Cmd {
	cfg, selected, d := m.cfg, m.successors.selected, &restoreDialog{}
	m.open(d)
	return m.background(func(context.Context) update {
		removed := land.ListRemoved(cfg)
		return do(func(*model) {
			d.removed, d.listed = removed, true
			// What has just been cleaned up has no row to select, so it comes before the selection.
			if len(removed) > 0 && !removed[0].Record.Cleaned {
				d.cursor = max(slices.IndexFunc(removed, func(r land.Removed) bool { return r.Record.ID == selected }), 0)
			}
		})
	})
}

func (d *restoreDialog) box(m *model, width int) box {
	b := box{title: "Restore", body: checking, hints: []hint{cancelHint}}
	if !d.listed {
		return b
	}
	if len(d.removed) == 0 {
		b.body = paragraphs("Nothing has been torn down. What L or x removes is listed here.", muted, width)
		return b
	}
	b.body, b.focus = nil, d.cursor+1
	for i, r := range d.removed {
		detail := text.Age(m.now.Sub(r.Kept.At)) + " ago · " + r.Summary()
		b.body = append(b.body, choice(i == d.cursor, r.Record.ID, r.Record.Name, detail))
	}
	b.hints = []hint{{"enter", "bring back its worktree, branch, files and row"}, cancelHint}
	return b
}

func (d *restoreDialog) key(m *model, key tea.KeyPressMsg) (tea.Cmd, bool) {
	if key.String() != "enter" || len(d.removed) == 0 {
		return nil, moved(&d.cursor, key.String(), len(d.removed))
	}
	cfg, record := m.cfg, d.removed[d.cursor].Record
	m.close(d)
	m.show(record.ID)
	return m.act("restoring "+record.Name, func(ctx context.Context) (string, error) {
		restore, err := land.PrepareRestore(ctx, cfg, record.ID)
		if err != nil {
			return "", err
		}
		notes, err := restore.Run(ctx, land.Progress{})
		return withNotes("restored "+record.Name, notes), err
	}), true
}
