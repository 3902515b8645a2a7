package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/internal/git"
	"handoff-tui/internal/patch"
	"handoff-tui/internal/text"
)

const (
	cursorWidth = 1
	// longestLine is how many bytes of one line are drawn.
	longestLine = 20_000
)

// diffStyle is the sign of a kind of line, its style, and that of its changed words.
type diffStyle struct {
	sign        string
	text, words style
}

// pieces draws a line's text with its changed words marked.
func (styles diffStyle) pieces(pieces []patch.Piece) line {
	var drawn line
	for _, piece := range pieces {
		st := styles.text
		if piece.Changed {
			st = styles.words
		}
		drawn = append(drawn, span{ansi.Reveal(text.Clip(piece.Text, longestLine)), st})
	}
	return drawn
}

var diffStyles = map[patch.Kind]diffStyle{
	patch.Context: {" ", plain, plain},
	patch.Added:   {"+", good, addedWords},
	patch.Removed: {"−", danger, removedWords},
	patch.Remark:  {" ", muted, muted},
}

var endingNames = [...]string{patch.LF: "LF", patch.CRLF: "CRLF", patch.NoNewline: "no final newline"}

func (b *changesBody) draw(zoomed bool) []line {
	lines := []line{b.status(zoomed)}
	for _, row := range b.visible() {
		mark := spaces(cursorWidth)
		if zoomed && row.item == b.cursor {
			mark = span{"▌", title}
		}
		lines = append(lines, append(line{mark}, row.highlight(b.query)...))
	}
	return lines
}

// status names the view and the current file, and counts what waits for the reader.
func (b *changesBody) status(zoomed bool) line {
	left := styled(b.viewName(), title)
	if it := b.items[b.cursor]; it.file != nil && it.kind != listedFileItem {
		left = append(left, span{"  " + ansi.Reveal(it.file.Path), plain})
	}
	var right []line
	if b.marksNews() && b.news.Lines > 0 {
		right = append(right, styled("• "+text.Count(b.news.Lines, "new line"), info))
	}
	if len(b.comments) > 0 {
		right = append(right, styled("✎ "+text.Count(len(b.comments), "unsent comment"), attention))
	}
	if !zoomed && len(b.Diff.Files) > 0 {
		right = append(right, line{{"d", title}, {" to review and comment", muted}})
	}
	for len(right) > 1 && joined(right, spaces(3)).width() > b.width-cells(b.viewName())-1 {
		right = right[:len(right)-1]
	}
	return between(left, joined(right, spaces(3)), b.width)
}

func (b *changesBody) viewName() string {
	switch {
	case b.view == allChanges:
		return "All changes"
	case b.view == newChanges:
		return "Only what is new"
	case b.commit.ID == "":
		return "Uncommitted"
	}
	return fmt.Sprintf("Commit %d of %d", slices.Index(b.steps(), b.commit)+1, len(b.Commits))
}

// marksNews is false at a first look and in the view of what is new, where every line would have the mark.
func (b *changesBody) marksNews() bool { return len(b.baseline) > 0 && b.view != newChanges }

func (b *changesBody) position() line {
	if b.query != "" {
		return matchPosition(b.query, b.current, len(b.matches))
	}
	files := b.diff().Files
	if i := slices.Index(files, b.items[b.cursor].file); i >= 0 {
		return styled(fmt.Sprintf("file %d of %d", i+1, len(files)), accent)
	}
	return nil
}

// rows draws an item. Only those in sight are ever asked for, so only their words are compared.
func (b *changesBody) rows(item int) []line {
	it := b.items[item]
	if it.kind == commentItem {
		return b.commentRows(it)
	}
	if b.drawn == nil || len(b.drawn) > mostDrawn {
		b.drawn = map[int][]line{}
	}
	if b.drawn[item] == nil {
		b.drawn[item] = b.drawItem(it, b.width-cursorWidth)
	}
	return b.drawn[item]
}

func (b *changesBody) drawItem(it changesItem, width int) []line {
	switch it.kind {
	case headingItem:
		return []line{nil, it.text}
	case commitItem:
		return []line{b.commitLine(*it.commit)}
	case listedFileItem:
		return []line{b.listedFile(it.file, width)}
	case fileItem:
		name := slices.Concat(styled(ansi.Reveal(it.file.Path), strong), b.fileRemarks(it.file), line{spaces(1)})
		rows := name.wrap(width, 2)
		last := &rows[len(rows)-1]
		*last = append(*last, span{strings.Repeat("─", max(width-last.width(), 0)), faint})
		return append([]line{nil}, rows...)
	case hunkItem:
		return []line{{spaces(b.gutterWidth() - 2), {"⋯ " + ansi.Reveal(it.hunk.Heading), muted}}}
	case lineItem:
		return b.lineRows(it, width)
	case threadItem:
		return b.threadRows(it, width)
	}
	return it.text.wrap(width, 2)
}

func (b *changesBody) commitLine(commit git.Logged) line {
	if commit.ID == "" {
		return line{{"*       ", warning}, {text.Count(len(b.row.Branch.Dirty), "uncommitted file"), plain}}
	}
	return line{{git.Short(commit.ID) + " ", accent}, {commit.Subject, plain}}
}

// listedFile shortens a path at its start, since its end and the remarks say more.
func (b *changesBody) listedFile(f *patch.File, width int) line {
	added, removed := f.Size()
	size := line{{fmt.Sprintf("+%-5d", added), good}, {fmt.Sprintf("−%-5d", removed), danger}}
	remarks := b.fileRemarks(f)
	if b.marksNews() && b.news.HasFile(f) {
		remarks = append(remarks, span{"  •", info})
	}
	path := styled(ansi.Reveal(f.Path), plain)
	if excess := path.width() - max(width-size.width()-remarks.width(), width/3); excess > 0 {
		_, end := path.split(excess + 2)
		path = append(styled("…", muted), end...)
	}
	return slices.Concat(size, path, remarks)
}

func (b *changesBody) fileRemarks(f *patch.File) line {
	var l line
	if f.Status != patch.Modified {
		l = append(l, span{"  " + string(f.Status), muted})
	}
	reading := b.row.Branch
	if b.view != oneCommit && slices.Contains(reading.Dirty, f.Path) {
		l = append(l, span{"  * uncommitted", warning})
	}
	if slices.Contains(reading.CarriedIn, f.Path) {
		l = append(l, span{"  ! carried, unchanged", attention})
	}
	if slices.Contains(reading.OutOfScope, f.Path) || slices.Contains(reading.OutOfScope, f.OldPath) {
		l = append(l, span{"  ! out of scope", attention})
	}
	if slices.Contains(b.row.Conflicts(), f.Path) {
		l = append(l, span{"  ✕ conflicts", danger})
	}
	return l
}

// gutterWidth is that of the mark of what is new, both numbers and the sign.
func (b *changesBody) gutterWidth() int { return 1 + 2*(b.numberWidth+1) + 2 }

func (b *changesBody) lineRows(it changesItem, width int) []line {
	l := it.line()
	styles := diffStyles[l.Kind]
	mark := spaces(1)
	if b.marksNews() && l.Changed() && b.news.Has(l) {
		mark = span{"•", info}
	}
	numbers := fmt.Sprintf("%*s %*s ", b.numberWidth, lineNumber(l.Old), b.numberWidth, lineNumber(l.New))
	gutter := line{mark, {numbers, muted}, {styles.sign + " ", styles.text}}
	return indent(gutter, b.lineText(l, it.hunk.Counterpart(it.index)).wrap(width-gutter.width(), 0))
}

func lineNumber(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}

// lineText spells out control characters, since a reviewer has to see them.
func (b *changesBody) lineText(l, counterpart *patch.Line) line {
	styles := diffStyles[l.Kind]
	pieces := patch.Words(l, counterpart)
	if b.query != "" && strings.Contains(strings.ToLower(l.Text), b.query) { // a match is marked within one piece
		pieces = patch.Words(l, nil)
	}
	drawn := styles.pieces(pieces)
	if len(l.Text) > longestLine {
		drawn = append(drawn, span{" and " + text.Size(int64(len(l.Text)-longestLine)) + " more", muted})
	}
	endingChanged := counterpart != nil && counterpart.Ending != l.Ending && counterpart.Ending != patch.NoNewline
	if endingChanged || (l.Ending == patch.NoNewline && l.Changed()) {
		drawn = append(drawn, span{"  (" + endingNames[l.Ending] + ")", muted})
	}
	return drawn
}

func (b *changesBody) commentRows(it changesItem) []line {
	const editorHeight = 8
	c := it.comment
	bar := line{spaces(b.gutterWidth() - 2), {"┃ ", warning}}
	width := b.width - cursorWidth - bar.width()
	var rows []line
	if !c.Exact {
		was := "the line has changed; it was: "
		if c.File == nil {
			was = fmt.Sprintf("%s:%d: ", c.Anchor.Path, cmp.Or(c.Anchor.Line, 1))
		}
		rows = atMost(2, styled(ansi.Reveal(was+strings.TrimSpace(c.Quote)), muted).wrap(width, 0), width)
	}
	switch {
	case b.isDraft(it):
		rows = append(rows, b.draft.editor.lines(width, max(min(editorHeight, b.height/2), 1))...)
	case c.Draft:
		rows = append(rows, paragraphs(c.Text, plain, width)...)
		rows = append(rows, styled("unfinished, and not sent until enter finishes it", muted))
	default:
		rows = append(rows, paragraphs(c.Text, warning, width)...)
	}
	return indentEach(bar, rows)
}
