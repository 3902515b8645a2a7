package standin

import (
	"encoding/json"
	"strings"

	"handoff-tui/internal/standin/script"
)

// record is one line of a transcript.
type record struct {
	Parent         *string  `json:"parentUuid"`
	Sidechain      bool     `json:"isSidechain"`
	AgentID        string   `json:"agentId,omitempty"`
	Type           string   `json:"type"`
	Subtype        string   `json:"subtype,omitempty"`
	Operation      string   `json:"operation,omitempty"`
	Message        *message `json:"message,omitempty"`
	Meta           bool     `json:"isMeta,omitempty"`
	Origin         *origin  `json:"origin,omitempty"`
	ToolResult     *facts   `json:"toolUseResult,omitempty"`
	QuerySource    string   `json:"querySource,omitempty"`
	DurationMs     int64    `json:"durationMs,omitempty"`
	APIError       bool     `json:"isApiErrorMessage,omitempty"`
	APIErrorStatus int      `json:"apiErrorStatus,omitempty"`
	UUID           string   `json:"uuid"`
	Timestamp      string   `json:"timestamp"`
	SessionKind    string   `json:"sessionKind"`
	Cwd            string   `json:"cwd"`
	SessionID      string   `json:"sessionId"`
	Version        string   `json:"version"`
	Branch         string   `json:"gitBranch,omitempty"`
}

type origin struct {
	Kind string `json:"kind"`
}

type message struct {
	ID         string        `json:"id,omitempty"`
	Role       string        `json:"role"`
	Model      string        `json:"model,omitempty"`
	Content    content       `json:"content"`
	StopReason string        `json:"stop_reason,omitempty"`
	Usage      *script.Usage `json:"usage,omitempty"`
}

// content is a bare string in a typed prompt, and a list of blocks everywhere else.
type content struct {
	typed  string
	blocks []part
}

type part struct {
	Type      string        `json:"type"`
	Text      string        `json:"text,omitempty"`
	Name      string        `json:"name,omitempty"`
	Input     *script.Input `json:"input,omitempty"`
	ID        string        `json:"id,omitempty"`
	Content   string        `json:"content,omitempty"`
	IsError   bool          `json:"is_error,omitempty"`
	ToolUseID string        `json:"tool_use_id,omitempty"`
}

func (c content) MarshalJSON() ([]byte, error) {
	if c.blocks == nil {
		return json.Marshal(c.typed)
	}
	return json.Marshal(c.blocks)
}

func (c *content) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &c.typed) == nil {
		return nil
	}
	return json.Unmarshal(data, &c.blocks)
}

func (c content) parts() []part {
	if c.blocks == nil {
		return []part{{Type: "text", Text: c.typed}}
	}
	return c.blocks
}

// facts is the structured side of a tool's result. The real CLI writes a bare string there when the tool failed.
type facts struct {
	failure        string
	Stdout         string            `json:"stdout,omitempty"`
	FilePath       string            `json:"filePath,omitempty"`
	BackgroundTask string            `json:"backgroundTaskId,omitempty"`
	AgentID        string            `json:"agentId,omitempty"`
	WorktreePath   string            `json:"worktreePath,omitempty"`
	WorktreeBranch string            `json:"worktreeBranch,omitempty"`
	Answers        map[string]string `json:"answers,omitempty"`
}

func (f facts) MarshalJSON() ([]byte, error) {
	if f.failure != "" {
		return json.Marshal(f.failure)
	}
	type plain facts
	return json.Marshal(plain(f))
}

// UnmarshalJSON accepts either form and keeps nothing: a restarted session has no use for them.
func (*facts) UnmarshalJSON([]byte) error { return nil }

func (h home) transcript(dir, sessionID string) string {
	slug := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '-'
	}, dir)
	return h.path("projects", slug[:min(len(slug), 200)], sessionID+".jsonl")
}

// thread is a conversation, that of the session or of a subagent, with the file that holds it.
type thread struct {
	path, sessionID, agentID string
	dir, branch, model       string

	last      *string
	lastReply string
	messages  []script.Message
	shown     []string // the conversation as the screen gives it
}

func (t *thread) restore() {
	for _, r := range loadLines[record](t.path) {
		t.absorb(r)
	}
}

// add ignores a failed write, as the real CLI carries on without its transcript.
func (t *thread) add(r record) {
	r.Parent, r.UUID, r.Timestamp, r.SessionKind, r.Version = t.last, uuid(), now(), "bg", Version
	r.Sidechain, r.AgentID, r.SessionID, r.Cwd, r.Branch = t.agentID != "", t.agentID, t.sessionID, t.dir, t.branch
	_ = appendLine(t.path, r)
	t.absorb(r)
}

func (t *thread) absorb(r record) {
	if r.Message == nil {
		return
	}
	t.last = &r.UUID
	if r.Type == "assistant" && !r.APIError && r.Message.ID != t.lastReply {
		t.lastReply = r.Message.ID
		t.messages = append(t.messages, script.Message{Assistant: true})
	}
	for _, p := range r.Message.Content.parts() {
		if r.Type == "user" && p.Type == "text" {
			t.messages = append(t.messages, script.Message{Text: p.Text})
		}
		if !r.Meta {
			t.shown = append(t.shown, display(r.Type, p)...)
		}
	}
	t.shown = t.shown[max(0, len(t.shown)-scrollback):]
}

func (t *thread) prompt(o opening) {
	r := record{Type: "user", Meta: o.Meta, Message: &message{Role: "user"}}
	if o.Meta || o.Origin == "" {
		r.Message.Content.blocks = []part{{Type: "text", Text: o.Text}}
	} else {
		r.Message.Content.typed, r.Origin = o.Text, &origin{o.Origin}
	}
	t.add(r)
}

// reply writes a record for each block, as the real CLI does, and returns the id of the tool call.
func (t *thread) reply(r script.Reply, usage script.Usage) string {
	var parts []part
	m := message{ID: "msg_" + token(12), Role: "assistant", Model: t.model, StopReason: "end_turn", Usage: &usage}
	callID := "toolu_" + token(12)
	if r.Text != "" {
		parts = append(parts, part{Type: "text", Text: r.Text})
	}
	if r.Call != nil {
		m.StopReason = "tool_use"
		parts = append(parts, part{Type: "tool_use", Name: r.Call.Name, Input: &r.Call.Input, ID: callID})
	}
	for _, p := range parts {
		m.Content.blocks = []part{p}
		t.add(record{Type: "assistant", Message: &m})
	}
	return callID
}

func (t *thread) result(callID string, o outcome) {
	p := part{Type: "tool_result", Content: o.text, IsError: o.failure != "", ToolUseID: callID}
	t.add(record{Type: "user", Message: &message{Role: "user", Content: content{blocks: []part{p}}}, ToolResult: &o.facts})
}

func (t *thread) apiError(status int, text string) {
	t.add(record{Type: "assistant", APIError: true, APIErrorStatus: status, Message: &message{
		ID: uuid(), Role: "assistant", Model: "<synthetic>", StopReason: "stop_sequence", Usage: &script.Usage{},
		Content: content{blocks: []part{{Type: "text", Text: text}}},
	}})
}
