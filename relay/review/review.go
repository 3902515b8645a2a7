package review

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/config"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/patch"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/secret"
	"handoff-tui/monitor"
	"handoff-tui/relay"
)

// Review is that of one row's work.
type Review struct {
	cfg      config.Config
	ledger   ledger.Ledger
	sessions []string // the row's own, and then those whose work it has taken over
}

// Of gives the review of a row. It goes on from those of the sessions whose branch or folder the row took over.
func Of(cfg config.Config, r *monitor.Row) Review {
	v := Review{cfg: cfg, ledger: ledger.Ledger(cfg.StateDir), sessions: []string{r.ID}}
	if r.Record != nil {
		v.sessions = append(v.sessions, r.Record.Supersedes...)
	}
	return v
}

// Seen is what the user has been shown of the diff.
func (v Review) Seen() (patch.Seen, error) {
	for _, session := range v.sessions {
		if seen, err := v.ledger.Reviewed(session); seen != nil || err != nil {
			return seen, err
		}
	}
	return nil, nil
}

// MarkSeen adds the lines that were shown of the whole diff to those that were seen before.
func (v Review) MarkSeen(ctx context.Context, d *patch.Diff, shown patch.Shown) error {
	if v.cfg.ReadOnly {
		return relay.ErrReadOnly
	}
	unlock, err := v.ledger.Lock(ctx, "reviewed "+v.sessions[0])
	if err != nil {
		return err
	}
	defer unlock()
	seen, err := v.Seen()
	if err != nil {
		return err
	}
	return v.ledger.PutReviewed(v.sessions[0], seen.With(d, shown).Masked())
}

// Comments lists those that have not been sent, oldest first. With an error it gives those that could be read.
func (v Review) Comments() ([]ledger.Comment, error) { return v.ledger.Comments(v.sessions...) }

// Save stores a comment, finished or not.
func (v Review) Save(c ledger.Comment) error {
	if v.cfg.ReadOnly {
		return relay.ErrReadOnly
	}
	c.Quote, c.Text = secret.Mask(c.Quote), secret.Mask(c.Text)
	return v.ledger.PutComment(c)
}

// Delete removes a comment.
func (v Review) Delete(c ledger.Comment) error {
	if v.cfg.ReadOnly {
		return relay.ErrReadOnly
	}
	return v.ledger.RemoveComment(c)
}

// Receipt says what Send has sent.
type Receipt struct {
	Comments []ledger.Comment
	Delivery agent.Delivery
}

// Send gives the session all finished comments as one message, and wakes it if need be. Their lines are numbered as the
// whole diff has them.
func (v Review) Send(ctx context.Context, d *patch.Diff) (Receipt, error) {
	id := v.sessions[0]
	_, request, err := relay.Ask(ctx, v.cfg, id)
	if err != nil {
		return Receipt{}, err
	}
	if request.Kind != agent.Text { // Deliver would refuse too, in the words of the command `reply`
		return Receipt{}, refusal.New("it waits for the answer to a prompt", "answer that first")
	}
	unlock, err := v.ledger.Lock(ctx, "comments "+id)
	if err != nil {
		return Receipt{}, err
	}
	defer unlock()
	comments, _ := v.Comments() // a file that cannot be read stays, and holds up no other
	comments = Finished(comments)
	if len(comments) == 0 {
		return Receipt{}, refusal.New("no comment is left to send", "see whether another dashboard has sent them")
	}
	message := Message(comments, d)
	if len(message) > agent.MaxPrompt {
		return Receipt{}, refusal.New("together they are over 100 KB", "shorten or delete some")
	}
	delivery, err := relay.Deliver(ctx, v.cfg, id, agent.Answer{Text: message})
	if err != nil {
		return Receipt{}, err
	}
	for _, c := range comments {
		err = errors.Join(err, v.ledger.RemoveComment(c))
	}
	if err != nil {
		err = fmt.Errorf("the comments were sent, and are still stored: %w", err)
	}
	return Receipt{comments, delivery}, err
}

// Finished leaves out the comments that are still being typed.
func Finished(comments []ledger.Comment) []ledger.Comment {
	return slices.DeleteFunc(slices.Clone(comments), func(c ledger.Comment) bool { return c.Draft })
}
