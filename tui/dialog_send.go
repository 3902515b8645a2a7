package tui

import (
	"context"
	"path/filepath"

	tea "charm.land/bubbletea/v2"

	"handoff-tui/relay/send"
)

// sendDialog picks where a handoff goes.
type sendDialog struct {
	path, title string
	fetcher     fetcher
	targets     []sendTarget
	cursor      int
	file        *input // while a path is typed
}

// sendTarget is one line of the menu.
type sendTarget struct {
	to                  string // as `send --to` takes it
	kind, label, detail string
}

const toFile = "file:"

func (m *model) openSend() {
	l := m.handoffs.row()
	d := &sendDialog{path: l.Path, title: l.Title, targets: []sendTarget{
		{to: "clipboard", kind: "copy", label: "to the clipboard"},
		{to: toFile, kind: "file", label: "at a path that you type"},
	}}
	for _, r := range m.snapshot.Rows {
		if r.Live() {
			detail := identify(r) + " · " + verdictStyles[r.Verdict].word
			d.targets = append(d.targets, sendTarget{"session:" + r.ID, "session", r.Name, detail})
		}
	}
	m.open(d)
	fetchValue(m, &d.fetcher, m.client.TmuxPanes, func(panes []send.Pane) {
		for _, p := range panes { // at the end, so that nothing moves under the cursor
			d.targets = append(d.targets, sendTarget{"tmux:" + p.ID, "tmux", p.Address, p.Command + " in " + p.Dir})
		}
	})
}

func (d *sendDialog) box(_ *model, width int) box {
	b := box{title: "Send " + d.title, focus: d.cursor + 1}
	for i, t := range d.targets {
		b.add(choice(i == d.cursor, padded(t.kind, len("session")), t.label, t.detail))
	}
	b.hints = []hint{{"enter", "send"}, {"↑↓", "choose"}, cancelHint}
	if d.file != nil {
		b.foot = inputFoot("path: ", d.file, width)
		b.hints = []hint{{"enter", "write"}, {"esc", "back"}}
	}
	return b
}

func (d *sendDialog) paste(msg tea.PasteMsg) {
	if d.file != nil {
		d.file.update(msg)
	}
}

func (d *sendDialog) key(m *model, key tea.KeyPressMsg) bool {
	to := d.targets[d.cursor].to
	switch {
	case d.file != nil:
		d.fileKey(m, key)
	case key.String() != "enter":
		return moveCursor(&d.cursor, key.String(), len(d.targets))
	case to == toFile:
		d.file = newInput("")
	default:
		d.send(m, to)
	}
	return true
}

func (d *sendDialog) fileKey(m *model, key tea.KeyPressMsg) {
	switch key.String() {
	case "enter":
		d.send(m, toFile+m.cfg.Absolute(d.file.value()))
	case "esc":
		d.file = nil
	default:
		d.file.update(key)
	}
}

func (d *sendDialog) send(m *model, to string) {
	m.close(d)
	m.startAction("sending "+filepath.Base(d.path), func(ctx context.Context) (string, error) {
		receipt, err := m.client.Send(ctx, d.path, to)
		if receipt.Note != "" {
			return "sent to " + receipt.Target + " · " + receipt.Note, err
		}
		return "sent to " + receipt.Target, err
	})
}
