package tui

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	tea "charm.land/bubbletea/v2"

	"handoff-tui/internal/handoff"
	"handoff-tui/relay"
	"handoff-tui/relay/send"
)

// sendDialog picks where a handoff goes.
type sendDialog struct {
	path, title string
	targets     []target
	cursor      int
	file        *input // while a path is typed
}

type target struct{ to, kind, label, detail string }

const toFile = "file:"

func (m *model) pickTarget() tea.Cmd {
	l, env := m.handoffs.row(), m.cfg.Env
	d := &sendDialog{
		path:    l.Path,
		title:   l.Title,
		targets: []target{{"clipboard", "copy", "to the clipboard", ""}, {toFile, "file", "at a path that you type", ""}},
	}
	for _, r := range m.snapshot.Rows {
		if r.Live() {
			d.targets = append(d.targets, target{"session:" + r.ID, "session", r.Name, about(r) + " · " + looks[r.Verdict].word})
		}
	}
	m.open(d)
	return m.background(func(ctx context.Context) update {
		panes, _ := send.Panes(ctx, env, "", "") // without tmux there are none to offer
		return func(*model) tea.Cmd {
			for _, p := range panes { // at the end, so that nothing moves under the cursor
				d.targets = append(d.targets, target{"tmux:" + p.ID, "tmux", p.Address, p.Command + " in " + p.Dir})
			}
			return nil
		}
	})
}

func (d *sendDialog) box(_ *model, width int) box {
	b := box{title: "Send " + d.title, focus: d.cursor + 1, hints: []hint{{"enter", "send"}, {"↑↓", "choose"}, cancelHint}}
	for i, t := range d.targets {
		b.body = append(b.body, choice(i == d.cursor, t.kind+spaces(len("session")-len(t.kind)).text, t.label, t.detail))
	}
	if d.file != nil {
		b.foot, b.hints = []line{
			nil,
			append(styled("path: ", title), d.file.line(width-6)...),
		}, []hint{
			{"enter", "write"},
			{"esc", "back"},
		}
	}
	return b
}

func (d *sendDialog) paste(msg tea.PasteMsg) {
	if d.file != nil {
		d.file.update(msg)
	}
}

func (d *sendDialog) key(m *model, key tea.KeyPressMsg) (tea.Cmd, bool) {
	to := d.targets[d.cursor].to
	switch k := key.String(); {
	case k != "enter" && d.file != nil:
		if d.file.update(key); k == "esc" {
			d.file = nil
		}
		return nil, true
	case k != "enter":
		return nil, moved(&d.cursor, k, len(d.targets))
	case to == toFile && d.file == nil:
		d.file = newInput("")
		return nil, true
	case to == toFile:
		to += m.cfg.Absolute(d.file.value())
	}
	cfg := m.cfg
	m.close(d)
	return m.act("sending "+filepath.Base(d.path), func(ctx context.Context) (string, error) {
		data, err := handoff.ReadFile(d.path)
		if err != nil {
			return "", err
		}
		receipt, err := relay.Send(ctx, cfg, send.Request{Text: handoff.Decode(data), To: to, From: "handoff-tui"}, os.Stdout)
		return strings.TrimSuffix("sent to "+receipt.Target+" · "+receipt.Note, " · "), err
	}), true
}
