package mockapi

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"handoff-tui/internal/files"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/standin/script"
	"handoff-tui/internal/testbed/fakecodex"
)

// Responses is the scripted Responses API, for the Codex CLI.
type Responses struct{ Home string }

type fields = map[string]any

func (s Responses) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	step := fakecodex.Next(s.Home, conversationIn(gjson.GetBytes(body, "input")))
	if lifts := step.LimitTo; !lifts.IsZero() {
		w.Header().Set("x-codex-primary-used-percent", "100")
		w.Header().Set("x-codex-primary-reset-at", fmt.Sprint(lifts.Unix()))
		w.WriteHeader(http.StatusTooManyRequests)
		_ = json.NewEncoder(w).Encode(fields{"error": fields{"type": "usage_limit_reached", "resets_at": lifts.Unix()}})
		return
	}
	if step.Gate != "" && !proc.Until(r.Context(), time.Hour, func() bool { return files.Exists(step.Gate) }) {
		return
	}
	w.Header().Set("content-type", "text/event-stream")
	id := fmt.Sprint(rand.Uint64())
	emit := func(kind string, event fields) {
		event["type"] = kind
		data, _ := json.Marshal(event)
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, data)
	}
	emit("response.created", fields{"response": fields{"id": "resp_" + id}})
	if step.Failure != "" {
		emit("response.failed", fields{"response": fields{"error": fields{"code": "context_length_exceeded"}}})
		return
	}
	emit("response.output_item.done", fields{"item": itemOf(step, id)})
	usage := fields{"input_tokens": step.Tokens - 100, "output_tokens": 100, "total_tokens": step.Tokens}
	emit("response.completed", fields{"response": fields{"id": "resp_" + id, "usage": usage}})
}

// conversationIn leaves out what the CLI says in the user's name, which starts with a tag.
func conversationIn(input gjson.Result) []script.Message {
	var conversation []script.Message
	for _, item := range input.Array() {
		said := cmp.Or(item.Get("content.0.text").Str, item.Get("content").Str)
		switch role := item.Get("role").Str; {
		case role == "assistant", strings.HasSuffix(item.Get("type").Str, "_call"):
			conversation = append(conversation, script.Message{Assistant: true})
		case item.Get("content.1.encrypted_content").Exists(): // the task of a subagent
			conversation = append(conversation, script.Message{Text: item.Get("content.1.encrypted_content").Str})
		case role == "user" && !strings.HasPrefix(said, "<"):
			conversation = append(conversation, script.Message{Text: said})
		}
	}
	return conversation
}

func itemOf(step fakecodex.Step, id string) fields {
	switch source := step.Script(); {
	case source != "":
		return fields{"type": "custom_tool_call", "call_id": "call_" + id, "name": "exec", "input": source}
	case step.Spawn != "":
		arguments, _ := json.Marshal(fields{"task_name": "helper", "message": step.Spawn, "fork_turns": "none"})
		return fields{
			"type": "function_call", "call_id": "call_" + id, "namespace": "collaboration", "name": "spawn_agent",
			"arguments": string(arguments),
		}
	case step.Ask:
		arguments, _ := json.Marshal(
			fields{"questions": []fields{{"title": fakecodex.Question, "options": fakecodex.Options}}},
		)
		return fields{
			"type": "function_call", "call_id": "call_" + id, "name": "request_user_input_async", "arguments": string(arguments),
		}
	}
	return fields{
		"type": "message", "role": "assistant", "id": "msg_" + id, "phase": "final_answer",
		"content": []fields{{"type": "output_text", "text": step.Say}},
	}
}
