package claude

import (
	"cmp"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/outline"
	"handoff-tui/internal/secret"
	"handoff-tui/internal/text"
)

const (
	rejected = "The user doesn't want to proceed" // how the CLI tells the model of a refusal
	refused  = "refused by the user"              // how we show it
	// beforeReason stands between the CLI's words for a refusal and the user's reason.
	beforeReason = "the user said:\n"
	// deniedBecause is how our hook tells the model of a refusal, before the user's reason.
	deniedBecause = "The user denied this call, and said: "
	// maxSavedOutput is the most that is read of an output that the CLI has saved in a file of its own.
	maxSavedOutput = 16 << 20
)

// result is what a call gave.
type result struct {
	output   string // without what the CLI adds for the model
	failed   bool
	exit     int
	saved    string       // the name of the file that has all of a long output, of which output is only the start
	recorded gjson.Result // the CLI's own record of it
}

// finish gives a call the result in a block of a record.
func finish(t *agent.Transcript, call *agent.Entry, block, record gjson.Result) {
	output := blockText(block.Get("content"))
	call.Checksum = crc32.Update(call.Checksum, crc32.IEEETable, []byte(output))
	r := parseResult(call.Tool, output, block.Get("is_error").Bool())
	switch {
	case r.failed:
		call.Said = agent.Prose(reasonForRefusal(call.Tool, output, record))
	case call.Asks:
		call.Said = agent.Prose(answersIn(r.output))
	}
	if t.Depth > agent.Steps {
		r.recorded = record.Get("toolUseResult")
		r.addDetail(t, call)
	}
	t.Close(call, text.Summary(r.summary(call.Tool)), r.failed)
}

// reasonForRefusal is what the user said in refusing a call, or "". An MCP server words its own errors, so it takes the
// CLI's mark of a denial to believe one.
func reasonForRefusal(tool, output string, record gjson.Result) string {
	if strings.HasPrefix(tool, mcpPrefix) && !record.Get("toolDenialKind").Exists() {
		return ""
	}
	if reason, byHook := strings.CutPrefix(output, deniedBecause); byHook {
		return reason
	}
	if _, reason, _ := strings.Cut(output, beforeReason); strings.HasPrefix(output, rejected) {
		return reason
	}
	return ""
}

func parseResult(tool, output string, failed bool) result {
	r := result{failed: failed}
	wrappers, output := splitElements(output, func(name string) bool {
		return slices.Contains([]string{"tool_use_error", "persisted-output", "system-reminder"}, name)
	})
	for _, wrapper := range wrappers {
		switch wrapper.name {
		case "tool_use_error":
			output = wrapper.inside + output
		case "persisted-output":
			about, preview, _ := strings.Cut(wrapper.inside, "):\n")
			_, path, _ := strings.Cut(firstLine(about), "saved to: ")
			output, r.saved = preview+output, filepath.Base(path)
		}
	}
	if code, isExit := strings.CutPrefix(firstLine(output), "Exit code "); isExit && failed {
		r.exit, _ = strconv.Atoi(code)
		_, output, _ = strings.Cut(output, "\n")
	}
	showsFiles := tool == "Bash" || tool == "Read" || tool == "Grep"
	switch {
	case failed && strings.HasPrefix(output, rejected):
		_, reason, _ := strings.Cut(output, beforeReason)
		output = strings.TrimSuffix(refused+": "+firstLine(reason), ": ")
	case output == "(Bash completed with no output)":
		output = ""
	case failed || !showsFiles:
		output = withoutTags(output)
	}
	if strings.Contains(output, "PRIVATE KEY") { // one line of it, in a summary, could not be told from other text
		output = secret.MaskKeepingLines(output)
	}
	r.output = strings.TrimRightFunc(output, unicode.IsSpace)
	return r
}

// summary is the result on one line.
func (r result) summary(tool string) string {
	lines := strings.Count(r.output, "\n") + 1
	switch {
	case tool == "Bash":
		return r.commandSummary(lines)
	case r.failed, r.output == "":
	case r.saved != "":
		return "a long output"
	case isEdit(tool), changesTasks(tool), tool == "Skill", tool == "EnterPlanMode": // these answer with boilerplate
		return ""
	case tool == "Read" && r.output != anImage:
		return text.Count(lines, "line")
	case tool == "Agent", tool == "Task":
		return strings.TrimLeft(firstLine(agentReport(r.output)), "# ")
	case tool == "Glob" && !strings.HasPrefix(r.output, "No "):
		return text.Count(lines, "file")
	case tool == "Grep" && !strings.HasPrefix(r.output, "No ") && !strings.HasPrefix(r.output, "Found "):
		return text.Count(lines, "line")
	case tool == "WebSearch":
		return text.Count(strings.Count(r.output, `"url":`), "link")
	case tool == planTool:
		return "approved"
	case tool == "AskUserQuestion":
		return answersIn(r.output)
	}
	if value, ok := outline.Parse(r.output); ok {
		return cmp.Or(value.Get("message").Str, outline.Line(value))
	}
	if _, status, ok := strings.Cut("\n"+r.output, "\nstatus: "); ok {
		return firstLine(status)
	}
	return firstLine(r.output)
}

// commandSummary is a command's last line, since its conclusion comes last.
func (r result) commandSummary(lines int) string {
	last := r.output[strings.LastIndexByte(r.output, '\n')+1:]
	isWordy := func(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) }
	value, isJSON := outline.Parse(last)
	switch {
	case r.output == "" && r.exit != 0:
		return "exit " + strconv.Itoa(r.exit)
	case r.saved != "":
		return "a long output"
	case strings.HasPrefix(r.output, "Command running in background"):
		return "in the background"
	case isJSON:
		return outline.Line(value)
	case strings.HasPrefix(r.output, "[") && strings.HasPrefix(last, " "): // git names a commit, then lists its files
		return firstLine(r.output)
	case lines > 1 && !strings.ContainsFunc(last, isWordy):
		return text.Count(lines, "line")
	}
	return last
}

// agentReport is what a subagent has answered, without the CLI's bookkeeping. One in the background answers later.
func agentReport(output string) string {
	if strings.HasPrefix(output, "Async agent launched") {
		return "in the background"
	}
	report, _, _ := strings.Cut(output, "\nagentId: ")
	return report
}

// answersIn picks the answers from a sentence that gives each as "question"="answer".
func answersIn(output string) string {
	var answers []string
	for _, after := range strings.Split(output, `"="`)[1:] {
		answer, _, _ := strings.Cut(after, `"`)
		answers = append(answers, `"`+answer+`"`)
	}
	return cmp.Or(strings.Join(answers, ", "), firstLine(output))
}

func (r result) addDetail(t *agent.Transcript, call *agent.Entry) {
	call.Detail.Exit = r.exit
	if r.wantsExcerpt(call) {
		call.Detail.Excerpt = agent.ExcerptOf(r.output)
	}
	switch tool := call.Tool; {
	case isEdit(tool) && !r.failed:
		if diff := madeDiff(r.recorded); diff != "" {
			t.SetDiff(call, diff)
		}
	case changesTasks(tool) && !r.failed:
		changeTasks(t, call, r.output)
	case t.Depth < agent.Full:
	case tool == "Agent", tool == "Task":
		call.Detail.Subagent = cmp.Or(subagentLog(t.Path, r.recorded.Get("agentId").Str), call.Detail.Subagent)
		t.AddPart(call, agent.Markdown, agentReport(r.output))
	case tool == "Bash", tool == "Read", tool == "Grep":
		t.AddPart(call, "", r.wholeOutput(t.Path))
	case tool == "WebFetch":
		t.AddPart(call, agent.Markdown, r.wholeOutput(t.Path))
	default:
		t.AddPart(call, "", outline.Text(r.wholeOutput(t.Path)))
	}
}

// wantsExcerpt reports whether a result has more to say of a failure than its summary does. A pipe, as in
// `go test | tail`, hides a failure from the exit code.
func (r result) wantsExcerpt(call *agent.Entry) bool {
	if !r.failed {
		isPiped := call.Tool == "Bash" && strings.ContainsAny(gjson.Get(call.Input, "command").Str, "|;")
		return isPiped && agent.ReportsFailure(r.output)
	}
	_, isJSON := outline.Parse(r.output)
	return r.exit != 0 || (!isJSON && strings.Contains(r.output, "\n"))
}

// wholeOutput reads a long output from its file. That is looked for beside the transcript alone, since a command can
// print any path.
func (r result) wholeOutput(transcript string) string {
	path := filepath.Join(sessionFolder(transcript), "tool-results", r.saved)
	size := filestamp.Of(path).Size
	if r.saved == "" || size == 0 {
		return r.output
	}
	file, err := os.Open(path)
	if err != nil {
		return r.output
	}
	defer file.Close()
	whole, err := io.ReadAll(io.LimitReader(file, maxSavedOutput))
	if err != nil {
		return r.output
	}
	if size > maxSavedOutput {
		return string(whole) + "\n… the rest is in " + path
	}
	return string(whole)
}

const anImage = "[image]"

// blockText joins the text of a content value, which is a string or a list of blocks.
func blockText(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var parts []string
	for _, block := range content.Array() {
		switch block.Get("type").Str {
		case "image":
			parts = append(parts, anImage)
		case "document":
			parts = append(parts, "[document]")
		case "tool_reference":
			parts = append(parts, block.Get("tool_name").Str)
		default:
			if part := block.Get("text"); part.Exists() {
				parts = append(parts, part.Str)
			}
		}
	}
	return strings.Join(parts, "\n")
}
