package plan

import (
	"strings"

	"handoff-tui/ansi"
)

// LineKind is the part that a line plays in a dry run or a report.
type LineKind int

// The kinds of line.
const (
	Body    LineKind = iota
	Heading          // names the lines below it
	Detail           // says more about the line above it
)

// Line is one line of a dry run or a report. Its text is safe to show, and includes its indent.
type Line struct {
	Kind LineKind
	Text string
}

// Lines is a dry run or a report.
type Lines []Line

// String gives the lines as plain text, each with a newline.
func (lines Lines) String() string {
	var b strings.Builder
	for _, l := range lines {
		b.WriteString(l.Text + "\n")
	}
	return b.String()
}

func (lines *Lines) add(kind LineKind, indent int, text string) {
	*lines = append(*lines, Line{kind, strings.Repeat(" ", indent) + text})
}

func (lines *Lines) addBlank() { lines.add(Body, 0, "") }

// addSection adds items under a heading. Without items it says ifEmpty, or is left out if that is "".
func (lines *Lines) addSection(heading string, items []string, ifEmpty string) {
	if len(items) == 0 {
		if ifEmpty == "" {
			return
		}
		items = []string{ifEmpty}
	}
	lines.addBlank()
	lines.add(Heading, 0, heading)
	for _, item := range items {
		rows := strings.Split(ansi.Sanitize(strings.TrimRight(item, "\n")), "\n")
		lines.add(Body, 2, rows[0])
		for _, row := range rows[1:] {
			lines.add(Detail, 4, row)
		}
	}
}
