package claude

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/gjson"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/text"
)

// tailReach is how far back the latest entries of a transcript are looked for.
const tailReach = 8 << 20

// Transcript finds a session's transcript, or gives "".
func (b *Backend) Transcript(s *agent.Session) string {
	if listed := native(s); listed != nil {
		return b.Home.FindTranscript(listed)
	}
	return b.Home.findUnlisted(s.ID, s.LaunchDir)
}

func (b *Backend) tail(s *Session, want int) (*agent.Transcript, error) {
	return agent.ReadTail(b.Home.FindTranscript(s), b.Decode, want, tailReach)
}

// FindTranscript returns a session's transcript, or "". The file moves when the session enters a worktree.
func (h Home) FindTranscript(s *Session) string {
	name := s.SessionID + ".jsonl"
	if !validID(s.SessionID) {
		return ""
	}
	slug := projectSlug(cmp.Or(s.Dir, s.LaunchDir))
	for _, path := range []string{s.TranscriptHint, h.Path("projects", slug, name)} {
		if filepath.Base(path) == name && filestamp.Of(path).Exists() {
			return path
		}
	}
	projects, _ := os.ReadDir(h.Path("projects"))
	for _, project := range projects {
		if path := h.Path("projects", project.Name(), name); filestamp.Of(path).Exists() {
			return path
		}
	}
	return ""
}

// findUnlisted finds the transcript of a session that has left the registry. Its name starts with the session's id.
func (h Home) findUnlisted(id, dir string) string {
	if !validID(id) {
		return ""
	}
	projects := os.DirFS(h.Path("projects"))
	for _, project := range []string{projectSlug(dir), "*"} {
		if found, _ := fs.Glob(projects, project+"/"+id+`[.\-]*jsonl`); len(found) > 0 {
			return h.Path("projects", found[0])
		}
	}
	return ""
}

// projectSlug names the folder that holds the transcripts of the sessions in a directory.
func projectSlug(dir string) string {
	return strings.Map(func(r rune) rune {
		if r < 0x80 && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return r
		}
		return '-'
	}, dir)
}

// Decode adds one record to a transcript.
func (*Backend) Decode(t *agent.Transcript, line []byte) {
	switch recordType(line) {
	case "api-request":
		if strings.HasPrefix(gjson.GetBytes(line, "querySource").Str, "repl_main_thread") {
			t.Attempts++
			if t.Attempts == 1 {
				t.Asked = gjson.GetBytes(line, "timestamp").Time()
			}
		}
	case "queue-operation":
		decodeQueue(t, gjson.ParseBytes(line))
	case "attachment":
		decodeAttachment(t, line)
	case "system":
		decodeSystem(t, gjson.ParseBytes(line))
	case "assistant":
		decodeAssistant(t, gjson.ParseBytes(line))
	case "user":
		decodeUser(t, gjson.ParseBytes(line))
	}
}

// recordType knows an attachment by the start of its record, since there the type follows up to 100 kB of content.
func recordType(line []byte) string {
	const headLength = 160
	head := line[:min(len(line), headLength)]
	if gjson.GetBytes(head, "attachment").IsObject() {
		return cmp.Or(gjson.GetBytes(head, "type").Str, "attachment")
	}
	return gjson.GetBytes(line, "type").Str
}

func decodeAttachment(t *agent.Transcript, line []byte) {
	switch kind := gjson.GetBytes(line, "attachment.type").Str; kind {
	case "model":
		t.ModelID = text.Summary(gjson.GetBytes(line, modelIDPath).Str)
	case "queued_command": // a message that reached the model in the middle of a turn
		record := gjson.ParseBytes(line)
		unqueue(t, record.Get("attachment.prompt"))
		message := parseMessage(record.Get("attachment.prompt"), record.Get("attachment"))
		message.addTo(t, record.Get("timestamp").Time())
	default:
		if t.Depth > agent.Steps {
			addAttached(t, kind, line)
		}
	}
}

func decodeSystem(t *agent.Transcript, record gjson.Result) {
	switch record.Get("subtype").Str {
	case "turn_duration":
		t.TurnOver = true
	case "compact_boundary":
		t.Context = int(record.Get("compactMetadata.postTokens").Int())
		if record.Get("compactMetadata.trigger").Str == "auto" {
			t.CompactedAt = int(record.Get("compactMetadata.preTokens").Int())
		}
		addAside(t, record.Get("timestamp").Time(), "the conversation was compacted")
	default:
		if t.Depth > agent.Steps {
			addSystemNote(t, record)
		}
	}
}

func decodeAssistant(t *agent.Transcript, record gjson.Result) {
	at, message := record.Get("timestamp").Time(), record.Get("message")
	stop := message.Get("stop_reason").Str
	t.Attempts, t.TurnOver = 0, stop != "" && stop != "tool_use"
	t.LimitResetsAt, t.Denied = time.Time{}, ""
	if id := message.Get("id").Str; id != t.Reply { // the model replies only once every earlier call is answered
		t.Reply = strings.Clone(id)
		t.AbandonCalls()
	}
	kind := agent.Message
	if model := message.Get("model").Str; model != "<synthetic>" {
		t.Model, t.Branch = text.Summary(model), text.Summary(record.Get("gitBranch").Str)
		t.Context = contextSize(message.Get("usage"))
	} else if record.Get("isApiErrorMessage").Bool() {
		kind, t.LimitResetsAt = agent.APIError, limitResetTime(record)
	}
	for _, block := range message.Get("content").Array() {
		switch block.Get("type").Str {
		case "text":
			if said := agent.Prose(block.Get("text").Str); said != "" {
				t.Add(agent.Entry{At: at, Kind: kind, Text: said})
			}
		case "tool_use":
			addCall(t, at, block, record.Get("cwd").Str)
		}
	}
}

// contextSize is what the model read for an answer. The totals of an answer that took several passes are sums, so the
// last pass counts. A pass of another type has read another context.
func contextSize(usage gjson.Result) int {
	for _, pass := range usage.Get("iterations").Array() {
		if kind := pass.Get("type").Str; kind != "compaction" && kind != "advisor_message" {
			usage = pass
		}
	}
	var tokens int64
	for _, key := range []string{"input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"} {
		tokens += usage.Get(key).Int()
	}
	return int(tokens)
}

func decodeUser(t *agent.Transcript, record gjson.Result) {
	content := record.Get("message.content")
	if decodeResults(t, record, content) {
		return
	}
	unqueue(t, content)
	at := record.Get("timestamp").Time()
	if record.Get("isMeta").Bool() || record.Get("isCompactSummary").Bool() {
		if t.Depth > agent.Steps {
			addHidden(t, at, record)
		}
		return
	}
	message := parseMessage(content, record)
	if message.isInput() {
		t.AbandonCalls()
		t.Inputs++
		t.Attempts, t.TurnOver = 0, strings.HasPrefix(message.words, interrupted)
		t.LimitResetsAt, t.Denied = time.Time{}, ""
	}
	if strings.HasPrefix(message.words, interruptedCall) {
		t.Denied = refusedCall(t.Entries)
	}
	if message.command() == "/clear" { // it begins a new transcript
		t.TurnOver = true
	}
	message.addTo(t, at)
}

// decodeResults gives calls their results, and reports whether the record holds any.
func decodeResults(t *agent.Transcript, record, content gjson.Result) bool {
	found := false
	for _, block := range content.Array() {
		id := block.Get("tool_use_id")
		if !id.Exists() {
			continue
		}
		found, t.TurnOver = true, false
		if call := t.OpenCall(id.Str); call != nil {
			finish(t, call, block, record)
		} else {
			t.HoldResult(id.Str)
		}
	}
	return found
}
