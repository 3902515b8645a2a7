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
	cleanup *land.Cleanup
}

func (m *model) cleanup() tea.Cmd {
	cfg, d := m.cfg, &cleanupDialog{row: m.successors.row()}
	m.open(d)
	return m.background(func(ctx context.Context) update {
		cleanup, err := land.PrepareCleanup(ctx, cfg, d.row.ID)
		return func(m *model) tea.Cmd {
			if d.cleanup = cleanup; err != nil {
				m.close(d)
			}
			return m.report("", err)
		}
	})
}

func (d *cleanupDialog) box(_ *model, width int) box {
	b := box{title: "Clean up " + d.row.Name + " · " + about(d.row), body: checking, hints: []hint{cancelHint}}
	if c := d.cleanup; c != nil && len(c.Refusals) > 0 {
		b.body = refusalLines(c.Refusals, width)
	} else if c != nil {
		b.body, b.hints = stepLines(c.Steps, c.Ignored, width), []hint{{"enter", "clean up"}, cancelHint}
	}
	return b
}

func (d *cleanupDialog) key(m *model, key tea.KeyPressMsg) (tea.Cmd, bool) {
	if key.String() != "enter" || d.cleanup == nil || len(d.cleanup.Refusals) > 0 {
		return nil, false
	}
	m.close(d)
	return m.act("cleaning up "+d.row.Name, func(ctx context.Context) (string, error) {
		notes, err := d.cleanup.Run(ctx)
		return strings.Join(append([]string{"cleaned up " + d.row.Name}, notes...), " · "), err
	}), true
}
