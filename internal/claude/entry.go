package claude

import (
	"cmp"
	"hash/crc32"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"handoff-tui/ansi"
)

// Kind is what an Entry is.
type Kind uint8

// The kinds.
const (
	Prompt Kind = iota // from the user
	Answer             // the model's text
	Call               // a tool call, with its result once there is one
	Fault              // an API error
	Notice             // from the CLI, or from us
)

// Entry is one step of a conversation. Its texts are safe to show.
type Entry struct {
	At     time.Time
	Kind   Kind
	Open   bool // a call without a result so far
	Failed bool
	Text   string // for a call, its main argument on one line
	Tool   string
	Result string // one line
	ID     string // of an open call
	Input  string // the whole JSON input of an open call
	sum    uint32 // of a call's input and result
}

const (
	maxText    = 256 << 10
	maxSummary = 300
)

func callEntry(at time.Time, block gjson.Result, dir string) Entry {
	tool, input := block.Get("name").Str, block.Get("input")
	subject := input.Raw
	for _, key := range []string{"command", "file_path", "notebook_path", "pattern", "url", "query", "questions.0.question", "description", "skill", "name", "path"} {
		if value := input.Get(key); value.Type == gjson.String {
			subject = strings.TrimPrefix(value.Str, dir+"/")
			break
		}
	}
	if subject == "{}" {
		subject = ""
	}
	return Entry{
		At: at, Kind: Call, Open: true, Tool: summary(tool), Text: summary(subject), ID: strings.Clone(block.Get("id").Str),
		Input: strings.Clone(input.Raw), sum: crc32.ChecksumIEEE([]byte(tool + input.Raw)),
	}
}

func (e *Entry) finish(block gjson.Result) {
	text := blockText(block.Get("content"))
	e.Open, e.ID, e.Input, e.Failed = false, "", "", block.Get("is_error").Bool()
	e.sum = crc32.Update(e.sum, crc32.IEEETable, []byte(text))
	text = strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(text, "<tool_use_error>"), "</tool_use_error>"))
	first, _, _ := strings.Cut(text, "\n")
	switch {
	case e.Tool == "Bash": // a command's conclusion comes last
		e.Result = summary(text[strings.LastIndexByte(text, '\n')+1:])
	case e.Failed:
		e.Result = summary(first)
	case e.Tool == "Read":
		e.Result = strconv.Itoa(strings.Count(text, "\n")+1) + " lines"
	case e.Tool != "Edit" && e.Tool != "Write" && e.Tool != "Agent": // these answer with boilerplate
		e.Result = summary(first)
	}
}

// Request spells out all that an open call asks to do, hidden characters included.
func (e Entry) Request() string {
	var text strings.Builder
	text.WriteString(e.Tool)
	gjson.Parse(e.Input).ForEach(func(key, value gjson.Result) bool {
		separator := " "
		if strings.Contains(value.Str, "\n") {
			separator = "\n"
		}
		text.WriteString("\n" + key.String() + ":" + separator + cmp.Or(value.Str, value.Raw))
		return true
	})
	return ansi.Reveal(text.String())
}

// summary is a copy, so that it does not keep its whole record in memory.
func summary(text string) string {
	return strings.Clone(clip(ansi.Line(clip(text, 4*maxSummary)), maxSummary))
}

// blockText joins the text of a content value, which is a string or a list of blocks.
func blockText(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var parts []string
	for _, block := range content.Array() {
		if text := block.Get("text"); text.Exists() {
			parts = append(parts, text.Str)
		}
	}
	return strings.Join(parts, "\n")
}

func prose(text string) string {
	return strings.Clone(strings.TrimSpace(ansi.Sanitize(clip(text, maxText))))
}

// userEntry tells what a person wrote from what the CLI sends in their name.
func userEntry(at time.Time, text string) Entry {
	if strings.HasPrefix(text, "<task-notification>") {
		_, after, _ := strings.Cut(text, "<summary>")
		text, _, _ = strings.Cut(after, "</summary>")
		return Entry{At: at, Kind: Notice, Text: cmp.Or(summary(text), "a background task finished")}
	}
	if strings.HasPrefix(text, interrupted) {
		return Entry{At: at, Kind: Notice, Text: "interrupted"}
	}
	return Entry{At: at, Kind: Prompt, Text: prose(text)}
}

const interrupted = "[Request interrupted by user"

// MultiSelect reports whether an open call asks a question that takes several answers.
func (e Entry) MultiSelect() bool {
	return gjson.Get(e.Input, "questions.#(multiSelect==true)").Exists()
}

// Brief is the entry on one short line.
func (e Entry) Brief() string {
	if e.Kind != Call {
		return summary(e.Text)
	}
	line := e.Tool + ": " + e.Text
	if e.Failed {
		return line + " → failed: " + e.Result
	}
	return strings.TrimSuffix(line+" → "+e.Result, " → ")
}
