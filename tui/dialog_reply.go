package tui

import (
	"context"
	"errors"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"handoff-tui/ansi"
	"handoff-tui/internal/agent"
	"handoff-tui/monitor"
)

// replyDialog shows a request whole, and answers that request and no other.
type replyDialog struct {
	row     *monitor.Row
	fetcher fetcher
	request *agent.Request // nil while there is none that may be answered
	editor  *editor
	chosen  []agent.Choice // for each question so far
	ticked  []int          // of the current question, if it takes several
	words   *input         // for a reason or an answer of the user's own; nil unless that is being typed
	sent    []agent.Choice // in the last try, whose words are offered again if it has failed
	cursor  int            // none until an arrow is pressed, so that a stray enter approves nothing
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

func (d *replyDialog) box(m *model, width int) box {
	b := box{title: "Reply to " + d.row.Name + " · " + identify(d.row)}
	switch {
	case d.fetcher.inFlight():
		return checkingBox(b.title)
	case d.request == nil:
		if typed := typedIn(agent.Answer{Choices: d.sent}); typed != "" {
			b.add(hanging(styled("You had typed: ", muted), typed, plain, width)...)
		}
	case d.request.Kind == agent.Dialog:
		b.add(paragraphs(d.request.Text, plain, width)...)
		b.addBlank()
		b.add(paragraphs("Only an attach can answer this dialog: press esc, then enter.", warning, width)...)
	case d.request.Kind == agent.Text:
		d.addEditor(&b, width)
	default:
		d.addQuestion(&b, width, m.dialogRoom())
	}
	if d.words == nil {
		b.hints = append(b.hints, cancelHint)
	}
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
		b.add(barred(answerLines(ansi.Sanitize(d.request.Text), width-2))...)
		b.addBlank()
	}
	b.foot = indent(styled("❯ ", title), d.editor.lines(width-2, editorHeight))
	b.hints = []hint{{"enter", "send"}, {"ctrl+j", "new line"}}
}

func (d *replyDialog) answerable() bool {
	return d.request != nil && d.request.Kind != agent.Dialog && !d.sending
}

func (d *replyDialog) paste(msg tea.PasteMsg) {
	switch {
	case !d.answerable():
	case d.words != nil:
		d.words.update(msg)
	case d.request.Kind == agent.Text:
		d.editor.update(msg)
	}
}

func (d *replyDialog) key(m *model, key tea.KeyPressMsg) bool {
	switch k := key.String(); {
	case !d.answerable(), k == "pgup", k == "pgdown":
		return false
	case d.words != nil:
		d.wordsKey(m, key)
	case k == "esc":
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

func (d *replyDialog) send(m *model, answer agent.Answer) {
	answer.Token = d.request.Token
	d.sending = true
	d.err = nil
	deliver := func(ctx context.Context) (string, error) {
		delivery, err := m.client.Reply(ctx, d.row.ID, answer)
		return string(delivery) + " " + d.row.Name, err
	}
	t := startTask(m, "answering "+d.row.Name, deliver, func(success string, err error) {
		d.sending = false
		d.sent, d.chosen = d.chosen, nil
		if err != nil {
			d.showFailure(m, err)
			return
		}
		if m.isOpen(d) {
			m.selectNextWaiting(d.row.ID)
		}
		m.close(d)
		if answer.Text != "" && answer.Text == d.editor.value() { // otherwise it holds words that have not been sent
			delete(m.unsent, d.row.ID)
		}
		m.report(success, nil)
	})
	t.typed = typedIn(answer)
}

// typedIn is all of an answer that is in the user's own words.
func typedIn(answer agent.Answer) string {
	texts := []string{answer.Text}
	for _, c := range answer.Choices {
		texts = append(texts, c.Text)
	}
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n")
}

// selectNextWaiting moves on from an answered session, so that the next r answers another that waits.
func (m *model) selectNextWaiting(answered string) {
	waits := func(r *monitor.Row) bool {
		return r.Verdict == monitor.NeedsYou && r.ID != answered && r.Can(monitor.Reply) == nil
	}
	if i := slices.IndexFunc(m.snapshot.Rows, waits); i >= 0 {
		m.selectRow(m.snapshot.Rows[i].ID)
	}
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
