package claude

import (
	"bytes"
	"math"
	"strings"

	"github.com/tidwall/gjson"

	"handoff-tui/internal/agent"
)

// meter adds up a transcript and those of its subagents.
type meter struct {
	files   map[string]*agent.Transcript
	replies map[string]agent.Usage // by id, since each block of a reply has a record, and the last has the totals
	dollars float64
}

// NewMeter makes a meter for a conversation.
func (b *Backend) NewMeter(transcript string) agent.Meter {
	m := &meter{files: map[string]*agent.Transcript{}, replies: map[string]agent.Usage{}}
	return func() agent.Usage {
		m.read(transcript)
		for _, sub := range b.Subagents(transcript, nil) {
			m.read(sub.Transcript)
		}
		total := agent.Usage{Dollars: m.dollars}
		for _, reply := range m.replies {
			total = total.Plus(reply)
		}
		return total
	}
}

func (m *meter) read(path string) {
	if m.files[path] == nil {
		m.files[path] = &agent.Transcript{Path: path, Decode: m.decode}
	}
	if _, err := m.files[path].Advance(math.MaxInt64); err != nil {
		delete(m.files, path) // it is read from its start next time, which counts no reply twice
	}
}

func (m *meter) decode(_ *agent.Transcript, line []byte) {
	if !bytes.Contains(line, []byte(`"usage"`)) && !bytes.Contains(line, []byte(`"cost-state"`)) {
		return
	}
	switch gjson.GetBytes(line, "type").Str {
	case "cost-state": // written when a process exits, with the sum over all earlier ones
		m.dollars = gjson.GetBytes(line, "totalCostUSD").Float()
	case "assistant":
		message := gjson.GetBytes(line, "message")
		usage := message.Get("usage")
		m.replies[strings.Clone(message.Get("id").Str)] = agent.Usage{
			Input:  int(usage.Get("input_tokens").Int() + usage.Get("cache_creation_input_tokens").Int()),
			Cached: int(usage.Get("cache_read_input_tokens").Int()),
			Output: int(usage.Get("output_tokens").Int()),
		}
	}
}
