package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"handoff-tui/monitor"
)

type help struct{}

func (help) box(m *model, width int) box {
	group := func(name string, s scope) []line {
		lines := []line{styled(name, strong)}
		for _, a := range allActions() {
			if a.scope == s && (!a.changes || !m.cfg.ReadOnly) {
				lines = append(lines, append(styled(a.keyName(), title).fit(7), span{a.help, plain}))
			}
		}
		if len(lines) == 1 {
			return nil
		}
		return append(lines, nil)
	}
	legend := []line{styled("DRLB: daemon, registry, log, branch", strong)}
	for mark, meaning := range []string{monitor.Empty: "nothing to read", monitor.Good: "alive", monitor.Stale: "standing still", monitor.Broken: "failed"} {
		legend = append(legend, append(line{markSpan(monitor.Mark(mark))}.fit(7), span{meaning, plain}))
	}
	left, right := slices.Concat(
		group("On a successor", onSuccessor),
		group("On a handoff", onHandoff),
		legend,
	), slices.Concat(
		group("Anywhere", anywhere),
		group("After a search", onSearch),
	)
	b := box{title: "Keys", body: slices.Concat(right, left), hints: []hint{closeHint}}
	const columnWidth = 48
	if width >= 2*columnWidth {
		b.body = make([]line, max(len(left), len(right)))
		for i, l := range slices.Concat(left, make([]line, len(b.body)-len(left))) {
			if b.body[i] = l.fit(width / 2); i < len(right) {
				b.body[i] = append(b.body[i], right[i]...)
			}
		}
	}
	return b
}

func (d help) key(m *model, key tea.KeyPressMsg) (tea.Cmd, bool) {
	if key.String() == "?" {
		m.close(d)
	}
	return nil, false
}
