package tui

import (
	"context"
	"fmt"
	"time"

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
	verdict monitor.Verdict
	ledger  *ledger.Contents
	listing *monitor.Listing
	reading logRound
	period  int64 // counts up with the clock, for lines that are polled
}

// body is what a pane shows, with the reader's place in it. Only the UI loop touches it.
type body interface {
	// fit keeps the reader's place within a pane that has this many rows.
	fit(height int)
	// draw gives the rows that are visible. A cursor shows only in a zoomed pane.
	draw(zoomed bool) []line
	// move takes the cursor up or down, or scrolls if there is no cursor.
	move(by int)
	scroll(rows int)
	// search goes to the first match of a text in lower case. "" ends the search.
	search(query string)
	// jump goes on to a later match, or back to an earlier one.
	jump(by int)
	// position says in a few words where the reader is, or is nil.
	position() line
}

// content is the result of a load.
type content interface {
	// into gives the body that shows it, keeping the reader's place in the one that was shown before, if any.
	into(shown body) body
}

// loader reads off the UI loop.
type loader func(context.Context) content

type pane struct {
	tab     tab
	subject subject
	version version
	loaded  bool
	emptied time.Time // when it got its subject
	fetcher fetcher
	body    body
	height  int
	query   string
}

func (p *pane) search(query string) {
	p.query = query
	p.body.search(query)
}

func (p *pane) show(c content) {
	before := p.body
	p.body = c.into(before)
	p.body.fit(p.height)
	p.loaded = true
	if p.body != before {
		p.body.search(p.query)
	}
}

// matchPosition words how far a search has come. The first match is number 0.
func matchPosition(query string, current, matches int) line {
	if matches == 0 {
		return styled("no match for "+query, warning)
	}
	return styled(fmt.Sprintf("match %d of %d", current+1, matches), warning)
}
