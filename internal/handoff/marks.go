package handoff

import (
	"slices"
	"strings"
	"unicode"
)

func introducesStep(label string) bool {
	name := words(label)
	return name != "" && startWords.opening(name) == len(name) || len(name) < 32 && rank(name) >= nextRank
}

func isOrnament(r rune) bool {
	return r == ' ' || r == '•' || r == '→' || r > 0x2000 && unicode.Is(unicode.So, r)
}

func isNumber(word string) bool {
	digits := strings.TrimRight(word, ".)")
	return digits != word && digits != "" && strings.Trim(digits, "0123456789.") == ""
}

func isNumbered(marked string) bool {
	word, _, _ := strings.Cut(strings.TrimLeftFunc(strings.TrimLeft(marked, "*"), isOrnament), " ")
	return isNumber(word)
}

// isGroup reports whether a heading only sorts steps, as "High priority (before the release)" does.
func isGroup(text string) bool {
	text, _, _ = strings.Cut(text, "(")
	text, _, _ = strings.Cut(text, "（")
	if lead, _ := cutReason(text); strings.Contains(words(lead), " priorit") {
		text = lead
	}
	name := words(text)
	for word := range strings.FieldsSeq(name) {
		if !groupWords.opens(word) && strings.Trim(word, "0123456789") != "" {
			return false
		}
	}
	return name != ""
}

// isDone reports whether a step is ticked, struck out or marked as finished.
func isDone(marked string) bool {
	line, _, _ := strings.Cut(marked, "\n")
	bare := strings.TrimLeft(line, "*0123456789.) ")
	for _, mark := range []string{"[x]", "[X]", "~~", "✅", "✓", "✔", "☑", "DONE", "[DONE]"} {
		if strings.HasPrefix(bare, mark) {
			return true
		}
	}
	end := strings.TrimRight(line, "*.)] \ufe0f")
	if slices.ContainsFunc([]string{"✅", "✓", "✔", "— DONE", "- DONE", "(DONE", "(done", "— done", "— COMPLETE", "(COMPLETE", "(COMPLETED"},
		func(mark string) bool { return strings.HasSuffix(end, mark) }) {
		return true
	}
	label, _, ok := cutLabel(line)
	name := words(label)
	return ok && doneWords.opens(name) && !imperatives.opens(name)
}

func statement(text string) string {
	if isBlank(text) {
		return ""
	}
	return plain(text)
}

func saysNothing(text string) bool { return isBlank(text) || nothingWords.opens(words(text)) }

// turns reports whether a "nothing" goes on to name some work after all: "Nothing blocks. Next, tag the release."
func turns(text string) bool {
	name := words(text)
	return slices.ContainsFunc([]string{" blocking", " blocks", " blocker", " except ", " next step is ", " but "}, func(word string) bool {
		return strings.Contains(name, word)
	})
}

// isRemark reports whether a line is about a step, as "Status: blocked" and "Effort: 2 hours" are.
func isRemark(marked string) bool {
	label, value, ok := cutLabel(marked)
	name := words(label)
	return ok && name != "" && remarkWords.opening(name) == len(name) && !imperatives.opens(words(value))
}

// instructs reports whether a step tells its reader to do something. Only English can be told, so other scripts pass.
func instructs(step string) bool {
	_, value, _ := cutLabel(step)
	return imperatives.in(words(step[:min(len(step), 32)])) || imperatives.opens(words(value)) ||
		strings.ContainsFunc(step, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) })
}
