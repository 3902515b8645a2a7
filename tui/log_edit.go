package tui

import (
	"fmt"
	"strings"

	"handoff-tui/internal/patch"
)

// editLines draws the diff of an edit as the Changes pane would, with line numbers if it has true ones.
func editLines(diff string, width int) []line {
	const longestCompared = 2000 // finding counterparts takes quadratic time
	numbered := strings.HasPrefix(diff, "@@")
	var lines []line
	for _, hunk := range editHunks(diff) {
		if len(lines) > 0 {
			lines = append(lines, styled("   ⋮", faint))
		}
		for i, l := range hunk.Lines {
			var counterpart *patch.Line
			if len(hunk.Lines) <= longestCompared {
				counterpart = hunk.Counterpart(i)
			}
			styles := diffStyles[l.Kind]
			label := styled(styles.sign+" ", styles.text)
			if numbered {
				label = append(styled(fmt.Sprintf("%4d ", l.Number()), muted), label...)
			}
			drawn := styles.pieces(patch.Words(l, counterpart))
			lines = append(lines, indent(label, drawn.wrap(width-label.width(), 0))...)
		}
	}
	return lines
}

// editHunks is more lenient than patch.Parse, since an edit's diff has no file header and may lack those of its hunks.
func editHunks(diff string) []patch.Hunk {
	var hunks []patch.Hunk
	var before, after int
	for row := range strings.SplitSeq(diff, "\n") {
		isHeader := strings.HasPrefix(row, "@@")
		if isHeader || hunks == nil {
			hunks = append(hunks, patch.Hunk{})
		}
		l := &patch.Line{Kind: patch.Context, Text: strings.TrimPrefix(row, " "), Old: before, New: after}
		switch {
		case isHeader:
			_, _ = fmt.Sscanf(row, "@@ -%d +%d", &before, &after)
			continue
		case strings.HasPrefix(row, `\`): // a remark on the last line's end
			continue
		case strings.HasPrefix(row, "+"):
			l.Kind, l.Text = patch.Added, row[1:]
			after++
		case strings.HasPrefix(row, "-"):
			l.Kind, l.Text = patch.Removed, row[1:]
			before++
		default:
			before++
			after++
		}
		hunk := &hunks[len(hunks)-1]
		hunk.Lines = append(hunk.Lines, l)
	}
	return hunks
}
