package tui

import (
	"slices"

	"handoff-tui/internal/agent"
	"handoff-tui/monitor"
)

// logBody shows a conversation. It holds the short form of each entry, draws only those in sight, and has a load read
// whatever else it needs: earlier entries, the whole of one that is opened, and the text that a search looks through.
type logBody struct {
	viewport
	entries    []logEntry
	settled    int // the entries after these may yet change
	hasEarlier bool
	reader     logReader
	wanted     int    // how many entries it asks for
	onceRead   func() // a move that is made once that many have been read
	round      int    // counts the loads that it has asked for

	// These are set in the log of a subagent.
	parent   *logBody
	subagent logEntry // the call that started it

	view      entryView
	hideCalls bool
	following bool   // it stays at the end as entries come
	remark    string // why the last jump went nowhere

	drawn    map[entryKey][]line
	opened   map[entryKey]openedEntry // one without lines has yet to be read
	entering *entryKey                // the user has opened it, and it may turn out to be a subagent
	finder   logFinder
}

// logRound changes whenever a log wants something loaded.
type logRound struct {
	log   *logBody
	round int
}

func newLogBody() *logBody {
	l := &logBody{
		wanted: firstEntries, following: true, drawn: map[entryKey][]line{}, opened: map[entryKey]openedEntry{},
	}
	l.list = l
	return l
}

// log is the pane's body if that is a log, or else nil.
func (m *model) log() *logBody {
	l, _ := m.pane.body.(*logBody)
	return l
}

// syncLog gives the log the pane's height, and says whether calls are hidden.
// Outside the zoom a log has no cursor and no subagent.
func (m *model) syncLog() {
	for !m.zoomed && m.log() != nil && m.log().parent != nil {
		m.leaveSubagent()
	}
	if l := m.log(); l != nil {
		l.setHideCalls(m.hideCalls)
		if !m.zoomed && !l.following {
			l.following = l.top == l.end()
		}
		l.fit(m.pane.height) // now, since that may ask for earlier entries
	}
}

func (m *model) leaveSubagent() {
	parent := m.log().parent
	m.pane.body = parent
	if parent.finder.query != m.pane.query {
		parent.search(m.pane.query)
	}
}

func (m *model) logLoader(r *monitor.Row, width int) (loader, version) {
	l := m.log()
	if l == nil {
		l = newLogBody()
		l.hideCalls = m.hideCalls
	}
	if m.pane.fetcher.inFlight() {
		return nil, version{}
	}
	load := logLoad{log: l, reader: l.reader, view: entryView{width: width - stampWidth, busy: r.Busy()}}
	c, snapshot, path := m.client, m.snapshot, ""
	load.hops = func() []monitor.Hop { return c.Hops(snapshot, r) }
	if l.parent != nil {
		file := l.subagent.subagent()
		path = file.path
		load.hops = func() []monitor.Hop { return []monitor.Hop{file.hop} }
	}
	// A log that is followed for days starts afresh now and then, so that it does not grow without end.
	overgrown := l.following && len(l.entries) > l.wanted+20*firstEntries
	restarts := l.reader.follower.Want != l.wanted || overgrown
	if restarts {
		load.reader = logReader{follower: followerOf(l.wanted, path)}
	} else {
		load.search = l.nextSearchBatch()
	}
	load.toOpen = l.unread(load.view.width)
	if restarts || len(load.toOpen) > 0 || len(load.search.entries) > 0 || load.view != l.view {
		l.round++
	}
	return load.run, version{width: width, log: r.Log, reading: logRound{l, l.round}}
}

// unread lists the open entries that have to be read: for the first time, for another width, or with their result.
func (l *logBody) unread(width int) []logEntry {
	var entries []logEntry
	for _, o := range l.opened {
		if o.width != width {
			entries = append(entries, o.entry)
		}
	}
	return entries
}

func (u logUpdate) into(shown body) body {
	l := u.log
	l.takeSearch(u.search)
	l.takeOpened(u.opened)
	l.takeEntries(u)
	if l.onceRead != nil && l.reader.follower.Want == l.wanted {
		move := l.onceRead
		l.onceRead = nil
		move()
	}
	l.seekMatch()
	if other, isLog := shown.(*logBody); isLog && other != l { // the user has left a subagent meanwhile
		return other
	}
	return l.entered()
}

func (l *logBody) takeOpened(opened []openedEntry) {
	for _, o := range opened {
		if _, stillOpen := l.opened[o.entry.key()]; stillOpen {
			l.opened[o.entry.key()] = o
		}
	}
}

func (l *logBody) takeEntries(u logUpdate) {
	var top, cursor entryKey
	if len(l.entries) > 0 {
		top, cursor = l.entries[l.top.item].key(), l.entries[l.cursor].key()
	}
	if u.restarted {
		l.entries, l.settled, l.hasEarlier = nil, 0, u.hasEarlier
	}
	previous := slices.Clone(l.entries[max(l.settled-1, 0):])
	unchanged := len(l.entries) - len(previous)
	l.entries = l.entries[:l.settled]
	l.add(u.settled)
	l.settled = len(l.entries)
	l.add(u.pending)
	for _, e := range previous { // a call may have got its result, and a task list more changes
		if unchanged == len(l.entries) || !e.sameAs(l.entries[unchanged]) {
			break
		}
		unchanged++
	}
	l.takeChanges(unchanged)
	l.reader, l.view = u.reader, u.view
	clear(l.drawn)
	if u.restarted {
		l.top.item, l.cursor = l.indexOf(top), l.indexOf(cursor)
	}
	last := max(len(l.entries)-1, 0)
	l.top.item, l.cursor = min(l.top.item, last), min(l.cursor, last)
}

func (l *logBody) add(entries []logEntry) {
	for _, e := range entries {
		l.entries = appendEntry(l.entries, e)
	}
}

// takeChanges has the entries from an index on searched, and read again if they are open and have changed.
func (l *logBody) takeChanges(from int) {
	l.finder.resize(from, len(l.entries))
	if len(l.opened) == 0 {
		return
	}
	for _, e := range l.entries[from:] {
		o, isOpen := l.opened[e.key()]
		if isOpen && !e.sameAs(o.entry) {
			l.opened[e.key()] = openedEntry{entry: e, lines: o.lines}
		}
	}
}

// indexOf finds an entry, and gives the first if it has gone.
func (l *logBody) indexOf(key entryKey) int {
	return max(slices.IndexFunc(l.entries, func(e logEntry) bool { return e.key() == key }), 0)
}

// toggle opens the entry at the cursor or closes it. A subagent opens as a log of its own, once it has been read.
func (l *logBody) toggle() {
	e := l.entries[l.cursor]
	key := e.key()
	o, isOpen := l.opened[key]
	l.following, l.finder.opened = false, nil
	switch {
	case isOpen && o.entry.subagent() != nil:
		l.opened[key] = openedEntry{entry: e, lines: o.lines}
		l.entering = &key
	case isOpen:
		delete(l.opened, key)
		l.reveal()
		l.following = l.atLastEntry()
	default:
		l.opened[key] = openedEntry{entry: e}
		l.entering = &key
	}
}

// entered completes a toggle, and gives the log to show.
func (l *logBody) entered() *logBody {
	if l.entering == nil {
		return l
	}
	key := *l.entering
	o, isOpen := l.opened[key]
	if isOpen && !o.isRead() {
		return l
	}
	l.entering = nil
	if !isOpen || o.entry.subagent() == nil {
		l.reveal()
		return l
	}
	delete(l.opened, key)
	child := newLogBody()
	child.parent, child.subagent, child.hideCalls = l, o.entry, l.hideCalls
	return child
}

// withAll makes a move once the whole log has been read.
func (l *logBody) withAll(move func()) {
	if !l.hasEarlier {
		move()
		return
	}
	l.wanted, l.onceRead = maxEntries, move
}

// toFailure goes to the next failure or the one before, and starts over at the other end. From the log's end it first
// goes to the latest.
func (l *logBody) toFailure(step int) {
	from := l.cursor + step
	if l.following {
		from, step = len(l.entries)-1, -1
	}
	if !l.jumpTo(from, step, logEntry.Troubled) {
		from := l.entries[l.cursor].key()
		l.withAll(func() {
			if !l.jumpAround(l.indexOf(from), step, logEntry.Troubled) {
				l.remark = "nothing has failed"
			}
		})
	}
}

func (l *logBody) toLastAnswer() {
	toLast := func() bool {
		return l.jumpTo(len(l.entries)-1, -1, func(e logEntry) bool { return e.Kind == agent.Message })
	}
	if !toLast() {
		l.withAll(func() {
			if !toLast() {
				l.remark = "it has not answered yet"
			}
		})
	}
}

// jumpTo goes to the first wanted entry from an index on, and reports whether there is one.
func (l *logBody) jumpTo(from, step int, wanted func(logEntry) bool) bool {
	for i := from; i >= 0 && i < len(l.entries); i += step {
		if wanted(l.entries[i]) {
			l.show(i, 0)
			return true
		}
	}
	return false
}

// jumpAround is jumpTo from beyond an index, going on at the other end.
func (l *logBody) jumpAround(from, step int, wanted func(logEntry) bool) bool {
	otherEnd := 0
	if step < 0 {
		otherEnd = len(l.entries) - 1
	}
	return l.jumpTo(from+step, step, wanted) || l.jumpTo(otherEnd, step, wanted)
}
