package tui

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/claude"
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
	transcript *claude.Transcript // holds the entries that may yet change
	settled    []line
	count      int
	width      int
	wanted     int
	whole      bool
}

func loadLog(r *monitor.Row, earlier *logText, wanted, width int) loader {
	return func(context.Context) content {
		if r.Log == nil {
			return note("This session has left Claude Code's registry, and its log with it. Its work is under Changes.", width)
		}
		var l logText
		// A log that is followed for days starts afresh now and then, so that it does not grow without end.
		if earlier != nil && earlier.width == width && earlier.wanted == wanted && earlier.transcript.Path == r.Log.Path &&
			earlier.count < wanted+20*firstEntries {
			if _, err := earlier.transcript.Advance(math.MaxInt64); err == nil {
				l = *earlier
			}
		}
		if l.transcript == nil {
			t, err := claude.ReadTail(r.Log.Path, wanted, int64(wanted)*bytesPerEntry)
			if err != nil {
				return note("The transcript cannot be read: "+err.Error(), width)
			}
			t.Keep(wanted)
			if l = (logText{transcript: t, width: width, wanted: wanted, whole: t.Whole}); !t.Whole && wanted == maxEntries {
				l.settled = paragraphs(
					"The pane ends here. `handoff-tui logs "+r.ID+"` prints the whole conversation.",
					muted,
					width,
				)
			}
		}
		t := l.transcript
		n := t.Settled()
		for _, e := range t.Entries[:n] {
			l.settled = append(l.settled, entryLines(e, false, width)...)
		}
		t.Keep(len(t.Entries) - n)
		l.count += n
		lines := l.settled
		if len(t.Entries) > 0 {
			lines = slices.Clone(lines)
		}
		for _, e := range t.Entries {
			lines = append(lines, entryLines(e, r.Busy(), width)...)
		}
		if len(lines) == 0 {
			lines = paragraphs("Nothing has been said yet.", muted, width)
		}
		return content{lines: lines, tail: true, log: &l}
	}
}

func entryLines(e claude.Entry, busy bool, width int) []line {
	const toolWidth = 6
	stamp := styled(e.At.Local().Format(time.TimeOnly)+"  ", muted)
	switch e.Kind {
	case claude.Prompt:
		first, rest, _ := strings.Cut(strings.ReplaceAll(e.Text, "\n\n", "\n"), "\n")
		lines := paragraphs(first, accent, width-stamp.width()-2)
		if rest != "" { // a launch's prompt is long, and the same each time
			lines = append(lines, paragraphs(rest, muted, width-stamp.width()-2)...)
		}
		return indent(append(stamp, span{"❯ ", title}), lines)
	case claude.Fault:
		return hanging(append(stamp, span{"✕ ", danger}), e.Text, danger, width)
	case claude.Notice:
		return hanging(stamp, e.Text, muted, width)
	case claude.Answer:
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
	if e.Tool == "AskUserQuestion" {
		e.Tool = "Ask"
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
		screen := content{tail: true}
		blank := func(row string) bool { return strings.Trim(row, " │") == "" }
		for i, row := range rows {
			// The CLI's terminal is taller and wider than the pane, so its empty stretches give way.
			if !blank(row) || i > 0 && !blank(rows[i-1]) {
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
