package tui

import (
	"cmp"
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"handoff-tui/internal/handoff"
	"handoff-tui/monitor"
	"handoff-tui/relay"
	"handoff-tui/relay/plan"
)

func (m *model) dryRun(l *monitor.Listing) tea.Cmd {
	if m.snapshot.Row(l.Successor) != nil && l.Format != handoff.PlanFormat {
		m.show(l.Successor)
		return m.flash("that handoff has been launched, as this session; a amends and relaunches it", accent)
	}
	if l.Format == handoff.PlanFormat {
		d := &planDialog{options: plan.Options{File: l.Path, Dir: l.Root}}
		m.open(d)
		return d.check(m)
	}
	d := &launchDialog{options: relay.Options{File: l.Path, FromDashboard: true}, field: -1}
	m.open(d)
	return d.check(m)
}

// launchDialog is a dry run, with the choices that the user may change.
type launchDialog struct {
	options  relay.Options
	launch   *relay.Launch
	checks   int // in flight
	field    int // being edited, or -1
	input    *input
	starting bool
	err      error
}

type launchField struct {
	label     string
	value     *string
	otherwise string
	advice    string
}

func (d *launchDialog) fields() []launchField {
	r, o := d.launch.Record, &d.options
	return []launchField{
		{"name", &o.Name, r.Name, "It also names a new worktree"},
		{"model", &o.Model, cmp.Or(r.Model, "Claude Code's default"), "An alias such as sonnet or opus, or a model's full name"},
		{"mode", &o.PermissionMode, cmp.Or(r.PermissionMode, "Claude Code's default"), "One of manual, acceptEdits, auto, dontAsk, plan and bypassPermissions"},
		{"starts in", &o.Cwd, r.Dir, "A folder that exists, where it then works in place"},
	}
}

func (d *launchDialog) check(m *model) tea.Cmd {
	cfg, options := m.cfg, d.options
	d.checks++
	return m.background(func(ctx context.Context) update {
		launch := relay.Draft(ctx, cfg, options)
		return func(*model) tea.Cmd {
			if d.checks--; options == d.options {
				d.launch = launch
			}
			return nil
		}
	})
}

func (d *launchDialog) box(m *model, width int) box {
	l := d.launch
	if l == nil {
		return box{title: "Dry run", body: checking, hints: []hint{cancelHint}}
	}
	b := box{title: "Dry run: " + l.Handoff.Title, body: problemLines(slices.Concat(l.Refusals, l.Warnings), width)}
	if len(b.body) > 0 {
		b.body = append(b.body, nil)
	}
	fields := d.fields()
	for i, f := range fields {
		if i == d.field {
			b.body = append(b.body, append(text(f.label, title).fit(labelWidth), d.input.line(width-labelWidth)...))
			b.focus = len(b.body)
		} else if l.Record.Dir != "" {
			b.body = append(b.body, hanging(line{{f.label, muted}, {" ›", accent}}.fit(labelWidth), m.home.short(cmp.Or(*f.value, f.otherwise)), strong, width)...)
		}
	}
	if l.Where != "" {
		b.body = slices.Concat(b.body, field("", l.Where, muted, width), []line{nil})
	}
	for _, fact := range l.Facts() {
		if fact.Value != l.Where && !slices.ContainsFunc(fields, func(f launchField) bool { return f.label == fact.Label }) {
			b.body = append(b.body, field(fact.Label, m.home.short(fact.Value), plain, width)...)
		}
	}
	if l.Command() != "" {
		b.body = slices.Concat(b.body, []line{nil}, barred(paragraphs(l.Command(), muted, width-2)))
	}
	b.foot, b.hints = errorLines(d.err, width), []hint{{"enter", "launch"}, {"tab", "change a field"}, {"e", "edit the handoff"}, cancelHint}
	switch {
	case d.starting:
		b.foot, b.hints = []line{nil, text("launching, and waiting for it to start…", info)}, []hint{{"esc", "go on in the background"}}
	case d.field >= 0:
		b.foot = append([]line{nil}, paragraphs(fields[d.field].advice+". Now: "+m.home.short(fields[d.field].otherwise), muted, width)...)
		b.hints = []hint{{"enter", "keep"}, {"tab", "next field"}, {"esc", "undo"}}
	case len(l.Refusals) > 0:
		b.title, b.hints = "Refused: "+l.Handoff.Title, b.hints[1:]
	}
	return b
}

func (d *launchDialog) paste(msg tea.PasteMsg) {
	if d.field >= 0 {
		d.input.update(msg)
	}
}

func (d *launchDialog) key(m *model, key tea.KeyPressMsg) (tea.Cmd, bool) {
	switch k := key.String(); {
	case d.launch == nil || d.starting:
		return nil, false
	case k == "tab" || k == "enter" && d.field >= 0:
		fields := d.fields()
		if d.field >= 0 && *fields[d.field].value != d.input.value() {
			*fields[d.field].value = d.input.value()
			d.check(m)
		}
		if d.field++; k == "enter" || d.field == len(fields) {
			d.field = -1
		} else {
			d.input = newInput(*fields[d.field].value)
		}
	case d.field >= 0 && k == "esc":
		d.field = -1
	case d.field >= 0:
		d.input.update(key)
	case k == "e":
		return m.edit(d.options.File, d.check), true
	case k == "enter" && d.checks == 0 && len(d.launch.Refusals) == 0:
		return d.start(m), true
	default:
		return nil, false
	}
	return nil, true
}

func (d *launchDialog) start(m *model) tea.Cmd {
	launch := d.launch
	d.starting, d.err = true, nil
	return m.background(func(ctx context.Context) update {
		started, err := launch.Start(ctx)
		return func(m *model) tea.Cmd {
			if d.starting = false; err != nil && m.isOpen(d) {
				d.err = err
				return d.check(m)
			}
			m.close(d)
			return m.started(launch.Record.Name, started, err)
		}
	})
}

// planDialog is a plan's dry run.
type planDialog struct {
	options plan.Options
	draft   *plan.Draft
}

func (d *planDialog) check(m *model) tea.Cmd {
	cfg := m.cfg
	d.draft = nil
	return m.background(func(ctx context.Context) update {
		draft := plan.Check(ctx, cfg, d.options)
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
	b := box{title: "Plan: " + d.draft.Plan.Title, body: problemLines(slices.Concat(d.draft.Refusals, d.draft.Warnings), width)}
	b.body = append(b.body, outline(strings.Join(d.draft.Lines(), "\n"), width)...)
	if b.hints = []hint{{"enter", "approve and run"}, {"e", "edit the plan"}, cancelHint}; len(d.draft.Refusals) > 0 {
		b.hints = b.hints[1:]
	}
	return b
}

func (d *planDialog) key(m *model, key tea.KeyPressMsg) (tea.Cmd, bool) {
	switch {
	case key.String() == "e":
		return m.edit(d.options.File, d.check), true
	case key.String() != "enter" || d.draft == nil || len(d.draft.Refusals) > 0:
		return nil, false
	}
	m.close(d)
	return m.background(func(ctx context.Context) update {
		id, err := d.draft.Approve(ctx)
		return func(m *model) tea.Cmd {
			if err == nil {
				m.show(id)
				m.drive(id)
			}
			return m.report("the plan is running", err)
		}
	}), true
}
