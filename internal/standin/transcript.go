package standin

import (
	"encoding/json"
	"regexp"

	"handoff-tui/internal/standin/script"
)

// record is one line of a transcript.
type record struct {
	Parent         *string       `json:"parentUuid"`
	Sidechain      bool          `json:"isSidechain"`
	AgentID        string        `json:"agentId,omitempty"`
	Type           string        `json:"type"`
	Subtype        string        `json:"subtype,omitempty"`
	Operation      string        `json:"operation,omitempty"`
	Message        *message      `json:"message,omitempty"`
	Meta           bool          `json:"isMeta,omitempty"`
	Origin         *origin       `json:"origin,omitempty"`
	ToolResult     *facts        `json:"toolUseResult,omitempty"`
	QuerySource    string        `json:"querySource,omitempty"`
	DurationMs     int64         `json:"durationMs,omitempty"`
	APIError       bool          `json:"isApiErrorMessage,omitempty"`
	APIErrorStatus int           `json:"apiErrorStatus,omitempty"`
	APIErrorName   string        `json:"apiError,omitempty"`
	Error          string        `json:"error,omitempty"`
	Quota          *quota        `json:"quotaLimits,omitempty"`
	Content        string        `json:"content,omitempty"`
	Reason         string        `json:"reason,omitempty"`
	Attachment     *attachment   `json:"attachment,omitempty"`
	Compaction     *compaction   `json:"compactMetadata,omitempty"`
	CompactSummary bool          `json:"isCompactSummary,omitempty"`
	ToolUseID      string        `json:"toolUseId,omitempty"`
	Name           string        `json:"name,omitempty"`
	Input          *script.Input `json:"input,omitempty"`
	UUID           string        `json:"uuid"`
	Timestamp      string        `json:"timestamp"`
	SessionKind    string        `json:"sessionKind"`
	Cwd            string        `json:"cwd"`
	SessionID      string        `json:"sessionId"`
	Version        string        `json:"version"`
	Branch         string        `json:"gitBranch,omitempty"`
}

const (
	compactBoundary = "compact_boundary"
	queuedCommand   = "queued_command"
)

type quota struct {
	Status   string `json:"status"`
	ResetsAt int64  `json:"resetsAt"`
	Type     string `json:"rateLimitType"`
}

type compaction struct {
	Trigger    string `json:"trigger"`
	PreTokens  int    `json:"preTokens"`
	PostTokens int    `json:"postTokens"`
}

// attachment is what the CLI adds to a conversation by itself.
type attachment struct {
	Type     string    `json:"type"`
	Prompt   string    `json:"prompt,omitempty"`
	Origin   *origin   `json:"origin,omitempty"`
	Identity *identity `json:"identity,omitempty"`
}

type identity struct {
	ModelID string `json:"modelId"`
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

var notInSlug = regexp.MustCompile(`[^a-zA-Z0-9]`)

func (h home) transcript(dir, sessionID string) string {
	slug := notInSlug.ReplaceAllString(dir, "-")
	return h.path("projects", slug[:min(len(slug), 200)], sessionID+".jsonl")
}

func userText(text string) *message { return &message{Role: "user", Content: content{typed: text}} }

func apiErrorRecord(status int, text string) record {
	m := &message{
		ID:         uuid(),
		Role:       "assistant",
		Model:      "<synthetic>",
		StopReason: "stop_sequence",
		Usage:      &script.Usage{},
		Content:    content{blocks: []part{{Type: "text", Text: text}}},
	}
	return record{Type: "assistant", APIError: true, APIErrorStatus: status, Message: m}
}
