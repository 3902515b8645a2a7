package tui

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	source "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"handoff-tui/ansi"
	"handoff-tui/internal/handoff"
)

const (
	measure = 110 // prose is hard to read in longer lines
	// maxMarkdown is the longest text that is parsed: some inputs take the parser quadratic time.
	maxMarkdown = 128 << 10
)

// markdown renders a handoff. Data files and very long ones are shown as they are.
func markdown(path, document string, width int) []line {
	document = ansi.Sanitize(document)
	if len(document) > maxMarkdown ||
		slices.Contains([]string{".json", ".yaml", ".yml"}, strings.ToLower(filepath.Ext(path))) {
		return paragraphs(document, plain, width)
	}
	front, body := handoff.SplitFront(document)
	r := renderer{[]byte(body), width}
	lines := r.blocks(goldmark.DefaultParser().Parse(source.NewReader(r.source)), min(width, measure), true)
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
		if before := n.PreviousSibling(); spaced && before != nil &&
			(before.Kind() != ast.KindHeading || n.Kind() == ast.KindHeading) {
			lines = append(lines, nil)
		}
		lines = append(lines, r.block(n, width)...)
	}
	return lines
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
		if raw := r.raw(n); strings.HasPrefix(raw, "|") {
			return table(raw, r.width)
		}
		return r.inline(n, plain, width)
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

// inline keeps the author's line breaks before a line that starts with a label, as handoffs use them for fields.
func (r renderer) inline(parent ast.Node, base style, width int) []line {
	var lines []line
	var row line
	var walk func(ast.Node, style)
	walk = func(parent ast.Node, st style) {
		for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
			switch n := n.(type) {
			case *ast.Text:
				value := n.Value(r.source)
				if st != code {
					value = util.UnescapePunctuations(value)
				}
				row = append(row, span{string(value), st})
				if n.HardLineBreak() || n.SoftLineBreak() && r.startsField(n.Segment.Stop) {
					lines, row = append(lines, row.wrap(width, 0)...), nil
				} else if n.SoftLineBreak() {
					row = append(row, spaces(1))
				}
			case *ast.CodeSpan:
				walk(n, code)
			case *ast.Emphasis:
				walk(n, []style{italic, strong}[min(n.Level, 2)-1])
			case *ast.Link:
				walk(n, info)
				row = append(row, span{" (" + string(n.Destination) + ")", muted})
			case *ast.AutoLink:
				row = append(row, span{string(n.URL(r.source)), info})
			case *ast.RawHTML:
				row = append(row, span{string(n.Segments.Value(r.source)), muted})
			default:
				walk(n, st)
			}
		}
	}
	walk(parent, base)
	return append(lines, row.wrap(width, 0)...)
}

func (r renderer) startsField(afterLine int) bool {
	const longestLabel = 24
	next := strings.TrimSpace(string(r.source[afterLine:min(afterLine+longestLabel, len(r.source))]))
	return strings.HasPrefix(next, "**") || strings.Contains(next, ": ")
}

// table aligns a pipe table, or gives each row as a record where that would be too wide.
func table(raw string, width int) []line {
	var rows [][]string
	var widths []int
	for row := range strings.Lines(raw) {
		if strings.Trim(row, "|-: \n") == "" {
			continue
		}
		values := handoff.Cells(strings.NewReplacer("`", "", "**", "").Replace(strings.TrimSpace(row)))
		for i, value := range values {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], cells(value)+gutter)
		}
		rows = append(rows, values)
	}
	total := 0
	for _, w := range widths {
		total += w
	}
	var lines []line
	for y, values := range rows {
		var row line
		for x, value := range values {
			switch {
			case total <= width && y == 0:
				row = append(row, styled(value, muted).fit(widths[x])...)
			case total <= width:
				row = append(row, styled(value, plain).fit(widths[x])...)
			case y > 0 && x > 0 && x < len(rows[0]):
				row = append(row, span{"  " + rows[0][x] + ": ", muted}, span{value, plain})
			case y > 0:
				row = append(row, span{value, strong})
			}
		}
		if len(row) > 0 {
			lines = append(lines, row.wrap(width, 2)...)
		}
	}
	return lines
}
