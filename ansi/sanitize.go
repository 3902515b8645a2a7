package ansi

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"
)

const tab = "    "

// sequences matches control sequences, and string sequences up to their terminator. One without a terminator loses
// only its introducer, so it cannot hide the text after it.
var sequences = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(
		`(?:\x1b\[|\x{9b})[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]`,
	)
})

// Sanitize makes any text safe, and keeps its lines.
func Sanitize(text string) string { return sanitize(text, false) }

func sanitize(text string, keepSelectors bool) string {
	if !strings.ContainsFunc(text, unsafe) {
		return text
	}
	if strings.ContainsAny(text, "\x1b\u009b") {
		text = sequences().ReplaceAllString(text, "")
	}
	var clean strings.Builder
	for i, r := range text {
		switch {
		case r == '\t':
			clean.WriteString(tab)
		case r == '\r' && !strings.HasPrefix(text[i+1:], "\n"), r == '\u2028', r == '\u2029':
			clean.WriteByte('\n')
		case r == unicode.ReplacementChar || !unsafe(r), keepSelectors && r == '\ufe0f':
			clean.WriteRune(r)
		}
	}
	return clean.String()
}

// Line makes any text safe and puts it on one line.
func Line(text string) string {
	return strings.Join(strings.Fields(Sanitize(text)), " ")
}

// Reveal is Sanitize for text that someone is asked to approve: what would be dropped is spelled out instead.
func Reveal(text string) string {
	var shown strings.Builder
	for _, r := range text {
		if r != '\t' && unsafe(r) {
			shown.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			shown.WriteRune(r)
		}
	}
	return Sanitize(shown.String())
}

func unsafe(r rune) bool {
	if r < 0x7f {
		return r < ' ' && r != '\n'
	}
	switch r {
	case '\u200c', '\u200d': // scripts and emoji need the joiners
		return false
	case '\ufe0f', '\ufe0e': // terminals disagree on how wide these make a character
		return true
	}
	return r == unicode.ReplacementChar || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp)
}

// EscapeJSON spells out the characters that JSON allows raw and a terminal would act on. The value stays the same.
func EscapeJSON(encoded string) string {
	if !strings.ContainsFunc(encoded, unsafe) {
		return encoded
	}
	var escaped strings.Builder
	for _, r := range encoded {
		if !unsafe(r) {
			escaped.WriteRune(r)
			continue
		}
		for _, unit := range utf16.Encode([]rune{r}) {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		}
	}
	return escaped.String()
}
