package tui

import (
	"slices"
	"strings"
	"unicode/utf8"

	xansi "github.com/charmbracelet/x/ansi"

	"handoff-tui/ansi"
)

// span is text in one style. Whatever it holds, it is drawn as text: see clean.
type span struct {
	text  string
	style style
}

// line is one row of the screen.
type line []span

func styled(s string, st style) line { return line{{s, st}} }

func spaces(n int) span { return span{text: strings.Repeat(" ", max(n, 0))} }

// padded adds spaces to a text that is narrower than width.
func padded(s string, width int) string { return s + spaces(width-cells(s)).text }

func printable(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] >= 0x7f {
			return false
		}
	}
	return true
}

// clean makes any text safe for the terminal. It also drops the joiners and skin tones on whose width
// terminals disagree, so that no text can push a column aside.
func clean(s string) string {
	if printable(s) {
		return s
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n':
			return ' '
		case r == '\u200d', r >= 0x1f3fb && r <= 0x1f3ff:
			return -1
		}
		return r
	}, ansi.Sanitize(s))
}

func cells(s string) int {
	if printable(s) {
		return len(s)
	}
	return xansi.StringWidthWc(clean(s))
}

func (l line) width() int {
	n := 0
	for _, s := range l {
		n += cells(s.text)
	}
	return n
}

func (l line) String() string {
	var b strings.Builder
	for _, s := range l {
		b.WriteString(clean(s.text))
	}
	return b.String()
}

// split divides a line at a column. A wide character that straddles it goes to the right.
func (l line) split(at int) (left, right line) {
	for i, s := range l {
		w := cells(s.text)
		if w <= at {
			at -= w
			continue
		}
		whole := clean(s.text)
		head := xansi.TruncateWc(whole, max(at, 0), "")
		return append(l[:i:i], span{head, s.style}), append(line{{whole[len(head):], s.style}}, l[i+1:]...)
	}
	return l, nil
}

// clip shortens a line to a width, and shows that it did.
func (l line) clip(width int) line {
	if width <= 0 {
		return nil
	}
	if l.width() <= width {
		return l
	}
	left, right := l.split(width - 1)
	return append(left, span{"…", right[0].style})
}

// fit makes a line exactly this wide.
func (l line) fit(width int) line {
	l = l.clip(width)
	return append(slices.Clip(l), spaces(width-l.width()))
}

func joined(parts []line, separator span) line {
	var l line
	for i, part := range parts {
		if i > 0 {
			l = append(l, separator)
		}
		l = append(l, part...)
	}
	return l
}

// between puts one line at the left and one at the right. The left one gives way.
func between(left, right line, width int) line {
	right = right.clip(width)
	return append(left.clip(width-right.width()-1).fit(width-right.width()), right...)
}

// wrap breaks a line at spaces where it can, and indents the lines after the first.
func (l line) wrap(width, hang int) []line {
	hang = min(hang, width/2)
	if width < 4 || l.width() <= width {
		return []line{l}
	}
	var lines []line
	var row line
	used := 0
	for _, s := range l {
		for rest := clean(s.text); rest != ""; {
			n := breakAt(rest, width-used, width-hang)
			row = append(row, span{rest[:n], s.style})
			used += cells(rest[:n])
			rest = rest[n:]
			if rest != "" {
				rest = strings.TrimPrefix(rest, " ")
				lines = append(lines, row)
				row, used = line{spaces(hang)}, hang
			}
		}
	}
	if used > hang {
		lines = append(lines, row)
	}
	return lines
}

// breakAt is how many bytes of a clean text go on a row that has room cells left, when the next row has nextRoom.
func breakAt(s string, room, nextRoom int) int {
	n := prefix(s, room)
	if n == len(s) || s[n] == ' ' {
		return n
	}
	if space := strings.LastIndexByte(s[:n], ' '); space >= 0 {
		return space + 1
	}
	const widestCharacter = 2
	word, _, _ := strings.Cut(s[:prefix(s, nextRoom+widestCharacter)], " ")
	if room < nextRoom && cells(word) <= nextRoom {
		return 0
	}
	return n
}

// prefix is the length in bytes of the longest start of a clean text that fits a width.
func prefix(s string, width int) int {
	n := min(len(s), max(width, 0))
	if printable(s[:min(n+1, len(s))]) {
		return n
	}
	// No more than this is looked at, so that wrapping a long text stays linear.
	n = min(len(s), 16*max(width, 1))
	for n < len(s) && !utf8.RuneStart(s[n]) {
		n++
	}
	return len(xansi.TruncateWc(s[:n], max(width, 0), ""))
}

// atMost keeps the first few of some wrapped lines, and shows that there were more.
func atMost(n int, lines []line, width int) []line {
	if len(lines) <= n {
		return lines
	}
	return append(lines[:n-1:n-1], slices.Concat(lines[n-1], styled("…", muted)).clip(width))
}

// paragraphs wraps a text of several lines.
func paragraphs(s string, st style, width int) []line {
	var lines []line
	for row := range strings.SplitSeq(ansi.Sanitize(s), "\n") {
		lines = append(lines, styled(row, st).wrap(width, len(row)-len(strings.TrimLeft(row, " ")))...)
	}
	return lines
}

// hanging wraps a text beside a label.
func hanging(label line, s string, st style, width int) []line {
	return indent(label, paragraphs(s, st, width-label.width()))
}

// indent puts a label before the first line, and as much space before the others.
func indent(label line, lines []line) []line {
	gap := line{spaces(label.width())}
	for i := range lines {
		lines[i], label = slices.Concat(label, lines[i]), gap
	}
	return lines
}

func barred(lines []line) []line { return indentEach(styled("│ ", faint), lines) }

func indentEach(margin line, lines []line) []line {
	for i := range lines {
		lines[i] = slices.Concat(margin, lines[i])
	}
	return lines
}

const (
	labelWidth = 12
	unlimited  = 1 << 20 // a width that every line fits
)

// field is a labelled value.
func field(label, value string, st style, width int) []line {
	return hanging(styled(label, muted).fit(labelWidth), value, st, width)
}

// highlight marks a query's occurrences, whatever their case.
func (l line) highlight(query string) line {
	var out line
	for _, s := range l {
		lower := strings.ToLower(s.text)
		for query != "" && len(lower) == len(s.text) {
			i := strings.Index(lower, query)
			if i < 0 {
				break
			}
			out = append(out, span{s.text[:i], s.style}, span{s.text[i : i+len(query)], match})
			s.text, lower = s.text[i+len(query):], lower[i+len(query):]
		}
		out = append(out, s)
	}
	return out
}

// home shortens the paths in a text that lie in the user's home folder. It is never used on a command or a request.
type home string

func (h home) short(s string) string { return strings.ReplaceAll(" "+s, " "+string(h)+"/", " ~/")[1:] }

func heading(name string) []line { return []line{nil, styled(name, strong)} }
