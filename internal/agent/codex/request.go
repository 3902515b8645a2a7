package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"handoff-tui/ansi"
	"handoff-tui/internal/agent"
	"handoff-tui/internal/outline"
	"handoff-tui/internal/secret"
	"handoff-tui/internal/text"
)

// replayTimeout is how long the daemon may take to send a pending request again.
const replayTimeout = time.Second

// request is an agent.Request with what it takes to answer it.
type request struct {
	agent.Request
	needs   string  // in short
	step    string  // the call that it is about
	message message // zero for questions that do not block the turn
	results results // of a permission prompt
	err     error   // it is of a kind that is not known
}

// results are the answers to a permission prompt, in the protocol's terms.
type results struct {
	approve, decline object
	cancel           object   // declines, and ends the turn; nil if that takes an interrupt
	grants           []object // one for each of Grants
}

// decisions are the results for a command or an edit.
func decisions() results {
	return results{
		approve: object{"decision": "accept"},
		decline: object{"decision": "decline"},
		cancel:  object{"decision": "cancel"},
	}
}

// Request says what a session waits on, as its registry has read it.
func (b *Backend) Request(s *agent.Session) agent.Request {
	switch now := stateOf(s); {
	case now.request != nil && now.phase != agent.Working:
		return now.request.Request
	case now.phase == agent.Prompting:
		return agent.Request{Kind: agent.Dialog, Text: "its request has not been read", Token: "unread", Partial: true}
	case now.phase == agent.Unknown && s.Live():
		return agent.Request{Kind: agent.Dialog, Text: s.Err.Error(), Token: "unknown"}
	case now.phase == agent.Asking:
		return agent.Request{Kind: agent.Text, Text: s.Needs, Token: agent.Token(s.Needs)}
	default:
		return agent.Request{Kind: agent.Text, Text: now.words, Token: "none"}
	}
}

// peekRequest reads a thread's oldest request on a connection of its own, which ends the subscription. It gives nil if
// there is none any more, or it cannot be read.
func peekRequest(ctx context.Context, home Home, id string) *request {
	c, err := dial(ctx, home)
	if err != nil {
		return nil
	}
	defer c.close()
	c.timeout = queryTimeout
	q, _ := c.pending(id, func(message) bool { return true })
	return q
}

// pending subscribes to a thread, and gives the first request that is wanted, or nil.
func (c *conn) pending(id string, wanted func(message) bool) (*request, error) {
	t, err := c.resume(id, nil)
	if err != nil || !t.Status.waiting() {
		return nil, err
	}
	m, found, err := c.await(replayTimeout, func(m message) bool {
		return m.isRequest() && m.param("threadId") == id && wanted(m)
	})
	if !found {
		return nil, err
	}
	q := &request{message: m, Request: agent.Request{Kind: agent.Dialog, Token: tokenOf(m)}}
	params := gjson.ParseBytes(m.Params)
	switch m.Method {
	case "item/commandExecution/requestApproval":
		q.askCommand(params, t.Cwd)
	case "item/fileChange/requestApproval":
		changes, err := c.pendingChanges(id, m.param("itemId"))
		if err != nil {
			return nil, err
		}
		q.askEdit(params, changes, t.Cwd)
	case "item/tool/requestUserInput":
		q.ask(questionsOf(params.Get("questions").Array()))
		if params.Get("questions.#(isSecret==true)").Exists() {
			q.Kind, q.Questions = agent.Dialog, nil
		}
	case "item/permissions/requestApproval":
		q.askWider(params)
	case "mcpServer/elicitation/request":
		q.askForServer(params)
	default:
		q.err = unknown("the request " + m.Method)
		q.show(q.err.Error())
	}
	return q, nil
}

// tokenOf names one request. The daemon sends it again in the same words.
func tokenOf(m message) string { return agent.Token(string(m.ID) + string(m.Params)) }

// pendingChanges finds an edit that waits for approval, which only the thread's whole history has.
func (c *conn) pendingChanges(id, item string) ([]change, error) {
	var result json.RawMessage
	if err := c.call("thread/resume", object{"threadId": id}, &result); err != nil && !isRefused(err) {
		return nil, err
	}
	var changes []change
	for _, candidate := range gjson.GetBytes(result, "thread.turns|@reverse|0.items").Array() {
		if candidate.Get("id").Str != item {
			continue
		}
		for _, one := range candidate.Get("changes").Array() {
			changes = append(changes, change{
				path: one.Get("path").Str, kind: one.Get("kind.type").Str,
				movedTo: one.Get("kind.move_path").Str, text: one.Get("diff").Str,
			})
		}
	}
	return changes, nil
}

// opened is zero for a kind of request that does not say.
func (q *request) opened() time.Time {
	if at := gjson.GetBytes(q.message.Params, "startedAtMs"); at.Exists() {
		return time.UnixMilli(at.Int())
	}
	return time.Time{}
}

// show makes it a dialog that takes an attach.
func (q *request) show(said string) {
	q.Kind, q.Text = agent.Dialog, text.Summary(said)
	q.needs = secret.Mask(q.Text)
}

func (q *request) ask(questions []agent.Question) {
	if len(questions) == 0 {
		q.show("it asks a question")
		return
	}
	q.show(questions[0].Question)
	q.Kind, q.Questions = agent.Questions, questions
}

// permit makes it a permission prompt, whose text has a title on one line and then all that is asked for.
func (q *request) permit(step, title string, lines []string) {
	q.Kind, q.step = agent.Permission, secret.Mask(text.Summary(step))
	q.needs = "approve " + q.step
	q.Text = ansi.Line(ansi.Reveal(title)) + "\n\n" + ansi.Reveal(strings.Join(lines, "\n"))
}

func (q *request) grant(result object, label, description string) {
	q.results.grants = append(q.results.grants, result)
	q.Grants = append(q.Grants, agent.Option{Label: label, Description: ansi.Line(ansi.Reveal(description))})
}

func (q *request) askCommand(params gjson.Result, dir string) {
	command := unwrap(params.Get("command").Str)
	lines := []string{command}
	if cwd := params.Get("cwd").Str; cwd != "" && cwd != dir {
		lines = append(lines, "in: "+cwd)
	}
	for _, key := range []string{"networkApprovalContext", "additionalPermissions"} {
		if value := params.Get(key); value.Type != gjson.Null {
			lines = append(lines, key+": "+outline.Whole(value))
		}
	}
	subject := cmp.Or(command, params.Get("networkApprovalContext.host").Str)
	title := strings.TrimSuffix("Run a command: "+params.Get("reason").Str, ": ")
	q.permit(shellTool+": "+agent.CommandLine(subject), title, lines)
	q.results = decisions()
	offers := params.Get("availableDecisions").Array()
	for _, decision := range offers {
		prefix := decision.Get("acceptWithExecpolicyAmendment.execpolicy_amendment")
		result := object{"decision": json.RawMessage(decision.Raw)}
		switch {
		case decision.Str == "acceptForSession":
			q.grant(result, "Approve for this session", "this command is not asked about again")
		case prefix.Exists():
			q.grant(result, "Always approve", "Codex stores a rule for commands that start with `"+commandOf(prefix)+"`")
		}
	}
	approvesOnce := len(offers) == 0 || slices.ContainsFunc(offers, func(d gjson.Result) bool { return d.Str == "accept" })
	if kind := params.Get("kind").Str; subject == "" || !approvesOnce || (kind != "" && kind != "command") {
		q.Kind = agent.Dialog
	}
}

func (q *request) askEdit(params gjson.Result, changes []change, dir string) {
	if len(changes) == 0 {
		q.show("it asks to edit files, and Codex does not say which")
		return
	}
	subject := pathsOf(changes, dir)
	title := strings.TrimSuffix("Edit "+subject+": "+params.Get("reason").Str, ": ")
	if len(changes) == 1 && changes[0].kind != "update" {
		title = changes[0].verb() + strings.TrimPrefix(title, "Edit")
	}
	q.permit(editTool+": "+subject, title, []string{strings.TrimRight(diffOf(changes, dir), "\n")})
	q.Format, q.results = agent.Diff, decisions()
	forSession := object{"decision": "acceptForSession"}
	q.grant(forSession, "Approve for this session", "edits of the same files are not asked about again")
	if root := params.Get("grantRoot").Str; root != "" { // to approve would grant more than this edit
		q.show(fmt.Sprintf("it asks to write anywhere in %s from now on", root))
	}
}

// askWider is a request for more than the sandbox allows.
func (q *request) askWider(params gjson.Result) {
	wanted, reason := params.Get("permissions"), params.Get("reason").Str
	if !wanted.IsObject() {
		q.show("it asks for wider permissions: " + reason)
		return
	}
	title := strings.TrimSuffix("Widen its sandbox for the rest of this turn: "+reason, ": ")
	q.permit("wider permissions: "+cmp.Or(reason, outline.Line(wanted)), title, []string{outline.Whole(wanted)})
	granted := func(scope string) object { return object{"permissions": json.RawMessage(wanted.Raw), "scope": scope} }
	q.results = results{approve: granted("turn"), decline: object{"permissions": object{}}}
	q.grant(granted("session"), "Approve for this session", "later turns have these permissions too")
}

// askForServer is a form of an MCP server's, or the form without fields by which Codex asks whether to call its tool.
func (q *request) askForServer(params gjson.Result) {
	server, about := params.Get("serverName").Str, params.Get("_meta")
	hasFields := len(params.Get("requestedSchema.properties").Map()) > 0
	if about.Get("codex_approval_kind").Str != "mcp_tool_call" || params.Get("mode").Str != "form" || hasFields {
		q.show(server + " asks: " + params.Get("message").Str)
		return
	}
	tool, arguments := server+"."+about.Get("tool_name").Str, about.Get("tool_params")
	q.permit(tool+": "+outline.Line(arguments), "Call "+tool, []string{outline.Whole(arguments)})
	q.results = results{approve: object{"action": "accept", "content": object{}}, decline: object{"action": "decline"}}
	for _, reach := range about.Get("persist").Array() {
		result := object{"action": "accept", "content": object{}, "_meta": object{"persist": reach.Str}}
		switch reach.Str {
		case "session":
			q.grant(result, "Approve for this session", "calls of this tool are not asked about again")
		case "always":
			q.grant(result, "Always approve", "Codex stores that calls of this tool need no approval")
		}
	}
}

// questionsOf reads both kinds of question. One has titles and plain options, the other labels and descriptions.
func questionsOf(asked []gjson.Result) []agent.Question {
	var questions []agent.Question
	for _, one := range asked {
		question := agent.Question{Question: agent.Prose(cmp.Or(one.Get("question").Str, one.Get("title").Str))}
		for _, option := range one.Get("options").Array() {
			question.Options = append(question.Options, agent.Option{
				Label:       text.Summary(cmp.Or(option.Get("label").Str, option.Str)),
				Description: text.Summary(option.Get("description").Str),
			})
		}
		questions = append(questions, question)
	}
	return questions
}

// laterQuestions are those that a turn has asked without waiting. Their answer is an ordinary message.
func laterQuestions(turn lastTurn) *request {
	q := &request{Request: agent.Request{Token: agent.Token(turn.askedIn), TakesText: true}}
	q.ask(turn.questions)
	return q
}
