package claude

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"handoff-tui/ansi"
	"handoff-tui/internal/agent"
)

// request is an agent.Request with the calls that its dialog may be about.
type request struct {
	agent.Request
	calls []agent.Entry
}

// Request says what a session waits on.
func (b *Backend) Request(s *agent.Session) agent.Request { return b.request(native(s)).Request }

func (b *Backend) request(s *Session) request {
	const recentEntries = 24
	t, err := b.tail(s, recentEntries)
	if err != nil {
		return requestOf(s, nil)
	}
	log := t.Activity()
	for _, sub := range b.Subagents(t.Path, nil) {
		if sub.Finished {
			continue
		}
		if t, err := agent.ReadTail(sub.Transcript, b.Decode, recentEntries, tailReach); err == nil {
			log.Calls = append(log.Calls, t.OpenCalls()...)
		}
	}
	return requestOf(s, log)
}

func requestOf(s *Session, log *agent.Activity) request {
	if s.Status != Waiting {
		return request{Request: textRequest(s, log)}
	}
	calls, logged := askedFor(s, log)
	q := request{Request: agent.Request{Kind: agent.Dialog, Text: cmp.Or(s.Needs, s.WaitingFor), Partial: !logged}}
	identity := s.Needs
	var whole []string
	if !logged {
		identity, whole = fmt.Sprint(identity, s.StatusSince.UnixMilli()), []string{s.Needs}
	}
	for _, call := range calls {
		identity, whole = identity+call.ID, append(whole, spellOut(call))
	}
	q.Token = token(identity)
	switch {
	case len(s.Questions) > 0 && !slices.ContainsFunc(calls, multiSelect):
		q.Kind, q.Questions = agent.Questions, s.Questions
		q.Text = s.Questions[0].Question
	case s.WaitingFor == PermissionPrompt && strings.HasPrefix(s.Needs, "approve "):
		q.Kind, q.Text = agent.Permission, strings.Join(whole, "\n\n")
		q.calls = calls
		if !logged {
			tool, subject := needed(s)
			q.calls = slices.DeleteFunc(calls, func(e agent.Entry) bool { return e.Tool != tool })
			q.calls = append(q.calls, agent.Entry{Tool: tool, Text: subject})
		}
	}
	return q
}

func textRequest(s *Session, log *agent.Activity) agent.Request {
	opening := s.Status == Busy && s.Tempo == TempoBlocked // the job's file hears of a dialog first
	q := agent.Request{Kind: agent.Text, Token: "none", Partial: opening}
	if log.Over() && log.Last.Kind != agent.Prompt {
		q.Text = log.Last.Text
	}
	if s.State == Blocked {
		q.Text, q.Token = cmp.Or(q.Text, s.Needs), token(s.Needs)
	}
	return q
}

func token(identity string) string {
	sum := sha256.Sum256([]byte(identity))
	return fmt.Sprintf("%x", sum[:6])
}

// needed is the tool that the registry says a session wants to use, and the start of what for.
func needed(s *Session) (tool, subject string) {
	tool, subject, _ = strings.Cut(strings.TrimPrefix(s.Needs, "approve "), ": ")
	return tool, strings.TrimSuffix(ansi.Line(subject), "…")
}

// askedFor lists the open calls that a dialog may be about: the registry gives only the start of the request. Logged
// is false when none fits it, as when the log lags and still ends in the call before.
func askedFor(s *Session, log *agent.Activity) (calls []agent.Entry, logged bool) {
	if log == nil || s.Needs == "" {
		return nil, false
	}
	calls = slices.Clone(log.Calls)
	tool, subject := needed(s)
	if len(s.Questions) > 0 {
		tool, subject = "AskUserQuestion", ansi.Line(s.Questions[0].Question)
	}
	for _, fits := range []func(agent.Entry) bool{
		func(e agent.Entry) bool { return e.Tool == tool && e.Text == subject },
		func(e agent.Entry) bool { return e.Tool == tool && strings.Contains(ansi.Line(spellOut(e)), subject) },
	} {
		if slices.ContainsFunc(calls, fits) {
			return slices.DeleteFunc(calls, func(e agent.Entry) bool { return !fits(e) }), true
		}
	}
	return calls, false
}

// spellOut gives all that an open call asks to do, hidden characters included.
func spellOut(e agent.Entry) string {
	var text strings.Builder
	text.WriteString(e.Tool)
	gjson.Parse(e.Input).ForEach(func(key, value gjson.Result) bool {
		separator := " "
		if strings.Contains(value.Str, "\n") {
			separator = "\n"
		}
		text.WriteString("\n" + key.String() + ":" + separator + cmp.Or(value.Str, value.Raw))
		return true
	})
	return ansi.Reveal(text.String())
}

// multiSelect reports whether an open call asks a question that takes several answers.
func multiSelect(e agent.Entry) bool {
	return gjson.Get(e.Input, "questions.#(multiSelect==true)").Exists()
}
