package claude

import (
	"slices"
	"strings"

	"handoff-tui/ansi"
)

// View is a session's screen. It guards keystrokes and never decides a verdict: where the CLI's layout has changed,
// nothing is typed.
type View ansi.Screen

const pointer = "❯"

// pointed is the line that the keyboard acts on, the last with the pointer, and what follows the pointer.
func (v View) pointed() (int, string) {
	for i, line := range slices.Backward(v.Lines) {
		if rest, ok := strings.CutPrefix(strings.TrimSpace(line), pointer); ok {
			return i, strings.TrimSpace(rest)
		}
	}
	return -1, ""
}

func isRule(line string) bool { return strings.HasPrefix(line, "───") }

// HasInput reports whether the keyboard is in the input box, which lies between two rules.
func (v View) HasInput() bool {
	i, _ := v.pointed()
	return i > 0 && isRule(v.Lines[i-1]) && slices.ContainsFunc(v.Lines[i:], isRule)
}

// Draft reports whether the input box holds text. The hint that an empty box may show leaves the cursor at its start.
func (v View) Draft() bool {
	i, text := v.pointed()
	atStart := v.Row == i && v.Col <= 2
	return v.HasInput() && (text != "" && !atStart || !isRule(v.Lines[i+1]))
}

// Dialog reports whether the keyboard is on a numbered choice.
func (v View) Dialog() bool {
	_, text := v.pointed()
	number, _, found := strings.Cut(text, ". ")
	return found && number != "" && strings.Trim(number, "0123456789") == "" && !v.HasInput()
}

// Offers reports whether a dialog has exactly this line among its choices, such as "1. Yes".
func (v View) Offers(choice string) bool {
	return v.Dialog() && slices.ContainsFunc(v.dialog(), func(line string) bool {
		return strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(line), pointer)) == choice
	})
}

// Asks reports whether a dialog shows this question, however it is wrapped.
func (v View) Asks(question string) bool {
	squeeze := strings.NewReplacer(" ", "", "│", "", "`", "", "*", "")
	return v.Dialog() && strings.Contains(squeeze.Replace(strings.Join(v.dialog(), "")), squeeze.Replace(question))
}

// dialog is the lines from the rule above the pointer on, without the conversation.
func (v View) dialog() []string {
	i, _ := v.pointed()
	for i > 0 && !isRule(v.Lines[i]) {
		i--
	}
	return v.Lines[max(i, 0):]
}
