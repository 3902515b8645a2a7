package handoff

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

type kind uint8

const (
	prose kind = iota
	heading
	item
	row
	header // the first row of a table
	code
)

// labelLevel ranks a label that stands alone on its line, such as **Next steps:**, below every real heading.
const labelLevel = 7

// block is one statement of a document. Its text still has its inline marks.
type block struct {
	kind     kind
	level    int // of a heading
	depth    int // how many lists enclose it
	numbered bool
	line     int
	start    int // where its first line begins in the body
	end      int // where its last line ends
	text     string
	name     string // the words of a heading
}

// document is a text as a flat run of blocks, which suits files whose structure is loose.
type document struct {
	text   string
	front  fields
	body   string
	data   bool // the body is JSON or YAML
	blocks []block
}

// blockParser leaves inline marks alone, which makes it several times faster: only a few lines are ever shown.
var blockParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(parser.WithBlockParsers(
		util.Prioritized(parser.NewSetextHeadingParser(), 100),
		util.Prioritized(parser.NewThematicBreakParser(), 200),
		util.Prioritized(shallow{parser.NewListParser()}, 300),
		util.Prioritized(parser.NewListItemParser(), 400),
		util.Prioritized(parser.NewCodeBlockParser(), 500),
		util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized(shallow{parser.NewBlockquoteParser()}, 800),
		util.Prioritized(comments{parser.NewHTMLBlockParser()}, 900),
		util.Prioritized(parser.NewParagraphParser(), 1000),
	))
})

// comments takes comments as the only HTML, because handoffs wrap Markdown in tags of their own.
type comments struct{ parser.BlockParser }

func (c comments) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if line, _ := reader.PeekLine(); !bytes.HasPrefix(bytes.TrimSpace(line), []byte("<!--")) {
		return nil, parser.NoChildren
	}
	return c.BlockParser.Open(parent, reader, pc)
}

// shallow bounds nesting, whose cost grows with the square of its depth.
type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	const deepest = 24
	if len(pc.OpenedBlocks()) > deepest {
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, reader, pc)
}

func parseDocument(source string) *document {
	front, body, skipped := splitFront(source)
	return &document{text: source, front: front, body: body, data: isData(body), blocks: parseBlocks(body, skipped)}
}

func parseBlocks(body string, skipped int) []block {
	f := flattener{body: body, line: skipped + 1, blocks: make([]block, 0, min(len(body)/48, 512))}
	f.walk(blockParser().Parse(text.NewReader([]byte(body))), 0)
	return f.blocks
}

type flattener struct {
	body    string
	blocks  []block
	counted int // the offset that line belongs to
	line    int
}

func (f *flattener) walk(parent ast.Node, depth int) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node.Kind() {
		case ast.KindList:
			f.walk(node, depth+1)
		case ast.KindListItem, ast.KindBlockquote:
			f.walk(node, depth)
		case ast.KindHeading:
			f.heading(node.(*ast.Heading), depth)
		case ast.KindParagraph, ast.KindTextBlock:
			f.paragraph(node, depth)
		case ast.KindCodeBlock, ast.KindFencedCodeBlock:
			if lines := node.Lines(); lines.Len() > 0 {
				f.add(block{kind: code, depth: depth}, lines.At(0).Start, lines.At(lines.Len()-1).Stop)
			}
		}
	}
}

func (f *flattener) heading(node *ast.Heading, depth int) {
	lines := node.Lines()
	if lines.Len() == 0 {
		return
	}
	first := lines.At(0)
	title := strings.TrimSpace(f.body[first.Start:first.Stop])
	underlined := !strings.HasSuffix(strings.TrimRight(f.body[:first.Start], " \t"), "#")
	// A rule straight after a paragraph is, to Markdown, that paragraph's underline.
	if underlined && (lines.Len() > 1 || len(title) > 60 || strings.ContainsAny(title, ".:|")) {
		f.paragraph(node, depth)
		return
	}
	f.add(block{kind: heading, level: node.Level}, first.Start, first.Stop)
}

// paragraph starts a new block at every line that is a table row, a tag, or has a label or a bullet of its own.
func (f *flattener) paragraph(node ast.Node, depth int) {
	lines := node.Lines()
	open, inTable := false, false
	for i := range lines.Len() {
		at := lines.At(i)
		line := strings.TrimSpace(f.body[at.Start:at.Stop])
		b := block{depth: depth}
		label, value, labelled := cutLabel(line)
		switch {
		case i == 0 && node.PreviousSibling() == nil && node.Parent().Kind() == ast.KindListItem:
			b.kind, b.numbered = item, node.Parent().Parent().(*ast.List).IsOrdered()
		case isTableRule(line):
			if n := len(f.blocks); n > 0 && strings.Contains(f.blocks[n-1].text, "|") {
				f.blocks[n-1].kind, inTable = header, true
			}
			open = false
			continue
		case strings.HasPrefix(line, "|") || inTable && strings.Contains(line, "|"):
			b.kind = row
		case isTag(line):
			open = false
			continue
		case labelled && value == "" && isTitle(line, label) && (depth == 0 || i > 0 && f.body[at.Start-1] == '\n'):
			b.kind, b.level, b.depth = heading, labelLevel, 0
		case open && isBulleted(line):
		case open && (!labelled || len(label) > 24 && line[0] != '*' || !startsStatement(line, label)):
			last := &f.blocks[len(f.blocks)-1]
			last.end = at.Stop
			last.text = strings.TrimSpace(f.body[f.counted:at.Stop])
			continue
		}
		f.add(b, at.Start, at.Stop)
		open = b.kind == prose || b.kind == item
	}
}

func (f *flattener) add(b block, start, stop int) {
	start = max(start, f.counted)
	stop = max(start, stop)
	f.line += strings.Count(f.body[f.counted:start], "\n")
	f.counted = start
	b.line, b.start, b.end = f.line, strings.LastIndexByte(f.body[:start], '\n')+1, stop
	b.text = strings.TrimSpace(f.body[start:stop])
	if b.kind == heading {
		b.name = words(b.text)
	}
	f.blocks = append(f.blocks, b)
}

// startsStatement tells a labelled line from the wrapped rest of a sentence that happens to hold a colon.
func startsStatement(line, label string) bool {
	if line[0] < 'a' || line[0] > 'z' {
		return line[0] != '`' && line[0] != '('
	}
	return !strings.Contains(label, " ") || slices.Contains([]string{"edit only", "your worktree", "validation owner", "next action", "next step"}, words(label))
}

// isBulleted reports whether a line opens with a picture or a dot that stands in for a list's dash.
func isBulleted(line string) bool {
	first, _ := utf8.DecodeRuneInString(line)
	return first != '→' && isOrnament(first)
}

func isTitle(line, label string) bool {
	return strings.Contains(line, "**") || len(label) <= 40 && strings.Count(label, " ") < 4
}

func isTableRule(line string) bool {
	return strings.Contains(line, "|") && strings.Contains(line, "-") && strings.Trim(line, "|-: \t") == ""
}

func isTag(line string) bool {
	name, ok := strings.CutPrefix(line, "<")
	return ok && strings.HasSuffix(name, ">") && !strings.ContainsAny(name[:len(name)-1], " <>")
}

// Cells splits a table row.
func Cells(line string) []string {
	const escaped = "\x00" // no text holds one
	line = strings.TrimSuffix(strings.TrimPrefix(strings.ReplaceAll(line, `\|`, escaped), "|"), "|")
	parts := strings.Split(line, "|")
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(strings.TrimSpace(part), escaped, "|")
	}
	return parts
}

// under is what lies below the heading at index i, up to the next heading of its rank.
func under(blocks []block, i int) []block {
	rest := blocks[i+1:]
	for n := range rest {
		if rest[n].kind == heading && rest[n].level <= blocks[i].level {
			return rest[:n]
		}
	}
	return rest
}

// section is what lies under the first heading that starts with the given words, and that heading's line, or 0.
func (d *document) section(name string) ([]block, int) {
	for i := range d.blocks {
		if b := &d.blocks[i]; b.kind == heading && startsWith(b.name, name) {
			return under(d.blocks, i), b.line
		}
	}
	return nil, 0
}

func (d *document) has(name string) bool {
	_, line := d.section(name)
	return line > 0
}

// labelled finds the first statement of the form "label: value", and gives its index, or -1.
func labelled(blocks []block, names ...string) (value string, index int) {
	for i := range blocks {
		b := &blocks[i]
		if b.kind == code {
			continue
		}
		label, value, ok := cutLabel(b.text)
		if ok && slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(label, name) }) {
			return value, i
		}
	}
	return "", -1
}

func (d *document) sections() []Section {
	var sections []Section
	for i := range d.blocks {
		b := &d.blocks[i]
		if b.kind != heading || b.level == labelLevel {
			continue
		}
		end := len(d.body)
		if next := i + 1 + len(under(d.blocks, i)); next < len(d.blocks) {
			end = d.blocks[next].start
		}
		_, body, _ := strings.Cut(d.body[b.start:max(b.start, end)], "\n")
		sections = append(sections, Section{Title: b.text, Level: b.level, Line: b.line, Body: strings.Trim(body, "\n")})
	}
	return sections
}
