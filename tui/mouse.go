package tui

import tea "charm.land/bubbletea/v2"

func (m *model) click(mouse tea.Mouse) {
	l := m.layout()
	if m.showsDialog() || mouse.Button != tea.MouseLeft {
		return
	}
	switch {
	case mouse.Y == 1:
		if i := tabAt(m.viewTabs(), mouse.X-margin); i >= 0 {
			m.setView(view(i))
		}
	case l.table.has(mouse) && mouse.Y > l.table.y:
		i := m.list().top + mouse.Y - l.table.y - 1
		if m.view == successorsView {
			i = m.successors.indexAt(mouse.Y - l.table.y)
		}
		if i >= 0 && i < len(m.list().ids) {
			m.list().moveTo(i)
		}
	case l.pane.has(mouse) && mouse.Y == l.pane.y && m.view == successorsView:
		if i := tabAt(m.paneTabs(), mouse.X-l.pane.x); i >= 0 {
			m.pane.tab = tab(i)
		}
	case l.pane.has(mouse) && m.reviewing():
		m.changesPane().click(mouse.Y - l.pane.y - 1)
	}
}

// tabAt is the tab under a column, or -1.
func tabAt(tabs []line, x int) int {
	for i, tab := range tabs {
		x -= tab.width()
		if x < 0 {
			return i
		}
	}
	return -1
}

func (m *model) wheel(mouse tea.Mouse) {
	const linesPerNotch = 3
	step := map[tea.MouseButton]int{tea.MouseWheelUp: -1, tea.MouseWheelDown: 1}[mouse.Button]
	switch {
	case m.showsDialog():
		m.top().scroll(m, step*linesPerNotch)
	case m.layout().table.has(mouse):
		m.list().move(step)
	default:
		m.pane.body.scroll(step * linesPerNotch)
	}
}
