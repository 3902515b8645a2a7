package tui

import (
	"cmp"
	"fmt"
)

// column is one column of a table. Those with a lower rank drop out first, and rank 0 never does.
type column struct {
	title  string
	width  int // if there is room
	snug   int // what it shrinks to before any column drops out
	slim   int // what it shrinks to after all that can drop out have
	rank   int
	right  bool
	absent bool // it has nothing to say
}

const (
	gutter      = 2
	tableMargin = 3 // for the pointer and a mark
)

// wantedWidth is what the columns before the last take if there is room.
func wantedWidth(columns []column) int {
	total := 0
	for _, c := range columns[:len(columns)-1] {
		if !c.absent {
			total += c.wanted() + gutter
		}
	}
	return total
}

func (c column) wanted() int { return max(c.width, len(c.title)) }

// arrange gives the widths that fit, leaving at least rest for the last column. A width of 0 drops a column.
func arrange(columns []column, total, rest int) []int {
	widths := make([]int, len(columns))
	slack := make([]int, len(columns)) // what each can give before any drops out
	over, spare := wantedWidth(columns)+rest-total, 0
	for i, c := range columns[:len(columns)-1] {
		if c.absent {
			continue
		}
		widths[i] = c.wanted()
		slack[i] = max(widths[i]-cmp.Or(c.snug, widths[i]), 0)
		spare += slack[i]
	}
	for rank := 1; rank < len(columns) && over > spare; rank++ {
		for i, c := range columns {
			if c.rank == rank && !c.absent {
				over -= widths[i] + gutter
				spare -= slack[i]
				widths[i] = 0
			}
		}
	}
	squeeze := func(least func(column) int) {
		for squeezed := true; squeezed; {
			squeezed = false
			for i, c := range columns {
				if over > 0 && least(c) > 0 && widths[i] > least(c) {
					widths[i]--
					over--
					squeezed = true
				}
			}
		}
	}
	squeeze(func(c column) int { return c.snug })
	squeeze(func(c column) int { return c.slim })
	widths[len(widths)-1] = max(rest-over, 1)
	return widths
}

func tableRow(columns []column, widths []int, values []line) line {
	var row line
	for i, value := range values {
		switch {
		case widths[i] == 0:
			continue
		case columns[i].right:
			row = append(row, between(nil, value, widths[i])...)
		default:
			row = append(row, value.fit(widths[i])...)
		}
		if i < len(values)-1 {
			row = append(row, spaces(gutter))
		}
	}
	return row
}

// tableLine is one row of a table.
type tableLine struct {
	cells  []line
	unread bool
}

// draw paints a table with its heading. values gives one row for the widths chosen.
func (l *list) draw(t *theme, r rect, columns []column, rest int, values func(i int, widths []int) tableLine) []string {
	widths := arrange(columns, r.width-tableMargin, rest)
	titles := make([]line, len(columns))
	for i, c := range columns {
		titles[i] = styled(c.title, muted)
	}
	heading := append(line{spaces(tableMargin)}, tableRow(columns, widths, titles)...)
	if last := min(l.top+r.height-1, len(l.ids)); last-l.top < len(l.ids) {
		position := styled(fmt.Sprintf("%d-%d of %d", l.top+1, last, len(l.ids)), muted)
		heading, _ = heading.split(r.width - position.width() - 1)
		heading = between(heading, position, r.width)
	}
	rows := []string{t.paint(heading.fit(r.width), false)}
	for i := l.top; i < len(l.ids) && len(rows) < r.height; i++ {
		value := values(i, widths)
		pointer, mark := spaces(1), spaces(tableMargin-1)
		if i == l.index {
			pointer = span{"▸", title}
		}
		if l.marked(l.ids[i]) {
			mark = span{"* ", attention}
		} else if value.unread {
			mark = span{"• ", accent}
		}
		row := append(line{pointer, mark}, tableRow(columns, widths, value.cells)...)
		rows = append(rows, t.paint(row.fit(r.width), i == l.index))
	}
	return rows
}
