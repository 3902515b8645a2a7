package claude

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
	"unicode"

	"github.com/tidwall/gjson"

	"handoff-tui/internal/filestamp"
)

const (
	// MaxRecord is the longest line of a transcript that is decoded. A longer one is skipped, with a notice.
	MaxRecord = 4 << 20
	// openWindow is how far back a result looks for its call.
	openWindow = 64
)

// Transcript is a conversation, read from some point of its file to the end of the last whole line.
type Transcript struct {
	Path     string
	Entries  []Entry
	Whole    bool // it was read from the start of the file
	Model    string
	Branch   string    // where the last answer was given
	Context  int       // tokens
	Attempts int       // API requests since the last answer
	Asked    time.Time // the first of them
	TurnOver bool
	Inputs   int // messages from the user, queued ones included
	Stamp    filestamp.Stamp

	offset   int64
	skipping bool // the offset is inside a line that is not wanted
	behind   bool
	message  string // the id of the model's latest reply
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

// projectSlug names the folder that holds the transcripts of the sessions in a directory.
func projectSlug(dir string) string {
	return strings.Map(func(r rune) rune {
		if r < 0x80 && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return r
		}
		return '-'
	}, dir)
}

// ReadTail reads the end of a transcript: enough for the wanted number of entries, looking back at most reach bytes.
func ReadTail(path string, want int, reach int64) (*Transcript, error) {
	const bytesPerEntry, growth = 2 << 10, 8
	size := filestamp.Of(path).Size
	for window := min(int64(max(want, 8))*bytesPerEntry, reach); ; window = min(window*growth, reach) {
		t := &Transcript{Path: path, Whole: window >= size}
		if !t.Whole {
			t.offset, t.skipping = size-window-1, true
		}
		if _, err := t.Advance(math.MaxInt64); err != nil {
			return nil, err
		}
		if len(t.Entries) >= want || t.Whole || window >= reach {
			return t, nil
		}
	}
}

// ErrReplaced is a transcript that has been moved, truncated or replaced, and must be found and read anew.
var ErrReplaced = errors.New("the transcript was moved or replaced")

var readers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 128<<10) }}

// Advance reads what has been appended, stopping after about limit bytes. It reports whether it read anything.
func (t *Transcript) Advance(limit int64) (bool, error) {
	stamp := filestamp.Of(t.Path)
	if t.Stamp.Exists() && (stamp.Inode != t.Stamp.Inode || stamp.Size < t.Stamp.Size) {
		return false, ErrReplaced
	}
	if stamp.Exists() && stamp.Size == t.offset {
		t.Stamp = stamp
		return false, nil
	}
	file, err := os.OpenFile(t.Path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false, err
	}
	defer file.Close()
	if !t.skipping && !atLineStart(file, t.offset) { // it was truncated, and has since grown past the old end
		return false, ErrReplaced
	}
	t.Stamp = stamp
	in, _ := readers.Get().(*bufio.Reader)
	defer readers.Put(in)
	in.Reset(io.NewSectionReader(file, t.offset, stamp.Size-t.offset))

	start := t.offset
	var long []byte
	for t.offset-start < limit {
		part, err := in.ReadSlice('\n')
		switch whole := err == nil; {
		case t.skipping:
			t.offset, t.skipping = t.offset+int64(len(part)), !whole
		case len(long)+len(part) > MaxRecord:
			const notice = "a record of over 4 MiB is left out"
			t.Entries = append(t.Entries, Entry{Kind: Notice, At: stamp.Time(), Text: notice})
			t.offset, t.skipping, long = t.offset+int64(len(long)+len(part)), !whole, nil
		case whole:
			if len(long) > 0 {
				part, long = append(long, part...), long[:0]
			}
			t.offset += int64(len(part))
			t.take(part)
		default:
			long = append(long, part...)
		}
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return false, err
		}
	}
	t.behind = t.offset-start >= limit && t.offset < stamp.Size
	return t.offset > start, nil
}

func atLineStart(file *os.File, offset int64) bool {
	var before [1]byte
	_, err := file.ReadAt(before[:], offset-1)
	return offset == 0 || (err == nil && before[0] == '\n')
}

// take decodes one record.
func (t *Transcript) take(line []byte) {
	switch gjson.GetBytes(line, "type").Str {
	case "api-request":
		if strings.HasPrefix(gjson.GetBytes(line, "querySource").Str, "repl_main_thread") {
			t.Attempts++
			if t.Attempts == 1 {
				t.Asked = gjson.GetBytes(line, "timestamp").Time()
			}
		}
	case "queue-operation":
		if gjson.GetBytes(line, "operation").Str == "enqueue" {
			t.Inputs++
		}
	case "system":
		switch gjson.GetBytes(line, "subtype").Str {
		case "turn_duration":
			t.TurnOver = true
		case "compact_boundary":
			at := gjson.GetBytes(line, "timestamp").Time()
			t.Entries = append(t.Entries, Entry{Kind: Notice, At: at, Text: "the conversation was compacted"})
		}
	case "assistant":
		t.takeAssistant(gjson.ParseBytes(line))
	case "user":
		t.takeUser(gjson.ParseBytes(line))
	}
}

func (t *Transcript) takeAssistant(record gjson.Result) {
	at, message := record.Get("timestamp").Time(), record.Get("message")
	stop := message.Get("stop_reason").Str
	t.Attempts, t.TurnOver = 0, stop != "" && stop != "tool_use"
	if id := message.Get("id").Str; id != t.message { // the model replies only once every earlier call is answered
		t.message = strings.Clone(id)
		t.abandonCalls()
	}
	kind := Answer
	if model := message.Get("model").Str; model != "<synthetic>" {
		usage := message.Get("usage")
		t.Model, t.Branch = summary(model), summary(record.Get("gitBranch").Str)
		t.Context = int(usage.Get("input_tokens").Int() + usage.Get("cache_creation_input_tokens").Int() +
			usage.Get("cache_read_input_tokens").Int())
	} else if record.Get("isApiErrorMessage").Bool() {
		kind = Fault
	}
	for _, block := range message.Get("content").Array() {
		switch block.Get("type").Str {
		case "text":
			if text := prose(block.Get("text").Str); text != "" {
				t.Entries = append(t.Entries, Entry{At: at, Kind: kind, Text: text})
			}
		case "tool_use":
			t.Entries = append(t.Entries, callEntry(at, block, record.Get("cwd").Str))
		}
	}
}

func (t *Transcript) takeUser(record gjson.Result) {
	content, results := record.Get("message.content"), false
	for _, block := range content.Array() {
		if id := block.Get("tool_use_id"); id.Exists() {
			results, t.TurnOver = true, false
			recent := t.recent()
			if i := slices.IndexFunc(recent, func(e Entry) bool { return e.Open && e.ID == id.Str }); i >= 0 {
				recent[i].finish(block)
			}
		}
	}
	if results || record.Get("isMeta").Bool() {
		return
	}
	if text := blockText(content); text != "" {
		t.abandonCalls()
		t.Inputs++
		t.Attempts, t.TurnOver = 0, strings.HasPrefix(text, interrupted)
		t.Entries = append(t.Entries, userEntry(record.Get("timestamp").Time(), text))
	}
}

// abandonCalls closes the calls for which no result will come.
func (t *Transcript) abandonCalls() {
	recent := t.recent()
	for i := range recent {
		if e := &recent[i]; e.Open {
			e.Open, e.Failed, e.ID, e.Input, e.Result = false, true, "", "", "no result"
		}
	}
}

func (t *Transcript) recent() []Entry { return t.Entries[max(len(t.Entries)-openWindow, 0):] }

// OpenCalls lists the calls that have no result yet, oldest first.
func (t *Transcript) OpenCalls() []Entry {
	var open []Entry
	for _, e := range t.recent() {
		if e.Open {
			open = append(open, e)
		}
	}
	return open
}

// Settled is the number of leading entries that can no longer change.
func (t *Transcript) Settled() int {
	if i := slices.IndexFunc(t.recent(), func(e Entry) bool { return e.Open }); i >= 0 {
		return len(t.Entries) - len(t.recent()) + i
	}
	return len(t.Entries)
}

// Keep forgets all but the last n entries.
func (t *Transcript) Keep(n int) {
	if extra := len(t.Entries) - n; extra > 0 {
		t.Entries, t.Whole = slices.Clone(t.Entries[extra:]), false
	}
}

// Repeats counts how often the latest call has been made in a row, with the same result, in this turn.
func (t *Transcript) Repeats() (last Entry, times int) {
	var open Entry
	for _, e := range slices.Backward(t.Entries) {
		switch {
		case e.Kind == Prompt || e.Kind == Notice:
			return last, times
		case e.Kind != Call:
		case e.Open:
			open = e
		case times > 0 && e.sum != last.sum, open.Open && (e.Tool != open.Tool || e.Text != open.Text):
			return last, times
		default:
			last, times = e, times+1
		}
	}
	return last, times
}

// Behind reports whether Advance stopped at its limit with more still to read.
func (t *Transcript) Behind() bool { return t.behind }
