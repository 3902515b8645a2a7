package tui

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"handoff-tui/monitor"
	"handoff-tui/relay"
	"handoff-tui/relay/carry"
)

// none is the position of a cursor that is on nothing.
const none = -1

// launchDialog is a launch's dry run, with the choices that the user may change.
type launchDialog struct {
	options  relay.LaunchOptions
	fetcher  fetcher
	dryRun   *launchDryRun   // of earlier options while the fetcher is in flight
	field    int             // that is being edited, or none
	input    *input          // of that field
	cursor   int             // in the list of files while that has the keys, or none
	ticks    map[string]bool // the user's own, by path
	progress launchProgress
	err      error // of the last attempt to launch
}

// launchField is an option that the user can type.
type launchField struct {
	label     string
	value     *string
	otherwise string // what holds while the value is empty
	advice    string
}

func (m *model) openLaunch(l *monitor.Listing) {
	d := &launchDialog{options: relay.LaunchOptions{File: l.Path, FromDashboard: true}, field: none, cursor: none}
	m.open(d)
	d.prepare(m)
}

func (d *launchDialog) fields() []launchField {
	const (
		usual = "Claude Code's default"
		modes = "One of manual, acceptEdits, auto, dontAsk, plan and bypassPermissions"
	)
	r, o := d.dryRun.Record, &d.options
	return []launchField{
		{"name", &o.Name, r.Name, "It also names a new worktree"},
		{"model", &o.Model, cmp.Or(r.Model, usual), "An alias such as sonnet or opus, or a model's full name"},
		{"mode", &o.PermissionMode, cmp.Or(r.PermissionMode, usual), modes},
		{"starts in", &o.Cwd, r.Dir, "A folder that exists, where it then works in place"},
	}
}

func (d *launchDialog) prepare(m *model) {
	options := d.options
	read := func(ctx context.Context) *launchDryRun { return m.client.PrepareLaunch(ctx, options) }
	fetchValue(m, &d.fetcher, read, func(dryRun *launchDryRun) {
		d.dryRun = dryRun
		d.cursor = min(d.cursor, len(dryRun.Files)-1)
	})
}

func (d *launchDialog) box(m *model, width int) box {
	l := d.dryRun
	if l == nil {
		return checkingBox("Dry run")
	}
	if d.progress.running() {
		return d.progress.box("Launching: "+l.Handoff.Title, width)
	}
	b := box{title: "Dry run: " + l.Handoff.Title}
	if d.err != nil {
		b.add(errorLines(d.err, width)...)
		b.addBlank()
		b.focus = 1
	}
	if problems := problemLines(l.Refusals, l.Warnings, width); len(problems) > 0 {
		b.add(problems...)
		b.addBlank()
	}
	d.addFields(m, &b, width)
	d.addFiles(&b, width)
	b.add(setupLines(l.setup, width)...)
	for _, fact := range append(l.Facts(), l.Details()...) {
		if !fact.Editable {
			b.add(field(fact.Label, m.home.short(fact.Value), plain, width)...)
		}
	}
	if l.command != "" {
		b.addBlank()
		b.add(barred(paragraphs(l.command, muted, width-2))...)
	}
	d.addHints(m, &b, width)
	return b
}

func (d *launchDialog) addFields(m *model, b *box, width int) {
	for i, f := range d.fields() {
		if i == d.field {
			b.add(append(styled(f.label, title).fit(labelWidth), d.input.line(width-labelWidth)...))
			b.focusLast()
		} else if d.dryRun.Record.Dir != "" {
			label := line{{f.label, muted}, {" ›", accent}}.fit(labelWidth)
			b.add(hanging(label, m.home.short(cmp.Or(*f.value, f.otherwise)), strong, width)...)
		}
	}
	if d.dryRun.Where != "" {
		b.add(field("", d.dryRun.Where, muted, width)...)
		b.addBlank()
	}
}

// addFiles lists the uncommitted files. Until the user chooses among them, only a few unticked ones show.
func (d *launchDialog) addFiles(b *box, width int) {
	const shownUnticked = 4
	if len(d.dryRun.Files) == 0 {
		return
	}
	b.add(styled("Uncommitted files: the ticked ones go along", strong))
	unticked := 0
	for i, f := range d.dryRun.Files {
		ticked := d.isTicked(f)
		if !ticked {
			unticked++
		}
		if d.cursor != none || ticked || unticked <= shownUnticked {
			b.add(choice(i == d.cursor, checkbox(ticked), f.Path, string(f.Reason)).wrap(width, len("  [x] "))...)
		}
		if i == d.cursor {
			b.focusLast()
		}
	}
	if d.cursor == none && unticked > shownUnticked {
		b.add(styled(fmt.Sprintf("      and %d more that are left", unticked-shownUnticked), muted))
	}
	b.addBlank()
}

func (d *launchDialog) isTicked(f carry.File) bool {
	if ticked, chosen := d.ticks[f.Path]; chosen {
		return ticked && f.Reason != carry.Repository
	}
	return f.Carried
}

func (d *launchDialog) addHints(m *model, b *box, width int) {
	switch {
	case d.field != none:
		f := d.fields()[d.field]
		b.foot = append([]line{nil}, paragraphs(f.advice+". Now: "+m.home.short(f.otherwise), muted, width)...)
		b.hints = []hint{{"enter", "keep"}, {"tab", "next field"}, {"esc", "undo"}}
		return
	case d.cursor != none:
		b.hints = []hint{{"space", "tick"}, {"a", "all"}, {"n", "none"}, {"enter", "done"}}
		return
	case len(d.dryRun.Refusals) > 0:
		b.title = "Refused: " + d.dryRun.Handoff.Title
	default:
		b.addHint("enter", "launch")
	}
	if len(d.dryRun.Files) > 0 {
		b.addHint("c", "choose files")
	}
	b.hints = append(b.hints, hint{"tab", "change a field"}, hint{"e", "edit the handoff"}, cancelHint)
}

func (d *launchDialog) paste(msg tea.PasteMsg) {
	if d.field != none {
		d.input.update(msg)
	}
}

func (d *launchDialog) key(m *model, key tea.KeyPressMsg) bool {
	switch k := key.String(); {
	case d.dryRun == nil:
		return false
	case d.progress.running():
		return d.progress.key(k)
	case d.cursor != none:
		d.fileKey(m, k)
	case d.field != none:
		d.fieldKey(m, key)
	case k == "tab":
		d.editField(0)
	case k == "c" && len(d.dryRun.Files) > 0:
		d.cursor = 0
	case k == "e":
		m.edit(d.options.File, func() { d.prepare(m) })
	case k == "enter" && !d.fetcher.inFlight() && len(d.dryRun.Refusals) == 0:
		m.afterApproval(d.dryRun.setup, func() { d.run(m) })
	default:
		return false
	}
	return true
}

func (d *launchDialog) fieldKey(m *model, key tea.KeyPressMsg) {
	switch key.String() {
	case "tab":
		d.keepField(m)
		d.editField(d.field + 1)
	case "enter":
		d.keepField(m)
		d.field = none
	case "esc":
		d.field = none
	default:
		d.input.update(key)
	}
}

// editField starts editing a field. Past the last one it stops editing.
func (d *launchDialog) editField(i int) {
	d.field = none
	if fields := d.fields(); i < len(fields) {
		d.field = i
		d.input = newInput(*fields[i].value)
	}
}

func (d *launchDialog) keepField(m *model) {
	if value := d.fields()[d.field].value; *value != d.input.value() {
		*value = d.input.value()
		d.prepare(m)
	}
}

func (d *launchDialog) fileKey(m *model, key string) {
	switch key {
	case "space":
		current := d.dryRun.Files[d.cursor]
		d.setTicks(m, func(f carry.File) bool {
			if f == current {
				return !d.isTicked(f)
			}
			return d.isTicked(f)
		})
	case "a", "n":
		d.setTicks(m, func(carry.File) bool { return key == "a" })
	case "enter", "esc", "c", "q":
		d.cursor = none
	default:
		moveCursor(&d.cursor, key, len(d.dryRun.Files))
	}
}

// setTicks makes the ticks the user's own choice, which no later dry run adds to.
func (d *launchDialog) setTicks(m *model, ticked func(carry.File) bool) {
	ticks := map[string]bool{}
	var paths []string
	for _, f := range d.dryRun.Files {
		ticks[f.Path] = ticked(f)
		if ticks[f.Path] {
			paths = append(paths, f.Path)
		}
	}
	d.ticks = ticks
	d.options.Carry = d.dryRun.Carrying(paths)
	d.prepare(m)
}

func (d *launchDialog) run(m *model) {
	dryRun := d.dryRun
	name := dryRun.Record.Name
	output := d.progress.newOutput(m)
	launch := func(ctx context.Context) (relay.Started, error) {
		if err := approveSetup(m.client, dryRun.setup); err != nil {
			return relay.Started{}, err
		}
		return m.client.Launch(ctx, dryRun, output)
	}
	d.progress.task = startTask(m, "launching "+name, launch, func(started relay.Started, err error) {
		d.err = d.progress.finish(err)
		if d.err != nil && m.isOpen(d) {
			d.prepare(m)
			return
		}
		m.close(d)
		if d.err == nil && len(started.Notes) > 0 { // they would not fit the footer
			m.openBelow(&message{title: "Launched " + name, text: strings.Join(started.Notes, "\n\n")})
			started.Notes = nil
		}
		m.reportLaunch(name, started, d.err)
	})
}
