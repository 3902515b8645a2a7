package codex

import (
	"cmp"
	"math"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/files"
	"handoff-tui/internal/text"
)

// Transcript finds a thread's rollout, also once it has been archived.
func (b *Backend) Transcript(s *agent.Session) string {
	if path := stateOf(s).rollout; path != "" && files.Exists(path) {
		return path
	}
	return b.home.find(s.ID)
}

// Decode adds a line of a rollout. Messages are taken from events, since the raw ones include what Codex tells the
// model in the user's name.
func (b *Backend) Decode(t *agent.Transcript, line []byte) {
	kind := kindOf(line)
	switch kind {
	case "turn_context", "token_usage_record":
		t.Model = cmp.Or(text.Summary(gjson.GetBytes(line, "payload.model").Str), t.Model)
		if kind == "turn_context" {
			t.Dir = gjson.GetBytes(line, "payload.cwd").Str
		} else {
			t.Reply = gjson.GetBytes(line, "payload.response_id").Str
			t.Context = int(gjson.GetBytes(line, "payload.usage.total_tokens").Int())
		}
	case "event_msg":
		b.addEvent(t, gjson.GetBytes(line, "timestamp").Time(), gjson.GetBytes(line, "payload"))
	case "response_item":
		switch gjson.GetBytes(line, "payload.type").Str {
		case "message":
			const recovery = `<codex_internal_context source="daemon_recovery">`
			if strings.HasPrefix(gjson.GetBytes(line, "payload.content.0.text").Str, recovery) {
				at := gjson.GetBytes(line, "timestamp").Time()
				t.Add(agent.Entry{At: at, Kind: agent.Notice, Text: "the daemon has restarted, and continues the turn"})
			}
		case "custom_tool_call", "function_call":
			addCalls(t, gjson.GetBytes(line, "timestamp").Time(), gjson.GetBytes(line, "payload"))
		case "custom_tool_call_output", "function_call_output":
			closeCalls(t, gjson.GetBytes(line, "payload"))
		}
	}
}

func (b *Backend) addEvent(t *agent.Transcript, at time.Time, event gjson.Result) {
	switch event.Get("type").Str {
	case "task_started":
		t.AbandonCalls()
		t.TurnOver, t.Interrupted = false, false
		t.LimitResetsAt = time.Time{}
		t.Window = cmp.Or(int(event.Get("model_context_window").Int()), t.Window)
	case "item_completed":
		b.addItem(t, at, event.Get("item"))
	case "token_count":
		t.Context = cmp.Or(int(event.Get("info.last_token_usage.total_tokens").Int()), t.Context)
		t.Window = cmp.Or(int(event.Get("info.model_context_window").Int()), t.Window)
		if !t.TurnOver { // kept only if the turn ends at the limit
			t.LimitResetsAt = resetOf(event.Get("rate_limits"))
		}
	case "task_complete", "turn_aborted":
		t.AbandonCalls()
		how, words := endingOf(event)
		t.TurnOver, t.Interrupted = true, how == interrupted
		if how != limited {
			t.LimitResetsAt = time.Time{}
		}
		if how == limited || how == failed {
			t.Add(agent.Entry{At: at, Kind: agent.APIError, Text: words})
		} else if how != completed {
			t.Add(agent.Entry{At: at, Kind: agent.Notice, Text: cmp.Or(words, string(interrupted))})
		}
	}
}

// resetOf is when the last of the used-up quotas resets, or else the first quota.
func resetOf(limits gjson.Result) time.Time {
	var reset int64
	for _, name := range []string{"primary", "secondary"} {
		if quota := limits.Get(name); quota.Get("used_percent").Float() >= 100 {
			reset = max(reset, quota.Get("resets_at").Int())
		}
	}
	if reset = cmp.Or(reset, limits.Get("primary.resets_at").Int()); reset == 0 {
		return time.Time{}
	}
	return time.Unix(reset, 0)
}

func (b *Backend) addItem(t *agent.Transcript, at time.Time, item gjson.Result) {
	switch item.Get("type").Str {
	case "UserMessage":
		t.Inputs++
		t.Add(agent.Entry{At: at, Kind: agent.Prompt, Text: cmp.Or(agent.Prose(textOf(item.Get("content"))), "[an image]")})
	case "AgentMessage", "Plan":
		if said := agent.Prose(textOf(item.Get("content")) + item.Get("text").Str); said != "" {
			t.Add(agent.Entry{At: at, Kind: agent.Message, Text: said})
		}
	case "CommandExecution":
		finishCommand(t, at, item)
	case "FileChange":
		finishEdit(t, at, item)
	case "SubAgentActivity":
		b.home.linkSubagent(t, item)
	case "WebSearch":
		t.Add(agent.Entry{At: at, Kind: agent.Call, Tool: "WebSearch", Text: text.Summary(item.Get("query").Str)})
	case "ContextCompaction":
		t.Add(agent.Entry{At: at, Kind: agent.Notice, Text: "the context was compacted"})
	}
}

// textOf joins the texts of a list of parts. A plain string is its own text.
func textOf(content gjson.Result) string { return strings.Join(textsOf(content), "\n") }

func textsOf(content gjson.Result) []string {
	var texts []string
	for _, part := range content.Array() {
		if said := cmp.Or(part.Str, part.Get("text").Str); said != "" {
			texts = append(texts, said)
		}
	}
	return texts
}

// Subagents is empty: a thread's subagents are threads of their own, of which the daemon tells.
func (b *Backend) Subagents(string, []agent.Subagent) []agent.Subagent { return nil }

// CompactsAt is nine tenths of the model's window, or the user's own limit. Codex reports only 95% of the window.
func (b *Backend) CompactsAt(_ *agent.Session, a *agent.Activity) int {
	point := a.Window * 90 / 95
	if c, _ := b.home.config(); point > 0 && c.CompactLimit > 0 {
		return min(point, c.CompactLimit)
	}
	return point
}

// NewMeter reads the running totals that Codex logs after each answer.
func (b *Backend) NewMeter(transcript string) agent.Meter {
	var usage agent.Usage
	decode := func(_ *agent.Transcript, line []byte) {
		if kindOf(line) != "event_msg" {
			return
		}
		if total := gjson.GetBytes(line, "payload.info.total_token_usage"); total.Exists() {
			usage.Cached = int(total.Get("cached_input_tokens").Int())
			usage.Input, usage.Output = int(total.Get("input_tokens").Int())-usage.Cached, int(total.Get("output_tokens").Int())
		}
	}
	t := &agent.Transcript{Path: transcript, Decode: decode}
	return func() agent.Usage {
		if _, err := t.Advance(math.MaxInt64); err != nil {
			t = &agent.Transcript{Path: transcript, Decode: decode}
		}
		return usage
	}
}
