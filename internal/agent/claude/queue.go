package claude

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"handoff-tui/internal/agent"
)

// maxQueued bounds the messages that a long transcript has lost along with its processes.
const maxQueued = 32

// decodeQueue follows the messages that wait for the session's present step to end. A message is known by its text and
// not by its place, since a queue that dies with its process leaves no record.
func decodeQueue(t *agent.Transcript, record gjson.Result) {
	content := record.Get("content")
	unqueue(t, content) // it is delivered, or taken back, or sent again
	if record.Get("operation").Str != "enqueue" {
		return
	}
	t.Inputs++
	m := parseMessage(content, record)
	isCommand := strings.HasPrefix(m.words, "/") || strings.HasPrefix(m.words, "!")
	if words := agent.Prose(m.words); m.fromUser && len(m.notes) == 0 && words != "" && !isCommand {
		waiting := agent.Entry{At: record.Get("timestamp").Time(), Kind: agent.Prompt, Text: words}
		t.Queued = append(t.Queued[max(len(t.Queued)-maxQueued+1, 0):], waiting)
	}
}

// unqueue forgets the waiting messages that a record holds. The CLI may join several into one.
func unqueue(t *agent.Transcript, content gjson.Result) {
	if len(t.Queued) == 0 {
		return
	}
	lines := "\n" + agent.Prose(parseMessage(content, gjson.Result{}).words) + "\n"
	t.Queued = slices.DeleteFunc(t.Queued, func(e agent.Entry) bool { return strings.Contains(lines, "\n"+e.Text+"\n") })
}
