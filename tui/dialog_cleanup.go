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
	cleanup *land.Cleanup // nil while it is being checked
}

func (m *model) cleanup() tea.Cmd {
	d := &cleanupDialog{row: m.successors.row()}
	m.open(d)
	return d.check(m)
}

func (d *cleanupDialog) check(m *model) tea.Cmd {
	cfg, options := m.cfg, d.options
	d.cleanup = nil
	return m.background(func(ctx context.Context) update {
		cleanup, err := land.PrepareCleanup(ctx, cfg, d.row.ID, options)
		return func(m *model) tea.Cmd {
			d.cleanup = cleanup
			if err != nil {
				m.close(d)
			}
			return m.report("", err)
		}
	})
}

func (d *cleanupDialog) verb() string {
	if d.options.Discard {
		return "Discard"
	}
	return "Clean up"
}

func (d *cleanupDialog) box(_ *model, width int) box {
	b := box{title: d.verb() + " " + d.row.Name + " · " + about(d.row), body: checking, hints: []hint{cancelHint}}
	switch c := d.cleanup; {
	case c == nil:
	case len(c.Refusals) == 0:
		b.body = stepLines(c.Steps, c.Bulky, width)
		b.foot = []line{nil, styled("u brings it back.", muted)}
		b.hints = []hint{{"enter", strings.ToLower(d.verb())}, cancelHint}
	case c.Discardable:
		b.body = refusalLines(c.Refusals, width)
		b.hints = []hint{{"D", "discard the work"}, cancelHint}
	default:
		b.body = refusalLines(c.Refusals, width)
	}
	return b
}

func (d *cleanupDialog) key(m *model, key tea.KeyPressMsg) (tea.Cmd, bool) {
	switch c := d.cleanup; {
	case c == nil:
	case key.String() == "D" && c.Discardable:
		d.options.Discard = true
		return d.check(m), true
	case key.String() == "enter" && len(c.Refusals) == 0:
		m.close(d)
		return m.act("cleaning up "+d.row.Name, func(ctx context.Context) (string, error) {
			notes, err := c.Run(ctx, land.Progress{})
			return withNotes("cleaned up "+d.row.Name, notes), err
		}), true
	}
	return nil, false
}

func withNotes(done string, notes []string) string {
	return strings.Join(append([]string{done}, notes...), " · ")
}
