package tui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"handoff-tui/internal/claude"
	"handoff-tui/monitor"
	"handoff-tui/relay"
)

// replyDialog shows a request whole, and answers that request and no other.
type replyDialog struct {
	row     *monitor.Row
	request *relay.Request
	editor  *editor
	chosen  []int
	cursor  int // -1 until an arrow is pressed, so that a stray enter approves nothing
	sending bool
	err     error
}

func (m *model) reply() tea.Cmd {
	r := m.successors.row()
	if m.unsent[r.ID] == nil {
		m.unsent[r.ID] = newEditor()
	}
	d := &replyDialog{row: r, editor: m.unsent[r.ID]}
	m.open(d)
	return d.ask(m)
}

func (d *replyDialog) ask(m *model) tea.Cmd {
	cfg := m.cfg
	d.request, d.chosen, d.cursor = nil, nil, -1
	return m.background(func(ctx context.Context) update {
		_, request, err := relay.Ask(ctx, cfg, d.row.ID)
		return func(*model) tea.Cmd {
			if err != nil {
				d.err = err
			} else {
				d.request = &request
			}
			return nil
		}
	})
}

// question is the one being answered. A permission prompt is a question with two options.
func (d *replyDialog) question() claude.Question {
	if q := d.request; q.Kind == relay.Questions {
		return q.Questions[min(len(d.chosen), len(q.Questions)-1)]
	}
	return claude.Question{Question: d.request.Text, Options: []claude.Option{
		relay.Approve - 1: {
			Label:       "Approve",
			Description: "this once",
		},
		relay.Deny - 1: {Label: "Deny", Description: "it then waits for your reply"},
	}}
}

func (d *replyDialog) box(_ *model, width int) box {
	const editorHeight = 6
	b := box{title: "Reply to " + d.row.Name + " · " + about(d.row), hints: []hint{cancelHint}}
	switch q := d.request; {
	case q == nil && d.err == nil:
		b.body = checking
	case q == nil:
	case q.Kind == relay.Other:
		b.body = slices.Concat(
			paragraphs(q.Text, plain, width),
			[]line{nil},
			paragraphs("Only an attach can answer this dialog: press esc, then enter.", warning, width),
		)
	case q.Kind == relay.Open:
		if b.tail = true; q.Text != "" {
			b.body = append(barred(paragraphs(q.Text, plain, width-2)), nil)
		}
		b.foot = indent(styled("❯ ", title), d.editor.lines(width-2, editorHeight))
		b.hints = []hint{{"enter", "send"}, {"ctrl+j", "new line"}, cancelHint}
	default:
		question := d.question()
		if n := len(q.Questions); n > 1 {
			b.body = []line{styled(fmt.Sprintf("Question %d of %d", min(len(d.chosen)+1, n), n), muted)}
		}
		b.body, b.foot = append(b.body, paragraphs(question.Question, strong, width)...), []line{nil}
		widest := 0
		for _, option := range question.Options {
			widest = max(widest, min(cells(option.Label), width/3))
		}
		for i, option := range question.Options {
			option.Label += spaces(widest - cells(option.Label)).text
			b.foot = append(b.foot, choice(i == d.cursor, strconv.Itoa(i+1), option.Label, option.Description).wrap(width, 4)...)
		}
		b.hints = []hint{{fmt.Sprint("1-", len(question.Options)), "answer"}, {"↑↓ enter", "choose"}, cancelHint}
	}
	if b.foot = append(b.foot, errorLines(d.err, width)...); d.sending {
		b.foot, b.hints = append(
			b.foot,
			nil,
			styled("sending, and waiting for it to arrive…", info),
		), []hint{
			{"esc", "go on in the background"},
		}
	}
	return b
}

func (d *replyDialog) paste(msg tea.PasteMsg) {
	if d.request != nil && d.request.Kind == relay.Open && !d.sending {
		d.editor.update(msg)
	}
}

func (d *replyDialog) key(m *model, key tea.KeyPressMsg) (tea.Cmd, bool) {
	k := key.String()
	switch {
	case d.request == nil || d.sending || d.request.Kind == relay.Other || slices.Contains([]string{"esc", "pgup", "pgdown"}, k):
		return nil, false
	case d.request.Kind == relay.Open && k != "enter":
		d.editor.update(key)
		return nil, true
	case d.request.Kind == relay.Open && strings.TrimSpace(d.editor.value()) == "":
		return nil, true
	case d.request.Kind == relay.Open:
		return d.send(m, relay.Answer{Text: d.editor.value()}), true
	}
	options := len(d.question().Options)
	n, _ := strconv.Atoi(k)
	if k == "enter" {
		n = d.cursor + 1
	}
	if n < 1 || n > options {
		return nil, moved(&d.cursor, k, options)
	}
	if d.chosen, d.cursor = append(d.chosen, n), -1; len(d.chosen) < len(d.request.Questions) {
		return nil, true
	}
	return d.send(m, relay.Answer{Choices: d.chosen}), true
}

func (d *replyDialog) send(m *model, answer relay.Answer) tea.Cmd {
	cfg := m.cfg
	answer.Token, d.sending, d.err = d.request.Token, true, nil
	return m.background(func(ctx context.Context) update {
		err := relay.Reply(ctx, cfg, d.row.ID, answer)
		return func(m *model) tea.Cmd {
			if d.sending, d.chosen = false, nil; err == nil {
				if m.close(d); answer.Text != "" {
					delete(m.unsent, d.row.ID)
				}
				return m.report("delivered to "+d.row.Name, nil)
			}
			// The dialog comes back with what was typed. After a change it only says so: a key that is already on its
			// way must not answer a request that nobody has read.
			if d.err = err; errors.Is(err, relay.ErrChanged) && answer.Text == "" {
				d.request = nil
			} else if errors.Is(err, relay.ErrChanged) {
				d.request.Token = ""
			}
			if !m.isOpen(d) {
				m.dialogs = append([]*frame{{dialog: d}}, m.dialogs...)
			}
			return nil
		}
	})
}
