package tui

import (
	"slices"
	"time"

	"handoff-tui/monitor"
)

const ownHeading = "Your own sessions"

// successors is the table of sessions. The user's own come last, under a heading.
type successors struct {
	list
	rows     []*monitor.Row
	ownFrom  int             // the index of the first interactive session
	unfolded map[string]bool // the chains that show their earlier hops, by the id of the latest
	sizes    sizes
}

func (s *successors) fill(snapshot *monitor.Snapshot, wanted func(*monitor.Row) bool) {
	s.rows = make([]*monitor.Row, 0, len(snapshot.Rows)+len(snapshot.Interactive))
	add := func(rows []*monitor.Row) {
		for _, r := range rows {
			if wanted(r) && s.passesFilter(r) && !s.isFolded(r) {
				s.rows = append(s.rows, r)
			}
		}
	}
	add(snapshot.Rows)
	s.ownFrom = len(s.rows)
	add(snapshot.Interactive)
	s.sizes.measure(s.rows)

	ids := make([]string, len(s.rows))
	for i, r := range s.rows {
		ids[i] = r.ID
	}
	if selected := snapshot.Row(s.selected); selected != nil && s.isFolded(selected) {
		s.selected = selected.FoldedUnder // the selection follows a chain from hop to hop
	}
	s.set(ids)
}

// isFolded reports whether a row is an earlier hop that does not show. Asking for its id brings it out.
func (s *successors) isFolded(r *monitor.Row) bool {
	askedFor := r.ID == s.filter
	return r.FoldedUnder != "" && !s.unfolded[r.FoldedUnder] && !askedFor
}

func (s *successors) passesFilter(r *monitor.Row) bool {
	if s.filter == "" {
		return true
	}
	verdict, next := verdictStyles[r.Verdict].word, r.Source().NextAction
	return s.matches(r.ID, r.Name, r.BranchName(), r.Workspace.Repo(), next, r.Reason, r.Result(), verdict)
}

func (s *successors) row() *monitor.Row {
	if len(s.rows) == 0 {
		return nil
	}
	return s.rows[s.index]
}

// headings is the number of lines of the table that are not rows.
func (s *successors) headings() int {
	if s.ownFrom < len(s.rows) {
		return 2
	}
	return 1
}

// indexAt is the row on a line of the table, or -1. Line 0 has the columns' titles.
func (s *successors) indexAt(y int) int {
	i := s.top + y - 1
	switch heading := max(s.ownFrom, s.top); {
	case i == heading:
		return -1
	case i > heading:
		return i - 1
	}
	return i
}

// showsSeconds reports whether a row on screen counts seconds.
func (s *successors) showsSeconds(height int, now time.Time) bool {
	shown := s.rows[min(s.top, len(s.rows)):min(s.top+height, len(s.rows))]
	return slices.ContainsFunc(shown, func(r *monitor.Row) bool {
		return r.Verdict == monitor.Working && now.Sub(r.Active()) < time.Minute+time.Second
	})
}

func (m *model) drawSuccessors(area rect) []string {
	s := &m.successors
	area.height -= s.headings() - 1
	columns := s.sizes.columns(area.width)
	lines := s.draw(m.theme, area, columns, nowWidth(area.width), func(i int, widths []int) tableLine {
		r := s.rows[i]
		values := rowCells(m.snapshot, r, m.now, widths)
		values[contextColumn] = contextCell(r, m.cfg.HandoffAt)
		if i == s.index {
			values[nameColumn][1].style = strong
		}
		return tableLine{cells: values, unread: m.seen.isUnread(r)}
	})
	if at := max(s.ownFrom-s.top, 0) + 1; s.ownFrom < len(s.rows) && at <= len(lines) {
		heading := line{spaces(tableMargin - 1), {ownHeading, muted}}
		lines = slices.Insert(lines, at, m.theme.paint(heading.fit(area.width), false))
	}
	return lines
}

// chainOf is the id of the latest hop of the selected row's chain, or "" if no hop is folded under that.
func (m *model) chainOf(r *monitor.Row) string {
	if r.FoldedUnder != "" {
		return r.FoldedUnder
	}
	if slices.ContainsFunc(m.snapshot.Rows, func(other *monitor.Row) bool { return other.FoldedUnder == r.ID }) {
		return r.ID
	}
	return ""
}

func foldActions() []action {
	return []action{{
		keys: []string{"v"}, label: "hops", help: "show or fold its earlier hops",
		unless: func(m *model) string { return unless(m.chainOf(m.successors.row()) != "", "it has no earlier hop") },
		run:    (*model).toggleFolded,
	}}
}

func (m *model) toggleFolded() {
	s := &m.successors
	if s.unfolded == nil {
		s.unfolded = map[string]bool{}
	}
	latest := m.chainOf(s.row())
	s.unfolded[latest] = !s.unfolded[latest]
	m.fillTables()
}
