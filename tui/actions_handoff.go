package tui

import (
	"context"
	"path/filepath"

	"handoff-tui/internal/handoff"
	"handoff-tui/monitor"
)

func handoffActions() []action {
	return []action{
		orMarked((*model).launchMarked, action{
			keys: []string{"enter"}, label: "dry run", help: "show its dry run; enter again launches", changes: true,
			run: func(m *model) { m.openDryRun(m.handoffs.row()) },
		}),
		{
			keys: []string{"e"}, label: "edit", help: "edit it in $EDITOR", changes: true,
			run: func(m *model) { m.edit(m.handoffs.row().Path, func() {}) },
		},
		{
			keys: []string{"t"}, label: "send", help: "send it to a pane, session or file", changes: true,
			run: (*model).openSend,
		},
		orMarked((*model).dismissMarked, action{
			keys: []string{"x"}, label: "dismiss", help: "dismiss it, or bring it back", changes: true,
			run: (*model).toggleDismissed,
		}),
	}
}

func (m *model) openDryRun(l *monitor.Listing) {
	switch {
	case l.Format == handoff.PlanFormat:
		m.openPlan(l)
	case m.snapshot.Row(l.Successor) != nil:
		m.selectRow(l.Successor)
		m.flash("that handoff has been launched, as this session; a amends and relaunches it", accent)
	default:
		m.openLaunch(l)
	}
}

func (m *model) toggleDismissed() {
	l := *m.handoffs.row()
	doing, success := "dismissing ", "dismissed; the file stays, and v shows it"
	if l.Dismissed {
		doing, success = "bringing back ", "brought back"
	}
	m.startAction(doing+filepath.Base(l.Path), func(context.Context) (string, error) {
		return success, m.client.Dismiss(l, !l.Dismissed)
	})
}
