package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
)

const (
	margin              = 1
	minWidth, minHeight = 40, 10
	roomyHeight         = 30
	wideWindow          = 188 // from which the pane stands beside the table
	dividerWidth        = 3   // between the table and a pane beside it
	entryPane           = 5   // below the activity
	minPane             = 10  // its title, six lines of log and the pending question
)

type rect struct{ x, y, width, height int }

func (r rect) has(m tea.Mouse) bool {
	return m.X >= r.x && m.X < r.x+r.width && m.Y >= r.y && m.Y < r.y+r.height
}

type layout struct {
	banner      []line
	body        rect
	table, pane rect // either may be empty
}

func (m *model) layout() layout {
	width := max(m.width-2*margin, 1)
	l := layout{banner: m.banner(width)}
	gap := 0
	if m.height >= roomyHeight {
		gap = 1
	}
	top := 2 + len(l.banner) + gap
	l.body = rect{margin, top, width, max(m.height-top-1-gap, 1)}
	rows := len(m.list().ids)
	switch {
	case rows == 0:
		l.table = l.body
	case m.zoomed:
		l.pane = l.body
	case m.view == activityView:
		height := max(min(rows+m.tableHeadings(), l.body.height-entryPane-gap), 2)
		l.table = rect{margin, top, width, height}
		l.pane = rect{margin, top + height + gap, width, max(l.body.height-height-gap, 0)}
	case m.view == successorsView && m.width >= wideWindow:
		tableWidth := width * 3 / 5
		l.table = rect{margin, top, tableWidth, l.body.height}
		l.pane = rect{margin + tableWidth + dividerWidth, top, width - tableWidth - dividerWidth, l.body.height}
	default:
		height := min(rows+m.tableHeadings(), max(min(l.body.height-minPane, l.body.height*3/5), 3))
		if height < l.body.height-minPane {
			gap = 1
		}
		l.table = rect{margin, top, width, height}
		l.pane = rect{margin, top + height + gap, width, max(l.body.height-height-gap, 0)}
	}
	return l
}

func (m *model) tableHeadings() int {
	if m.view == successorsView {
		return m.successors.headings()
	}
	return 1
}

func (m *model) View() tea.View {
	if m.frame == "" || !m.awaitsPane() {
		m.setFrame(strings.Join(m.draw(), "\n"))
	}
	v := tea.NewView(m.frame)
	v.AltScreen = true
	v.MouseMode = tea.MouseModeCellMotion
	v.WindowTitle = m.windowTitle()
	return v
}

func (m *model) setFrame(frame string) {
	if frame != m.frame {
		m.frame = frame
		m.showEarly(frame)
	}
}

// awaitsPane reports whether the frame waits a moment for a pane that has just become empty, so that it does not blink.
func (m *model) awaitsPane() bool {
	p := &m.pane
	empty := !p.loaded && p.subject.id != "" && m.layout().pane.width > 0
	return empty && !m.showsDialog() && m.now.Sub(p.emptied) < paneGrace
}

// draw gives exactly the rows of the screen.
func (m *model) draw() []string {
	if m.width < minWidth || m.height < minHeight {
		return m.drawTiny()
	}
	l, t := m.layout(), m.theme
	rows := make([]string, m.height)
	place := func(y int, painted ...string) {
		for i, row := range painted {
			if y+i < len(rows) {
				rows[y+i] = " " + row
			}
		}
	}
	for y, row := range slices.Concat([]line{m.header(l.body.width), m.tabs(l.body.width)}, l.banner) {
		place(y, t.paint(row.clip(l.body.width), false))
	}
	table, pane := m.drawTable(l.table), m.drawPane(l.pane)
	if l.pane.x > margin {
		for i := range pane {
			left := spaces(l.table.width).text
			if i < len(table) {
				left = table[i]
			}
			pane[i] = left + t.paint(styled(" │ ", faint), false) + pane[i]
		}
	}
	place(l.table.y, table...)
	place(l.pane.y, pane...)
	if m.showsDialog() {
		m.overlay(rows)
	} else {
		footer := m.footer(l.body.width)
		for i, row := range footer {
			place(m.height-len(footer)+i, t.paint(row.clip(l.body.width), false))
		}
	}
	return rows
}

func (m *model) drawTable(r rect) []string {
	switch {
	case r.height == 0:
		return nil
	case len(m.list().ids) == 0:
		return m.drawEmpty(r)
	case m.view == activityView:
		return m.activity.draw(m.theme, r, m.now)
	case m.view == handoffsView:
		return m.handoffs.draw(m.theme, r, m.now)
	}
	return m.drawSuccessors(r)
}

// drawTiny keeps the counts in a window that is too small for anything else.
func (m *model) drawTiny() []string {
	var rows []string
	for _, l := range append(m.counts(), styled("window too small", muted)) {
		if len(rows) < m.height {
			rows = append(rows, m.theme.paint(l.clip(m.width), false))
		}
	}
	return rows
}
