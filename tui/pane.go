package tui

import (
	"context"
	"slices"
	"strings"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/ledger"
	"handoff-tui/monitor"
	"handoff-tui/monitor/branch"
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
	log     *agent.Activity
	branch  *branch.Reading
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
	p.query = query
	if query != "" {
		p.entries = maxEntries
	}
	p.find()
	p.current = 0
	if p.tail {
		p.current = len(p.matches) - 1
	}
	p.jump(0)
}

func (p *pane) find() {
	p.matches = p.matches[:0]
	if p.query == "" {
		return
	}
	hasQuery := func(s span) bool { return strings.Contains(strings.ToLower(s.text), p.query) }
	for i, l := range p.lines {
		if slices.ContainsFunc(l, hasQuery) {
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
	grewAbove := c.log != nil && p.log != nil && c.log.follower.Want != p.log.follower.Want
	if grewAbove {
		p.top += len(c.lines) - len(p.lines)
	}
	p.content = c
	p.loaded = true
	switch {
	case p.query == "":
	case len(p.matches) == 0 || grewAbove:
		p.search(p.query)
	default:
		p.find()
	}
}
