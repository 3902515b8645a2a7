package tui

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"handoff-tui/internal/activity"
	"handoff-tui/monitor"
)

// activityTable is the Activity view, newest first. Its entries are read only while it shows.
type activityTable struct {
	list
	entries []activity.Entry // oldest first
	rows    []*activity.Entry
	err     error
	fetcher fetcher
	loaded  bool
	read    int // the last entry of the log, as the snapshot had it when the log was read
	seen    int // the last entry that the user has looked at in this dashboard
	marked  int // those after it have the mark of a new entry while the view stays open
}

func activityActions() []action {
	return []action{{
		keys: []string{"enter"}, label: "go to its row", help: "go to the row that it is about",
		unless: unlessEntryHasRow,
		run:    func(m *model) { m.selectRow(m.entryRow().ID) },
	}}
}

func unlessEntryHasRow(m *model) string {
	switch e := m.activity.row(); {
	case e.ID == "":
		return "this entry is about no session"
	case m.entryRow() == nil:
		return e.Name + " has no row any more"
	}
	return ""
}

// entryRow is the row of the selected entry, which for an earlier hop is that of its chain. It may be nil.
func (m *model) entryRow() *monitor.Row {
	r := m.snapshot.Row(m.activity.row().ID)
	if r != nil && r.FoldedUnder != "" {
		return m.snapshot.Row(r.FoldedUnder)
	}
	return r
}

func (a *activityTable) row() *activity.Entry {
	if len(a.rows) == 0 {
		return nil
	}
	return a.rows[a.index]
}

// fill keeps the selection on the newest entry if it was there.
func (a *activityTable) fill() {
	atTop := a.index == 0
	a.rows = nil
	var ids []string
	for i := range slices.Backward(a.entries) {
		e := &a.entries[i]
		if a.matches(e.ID, e.Name, string(e.Kind), e.Sentence(), unaskedSpan(e).text) {
			a.rows = append(a.rows, e)
			ids = append(ids, strconv.Itoa(e.Seq))
		}
	}
	a.set(ids)
	if atTop {
		a.place(0)
	}
}

// lastSeenEntry is the last entry that the user has looked at, here or in another dashboard.
func (m *model) lastSeenEntry() int {
	count := m.snapshot.Activity
	if m.activity.seen > count.Last { // the log has been deleted
		return count.Seen
	}
	return max(m.activity.seen, count.Seen)
}

// activityCount is what the view's tab says.
func (m *model) activityCount() span {
	if fresh := m.snapshot.Activity.Last - m.lastSeenEntry(); fresh > 0 {
		return span{fmt.Sprint(" ", fresh, " new"), accent}
	}
	return span{}
}

func (m *model) syncActivity() {
	a, last := &m.activity, m.snapshot.Activity.Last
	upToDate := a.loaded && a.read == last
	if m.view != activityView || upToDate || a.fetcher.inFlight() {
		return
	}
	read := func(context.Context) ([]activity.Entry, error) { return m.client.Activity() }
	fetch(m, &a.fetcher, read, func(entries []activity.Entry, err error) {
		a.entries, a.err = entries, err
		a.loaded, a.read = true, last
		a.fill()
	})
}

// markActivityRead is called when the user does something, as markRead is: an open view may have nobody before it.
func (m *model) markActivityRead() {
	if last := m.snapshot.Activity.Last; m.view == activityView && last > m.lastSeenEntry() {
		m.activity.seen = last
		m.goroutines.Go(func() { m.client.MarkActivitySeen(last) })
	}
}

func (a *activityTable) emptyState() (heading, advice string) {
	switch {
	case a.err != nil:
		return "The activity cannot be read", a.err.Error()
	case !a.loaded:
		return "Reading the activity…", ""
	}
	return "Nothing has happened yet", "What your successors do while you are away shows here, " +
		"and so does all that is done for them unasked. Press 1 for the successors."
}

func unaskedSpan(e *activity.Entry) span {
	if e.Unasked {
		return span{"unasked", info}
	}
	return span{}
}

// entryMark gives an entry the shape and the colour of its verdict, if it has one.
func entryMark(e *activity.Entry) span {
	v, isVerdict := verdictStyles[monitor.Verdict(e.Kind)]
	switch {
	case e.Failed:
		return span{"✕ ", danger}
	case isVerdict:
		return span{v.glyph + " ", v.style}
	}
	return span{"→ ", plain}
}

// entryTime names the day unless it is today.
func entryTime(at, now time.Time) string {
	at = at.In(now.Location())
	if at.Format(time.DateOnly) == now.Format(time.DateOnly) {
		return at.Format("15:04")
	}
	return at.Format("Jan 2 15:04")
}

func (a *activityTable) draw(t *theme, r rect, now time.Time) []string {
	const widestName, narrowestSentence = 28, 36
	when, name, unasked := 0, 0, 0
	for _, e := range a.rows[a.top:min(a.top+r.height, len(a.rows))] {
		when = max(when, len(entryTime(e.At, now)))
		name = max(name, cells(e.Name))
		unasked = max(unasked, len(unaskedSpan(e).text))
	}
	columns := []column{
		{title: "WHEN", width: when, right: true},
		{title: "NAME", width: min(name, widestName), slim: 12},
		{width: unasked, rank: 1, absent: unasked == 0},
		{title: "WHAT"},
	}
	return a.list.draw(t, r, columns, narrowestSentence, func(i int, _ []int) tableLine {
		e := a.rows[i]
		name, mark := styled(e.Name, plain), entryMark(e)
		if i == a.index {
			name = styled(e.Name, strong)
		}
		what := line{mark, {e.Text, mark.style}}
		if e.Reason != "" {
			what = append(what, span{": " + e.Reason, muted})
		}
		cells := []line{styled(entryTime(e.At, now), muted), name, {unaskedSpan(e)}, what}
		return tableLine{cells: cells, unread: e.Seq > a.marked}
	})
}

// entryLines shows the selected entry whole.
func (m *model) entryLines(width int) []line {
	e := m.activity.row()
	about := []line{styled(e.At.In(m.now.Location()).Format("Mon 2 Jan 15:04:05"), muted)}
	for _, part := range []span{{e.Name, plain}, {e.ID, muted}, unaskedSpan(e)} {
		if part.text != "" {
			about = append(about, line{part})
		}
	}
	return append(joined(about, span{" · ", faint}).wrap(width, 0), paragraphs(e.Sentence(), plain, width)...)
}
