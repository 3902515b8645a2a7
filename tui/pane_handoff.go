package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"handoff-tui/internal/handoff"
	"handoff-tui/internal/text"
	"handoff-tui/monitor"
)

func loadHandoff(c client, h home, s *monitor.Snapshot, r *monitor.Row, width int) loader {
	return func(context.Context) content {
		lines := chainLines(s, r)
		if path := r.Source().Path; path != "" {
			lines = append(lines, field("from", h.short(path), plain, width)...)
		} else if r.Source().Format == handoff.Typed {
			lines = append(lines, field("from", "a typed task", plain, width)...)
		} else {
			const noHandoff = "It was not launched from a handoff. This was its prompt."
			lines = append(lines, paragraphs(noHandoff, muted, width)...)
		}
		document, err := c.LaunchedHandoff(r)
		if err != nil {
			return wrapped{lines: append(lines, paragraphs(err.Error(), danger, width)...)}
		}
		if r.Source().Format == handoff.Typed { // as Markdown, it would lose its line breaks and its tags
			return wrapped{lines: slices.Concat(lines, []line{nil}, paragraphs(document, plain, width))}
		}
		return wrapped{lines: slices.Concat(lines, []line{nil}, markdown(r.Source().Path, document, width))}
	}
}

// chainLines lists the hops of a row's chain, if it has more than one.
func chainLines(s *monitor.Snapshot, r *monitor.Row) []line {
	const stateWidth = 14
	chain := s.Chain(r)
	if len(chain) <= 1 {
		return nil
	}
	var lines []line
	for _, hop := range chain {
		marker := spaces(2)
		if hop.ID == r.ID {
			marker = span{"▸ ", title}
		}
		state := span{"  cleaned up", muted}
		if row := s.Row(hop.ID); row != nil {
			state = verdictStyleOf(row).span()
		}
		about := hop.Handoff.Title
		if hop.Relaunch {
			about = "relaunched: " + hop.Handoff.NextAction
		}
		name := line{marker, {fmt.Sprintf("hop %d  ", hop.Hop), strong}, {hop.ID + "  ", muted}}
		lines = append(lines, slices.Concat(name, line{state}.fit(stateWidth), styled(about, plain)))
	}
	return append(lines, nil)
}

func loadPreview(c client, h home, s *monitor.Snapshot, l *monitor.Listing, now time.Time, width int) loader {
	return func(context.Context) content {
		lines := field("file", h.short(l.Path), plain, width)
		if l.NextAction != "" {
			lines = append(lines, field("next", l.NextAction, accent, width)...)
		}
		if l.Format == handoff.Memory && len(s.Handoffs.Present) > 0 {
			var present []string
			for _, p := range s.Handoffs.Present {
				present = append(present, fmt.Sprintf("%s (seen %s ago)", p.Agent, text.Age(now.Sub(p.Seen))))
			}
			lines = append(lines, field("present", strings.Join(present, ", "), plain, width)...)
		}
		if l.State == monitor.Launched {
			lines = append(lines, field("launched", "as "+l.Successor, plain, width)...)
		} else {
			lines = append(lines, problemLines(l.Refusals, l.Warnings, width)...)
		}
		return wrapped{lines: slices.Concat(lines, []line{nil}, markdown(l.Path, c.HandoffText(l.Path), width))}
	}
}
