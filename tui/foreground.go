package tui

import (
	"fmt"
	"io"

	tea "charm.land/bubbletea/v2"
)

// foreground is work that takes over the terminal. The client connects it, so Bubble Tea's streams are not used.
type foreground func() error

func (f foreground) Run() error        { return f() }
func (foreground) SetStdin(io.Reader)  {}
func (foreground) SetStdout(io.Writer) {}
func (foreground) SetStderr(io.Writer) {}

// inForeground has Bubble Tea give up the terminal while work runs, and then calls done on the UI loop.
func (m *model) inForeground(work foreground, done func(error)) {
	m.command = m.exec(work, func(err error) tea.Msg {
		return update(func() { done(err) })
	})
}

// edit opens the user's editor, and calls saved if that ends well.
func (m *model) edit(path string, saved func()) {
	m.inForeground(func() error { return m.client.Edit(path) }, func(err error) {
		if err != nil {
			m.fail(fmt.Errorf("the editor failed (%w): set $EDITOR; the text is in %s", err, path))
			return
		}
		saved()
	})
}
