package tui

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tableast "github.com/yuin/goldmark/extension/ast"
	source "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"handoff-tui/ansi"
	"handoff-tui/internal/handoff"
)

const (
	widestProse = 110 // prose is hard to read in longer lines
	// maxMarkdown is the longest text that is parsed: some inputs take the parser quadratic time.
	maxMarkdown = 128 << 10
)

// markdown renders a handoff. Data files and very long ones are shown as they are.
func markdown(path, document string, width int) []line {
	document = ansi.Sanitize(document)
	isData := slices.Contains([]string{".json", ".yaml", ".yml"}, strings.ToLower(filepath.Ext(path)))
	if isData || len(document) > maxMarkdown {
		return paragraphs(document, plain, width)
	}
	front, body := handoff.SplitFront(document)
	r := renderer{[]byte(body), width}
	parser := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser()
	lines := r.blocks(parser.Parse(source.NewReader(r.source)), min(width, widestProse), true)
	if front = strings.TrimSpace(front); front != "" { // last, since it is for programs
		lines = slices.Concat(lines, []line{nil}, barred(paragraphs(front, muted, width-2)))
	}
	return lines
}

type renderer struct {
	source []byte
	width  int
}

func (r renderer) blocks(parent ast.Node, width int, spaced bool) []line {
	var lines []line
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		if spaced && needsGap(n) {
			lines = append(lines, nil)
		}
		lines = append(lines, r.block(n, width)...)
	}
	return lines
}

// needsGap reports whether an empty line goes before a block. A heading's text follows it directly.
func needsGap(n ast.Node) bool {
	before := n.PreviousSibling()
	if before == nil {
		return false
	}
	return before.Kind() != ast.KindHeading || n.Kind() == ast.KindHeading
}

func (r renderer) block(n ast.Node, width int) []line {
	const narrowest = 12
	if width < narrowest && n.Lines().Len() == 0 {
		return []line{styled("…", muted)}
	}
	switch n := n.(type) {
	case *ast.Heading:
		if n.Level > 2 {
			return r.inline(n, strong, width)
		}
		return r.inline(n, title, width)
	case *ast.Paragraph, *ast.TextBlock:
		return r.inline(n, plain, width)
	case *tableast.Table:
		return r.table(n)
	case *ast.List:
		var lines []line
		for i, item := 0, n.FirstChild(); item != nil; i, item = i+1, item.NextSibling() {
			bullet := styled("• ", accent)
			if n.IsOrdered() {
				bullet = styled(fmt.Sprint(n.Start+i, ". "), accent)
			}
			lines = append(lines, indent(bullet, r.blocks(item, width-bullet.width(), false))...)
		}
		return lines
	case *ast.Blockquote:
		return barred(r.blocks(n, width-2, true))
	case *ast.ThematicBreak:
		return []line{styled(strings.Repeat("─", width), faint)}
	case *ast.HTMLBlock:
		return paragraphs(r.raw(n), plain, width)
	}
	return barred(paragraphs(r.raw(n), code, width-2))
}

func barred(lines []line) []line {
	for i := range lines {
		lines[i] = append(styled("│ ", faint), lines[i]...)
	}
	return lines
}

func (r renderer) raw(n ast.Node) string {
	return strings.TrimRight(string(n.Lines().Value(r.source)), "\n")
}

func (r renderer) inline(parent ast.Node, st style, width int) []line {
	var lines []line
	for _, l := range r.appendInline([]line{nil}, parent, st) {
		lines = append(lines, l.wrap(width, 0)...)
	}
	return lines
}

// appendInline adds a node's text to the last of the lines, and starts a new one at each line break that is kept.
func (r renderer) appendInline(lines []line, parent ast.Node, st style) []line {
	add := func(s span) { lines[len(lines)-1] = append(lines[len(lines)-1], s) }
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		switch n := n.(type) {
		case *ast.Text:
			value := n.Value(r.source)
			if st != code {
				value = util.UnescapePunctuations(value)
			}
			add(span{string(value), st})
			if r.keepsBreakAfter(n) {
				lines = append(lines, nil)
			} else if n.SoftLineBreak() {
				add(spaces(1))
			}
		case *ast.CodeSpan:
			lines = r.appendInline(lines, n, code)
		case *ast.Emphasis:
			emphasis := strong
			if n.Level == 1 {
				emphasis = italic
			}
			lines = r.appendInline(lines, n, emphasis)
		case *ast.Link:
			lines = r.appendInline(lines, n, info)
			add(span{" (" + string(n.Destination) + ")", muted})
		case *ast.AutoLink:
			add(span{string(n.URL(r.source)), info})
		case *ast.RawHTML:
			add(span{string(n.Segments.Value(r.source)), muted})
		default:
			lines = r.appendInline(lines, n, st)
		}
	}
	return lines
}

// keepsBreakAfter keeps the author's line break before a label, as handoffs use those for fields, and before a row of
// a table that is not valid Markdown.
func (r renderer) keepsBreakAfter(n *ast.Text) bool {
	const longestLabel = 24
	if n.HardLineBreak() {
		return true
	}
	if !n.SoftLineBreak() {
		return false
	}
	after := r.source[n.Segment.Stop:]
	next := strings.TrimSpace(string(after[:min(longestLabel, len(after))]))
	return strings.HasPrefix(next, "**") || strings.HasPrefix(next, "|") || strings.Contains(next, ": ")
}

// table aligns a table's columns, or gives each row as a record where that would be too wide.
func (r renderer) table(table *tableast.Table) []line {
	var rows [][]string
	widths := make([]int, len(table.Alignments))
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		var values []string
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			value := slices.Concat(r.appendInline([]line{nil}, cell, plain)...).String()
			widths[len(values)] = max(widths[len(values)], cells(value)+gutter)
			values = append(values, value)
		}
		rows = append(rows, values)
	}
	total := 0
	for _, w := range widths {
		total += w
	}
	header, body := rows[0], rows[1:]
	if total > r.width {
		return records(header, body, r.width)
	}
	lines := []line{alignedRow(header, widths, muted)}
	for _, values := range body {
		lines = append(lines, alignedRow(values, widths, plain))
	}
	return lines
}

func alignedRow(values []string, widths []int, st style) line {
	var row line
	for i, value := range values {
		row = append(row, span{padded(value, widths[i]), st})
	}
	return row
}

func records(header []string, rows [][]string, width int) []line {
	var lines []line
	for _, values := range rows {
		record := styled(values[0], strong)
		for i := 1; i < len(values); i++ {
			record = append(record, span{"  " + header[i] + ": ", muted}, span{values[i], plain})
		}
		lines = append(lines, record.wrap(width, 2)...)
	}
	return lines
}
