package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"
)

// key gives a key to the top dialog, else to the prompt, else to the table of actions.
func (m *model) key(key tea.KeyPressMsg) {
	switch {
	case key.String() == "ctrl+c":
		m.quit()
	case key.String() == "alt+esc": // how two quick presses of esc are read when they arrive together
		m.key(tea.KeyPressMsg{Code: tea.KeyEscape})
		m.key(tea.KeyPressMsg{Code: tea.KeyEscape})
	case m.showsDialog():
		m.dialogKey(key)
	case m.reviews.draft != nil:
		m.commentKey(key)
	case m.prompt != nil:
		m.promptKey(key)
	default:
		m.dispatch(key.String())
	}
}

func (m *model) paste(msg tea.PasteMsg) {
	switch {
	case m.showsDialog():
		if d, ok := m.top().dialog.(paster); ok {
			d.paste(msg)
		}
	case m.reviews.draft != nil:
		m.typeComment(msg)
	case m.prompt != nil:
		m.prompt.update(msg)
		m.applyPrompt()
	}
}

func (m *model) openPrompt() {
	if m.zoomed {
		m.prompt = newInput("")
	} else {
		m.prompt = newInput(m.list().filter)
	}
}

func (m *model) promptKey(key tea.KeyPressMsg) {
	switch key.String() {
	case "enter":
		m.prompt = nil
	case "up", "down":
		m.dispatch(key.String())
	case "esc":
		m.prompt.set("")
		m.applyPrompt()
		m.prompt = nil
	default:
		m.prompt.update(key)
		m.applyPrompt()
	}
}

func (m *model) applyPrompt() {
	query := strings.ToLower(m.prompt.value())
	if m.zoomed {
		m.pane.search(query)
		return
	}
	m.list().filter = query
	m.fillTables()
}
