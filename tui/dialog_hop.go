package tui

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"handoff-tui/monitor"
	"handoff-tui/relay"
)

// wantsHop reports whether the selected row is one for which a handoff is the likely next step.
func wantsHop(m *model) bool {
	r := m.successors.row()
	waitsForIt := r.Handover != nil && r.Verdict == monitor.NeedsYou && !r.Busy()
	nearlyFull := r.ContextPercent() >= monitor.NearlyFull && r.Verdict == monitor.Working && !r.HandingOff()
	return r.Interactive() || waitsForIt || nearlyFull
}

// hopDialog is the dry run of handing a session off.
type hopDialog struct {
	id, name string
	fetcher  fetcher
	dryRun   *hopDryRun
}

func (m *model) openHop() {
	r := m.successors.row()
	d := &hopDialog{id: r.ID, name: r.Name}
	m.open(d)
	d.prepare(m, "")
}

func (d *hopDialog) prepare(m *model, agent string) {
	d.dryRun = nil
	read := func(ctx context.Context) (*hopDryRun, error) { return m.client.PrepareHop(ctx, d.id, agent) }
	fetch(m, &d.fetcher, read, func(dryRun *hopDryRun, err error) {
		d.dryRun = dryRun
		if err != nil {
			m.close(d)
			m.fail(err)
		}
	})
}

func (d *hopDialog) box(m *model, width int) box {
	title := "Hand " + d.name + " off?"
	if d.dryRun == nil {
		return checkingBox(title)
	}
	l := d.dryRun.Launch
	b := box{title: title}
	b.addSection(problemLines(l.Refusals, l.Warnings, width))
	for _, fact := range slices.Concat(d.dryRun.Facts(), l.FileFacts()) {
		b.add(field(fact.Label, m.home.short(fact.Value), plain, width)...)
	}
	b.addBlank()
	b.add(setupLines(d.dryRun.setup, width)...)
	choice := m.snapshot.Registry.Several
	for _, fact := range l.Details() {
		if !choice || fact.Label != "agent" {
			b.add(field(fact.Label, fact.Value, muted, width)...)
		}
	}
	if choice {
		b.foot = m.agentFoot(l.Record.Backend, width)
	}
	if len(l.Refusals) == 0 {
		b.addHint("enter", "hand off")
	}
	b.hints = append(b.hints, cancelHint)
	return b
}

func (d *hopDialog) key(m *model, key tea.KeyPressMsg) bool {
	if key.String() == "a" && d.dryRun != nil {
		return m.pickAgent(d.dryRun.Launch.Record.Backend, func(name string) { d.prepare(m, name) })
	}
	if k := key.String(); (k != "enter" && k != "y") || d.dryRun == nil || len(d.dryRun.Launch.Refusals) > 0 {
		return false
	}
	m.afterApproval(d.dryRun.setup, func() {
		m.close(d)
		m.hop(d.dryRun)
	})
	return true
}

// hop runs in the background, since the session's present step may take minutes. Its row shows how far it has come.
func (m *model) hop(dryRun *hopDryRun) {
	from := dryRun.Row
	run := func(ctx context.Context) (relay.Started, error) {
		if err := approveSetup(m.client, dryRun.setup); err != nil {
			return relay.Started{}, err
		}
		return m.client.Hop(ctx, dryRun)
	}
	t := startTask(m, "handing "+from.Name+" off", run, func(started relay.Started, err error) {
		if err == nil && m.successors.selected == from.ID {
			m.selectRow(started.ID)
		}
		m.report(withNotes("handed "+from.Name+" off to "+started.ID, started.Notes), err)
	})
	t.advice = "The supervisor sees it through, and so does `handoff-tui relay --from " + from.ID + "`."
}
