package tui

import "fmt"

// drawEmpty says why a table is empty, and what to do next.
func (m *model) drawEmpty(r rect) []string {
	heading, advice := m.emptyState()
	width := min(r.width, 64)
	lines := append([]line{styled(heading, strong), nil}, paragraphs(advice, muted, width)...)
	widest := 0
	for _, l := range lines {
		widest = max(widest, l.width())
	}
	rows := make([]string, max((r.height-len(lines))/3, 0), r.height+len(lines))
	for _, l := range lines {
		rows = append(rows, m.theme.paint(append(line{spaces((r.width - widest) / 2)}, l...), false))
	}
	return rows[:min(len(rows), r.height)]
}

func (m *model) emptyState() (heading, advice string) {
	const write = "Ask your agent to write a HANDOFF.md, or run `handoff-tui new`. It appears here within a second."
	s := m.snapshot
	switch {
	case m.list().filter != "":
		return "Nothing matches /" + m.list().filter, "Press esc to clear the filter."
	case m.view == activityView:
		return m.activity.emptyState()
	case m.onlyHere:
		return "Nothing in this repository", "Press . to see every repository."
	case m.view == handoffsView && s.Handoffs == nil:
		return "Looking for handoffs…", ""
	case m.view == handoffsView && m.handoffs.hidden > 0:
		return "No handoff is waiting", "Press v to see the " + fmt.Sprint(m.handoffs.hidden) + " hidden. " + write
	case m.view == handoffsView:
		return "No handoffs here", write
	case s.Registry.Missing:
		return "Claude Code is not installed",
			"Press 2 to read the handoffs here, or run `handoff-tui demo` to try everything on a simulation."
	case m.handoffs.waiting > 0 && !m.cfg.ReadOnly:
		const launch = "Press n to launch the newest handoff, “%s”, or 2 to choose among %d."
		return "No successors yet", fmt.Sprintf(launch, m.handoffs.newest().Title, len(m.handoffs.rows))
	}
	return "No successors yet", "Every background session shows here. " +
		"Press i to type a task for one. To launch a handoff, ask your agent for a HANDOFF.md, or run `handoff-tui new`."
}
