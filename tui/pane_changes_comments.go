package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	tea "charm.land/bubbletea/v2"

	"handoff-tui/internal/ledger"
	"handoff-tui/internal/text"
	"handoff-tui/monitor"
	"handoff-tui/relay/review"
)

// commentDraft is the comment that is being typed. It is stored at every change.
type commentDraft struct {
	pane     *changesBody
	row      *monitor.Row
	editor   *editor
	comment  ledger.Comment
	replaced ledger.Comment // the one that is being edited; it has no key if the comment is new
	latest   atomic.Int64   // counts the versions that were to be stored
}

func (b *changesBody) isDraft(it changesItem) bool {
	return b.draft != nil && it.comment != nil && it.comment.Key == b.draft.comment.Key
}

// commentAtCursor is the comment under the cursor, or else the first one on the line that is.
func (b *changesBody) commentAtCursor() *placedComment {
	if b.items[b.cursor].kind == lineItem && b.cursor+1 < len(b.items) {
		return b.items[b.cursor+1].comment
	}
	return b.items[b.cursor].comment
}

// toCommentable takes the cursor from a thread to its line, and from a heading or a list to the first change that
// follows, since the user is about to type, and the letters would otherwise be taken for actions.
func (b *changesBody) toCommentable() {
	if t := b.items[b.cursor].thread; t != nil && b.goToThread(t) {
		return
	}
	switch b.items[b.cursor].kind {
	case lineItem, commentItem:
		return
	case listedFileItem:
		b.goToListed()
	}
	b.stepChange(1)
}

// beginComment edits the comment under the cursor, or begins one on the line that is.
func (m *model) beginComment() {
	b := m.changesPane()
	b.toCommentable()
	d := &commentDraft{pane: b, row: b.row, editor: newEditor()}
	it, existing := b.items[b.cursor], b.commentAtCursor()
	switch {
	case existing != nil && (it.kind == commentItem || existing.Draft):
		d.replaced, d.comment = existing.Comment, existing.Comment
		d.editor.model.SetValue(d.comment.Text)
	case it.kind == lineItem:
		d.comment = ledger.Comment{At: m.now, Anchor: it.file.Anchor(it.line()), Quote: it.file.Quote(it.line())}
		if b.view == oneCommit {
			d.comment.Commit = b.commit.ID
		}
	default:
		m.flash("there is no line to comment on", warning)
		return
	}
	d.comment.Key, d.comment.Session = ledger.NewKey(), b.row.ID
	m.reviews.draft, b.draft = d, d
	b.comments = withComment(withoutComment(b.comments, d.replaced), d.comment)
	b.rebuild()
	b.move(slices.IndexFunc(b.items, b.isDraft) - b.cursor)
}

func (m *model) commentKey(key tea.KeyPressMsg) {
	switch key.String() {
	case "enter":
		m.closeDraft(true)
	case "esc":
		m.closeDraft(false)
	default:
		m.typeComment(key)
	}
}

func (m *model) typeComment(msg tea.Msg) {
	d := m.reviews.draft
	d.editor.update(msg)
	if typed := d.editor.value(); typed != d.comment.Text {
		d.comment.Text, d.comment.Draft = typed, true
		m.saveDraft(d)
	}
}

// closeDraft keeps whatever was typed. A comment that has been emptied is deleted.
func (m *model) closeDraft(finished bool) {
	d := m.reviews.draft
	b := d.pane
	m.reviews.draft, b.draft = nil, nil
	switch untouched := d.latest.Load() == 0; {
	case strings.TrimSpace(d.comment.Text) == "":
		d.latest.Add(1) // what still waits to be written is not wanted
		m.deleteComment(b, d.comment)
		if d.replaced.Key != "" {
			m.deleteComment(b, d.replaced)
		}
		return
	case finished:
		d.comment.Text, d.comment.Draft = strings.TrimSpace(d.comment.Text), false
		m.saveDraft(d)
		b.comments = withComment(b.comments, d.comment)
	case untouched:
		b.comments = withComment(withoutComment(b.comments, d.comment), d.replaced)
	default:
		b.comments = withComment(b.comments, d.comment)
	}
	b.rebuild()
}

// commentFooter shows the draft itself if its place in the diff is no longer in sight.
func (m *model) commentFooter(width int) []line {
	d := m.reviews.draft
	keys := hints([]hint{{"enter", "done"}, {"ctrl+j", "new line"}, {"esc", "finish it later"}}, 1, width)
	if m.notice != nil {
		keys = m.notice
	}
	if b := m.changesPane(); b == d.pane && b.isDraft(b.items[b.cursor]) {
		return []line{keys}
	}
	label := styled(fmt.Sprintf("%s:%d ", d.comment.Anchor.Path, d.comment.Anchor.Line), title).clip(width / 2)
	return append(indent(label, d.editor.lines(width-label.width(), 2)), keys)
}

func (m *model) confirmDeleteComment() {
	b := m.changesPane()
	c := b.commentAtCursor().Comment
	m.open(&confirmation{
		title: "Delete this comment?",
		verb:  "delete",
		text:  fmt.Sprintf("%s:%d\n\n%s", c.Anchor.Path, c.Anchor.Line, c.Text),
		yes:   func() { m.deleteComment(b, c) },
	})
}

// sendComments reports in the footer whatever happens, so that the diff stays in view.
func (m *model) sendComments() {
	b := m.changesPane()
	r, whole, written := b.row, b.Diff, m.written
	unsaved := m.reviews.unsavedOn(r)
	m.reviews.sending = append(m.reviews.sending, r.ID)
	m.flash("sending the comments to "+r.Name+"…", muted)
	send := func(ctx context.Context) (review.Receipt, error) {
		written.wait()
		for _, c := range unsaved {
			if err := m.client.SaveComment(r, c); err != nil {
				return review.Receipt{}, err
			}
		}
		return m.client.SendComments(ctx, r, whole)
	}
	startTask(m, "sending comments to "+r.Name, send, func(receipt review.Receipt, err error) {
		m.reviews.sending = slices.DeleteFunc(m.reviews.sending, func(id string) bool { return id == r.ID })
		m.reviews.fetcher.drop()
		for _, c := range receipt.Comments {
			b.comments = withoutComment(b.comments, c)
			m.reviews.unsaved = withoutComment(m.reviews.unsaved, c)
		}
		b.rebuild()
		switch {
		case len(receipt.Comments) == 0:
			m.flash("✕ the comments to "+r.Name+" are kept: "+text.OfError(err), danger)
		case err != nil:
			m.flash(text.OfError(err), danger)
		default:
			m.report(text.Count(len(receipt.Comments), "comment")+" "+string(receipt.Delivery)+" "+r.Name, nil)
		}
	})
}

func (m *model) copyComments() {
	b := m.changesPane()
	m.copy(text.Count(len(b.comments), "comment"), review.Message(b.comments, b.Diff))
}
