package claude

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/proc"
)

const (
	deliveryTimeout = 20 * time.Second
	releaseTimeout  = 5 * time.Second
	// takenTimeout is how long an idle session may take to pass a message from its queue to the model.
	takenTimeout = 3 * time.Second
)

// Reply answers through the session's hook if one waits on the request, and otherwise on a hidden console. A session
// that has no process is resumed.
func (b *Backend) Reply(
	ctx context.Context,
	s *agent.Session,
	q agent.Request,
	a agent.Answer,
) (agent.Delivery, error) {
	if !s.Live() {
		return b.resume(ctx, s, a.Text)
	}
	r := responder{Backend: b, id: s.ID, request: q}
	if q.Kind != agent.Text {
		now, err := r.current(ctx)
		switch {
		case err != nil:
			return "", err
		case now.Token != q.Token:
			return "", agent.ErrChanged
		case now.hookTakes(a.Choices):
			return agent.Delivered, r.decide(ctx, now.hook, a.Choices)
		}
		r.call = now.call
	}
	var err error
	if r.console, err = b.Open(ctx, s.ID, b.folder(s)); err != nil {
		return "", err
	}
	defer r.console.Close()
	if q.Kind == agent.Text {
		return r.write(ctx, native(s), a.Text)
	}
	return r.choose(ctx, native(s), a.Choices)
}

// responder answers one request.
type responder struct {
	*Backend
	id      string
	request agent.Request
	call    agent.Entry // of a dialog
	console *Console    // nil until the screen is needed
}

// current is what the session waits on now.
func (r responder) current(ctx context.Context) (request, error) {
	s, err := r.session(ctx, r.id)
	if s == nil {
		return request{}, errors.Join(agent.ErrChanged, err)
	}
	return r.Backend.request(s, func() View {
		if r.console == nil {
			return r.view(ctx, r.id)
		}
		return r.console.Settled(ctx)
	}), nil
}

func (r responder) decide(ctx context.Context, h *hook, choices []agent.Choice) error {
	if err := h.decide(r.request.Kind, choices); err != nil {
		return fmt.Errorf("%w (%w)", agent.ErrChanged, err)
	}
	return r.awaitTaken(ctx)
}

// awaitTaken waits until the session has left the dialog behind.
func (r responder) awaitTaken(ctx context.Context) error {
	taken := func() bool {
		now, err := r.current(ctx)
		return err == nil && now.Token != r.request.Token
	}
	if !proc.Until(ctx, deliveryTimeout, taken) {
		return errors.New("the choice was sent, but the session still waits: attach to see why")
	}
	return nil
}

func (r responder) write(ctx context.Context, s *Session, text string) (agent.Delivery, error) {
	if !r.console.ShowsSoon(ctx, View.HasInput) {
		return "", agent.ErrChanged
	}
	view := r.console.Settled(ctx)
	typed := view.DraftIs(literal(text)) // by an earlier try, which was killed before its Enter
	if view.Draft() && !typed {
		return "", errors.New("its input box holds a draft that the reply would be joined to: " +
			"attach, and send or clear that first")
	}
	delivery := r.inbox(ctx, s)
	if !typed {
		// The space keeps Enter from continuing a line that ends in a backslash, or completing an emoji or a path.
		if err := r.console.Paste(literal(text) + " "); err != nil {
			return "", err
		}
	}
	if err := r.press(ctx, enter, View.Draft); err != nil {
		return "", fmt.Errorf("%w; the text may be left in its input box", err)
	}
	if !proc.Until(ctx, deliveryTimeout, func() bool { return delivery() != "" }) {
		return "", errors.New("the reply was typed, but the session has not taken it: attach to see why")
	}
	if s.Status != Busy {
		proc.Until(ctx, takenTimeout, func() bool { return delivery() == agent.Delivered })
	}
	return delivery(), nil
}

// literal keeps a text from being taken for a slash command, a shell command or the order to quit.
func literal(text string) string {
	quits := slices.Contains([]string{"exit", "quit", ":q", ":q!", ":wq", ":wq!"}, strings.ToLower(text))
	if quits || strings.ContainsAny(text[:1], "/!#&") {
		return "Reply: " + text
	}
	return text
}

// inbox returns a function that says how far a message has come that was sent after this call, or "" if none was.
func (b *Backend) inbox(ctx context.Context, s *Session) func() agent.Delivery {
	t, err := b.tail(s, 0)
	var delivery agent.Delivery
	isPrompt := func(e agent.Entry) bool { return e.Kind == agent.Prompt }
	return func() agent.Delivery {
		if err != nil {
			if now, _ := b.session(ctx, s.ID); now != nil && now.Live() && now.StatusSince.After(s.StatusSince) {
				delivery = agent.Delivered
			}
			return delivery
		}
		inputs, entries := t.Inputs, len(t.Entries)
		_, err = t.Advance(agent.MaxRecord)
		if slices.ContainsFunc(t.Entries[entries:], isPrompt) {
			delivery = agent.Delivered
		} else if t.Inputs > inputs {
			delivery = cmp.Or(delivery, agent.Queued)
		}
		return delivery
	}
}

// resume wakes a session that has no process.
func (b *Backend) resume(ctx context.Context, s *agent.Session, text string) (agent.Delivery, error) {
	if !validID(s.Conversation) {
		return "", fmt.Errorf("session %s has no conversation to resume", s.ID)
	}
	// Until the daemon has let go of a session, the CLI resumes it as a copy.
	woken := false
	releasedOrWoken := func() bool {
		now, err := b.session(ctx, s.ID)
		if now == nil {
			return err == nil
		}
		woken = now.Live()
		return woken || !now.Hosted
	}
	if !proc.Until(ctx, releaseTimeout, releasedOrWoken) {
		return "", fmt.Errorf("%s is being restarted: try again in a moment", s.ID)
	}
	if woken {
		return "", agent.ErrChanged
	}
	delivery := b.inbox(ctx, native(s))
	id, err := backgrounded(
		b.run(ctx, changeTimeout, b.folder(s), "--bg", "--resume", s.Conversation, "--", literal(text)),
	)
	if err != nil {
		return "", err
	}
	if id != s.ID { // a copy, which would work beside the original
		return "", errors.Join(fmt.Errorf("%s was running after all: try again", s.ID), b.Stop(ctx, id))
	}
	if !proc.Until(ctx, startTimeout, func() bool { return delivery() != "" }) {
		return "", fmt.Errorf("%s did not wake: see `handoff-tui status`", s.ID)
	}
	proc.Until(ctx, takenTimeout, func() bool { return delivery() == agent.Delivered })
	return delivery(), nil
}
