package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"handoff-tui/internal/handoff"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/text"
	"handoff-tui/monitor"
)

func loadHandoff(c client, h home, s *monitor.Snapshot, r *monitor.Row, width int) loader {
	return func(context.Context) content {
		var lines []line
		if chain := s.Chain(r); len(chain) > 1 {
			for _, hop := range chain {
				lead, state, about := spaces(2), span{"  cleaned up", muted}, hop.Handoff.Title
				if hop.ID == r.ID {
					lead = span{"▸ ", title}
				}
				if row := s.Row(hop.ID); row != nil {
					state = verdictStyleOf(row).span()
				}
				if hop.Relaunch {
					about = "relaunched: " + hop.Handoff.NextAction
				}
				lines = append(
					lines,
					slices.Concat(
						line{lead, {fmt.Sprintf("hop %d  ", hop.Hop), strong}, {hop.ID + "  ", muted}},
						line{state}.fit(14),
						styled(about, plain),
					),
				)
			}
			lines = append(lines, nil)
		}
		if path := r.Source().Path; path != "" {
			lines = append(lines, field("from", h.short(path), plain, width)...)
		} else {
			lines = append(lines, paragraphs("It was not launched from a handoff. This was its prompt.", muted, width)...)
		}
		document, err := c.LaunchedHandoff(r)
		if err != nil {
			return content{lines: append(lines, paragraphs(err.Error(), danger, width)...)}
		}
		return content{lines: slices.Concat(lines, []line{nil}, markdown(r.Source().Path, document, width))}
	}
}

func problemLines(refusals, warnings refusal.List, width int) []line {
	var lines []line
	for i, p := range slices.Concat(refusals, warnings) {
		label, cause := span{"✕ ", danger}, p.Cause
		if i >= len(refusals) {
			label = span{"! ", warning}
		}
		if p.Line > 0 {
			cause = fmt.Sprintf("line %d: %s", p.Line, cause)
		}
		lines = slices.Concat(
			lines,
			hanging(line{label}, cause, label.style, width),
			hanging(styled("  → ", muted), p.Repair, muted, width),
		)
	}
	return lines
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
		return content{lines: slices.Concat(lines, []line{nil}, markdown(l.Path, c.HandoffText(l.Path), width))}
	}
}
