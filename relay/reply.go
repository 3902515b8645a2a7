package relay

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/claude"
	"handoff-tui/internal/config"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/proc"
	"handoff-tui/monitor"
)

const (
	deliveryTimeout = 20 * time.Second
	releaseTimeout  = 5 * time.Second
	// dialogDeaf outlasts the moment in which the CLI drops the keys for a new dialog, up to 200 ms. Pressing again is
	// no way out: a key that was only slow would let its repeat answer the next prompt.
	dialogDeaf = 500 * time.Millisecond
)

// Answer is a reply: text, or a choice for each question of a dialog.
type Answer struct {
	Text    string
	Choices []int  // counted from 1
	Token   string // of the request that the user saw; "" for whatever it waits on now
}

// ErrChanged is an answer to a request that is no longer the one open.
var ErrChanged = errors.New("it no longer waits on that request, so nothing was sent: look again")

// Reply answers a session without a visible attach, and confirms delivery from the session's own state.
func Reply(ctx context.Context, cfg config.Config, query string, a Answer) error {
	r, q, err := Ask(ctx, cfg, query)
	if err != nil {
		return err
	}
	if a.Token != "" && a.Token != q.Token {
		return ErrChanged
	}
	a.Text = strings.TrimSpace(ansi.Sanitize(a.Text))
	if err := a.fits(q); err != nil {
		return err
	}
	// Two typists would mix their keys. A state folder that cannot be written must not keep anyone from answering.
	if unlock, err := ledger.Ledger(cfg.StateDir).Lock(ctx, "reply "+r.ID); err == nil {
		defer unlock()
	}
	switch {
	case !r.Live():
		return resume(ctx, cfg, r, a.Text)
	case r.Session.Frozen:
		return fmt.Errorf("its process is stopped: run `kill -CONT %d` first", r.Session.PID)
	}
	console, err := cfg.CLI.Open(ctx, r.ID, folder(cfg, r.Session))
	if err != nil {
		return err
	}
	defer console.Close()
	t := typist{cfg, console, r.ID, q}
	if q.Kind == Open {
		return t.write(ctx, r, a.Text)
	}
	return t.choose(ctx, a.Choices)
}

func (a Answer) fits(q Request) error {
	switch {
	case q.Kind == Other:
		return fmt.Errorf("it shows a dialog that only an attach can answer: %s", ansi.Line(q.Text))
	case q.Kind == Open && len(a.Choices) > 0:
		return errors.New("it shows no prompt, so there is nothing to choose: reply with text")
	case q.Kind == Open && a.Text == "":
		return errors.New("the reply is empty: give some text")
	case q.Kind == Open && len(a.Text) > claude.MaxPrompt:
		return errors.New("the reply is over 100 KB: put it in a file, and use `handoff-tui send`")
	case q.Kind == Open:
		return nil
	case a.Text != "" || len(a.Choices) == 0:
		return fmt.Errorf(
			"it shows a dialog, which the Enter after a text would answer: use --choose first\n%s",
			q.Describe(),
		)
	}
	options := []int{Deny}
	if q.Kind == Questions {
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

// Describe spells out a dialog with its choices.
func (q Request) Describe() string {
	if q.Kind == Permission {
		return fmt.Sprintf("%s\n  %d. approve\n  %d. deny", q.Text, Approve, Deny)
	}
	if q.Kind != Questions {
		return q.Text
	}
	var lines []string
	for _, question := range q.Questions {
		lines = append(lines, question.Question)
		for i, option := range question.Options {
			lines = append(lines, fmt.Sprintf("  %d. %s", i+1, option.Label))
		}
	}
	return strings.Join(lines, "\n")
}

// typist answers one request on a hidden console.
type typist struct {
	cfg     config.Config
	console *claude.Console
	id      string
	request Request
}

func (t typist) now(ctx context.Context) (Request, error) {
	r, err := session(ctx, t.cfg, t.id)
	if err != nil {
		return Request{}, err
	}
	return RequestOf(r), nil
}

// press sends a key only if the session still waits on the same request, and its screen shows what the key is for.
func (t typist) press(ctx context.Context, key string, shows func(claude.View) bool) error {
	shown := t.console.Shows(ctx, shows)
	if shown && t.request.Kind != Open {
		time.Sleep(dialogDeaf)
	}
	if q, err := t.now(ctx); err != nil {
		return err
	} else if q.Kind != t.request.Kind || q.Kind != Open && q.Token != t.request.Token {
		return ErrChanged
	}
	if !shown || !shows(t.console.View()) {
		return errors.New("its screen does not show what was expected, so nothing was sent: attach to answer it")
	}
	return t.console.Press(key)
}

func (t typist) choose(ctx context.Context, choices []int) error {
	var err error
	switch {
	case t.request.Kind == Permission && choices[0] == Approve:
		err = t.press(ctx, "1", func(v claude.View) bool { return slices.ContainsFunc(t.request.calls, v.Approves) })
	case t.request.Kind == Permission:
		err = t.press(ctx, claude.Escape, claude.View.Dialog)
	}
	for i, question := range t.request.Questions {
		if digit := strconv.Itoa(choices[i]); err == nil {
			err = t.press(ctx, digit, func(v claude.View) bool { return v.Asks(question.Question) })
		}
	}
	if len(t.request.Questions) > 1 && err == nil {
		err = t.press(ctx, "1", func(v claude.View) bool { return v.Offers("1. Submit answers") })
	}
	if err != nil {
		return err
	}
	if !proc.Until(
		ctx,
		deliveryTimeout,
		func() bool { q, err := t.now(ctx); return err == nil && q.Token != t.request.Token },
	) {
		return errors.New("the choice was typed, but the session still waits: attach to see why")
	}
	return nil
}

func (t typist) write(ctx context.Context, r *monitor.Row, text string) error {
	if v := t.console.View(); !v.HasInput() {
		return ErrChanged
	} else if v.Draft() {
		return errors.New(
			"its input box holds a draft that the reply would be joined to: attach, and send or clear that first",
		)
	}
	received := inbox(t.cfg, r.Session)
	// The space keeps Enter from continuing a line that ends in a backslash, or completing an emoji or a path.
	if err := t.console.Paste(literal(text) + " "); err != nil {
		return err
	}
	if err := t.press(ctx, "\r", claude.View.Draft); err != nil {
		return fmt.Errorf("%w; the text may be left in its input box", err)
	}
	if !proc.Until(ctx, deliveryTimeout, received) {
		return errors.New("the reply was typed, but the session has not taken it: attach to see why")
	}
	return nil
}

// literal keeps a text from being taken for a slash command, a shell command or the order to quit.
func literal(text string) string {
	if strings.ContainsAny(text[:1], "/!#&") ||
		slices.Contains([]string{"exit", "quit", ":q", ":q!", ":wq", ":wq!"}, strings.ToLower(text)) {
		return "Reply: " + text
	}
	return text
}

// inbox returns a test of whether the session has received a message since this call.
func inbox(cfg config.Config, s *claude.Session) func() bool {
	home := cfg.CLI.Home
	t, err := claude.ReadTail(home.FindTranscript(s), 0, 1<<20)
	return func() bool {
		if err == nil {
			before := t.Inputs
			if _, err = t.Advance(claude.MaxRecord); t.Inputs > before {
				return true
			}
		}
		now := home.Session(s.ID)
		return err != nil && now != nil && now.Live() && now.StatusSince.After(s.StatusSince)
	}
}

// resume wakes a session that has no process.
func resume(ctx context.Context, cfg config.Config, r *monitor.Row, text string) error {
	if err := wakeable(r); err != nil {
		return err
	}
	// Until the daemon has let go of a session, the CLI resumes it as a copy.
	if !proc.Until(
		ctx,
		releaseTimeout,
		func() bool { s := cfg.CLI.Home.Session(r.ID); return s == nil || !s.Live() && !s.Hosted },
	) {
		return fmt.Errorf("%s is being restarted: try again in a moment", r.ID)
	}
	received := inbox(cfg, r.Session)
	id, err := cfg.CLI.Resume(ctx, r.Session, folder(cfg, r.Session), literal(text))
	if err != nil {
		return err
	}
	if id != r.ID { // a copy, which would work beside the original
		return errors.Join(fmt.Errorf("%s was running after all: try again", r.ID), Stop(ctx, cfg, id))
	}
	if !proc.Until(ctx, startTimeout, received) {
		return fmt.Errorf("%s did not wake: see `handoff-tui status`", r.ID)
	}
	return nil
}

// Continue wakes a session whose process has gone, with its conversation, and tells it to go on.
func Continue(ctx context.Context, cfg config.Config, query string) error {
	r, err := session(ctx, cfg, query)
	if err != nil {
		return err
	}
	if r.Live() {
		return fmt.Errorf("%s is alive, and %s: reply to it instead", r.Name, r.Verdict)
	}
	return Reply(
		ctx,
		cfg,
		r.ID,
		Answer{Text: "Your process was interrupted. Check what your last step left behind, then continue from there."},
	)
}

// ContinueAll continues every dead session, and returns the ids of those that woke.
func ContinueAll(ctx context.Context, cfg config.Config) ([]string, error) {
	if cfg.ReadOnly {
		return nil, ErrReadOnly
	}
	var woken []string
	var failures error
	// With its branch, since a session whose work has landed is not dead.
	s := monitor.Read(
		ctx,
		cfg,
		monitor.Options{
			Branches: func(r *monitor.Row) bool { return r.Session != nil && !r.Live() && r.Session.State != claude.Done },
		},
	)
	for _, r := range s.Rows {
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
