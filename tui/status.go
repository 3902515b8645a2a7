package tui

import (
	"strings"

	"handoff-tui/monitor"
)

// Table is the table of sessions as plain text, with each one's id and its whole reason.
func Table(s *monitor.Snapshot) string {
	if len(s.Rows) == 0 {
		return "No background session. Launch one from a handoff with `handoff-tui relay FILE`.\n"
	}
	var table successors
	table.fill(s, func(*monitor.Row) bool { return true })
	table.name = 0
	for _, r := range s.Rows {
		table.name = max(table.name, nameCell(r).width())
	}
	columns := append([]column{{title: "ID", width: 8}}, table.columns()...)
	const widest = 60
	columns[3].width = min(columns[3].width, widest)
	widths, titles := make([]int, len(columns)), make([]line, len(columns))
	for i, c := range columns {
		widths[i] = max(c.width, len(c.title))
		titles[i] = styled(c.title, plain)
	}
	var out strings.Builder
	write := func(values []line) {
		last := len(values) - 1
		row := tableRow(columns, widths, values[:last]).String() + "  " + values[last].String()
		out.WriteString(strings.TrimRight(row, " ") + "\n")
	}
	write(titles)
	for _, r := range s.Rows {
		values := append([]line{styled(r.ID, plain)}, rowCells(s, r, s.At, table.branch)...)
		values[1] = styled(verdictStyles[r.Verdict].glyph+" "+string(r.Verdict), plain)
		if r.Verdict == monitor.Queued {
			values[0] = nil
		}
		write(values)
	}
	return out.String()
}
