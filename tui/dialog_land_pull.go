package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"handoff-tui/internal/config"
	"handoff-tui/relay/land"
)

// addPull says why it goes by pull request, and what should give pause.
func (d *landDialog) addPull(b *box, width int) {
	p := d.dryRun.Pull
	b.add(hanging(styled("By pull request, ", title), "since "+p.Why+".", muted, width)...)
	for _, text := range p.Warnings {
		b.add(hanging(styled("! ", attention), text, attention, width)...)
	}
	if p.Waiting != nil {
		b.add(hanging(styled("! ", attention), p.Waiting.Cause, attention, width)...)
	}
	b.addBlank()
}

func descriptionLines(d land.Description, width int) []line {
	lines := paragraphs(d.Title, strong, width-2)
	if d.Body != "" {
		lines = slices.Concat(lines, []line{nil}, paragraphs(d.Body, plain, width-2))
	}
	return indentEach(styled("┃ ", accent), lines)
}

func (d *landDialog) description() land.Description {
	if d.edited != nil {
		return *d.edited
	}
	return d.dryRun.Pull.Description
}

func (d *landDialog) addPullHints(b *box) {
	p := d.dryRun.Pull
	if d.dryRun.Opens() {
		b.hints = append(b.hints, hint{"e", "edit"}, hint{"d", "draft"})
	}
	if p.Action != land.OfferPull && p.Action != land.MergePull {
		b.addHint("a", "auto on/off")
	}
	if p.OnlyChecksStand {
		b.addHint("!", "ignore checks")
	}
}

// pullKey takes the keys that choose a pull request, or something about it.
func (d *landDialog) pullKey(m *model, key string) (handled bool) {
	o, p := &d.options, d.dryRun.Pull
	switch {
	case key == "P" && p != nil:
		o.By, o.Auto = config.ByPush, nil
		o.Draft = false
	case key == "P" && d.dryRun.Remote != "":
		o.By, o.NoPush = config.ByPullRequest, false
	case p == nil:
		return false
	case key == "e" && d.dryRun.Opens():
		m.editDescription(d)
		return true
	case key == "d" && d.dryRun.Opens():
		o.Draft = !o.Draft
	case key == "a" && p.Action != land.OfferPull:
		o.Auto = new(!p.Auto)
	case key == "!" && p.OnlyChecksStand:
		o.IgnoreChecks = !o.IgnoreChecks
	default:
		return false
	}
	d.prepare(m)
	return true
}

// descriptionDialog is where the title and the body are edited, as a commit's message is.
type descriptionDialog struct {
	landing *landDialog
	editor  *editor
	err     error
}

func (m *model) editDescription(landing *landDialog) {
	d := &descriptionDialog{landing: landing, editor: newEditor()}
	d.editor.model.SetValue(landing.description().String())
	d.editor.model.MoveToBegin()
	d.editor.model.CursorEnd()
	m.open(d)
}

func (d *descriptionDialog) box(m *model, width int) box {
	const rest = 10
	b := box{
		title: "The pull request's title, and below it its body",
		body:  d.editor.lines(width, max(m.height-rest, 1)),
		hints: []hint{{"enter", "keep"}, {"ctrl+j", "new line"}, {"esc", "undo"}},
	}
	if d.err != nil {
		b.foot = append([]line{nil}, errorLines(d.err, width)...)
	}
	return b
}

func (d *descriptionDialog) paste(msg tea.PasteMsg) { d.editor.update(msg) }

func (d *descriptionDialog) key(m *model, key tea.KeyPressMsg) bool {
	switch key.String() {
	case "esc":
		return false
	case "enter":
		edited := land.ParseDescription(d.editor.value())
		if d.err = edited.Check(); d.err == nil {
			d.landing.edited = &edited
			m.descriptions[d.landing.row.ID] = &edited
			m.close(d)
		}
	default:
		d.editor.update(key)
	}
	return true
}
