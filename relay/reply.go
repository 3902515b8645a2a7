package relay

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/internal/agent"
	"handoff-tui/internal/config"
	"handoff-tui/internal/ledger"
	"handoff-tui/monitor"
)

// Reply is Deliver for a caller to whom a queued text is as good as a delivered one.
func Reply(ctx context.Context, cfg config.Config, query string, a agent.Answer) error {
	_, err := Deliver(ctx, cfg, query, a)
	return err
}

// Deliver answers a session without a visible attach, and confirms that from the session's own state.
func Deliver(ctx context.Context, cfg config.Config, query string, a agent.Answer) (agent.Delivery, error) {
	r, q, err := Ask(ctx, cfg, query)
	if err != nil {
		return "", err
	}
	return Answer(ctx, cfg, r, q, a)
}

// Answer is Deliver for a request that Ask has just read.
func Answer(
	ctx context.Context,
	cfg config.Config,
	r *monitor.Row,
	q agent.Request,
	a agent.Answer,
) (agent.Delivery, error) {
	if a.Token != "" && a.Token != q.Token {
		return "", agent.ErrChanged
	}
	a.Text = strings.TrimSpace(ansi.Sanitize(a.Text))
	a.Choices = slices.Clone(a.Choices)
	for i, choice := range a.Choices {
		a.Choices[i].Text = strings.TrimSpace(ansi.Sanitize(choice.Text))
		a.Choices[i].Options = slices.Compact(slices.Sorted(slices.Values(choice.Options)))
	}
	if q.Check(a) != nil { // the choice may be a grant that only the screen lists
		q = WithGrants(ctx, r, q)
	}
	if err := q.Check(a); err != nil {
		return "", err
	}
	if r.Session.Frozen {
		return "", fmt.Errorf("its process is stopped: run `kill -CONT %d` first", r.Session.PID)
	}
	// Two answers at once would mix their keys. A state folder that cannot be written must not keep anyone from answering.
	if unlock, err := ledger.Ledger(cfg.StateDir).Lock(ctx, "reply "+r.ID); err == nil {
		defer unlock()
	}
	if !r.Live() { // a second waking would start a copy of the session
		var done func()
		ctx, done = ledger.Ledger(cfg.StateDir).AwaitOrphan(ctx, "waking "+r.ID)
		defer done()
	}
	if q.Kind == agent.Text {
		a.Text = withLost(r.Session, a.Text)
	}
	if a.Text == restarted { // the answer that held the lock before us has taken the lost messages along
		return "", agent.ErrChanged
	}
	return r.Session.Backend.Reply(ctx, r.Session, q, a)
}

// Continue tells a session to go on that has lost its process, or has stopped at a usage limit.
func Continue(ctx context.Context, cfg config.Config, query string) error {
	r, err := rowFor(ctx, cfg, query, monitor.Continue)
	if err != nil {
		return err
	}
	return tellToGoOn(ctx, cfg, r)
}

func tellToGoOn(ctx context.Context, cfg config.Config, r *monitor.Row) error {
	if why := r.Can(monitor.Reply); why != nil {
		return why
	}
	a := agent.Answer{Text: goOn}
	if !r.LimitLifts().IsZero() {
		a.Text = goOnAfterLimit
	}
	_, err := Answer(ctx, cfg, r, r.Session.Backend.Request(r.Session), a)
	return err
}

// ContinueAfterLimit is Continue for a session that is still at its usage limit, and so not one that the user has just
// answered or stopped.
func ContinueAfterLimit(ctx context.Context, cfg config.Config, id string) error {
	r, err := rowFor(ctx, cfg, id, monitor.Continue)
	if err != nil {
		return err
	}
	if r.LimitLifts().IsZero() {
		return agent.ErrChanged
	}
	return tellToGoOn(ctx, cfg, r)
}

// ContinueAll continues every session that is dead, or that nobody wakes now that its usage limit has lifted. It
// returns the ids of those that woke.
func ContinueAll(ctx context.Context, cfg config.Config) ([]string, error) {
	if cfg.ReadOnly {
		return nil, ErrReadOnly
	}
	var woken []string
	var failures error
	// With their branches, since a session whose work has landed is not dead.
	mayBeDead := func(r *monitor.Row) bool { return r.Session != nil && !r.Live() && r.Phase != agent.Done }
	for _, r := range monitor.Read(ctx, cfg, monitor.Options{Branches: mayBeDead}).Rows {
		stranded := r.Verdict == monitor.Dead || r.Cause == monitor.CauseLimit
		if !stranded || r.Plan != nil {
			continue
		}
		if err := Continue(ctx, cfg, r.ID); err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", r.Name, err))
		} else {
			woken = append(woken, r.ID)
		}
	}
	return woken, failures
}
