package tui

import (
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"handoff-tui/relay/plan"
)

// planDialog is a plan's dry run.
type planDialog struct {
	options plan.Options
	draft   *plan.Approval
	start   startProgress
}

func (d *planDialog) check(m *model) tea.Cmd {
	cfg := m.cfg
	d.draft = nil
	return m.background(func(ctx context.Context) update {
		draft := plan.Prepare(ctx, cfg, d.options)
		return func(*model) tea.Cmd {
			d.draft = draft
			return nil
		}
	})
}

func (d *planDialog) box(_ *model, width int) box {
	if d.draft == nil {
		return box{title: "Plan", body: checking, hints: []hint{cancelHint}}
	}
	b := box{title: "Plan: " + d.draft.Plan.Title}
	if d.start.running {
		return d.start.box(b.title, width)
	}
	b.body = slices.Concat(
		problemLines(d.draft.Refusals, d.draft.Warnings, width),
		setupLines(d.draft.Setup(), width),
		outline(strings.Join(d.draft.Lines(), "\n"), width),
	)
	b.hints = []hint{{"enter", "approve and run"}, {"e", "edit the plan"}, cancelHint}
	if len(d.draft.Refusals) > 0 {
		b.hints = b.hints[1:]
	}
	return b
}

func (d *planDialog) key(m *model, key tea.KeyPressMsg) (tea.Cmd, bool) {
	switch {
	case d.start.running:
		return nil, d.start.key(key.String())
	case key.String() == "e":
		return m.edit(d.options.File, d.check), true
	case key.String() != "enter" || d.draft == nil || len(d.draft.Refusals) > 0:
		return nil, false
	}
	return m.withSetup(d.draft.Setup(), d.run), true
}

func (d *planDialog) run(m *model) tea.Cmd {
	draft := d.draft
	ctx, output := d.start.begin(m)
	return m.background(func(context.Context) update {
		id, err := draft.Run(ctx, output)
		return func(m *model) tea.Cmd {
			m.close(d)
			if err = d.start.end(err); err == nil {
				m.show(id)
				m.drive(id)
			}
			return m.report("the plan is running", err)
		}
	})
}
