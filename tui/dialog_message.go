package tui

import tea "charm.land/bubbletea/v2"

// message is a text to read.
type message struct {
	title, text string
	style       style
}

// fail shows an error until it is dismissed.
func (m *model) fail(err error) {
	m.openBelow(&message{title: "That did not work", text: err.Error(), style: danger})
}

func (d *message) box(_ *model, width int) box {
	return box{title: d.title, body: paragraphs(d.text, d.style, width), hints: []hint{closeHint}}
}

func (d *message) key(m *model, key tea.KeyPressMsg) bool {
	if key.String() != "enter" {
		return false
	}
	m.close(d)
	return true
}

// confirmation asks before something is done.
type confirmation struct {
	title, text, verb string
	yes               func()
}

func (d *confirmation) box(_ *model, width int) box {
	return box{title: d.title, body: paragraphs(d.text, plain, width), hints: []hint{{"enter", d.verb}, cancelHint}}
}

func (d *confirmation) key(m *model, key tea.KeyPressMsg) bool {
	if key.String() != "enter" && key.String() != "y" {
		return false
	}
	m.close(d)
	d.yes()
	return true
}
