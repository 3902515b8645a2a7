package standin

import (
	"cmp"
	"fmt"
)

// menu is a dialog with one list of choices.
type menu struct {
	heading    func(width int) []string
	choices    []choice
	footer     string
	indent     string
	unnumbered bool

	cursor   int
	amending bool // Tab has made the choice "No" take a reason
	typed    string
}

type choice struct {
	label     string
	note      string // a line below the label
	takesText bool   // what is typed replaces the label, and is the message of a denial
	decision  decision
}

const noLabel = "No"

func (m *menu) typing() bool { return m.amending || m.choices[m.cursor].takesText }

func (m *menu) press(k key) *decision {
	switch number := k.digit(); {
	case k.name == keyUp, k.name == keyDown:
		m.cursor = moveCursor(m.cursor, len(m.choices), k)
		m.amending = false
	case k.name == keyTab:
		m.amending = !m.amending && m.choices[m.cursor].label == noLabel
	case k.name == keyEnter && m.typing():
		return &decision{message: feedback(m.typed)}
	case k.name == keyEnter:
		return &m.choices[m.cursor].decision
	case m.typing():
		m.typed = k.edit(m.typed)
	case !m.unnumbered && 1 <= number && number <= len(m.choices):
		m.cursor = number - 1
		if !m.typing() {
			return &m.choices[m.cursor].decision
		}
	}
	return nil
}

// feedback is what the model is told of a reason that the user typed.
func feedback(reason string) string {
	if reason == "" {
		return ""
	}
	return rejection + " To tell you how to proceed, the user said:\n" + reason
}

func (m *menu) render(width int) []string {
	lines := m.heading(width)
	for i, c := range m.choices {
		label := c.label
		switch {
		case m.amending && i == m.cursor:
			label += ", " + m.typed
		case c.takesText:
			label = cmp.Or(m.typed, label)
		}
		if !m.unnumbered {
			label = fmt.Sprintf("%d. %s", i+1, label)
		}
		lines = append(lines, listRow(m.indent, i == m.cursor, label))
		if c.note != "" {
			lines = append(lines, dim(m.indent+"     "+c.note))
		}
	}
	footer := m.footer
	if m.amending {
		footer = cancelHint
	}
	return append(lines, "", dim(m.indent+footer))
}
