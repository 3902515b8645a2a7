// Package secret finds credentials in text, so that they stay out of whatever is stored, quoted or sent.
//
// It knows a credential by its issuer's prefix, by the name that it is assigned to, by its place in a URL, a command,
// a header or a table, or as a private key. It scans words by hand, since a regular expression for the same is many
// times slower.
package secret

import (
	"slices"
	"strings"
)

// Placeholder stands where a credential was.
const Placeholder = "[masked]"

// Mask replaces each credential in a text, also one whose end was cut off with an ellipsis.
func Mask(text string) string {
	return replace(text, func(string) string { return Placeholder })
}

// MaskKeepingLines is Mask for a text whose line numbers have to stay as they are.
func MaskKeepingLines(text string) string {
	return replace(text, func(credential string) string {
		return Placeholder + strings.Repeat("\n", strings.Count(credential, "\n"))
	})
}

func replace(text string, with func(credential string) string) string {
	var masked strings.Builder
	done := 0
	for s, ok := next(text, 0); ok; s, ok = next(text, s.end) {
		masked.WriteString(text[done:s.start])
		masked.WriteString(with(text[s.start:s.end]))
		done = s.end
	}
	if done == 0 {
		return text
	}
	masked.WriteString(text[done:])
	return masked.String()
}

// Lines lists the numbers of the first lines, up to a limit, on which a credential starts.
func Lines(text string, limit int) []int {
	var lines []int
	line, counted := 1, 0
	for s, ok := next(text, 0); ok && len(lines) < limit; s, ok = next(text, s.end) {
		line += strings.Count(text[counted:s.start], "\n")
		counted = s.start
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

type span struct{ start, end int }

// next finds the first credential at or after an offset.
func next(text string, from int) (span, bool) {
	for start := from; start < len(text); {
		end := skip(text, start, isWordByte)
		if end == start {
			start++
			continue
		}
		word := span{start, end}
		start = end
		if isProse(text, word) {
			continue
		}
		for _, find := range finders {
			if found, ok := find(text, word); ok {
				return found, true
			}
		}
	}
	return span{}, false
}

// isProse reports whether a word can neither be a credential nor lead to one, which spares the finders most words.
func isProse(text string, word span) bool {
	letters := text[word.start:word.end]
	isFlagOrHeader := letters[0] == '-' || strings.HasSuffix(letters, "BEGIN")
	if len(letters) >= shortestKey || isFlagOrHeader || letters == "ya29" || isCut(text, word.end) {
		return false
	}
	separator := text[word.end:skip(text, word.end, isSeparator)]
	return !assigns(separator) && !namesScheme(text[:word.end]) && !opensCell(text, word)
}

// finders each look for one kind of credential, in a word of the text or just after it.
var finders = [...]func(text string, word span) (span, bool){
	issuedKey, urlPassword, webhook, commandArgument, cookieHeader, namedValue, tableCell, privateKey,
}

// skip gives the offset of the first byte from start on that does not belong.
func skip(text string, start int, belongs func(byte) bool) int {
	for start < len(text) && belongs(text[start]) {
		start++
	}
	return start
}

func isDigit(b byte) bool        { return '0' <= b && b <= '9' }
func isUpper(b byte) bool        { return 'A' <= b && b <= 'Z' }
func isLower(b byte) bool        { return 'a' <= b && b <= 'z' }
func isVisible(b byte) bool      { return ' ' < b && b <= '~' }
func isAlphanumeric(b byte) bool { return isLower(b) || isUpper(b) || isDigit(b) }
func isWordByte(b byte) bool     { return isAlphanumeric(b) || b == '_' || b == '-' }

// isSeparator reports whether a byte may stand between a name and its value.
func isSeparator(b byte) bool {
	switch b {
	case ' ', '\t', '"', '\'', '`', '*', ':', '=', '\\':
		return true
	}
	return false
}

func holds(text string, kind func(byte) bool) bool {
	return skip(text, 0, func(b byte) bool { return !kind(b) }) < len(text)
}

// isCut reports whether the text was shortened at an offset.
func isCut(text string, at int) bool {
	return strings.HasPrefix(text[at:], "…") || strings.HasPrefix(text[at:], "...")
}
