package guess

import (
	"regexp"
	"strings"
	"sync"

	"handoff-tui/internal/handoff/markdown"
)

func introducesStep(label string) bool {
	name := markdown.Words(label)
	namesNext := len(name) < 32 && rank(name) >= nextRank
	return namesNext || startWords.is(name)
}

func isNumbered(marked string) bool {
	word, _, _ := strings.Cut(strings.TrimLeftFunc(strings.TrimLeft(marked, "*"), markdown.IsOrnament), " ")
	digits := strings.TrimRight(word, ".)")
	return digits != word && digits != "" && strings.Trim(digits, "0123456789.") == ""
}

// isGroup reports whether a heading only sorts steps, as "High priority (before the release)" does.
func isGroup(text string) bool {
	text, _, _ = strings.Cut(strings.ReplaceAll(text, "（", "("), "(")
	if opening, _ := markdown.CutReason(text); strings.Contains(markdown.Words(opening), " priorit") {
		text = opening
	}
	name := markdown.Words(text)
	for word := range strings.FieldsSeq(name) {
		if !groupWords.opens(word) && strings.Trim(word, "0123456789") != "" {
			return false
		}
	}
	return name != ""
}

var doneMark = sync.OnceValue(func() *regexp.Regexp {
	const opening = `^[*\d.) ]*(\[[xX]\]|~~|[✅✓✔☑]|\[?DONE)`
	const closing = `([✅✓✔]|[—(-] ?(DONE|done|COMPLETED?|RESOLVED|FIXED))[*.)\] \x{fe0f}]*$`
	return regexp.MustCompile(opening + "|" + closing)
})

// IsDone reports whether a step is ticked, struck out or marked as finished.
func IsDone(marked string) bool {
	line, _, _ := strings.Cut(marked[:min(len(marked), 1000)], "\n")
	label, _, _ := markdown.CutLabel(line)
	labelledDone := doneWords.opens(markdown.Words(label)) && !isImperative(label)
	return labelledDone || doneMark().MatchString(line)
}

// withdrawsDocument reports whether a block is a notice such as "Superseded by the plan."
func withdrawsDocument(b markdown.Block) bool {
	return b.Kind == markdown.Prose && noticeWords.opens(markdown.Words(b.Text))
}

// isNoStep reports whether a line is finished, or is a remark such as "Status: blocked".
func isNoStep(marked string) bool {
	label, _, _ := markdown.CutLabel(marked)
	return remarkWords.is(markdown.Words(label)) || IsDone(marked)
}

// isReading reports whether a step only names something to read.
func isReading(step string) bool {
	name := markdown.Words(step)
	_, then, _ := strings.Cut(strings.ReplaceAll(name, " then ", " and "), " and ")
	return readingWords.opens(name) && !isImperative(then)
}

// isOption reports whether a step is one of several to choose from, or only something that could be done.
func isOption(step string) bool {
	name := markdown.Words(step[:min(len(step), 80)])
	return optionWords.opens(name) || choiceWords.in(name) || hedgeWords.opens(name)
}

// reportsState reports whether a text opens with a sentence such as "Phase 2 is complete."
func reportsState(text string) bool {
	sentence, _, _ := strings.Cut(text, ". ")
	name := markdown.Words(sentence)
	return stateWords.in(name) && !instructs(sentence) && !namesWork.in(name) && !strings.ContainsAny(sentence, ";—→")
}

// SaysNothing reports whether a text is blank, or opens with "None" or the like.
func SaysNothing(text string) bool {
	return markdown.IsBlank(text) || nothingWords.opens(markdown.Words(text))
}

// endsWork reports whether a text says that nothing is left. "Nothing blocks the release" does not.
func endsWork(text string) bool {
	name := markdown.Words(text)
	return SaysNothing(text) && !markdown.IsPlaceholder(text) && !namesWork.in(name[nothingWords.opening(name):])
}

func isImperative(text string) bool { return imperatives.opens(markdown.Words(text)) }

// instructs reports whether a step tells its reader to do something, which can be told only in English.
func instructs(step string) bool {
	_, value, _ := markdown.CutLabel(step)
	return isImperative(step) || isImperative(value)
}
