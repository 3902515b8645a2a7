package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"handoff-tui/internal/text"
	"handoff-tui/monitor"
)

// rescueShown is how long a rescue stays in the banner. The Evidence pane and `health` keep it longer.
const rescueShown = time.Hour

func joined(parts []line, separator span) line {
	var l line
	for i, part := range parts {
		if i > 0 {
			l = append(l, separator)
		}
		l = append(l, part...)
	}
	return l
}

// counts says how many rows have each verdict that matters, most urgent first.
func (m *model) counts() []line {
	n := map[monitor.Verdict]int{}
	for _, r := range m.snapshot.Rows {
		if !r.Pending && (r.PlanID == "" || r.Verdict != monitor.Ready) {
			n[r.Verdict]++
		}
	}
	var counts []line
	for _, v := range monitor.ByUrgency[:slices.Index(monitor.ByUrgency, monitor.Idle)] {
		if n[v] > 0 {
			counts = append(counts, styled(fmt.Sprint(n[v], " ", verdictStyles[v].word), verdictStyles[v].style))
		}
	}
	return counts
}

func (m *model) windowTitle() string {
	return strings.TrimPrefix(joined(m.counts(), span{text: ", "}).String()+" · handoff-tui", " · ")
}

func (m *model) header(width int) line {
	s := m.snapshot
	left := line{{" handoff-tui ", badge}}
	for _, h := range s.Health() {
		label := span{h.Channel, muted}
		switch {
		case h.Channel == "daemon" && s.Daemon.State != monitor.DaemonUp:
			label.text += " " + string(s.Daemon.State)
		case h.Channel == "registry" && s.Registry.Distrusted:
			label.text += " via CLI"
		}
		if h.Mark >= monitor.Stale {
			label.style = markSpan(h.Mark).style
		}
		left = append(left, spaces(2), markSpan(h.Mark), spaces(1), label)
	}
	if right := joined(m.counts(), span{" · ", faint}); m.countsInHeader(width) && left.width()+right.width()+2 <= width {
		return between(left, right, width)
	}
	return between(left, m.modes(), width)
}

func (m *model) countsInHeader(width int) bool {
	const channels = 74 // the name and the four channels at their longest
	return channels+joined(m.counts(), span{text: " · "}).width() <= width
}

// modes names whatever makes this dashboard differ from an ordinary one.
func (m *model) modes() line {
	var modes []line
	if m.label != "" {
		modes = append(modes, styled(m.label, attention))
	}
	if m.cfg.ReadOnly {
		modes = append(modes, styled("read-only", attention))
	}
	return joined(modes, span{" · ", faint})
}

func (m *model) viewTabs() []line {
	tabs := make([]line, 2)
	for i, tab := range []struct {
		name  string
		count int
	}{{"Successors", len(m.successors.rows)}, {"Handoffs", len(m.handoffs.rows)}} {
		lead, st := " ", muted
		if view(i) == m.view {
			lead, st = "▌", title
		}
		tabs[i] = line{
			{lead, accent},
			{fmt.Sprint(i+1, " "), muted},
			{tab.name, st},
			{fmt.Sprint(" ", tab.count, "  "), muted},
		}
	}
	return tabs
}

func (m *model) tabs(width int) line {
	left := slices.Concat(m.viewTabs()...)
	if m.onlyHere {
		left = append(left, span{"this repository  ", accent})
	}
	if filter := m.list().filter; filter != "" {
		left = append(left, span{"/" + filter + "  ", accent})
	}
	if m.countsInHeader(width) {
		return between(append(left, m.taskList()...), m.modes(), width)
	}
	counts := m.counts()
	for len(counts) > 0 && left.width()+joined(counts, span{text: " · "}).width() >= width {
		counts = counts[:len(counts)-1]
	}
	return between(append(left, m.taskList()...), joined(counts, span{" · ", faint}), width)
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

// banner is the one thing that most needs saying about the channels, however many rows it touches.
func (m *model) banner(width int) []line {
	s := m.snapshot
	say := func(mark monitor.Mark, message string) []line {
		glyph := markSpan(mark)
		return atMost(2, hanging(line{glyph, spaces(1)}, message, glyph.style, width), width)
	}
	var rescue monitor.Rescue
	if n := len(s.Rescues); n > 0 && m.now.Sub(s.Rescues[n-1].At) < rescueShown {
		rescue = s.Rescues[n-1]
	}
	health := s.Health()
	if daemon := &health[0]; s.Daemon.Crashed() && s.Daemon.Orphans > 0 && m.cfg.Rescue && !m.cfg.ReadOnly {
		if daemon.Repair = "starting a new one…"; rescue.Err != "" {
			daemon.Repair = rescue.Err
		}
	}
	if worst := slices.MaxFunc(
		health,
		func(a, b monitor.Health) int { return cmp.Compare(a.Mark, b.Mark) },
	); worst.Mark >= monitor.Stale {
		if worst == health[0] {
			return say(worst.Mark, "The daemon is "+worst.Reading+" → "+worst.Repair)
		}
		return say(worst.Mark, worst.String())
	}
	if !rescue.At.IsZero() && rescue.Err == "" {
		return say(monitor.Good, "At "+rescue.At.Local().Format("15:04")+" "+rescue.String()+".")
	}
	return nil
}

type hint struct{ key, label string }

// hints fits as many as it can. The last ones stay, since they are the way out.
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
	case m.prompt != nil:
		label := "filter "
		if m.zoomed {
			label = "search "
		}
		return []line{
			between(
				append(styled(label, title), m.prompt.line(width/2)...),
				hints([]hint{{"enter", "keep"}, {"esc", "clear"}}, 1, width/3),
				width,
			),
		}
	case m.notice != nil:
		return atMost(3, m.notice.wrap(width, 2), width)
	}
	var offered []hint
	for _, a := range m.actions() {
		if a.label != "" && a.unavailable(m) == "" && (a.suggest == nil || a.suggest(m)) {
			offered = append(offered, hint{a.keys[0], a.label})
		}
	}
	return []line{hints(offered, 2, width)}
}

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
	const write = "Ask Claude Code to write a HANDOFF.md, or run `handoff-tui new`. It appears here within a second."
	s := m.snapshot
	switch {
	case m.list().filter != "":
		return "Nothing matches /" + m.list().filter, "Press esc to clear the filter."
	case m.onlyHere:
		return "Nothing in this repository", "Press . to see every repository."
	case m.view == handoffsView && s.Handoffs == nil:
		return "Looking for handoffs…", ""
	case m.view == handoffsView && m.handoffs.hidden > 0:
		return "No handoff is waiting", "Press v to see the " + fmt.Sprint(m.handoffs.hidden) + " hidden. " + write
	case m.view == handoffsView:
		return "No handoffs here", write
	case s.Registry.Missing:
		return "Claude Code is not installed", "Press 2 to read the handoffs here, or run `handoff-tui demo` to try everything on a simulation."
	case m.handoffs.waiting > 0 && !m.cfg.ReadOnly:
		return "No successors yet", "Press n to launch the newest handoff, “" + m.handoffs.newest().Title + "”, or 2 to choose among " + fmt.Sprint(
			len(m.handoffs.rows),
		) + "."
	}
	return "No successors yet", "Every background session of Claude Code shows here. To launch one you need a handoff: ask Claude Code for a HANDOFF.md, or run `handoff-tui new`."
}
