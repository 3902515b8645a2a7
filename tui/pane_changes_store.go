package tui

import (
	"context"
	"errors"
	"slices"
	"time"

	"handoff-tui/internal/ledger"
	"handoff-tui/internal/patch"
	"handoff-tui/monitor"
	"handoff-tui/relay/review"
)

const (
	// storeSeenEvery spaces the writes while a diff is scrolled. What a kill loses of them is shown as new again.
	storeSeenEvery = 2 * time.Second
	// readCommentsEvery is how often, at most, the comments of other dashboards are looked for.
	readCommentsEvery = time.Second
)

// reviews is what outlasts the Changes pane of one row.
type reviews struct {
	pane     *changesBody // as of the last update
	diff     *patch.Diff  // of that pane, with the lines that it has shown
	shown    *patch.Shown
	unstored bool // some of those are not stored yet
	storedAt time.Time

	fetcher fetcher // of the comments
	readFor *changesBody
	readAt  time.Time
	unsaved []ledger.Comment // that could not be stored
	draft   *commentDraft    // it takes the keys until it is closed, even if the pane has moved on
	sending []string         // the rows whose comments are on their way
}

func (v *reviews) unsavedOn(r *monitor.Row) []ledger.Comment {
	return slices.DeleteFunc(slices.Clone(v.unsaved), func(c ledger.Comment) bool { return c.Session != r.ID })
}

// lost spells out the comments that would end with the dashboard, or is nil.
func (v *reviews) lost() error {
	if len(v.unsaved) == 0 {
		return nil
	}
	return errors.New("these comments could not be stored:\n" + review.Message(v.unsaved, &patch.Diff{}))
}

// syncSeen notes the lines that are on the screen. The pane is nil if another one is shown.
func (m *model) syncSeen(b *changesBody) {
	v := &m.reviews
	if b != v.pane || (b != nil && b.Diff != v.diff) {
		m.storeSeen()
		v.pane, v.storedAt = b, time.Time{}
		v.diff, v.shown = nil, nil
		v.unstored = false
	}
	covered := m.showsDialog() || m.width < minWidth || m.height < minHeight || m.pane.height <= statusRows
	if b == nil {
		v.readFor = nil // so that its diff is not kept in memory
		return
	}
	v.diff, v.shown = b.Diff, b.shown
	outdated := b.view == oneCommit && !b.commitRead // its lines have the IDs of an earlier diff
	if covered || outdated {
		return
	}
	for _, row := range b.visible() {
		if it := b.items[row.item]; it.kind == lineItem && row.last && b.shown.Add(it.file, it.line()) {
			v.unstored = true
		}
	}
	if m.now.Sub(v.storedAt) >= storeSeenEvery {
		m.storeSeen()
	}
}

// storeSeen does not report a failure, whose only effect is that some lines are shown as new once more.
func (m *model) storeSeen() {
	v := &m.reviews
	if !v.unstored || m.cfg.ReadOnly {
		return
	}
	v.unstored, v.storedAt = false, m.now
	r, diff, shown := v.pane.row, v.diff, v.shown.Clone()
	m.write(func(ctx context.Context) error { return m.client.MarkChangesSeen(ctx, r, diff, shown) }, nil)
}

// syncComments reads the stored comments, which other dashboards may have changed.
func (m *model) syncComments(b *changesBody) {
	v := &m.reviews
	due := b != v.readFor || (m.now.Sub(v.readAt) >= readCommentsEvery && !v.fetcher.inFlight())
	if !due {
		return
	}
	v.readFor, v.readAt = b, m.now
	r, written := b.row, m.written
	read := func(context.Context) ([]ledger.Comment, error) {
		written.wait()
		return m.client.Comments(r)
	}
	fetch(m, &v.fetcher, read, func(comments []ledger.Comment, err error) {
		for _, c := range v.unsavedOn(r) {
			comments = withComment(comments, c)
		}
		if d := b.draft; d != nil {
			comments = withComment(withoutComment(comments, d.replaced), d.comment)
		}
		same := func(a, b ledger.Comment) bool { return a.Key == b.Key && a.Text == b.Text && a.Draft == b.Draft }
		if !slices.EqualFunc(comments, b.comments, same) || (err == nil) != (b.commentsErr == nil) {
			b.comments, b.commentsErr = comments, err
			b.rebuild()
		}
	})
}

func withoutComment(comments []ledger.Comment, c ledger.Comment) []ledger.Comment {
	return slices.DeleteFunc(slices.Clone(comments), func(other ledger.Comment) bool { return other.Key == c.Key })
}

func withComment(comments []ledger.Comment, c ledger.Comment) []ledger.Comment {
	comments = append(withoutComment(comments, c), c)
	slices.SortFunc(comments, ledger.CompareComments)
	return comments
}

// saveDraft stores a draft as it stands, and then removes the comment that it replaces. Of several versions that wait
// for their turn, only the latest is written.
func (m *model) saveDraft(d *commentDraft) {
	m.reviews.fetcher.drop()
	c, latest := d.comment, &d.latest
	version := latest.Add(1)
	save := func(context.Context) error {
		if latest.Load() != version {
			return nil
		}
		if err := m.client.SaveComment(d.row, c); err != nil || d.replaced.Key == "" {
			return err
		}
		return m.client.DeleteComment(d.row, d.replaced)
	}
	m.write(save, func(err error) {
		if latest.Load() != version {
			return
		}
		m.reviews.unsaved = withoutComment(withoutComment(m.reviews.unsaved, c), d.replaced)
		if err != nil {
			m.reviews.unsaved = append(m.reviews.unsaved, c)
			m.flash("the comment is not stored: "+err.Error(), danger)
		}
	})
}

// deleteComment removes a comment from the pane and from the store.
func (m *model) deleteComment(b *changesBody, c ledger.Comment) {
	m.reviews.fetcher.drop()
	m.reviews.unsaved = withoutComment(m.reviews.unsaved, c)
	b.comments = withoutComment(b.comments, c)
	b.rebuild()
	r := b.row
	m.write(func(context.Context) error { return m.client.DeleteComment(r, c) }, func(err error) {
		if err != nil {
			m.flash(err.Error(), danger)
		}
	})
}
