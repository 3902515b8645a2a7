package tui

import (
	"context"
	"slices"
	"strings"
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/agent"
	"handoff-tui/monitor"
)

const (
	firstEntries  = 100    // more are read on scrolling to the top, and all of them on a search
	maxEntries    = 50_000 // what the pane holds at most
	bytesPerEntry = 128 << 10
	screenSeconds = 2
)

// logText is a transcript with its lines so far. It passes from one load to the next, and only one runs at a time.
type logText struct {
	follower agent.Follower // its transcript holds the entries that may yet change
	settled  []line
	count    int
	width    int
	whole    bool
}

// goesOn reports whether more can be added. A log that is followed for days starts afresh now and then, so that it does
// not grow without end.
func (l *logText) goesOn(wanted, width int) bool {
	return l != nil && l.width == width && l.follower.Want == wanted && l.count < wanted+20*firstEntries
}

// restart forgets the lines, since the transcript has been opened anew.
func (l *logText) restart(id string) {
	l.settled, l.count = nil, 0
	l.whole = l.follower.Transcript.Whole
	if !l.whole && l.follower.Want == maxEntries {
		l.settled = paragraphs("The pane ends here. `handoff-tui logs "+id+"` prints the whole conversation.", muted, l.width)
	}
}

func (l *logText) lines(busy bool) []line {
	t := l.follower.Transcript
	for _, e := range t.Take(false) {
		l.settled = append(l.settled, entryLines(e, false, l.width)...)
		l.count++
	}
	lines := l.settled
	if len(t.Entries) > 0 {
		lines = slices.Clone(lines)
	}
	for _, e := range t.Entries {
		lines = append(lines, entryLines(e, busy, l.width)...)
	}
	if len(lines) == 0 {
		return paragraphs("Nothing has been said yet.", muted, l.width)
	}
	return lines
}

func loadLog(c client, r *monitor.Row, earlier *logText, wanted, width int) loader {
	return func(context.Context) content {
		if r.Session == nil {
			return note("This session has left the registry, and its log with it. Its work is under Changes.", width)
		}
		l := logText{follower: agent.Follower{Want: wanted, Reach: int64(wanted) * bytesPerEntry}, width: width}
		if earlier.goesOn(wanted, width) {
			l = *earlier
		}
		outcome, err := c.AdvanceLog(r, &l.follower)
		if err != nil {
			return note("The transcript cannot be read: "+err.Error(), width)
		}
		if outcome == agent.Reopened {
			l.restart(r.ID)
		}
		return wrapped{lines: l.lines(r.Busy()), tail: true, log: &l}
	}
}

func entryLines(e agent.Entry, busy bool, width int) []line {
	const toolWidth = 6
	stamp := styled(e.At.Local().Format(time.TimeOnly)+"  ", muted)
	switch e.Kind {
	case agent.Prompt:
		first, rest, _ := strings.Cut(strings.ReplaceAll(e.Text, "\n\n", "\n"), "\n")
		lines := paragraphs(first, accent, width-stamp.width()-2)
		if rest != "" { // a launch's prompt is long, and the same each time
			lines = append(lines, paragraphs(rest, muted, width-stamp.width()-2)...)
		}
		return indent(append(stamp, span{"❯ ", title}), lines)
	case agent.APIError:
		return hanging(append(stamp, span{"✕ ", danger}), e.Text, danger, width)
	case agent.Notice:
		return hanging(stamp, e.Text, muted, width)
	case agent.Message:
		return hanging(stamp, strings.ReplaceAll(e.Text, "\n\n", "\n"), plain, width)
	}
	result := line{{"✓ ", good}, {e.Result, muted}}
	switch {
	case e.Open && busy:
		result = styled("…", info)
	case e.Open:
		result = styled("no result", muted)
	case e.Failed:
		result = styled("✕ "+e.Result, danger)
	case e.Result == "":
		result = styled("✓", good)
	}
	call := line{stamp[0], {e.Tool, info}, spaces(max(toolWidth-len(e.Tool), 0) + 1), {e.Text, plain}}
	return []line{between(call, result.clip(max(width-call.width()-2, width/3)), width)}
}

func loadScreen(c client, r *monitor.Row, forLog bool, width int) loader {
	return func(ctx context.Context) content {
		if !r.Live() && forLog {
			return note("It left no transcript, and its screen went with its process. "+r.Reason, width)
		} else if !r.Live() {
			return note("Its screen went with its process. The Log pane has the conversation.", width)
		}
		rows, cut, err := c.Screen(ctx, r)
		if err != nil {
			return note("Its screen cannot be read: "+err.Error(), width)
		}
		screen := wrapped{tail: true}
		blank := func(row string) bool { return strings.Trim(row, " │") == "" }
		for i, row := range rows {
			// The CLI's terminal is taller and wider than the pane, so its empty stretches give way.
			followsText := i > 0 && !blank(rows[i-1])
			if !blank(row) || followsText {
				st := plain
				if strings.HasPrefix(row, "──") || strings.HasPrefix(row, "╌╌") {
					st = muted
				}
				screen.lines = append(screen.lines, styled(shrink(row, width), st).wrap(width, 2)...)
			}
		}
		if cut {
			screen.lines = append(screen.lines, hanging(styled("! ", warning), ansi.CutWarning, warning, width)...)
		}
		return screen
	}
}

// shrink shortens the rules and gaps in a row, the last first, until it fits or none is left.
func shrink(row string, width int) string {
	const keep = 2
	runes, over := []rune(row), cells(row)-width
	for i := len(runes) - 1; i >= keep && over > 0; i-- {
		if r := runes[i]; strings.ContainsRune(" ─╌", r) && runes[i-1] == r && runes[i-keep] == r {
			runes, over = slices.Delete(runes, i, i+1), over-1
		}
	}
	return string(runes)
}
