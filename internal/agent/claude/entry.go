package claude

import (
	"cmp"
	"hash/crc32"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"handoff-tui/ansi"
	"handoff-tui/internal/agent"
	"handoff-tui/internal/text"
)

const (
	maxText     = 256 << 10
	interrupted = "[Request interrupted by user"
	// interruptedCall ends a turn in which the user has refused a call without a reason.
	interruptedCall = interrupted + " for tool use"
	rejected        = "The user doesn't want to proceed"
)

// subjectKeys are the parts of a call's input that say most about it, in order.
var subjectKeys = []string{
	"command", "file_path", "notebook_path", "pattern", "url", "query", "questions.0.question", "description", "skill",
	"name", "path",
}

// sleeps matches a command that sleeps, in the shell or in a script on its line.
var sleeps = regexp.MustCompile(`\bsleep[ (]+["']?[0-9.$]`)

func callEntry(at time.Time, block gjson.Result, dir string) agent.Entry {
	tool, input := block.Get("name").Str, block.Get("input")
	subject := input.Raw
	for _, key := range subjectKeys {
		if value := input.Get(key); value.Type == gjson.String {
			subject = strings.TrimPrefix(value.Str, dir+"/")
			break
		}
	}
	if subject == "{}" {
		subject = ""
	}
	return agent.Entry{
		At:       at,
		Kind:     agent.Call,
		Open:     true,
		Reads:    tool == "Read",
		Waits:    tool == "Bash" && sleeps.MatchString(input.Get("command").Str),
		Asks:     tool == "AskUserQuestion" || tool == "ExitPlanMode",
		Tool:     text.Summary(tool),
		Text:     text.Summary(subject),
		ID:       strings.Clone(block.Get("id").Str),
		Input:    strings.Clone(input.Raw),
		Checksum: crc32.ChecksumIEEE([]byte(tool + input.Raw)),
	}
}

// finish gives a call the result in a block.
func finish(e *agent.Entry, block gjson.Result) {
	output, failed := blockText(block.Get("content")), block.Get("is_error").Bool()
	e.Checksum = crc32.Update(e.Checksum, crc32.IEEETable, []byte(output))
	output = strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(output, "<tool_use_error>"), "</tool_use_error>"))
	result, _, _ := strings.Cut(output, "\n")
	switch {
	case e.Tool == "Bash": // a command's conclusion comes last
		result = output[strings.LastIndexByte(output, '\n')+1:]
	case failed:
	case e.Tool == "Read":
		result = strconv.Itoa(strings.Count(output, "\n")+1) + " lines"
	case e.Tool == "Edit", e.Tool == "Write", e.Tool == "Agent": // these answer with boilerplate
		result = ""
	}
	e.Close(text.Summary(result), failed)
}

// refusedCall names the call that the user has just refused. The CLI rejects the calls after it in the same words.
func refusedCall(entries []agent.Entry) string {
	name := "a call"
	for _, e := range slices.Backward(entries) {
		if e.Kind != agent.Call {
			break
		}
		if strings.HasPrefix(e.Result, rejected) {
			name = strings.TrimSuffix(e.Tool+": "+e.Text, ": ")
		}
	}
	return name
}

// blockText joins the text of a content value, which is a string or a list of blocks.
func blockText(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var parts []string
	for _, block := range content.Array() {
		if part := block.Get("text"); part.Exists() {
			parts = append(parts, part.Str)
		}
	}
	return strings.Join(parts, "\n")
}

func prose(said string) string {
	return strings.Clone(strings.TrimSpace(ansi.Sanitize(text.Clip(said, maxText))))
}

// userEntry tells what a person wrote from what the CLI sends in their name.
func userEntry(at time.Time, said string) agent.Entry {
	if strings.HasPrefix(said, "<task-notification>") {
		summary := text.Summary(tagged(said, "summary"))
		return agent.Entry{At: at, Kind: agent.Notice, Text: cmp.Or(summary, "a background task finished")}
	}
	if strings.HasPrefix(said, "<command-message>") { // a skill, which the model is asked to follow
		return agent.Entry{At: at, Kind: agent.Prompt, Text: prose(commandLine(said))}
	}
	if strings.HasPrefix(said, interrupted) {
		return agent.Entry{At: at, Kind: agent.Notice, Text: "interrupted"}
	}
	return agent.Entry{At: at, Kind: agent.Prompt, Text: prose(said)}
}
