package codex

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/tidwall/gjson"

	"handoff-tui/internal/agent"
)

const forkTimeout = 10 * time.Minute

// Fork asks a copy of the thread that is never stored. The copy can write nothing, and ask for nothing.
func (b *Backend) Fork(ctx context.Context, s *agent.Session, question string) (string, error) {
	c, err := b.connectOrStart(ctx)
	if err != nil {
		return "", err
	}
	defer c.close()
	var forked threadResult
	params := object{
		"threadId":       s.ID,
		"ephemeral":      true,
		"excludeTurns":   true,
		"sandbox":        readOnly,
		"approvalPolicy": "never",
	}
	if err := c.call("thread/fork", params, &forked); err != nil {
		return "", err
	}
	id := forked.Thread.ID
	turn, err := c.startTurn(id, question)
	if err != nil {
		return "", err
	}
	m, ended, err := c.await(forkTimeout, func(m message) bool { return m.is("turn/completed", id) })
	if !ended {
		b.abandon(ctx, id, turn)
		return "", cmp.Or(ctx.Err(), err, errors.New("it gave no answer in ten minutes"))
	}
	if cause := m.param("turn.error.message"); cause != "" {
		return "", &rpcError{Message: cause}
	}
	return agent.Prose(m.param(`turn.items.#(type=="agentMessage")#|@reverse|0.text`)), nil
}

// abandon interrupts a fork, which would otherwise work on in the daemon.
func (b *Backend) abandon(ctx context.Context, id, turn string) {
	if c, err := b.connect(context.WithoutCancel(ctx)); err == nil {
		defer c.close()
		c.timeout = queryTimeout
		_ = c.call("turn/interrupt", object{"threadId": id, "turnId": turn}, nil) // at worst it ends by itself
	}
}

// Settings is what the thread's latest turn ran with.
func (b *Backend) Settings(s *agent.Session) agent.Settings {
	var settings agent.Settings
	_, _ = agent.ReadTail(b.Transcript(s), func(t *agent.Transcript, line []byte) {
		if kindOf(line) != "turn_context" {
			return
		}
		turn := gjson.GetBytes(line, "payload")
		// Each is read alone, so that a policy that is not known does not cost the successor its sandbox.
		boxed, _ := parseMode(turn.Get("sandbox_policy.type").Str)
		asking, _ := parseMode(turn.Get("approval_policy").Str)
		m := mode{sandbox: boxed.sandbox, approvals: asking.approvals}
		settings = agent.Settings{Model: turn.Get("model").Str, PermissionMode: m.String()}
		t.Add(agent.Entry{Kind: agent.Prompt})
	}, 1, 8*turnReach)
	return settings
}

// TaskList is empty: Codex keeps none unless its plan tool is turned on.
func (b *Backend) TaskList(*agent.Session) []string { return nil }
