package relay

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/internal/agent"
	"handoff-tui/internal/config"
	"handoff-tui/internal/ledger"
	"handoff-tui/monitor"
)

const (
	goOn           = "Your process was interrupted. Check what your last step left behind, then continue from there."
	goOnAfterLimit = "A usage limit interrupted you. Continue from where you stopped."
)

// Reply answers a session without a visible attach, and confirms delivery from the session's own state.
func Reply(ctx context.Context, cfg config.Config, query string, a agent.Answer) error {
	r, q, err := Ask(ctx, cfg, query)
	if err != nil {
		return err
	}
	if a.Token != "" && a.Token != q.Token {
		return agent.ErrChanged
	}
	a.Text = strings.TrimSpace(ansi.Sanitize(a.Text))
	if err := checkAnswer(a, q); err != nil {
		return err
	}
	if r.Session.Frozen {
		return fmt.Errorf("its process is stopped: run `kill -CONT %d` first", r.Session.PID)
	}
	// Two answers at once would mix their keys. A state folder that cannot be written must not keep anyone from answering.
	if unlock, err := ledger.Ledger(cfg.StateDir).Lock(ctx, "reply "+r.ID); err == nil {
		defer unlock()
	}
	return r.Session.Backend.Reply(ctx, r.Session, q, a)
}

// checkAnswer makes sure that an answer has the form that a request takes.
func checkAnswer(a agent.Answer, q agent.Request) error {
	switch {
	case q.Kind == agent.Dialog:
		return fmt.Errorf("it shows a dialog that only an attach can answer: %s", ansi.Line(q.Text))
	case q.Kind == agent.Text && len(a.Choices) > 0:
		return errors.New("it shows no prompt, so there is nothing to choose: reply with text")
	case q.Kind == agent.Text && a.Text == "":
		return errors.New("the reply is empty: give some text")
	case q.Kind == agent.Text && len(a.Text) > agent.MaxPrompt:
		return errors.New("the reply is over 100 KB: put it in a file, and use `handoff-tui send`")
	case q.Kind == agent.Text:
		return nil
	case a.Text != "" || len(a.Choices) == 0:
		return fmt.Errorf(
			"it shows a dialog, which the Enter after a text would answer: use --choose first\n%s",
			q.Describe(),
		)
	}
	options := []int{agent.Deny}
	if q.Kind == agent.Questions {
		options = options[:0]
		for _, question := range q.Questions {
			options = append(options, len(question.Options))
		}
	}
	for i, choice := range a.Choices {
		if len(a.Choices) != len(options) || choice < 1 || choice > options[i] {
			return fmt.Errorf("give one of the numbers below for each question, separated by commas\n%s", q.Describe())
		}
	}
	return nil
}

// Continue tells a session to go on that has lost its process, or has stopped at a usage limit.
func Continue(ctx context.Context, cfg config.Config, query string) error {
	r, err := rowFor(ctx, cfg, query, monitor.Continue)
	if err != nil {
		return err
	}
	if !r.LimitLifts().IsZero() {
		return Reply(ctx, cfg, r.ID, agent.Answer{Text: goOnAfterLimit})
	}
	return Reply(ctx, cfg, r.ID, agent.Answer{Text: goOn})
}

// ContinueAll continues every dead session, and returns the ids of those that woke.
func ContinueAll(ctx context.Context, cfg config.Config) ([]string, error) {
	if cfg.ReadOnly {
		return nil, ErrReadOnly
	}
	var woken []string
	var failures error
	// With their branches, since a session whose work has landed is not dead.
	mayBeDead := func(r *monitor.Row) bool { return r.Session != nil && !r.Live() && r.Phase != agent.Done }
	for _, r := range monitor.Read(ctx, cfg, monitor.Options{Branches: mayBeDead}).Rows {
		if r.Verdict != monitor.Dead || r.Plan != nil {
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
