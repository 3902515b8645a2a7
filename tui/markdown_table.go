package tui

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	extended "github.com/yuin/goldmark/v2/extension/ast"
)

// table aligns a table's columns and wraps its cells. Where the columns would be too narrow, each row is a record.
func (r renderer) table(table *extended.Table, width int) []line {
	header := table.FirstChild()
	rows := [][]line{r.tableRow(header, strong)}
	if body := header.NextSibling(); body != nil {
		for row := range body.Children() {
			rows = append(rows, r.tableRow(row, plain))
		}
	}
	widths := tableWidths(rows, width)
	if widths == nil {
		return records(rows[0], rows[1:], width)
	}
	var rule []line
	for _, w := range widths {
		rule = append(rule, styled(strings.Repeat("─", w), faint))
	}
	var lines []line
	for _, values := range slices.Insert(rows, 1, rule) {
		lines = append(lines, alignedRow(values, widths, alignments(header))...)
	}
	return lines
}

func (r renderer) tableRow(row ast.Node, st style) []line {
	var values []line
	for cell := range row.Children() {
		values = append(values, slices.Concat(r.appendInline([]line{nil}, cell, st)...))
	}
	return values
}

func alignments(header ast.Node) []extended.Alignment {
	var all []extended.Alignment
	for cell := range header.Children() {
		all = append(all, cell.(*extended.TableCell).Alignment)
	}
	return all
}

// tableWidths narrows the widest columns until all fit. It gives nil if that would break words or leave mere strips.
func tableWidths(rows [][]line, width int) []int {
	const narrowest, longestWord = 12, 40
	widths, least := make([]int, len(rows[0])), make([]int, len(rows[0]))
	for _, values := range rows {
		for i, value := range values {
			widths[i] = max(widths[i], min(value.width(), width))
			for word := range strings.FieldsSeq(value.String()) {
				least[i] = max(least[i], narrowest, min(cells(word), longestWord))
			}
		}
	}
	over := gutter*(len(widths)-1) - width
	for _, w := range widths {
		over += w
	}
	for ; over > 0; over-- {
		widest := -1
		for i, w := range widths {
			if w > least[i] && (widest < 0 || w > widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			return nil
		}
		widths[widest]--
	}
	return widths
}

func alignedRow(values []line, widths []int, alignments []extended.Alignment) []line {
	var lines []line
	start := 0
	for i, value := range values {
		for y, part := range value.wrap(widths[i], 0) {
			if y == len(lines) {
				lines = append(lines, nil)
			}
			column := start
			if alignments[i] == extended.AlignRight {
				column += widths[i] - part.width()
			}
			lines[y] = slices.Concat(lines[y], line{spaces(column - lines[y].width())}, part)
		}
		start += widths[i] + gutter
	}
	return lines
}

func records(header []line, rows [][]line, width int) []line {
	if len(rows) == 0 {
		return joined(header, spaces(gutter)).wrap(width, 2)
	}
	var lines []line
	for _, values := range rows {
		record := styled(values[0].String(), strong)
		for i := 1; i < len(values); i++ {
			record = slices.Concat(record, styled("  "+header[i].String()+": ", muted), values[i])
		}
		lines = append(lines, record.wrap(width, 2)...)
	}
	return lines
}
