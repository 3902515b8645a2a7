package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"handoff-tui/monitor"
)

const helpKeyWidth = 7

// helpDialog starts with what can be done to the selected row. It then explains the table, and lists the other keys.
type helpDialog struct{}

func (helpDialog) box(m *model, width int) box {
	b := box{title: "Help", hints: []hint{closeHint}}
	here := m.selectionActions()
	if len(here) > 0 {
		b.add(m.selectionHeading().clip(width))
		b.add(inColumns(keyLines(here), width)...)
		b.addBlank()
	}
	b.add(markLegend(width)...)
	b.add(styled("Verdicts", strong))
	b.add(inColumns(verdictLegend(), width)...)
	for s, name := range scopeNames {
		rest := slices.DeleteFunc(allActions(), func(a action) bool {
			listed := slices.ContainsFunc(here, func(other action) bool { return other.help == a.help })
			return a.scope != scope(s) || m.forbids(a) || listed
		})
		if len(rest) > 0 {
			b.add(nil, line{{"Keys: ", strong}, {name, strong}})
			b.add(inColumns(keyLines(rest), width)...)
		}
	}
	return b
}

// selectionActions lists what the keys would do to the selected row now. Those that suit its verdict come first.
func (m *model) selectionActions() []action {
	var suggested, others []action
	taken := map[string]bool{}
	for _, a := range m.actions() {
		if a.scope == anywhere || a.unavailable(m) != "" || taken[a.keys[0]] {
			continue
		}
		taken[a.keys[0]] = true
		if a.inFooter(m) {
			suggested = append(suggested, a)
		} else {
			others = append(others, a)
		}
	}
	return append(suggested, others...)
}

func (m *model) selectionHeading() line {
	if m.list().selected == "" {
		return styled("Keys for the marked rows", strong)
	}
	if m.view != successorsView {
		return styled("Keys for the selected row", strong)
	}
	r := m.successors.row()
	return line{{"Keys for " + r.Name + "  ", strong}, verdictStyleOf(r).span()}
}

func keyLines(actions []action) []line {
	lines := make([]line, len(actions))
	for i, a := range actions {
		lines[i] = append(styled(a.keyName(), title).fit(helpKeyWidth), span{a.help, plain})
	}
	return lines
}

func markLegend(width int) []line {
	mark := func(m monitor.Mark, meaning string) line { return line{markSpan(m), {" " + meaning, plain}} }
	marks := []line{
		mark(monitor.Good, "alive"),
		mark(monitor.Stale, "standing still"),
		mark(monitor.Broken, "failed"),
		mark(monitor.Empty, "nothing to read"),
	}
	return slices.Concat(
		line{{"DRLB", strong}, {" is the four channels: daemon, registry, log and branch", plain}}.wrap(width, 0),
		joined(marks, spaces(3)).wrap(width, 0),
		[]line{nil},
	)
}

func verdictLegend() []line {
	lines := make([]line, len(monitor.ByUrgency))
	for i, verdict := range monitor.ByUrgency {
		v := verdictStyles[verdict]
		lines[i] = append(line{v.span()}.fit(labelWidth), span{v.meaning, plain})
	}
	return append(lines, line{{padded("• unread", labelWidth), accent}, {"not looked at yet", plain}})
}

// inColumns sets lines two to a row. One that is wider than a column has a row to itself.
func inColumns(lines []line, width int) []line {
	column := width / 2
	var rows []line
	for i := 0; i < len(lines); i++ {
		row := lines[i]
		if i+1 < len(lines) && row.width() < column && lines[i+1].width() <= width-column {
			i++
			row = append(row.fit(column), lines[i]...)
		}
		rows = append(rows, row)
	}
	return rows
}

func (d helpDialog) key(m *model, key tea.KeyPressMsg) bool {
	if key.String() != "?" {
		return false
	}
	m.close(d)
	return true
}
