package tui

import "math"

func movementActions() []action {
	return []action{
		{keys: []string{"j", "down"}, shown: "j ↓", help: "down", run: moveBy(1)},
		{keys: []string{"k", "up"}, shown: "k ↑", help: "up", run: moveBy(-1)},
		{keys: []string{"g", "home"}, help: "to the top", run: moveBy(-math.MaxInt32)},
		{keys: []string{"G", "end"}, help: "to the end", run: moveBy(math.MaxInt32)},
		{keys: []string{"pgdown", "ctrl+d", "space"}, help: "scroll the pane down", run: scrollPages(1)},
		{keys: []string{"pgup", "ctrl+u"}, help: "scroll the pane up", run: scrollPages(-1)},
	}
}

func tabActions() []action {
	return []action{
		{keys: []string{"tab", "right", "l"}, shown: "tab →", label: "pane", help: "next pane", run: switchTab(1)},
		{keys: []string{"shift+tab", "left", "h"}, shown: "←", help: "previous pane", run: switchTab(-1)},
	}
}

func searchActions() []action {
	return []action{
		{keys: []string{"n"}, label: "next match", help: "the next match", run: func(m *model) { m.pane.body.jump(1) }},
		{keys: []string{"N"}, label: "previous", help: "the match before", run: func(m *model) { m.pane.body.jump(-1) }},
	}
}

func (m *model) searching() bool { return m.zoomed && m.pane.query != "" }

// moveBy moves the selection, or the cursor of a zoomed pane.
func moveBy(rows int) func(*model) {
	return func(m *model) {
		if m.zoomed {
			m.pane.body.move(rows)
		} else {
			m.list().move(rows)
		}
	}
}

func scrollPages(pages int) func(*model) {
	const overlap = 2
	return func(m *model) { m.pane.body.scroll(pages * max(m.pane.height-overlap, 1)) }
}

func switchTab(by tab) func(*model) {
	count := tab(len(tabNames))
	return func(m *model) { m.pane.tab = (m.pane.tab + by + count) % count }
}
