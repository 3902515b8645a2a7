package tui

import (
	"slices"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/text"
)

func (l *logBody) count() int { return len(l.entries) }

// shows reports whether an entry has rows. A hidden call does while a jump has put the cursor on it.
func (l *logBody) shows(i int) bool {
	return !l.hideCalls || l.entries[i].Kind != agent.Call || (i == l.cursor && !l.following)
}

// nextShown is the first entry that shows from an index on, or -1.
func (l *logBody) nextShown(from, step int) int {
	for i := from; i >= 0 && i < len(l.entries); i += step {
		if l.shows(i) {
			return i
		}
	}
	return -1
}

func (l *logBody) rows(i int) []line {
	if i >= len(l.entries) || !l.shows(i) {
		return nil
	}
	e := &l.entries[i]
	key := e.key()
	if lines := l.opened[key].lines; lines != nil {
		return lines
	}
	lines, ok := l.drawn[key]
	if !ok {
		if len(l.drawn) >= mostDrawn {
			clear(l.drawn)
		}
		lines = e.lines(l.view)
		l.drawn[key] = lines
	}
	return lines
}

func (l *logBody) atLastEntry() bool { return l.nextShown(l.cursor+1, 1) < 0 && !l.top.before(l.end()) }

func (l *logBody) fit(height int) {
	l.height = height
	l.shift(0)
	if l.following {
		l.top = l.end()
		l.cursor = max(l.nextShown(len(l.entries)-1, -1), 0)
	}
	// Earlier entries are read before the top is reached, and also if hidden calls leave the pane short of rows.
	const lead, growth = 10, 4
	nearTop := l.top.item < lead && !l.following
	if l.hasEarlier && l.wanted == l.reader.follower.Want && (nearTop || l.top == l.walk(listRow{}, 0)) {
		l.wanted = min(l.wanted*growth, maxEntries)
	}
}

func (l *logBody) draw(zoomed bool) []line {
	if l.reader.follower.Want > 0 && len(l.entries) == 0 {
		return paragraphs("Nothing has been said yet.", muted, l.view.width)
	}
	var lines []line
	for _, row := range l.visible() {
		margin := line{spaces(stampWidth - 2), spaces(2)}
		if row.first {
			margin[0] = span{l.entries[row.item].stamp(), muted}
		}
		if zoomed && row.item == l.cursor {
			margin[0].style, margin[1] = title, span{" ▌", title}
		}
		lines = append(lines, slices.Concat(margin, row.highlight(l.finder.query)))
	}
	return lines
}

// move takes the cursor to the next entry or the one before, but first scrolls through the rest of a tall one. A move
// by more than one goes to the start or the end.
func (l *logBody) move(by int) {
	const rowsPerKey = 3
	l.remark, l.onceRead = "", nil
	switch {
	case len(l.entries) == 0:
	case by > 1:
		l.following = true
	case by < -1:
		l.withAll(func() { l.jumpTo(max(l.nextShown(0, 1), 0), 1, func(logEntry) bool { return true }) })
	case by > 0 && l.walk(l.top, l.height).before(l.walk(l.endOf(l.cursor), 0)):
		l.top = l.walk(l.top, min(rowsPerKey, len(l.rows(l.cursor))-1-l.bottom().row))
		l.following = l.atLastEntry()
	case by < 0 && l.top.item == l.cursor && l.top.row > 0:
		l.top.row = max(l.top.row-rowsPerKey, 0)
		l.following = false
	default:
		l.step(by)
	}
}

func (l *logBody) step(by int) {
	next := l.nextShown(l.cursor+by, by)
	if next >= 0 {
		l.cursor, l.following = next, false
		if tall := len(l.rows(next)) > l.height; tall && by < 0 { // it is entered from its end
			if end := l.walk(l.endOf(next), -l.height); end.before(l.top) {
				l.top = end
			}
		} else {
			l.reveal()
		}
	}
	l.following = by > 0 && l.atLastEntry()
}

// show puts the cursor on an entry, and brings one of its rows into sight with some of what led to it.
func (l *logBody) show(entry, row int) {
	l.cursor, l.following, l.remark = entry, false, ""
	if target := (listRow{entry, row}); target.before(l.top) || l.bottom().before(target) {
		l.top = l.walk(target, -l.height/3)
	}
	if row == 0 {
		l.reveal()
	}
}

func (l *logBody) scroll(rows int) {
	l.remark, l.onceRead = "", nil
	l.shift(rows)
	l.following = l.top == l.end()
	l.cursor = l.inSight(l.cursor)
}

func (l *logBody) setHideCalls(hide bool) {
	if hide == l.hideCalls {
		return
	}
	l.hideCalls = hide
	if len(l.entries) == 0 || l.following {
		return
	}
	if hide && l.entries[l.cursor].Kind == agent.Call {
		if before := l.nextShown(l.cursor-1, -1); before >= 0 {
			l.cursor = before
		}
	}
	l.top = l.walk(l.top, 0)
	l.show(l.cursor, 0)
}

func (l *logBody) position() line {
	var parts []line
	switch {
	case l.remark != "":
		parts = append(parts, styled(l.remark, warning))
	case l.onceRead != nil:
		parts = append(parts, styled("reading…", muted))
	case l.finder.query != "":
		parts = append(parts, l.finder.position(l.cursor))
	case l.top.before(l.end()):
		parts = append(parts, styled(l.below(), accent))
	}
	if l.hideCalls {
		parts = append(parts, styled("calls hidden", accent))
	}
	if l.parent != nil {
		parts = append(parts, styled("subagent: "+l.subagent.Masked().Text, accent).clip(32))
	}
	return joined(parts, span{" · ", faint})
}

// below says how much there is under the last row in sight.
func (l *logBody) below() string {
	bottom := l.bottom()
	if entries := len(l.entries) - 1 - bottom.item; entries > 0 {
		return "↓ " + text.Count(entries, "entry")
	}
	return "↓ " + text.Count(len(l.rows(bottom.item))-1-bottom.row, "line")
}
