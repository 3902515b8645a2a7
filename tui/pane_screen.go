package tui

import (
	"context"
	"slices"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/internal/agent"
	"handoff-tui/monitor"
)

const screenSeconds = 2

func loadScreen(c client, r *monitor.Row, forLog bool, width int) loader {
	return func(ctx context.Context) content {
		if r.Session != nil && r.Session.Backend != nil && !r.Session.HasScreen() {
			return note(
				r.Session.Backend.Info().Title+" draws no screen. The Log pane has the conversation, and enter attaches.",
				width,
			)
		}
		switch {
		case r.Live():
		case r.Phase == agent.Starting:
			return note("It is starting, and has shown nothing yet.", width)
		case r.Phase == agent.Prompting:
			return note("It shows a dialog at its start. Press enter to attach and answer it.", width)
		case forLog:
			return note("It left no transcript, and its screen went with its process. "+r.Reason, width)
		default:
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
