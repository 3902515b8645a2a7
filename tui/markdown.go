package tui

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	extended "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"

	"handoff-tui/ansi"
	"handoff-tui/internal/agent"
	"handoff-tui/internal/handoff"
)

const (
	widestProse = 110 // prose is hard to read in longer lines
	// maxMarkdown is the longest text that is parsed: some inputs take the parser quadratic time.
	maxMarkdown = 128 << 10
)

// markdownParser is made when it is first needed.
var markdownParser = sync.OnceValue(func() parser.Parser {
	return parser.New(parser.WithExtensions(extension.NewTableParser(), extension.NewTaskListItemParser()))
})

// markdown renders a handoff. Data files are shown as they are.
func markdown(path, document string, width int) []line {
	document = ansi.Sanitize(document)
	if slices.Contains([]string{".json", ".yaml", ".yml"}, strings.ToLower(filepath.Ext(path))) {
		return paragraphs(document, plain, width)
	}
	front, body := handoff.SplitFront(document)
	lines := renderer{source: []byte(body), width: width}.render()
	if front = strings.TrimSpace(front); front != "" { // last, since it is for programs
		lines = slices.Concat(lines, []line{nil}, barred(paragraphs(front, muted, width-2)))
	}
	return lines
}

// answerLines renders a safe text of a model's. A model does not wrap its lines, so each break is one that it means.
func answerLines(answer string, width int) []line {
	return renderer{source: []byte(answer), width: width, keepsBreaks: true}.render()
}

type renderer struct {
	source      []byte
	width       int
	keepsBreaks bool
}

// render shows a very long text as it is.
func (r renderer) render() []line {
	if len(r.source) > maxMarkdown {
		return paragraphs(string(r.source), plain, r.width)
	}
	return r.blocks(markdownParser().Parse(r.source), r.width, true)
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
	nests := n.FirstChild() != nil && n.Kind() != ast.KindParagraph && n.Kind() != ast.KindHeading
	if width < narrowest && nests {
		return []line{styled("…", muted)}
	}
	switch n := n.(type) {
	case *ast.Heading:
		if n.Level > 2 {
			return r.inline(n, strong, width)
		}
		return r.inline(n, title, width)
	case *ast.Paragraph:
		return r.inline(n, plain, width)
	case *extended.Table:
		return r.table(n, width)
	case *ast.List:
		return r.list(n, width)
	case *ast.Blockquote:
		return barred(r.blocks(n, width-2, true))
	case *ast.ThematicBreak:
		return []line{styled(strings.Repeat("─", min(width, widestProse)), faint)}
	case *ast.HTMLBlock:
		return paragraphs(strings.Trim(n.Value.Str(r.source), "\n"), plain, width)
	case *ast.CodeBlock:
		return barred(paragraphs(strings.TrimRight(n.Value.Str(r.source), "\n"), code, width-2))
	case *ast.LinkReferenceDefinition:
		return styled("["+n.Label.Str(r.source)+"]: "+n.Destination.Str(r.source), muted).wrap(width, 0)
	}
	return nil
}

func (r renderer) list(list *ast.List, width int) []line {
	var lines []line
	digits := len(fmt.Sprint(list.Start + list.ChildCount() - 1))
	for i, item := 0, list.FirstChild(); item != nil; i, item = i+1, item.NextSibling() {
		bullet := styled("• ", accent)
		switch box := checkBoxOf(item); {
		case list.IsOrdered():
			bullet = styled(fmt.Sprintf("%*d. ", digits, list.Start+i), accent)
			bullet = append(bullet, box...)
		case box != nil:
			bullet = box
		case list.Parent().Kind() == ast.KindListItem:
			bullet = styled("◦ ", accent)
		}
		content := r.blocks(item, width-bullet.width(), false)
		if len(content) == 0 {
			content = []line{nil}
		}
		lines = append(lines, indent(bullet, content)...)
	}
	return lines
}

// checkBoxOf draws the box of an item in a task list, and is nil for any other item.
func checkBoxOf(item ast.Node) line {
	status, ok := extension.TaskStatusOf(item)
	switch {
	case !ok:
		return nil
	case status != extension.TaskStatusActive:
		return line{taskMarks[agent.TaskDone]}
	}
	return line{taskMarks[agent.TaskPending]}
}

func (r renderer) inline(parent ast.Node, st style, width int) []line {
	if r.width != unlimited {
		width = min(width, widestProse)
	}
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
			add(span{n.Value.Value(r.source), st})
			if r.keepsBreakAfter(n) {
				lines = append(lines, nil)
			} else if n.SoftLineBreak() {
				add(spaces(1))
			}
		case *ast.CodeSpan:
			add(span{n.Value.Value(r.source), code})
		case *ast.Emphasis:
			lines = r.appendInline(lines, n, italic)
		case *ast.Strong:
			lines = r.appendInline(lines, n, strong)
		case *ast.Link:
			lines = r.appendInline(lines, n, info)
			if address := n.Destination.Value(r.source); !strings.HasSuffix(lines[len(lines)-1].String(), address) {
				add(span{" (" + address + ")", muted})
			}
		case *ast.AutoLink:
			add(span{n.Label.Value(r.source), info})
		case *ast.RawHTML:
			add(span{n.Value.Str(r.source), muted})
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
	if r.keepsBreaks {
		return true
	}
	after := r.source[n.Value.Index().Stop:]
	next := strings.TrimSpace(string(after[:min(longestLabel, len(after))]))
	return strings.HasPrefix(next, "**") || strings.HasPrefix(next, "|") || strings.Contains(next, ": ")
}
