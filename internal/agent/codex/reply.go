package codex

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/refusal"
)

const (
	deliveryTimeout = 20 * time.Second
	// joinTimeout is how long a message in mid-turn is waited for before it counts as queued.
	joinTimeout = 300 * time.Millisecond
)

// Reply answers a pending request, or sends a message. For a message it starts the daemon and loads the thread if need
// be.
func (b *Backend) Reply(
	ctx context.Context,
	s *agent.Session,
	q agent.Request,
	a agent.Answer,
) (agent.Delivery, error) {
	if q.Kind != agent.Text && !q.TakesText {
		return agent.Delivered, b.answer(ctx, s, q.Token, a.Choices)
	}
	c, err := b.connectOrStart(ctx)
	if err != nil {
		return "", err
	}
	defer c.close()
	t, err := b.load(ctx, c, s.ID)
	if err != nil {
		return "", err
	}
	// A thread that has woken meanwhile has had its answer, or has been continued by a graceful restart.
	was := stateOf(s).phase
	woken := t.Status.Type == active && (was == agent.Dead || was == agent.Starting || q.TakesText)
	if t.Status.waiting() || woken || (q.TakesText && !stillAsks(t.Path, q)) {
		return "", agent.ErrChanged
	}
	if len(a.Choices) > 0 {
		a.Text = spellOut(q.Questions, a.Choices)
	}
	return c.deliver(t, a.Text)
}

func stillAsks(rollout string, q agent.Request) bool {
	turn, _ := readLastTurn(rollout)
	return laterQuestions(turn).Token == q.Token
}

// load has the daemon load a thread, and subscribes to it.
func (b *Backend) load(ctx context.Context, c *conn, id string) (t thread, err error) {
	config := b.configToLoad(id)
	// A process that looks whether the thread has a writer holds its lock for an instant.
	proc.Until(ctx, 100*time.Millisecond, func() bool {
		t, err = c.resume(id, config)
		return !isRefused(err)
	})
	if isRefused(err) && b.home.hasWriter(id) {
		return t, errOutside
	}
	return t, err
}

var errOutside = refusal.New(
	"a Codex outside the daemon runs this thread",
	"answer or end that one in its own terminal",
)

// deliver sends a message, and waits until the model has it. In mid-turn that is after the present step.
func (c *conn) deliver(t thread, said string) (agent.Delivery, error) {
	if _, err := c.startTurn(t.ID, said); err != nil {
		return "", err
	}
	timeout := deliveryTimeout
	if t.Status.Type == active {
		timeout = joinTimeout
	}
	taken, err := c.awaitTaken(t.ID, timeout)
	switch {
	case taken:
		return agent.Delivered, nil
	case err == nil:
		return agent.Queued, nil
	}
	return "", err
}

// awaitTaken waits until a thread has added a message of the user's to its conversation.
func (c *conn) awaitTaken(id string, timeout time.Duration) (bool, error) {
	m, taken, err := c.await(timeout, func(m message) bool {
		return m.is("turn/completed", id) || (m.is("item/completed", id) && m.param("item.type") == "userMessage")
	})
	if cause := m.param("turn.error.message"); cause != "" {
		return false, &rpcError{Message: cause}
	}
	return taken, err
}

// spellOut words the answers to questions as a message.
func spellOut(questions []agent.Question, choices []agent.Choice) string {
	var lines []string
	for i, question := range questions {
		lines = append(lines, question.Question+" "+strings.Join(answersTo(question, choices[i]), ", "))
	}
	return strings.Join(lines, "\n")
}

func answersTo(question agent.Question, choice agent.Choice) []string {
	var answers []string
	for _, n := range choice.Options {
		answers = append(answers, question.Options[n-1].Label)
	}
	if choice.Text != "" {
		answers = append(answers, choice.Text)
	}
	return answers
}

// answer sends the choices to the request with this token, and waits until the thread has left it behind.
func (b *Backend) answer(ctx context.Context, s *agent.Session, token string, choices []agent.Choice) error {
	id := s.ID
	if known := stateOf(s).request; known != nil { // it may be a subagent's
		id = cmp.Or(known.message.param("threadId"), id)
	}
	c, err := b.connect(ctx)
	if errors.Is(err, errNoDaemon) { // requests die with their daemon
		return agent.ErrChanged
	} else if err != nil {
		return err
	}
	defer c.close()
	q, err := c.pending(id, func(m message) bool { return tokenOf(m) == token })
	if err != nil {
		return err
	} else if q == nil {
		return agent.ErrChanged
	}
	result, err := b.resultFor(ctx, c, s.ID, q, choices)
	if err == nil {
		err = c.send(object{"id": q.message.ID, "result": result})
	}
	if err != nil {
		return err
	}
	_, resolved, err := c.await(deliveryTimeout, func(m message) bool {
		return m.is("serverRequest/resolved", id) && gjson.GetBytes(m.Params, "requestId").Raw == string(q.message.ID)
	})
	if err == nil && !resolved {
		return errors.New("the choice was sent, but the session still waits: attach to see why")
	}
	// The status follows in a moment, unless another request is pending.
	_, _, _ = c.await(joinTimeout, func(m message) bool { return m.is("thread/status/changed", id) })
	return err
}

// resultFor words the choices in the protocol's terms.
func (b *Backend) resultFor(
	ctx context.Context, c *conn, session string, q *request, choices []agent.Choice,
) (object, error) {
	if q.Kind == agent.Questions {
		answers := object{}
		for i, question := range q.Questions {
			answers[q.message.param(fmt.Sprint("questions.", i, ".id"))] = object{"answers": answersTo(question, choices[i])}
		}
		return object{"answers": answers}, nil
	}
	switch choice := choices[0]; {
	case slices.Contains(choice.Options, agent.Approve):
		return q.results.approve, nil
	case !slices.Contains(choice.Options, agent.Deny):
		return q.results.grants[choice.Options[0]-agent.Deny-1], nil
	case q.message.param("threadId") != session:
		return q.results.decline, b.explainToParent(ctx, c, session, q, choice.Text)
	default:
		return b.deny(c, q, choice.Text)
	}
}

// deny prepares a denial, and gives its result. That has no place for a reason, which goes ahead of it as a message.
// Without one, the turn is ended, and waits to be told what to do.
func (b *Backend) deny(c *conn, q *request, reason string) (object, error) {
	id, turn := q.message.param("threadId"), q.message.param("turnId")
	if reason != "" {
		said := textInput("I have denied that call. " + reason)
		return q.results.decline, c.call("turn/steer", object{"threadId": id, "expectedTurnId": turn, "input": said}, nil)
	}
	err := b.amend(id, func(n *note) { n.DeniedTurn, n.DeniedCall = turn, q.step })
	if err != nil || q.results.cancel != nil {
		return q.results.cancel, err
	}
	return q.results.decline, c.interrupt(id)
}

// explainToParent gives the session the reason for denying its subagent a call, since a subagent takes no message.
func (b *Backend) explainToParent(ctx context.Context, c *conn, session string, q *request, reason string) error {
	if reason == "" {
		return nil
	}
	if _, err := b.load(ctx, c, session); err != nil {
		return err
	}
	_, err := c.startTurn(session, "I have denied your subagent a call ("+q.step+"). "+reason)
	return err
}
