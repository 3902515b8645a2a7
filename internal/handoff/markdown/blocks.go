package markdown

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// Kind says what a block is.
type Kind uint8

// The kinds of block.
const (
	Prose Kind = iota
	Heading
	Item
	Row
	Header // the first row of a table
	Code
)

// LabelLevel ranks a label that stands alone on its line, such as **Next steps:**, below every real heading.
const LabelLevel = 7

// Block is one statement of a document. Its text still has its inline marks.
type Block struct {
	Kind     Kind
	Level    int // of a heading
	Depth    int // how many lists enclose it
	Numbered bool
	Line     int
	Start    int // where its first line begins in the body
	Text     string
	Name     string // the words of a heading
}

// blockParser leaves inline marks alone, which makes it several times faster: only a few lines are ever shown.
var blockParser = sync.OnceValue(func() parser.Parser {
	return parser.New(parser.WithDefaultParsers(false), parser.WithBlockParsers(
		util.Prioritized(parser.NewSetextHeadingParser(), 100),
		util.Prioritized(parser.NewThematicBreakParser(), 200),
		util.Prioritized[parser.BlockParser](shallow{parser.NewListParser()}, 300),
		util.Prioritized(parser.NewListItemParser(), 400),
		util.Prioritized(parser.NewCodeBlockParser(), 500),
		util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized[parser.BlockParser](shallow{parser.NewBlockquoteParser()}, 800),
		util.Prioritized[parser.BlockParser](comments{parser.NewHTMLBlockParser()}, 900),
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

// Parse splits a body into blocks. Skipped is how many lines of the file stand before it.
func Parse(body string, skipped int) []Block {
	f := flattener{body: body, line: skipped + 1, blocks: make([]Block, 0, min(len(body)/48, 512))}
	f.walk(blockParser().ParseStringSource(body), 0)
	return f.blocks
}

type flattener struct {
	body    string
	blocks  []Block
	counted int // the offset that line belongs to
	line    int
}

func (f *flattener) walk(parent ast.Node, depth int) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.List:
			f.walk(node, depth+1)
		case *ast.ListItem, *ast.Blockquote:
			f.walk(node, depth)
		case *ast.Heading:
			f.heading(node, depth)
		case *ast.Paragraph:
			f.paragraph(node, depth)
		case *ast.CodeBlock:
			if lines := node.Value.Segments(); len(lines) > 0 {
				f.add(Block{Kind: Code, Depth: depth}, lines[0].Start, lines[len(lines)-1].Stop)
			}
		}
	}
}

func (f *flattener) heading(node *ast.Heading, depth int) {
	lines := node.Source()
	if len(lines) == 0 {
		return
	}
	first := lines[0]
	title := strings.TrimSpace(f.body[first.Start:first.Stop])
	underlined := node.HeadingKind == ast.HeadingKindSetext
	// A rule straight after a paragraph is, to Markdown, that paragraph's underline.
	if underlined && (len(lines) > 1 || len(title) > 60 || strings.ContainsAny(title, ".:|")) {
		f.paragraph(node, depth)
		return
	}
	f.add(Block{Kind: Heading, Level: node.Level}, first.Start, first.Stop)
}

// paragraph starts a new block at every line that is a table row, a tag, or has a label or a bullet of its own.
func (f *flattener) paragraph(node ast.BlockNode, depth int) {
	lines := node.Source()
	open, inTable := false, false
	for i, at := range lines {
		line := strings.TrimSpace(f.body[at.Start:at.Stop])
		b := Block{Depth: depth}
		label, value, labelled := CutLabel(line)
		inTableRow := inTable && strings.Contains(line, "|")
		atMargin := i > 0 && f.body[at.Start-1] == '\n'
		outsideList := depth == 0 || atMargin
		switch {
		case i == 0 && node.PreviousSibling() == nil && node.Parent().Kind() == ast.KindListItem:
			b.Kind, b.Numbered = Item, node.Parent().Parent().(*ast.List).IsOrdered()
		case isTableRule(line):
			if n := len(f.blocks); n > 0 && strings.Contains(f.blocks[n-1].Text, "|") {
				f.blocks[n-1].Kind, inTable = Header, true
			}
			open = false
			continue
		case strings.HasPrefix(line, "|") || inTableRow:
			b.Kind = Row
		case isTag(line):
			open = false
			continue
		case labelled && value == "" && isTitle(line, label) && outsideList:
			b = Block{Kind: Heading, Level: LabelLevel}
		case open && isBulleted(line):
		case open && (!labelled || !startsStatement(line, label)):
			last := &f.blocks[len(f.blocks)-1]
			last.Text = strings.TrimSpace(f.body[f.counted:at.Stop])
			continue
		}
		f.add(b, at.Start, at.Stop)
		open = b.Kind == Prose || b.Kind == Item
	}
}

func (f *flattener) add(b Block, start, stop int) {
	start = max(start, f.counted)
	stop = max(start, stop)
	f.line += strings.Count(f.body[f.counted:start], "\n")
	f.counted = start
	b.Line = f.line
	b.Start = strings.LastIndexByte(f.body[:start], '\n') + 1
	b.Text = strings.TrimSpace(f.body[start:stop])
	if b.Kind == Heading {
		b.Name = Words(b.Text)
	}
	f.blocks = append(f.blocks, b)
}

// startsStatement tells a labelled line from the wrapped rest of a sentence that happens to hold a colon.
func startsStatement(line, label string) bool {
	if len(label) > 24 && line[0] != '*' {
		return false
	}
	if line[0] < 'a' || line[0] > 'z' {
		return line[0] != '`' && line[0] != '('
	}
	known := []string{"edit only", "your worktree", "validation owner", "next action", "next step"}
	return !strings.Contains(label, " ") || slices.Contains(known, Words(label))
}

// isBulleted reports whether a line opens with a picture or a dot that stands in for a list's dash.
func isBulleted(line string) bool {
	first, _ := utf8.DecodeRuneInString(line)
	return first != '→' && IsOrnament(first)
}

// IsOrnament reports whether a character only decorates a line: a space, a bullet, an arrow or an emoji.
func IsOrnament(r rune) bool {
	picture := r > 0x2000 && unicode.Is(unicode.So, r)
	return picture || strings.ContainsRune(" •→\ufe0f", r)
}

func isTitle(line, label string) bool {
	short := len(label) <= 40 && strings.Count(label, " ") < 4
	return short || strings.Contains(line, "**")
}

func isTableRule(line string) bool {
	return strings.Contains(line, "|") && strings.Contains(line, "-") && strings.Trim(line, "|-: \t") == ""
}

func isTag(line string) bool {
	name, ok := strings.CutPrefix(line, "<")
	return ok && strings.HasSuffix(name, ">") && !strings.ContainsAny(name[:len(name)-1], " <>")
}
