package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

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
	beat    int64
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
	cancel  context.CancelFunc // of the load in flight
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
	if by < 0 && p.top == 0 && p.log != nil && !p.log.whole && p.cancel == nil {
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

// syncPane starts the load that the pane lacks, if none is in flight.
func (m *model) syncPane(l layout) {
	p, now := &m.pane, subject{m.list().selected, m.pane.tab}
	if m.view == handoffsView {
		now.tab = previewTab
	}
	if now != p.subject {
		if p.cancel != nil {
			p.cancel()
		}
		*p = pane{tab: p.tab, subject: now, entries: firstEntries}
	}
	p.height = max(l.pane.height-1-len(m.pinned(l.pane.width)), 0)
	if now.id != "" && l.pane.width > 0 {
		m.load(l.pane.width)
	}
	if p.top = max(min(p.top, p.bottom()), 0); p.tail && !p.scrolled {
		p.top = p.bottom()
	}
}

func (m *model) load(width int) {
	p, r, want := &m.pane, m.successors.row(), version{width: width}
	var load loader
	switch tab := p.subject.tab; {
	case tab == previewTab:
		want.listing, load = m.handoffs.row(), loadPreview(m.home, m.snapshot, m.handoffs.row(), m.now, width)
	case tab == evidenceTab || r.Verdict == monitor.Queued:
		p.show(content{lines: evidence(m.home, m.snapshot, r, m.now, width)})
		return
	case r.Plan != nil && (tab == logTab || tab == screenTab):
		p.show(content{lines: outline(plan.Report(r), width)})
		return
	case tab == logTab && (r.Log == nil || r.Log.Path != "" && r.Log.Err == nil):
		if r.Log == nil && r.Session != nil { // the monitor is about to read it
			return
		}
		want.log, want.entries, load = r.Log, p.entries, loadLog(r, p.log, p.entries, width)
	case tab == logTab || tab == screenTab:
		if want.log, load = r.Log, loadScreen(m.cfg, r, tab == logTab, width); r.Busy() {
			want.log, want.beat = nil, m.now.Unix()/screenSeconds
		}
	case tab == changesTab:
		want.branch, load = r.Branch, loadChanges(m.snapshot, r, width)
	default:
		want.ledger, load = m.snapshot.Ledger, loadHandoff(m.cfg, m.snapshot, r, width)
	}
	if p.cancel != nil || p.loaded && want == p.version {
		return
	}
	ctx, cancel := context.WithCancel(m.ctx)
	p.cancel = cancel
	m.background(func(context.Context) update {
		c := load(ctx)
		return func(m *model) tea.Cmd {
			if ctx.Err() == nil {
				m.pane.cancel, m.pane.version = nil, want
				m.pane.show(c)
			}
			cancel()
			return nil
		}
	})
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
	look := looks[r.Verdict]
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
