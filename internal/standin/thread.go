package standin

import "handoff-tui/internal/standin/script"

// thread is a conversation, that of the session or of a subagent, with the file that holds it.
type thread struct {
	path, sessionID, agentID string
	dir, branch, model       string

	last        *string
	lastReply   string
	contextSize int // in tokens
	messages    []script.Message
	shown       []string // the conversation as the screen gives it
}

func (t *thread) restore() {
	for _, r := range loadLines[record](t.path) {
		t.remember(r)
	}
}

// add ignores a failed write, as the real CLI carries on without its transcript.
func (t *thread) add(r record) {
	r.Parent, r.UUID = t.last, uuid()
	r.Timestamp = now()
	r.SessionID, r.SessionKind = t.sessionID, "bg"
	r.Version = Version
	r.Sidechain, r.AgentID = t.agentID != "", t.agentID
	r.Cwd, r.Branch = t.dir, t.branch
	_ = appendLine(t.path, r)
	t.remember(r)
}

// remember adds a record to what the model and the screen are given.
func (t *thread) remember(r record) {
	if r.Subtype == compactBoundary {
		t.messages = nil
		t.contextSize = r.Compaction.PostTokens
	}
	if r.Attachment != nil && r.Attachment.Type == queuedCommand {
		t.messages = append(t.messages, script.Message{Text: r.Attachment.Prompt})
		t.shown = append(t.shown, display("user", part{Text: r.Attachment.Prompt})...)
	}
	if r.Message == nil {
		return
	}
	t.last = &r.UUID
	if r.Type == "assistant" && !r.APIError && r.Message.ID != t.lastReply {
		t.lastReply = r.Message.ID
		t.contextSize = r.Message.Usage.Context()
		t.messages = append(t.messages, script.Message{Assistant: true})
	}
	for _, p := range r.Message.Content.parts() {
		if r.Type == "user" && p.Type == "text" {
			t.messages = append(t.messages, script.Message{Text: p.Text})
		}
		if !r.Meta && !r.CompactSummary {
			t.shown = append(t.shown, display(r.Type, p)...)
		}
	}
	t.shown = t.shown[max(0, len(t.shown)-scrollback):]
}

func (t *thread) prompt(o userMessage) {
	r := record{Type: "user", Meta: o.Meta, Message: &message{Role: "user"}}
	if o.Meta || o.Origin == "" {
		r.Message.Content.blocks = []part{{Type: "text", Text: o.Text}}
	} else {
		r.Message.Content.typed, r.Origin = o.Text, &origin{o.Origin}
	}
	t.add(r)
}

// reply writes a record for each block, as the real CLI does, and returns the ids of the calls.
func (t *thread) reply(r script.Reply, usage script.Usage) (callIDs []string) {
	var parts []part
	m := message{ID: "msg_" + token(12), Role: "assistant", Model: t.model, StopReason: "end_turn", Usage: &usage}
	if r.Text != "" {
		parts = append(parts, part{Type: "text", Text: r.Text})
	}
	for _, call := range r.Calls {
		id := "toolu_" + token(12)
		callIDs = append(callIDs, id)
		m.StopReason = "tool_use"
		parts = append(parts, part{Type: "tool_use", Name: call.Name, Input: &call.Input, ID: id})
	}
	for _, p := range parts {
		m.Content.blocks = []part{p}
		t.add(record{Type: "assistant", Message: &m})
	}
	return callIDs
}

func (t *thread) result(callID string, o outcome) {
	p := part{Type: "tool_result", Content: o.text, IsError: o.failure != "", ToolUseID: callID}
	m := &message{Role: "user", Content: content{blocks: []part{p}}}
	t.add(record{Type: "user", Message: m, ToolResult: &o.facts})
}

func (t *thread) announceModel() {
	t.add(record{Type: "attachment", Attachment: &attachment{Type: "model", Identity: &identity{t.model}}})
}
