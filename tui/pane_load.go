package tui

import (
	"handoff-tui/monitor"
	"handoff-tui/relay/plan"
)

// syncPane follows the selection, and starts the load that the pane lacks.
func (m *model) syncPane(l layout) {
	p := &m.pane
	wanted := subject{m.list().selected, p.tab}
	if m.view != successorsView {
		wanted.tab = previewTab
	}
	if wanted != p.subject {
		p.fetcher.drop()
		*p = pane{tab: p.tab, subject: wanted, emptied: m.now, body: &textBody{}}
	}
	p.height = max(l.pane.height-1-len(m.pinned(l.pane)), 0)
	m.syncLog()
	if wanted.id != "" && l.pane.width > 0 {
		m.loadPane(l.pane.width)
	}
	p.body.fit(p.height)
}

// loadPane brings the pane's lines up to date: at once if the snapshot has all that they need, else by a fetch.
func (m *model) loadPane(width int) {
	p := &m.pane
	if lines, ok := m.linesFromSnapshot(width); ok {
		p.show(wrapped{lines: lines})
		return
	}
	load, wanted := m.paneLoader(width)
	upToDate := p.loaded && wanted == p.version
	if load == nil || upToDate || p.fetcher.inFlight() {
		return
	}
	fetchValue(m, &p.fetcher, load, func(c content) {
		p.version = wanted
		p.show(c)
	})
}

func (m *model) linesFromSnapshot(width int) (lines []line, ok bool) {
	r := m.successors.row()
	switch tab := m.pane.subject.tab; {
	case m.view == activityView:
		return m.entryLines(width), true
	case tab == previewTab:
		return nil, false
	case tab == evidenceTab || r.Verdict == monitor.Queued:
		return m.evidence(r, width), true
	case r.Plan != nil && (tab == logTab || tab == screenTab):
		return planLines(plan.Report(r), width), true
	}
	return nil, false
}

// paneLoader gives the loader of the current tab and the version that it would load. It is nil if it is too early.
func (m *model) paneLoader(width int) (loader, version) {
	p, r := &m.pane, m.successors.row()
	switch p.subject.tab {
	case previewTab:
		listing := m.handoffs.row()
		return loadPreview(m.client, m.home, m.snapshot, listing, m.now, width), version{width: width, listing: listing}
	case logTab:
		if r.Log == nil && r.Session != nil { // the monitor is about to read it
			return nil, version{}
		}
		if r.Log != nil && r.Session != nil && (r.Log.Path == "" || r.Log.Err != nil) {
			return loadScreen(m.client, r, true, width), m.screenVersion(r, width)
		}
		return m.logLoader(r, width)
	case screenTab:
		return loadScreen(m.client, r, false, width), m.screenVersion(r, width)
	case changesTab:
		return m.changesLoader(r)
	default:
		return loadHandoff(m.client, m.home, m.snapshot, r, width), version{width: width, ledger: m.snapshot.Ledger}
	}
}

// screenVersion changes with the clock while a session is busy, and otherwise with its log.
func (m *model) screenVersion(r *monitor.Row, width int) version {
	if r.Busy() {
		return version{width: width, period: m.now.Unix() / screenSeconds}
	}
	return version{width: width, log: r.Log}
}
