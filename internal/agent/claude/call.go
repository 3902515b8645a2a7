package claude

import (
	"cmp"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/outline"
	"handoff-tui/internal/secret"
	"handoff-tui/internal/text"
)

// subjectKeys are the parts of a call's input that say most about it, in order.
var subjectKeys = []string{
	"command", "file_path", "notebook_path", "pattern", "url", "query", "questions.0.question", "subject", "description",
	"skill", "name", "path",
}

func addCall(t *agent.Transcript, at time.Time, block gjson.Result, dir string) {
	tool, input, id := block.Get("name").Str, block.Get("input"), block.Get("id").Str
	call := t.Add(agent.Entry{
		At:       at,
		Kind:     agent.Call,
		Open:     true,
		Reads:    tool == "Read",
		Waits:    tool == "Bash" && agent.Sleeps(input.Get("command").Str),
		Asks:     tool == "AskUserQuestion" || tool == planTool,
		Tool:     text.Summary(tool),
		Label:    text.Summary(labelOf(tool)),
		Text:     text.Summary(mainArgument(tool, input, dir)),
		ID:       strings.Clone(id),
		Input:    strings.Clone(input.Raw),
		Checksum: crc32.ChecksumIEEE([]byte(tool + input.Raw)),
	})
	if t.Depth > agent.Steps {
		call.Detail.Arguments = secret.Mask(text.Summary(lesserArguments(tool, input, dir)))
		addInput(t, call, input)
	}
	t.ReplayResult(id)
}

// labelOf is a shorter or plainer name for a tool, or "".
func labelOf(tool string) string {
	switch tool {
	case "TodoWrite", "TaskCreate", "TaskUpdate":
		return "Tasks"
	case "AskUserQuestion":
		return "Ask"
	case planTool:
		return "Plan"
	case "Task":
		return "Agent"
	case "MultiEdit", "NotebookEdit":
		return "Edit"
	}
	if name, ok := strings.CutPrefix(tool, mcpPrefix); ok {
		return strings.Replace(name, "__", ".", 1)
	}
	return ""
}

// mainArgument is what a call is about.
func mainArgument(tool string, input gjson.Result, dir string) string {
	field := func(key string) string { return input.Get(key).String() }
	switch {
	case tool == "Bash":
		return agent.CommandLine(strings.TrimPrefix(strings.TrimSpace(field("command")), "cd "+dir+" && "))
	case tool == "TodoWrite":
		return cmp.Or(field(`todos.#(status=="in_progress").content`), text.Count(int(input.Get("todos.#").Int()), "task"))
	case tool == "TaskUpdate":
		return "#" + field("taskId") + " " + strings.ReplaceAll(field("status"), "_", " ")
	case tool == planTool:
		return strings.TrimLeft(firstLine(field("plan")), "# ")
	case tool == "SendMessage":
		return cmp.Or(field("summary"), outline.Line(input.Get("message")))
	case tool == "ScheduleWakeup" && field("reason") != "":
		return field("reason")
	case strings.HasPrefix(tool, mcpPrefix):
		return outline.Line(input)
	}
	for _, key := range subjectKeys {
		if value := input.Get(key); value.Type == gjson.String {
			return agent.Relative(value.Str, dir)
		}
	}
	return outline.Line(input)
}

// lesserArguments words what else a reader wants to know of a call at a glance.
func lesserArguments(tool string, input gjson.Result, dir string) string {
	field := func(key string) string { return input.Get(key).String() }
	switch tool {
	case "Grep", "Glob":
		place := strings.TrimSpace(agent.Relative(field("path"), dir) + " " + cmp.Or(field("glob"), field("type")))
		if place != "" && place != "." {
			return "in " + place
		}
	case "Read":
		if input.Get("offset").Int() > 1 {
			return "from line " + field("offset")
		}
	case "Agent", "Task":
		return strings.TrimPrefix(field("subagent_type"), "general-purpose")
	case "Skill":
		return field("args")
	case "SendMessage":
		return "to " + cmp.Or(field("to"), field("recipient"))
	case "ScheduleWakeup":
		return "in " + text.Age(time.Duration(input.Get("delaySeconds").Int())*time.Second)
	case "AskUserQuestion":
		if more := int(input.Get("questions.#").Int()) - 1; more > 0 {
			return "and " + text.Count(more, "more question")
		}
	}
	return ""
}

// addInput takes the size of an edit, and at the depth Full all of a call's input that its line does not show.
func addInput(t *agent.Transcript, call *agent.Entry, input gjson.Result) {
	if isEdit(call.Tool) {
		t.SetDiff(call, askedDiff(input))
		return
	}
	if t.Depth < agent.Full {
		return
	}
	switch call.Tool {
	case "Read", "TodoWrite", "TaskCreate", "TaskUpdate":
	case "Bash":
		if command := input.Get("command").Str; command != call.Text {
			t.AddPart(call, agent.Code, command)
		}
	case "Agent", "Task":
		t.AddPart(call, agent.Markdown, input.Get("prompt").Str)
		call.Detail.Subagent = subagentLog(t.Path, subagentOf(t.Path, call.ID))
	case planTool:
		t.AddPart(call, agent.Markdown, input.Get("plan").Str)
	case "AskUserQuestion":
		t.AddPart(call, agent.Markdown, questionList(input))
	default:
		arguments := outline.Whole(input)
		_, value, _ := strings.Cut(arguments, ": ")
		if arguments != call.Text && value != call.Text {
			t.AddPart(call, agent.Code, arguments)
		}
	}
}

func questionList(input gjson.Result) string {
	var lines []string
	for _, question := range input.Get("questions").Array() {
		lines = append(lines, "", question.Get("question").Str)
		for _, option := range question.Get("options").Array() {
			lines = append(lines, "- **"+option.Get("label").Str+"** "+option.Get("description").Str)
		}
	}
	return strings.Join(lines, "\n")
}

// refusedCall names the call that the user has just refused. The CLI rejects the calls after it in the same words.
func refusedCall(entries []agent.Entry) string {
	name := "a call"
	for _, e := range slices.Backward(entries) {
		if e.Kind != agent.Call {
			break
		}
		if strings.HasPrefix(e.Result, refused) {
			name = e.Step()
		}
	}
	return name
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return line
}
