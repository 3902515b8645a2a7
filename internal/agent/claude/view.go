package claude

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	xansi "github.com/charmbracelet/x/ansi"
)

// View is a session's screen. It guards keystrokes and never decides a verdict: where the CLI's layout has changed,
// nothing is typed.
type View struct {
	Lines  []string
	bright func() []string // the same lines without their faint text
}

// newView reads a screen from styled output, which draw turns into plain lines.
func newView(styled []byte, draw func([]byte) []string) View {
	return View{withoutPanel(draw(styled)), func() []string { return withoutPanel(draw(blankFaint(styled))) }}
}

// withoutPanel cuts off the panel of changes that a wide screen has on its right. The last rule ends at its border.
func withoutPanel(lines []string) []string {
	for _, line := range slices.Backward(lines) {
		if !isRule(line) {
			continue
		}
		rule, _, hasPanel := strings.Cut(line, "│")
		if !hasPanel {
			break
		}
		width, left := xansi.StringWidth(rule), make([]string, len(lines))
		for i := range lines {
			left[i] = strings.TrimRight(xansi.Truncate(lines[i], width, ""), " ")
		}
		return left
	}
	return lines
}

// blankFaint turns faint text into spaces of the same width, and leaves every sequence as it is.
func blankFaint(styled []byte) []byte {
	out, faint := make([]byte, 0, len(styled)), false
	for len(styled) > 0 {
		piece, width, size, _ := xansi.DecodeSequence(styled, xansi.NormalState, nil)
		if codes, ok := bytes.CutPrefix(piece, []byte("\x1b[")); ok && bytes.HasSuffix(codes, []byte("m")) {
			faint = faintAfter(faint, strings.Split(string(codes[:len(codes)-1]), ";"))
		} else if faint && width > 0 {
			piece = bytes.Repeat([]byte(" "), width)
		}
		out, styled = append(out, piece...), styled[max(size, 1):]
	}
	return out
}

func faintAfter(faint bool, codes []string) bool {
	for i := 0; i < len(codes); i++ {
		switch codes[i] {
		case "", "0", "2", "22":
			faint = codes[i] == "2"
		case "38", "48", "58": // a colour, whose numbers are not attributes
			if i += 2; i <= len(codes) && codes[i-1] == "2" {
				i += 2
			}
		}
	}
	return faint
}

const pointer = "❯"

// A rule begins in the first column, so no line of a draft or of the conversation is taken for one.
func isRule(line string) bool {
	return strings.HasPrefix(strings.TrimLeft(line, "╭╰"), "───")
}

func isDashed(line string) bool { return strings.HasPrefix(line, "╌╌╌") }

// Framed reports whether the screen has the rules that the CLI draws around its input box and above every dialog.
func (v View) Framed() bool { return slices.ContainsFunc(v.Lines, isRule) }

// Box gives the lines of the input box, which lies between the last two rules. The range is empty when there is none.
func (v View) Box() (start, end int) {
	for i, line := range slices.Backward(v.Lines) {
		switch {
		case !isRule(line):
		case end == 0:
			end = i
		case !strings.HasPrefix(v.Lines[i+1], pointer) && !strings.HasPrefix(v.Lines[i+1], ">"):
			return 0, 0
		case isChoice(v.Lines[i+1]) && strings.Contains(strings.Join(v.Lines[i:end], ""), "Esc to cancel"):
			return 0, 0 // a question keeps its last option between two rules
		default:
			return i + 1, end
		}
	}
	return 0, 0
}

// HasInput reports whether the keyboard is in the input box.
func (v View) HasInput() bool {
	_, end := v.Box()
	return end > 0
}

// Draft reports whether the input box holds text. The hint that an empty box may show is faint.
func (v View) Draft() bool {
	start, end := v.Box()
	if end-start != 1 {
		return end > 0
	}
	typed := func(lines []string) string { return squeeze(strings.TrimLeft(lines[start], pointer+">")) }
	if typed(v.Lines) == "" {
		return false
	}
	// The cursor brightens the first character of a hint, and a hint may also follow a command that has been begun.
	bright := v.bright()
	return start >= len(bright) || typed(bright) == typed(v.Lines) || utf8.RuneCountInString(typed(bright)) > 1
}

// DraftIs reports whether the input box holds exactly this text, however its lines are wrapped.
func (v View) DraftIs(text string) bool {
	start, end := v.Box()
	return v.Draft() && strings.TrimLeft(squeeze(v.Lines[start:end]...), pointer+">") == squeeze(text)
}

// isChoice reports whether a line is a numbered choice with the pointer on it.
func isChoice(line string) bool {
	text, pointed := strings.CutPrefix(strings.TrimSpace(line), pointer)
	number, _, found := strings.Cut(strings.TrimSpace(text), ". ")
	return pointed && found && number != "" && strings.Trim(number, "0123456789") == ""
}

// dialog is the lines from the rule above the pointer on, without the conversation; nil when no choice is open.
func (v View) dialog() []string {
	for i, line := range slices.Backward(v.Lines) {
		if !strings.HasPrefix(strings.TrimSpace(line), pointer) {
			continue
		}
		if !isChoice(line) || v.HasInput() {
			break
		}
		for i > 0 && !isRule(v.Lines[i]) {
			i--
		}
		return v.Lines[i:]
	}
	return nil
}

// Dialog reports whether the keyboard is on a numbered choice.
func (v View) Dialog() bool { return v.dialog() != nil }

func (v View) takesKeys() bool { return v.Dialog() || v.HasInput() }

// choice is a numbered line of a dialog, with the lines that continue it.
type choice struct{ key, label string }

func (v View) choices() []choice {
	const continuation = "      "
	var choices []choice
	for _, line := range v.dialog() {
		key, label, numbered := strings.Cut(strings.Trim(line, " "+pointer), ". ")
		switch {
		case numbered && key == "1": // what came before was the call, or a list in a plan
			choices = []choice{{key, label}}
		case numbered && key == strconv.Itoa(len(choices)+1):
			choices = append(choices, choice{key, label})
		case len(choices) > 0 && strings.HasPrefix(line, continuation):
			choices[len(choices)-1].label += " " + strings.TrimSpace(line)
		}
	}
	return choices
}

const tick = "[✔]"

// ticked lists the numbers of the choices that have a tick.
func (v View) ticked() []int {
	var numbers []int
	for i, c := range v.choices() {
		if strings.HasPrefix(c.label, tick) {
			numbers = append(numbers, i+1)
		}
	}
	return numbers
}

// Key is the number of the dialog's choice that has this label, however it is wrapped, or "".
func (v View) Key(label string) string {
	for _, c := range v.choices() {
		if squeeze(c.label) == squeeze(label) {
			return c.key
		}
	}
	return ""
}

// PointsAt reports whether the keyboard is in a dialog, on a line that starts with this text.
func (v View) PointsAt(start string) bool {
	for _, line := range slices.Backward(v.Lines) {
		if text, pointed := strings.CutPrefix(strings.TrimSpace(line), pointer); pointed {
			return !v.HasInput() && strings.HasPrefix(squeeze(text), squeeze(start))
		}
	}
	return false
}

// squeeze removes all that wrapping adds to a text.
func squeeze(lines ...string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '│' {
			return -1
		}
		return r
	}, strings.Join(lines, ""))
}

// Asks reports whether a dialog shows this question, however it is wrapped.
func (v View) Asks(question string) bool {
	unmark := strings.NewReplacer("`", "", "*", "")
	return v.Dialog() && strings.Contains(unmark.Replace(squeeze(v.dialog()...)), unmark.Replace(squeeze(question)))
}
