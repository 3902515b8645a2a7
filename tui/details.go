package tui

import (
	"context"

	"handoff-tui/internal/agent"
	"handoff-tui/monitor"
)

// details is what the panes show of the selected row, and the snapshot lacks because it costs too much for every row.
type details struct {
	id      string
	request detail[agent.Request]
	usage   detail[chainUsage]
	meters  map[string]agent.Meter // by transcript; only the fetch of usage touches it
}

// detail is a value that is read again when its row changes.
type detail[T any] struct {
	value   T
	of      *monitor.Row
	fetcher fetcher
}

func (d *detail[T]) follow(m *model, r *monitor.Row, read func(context.Context) T) {
	if d.of == r || d.fetcher.inFlight() {
		return
	}
	fetchValue(m, &d.fetcher, read, func(value T) { d.value, d.of = value, r })
}

func (m *model) syncDetails() {
	d, r := &m.details, m.successors.row()
	if m.successors.selected != d.id {
		d.request.fetcher.drop()
		d.usage.fetcher.drop()
		*d = details{id: m.successors.selected, meters: map[string]agent.Meter{}}
	}
	switch {
	case r == nil || m.view != successorsView:
	case m.pane.tab == logTab && r.Phase == agent.Prompting && !r.Interactive():
		d.request.follow(m, r, func(context.Context) agent.Request { return m.client.Asked(r) })
	case m.pane.tab == evidenceTab:
		snapshot, meters := m.snapshot, d.meters
		d.usage.follow(m, r, func(context.Context) chainUsage { return measureChain(m.client, snapshot, r, meters) })
	}
}

// chainUsage is what a session has used, and what its chain or its plan has.
type chainUsage struct {
	own, all     agent.Usage
	sessions     int
	unmeasurable int // of those sessions, the ones that have left no transcript
}

func measureChain(c client, s *monitor.Snapshot, r *monitor.Row, meters map[string]agent.Meter) chainUsage {
	var u chainUsage
	for _, id := range s.Related(r) {
		u.sessions++
		usage, ok := c.Usage(s.Row(id), meters)
		if !ok {
			u.unmeasurable++
		}
		u.all = u.all.Plus(usage)
		if id == r.ID {
			u.own = usage
		}
	}
	return u
}
