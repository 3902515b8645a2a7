package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"handoff-tui/internal/text"
	"handoff-tui/monitor"
	"handoff-tui/relay"
)

// none is the position of a cursor that is on nothing.
const none = -1

// launchDialog is a launch's dry run, with the choices that the user may change.
type launchDialog struct {
	options     relay.LaunchOptions
	task        *taskDialog // where it was typed; nil for a handoff
	agent       agentChoice
	fetcher     fetcher
	dryRun      *launchDryRun   // of earlier options while the fetcher is in flight
	field       int             // that is being edited, or none
	input       *input          // of that field
	cursor      int             // in the list of files while that has the keys, or none
	ticks       map[string]bool // the user's own, by path
	showCommand bool
	progress    launchProgress
	err         error // of the last attempt to launch
}

func newLaunchDialog(options relay.LaunchOptions, picks *agentPicks) *launchDialog {
	return &launchDialog{options: options, agent: agentChoice{picks: picks}, field: none, cursor: none}
}

func (m *model) openLaunch(l *monitor.Listing) {
	d := newLaunchDialog(relay.LaunchOptions{File: l.Path, FromDashboard: true}, &agentPicks{})
	d.agent.recall(m, l.Repo, l.Model != "")
	m.open(d)
	d.prepare(m)
}

func (d *launchDialog) prepare(m *model) {
	options := d.options
	options.Agent = d.agent.picks.agent
	options.Model, options.PermissionMode = d.agent.model(), d.agent.mode()
	read := func(ctx context.Context) *launchDryRun { return m.client.PrepareLaunch(ctx, options) }
	fetchValue(m, &d.fetcher, read, func(dryRun *launchDryRun) {
		d.dryRun = dryRun
		d.cursor = min(d.cursor, len(dryRun.Files)-1)
		if d.agent.recall(m, dryRun.Record.Repo, dryRun.Handoff.Model != "") { // it starts in another repository
			d.prepare(m)
		}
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
	if len(l.Refusals) > 0 {
		b.title = "Refused: " + l.Handoff.Title
	}
	if d.showCommand {
		b.add(barred(paragraphs(l.command, plain, width-2))...)
		b.hints = []hint{{"v", "back to the dry run"}, {"esc", "back"}}
		return b
	}
	if d.err != nil {
		b.addSection(errorLines(d.err, width))
		b.focus = 1
	}
	b.addSection(problemLines(l.Refusals, nil, width))
	d.addFacts(m, &b, width)
	b.addSection(problemLines(nil, l.Warnings, width))
	d.addFiles(&b, width)
	b.add(setupLines(l.setup, width)...)
	for _, fact := range l.Details() {
		if !fact.Editable {
			b.add(field(fact.Label, fact.Value, muted, width)...)
		}
	}
	d.addHints(m, &b, width)
	return b
}

// addFacts says what is launched and where.
func (d *launchDialog) addFacts(m *model, b *box, width int) {
	const mostTaskLines, mostTaskBytes = 4, 2000
	fields := d.fields()
	for _, fact := range d.dryRun.Facts() {
		i := slices.IndexFunc(fields, func(f launchField) bool { return f.label == fact.Label })
		switch {
		case fact.Label == "task":
			start := text.Clip(strings.TrimSpace(d.dryRun.Handoff.Text), mostTaskBytes)
			task := paragraphs(start, plain, width-labelWidth)
			b.add(indent(styled(fact.Label, muted).fit(labelWidth), atMost(mostTaskLines, task, width-labelWidth))...)
		case i < 0:
			b.add(field(fact.Label, m.home.short(fact.Value), plain, width)...)
		default:
			label := line{{fact.Label, muted}, {" ›", accent}}.fit(labelWidth)
			b.add(hanging(label, m.home.short(fact.Value), strong, width)...)
		}
	}
	b.addBlank()
}

func (d *launchDialog) addHints(m *model, b *box, width int) {
	switch {
	case d.field != none:
		f := d.fields()[d.field]
		advice := paragraphs(f.advice+". Now: "+m.home.short(f.otherwise), muted, width)
		b.foot = append(inputFoot(f.label+": ", d.input, width), advice...)
		b.hints = []hint{{"enter", "keep"}, {"tab", "next field"}, {"esc", "undo"}}
		return
	case d.cursor != none:
		b.hints = []hint{{"space", "tick"}, {"a", "all"}, {"n", "none"}, {"enter", "done"}}
		return
	case len(d.dryRun.Refusals) == 0:
		b.addHint("enter", "launch")
	}
	b.foot = d.agent.foot(m, d.dryRun.Record.Backend, d.dryRun.Record.Model, d.dryRun.Record.PermissionMode, width)
	if len(d.dryRun.Files) > 0 {
		b.addHint("c", "files")
	}
	if d.dryRun.command != "" {
		b.addHint("v", "command")
	}
	edit, leave := hint{"e", "edit"}, cancelHint
	if d.task != nil {
		leave = hint{"esc", "back"}
	} else if len(d.dryRun.Refusals) > 0 {
		edit.label = "edit the handoff"
	}
	b.hints = append(b.hints, edit, hint{"tab", "fields"}, leave)
}

func (d *launchDialog) paste(msg tea.PasteMsg) {
	if d.field != none {
		d.input.update(msg)
	}
}

func (d *launchDialog) key(m *model, key tea.KeyPressMsg) bool {
	k := key.String()
	leaves := k == "esc" || k == "q"
	switch {
	case d.progress.running():
		return d.progress.key(k)
	case d.cursor != none:
		d.fileKey(m, k)
	case d.field != none:
		d.fieldKey(m, key)
	case d.showCommand && (leaves || k == "v"):
		d.showCommand = false
		m.top().top = 0
	case d.showCommand:
		return false
	case d.task != nil && (leaves || k == "e"):
		m.close(d)
		m.open(d.task)
	case d.dryRun == nil:
		return false
	default:
		return d.dryRunKey(m, k)
	}
	return true
}

func (d *launchDialog) dryRunKey(m *model, key string) bool {
	switch {
	case key == "tab":
		d.editField(0)
	case key == "c" && len(d.dryRun.Files) > 0:
		d.cursor = 0
	case key == "v" && d.dryRun.command != "":
		d.showCommand = true
		m.top().top = 0
	case key == "e":
		m.edit(d.options.File, func() { d.prepare(m) })
	case key == "enter" && !d.fetcher.inFlight() && len(d.dryRun.Refusals) == 0:
		m.afterApproval(d.dryRun.setup, func() { d.run(m) })
	default:
		return d.agent.key(m, key, d.dryRun.Record.Backend, func() { d.prepare(m) })
	}
	return true
}

func (d *launchDialog) run(m *model) {
	dryRun, picks := d.dryRun, *d.agent.picks
	output := d.progress.newOutput(m)
	launch := func(ctx context.Context) (relay.Started, error) {
		if err := approveSetup(m.client, dryRun.setup); err != nil {
			return relay.Started{}, err
		}
		started, err := m.client.Launch(ctx, dryRun, output)
		if err == nil {
			picks.remember(ctx, m.client, dryRun.Record.Repo)
		}
		return started, err
	}
	if d.task != nil {
		d.task.launching = true
	}
	d.progress.task = startTask(m, "launching "+dryRun.Record.Name, launch, func(started relay.Started, err error) {
		d.err = d.progress.finish(err)
		if d.err != nil {
			d.showFailure(m)
			return
		}
		if m.isOpen(d) { // otherwise the user is at something else, which the next key is meant for
			m.selectRow(started.ID)
		}
		m.close(d)
		m.typed.forget(d.task)
		onItsRow := func(note string) bool { return note == started.HoldUp }
		if notes := slices.DeleteFunc(started.Notes, onItsRow); len(notes) > 0 { // they would not fit the footer
			m.openBelow(&message{title: "Launched " + dryRun.Record.Name, text: strings.Join(notes, "\n\n")})
		}
		m.report("launched "+dryRun.Record.Name+" as "+started.ID, nil)
	})
}

func (d *launchDialog) showFailure(m *model) {
	if d.task != nil {
		d.task.launching = false
	}
	switch {
	case m.isOpen(d):
		d.prepare(m)
	case d.task != nil:
		m.report("", fmt.Errorf("%w\n\nYour text is kept, and i opens it again", d.err))
	default:
		m.report("", d.err)
	}
}
