package ansi

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func requireSafe(t *testing.T, text string) {
	t.Helper()
	acts := func(r rune) bool {
		return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
	}
	if !utf8.ValidString(text) || strings.ContainsFunc(text, acts) {
		t.Fatalf("%q is not safe to show", text)
	}
}

var texts = []struct{ text, sanitized, line, revealed string }{
	{"한국어 👩‍💻", "한국어 👩‍💻", "한국어 👩‍💻", "한국어 👩‍💻"},
	{"\x1b[31mred\x1b[0m", "red", "red", `\x1b[31mred\x1b[0m`},
	{"a\u009b2Jb", "ab", "ab", `a\u009b2Jb`},
	{"\x1b]52;c;aGk=\acopied", "copied", "copied", `\x1b]52;c;aGk=\acopied`},
	{"\x1b]0;never ends", "0;never ends", "0;never ends", `\x1b]0;never ends`},
	{"\x1b\x1b[0m[2J", "[2J", "[2J", `\x1b\x1b[0m[2J`},
	{"rm -rf x\rls", "rm -rf x\nls", "rm -rf x ls", `rm -rf x\rls`},
	{"a\r\n\tb\u2028c", "a\n    b\nc", "a b c", "a\\r\n    b\\u2028c"},
	{"\u200ea\u2066b\u202ec", "abc", "abc", `\u200ea\u2066b\u202ec`},
	{"\U0001F6E0\ufe0f", "\U0001F6E0", "\U0001F6E0", "\U0001F6E0\\ufe0f"},
	{"a\x00\a\b\x7fb", "ab", "ab", `a\x00\a\b\x7fb`},
	{"a\x9bb", "a\ufffdb", "a\ufffdb", `a\ufffdb`},
}

func TestForeignTextIsMadeSafe(t *testing.T) {
	for _, c := range texts {
		got, want := [3]string{Sanitize(c.text), Line(c.text), Reveal(c.text)}, [3]string{c.sanitized, c.line, c.revealed}
		if got != want {
			t.Errorf("%q: Sanitize, Line and Reveal give %q, want %q", c.text, got, want)
		}
	}
}

func TestAWriterJoinsASequenceThatIsSplitBetweenWrites(t *testing.T) {
	var out strings.Builder
	w := NewWriter(&out)
	for _, b := range []byte("\x1b[31m한\x1b[0m\r\nlast") {
		if n, err := w.Write([]byte{b}); n != 1 || err != nil {
			t.Fatal(n, err)
		}
	}
	if out.String() != "한\n" {
		t.Errorf("before Flush: %q", &out)
	}
	if w.Flush(); out.String() != "한\nlast\n" {
		t.Errorf("after Flush: %q", &out)
	}
}

func TestAWriterDoesNotHoardAnEndlessLine(t *testing.T) {
	var out strings.Builder
	w := NewWriter(&out)
	const writes = 4
	for range writes {
		_, _ = w.Write([]byte(strings.Repeat("x", maxLine)))
	}
	if held := writes*maxLine - out.Len(); held > maxLine {
		t.Errorf("%d bytes are held back", held)
	}
}

func FuzzSanitize(f *testing.F) {
	for _, c := range texts {
		f.Add(c.text)
	}
	f.Add("\U000E0041 is a tag, which JSON spells as two units")
	f.Fuzz(func(t *testing.T, text string) {
		clean := Sanitize(text)
		for _, safe := range []string{clean, Line(text), Reveal(text)} {
			requireSafe(t, safe)
		}
		if Sanitize(clean) != clean || strings.Contains(Line(text), "\n") {
			t.Fatalf("%q is not settled by one pass", text)
		}
		encoded, _ := json.Marshal(text)
		escaped := EscapeJSON(string(encoded))
		requireSafe(t, escaped)
		var before, after string
		if json.Unmarshal(encoded, &before) != nil || json.Unmarshal([]byte(escaped), &after) != nil || before != after {
			t.Fatalf("%s and %s are different values", encoded, escaped)
		}
	})
}
