package tui

import (
	"fmt"
	"slices"

	"handoff-tui/internal/refusal"
	"handoff-tui/relay/land"
)

var (
	cancelHint     = hint{"esc", "cancel"}
	closeHint      = hint{"esc", "close"}
	backgroundHint = hint{"esc", "go on in the background"}
)

// checkingBox stands in for a dialog whose content is being fetched.
func checkingBox(title string) box {
	return box{title: title, body: []line{styled("checking…", muted)}, hints: []hint{cancelHint}}
}

// choice is one line of a menu.
func choice(current bool, key, label, detail string) line {
	pointer, labelStyle := spaces(2), plain
	if current {
		pointer, labelStyle = span{"▸ ", title}, strong
	}
	return line{pointer, {key + " ", title}, {label, labelStyle}, {"  " + detail, muted}}
}

func checkbox(ticked bool) string {
	if ticked {
		return "[x]"
	}
	return "[ ]"
}

// moveCursor applies an arrow key to a menu's cursor, and reports whether it was one.
func moveCursor(cursor *int, key string, choices int) bool {
	by := map[string]int{"down": 1, "j": 1, "up": -1, "k": -1}[key]
	if by == 0 || choices == 0 {
		return false
	}
	*cursor = max(min(*cursor+by, choices-1), 0)
	return true
}

// inputFoot is the foot of a dialog in which a line is being typed.
func inputFoot(label string, in *input, width int) []line {
	return []line{nil, append(styled(label, title), in.line(width-cells(label))...)}
}

func errorLines(err error, width int) []line {
	return hanging(styled("✕ ", danger), err.Error(), danger, width)
}

func refusalLines(refusals refusal.List, width int) []line {
	var lines []line
	for _, r := range refusals {
		lines = append(lines, errorLines(r, width)...)
	}
	return lines
}

func stepLines(steps []string, bulky []land.Bulky, width int) []line {
	var lines []line
	for i, step := range steps {
		lines = append(lines, hanging(styled(fmt.Sprint(i+1, ". "), accent), step, plain, width)...)
	}
	if len(bulky) > 0 {
		lines = append(lines, heading("Ignored files that are too bulky to keep")...)
	}
	for _, b := range bulky {
		lines = append(lines, styled(b.String(), warning))
	}
	return lines
}

func problemLines(refusals, warnings refusal.List, width int) []line {
	var lines []line
	for i, p := range slices.Concat(refusals, warnings) {
		label, cause := span{"✕ ", danger}, p.Cause
		if i >= len(refusals) {
			label = span{"! ", warning}
		}
		if p.Line > 0 {
			cause = fmt.Sprintf("line %d: %s", p.Line, cause)
		}
		lines = append(lines, hanging(line{label}, cause, label.style, width)...)
		lines = append(lines, hanging(styled("  → ", muted), p.Repair, muted, width)...)
	}
	return lines
}
