package tui

import (
	"cmp"
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"handoff-tui/ansi"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/text"
	"handoff-tui/monitor"
	"handoff-tui/relay/land"
)

// landDialog is a landing's dry run, with the choices that the user may change.
type landDialog struct {
	row       *monitor.Row
	options   land.Options
	fetcher   fetcher
	dryRun    *land.Landing     // of earlier options while the fetcher is in flight
	err       error             // of the dry run
	cursor    int               // among the files out of scope
	gate      *input            // while a gate is typed
	typedGate bool              // options.Gates is the user's last word, even if it is empty
	edited    *land.Description // in place of the dry run's
}

func (m *model) openLand() {
	if underWay := m.landings[m.successors.selected]; underWay != nil {
		m.open(underWay)
		return
	}
	d := &landDialog{row: m.successors.row(), edited: m.descriptions[m.successors.selected]}
	d.options.FallbackGate = m.client.LastChoices(d.row.Workspace.Checkout.Main()).Gate
	m.open(d)
	d.prepare(m)
}

func (d *landDialog) prepare(m *model) {
	options := d.options
	options.Allow = slices.Clone(options.Allow)
	read := func(ctx context.Context) (*land.Landing, error) {
		return m.client.PrepareLanding(ctx, d.row.ID, options)
	}
	fetch(m, &d.fetcher, read, func(dryRun *land.Landing, err error) { d.dryRun, d.err = dryRun, err })
}

func landTitle(r *monitor.Row) string { return "Land " + r.Name + " · " + identify(r) }

func (d *landDialog) box(_ *model, width int) box {
	b := box{title: landTitle(d.row)}
	switch {
	case d.err != nil:
		b.body = errorLines(d.err, width)
	case d.dryRun == nil:
		return checkingBox(b.title)
	case len(d.dryRun.Obstacles) > 0:
		b.body = refusalLines(d.dryRun.Obstacles, width)
		if d.dryRun.Remote != "" {
			d.addWayHints(&b)
		}
	default:
		if d.dryRun.Pull != nil {
			d.addPull(&b, width)
		}
		d.addSteps(&b, width)
		d.addOutOfScope(&b)
		if d.dryRun.Opens() { // last, since a long template must not push a gate out of sight
			b.addBlank()
			b.add(descriptionLines(d.description(), width)...)
		}
		d.addOptions(&b, width)
	}
	b.hints = append(b.hints, cancelHint)
	if d.gate != nil {
		b.foot = inputFoot("gate: ", d.gate, width)
		b.hints = []hint{{"enter", "keep"}, {"esc", "undo"}}
	}
	return b
}

func (d *landDialog) addSteps(b *box, width int) {
	if doubt := d.row.Doubt(); doubt != "" {
		b.add(hanging(styled("! ", attention), doubt, attention, width)...)
		b.addBlank()
	}
	if conflicts := d.dryRun.Conflicts; len(conflicts) > 0 {
		forecast := "It will conflict in " + text.Some(conflicts) + ". Go on, and you can hand that to the successor."
		b.add(hanging(styled("! ", attention), forecast, attention, width)...)
		b.addBlank()
	}
	p := d.dryRun.Pull
	if p == nil || p.Waiting == nil {
		b.add(stepLines(d.dryRun.Steps, d.dryRun.Bulky, width)...)
	} else {
		b.add(paragraphs("Press a, and the supervisor merges it once it can.", muted, width)...)
	}
	switch {
	case len(d.dryRun.Refusals) > 0:
	case p != nil:
		b.addHint("enter", string(p.Action))
	default:
		b.addHint("enter", "land")
	}
}

func (d *landDialog) addOutOfScope(b *box) {
	if len(d.dryRun.OutOfScope) == 0 {
		return
	}
	b.addBlank()
	b.add(styled("Out of scope, or changed only by setup: tick each file that may land", attention))
	for i, path := range d.dryRun.OutOfScope {
		b.add(choice(i == d.cursor, checkbox(slices.Contains(d.options.Allow, path)), path, ""))
		if i == d.cursor {
			b.focusLast()
		}
	}
	b.addHint("space", "tick")
}

func (d *landDialog) addOptions(b *box, width int) {
	if d.dryRun.NeedsGate {
		b.foot = noGateFoot(d.dryRun.Base, width)
		b.addHint("N", "no gate")
	}
	if d.usesLastGate() {
		gate := line{{"gate: ", muted}, {ansi.Reveal(d.options.FallbackGate), strong}, {"  as last time", attention}}
		b.foot = append([]line{nil}, gate.wrap(width, len("gate: "))...)
		b.addHint("N", "no gate")
	}
	if d.dryRun.Pull != nil {
		d.addPullHints(b)
	}
	b.addHint("g", "gate")
	if d.dryRun.Remote != "" || d.options.NoPush {
		d.addWayHints(b)
	}
}

func (d *landDialog) addWayHints(b *box) {
	if d.dryRun.Pull != nil {
		b.addHint("P", "no pull request")
	} else {
		b.hints = append(b.hints, hint{"p", "push on/off"}, hint{"P", "pull request"})
	}
}

func noGateFoot(base string, width int) []line {
	advice := "No gate is committed in .handoff-tui.toml on " + base +
		". Press g to give a command that must pass, or N to land without one."
	return append([]line{nil}, paragraphs(advice, attention, width)...)
}

// usesLastGate reports whether the gate that was last typed for the repository stands in for one that the base lacks.
func (d *landDialog) usesLastGate() bool { return d.dryRun.Ungated && d.options.FallbackGate != "" }

func (d *landDialog) paste(msg tea.PasteMsg) {
	if d.gate != nil {
		d.gate.update(msg)
	}
}

func (d *landDialog) key(m *model, key tea.KeyPressMsg) bool {
	switch k := key.String(); {
	case d.gate != nil:
		d.gateKey(m, key)
	case d.dryRun == nil:
		return false
	case k == "g" && len(d.dryRun.Obstacles) == 0:
		d.gate = newInput(cmp.Or(strings.Join(d.options.Gates, " && "), d.options.FallbackGate))
	case k == "N" && (d.dryRun.NeedsGate || d.usesLastGate() || d.options.NoGate):
		d.options.NoGate = !d.options.NoGate
		d.prepare(m)
	case d.pullKey(m, k):
	case k == "p" && d.dryRun.Pull == nil:
		d.options.NoPush = !d.options.NoPush
		d.prepare(m)
	case k == "space" && d.cursor < len(d.dryRun.OutOfScope):
		d.toggleAllowed(d.dryRun.OutOfScope[d.cursor])
		d.prepare(m)
	case k == "enter" && !d.fetcher.inFlight() && len(d.dryRun.Refusals) == 0:
		m.close(d)
		if d.dryRun.Opens() {
			d.dryRun.Pull.Description = d.description()
		}
		m.startLanding(d)
	default:
		return moveCursor(&d.cursor, k, len(d.dryRun.OutOfScope))
	}
	return true
}

func (d *landDialog) gateKey(m *model, key tea.KeyPressMsg) {
	switch key.String() {
	case "enter":
		d.options.NoGate = false
		d.options.Gates, d.options.FallbackGate = nil, ""
		d.typedGate = true
		if command := d.gate.value(); strings.TrimSpace(command) != "" {
			d.options.Gates = []string{command}
		}
		d.gate = nil
		d.prepare(m)
	case "esc":
		d.gate = nil
	default:
		d.gate.update(key)
	}
}

func (d *landDialog) gatesToRemember() typedGates {
	if !d.typedGate {
		return nil
	}
	return typedGates{d.row.Workspace.Checkout.Main(): strings.Join(d.options.Gates, " && ")}
}

// typedGates holds what the user has typed as a gate, by repository. With "" the last one is forgotten.
type typedGates map[string]string

func (gates typedGates) remember(ctx context.Context, c client) {
	for repo, gate := range gates {
		c.Remember(ctx, repo, func(last *ledger.Choices) { last.Gate = gate })
	}
}

func (d *landDialog) toggleAllowed(path string) {
	if i := slices.Index(d.options.Allow, path); i >= 0 {
		d.options.Allow = slices.Delete(d.options.Allow, i, i+1)
	} else {
		d.options.Allow = append(d.options.Allow, path)
	}
}
