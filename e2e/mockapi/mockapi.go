package mockapi

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"handoff-tui/internal/proc"
	"handoff-tui/internal/standin/script"
)

const (
	// pingEvery keeps a hanging stream open, as a live server's pings do.
	pingEvery = 5 * time.Second
	// latency is the least that an answer takes. When a turn ends at once, the CLI can write its start over its end.
	latency = 200 * time.Millisecond
)

// Server answers the sessions of one home folder.
type Server struct{ Home string }

type block struct {
	Type  string        `json:"type"`
	Text  *string       `json:"text,omitempty"`
	ID    string        `json:"id,omitempty"`
	Name  string        `json:"name,omitempty"`
	Input *script.Input `json:"input,omitempty"`
}

type message struct {
	ID         string       `json:"id"`
	Type       string       `json:"type"`
	Role       string       `json:"role"`
	Model      string       `json:"model"`
	Content    []block      `json:"content"`
	StopReason string       `json:"stop_reason,omitempty"`
	Usage      script.Usage `json:"usage"`
}

type delta struct {
	Type        string `json:"type,omitempty"`
	Text        string `json:"text,omitempty"`
	PartialJSON string `json:"partial_json,omitempty"`
	StopReason  string `json:"stop_reason,omitempty"`
}

type event struct {
	Type    string        `json:"type"`
	Index   int           `json:"index"`
	Message *message      `json:"message,omitempty"`
	Block   *block        `json:"content_block,omitempty"`
	Delta   *delta        `json:"delta,omitempty"`
	Usage   *script.Usage `json:"usage,omitempty"`
}

func (s Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	body, err := io.ReadAll(r.Body)
	var req request
	switch {
	case strings.HasSuffix(r.URL.Path, "/count_tokens"):
		fmt.Fprintf(w, `{"input_tokens": %d}`, len(body)/4)
		return
	case r.URL.Path != "/v1/messages":
		fail(w, http.StatusNotFound)
		return
	case err != nil || json.Unmarshal(body, &req) != nil:
		fail(w, http.StatusBadRequest)
		return
	}
	conversation := req.conversation(s.Home)
	var reply script.Reply // a request without tools asks for a name or a status line, and gets none
	switch {
	case req.asksForSummary():
		reply = script.Say("<summary>\n" + script.Summary(conversation) + "</summary>")
	case len(req.Tools) > 0, req.isFork():
		reply = script.Next(conversation)
		reply.Delay = max(reply.Delay, latency)
	}
	if !reply.Await(r.Context()) {
		return
	}
	if reply.ResetsAt != 0 {
		announceLimit(w.Header(), reply.ResetsAt)
	}
	if reply.Status != 0 {
		fail(w, reply.Status)
		return
	}
	m := compose(reply, req.Model, conversation.Usage(reply))
	switch {
	case req.Stream:
		stream(w, r, m, reply)
	case reply.Hang:
		<-r.Context().Done()
	default:
		_ = json.NewEncoder(w).Encode(m)
	}
}

func fail(w http.ResponseWriter, status int) {
	kind, message := script.Failure(status)
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"type": "error", "error": {"type": %q, "message": %q}}`, kind, message)
}

// announceLimit sets the headers of a refusal by a subscription's five-hour limit.
func announceLimit(header http.Header, resetsAt int64) {
	const prefix = "Anthropic-Ratelimit-Unified-"
	header.Set(prefix+"Status", "rejected")
	header.Set(prefix+"Reset", strconv.FormatInt(resetsAt, 10))
	header.Set(prefix+"Representative-Claim", "five_hour")
	header.Set(prefix+"Overage-Status", "rejected")
	header.Set(prefix+"Overage-Disabled-Reason", "org_level_disabled")
}

func compose(reply script.Reply, model string, usage script.Usage) message {
	m := message{
		ID:         "msg_" + rand.Text(),
		Type:       "message",
		Role:       "assistant",
		Model:      model,
		StopReason: "end_turn",
		Usage:      usage,
	}
	if reply.Text != "" || len(reply.Calls) == 0 {
		m.Content = append(m.Content, block{Type: "text", Text: &reply.Text})
	}
	for _, call := range reply.Calls {
		use := block{Type: "tool_use", ID: "toolu_" + rand.Text(), Name: call.Name, Input: &call.Input}
		m.Content = append(m.Content, use)
		m.StopReason = "tool_use"
	}
	return m
}

func stream(w http.ResponseWriter, r *http.Request, m message, reply script.Reply) {
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(e event) {
		data, _ := json.Marshal(e)
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", e.Type, data)
		_ = http.NewResponseController(w).Flush() // a client that has gone ends the request's context
	}
	head := m
	head.Content, head.StopReason = []block{}, ""
	send(event{Type: "message_start", Message: &head})
	for i, b := range m.Content {
		if b.Input == nil {
			send(event{Type: "content_block_start", Index: i, Block: &block{Type: "text", Text: new(string)}})
			for line := range strings.Lines(*b.Text) {
				send(event{Type: "content_block_delta", Index: i, Delta: &delta{Type: "text_delta", Text: line}})
				proc.Sleep(r.Context(), reply.Pace)
			}
		} else {
			input, _ := json.Marshal(b.Input)
			b.Input = &script.Input{}
			send(event{Type: "content_block_start", Index: i, Block: &b})
			whole := delta{Type: "input_json_delta", PartialJSON: string(input)}
			send(event{Type: "content_block_delta", Index: i, Delta: &whole})
		}
		send(event{Type: "content_block_stop", Index: i})
	}
	for reply.Hang && proc.Sleep(r.Context(), pingEvery) {
		send(event{Type: "ping"})
	}
	send(event{Type: "message_delta", Delta: &delta{StopReason: m.StopReason}, Usage: &m.Usage})
	send(event{Type: "message_stop"})
}
