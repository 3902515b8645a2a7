package tui

import (
	"strings"

	"charm.land/bubbles/v2/textarea"
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
)

// Bubbles does the editing. The drawing is ours, so that typed text passes through clean like any other.

// input is one line of editable text.
type input struct{ model textinput.Model }

func newInput(value string) *input {
	in := &input{textinput.New()}
	in.model.Focus()
	in.set(value)
	return in
}

func (in *input) set(value string)   { in.model.SetValue(value) }
func (in *input) value() string      { return in.model.Value() }
func (in *input) update(msg tea.Msg) { in.model, _ = in.model.Update(msg) }

// line shows the part around the cursor.
func (in *input) line(width int) line {
	runes := []rune(in.value())
	l := withCursor(runes, in.model.Position())
	_, visible := l.split(max(cells(string(runes[:in.model.Position()]))+2-width, 0))
	return visible
}

func withCursor(runes []rune, at int) line {
	if at >= len(runes) {
		return line{{string(runes), plain}, {"▏", title}}
	}
	return line{{string(runes[:at]), plain}, {string(runes[at]), badge}, {string(runes[at+1:]), plain}}
}

// editor is several lines of editable text.
type editor struct{ model textarea.Model }

func newEditor() *editor {
	e := &editor{textarea.New()}
	e.model.MaxHeight, e.model.CharLimit = 0, 0
	e.model.KeyMap.InsertNewline.SetKeys("ctrl+j", "alt+enter", "shift+enter")
	e.model.Focus()
	return e
}

func (e *editor) value() string { return e.model.Value() }

func (e *editor) update(msg tea.Msg) {
	if pasted, ok := msg.(tea.PasteMsg); ok { // Bubbles would make two line breaks of each CRLF
		msg = tea.PasteMsg{Content: strings.ReplaceAll(pasted.Content, "\r\n", "\n")}
	}
	e.model, _ = e.model.Update(msg)
}

// lines shows the rows up to the cursor's, and those after it while there is room.
func (e *editor) lines(width, height int) []line {
	var lines []line
	last := 0
	for i, row := range strings.Split(e.value(), "\n") {
		l := styled(row, plain)
		if i == e.model.Line() {
			l = withCursor([]rune(row), e.model.Column())
		}
		lines = append(lines, l.wrap(width, 0)...)
		if i == e.model.Line() {
			last = len(lines)
		}
	}
	first := max(last-height, 0)
	return lines[first:min(first+height, len(lines))]
}
