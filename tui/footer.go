package tui

import "slices"

// hint is a key with what it does.
type hint struct{ key, label string }

// hints drops hints until the rest fit. The last keep are never dropped, since they say how to leave.
func hints(all []hint, keep, width int) line {
	for {
		var parts []line
		for _, h := range all {
			parts = append(parts, line{{h.key, title}, {" " + h.label, muted}})
		}
		l := joined(parts, spaces(3))
		if l.width() <= width || len(all) <= keep {
			return l
		}
		all = slices.Delete(slices.Clone(all), len(all)-keep-1, len(all)-keep)
	}
}

func (m *model) footer(width int) []line {
	switch {
	case m.reviews.draft != nil:
		return m.commentFooter(width)
	case m.prompt != nil:
		label := "filter "
		if m.zoomed {
			label = "search "
		}
		typed := append(styled(label, title), m.prompt.line(width/2)...)
		keys := hints([]hint{{"enter", "keep"}, {"esc", "clear"}}, 1, width/3)
		return []line{between(typed, keys, width)}
	case m.notice != nil:
		return atMost(3, m.notice.wrap(width, 2), width)
	case len(m.list().marks) > 0 && !m.zoomed:
		return []line{m.marksFooter(width)}
	}
	var offered []hint
	var taken []string
	for _, a := range m.actions() {
		if a.inFooter(m) && !slices.Contains(taken, a.keys[0]) {
			taken = append(taken, a.keys...)
			offered = append(offered, hint{a.keys[0], a.label})
		}
	}
	reminder := m.marksReminder()
	return []line{append(reminder, hints(offered, 2, width-reminder.width())...)}
}
