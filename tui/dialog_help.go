package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"handoff-tui/monitor"
)

const helpKeyWidth = 7

// helpDialog lists the table of actions, and explains the channels' marks.
type helpDialog struct{}

func (helpDialog) box(m *model, width int) box {
	const columnWidth = 48
	left := slices.Concat(m.helpFor("On a successor", onSuccessor), m.helpFor("On a handoff", onHandoff), markLegend())
	right := slices.Concat(m.helpFor("Anywhere", anywhere), m.helpFor("After a search", onSearch))
	b := box{title: "Keys", body: slices.Concat(right, left), hints: []hint{closeHint}}
	if width >= 2*columnWidth {
		b.body = sideBySide(left, right, width/2)
	}
	return b
}

func (m *model) helpFor(name string, s scope) []line {
	var keys []line
	for _, a := range allActions() {
		if a.scope == s && !m.forbids(a) {
			keys = append(keys, append(styled(a.keyName(), title).fit(helpKeyWidth), span{a.help, plain}))
		}
	}
	if len(keys) == 0 {
		return nil
	}
	return slices.Concat([]line{styled(name, strong)}, keys, []line{nil})
}

func markLegend() []line {
	meanings := []string{
		monitor.Empty:  "nothing to read",
		monitor.Good:   "alive",
		monitor.Stale:  "standing still",
		monitor.Broken: "failed",
	}
	legend := []line{styled("DRLB: daemon, registry, log, branch", strong)}
	for mark, meaning := range meanings {
		legend = append(legend, append(line{markSpan(monitor.Mark(mark))}.fit(helpKeyWidth), span{meaning, plain}))
	}
	return legend
}

func sideBySide(left, right []line, leftWidth int) []line {
	lines := make([]line, max(len(left), len(right)))
	copy(lines, left)
	for i, l := range right {
		lines[i] = append(lines[i].fit(leftWidth), l...)
	}
	return lines
}

func (d helpDialog) key(m *model, key tea.KeyPressMsg) bool {
	if key.String() != "?" {
		return false
	}
	m.close(d)
	return true
}
