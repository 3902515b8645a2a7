package relay

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/claude"
	"handoff-tui/internal/config"
	"handoff-tui/internal/proc"
	"handoff-tui/monitor"
)

// RequestKind is what a session waits on.
type RequestKind string

// The kinds of request. Every kind but Open is a dialog, in which Enter chooses.
const (
	Open       RequestKind = "text"
	Permission RequestKind = "permission"
	Questions  RequestKind = "question"
	Other      RequestKind = "dialog" // one that can only be answered by attaching
)

// The choices on a permission prompt.
const (
	Approve = 1
	Deny    = 2
)

// Request is what a session waits on, whole. Its texts are safe to show.
type Request struct {
	Kind      RequestKind       `json:"kind"`
	Text      string            `json:"text"`
	Questions []claude.Question `json:"questions,omitempty"`
	Token     string            `json:"token"` // changes when the request does
	complete  bool
	calls     []claude.Entry // what a permission prompt may be about
}

// RequestOf says what a row waits on.
func RequestOf(r *monitor.Row) Request {
	s := r.Session
	if s == nil || s.Status != claude.Waiting {
		opening := s != nil && s.Status == claude.Busy &&
			s.Tempo == claude.TempoBlocked // the job's file hears of a dialog first
		q := Request{Kind: Open, Token: "none", complete: !opening}
		if r.Log != nil && r.Log.TurnOver && r.Log.Last.Kind != claude.Prompt {
			q.Text = r.Log.Last.Text
		}
		if s != nil && s.State == claude.Blocked {
			q.Text, q.Token = cmp.Or(q.Text, s.Needs), token(s.Needs)
		}
		return q
	}
	calls, logged := askedFor(r)
	q := Request{Kind: Other, Text: cmp.Or(s.Needs, s.WaitingFor), complete: logged}
	identity := s.Needs
	var whole []string
	if !logged {
		identity, whole = fmt.Sprint(identity, s.StatusSince.UnixMilli()), []string{s.Needs}
	}
	for _, call := range calls {
		identity, whole = identity+call.ID, append(whole, call.Request())
	}
	switch q.Token = token(identity); {
	case len(s.Questions) > 0 && !slices.ContainsFunc(calls, claude.Entry.MultiSelect):
		q.Kind, q.Questions, q.Text = Questions, s.Questions, s.Questions[0].Question
	case s.WaitingFor == claude.PermissionPrompt && strings.HasPrefix(s.Needs, "approve "):
		q.Kind, q.Text, q.calls = Permission, strings.Join(whole, "\n\n"), calls
		if tool, subject := needed(s); !logged {
			q.calls = append(
				slices.DeleteFunc(calls, func(e claude.Entry) bool { return e.Tool != tool }),
				claude.Entry{Tool: tool, Text: subject},
			)
		}
	}
	return q
}

func token(identity string) string {
	sum := sha256.Sum256([]byte(identity))
	return fmt.Sprintf("%x", sum[:6])
}

// needed is the tool that the registry says a session wants to use, and the start of what for.
func needed(s *claude.Session) (tool, subject string) {
	tool, subject, _ = strings.Cut(strings.TrimPrefix(s.Needs, "approve "), ": ")
	return tool, strings.TrimSuffix(ansi.Line(subject), "…")
}

// askedFor lists the open calls that a dialog may be about: the registry gives only the start of the request. Logged
// is false when none fits it, as when the log lags and still ends in the call before.
func askedFor(r *monitor.Row) (calls []claude.Entry, logged bool) {
	if r.Log == nil || r.Session.Needs == "" {
		return nil, false
	}
	calls = slices.Clone(r.Log.Calls)
	for _, agent := range r.Log.Subagents {
		if !agent.Finished {
			if t, err := claude.ReadTail(agent.Transcript, 16, 8<<20); err == nil {
				calls = append(calls, t.OpenCalls()...)
			}
		}
	}
	tool, subject := needed(r.Session)
	if questions := r.Session.Questions; len(questions) > 0 {
		tool, subject = "AskUserQuestion", ansi.Line(questions[0].Question)
	}
	for _, fits := range []func(claude.Entry) bool{
		func(e claude.Entry) bool { return e.Tool == tool && e.Text == subject },
		func(e claude.Entry) bool { return e.Tool == tool && strings.Contains(ansi.Line(e.Request()), subject) },
	} {
		if slices.ContainsFunc(calls, fits) {
			return slices.DeleteFunc(calls, func(e claude.Entry) bool { return !fits(e) }), true
		}
	}
	return calls, false
}

// SettleTime is allowed for a dialog to reach its three files, which it does one after the other.
const SettleTime = 1500 * time.Millisecond

// Settling reports whether a row's dialog has only just opened, so that its request and token are about to change.
func Settling(r *monitor.Row) bool {
	s := r.Session
	return s != nil && s.Status == claude.Waiting && min(time.Since(s.StatusSince), time.Since(s.Updated)) < SettleTime &&
		!RequestOf(r).complete
}

// Ask reads afresh what a session waits on.
func Ask(ctx context.Context, cfg config.Config, query string) (r *monitor.Row, q Request, err error) {
	proc.Until(ctx, SettleTime, func() bool {
		if r, err = session(ctx, cfg, query); err == nil {
			q = RequestOf(r)
		}
		return err != nil || q.complete
	})
	return r, q, err
}
