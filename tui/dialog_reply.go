package tui

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"handoff-tui/internal/agent"
	"handoff-tui/monitor"
)

// replyDialog shows a request whole, and answers that request and no other.
type replyDialog struct {
	row     *monitor.Row
	fetcher fetcher
	request *agent.Request // nil while there is none that may be answered
	editor  *editor
	chosen  []int // an option for each question so far
	cursor  int   // none until an arrow is pressed, so that a stray enter approves nothing
	sending bool
	err     error
}

func (m *model) openReply() {
	r := m.successors.row()
	if m.unsent[r.ID] == nil {
		m.unsent[r.ID] = newEditor()
	}
	d := &replyDialog{row: r, editor: m.unsent[r.ID], cursor: none}
	m.open(d)
	read := func(ctx context.Context) (agent.Request, error) { return m.client.Request(ctx, r.ID) }
	fetch(m, &d.fetcher, read, func(request agent.Request, err error) {
		d.err = err
		if err == nil {
			d.request = &request
		}
	})
}

// question is the one being answered. A permission prompt is a question with two options.
func (d *replyDialog) question() agent.Question {
	if q := d.request; q.Kind == agent.Questions {
		return q.Questions[min(len(d.chosen), len(q.Questions)-1)]
	}
	return agent.Question{Question: d.request.Text, Options: []agent.Option{
		agent.Approve - 1: {Label: "Approve", Description: "this once"},
		agent.Deny - 1:    {Label: "Deny", Description: "it then waits for your reply"},
	}}
}

func (d *replyDialog) box(_ *model, width int) box {
	b := box{title: "Reply to " + d.row.Name + " · " + identify(d.row)}
	switch {
	case d.fetcher.inFlight():
		return checkingBox(b.title)
	case d.request == nil:
	case d.request.Kind == agent.Dialog:
		b.add(paragraphs(d.request.Text, plain, width)...)
		b.addBlank()
		b.add(paragraphs("Only an attach can answer this dialog: press esc, then enter.", warning, width)...)
	case d.request.Kind == agent.Text:
		d.addEditor(&b, width)
	default:
		d.addQuestion(&b, width)
	}
	b.hints = append(b.hints, cancelHint)
	if d.err != nil {
		b.foot = append(b.foot, nil)
		b.foot = append(b.foot, errorLines(d.err, width)...)
	}
	if d.sending {
		b.foot = append(b.foot, nil, styled("sending, and waiting for it to arrive…", info))
		b.hints = []hint{backgroundHint}
	}
	return b
}

func (d *replyDialog) addEditor(b *box, width int) {
	const editorHeight = 6
	b.tail = true
	if d.request.Text != "" {
		b.add(barred(paragraphs(d.request.Text, plain, width-2))...)
		b.addBlank()
	}
	b.foot = indent(styled("❯ ", title), d.editor.lines(width-2, editorHeight))
	b.hints = []hint{{"enter", "send"}, {"ctrl+j", "new line"}}
}

func (d *replyDialog) addQuestion(b *box, width int) {
	if n := len(d.request.Questions); n > 1 {
		b.add(styled(fmt.Sprintf("Question %d of %d", min(len(d.chosen)+1, n), n), muted))
	}
	question := d.question()
	b.add(paragraphs(question.Question, strong, width)...)
	widest := 0
	for _, option := range question.Options {
		widest = max(widest, min(cells(option.Label), width/3))
	}
	b.foot = []line{nil}
	for i, option := range question.Options {
		row := choice(i == d.cursor, strconv.Itoa(i+1), padded(option.Label, widest), option.Description)
		b.foot = append(b.foot, row.wrap(width, 4)...)
	}
	b.hints = []hint{{fmt.Sprint("1-", len(question.Options)), "answer"}, {"↑↓ enter", "choose"}}
}

func (d *replyDialog) answerable() bool {
	return d.request != nil && d.request.Kind != agent.Dialog && !d.sending
}

func (d *replyDialog) paste(msg tea.PasteMsg) {
	if d.answerable() && d.request.Kind == agent.Text {
		d.editor.update(msg)
	}
}

func (d *replyDialog) key(m *model, key tea.KeyPressMsg) bool {
	switch k := key.String(); {
	case !d.answerable(), k == "esc", k == "pgup", k == "pgdown":
		return false
	case d.request.Kind != agent.Text:
		return d.optionKey(m, k)
	case k != "enter":
		d.editor.update(key)
	case strings.TrimSpace(d.editor.value()) != "":
		d.send(m, agent.Answer{Text: d.editor.value()})
	}
	return true
}

func (d *replyDialog) optionKey(m *model, key string) bool {
	options := len(d.question().Options)
	number, _ := strconv.Atoi(key)
	if key == "enter" {
		number = d.cursor + 1
	}
	if number < 1 || number > options {
		return moveCursor(&d.cursor, key, options)
	}
	d.chosen = append(d.chosen, number)
	d.cursor = none
	if len(d.chosen) >= len(d.request.Questions) {
		d.send(m, agent.Answer{Choices: d.chosen})
	}
	return true
}

func (d *replyDialog) send(m *model, answer agent.Answer) {
	answer.Token = d.request.Token
	d.sending = true
	d.err = nil
	deliver := func(ctx context.Context) (string, error) {
		return "delivered to " + d.row.Name, m.client.Reply(ctx, d.row.ID, answer)
	}
	startTask(m, "answering "+d.row.Name, deliver, func(success string, err error) {
		d.sending = false
		d.chosen = nil
		if err != nil {
			d.showFailure(m, err)
			return
		}
		m.close(d)
		if answer.Text != "" {
			delete(m.unsent, d.row.ID)
		}
		m.report(success, nil)
	})
}

// showFailure brings the dialog back, with what was typed. If the request has changed, a text can be sent again, but
// options are withdrawn: a key that is already on its way must not answer a request that nobody has read.
func (d *replyDialog) showFailure(m *model, err error) {
	d.err = err
	if errors.Is(err, agent.ErrChanged) {
		if d.request.Kind == agent.Text {
			d.request.Token = ""
		} else {
			d.request = nil
		}
	}
	if !m.isOpen(d) {
		m.openBelow(d)
	}
}
