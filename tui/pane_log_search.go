package tui

import (
	"context"
	"slices"
	"strings"

	"handoff-tui/internal/agent"
)

// finding is what a search knows of one entry.
type finding uint8

const (
	unsearched finding = iota
	notFound
	found
)

// logFinder is the state of a search. Closed entries are searched in their file, a batch in each load and the latest
// first, so that typing never waits and the first match shows early.
type logFinder struct {
	query    string
	findings []finding // of each entry
	seeking  bool      // the cursor has yet to go to the first match
	opening  int       // 1 or -1, as the search moves, while an entry is being opened for its match; else 0
	opened   *entryKey // the entry that was opened for its match, and closes when the search moves on
}

// resize forgets what is known of the entries from an index on.
func (f *logFinder) resize(from, entries int) {
	f.findings = append(f.findings[:min(from, len(f.findings))], make([]finding, entries-from)...)
}

func (f *logFinder) position(cursor int) line {
	matches, upToCursor := 0, 0
	for i, finding := range f.findings {
		if finding == found {
			matches++
		}
		if i == cursor {
			upToCursor = matches
		}
	}
	if matches == 0 && slices.Contains(f.findings, unsearched) {
		return styled("searching…", muted)
	}
	return matchPosition(f.query, max(upToCursor-1, 0), matches)
}

// searchBatch is the part of a search that one load does.
type searchBatch struct {
	query    string
	indexes  []int
	entries  []logEntry
	findings []finding
}

func (l *logBody) nextSearchBatch() searchBatch {
	const size = 1000
	batch := searchBatch{query: l.finder.query}
	for i := len(l.entries) - 1; batch.query != "" && i >= 0 && len(batch.entries) < size; i-- {
		if l.finder.findings[i] == unsearched {
			batch.indexes, batch.entries = append(batch.indexes, i), append(batch.entries, l.entries[i])
		}
	}
	return batch
}

func (b *searchBatch) run(ctx context.Context) {
	for _, e := range b.entries {
		if ctx.Err() != nil {
			return
		}
		finding := notFound
		if e.holds(b.query) {
			finding = found
		}
		b.findings = append(b.findings, finding)
	}
}

// holds reports whether a text is in an entry, open or closed, or in the log of its subagent.
func (e logEntry) holds(query string) bool {
	if e.Contains(query) || strings.Contains(strings.ToLower(e.heading), query) {
		return true
	}
	if e.Kind == agent.Message { // as it is drawn, without the marks of emphasis and code
		e.Text = strings.ReplaceAll(strings.ReplaceAll(e.Text, "*", ""), "`", "")
		return e.Contains(query)
	}
	whole, _ := e.expanded() // of a file that has gone, the short form is all there is
	return whole.expandedHolds(query, 0)
}

func (e logEntry) expandedHolds(query string, nesting int) bool {
	if e.Contains(query) {
		return true
	}
	subagent := e.subagent()
	if subagent == nil || nesting >= deepestSubagent {
		return false
	}
	steps, _ := subagent.readAll(agent.Full)
	return slices.ContainsFunc(subagent.entries(steps), func(step logEntry) bool {
		return step.expandedHolds(query, nesting+1)
	})
}

func (l *logBody) takeSearch(b searchBatch) {
	if b.query == l.finder.query {
		for i, finding := range b.findings {
			l.finder.findings[b.indexes[i]] = finding
		}
	}
}

func (l *logBody) search(query string) {
	f := &l.finder
	narrows := f.query != "" && strings.Contains(query, f.query)
	for i, finding := range f.findings {
		if finding == found || !narrows {
			f.findings[i] = unsearched
		}
	}
	f.query, f.seeking, f.opening, l.remark = query, query != "", 0, ""
	if query == "" {
		f.opened = nil // what was found stays open
	} else if l.hasEarlier || l.reader.follower.Want == 0 {
		l.wanted = maxEntries
	}
}

// seekMatch goes on with a search whose load has come: to the latest match, or into an entry that is now open.
func (l *logBody) seekMatch() {
	f := &l.finder
	if len(l.entries) == 0 {
		return
	}
	if f.opening != 0 && l.opened[l.entries[l.cursor].key()].isRead() {
		l.showMatch(l.cursor, f.opening)
	}
	for i := len(f.findings) - 1; f.seeking && i >= 0 && f.findings[i] != unsearched; i-- {
		if f.findings[i] == found {
			f.seeking = false
			l.showMatch(i, 1)
		}
	}
}

// jump goes to the next match that is out of sight in the cursor's entry, or else to the next entry that has one.
func (l *logBody) jump(by int) {
	n := len(l.entries)
	edge := l.top
	if by > 0 {
		edge = l.bottom()
	}
	if edge.item == l.cursor && n > 0 {
		if row := l.matchingRow(l.cursor, edge.row+by, by); row >= 0 {
			l.show(l.cursor, row)
			return
		}
	}
	for distance := 1; distance <= n; distance++ {
		if i := (l.cursor + by*distance + n) % n; l.finder.findings[i] == found {
			l.showMatch(i, by)
			return
		}
	}
}

// showMatch goes to the first match in an entry, or the last. If the closed entry shows none, it is opened.
func (l *logBody) showMatch(i, direction int) {
	f, key := &l.finder, l.entries[i].key()
	if f.opened != nil && *f.opened != key {
		delete(l.opened, *f.opened)
		f.opened = nil
	}
	l.cursor, l.following, f.opening = i, false, 0
	from := 0
	if direction < 0 {
		from = len(l.rows(i)) - 1
	}
	row := l.matchingRow(i, from, direction)
	if _, isOpen := l.opened[key]; row < 0 && !isOpen {
		l.opened[key] = openedEntry{entry: l.entries[i]}
		f.opened, f.opening = &key, direction
	}
	l.show(i, max(row, 0))
}

// matchingRow is the first row of an entry, from one on, that shows the text that is searched for. It is -1 for none.
func (l *logBody) matchingRow(entry, from, step int) int {
	rows := l.rows(entry)
	for y := from; y >= 0 && y < len(rows); y += step {
		if strings.Contains(strings.ToLower(rows[y].String()), l.finder.query) {
			return y
		}
	}
	return -1
}
