package tui

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"handoff-tui/internal/handoff"
	"handoff-tui/monitor"
	"handoff-tui/relay"
	"handoff-tui/relay/carry"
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
	d := &launchDialog{options: relay.LaunchOptions{File: l.Path, FromDashboard: true}, field: -1, cursor: -1}
	m.open(d)
	return d.check(m)
}

// launchDialog is a dry run, with the choices that the user may change.
type launchDialog struct {
	options relay.LaunchOptions
	launch  *relay.Launch
	stale   bool // launch is not yet the dry run of these options
	field   int  // being edited, or -1
	input   *input
	cursor  int             // in the list of files while that has the keys, or -1
	ticks   map[string]bool // the user's own, by path
	start   startProgress
	err     error
}

type launchField struct {
	label     string
	value     *string
	otherwise string
	advice    string
}

func (d *launchDialog) fields() []launchField {
	const usual = "Claude Code's default"
	r, o := d.launch.Record, &d.options
	return []launchField{
		{"name", &o.Name, r.Name, "It also names a new worktree"},
		{"model", &o.Model, cmp.Or(r.Model, usual), "An alias such as sonnet or opus, or a model's full name"},
		{"mode", &o.PermissionMode, cmp.Or(r.PermissionMode, usual),
			"One of manual, acceptEdits, auto, dontAsk, plan and bypassPermissions"},
		{"starts in", &o.Cwd, r.Dir, "A folder that exists, where it then works in place"},
	}
}

func (d *launchDialog) check(m *model) tea.Cmd {
	cfg, options := m.cfg, d.options
	d.stale = true
	return m.background(func(ctx context.Context) update {
		launch := relay.PrepareLaunch(ctx, cfg, options)
		return func(*model) tea.Cmd {
			if reflect.DeepEqual(options, d.options) {
				d.launch, d.stale = launch, false
				d.cursor = min(d.cursor, len(launch.Files)-1)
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
	if d.start.running {
		return d.start.box("Launching: "+l.Handoff.Title, width)
	}
	b := box{title: "Dry run: " + l.Handoff.Title}
	if d.err != nil {
		b.body = slices.Concat(errorLines(d.err, width)[1:], []line{nil})
		b.focus = 1
	}
	if problems := problemLines(l.Refusals, l.Warnings, width); len(problems) > 0 {
		b.body = slices.Concat(b.body, problems, []line{nil})
	}
	d.addFields(m, &b, width)
	d.addFiles(&b, width)
	b.body = append(b.body, setupLines(l.Setup(), width)...)
	fields := d.fields()
	for _, fact := range l.Facts() {
		isField := slices.ContainsFunc(fields, func(f launchField) bool { return f.label == fact.Label })
		if fact.Value != l.Where && !isField {
			b.body = append(b.body, field(fact.Label, m.home.short(fact.Value), plain, width)...)
		}
	}
	if l.Command() != "" {
		b.body = slices.Concat(b.body, []line{nil}, barred(paragraphs(l.Command(), muted, width-2)))
	}
	d.addHints(m, &b, width)
	return b
}

func (d *launchDialog) addFields(m *model, b *box, width int) {
	for i, f := range d.fields() {
		if i == d.field {
			b.body = append(b.body, append(styled(f.label, title).fit(labelWidth), d.input.line(width-labelWidth)...))
			b.focus = len(b.body)
		} else if d.launch.Record.Dir != "" {
			label := line{{f.label, muted}, {" ›", accent}}.fit(labelWidth)
			b.body = append(b.body, hanging(label, m.home.short(cmp.Or(*f.value, f.otherwise)), strong, width)...)
		}
	}
	if d.launch.Where != "" {
		b.body = slices.Concat(b.body, field("", d.launch.Where, muted, width), []line{nil})
	}
}

// addFiles lists the uncommitted files. Until the user turns to them, only the first of those that are left show.
func (d *launchDialog) addFiles(b *box, width int) {
	const mostLeft = 4
	files := d.launch.Files
	if len(files) == 0 {
		return
	}
	b.body = append(b.body, styled("Uncommitted files: the ticked ones go along", strong))
	left := 0
	for i, f := range files {
		tick := "[x]"
		if !d.isTicked(f) {
			tick = "[ ]"
			left++
		}
		if d.cursor >= 0 || d.isTicked(f) || left <= mostLeft {
			b.body = append(b.body, choice(i == d.cursor, tick, f.Path, string(f.Reason)).wrap(width, len("  [x] "))...)
		}
		if i == d.cursor {
			b.focus = len(b.body)
		}
	}
	if d.cursor < 0 && left > mostLeft {
		b.body = append(b.body, styled(fmt.Sprintf("      and %d more that are left", left-mostLeft), muted))
	}
	b.body = append(b.body, nil)
}

func (d *launchDialog) isTicked(f carry.File) bool {
	if ticked, chosen := d.ticks[f.Path]; chosen {
		return ticked && f.Reason != carry.Repository
	}
	return f.Carried
}

func (d *launchDialog) addHints(m *model, b *box, width int) {
	switch {
	case d.field >= 0:
		f := d.fields()[d.field]
		b.foot = append([]line{nil}, paragraphs(f.advice+". Now: "+m.home.short(f.otherwise), muted, width)...)
		b.hints = []hint{{"enter", "keep"}, {"tab", "next field"}, {"esc", "undo"}}
		return
	case d.cursor >= 0:
		b.hints = []hint{{"space", "tick"}, {"a", "all"}, {"n", "none"}, {"enter", "done"}}
		return
	case len(d.launch.Refusals) > 0:
		b.title = "Refused: " + d.launch.Handoff.Title
	default:
		b.hints = []hint{{"enter", "launch"}}
	}
	if len(d.launch.Files) > 0 {
		b.hints = append(b.hints, hint{"c", "choose files"})
	}
	b.hints = append(b.hints, hint{"tab", "change a field"}, hint{"e", "edit the handoff"}, cancelHint)
}

func (d *launchDialog) paste(msg tea.PasteMsg) {
	if d.field >= 0 {
		d.input.update(msg)
	}
}

func (d *launchDialog) key(m *model, key tea.KeyPressMsg) (tea.Cmd, bool) {
	switch k := key.String(); {
	case d.launch == nil:
		return nil, false
	case d.start.running:
		return nil, d.start.key(k)
	case d.cursor >= 0:
		d.fileKey(m, k)
	case d.field >= 0 && (k == "tab" || k == "enter"):
		d.keepField(m, k == "tab")
	case d.field >= 0 && k == "esc":
		d.field = -1
	case d.field >= 0:
		d.input.update(key)
	case k == "tab":
		d.editField(0)
	case k == "c" && len(d.launch.Files) > 0:
		d.cursor = 0
	case k == "e":
		return m.edit(d.options.File, d.check), true
	case k == "enter" && !d.stale && len(d.launch.Refusals) == 0:
		return m.withSetup(d.launch.Setup(), d.run), true
	default:
		return nil, false
	}
	return nil, true
}

func (d *launchDialog) editField(i int) {
	d.field = -1
	if fields := d.fields(); i < len(fields) {
		d.field, d.input = i, newInput(*fields[i].value)
	}
}

func (d *launchDialog) keepField(m *model, goOn bool) {
	if value := d.fields()[d.field].value; *value != d.input.value() {
		*value = d.input.value()
		d.check(m)
	}
	if goOn {
		d.editField(d.field + 1)
	} else {
		d.field = -1
	}
}

func (d *launchDialog) fileKey(m *model, key string) {
	files := d.launch.Files
	switch {
	case moved(&d.cursor, key, len(files)):
	case key == "space":
		d.tick(m, func(f carry.File) bool { return d.isTicked(f) != (f == files[d.cursor]) })
	case key == "a" || key == "n":
		d.tick(m, func(carry.File) bool { return key == "a" })
	case slices.Contains(strings.Fields("enter esc c q"), key):
		d.cursor = -1
	}
}

// tick makes the ticks the user's own choice, which no later dry run adds to.
func (d *launchDialog) tick(m *model, ticked func(carry.File) bool) {
	ticks := map[string]bool{}
	var paths []string
	for _, f := range d.launch.Files {
		ticks[f.Path] = ticked(f)
		if ticks[f.Path] {
			paths = append(paths, f.Path)
		}
	}
	d.ticks, d.options.Carry = ticks, d.launch.Carrying(paths)
	d.check(m)
}

func (d *launchDialog) run(m *model) tea.Cmd {
	launch := d.launch
	d.err = nil
	ctx, output := d.start.begin(m)
	return m.background(func(context.Context) update {
		started, err := launch.Run(ctx, output)
		return func(m *model) tea.Cmd {
			err = d.start.end(err)
			if err != nil && m.isOpen(d) {
				d.err = err
				return d.check(m)
			}
			m.close(d)
			if err == nil && len(started.Notes) > 0 { // they would not fit the status line
				notes := &message{title: "Launched " + launch.Record.Name, text: strings.Join(started.Notes, "\n\n")}
				m.dialogs = append([]*frame{{dialog: notes}}, m.dialogs...)
				started.Notes = nil
			}
			return m.started(launch.Record.Name, started, err)
		}
	})
}
