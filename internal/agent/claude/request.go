package claude

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"handoff-tui/ansi"
	"handoff-tui/internal/agent"
)

// request is an agent.Request with the call that its dialog is about.
type request struct {
	agent.Request
	call agent.Entry
	hook *hook // nil when only the screen can answer
}

// Request says what a session waits on.
func (b *Backend) Request(s *agent.Session) agent.Request {
	return b.request(native(s), func() View { return b.view(context.Background(), s.ID) }).Request
}

// request looks at the screen only if the files leave open which call is asked about.
func (b *Backend) request(s *Session, screen func() View) request {
	const recentEntries = 24
	want := recentEntries
	if s.Status != Waiting { // with no dialog open, only the last answer counts
		want = 1
	}
	t, err := b.tail(s, want)
	if err != nil {
		return requestOf(s, nil, nil, screen)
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
	return requestOf(s, log, b.hooks(s.ID), screen)
}

func requestOf(s *Session, log *agent.Activity, hooks []hook, screen func() View) request {
	if s.Status != Waiting {
		return request{Request: textRequest(s, log)}
	}
	calls := askedFor(s, log)
	unhooked := func(call agent.Entry) bool { return hookFor(hooks, call) == nil }
	if hooked := slices.DeleteFunc(slices.Clone(calls), unhooked); len(hooked) > 0 {
		calls = hooked
	}
	q := request{Request: agent.Request{Kind: agent.Dialog, Text: cmp.Or(s.Needs, s.WaitingFor), Partial: len(calls) == 0}}
	identity := fmt.Sprint(s.Needs, s.StatusSince.UnixMilli())
	if len(calls) > 0 {
		identity = s.Needs + calls[0].ID
	}
	q.Token = agent.Token(identity)
	asksPermission := s.WaitingFor == permissionPrompt && strings.HasPrefix(s.Needs, "approve ")
	switch {
	case len(s.Questions) > 0:
		q.askQuestions(s, calls)
	case !asksPermission:
	case len(calls) == 0:
		q.askUnlogged(s)
	case len(calls) == 1:
		q.ask(calls[0], identity)
	default:
		q.askShown(s, calls, screen())
	}
	q.hook = hookFor(hooks, q.call)
	if q.hook != nil && q.Kind == agent.Permission {
		q.Text, q.Format = describe(agent.Entry{Tool: q.call.Tool, Input: string(q.hook.Input)})
		if q.call.Tool != planTool {
			_, q.Grants = q.hook.grants()
		}
	}
	return q
}

// hookTakes reports whether a hook waits that can give this answer. It is not told of the modes that a plan's dialog
// offers, so those are read from the screen and chosen there.
func (q request) hookTakes(choices []agent.Choice) bool {
	choosesMode := q.call.Tool == planTool && choices[0].Options[0] > agent.Deny
	return q.hook != nil && !choosesMode
}

func hookFor(hooks []hook, call agent.Entry) *hook {
	if i := slices.IndexFunc(hooks, func(h hook) bool { return call.ID != "" && h.isFor(call) }); i >= 0 {
		return &hooks[i]
	}
	return nil
}

func (q *request) ask(call agent.Entry, identity string) {
	q.Kind, q.call = agent.Permission, call
	q.Text, q.Format = describe(call)
	q.Token = agent.Token(identity)
}

func (q *request) askQuestions(s *Session, calls []agent.Entry) {
	q.Kind, q.Questions = agent.Questions, slices.Clone(s.Questions)
	q.Text = s.Questions[0].Question
	if len(calls) > 0 {
		q.call = calls[0]
	}
	for i := range q.Questions {
		q.Questions[i].Multiple = gjson.Get(q.call.Input, fmt.Sprint("questions.", i, ".multiSelect")).Bool()
	}
}

// askUnlogged makes do with the registry's words while the log lags. They are enough only for a whole command.
func (q *request) askUnlogged(s *Session) {
	if name, subject := needed(s); name == "Bash" && !strings.HasSuffix(s.Needs, "…") {
		q.Kind, q.call = agent.Permission, agent.Entry{Tool: name, Text: subject}
	}
}

// askShown picks the call that the screen shows. Calls that are the same in every word are told apart by the dialog's
// title, which counts them. If no one call is left, the request stays a dialog that needs an attach.
func (q *request) askShown(s *Session, calls []agent.Entry, v View) {
	calls = slices.DeleteFunc(calls, func(call agent.Entry) bool { return v.ApprovalKey(call) == "" })
	if len(calls) > 1 {
		calls = slices.DeleteFunc(calls, func(call agent.Entry) bool { return !v.showsEdit(call) })
	}
	differs := func(call agent.Entry) bool { return call.Checksum != calls[0].Checksum }
	if len(calls) == 0 || slices.ContainsFunc(calls, differs) {
		q.Text += " (several calls fit that, and its screen does not tell which is meant)"
		q.Partial = true
		return
	}
	identity := s.Needs + calls[0].ID
	if len(calls) > 1 {
		identity += squeeze(v.dialog()[1])
	}
	q.ask(calls[0], identity)
}

func textRequest(s *Session, log *agent.Activity) agent.Request {
	opening := s.Status == Busy && s.Tempo == TempoBlocked // the job's file hears of a dialog first
	q := agent.Request{Kind: agent.Text, Token: "none", Partial: opening}
	if log.TurnEnded() && log.Last.Kind != agent.Prompt {
		q.Text = log.Last.Text
	}
	if s.State == Blocked {
		q.Text, q.Token = cmp.Or(q.Text, s.Needs), agent.Token(s.Needs)
	}
	return q
}

// needed is what the registry says that a session wants: a tool's name as the screen gives it, such as Update for Edit,
// and the start of the call's command, file or address if it has one.
func needed(s *Session) (name, subject string) {
	name, subject, _ = strings.Cut(strings.TrimPrefix(s.Needs, "approve "), ": ")
	return name, strings.TrimSuffix(ansi.Line(subject), "…")
}

// subjectOf makes a relative path whole, as the registry has it.
func subjectOf(call agent.Entry, dir string) string {
	input := gjson.Parse(call.Input)
	path := input.Get("file_path").Str
	if path != "" && !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return squeeze(ansi.Line(cmp.Or(input.Get("command").Str, path, input.Get("url").Str)))
}

// askedFor lists the open calls that a dialog may be about. There is none while the log lags.
func askedFor(s *Session, log *agent.Activity) []agent.Entry {
	if log == nil || s.Needs == "" {
		return nil
	}
	name, subject := needed(s)
	subject = squeeze(subject)
	cutShort := strings.HasSuffix(s.Needs, "…")
	fits := func(call agent.Entry) bool {
		switch {
		case len(s.Questions) > 0:
			return call.Tool == "AskUserQuestion" &&
				squeeze(ansi.Sanitize(gjson.Get(call.Input, "questions.0.question").Str)) == squeeze(s.Questions[0].Question)
		case name == "plan":
			return call.Tool == planTool
		case strings.HasSuffix(name, "(MCP)") != strings.HasPrefix(call.Tool, mcpPrefix):
			return false
		case subject == "":
			return subjectOf(call, s.Dir) == "" && (call.Tool != "Agent" || name == "Agent")
		case cutShort:
			return strings.HasPrefix(subjectOf(call, s.Dir), subject)
		}
		return subjectOf(call, s.Dir) == subject
	}
	return slices.DeleteFunc(slices.Clone(log.Calls), func(call agent.Entry) bool { return !fits(call) })
}
