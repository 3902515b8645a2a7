package tui

import tea "charm.land/bubbletea/v2"

// quitDialog names the tasks that quitting waits for. While it is open, the dashboard ends with the last of them.
type quitDialog struct {
	failed []*task // since it was opened
}

// quit ends the dashboard once no task runs. Asked a second time, it does not wait.
func (m *model) quit() {
	if len(m.tasks) == 0 || m.quitDialog() != nil {
		m.command = tea.Quit
		return
	}
	m.open(&quitDialog{})
}

// quitDialog is nil unless the dashboard is waiting to quit.
func (m *model) quitDialog() *quitDialog {
	for _, f := range m.dialogs {
		if d, ok := f.dialog.(*quitDialog); ok {
			return d
		}
	}
	return nil
}

func (*quitDialog) box(m *model, width int) box {
	b := box{title: "Quitting", hints: []hint{{"x", "interrupt and quit now"}, {"esc", "stay"}}}
	b.add(paragraphs("Wait, and the dashboard quits when this has finished:", plain, width)...)
	b.addBlank()
	for _, t := range m.tasks {
		b.add(hanging(styled("… ", info), t.name, strong, width)...)
		if t.advice != "" {
			b.add(hanging(line{spaces(2)}, t.advice, muted, width)...)
		}
	}
	return b
}

func (*quitDialog) key(m *model, key tea.KeyPressMsg) bool {
	switch key.String() {
	case "x":
		m.quit()
	case "q": // it would close the dialog, and one who presses q twice does not mean to stay
	default:
		return false
	}
	return true
}
