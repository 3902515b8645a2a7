package handoff

import (
	"strings"
	"unicode"

	"handoff-tui/ansi"
	"handoff-tui/internal/handoff/markdown"
	"handoff-tui/internal/secret"
)

// Typed is the format of a task that the user has typed. No file has it.
const Typed Format = "typed"

// FromTask makes a handoff, with no path, of a typed task. Whatever the text looks like, it declares nothing but a
// scope, and the checks of notes are not made.
func FromTask(task string) Handoff {
	h := Handoff{Format: Typed, Title: "a typed task"}
	text := Decode([]byte(task))
	switch {
	case len(task) > MaxSize:
		h.Refuse(0, "the task is larger than 1 MiB", "shorten it, and point to long logs by their path")
	case strings.IndexByte(text, 0) >= 0:
		h.Refuse(0, "the task is binary, not text", "give it as UTF-8 text")
	case strings.TrimSpace(ansi.Sanitize(text)) == "":
		h.Refuse(0, "the task is empty", "say what the successor is to do")
	}
	if len(h.Refusals) > 0 {
		return h
	}
	h.Text = strings.TrimRight(text, " \t\n") + "\n"
	h.Digest = digest(string(Typed) + "\n" + text) // it differs from that of a file with the same text
	h.Title = markdown.Clip(firstWords(secret.Mask(text)))
	h.NextAction = h.Title
	if scope := parseDocument(text).scope(); scope.Checked() {
		h.Scope = scope
	}
	for _, line := range secretLines(text) {
		h.Warn(line, "this line looks as if it holds a secret, which the successor gets masked",
			"say where the secret is kept instead")
	}
	return h
}

// firstWords is the first line that has a letter or a digit, or the whole text as one line if none has.
func firstWords(text string) string {
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	for line := range strings.Lines(text) {
		if line = ansi.Line(line); strings.ContainsFunc(line, inWord) {
			return line
		}
	}
	return ansi.Line(text)
}
