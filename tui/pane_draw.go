package tui

import (
	"fmt"
	"slices"
	"strings"

	"handoff-tui/monitor"
)

func (m *model) paneTabs() []line {
	tabs := make([]line, len(tabNames))
	for i, name := range tabNames {
		tabs[i] = styled(" "+name+" ", muted)
		if tab(i) == m.pane.tab {
			tabs[i] = styled("▌"+name+" ", title)
		}
	}
	return tabs
}

// pinned is the reason of a row that needs attention. It stays below the log, since the table may have cut it short.
func (m *model) pinned(width int) []line {
	r := m.successors.row()
	if m.view != successorsView || r == nil || m.pane.tab != logTab || r.Plan != nil {
		return nil
	}
	if slices.Index(monitor.ByUrgency, r.Verdict) >= slices.Index(monitor.ByUrgency, monitor.Ready) {
		return nil
	}
	v := verdictStyles[r.Verdict]
	return atMost(3, hanging(styled(v.glyph+" ", v.style), r.Reason, v.style, width), width)
}

func (m *model) paneTitle(width int) line {
	p := &m.pane
	left := styled("▌Preview ", title)
	var about []line
	if position := p.body.position(); position != nil {
		about = append(about, position)
	}
	if r := m.successors.row(); m.view == successorsView {
		left = slices.Concat(m.paneTabs()...)
		about = append(about, styled(r.Name, plain).clip(28), styled(r.ID, muted))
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
	lines := append([]line{m.paneTitle(r.width)}, p.body.draw(m.zoomed)...)
	if p.loaded {
		lines = append(lines, m.pinned(r.width)...)
	} else if p.subject.tab == screenTab {
		lines = append(lines, styled("reading…", muted))
	}
	rows := make([]string, r.height)
	for i, l := range lines[:min(len(lines), r.height)] {
		rows[i] = m.theme.paint(l.clip(r.width), false)
	}
	return rows
}
