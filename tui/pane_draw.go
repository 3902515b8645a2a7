package tui

import (
	"fmt"
	"slices"
	"strings"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/text"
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
func (m *model) pinned(area rect) []line {
	r := m.successors.row()
	if m.view != successorsView || r == nil || m.pane.tab != logTab || r.Plan != nil || !isUrgent(r.Verdict) {
		return nil
	}
	v := verdictStyles[r.Verdict]
	const titleAndLog, fewest = 7, 3
	room, label := max(area.height-titleAndLog, fewest), styled(v.glyph+" ", v.style)
	lines := hanging(label, r.Reason, v.style, area.width)
	request := m.details.request
	if request.of == nil || request.of.Session != r.Session || !cutShort(r.Reason, request.value) {
		return atMost(room, lines, area.width)
	}
	lines = indent(label, requestLines(request.value.Text, request.value.Format, area.width-label.width()))
	lines = slices.DeleteFunc(lines, func(l line) bool { return strings.TrimSpace(l.String()) == "" })
	if over := len(lines) - room; over > 0 {
		more := styled("  … "+text.Count(over+1, "more line")+": r shows all", muted)
		return append(lines[:room-1], more)
	}
	return lines
}

// cutShort reports whether a reason gives only a part of a request.
func cutShort(reason string, request agent.Request) bool {
	_, body, _ := strings.Cut(request.Text, "\n")
	return !strings.Contains(reason, strings.TrimSpace(body))
}

func (m *model) paneTitle(width int) line {
	p := &m.pane
	left := styled("▌Preview ", title)
	if m.view == activityView {
		left = styled("▌Entry ", title)
	}
	var about []line
	if position := p.body.position(); position != nil {
		about = append(about, position)
	}
	if r := m.successors.row(); m.view == successorsView {
		left = slices.Concat(m.paneTabs()...)
		about = append(about, styled(r.Name, plain).clip(28))
		if !repeatsName(r) {
			about = append(about, branchCell(r.BranchName(), 28))
		}
		about = append(about, styled(r.ID, muted))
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
		lines = append(lines, m.pinned(r)...)
	} else if p.subject.tab == screenTab {
		lines = append(lines, styled("reading…", muted))
	}
	rows := make([]string, r.height)
	for i, l := range lines[:min(len(lines), r.height)] {
		rows[i] = m.theme.paint(l.clip(r.width), false)
	}
	return rows
}
