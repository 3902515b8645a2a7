package tui

import (
	"slices"
	"strings"

	"handoff-tui/monitor"
)

// Table is the table of sessions as plain text, with each one's id and branch, and nothing cut short.
func Table(s *monitor.Snapshot) string {
	var table successors
	table.fill(s, func(*monitor.Row) bool { return true })
	var out strings.Builder
	if table.ownFrom == 0 {
		out.WriteString(
			"No background session. Launch one with `handoff-tui relay --task TEXT` or `handoff-tui relay FILE`.\n",
		)
	}
	if len(table.rows) == 0 {
		return out.String()
	}
	columns := append([]column{{title: "ID"}}, table.sizes.columns(unlimited)...)
	lines := [][]line{make([]line, len(columns))}
	for i, c := range columns {
		lines[0][i] = styled(c.title, plain)
	}
	for _, r := range table.rows {
		lines = append(lines, plainCells(s, r))
	}
	if at := 1 + agentColumn; columns[at].absent {
		columns = slices.Delete(columns, at, at+1)
		for i := range lines {
			lines[i] = slices.Delete(lines[i], at, at+1)
		}
	}
	last := len(columns) - 1
	widths := make([]int, last)
	for _, values := range lines {
		for i := range widths {
			widths[i] = max(widths[i], values[i].width())
		}
	}
	for i, values := range lines {
		if i == table.ownFrom+1 {
			out.WriteString(ownHeading + "\n")
		}
		row := tableRow(columns, widths, values[:last]).String() + "  " + values[last].String()
		out.WriteString(strings.TrimRight(row, " ") + "\n")
	}
	return out.String()
}

func plainCells(s *monitor.Snapshot, r *monitor.Row) []line {
	values := rowCells(s, r, s.At, slices.Repeat([]int{unlimited}, nowColumn+1))
	values[verdictColumn] = styled(verdictStyles[r.Verdict].glyph+" "+string(r.Verdict), plain)
	id := r.ID
	if r.Verdict == monitor.Queued {
		id = ""
	}
	return append([]line{styled(id, plain)}, values...)
}
