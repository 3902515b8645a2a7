package claude

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/refusal"
)

const (
	deliveryTimeout = 20 * time.Second
	releaseTimeout  = 5 * time.Second
	// dialogDeaf outlasts the moment in which the CLI drops the keys for a new dialog, up to 200 ms. Pressing again is
	// no way out: a key that was only slow would let its repeat answer the next prompt.
	dialogDeaf = 500 * time.Millisecond
)

var errUnexpectedScreen = refusal.New(
	"its screen does not show what was expected, so nothing was sent",
	"attach to answer it",
)

// Reply types an answer on a hidden console, or resumes a session that has no process.
func (b *Backend) Reply(ctx context.Context, s *agent.Session, q agent.Request, a agent.Answer) error {
	if !s.Live() {
		return b.resume(ctx, s, a.Text)
	}
	console, err := b.Open(ctx, s.ID, b.folder(s))
	if err != nil {
		return err
	}
	defer console.Close()
	r := responder{Backend: b, console: console, id: s.ID, request: q}
	if q.Kind == agent.Text {
		return r.write(ctx, native(s), a.Text)
	}
	return r.choose(ctx, a.Choices)
}

// responder answers one request on a hidden console.
type responder struct {
	*Backend
	console *Console
	id      string
	request agent.Request
}

// current is what the session waits on now.
func (r responder) current(ctx context.Context) (request, error) {
	s, err := r.session(ctx, r.id)
	if s == nil {
		return request{}, errors.Join(agent.ErrChanged, err)
	}
	return r.Backend.request(s, func() View { return r.console.Settled(ctx) }), nil
}

// press sends a key only if the session still waits on the same request, and its screen shows what the key is for.
func (r responder) press(ctx context.Context, key string, shows func(View) bool) error {
	shown := r.console.Shows(ctx, shows)
	isDialog := r.request.Kind != agent.Text
	if shown && isDialog {
		time.Sleep(dialogDeaf)
	}
	now, err := r.current(ctx)
	if err != nil {
		return err
	}
	otherDialog := isDialog && now.Token != r.request.Token
	if now.Kind != r.request.Kind || otherDialog {
		return agent.ErrChanged
	}
	if !shown || !shows(r.console.Settled(ctx)) {
		return errUnexpectedScreen
	}
	return r.console.Press(key)
}

func (r responder) choose(ctx context.Context, choices []int) error {
	q, err := r.current(ctx)
	switch {
	case err != nil:
	case r.request.Kind == agent.Permission && choices[0] == agent.Approve:
		err = r.approve(ctx, q)
	case r.request.Kind == agent.Permission:
		err = r.press(ctx, Escape, View.Dialog)
	}
	for i, question := range r.request.Questions {
		if err == nil {
			err = r.press(ctx, strconv.Itoa(choices[i]), func(v View) bool { return v.Asks(question.Question) })
		}
	}
	if len(r.request.Questions) > 1 && err == nil {
		err = r.press(ctx, "1", func(v View) bool { return v.Key("Submit answers") == "1" })
	}
	if err != nil {
		return err
	}
	taken := func() bool {
		now, err := r.current(ctx)
		return err == nil && now.Token != r.request.Token
	}
	if !proc.Until(ctx, deliveryTimeout, taken) {
		return errors.New("the choice was typed, but the session still waits: attach to see why")
	}
	return nil
}

func (r responder) approve(ctx context.Context, now request) error {
	if now.Token != r.request.Token {
		return agent.ErrChanged
	}
	var key string
	shown := r.console.Shows(ctx, func(v View) bool {
		key = v.ApprovalKey(now.call)
		return key != ""
	})
	if !shown {
		return errUnexpectedScreen
	}
	return r.press(ctx, key, func(v View) bool { return v.ApprovalKey(now.call) == key })
}

func (r responder) write(ctx context.Context, s *Session, text string) error {
	view := r.console.Settled(ctx)
	if !view.HasInput() {
		return agent.ErrChanged
	}
	if view.Draft() {
		return errors.New("its input box holds a draft that the reply would be joined to: " +
			"attach, and send or clear that first")
	}
	received := r.inbox(ctx, s)
	// The space keeps Enter from continuing a line that ends in a backslash, or completing an emoji or a path.
	if err := r.console.Paste(literal(text) + " "); err != nil {
		return err
	}
	if err := r.press(ctx, "\r", View.Draft); err != nil {
		return fmt.Errorf("%w; the text may be left in its input box", err)
	}
	if !proc.Until(ctx, deliveryTimeout, received) {
		return errors.New("the reply was typed, but the session has not taken it: attach to see why")
	}
	return nil
}

// literal keeps a text from being taken for a slash command, a shell command or the order to quit.
func literal(text string) string {
	quits := slices.Contains([]string{"exit", "quit", ":q", ":q!", ":wq", ":wq!"}, strings.ToLower(text))
	if quits || strings.ContainsAny(text[:1], "/!#&") {
		return "Reply: " + text
	}
	return text
}

// inbox returns a test of whether the session has received a message since this call.
func (b *Backend) inbox(ctx context.Context, s *Session) func() bool {
	t, err := b.tail(s, 0)
	return func() bool {
		if err == nil {
			before := t.Inputs
			_, err = t.Advance(agent.MaxRecord)
			return t.Inputs > before
		}
		now, _ := b.session(ctx, s.ID)
		return now != nil && now.Live() && now.StatusSince.After(s.StatusSince)
	}
}

// resume wakes a session that has no process.
func (b *Backend) resume(ctx context.Context, s *agent.Session, text string) error {
	if !validID(s.Conversation) {
		return fmt.Errorf("session %s has no conversation to resume", s.ID)
	}
	// Until the daemon has let go of a session, the CLI resumes it as a copy.
	released := func() bool {
		now, err := b.session(ctx, s.ID)
		if now == nil {
			return err == nil
		}
		return !now.Live() && !now.Hosted
	}
	if !proc.Until(ctx, releaseTimeout, released) {
		return fmt.Errorf("%s is being restarted: try again in a moment", s.ID)
	}
	received := b.inbox(ctx, native(s))
	id, err := backgrounded(
		b.run(ctx, changeTimeout, b.folder(s), "--bg", "--resume", s.Conversation, "--", literal(text)),
	)
	if err != nil {
		return err
	}
	if id != s.ID { // a copy, which would work beside the original
		return errors.Join(fmt.Errorf("%s was running after all: try again", s.ID), b.Stop(ctx, id))
	}
	if !proc.Until(ctx, startTimeout, received) {
		return fmt.Errorf("%s did not wake: see `handoff-tui status`", s.ID)
	}
	return nil
}
