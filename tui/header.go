package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"handoff-tui/internal/text"
	"handoff-tui/monitor"
	"handoff-tui/monitor/daemon"
)

// rescueShown is how long a rescue stays in the banner. The Evidence pane and `health` keep it longer.
const rescueShown = time.Hour

// counts says how many rows have each verdict that matters, most urgent first.
func (m *model) counts() []line {
	return m.countsAs(func(n int, v verdictStyle) string { return fmt.Sprint(n, " ", v.word) })
}

func (m *model) countsAs(word func(int, verdictStyle) string) []line {
	n := map[monitor.Verdict]int{}
	for _, r := range m.snapshot.Rows {
		if !r.Pending && (r.PlanID == "" || r.Verdict != monitor.Ready) {
			n[r.Verdict]++
		}
	}
	var counts []line
	for _, v := range monitor.ByUrgency[:slices.Index(monitor.ByUrgency, monitor.Idle)] {
		if n[v] > 0 {
			counts = append(counts, styled(word(n[v], verdictStyles[v]), verdictStyles[v].style))
		}
	}
	return counts
}

func (m *model) windowTitle() string {
	return strings.TrimPrefix(joined(m.counts(), span{text: ", "}).String()+" · handoff-tui", " · ")
}

// header makes room in a narrow window by dropping the program's name, and then the names of the sound channels.
func (m *model) header(width int) line {
	left := slices.Concat(line{{" handoff-tui ", badge}, spaces(2)}, m.channels(true))
	right := joined(m.counts(), span{" · ", faint})
	fits := func() bool { return left.width()+right.width()+2 <= width }
	if !m.countsInHeader(width) || !fits() {
		right = m.modes()
	}
	if !fits() {
		left = m.channels(true)
	}
	if !fits() {
		left = m.channels(false)
	}
	return between(left, right, width)
}

func (m *model) channels(nameAll bool) line {
	s := m.snapshot
	var channels []line
	for _, h := range s.Health() {
		label := span{h.Channel, muted}
		switch {
		case h.Channel == "daemon" && s.Daemon.State != daemon.Up:
			label.text += " " + string(s.Daemon.State)
		case h.Channel == "registry" && s.Registry.Fallback:
			label.text += " via CLI"
		}
		channel := line{markSpan(h.Mark)}
		if h.Mark >= monitor.Stale {
			label.style = markSpan(h.Mark).style
		}
		if nameAll || h.Mark >= monitor.Stale {
			channel = append(channel, spaces(1), label)
		}
		channels = append(channels, channel)
	}
	return joined(channels, spaces(2))
}

func (m *model) countsInHeader(width int) bool {
	const channels = 74 // the name and the four channels at their longest
	return channels+joined(m.counts(), span{text: " · "}).width() <= width
}

// modes names whatever makes this dashboard differ from an ordinary one, and the repository if there is only one.
func (m *model) modes() line {
	var modes []line
	if m.label != "" {
		modes = append(modes, styled(m.label, attention))
	}
	if m.cfg.ReadOnly {
		modes = append(modes, styled("read-only", attention))
	}
	if s := &m.successors; len(s.rows) > 0 && !s.sizes.severalRepos && s.rows[0].Workspace.Repo() != "" {
		modes = append(modes, styled(s.rows[0].Workspace.Repo(), muted).clip(20))
	}
	return joined(modes, span{" · ", faint})
}

func (m *model) viewTabs() []line {
	viewTab := func(v view, name string, count span) line {
		marker, st := " ", muted
		if v == m.view {
			marker, st = "▌", title
		}
		return line{{marker, accent}, {fmt.Sprint(v+1, " "), muted}, {name, st}, count, spaces(2)}
	}
	count := func(n int) span { return span{fmt.Sprint(" ", n), muted} }
	return []line{
		viewTab(successorsView, "Successors", count(m.successors.ownFrom)),
		viewTab(handoffsView, "Handoffs", count(len(m.handoffs.rows))),
		viewTab(activityView, "Activity", m.activityCount()),
	}
}

func (m *model) tabs(width int) line {
	left := slices.Concat(m.viewTabs()...)
	if m.onlyHere {
		left = append(left, span{"this repository  ", accent})
	}
	if filter := m.list().filter; filter != "" {
		left = append(left, span{"/" + filter + "  ", accent})
	}
	withTasks := slices.Concat(left, m.taskList())
	if m.countsInHeader(width) {
		return between(withTasks, m.modes(), width)
	}
	const leastForCounts = 8 // they give way to the tasks, but not wholly
	room := min(width-left.width(), max(width-withTasks.width(), leastForCounts))
	return between(withTasks, m.fitCounts(room-1), width)
}

// fitCounts gives up the words for the verdicts' shapes, those of the least urgent first.
func (m *model) fitCounts(width int) line {
	counts := m.counts()
	short := m.countsAs(func(n int, v verdictStyle) string { return fmt.Sprint(v.glyph, n) })
	for i := len(counts) - 1; i >= 0 && joined(counts, span{text: " · "}).width() > width; i-- {
		counts[i] = short[i]
	}
	if whole := joined(counts, span{" · ", faint}); whole.width() <= width {
		return whole
	}
	return joined(counts, spaces(1)).clip(width)
}

// taskList names the tasks that are running.
func (m *model) taskList() line {
	if len(m.tasks) == 0 {
		return nil
	}
	names := make([]string, len(m.tasks))
	for i, t := range m.tasks {
		names[i] = t.name
	}
	return styled("… "+text.Some(names), info)
}

// banner reports the channel that is in the worst state, or else a recent rescue.
func (m *model) banner(width int) []line {
	marked := func(mark monitor.Mark, message string) []line {
		glyph := markSpan(mark)
		return atMost(2, hanging(line{glyph, spaces(1)}, message, glyph.style, width), width)
	}
	s := m.snapshot
	var rescue daemon.Rescue
	if n := len(s.Rescues); n > 0 && m.now.Sub(s.Rescues[n-1].At) < rescueShown {
		rescue = s.Rescues[n-1]
	}
	health := s.Health()
	daemon := &health[0]
	if s.Daemon.Crashed() && s.Daemon.Orphans > 0 && m.cfg.Rescue && !m.cfg.ReadOnly {
		daemon.Repair = cmp.Or(rescue.Err, "starting a new one…")
	}
	worst := slices.MaxFunc(health, func(a, b monitor.Health) int { return cmp.Compare(a.Mark, b.Mark) })
	switch {
	case worst.Mark >= monitor.Stale && worst == *daemon:
		return marked(worst.Mark, "The daemon is "+worst.Reading+" → "+worst.Repair)
	case worst.Mark >= monitor.Stale:
		return marked(worst.Mark, worst.String())
	case !rescue.At.IsZero() && rescue.Err == "":
		return marked(monitor.Good, "At "+rescue.At.Local().Format("15:04")+" "+rescue.String()+".")
	}
	return nil
}
