package markdown

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/util"

	"handoff-tui/ansi"
)

// longestLine is how many characters of a title or next action are kept.
const longestLine = 400

var inlineParser = sync.OnceValue(func() parser.Parser {
	return parser.New(
		parser.WithDefaultParsers(false),
		parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 100)),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 100),
			util.Prioritized(parser.NewLinkParser(), 200),
			util.Prioritized[parser.InlineParser](starsOnly{parser.NewEmphasisParser()}, 300),
		))
})

// starsOnly leaves underscores alone, which in a handoff are far more often part of a name such as __init__.py.
type starsOnly struct{ parser.InlineParser }

func (starsOnly) Trigger() []byte { return []byte{'*'} }

// Plain turns inline Markdown into one safe line.
func Plain(marked string) string {
	marked = marked[:min(len(marked), 8*longestLine)]
	marked = ansi.Line(strings.ReplaceAll(marked, "\n>", "\n")) // the later lines of a quote still have their mark
	if strings.ContainsAny(marked, "*`[\\") {
		marked = unmarked([]byte(marked))
		// Markdown does not close bold between punctuation and a letter, as Chinese and Japanese text has it.
		if strings.Count(marked, "**") > 1 && !strings.Contains(marked, "/**") && !strings.Contains(marked, "**/") {
			marked = strings.ReplaceAll(marked, "**", "")
		}
	}
	return Clip(ansi.Line(marked))
}

func unmarked(source []byte) string {
	var out strings.Builder
	_ = ast.Walk(inlineParser().Parse(source), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Text:
			out.WriteString(node.Value.Value(source))
		case *ast.CodeSpan:
			out.WriteString(node.Value.Value(source))
		}
		return ast.WalkContinue, nil
	})
	return out.String()
}

// Clip shortens a line to the length that is kept.
func Clip(line string) string {
	if utf8.RuneCountInString(line) > longestLine {
		return string([]rune(line)[:longestLine-1]) + "…"
	}
	return line
}

// Words reduces a heading or label to its lower-case words, without marks, emoji or leading numbers.
func Words(s string) string {
	var out strings.Builder
	out.Grow(min(len(s), 128))
	gap := false
	for i, r := range s {
		innerDigit := unicode.IsDigit(r) && out.Len() > 0
		switch {
		case i > 256:
			return out.String()
		case unicode.IsLetter(r) || innerDigit:
			if gap && out.Len() > 0 {
				out.WriteByte(' ')
			}
			out.WriteRune(unicode.ToLower(r))
			gap = false
		case r != '\'' && r != '’':
			gap = true
		}
	}
	return out.String()
}

// StartsWith reports whether a run of words opens with a phrase.
func StartsWith(name, phrase string) bool {
	rest, ok := strings.CutPrefix(name, phrase)
	return ok && (rest == "" || rest[0] == ' ')
}

// CutLabel splits "Label: value", "**Label:** value" and "**Label**: value". A bold line is a label with no value.
func CutLabel(line string) (label, value string, ok bool) {
	const longestLabel = 100
	head := line[:min(len(line), longestLabel)]
	if end := strings.IndexByte(head, '\n'); end >= 0 {
		head = head[:end]
	}
	colon, width := strings.IndexByte(head, ':'), 1
	if wide := strings.Index(head, "："); wide >= 0 && (colon < 0 || wide < colon) {
		colon, width = wide, len("：")
	}
	bold := len(line) > 4 && strings.HasPrefix(line, "**") && strings.Index(line[2:], "**") == len(line)-4
	if bold && head == line && colon < 0 {
		return line[2 : len(line)-2], "", !strings.HasSuffix(line, ".**")
	}
	if colon <= 0 || strings.HasPrefix(line[colon:], "://") {
		return "", "", false
	}
	label, value = line[:colon], line[colon+width:]
	if strings.Count(label, "**")%2 == 1 {
		value = strings.Replace(value, "**", "", 1)
	}
	if strings.Count(label, "`")%2 == 1 {
		return "", "", false
	}
	return strings.Trim(label, "*_` "), strings.TrimSpace(value), true
}

// IsPlaceholder reports whether a value is a template's gap.
func IsPlaceholder(value string) bool {
	value = strings.Trim(value, " \t`*_\"'")
	for _, pair := range []string{"<>", "[]", "{}"} {
		if n := len(value); n >= 2 && value[0] == pair[0] && value[n-1] == pair[1] && !strings.Contains(value, "</") {
			return strings.HasPrefix(value, "{{") || strings.IndexByte(value, pair[1]) == n-1
		}
	}
	if strings.HasPrefix(value, "${") || strings.HasPrefix(value, "$(") {
		return strings.HasSuffix(value, "}") || strings.HasSuffix(value, ")")
	}
	return len(value) < 20 && slices.Contains([]string{"", "...", "…", "?", "???", "todo", "tbd", "fixme", "xxx",
		"placeholder", "changeme", "fill in", "fill me in"}, strings.ToLower(value))
}

// IsBlank reports whether a value says nothing: it is a placeholder or a way to write "none".
func IsBlank(value string) bool {
	if IsPlaceholder(value) {
		return true
	}
	if len(value) > 40 {
		return false
	}
	switch Words(value) {
	case "":
		return !strings.ContainsAny(value, "0123456789")
	case "none", "null", "nil", "n a", "nothing", "none yet", "none needed", "no",
		"无", "暂无", "なし", "特になし", "없음", "нет", "nenhum", "ninguno", "aucun", "keine":
		return true
	}
	return false
}

// FirstValue is the backticked span that opens a text, or else its first word.
func FirstValue(s string) string {
	s = strings.TrimLeft(s, "* \t")
	if rest, ok := strings.CutPrefix(s, "`"); ok {
		span, _, _ := strings.Cut(rest, "`")
		return span
	}
	if end := strings.IndexFunc(s, unicode.IsSpace); end >= 0 {
		s = s[:end]
	}
	return strings.TrimRight(s, "*.,;")
}

// CutReason separates a value from the reason given for it.
func CutReason(text string) (value, reason string) {
	for _, separator := range []string{" — ", " – ", " -- ", " - "} {
		if value, reason, ok := strings.Cut(text, separator); ok {
			return value, reason
		}
	}
	return text, ""
}

// Statement is a text as one plain line, or "" if it says nothing.
func Statement(marked string) string {
	if IsBlank(marked) {
		return ""
	}
	return Plain(marked)
}
