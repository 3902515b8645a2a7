package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"handoff-tui/internal/ledger"
	"handoff-tui/monitor"
	"handoff-tui/relay/plan"
)

type tab int

const (
	logTab tab = iota
	screenTab
	evidenceTab
	changesTab
	handoffTab
	previewTab // the Handoffs view's only one
)

var tabNames = []string{"Log", "Screen", "Evidence", "Changes", "Handoff"}

// subject is what the pane is about. What arrives for another subject is dropped.
type subject struct {
	id  string
	tab tab
}

// version is all that the pane's lines depend on, beside their subject.
type version struct {
	width   int
	log     *monitor.Activity
	branch  *monitor.Branch
	ledger  *ledger.Contents
	listing *monitor.Listing
	entries int
	period  int64 // counts up with the clock, for lines that are polled
}

// content is a pane's lines, wrapped once.
type content struct {
	lines []line
	tail  bool     // it is read from its end
	log   *logText // what the next load of a log starts from
}

type loader func(context.Context) content

type pane struct {
	tab     tab
	subject subject
	version version
	loaded  bool
	fetcher fetcher
	content
	entries  int // how much of a log is wanted
	height   int
	top      int
	scrolled bool // away from the tail
	query    string
	matches  []int
	current  int
}

func (p *pane) bottom() int { return max(len(p.lines)-p.height, 0) }

func (p *pane) scroll(by int) {
	p.top = max(min(p.top+by, p.bottom()), 0)
	p.scrolled = p.top < p.bottom()
	if by < 0 && p.top == 0 && p.log != nil && !p.log.whole && !p.fetcher.inFlight() {
		p.entries = min(p.entries*4, maxEntries)
	}
}

func (p *pane) search(query string) {
	if p.query = query; query != "" {
		p.entries = maxEntries
	}
	p.find()
	if p.current = 0; p.tail {
		p.current = len(p.matches) - 1
	}
	p.jump(0)
}

func (p *pane) find() {
	p.matches = p.matches[:0]
	for i, l := range p.lines {
		if p.query != "" &&
			slices.ContainsFunc(l, func(s span) bool { return strings.Contains(strings.ToLower(s.text), p.query) }) {
			p.matches = append(p.matches, i)
		}
	}
}

func (p *pane) jump(by int) {
	if n := len(p.matches); n > 0 {
		p.current = ((p.current+by)%n + n) % n
		p.scroll(p.matches[p.current] - p.height/2 - p.top)
	}
}

// show takes new lines and keeps the reader's place, also when older lines have come in above it.
func (p *pane) show(c content) {
	grewAbove := c.log != nil && p.log != nil && c.log.wanted != p.log.wanted
	if grewAbove {
		p.top += len(c.lines) - len(p.lines)
	}
	p.content, p.loaded = c, true
	if hadNone := len(p.matches) == 0; p.query != "" && (hadNone || grewAbove) {
		p.search(p.query)
	} else if p.query != "" {
		p.find()
	}
}

// syncPane follows the selection, and starts the load that the pane lacks.
func (m *model) syncPane(l layout) {
	p := &m.pane
	wanted := subject{m.list().selected, p.tab}
	if m.view == handoffsView {
		wanted.tab = previewTab
	}
	if wanted != p.subject {
		p.fetcher.drop()
		*p = pane{tab: p.tab, subject: wanted, entries: firstEntries}
	}
	p.height = max(l.pane.height-1-len(m.pinned(l.pane.width)), 0)
	if wanted.id != "" && l.pane.width > 0 {
		m.loadPane(l.pane.width)
	}
	p.top = max(min(p.top, p.bottom()), 0)
	if p.tail && !p.scrolled {
		p.top = p.bottom()
	}
}

// loadPane brings the pane's lines up to date: at once if the snapshot has all that they need, else by a fetch.
func (m *model) loadPane(width int) {
	p := &m.pane
	if lines, ok := m.linesFromSnapshot(width); ok {
		p.show(content{lines: lines})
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
	case tab == previewTab:
		return nil, false
	case tab == evidenceTab || r.Verdict == monitor.Queued:
		return evidence(m.home, m.snapshot, r, m.now, width), true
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
		if r.Log != nil && (r.Log.Path == "" || r.Log.Err != nil) {
			return loadScreen(m.client, r, true, width), m.screenVersion(r, width)
		}
		return loadLog(r, p.log, p.entries, width), version{width: width, log: r.Log, entries: p.entries}
	case screenTab:
		return loadScreen(m.client, r, false, width), m.screenVersion(r, width)
	case changesTab:
		return loadChanges(m.client, m.snapshot, r, width), version{width: width, branch: r.Branch}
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

func (m *model) paneTabs() []line {
	tabs := make([]line, len(tabNames))
	for i, name := range tabNames {
		if tabs[i] = styled(" "+name+" ", muted); tab(i) == m.pane.tab {
			tabs[i] = styled("▌"+name+" ", title)
		}
	}
	return tabs
}

// pinned keeps what a row asks or suffers below its log, whole where the table had to cut it.
func (m *model) pinned(width int) []line {
	r := m.successors.row()
	if m.view != successorsView || r == nil || m.pane.tab != logTab || r.Plan != nil ||
		slices.Index(monitor.ByUrgency, r.Verdict) >= slices.Index(monitor.ByUrgency, monitor.Ready) {
		return nil
	}
	look := verdictStyles[r.Verdict]
	return atMost(3, hanging(styled(look.glyph+" ", look.style), r.Reason, look.style, width), width)
}

func (m *model) paneTitle(width int) line {
	p := &m.pane
	left, about := styled("▌Preview ", title), []line{}
	switch {
	case p.query != "" && len(p.matches) == 0:
		about = append(about, styled("no match for "+p.query, warning))
	case p.query != "":
		about = append(about, styled(fmt.Sprintf("match %d of %d", p.current+1, len(p.matches)), warning))
	case p.top < p.bottom():
		about = append(about, styled(fmt.Sprint("↓ ", p.bottom()-p.top), accent))
	}
	if r := m.successors.row(); m.view == successorsView {
		left, about = slices.Concat(m.paneTabs()...), append(about, styled(r.Name, plain).clip(28), styled(r.ID, muted))
		if r.Hop() > 0 {
			about = append(about, styled(fmt.Sprint("hop ", r.Hop()), muted))
		}
	}
	right := joined(about, span{" · ", faint})
	for len(about) > 0 && left.width()+right.width()+2 > width {
		about = about[:len(about)-1]
		right = joined(about, span{" · ", faint})
	}
	if len(right) > 0 {
		right = append(line{spaces(1)}, right...)
	}
	return slices.Concat(left, styled(strings.Repeat("─", max(width-left.width()-right.width(), 0)), faint), right)
}

func (m *model) drawPane(r rect) []string {
	if r.height == 0 {
		return nil
	}
	p := &m.pane
	lines := []line{m.paneTitle(r.width)}
	for _, l := range p.lines[min(p.top, len(p.lines)):min(p.top+p.height, len(p.lines))] {
		lines = append(lines, l.highlight(p.query))
	}
	if p.loaded {
		lines = append(lines, m.pinned(r.width)...)
	} else if p.subject.tab == screenTab {
		lines = append(lines, styled("asking Claude Code…", muted))
	}
	rows := make([]string, r.height)
	for i, l := range lines[:min(len(lines), r.height)] {
		rows[i] = m.theme.paint(l.clip(r.width), false)
	}
	return rows
}

func note(message string, width int) content {
	return content{lines: paragraphs(message, muted, width)}
}
