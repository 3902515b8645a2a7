package codex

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

// The model calls most tools from a script. A rollout has that script, then an item for each command or edit once it
// has ended, then the script's output. So an entry is opened from the script, which is all that shows of a running
// command, and closed by its item. A command that the sandbox refuses has no item, and is closed by the output.

// The names under which commands and edits show.
const (
	shellTool = "Shell"
	editTool  = "Edit"
)

const refused = "refused by the user"

func addCalls(t *agent.Transcript, at time.Time, raw gjson.Result) {
	name, input := raw.Get("name").Str, cmp.Or(raw.Get("input").Str, raw.Get("arguments").Str)
	calls := []toolCall{{name, input}}
	switch name {
	case "request_user_input_async", "send_message_to_user_async": // their items are messages
		return
	case "exec":
		if inScript := callsIn(input); len(inScript) > 0 {
			calls = inScript
		}
	}
	for _, c := range calls {
		e := c.entry(t.Dir)
		e.At, e.Kind = at, agent.Call
		e.Open, e.ID = true, strings.Clone(raw.Get("call_id").Str)
		e.Tool, e.Text = text.Summary(e.Tool), text.Summary(e.Text)
		e.Checksum = crc32.ChecksumIEEE([]byte(e.Tool + e.Text))
		added := t.Add(e)
		switch {
		case t.Depth == agent.Steps:
		case e.Tool == editTool:
			t.SetDiff(added, diffOf(changesIn(c.patch()), t.Dir))
		case e.Tool == shellTool:
			addCommand(t, added, c.field("cmd"))
		default:
			t.AddPart(added, agent.Code, outline.Text(c.arguments))
		}
	}
}

// entry is the call as far as its arguments tell.
func (c toolCall) entry(dir string) agent.Entry {
	switch c.name {
	case "exec_command":
		command := c.field("cmd")
		return agent.Entry{Tool: shellTool, Text: agent.CommandLine(command), Waits: agent.Sleeps(command)}
	case "apply_patch":
		return agent.Entry{Tool: editTool, Text: pathsOf(changesIn(c.patch()), dir)}
	case "request_user_input":
		return agent.Entry{Tool: "Ask", Text: c.field("question"), Asks: true}
	case "spawn_agent":
		return agent.Entry{Tool: "Agent", Text: c.field("task_name")}
	case "update_plan":
		return agent.Entry{Tool: "Plan", Text: c.planStep()}
	case "wait", "sleep", "wait_agent", "write_stdin":
		if typed := c.field("chars"); typed != "" {
			return agent.Entry{Tool: "Input", Text: typed}
		}
		return agent.Entry{Tool: "Wait", Waits: true}
	case "exec":
		return agent.Entry{Tool: "Script", Text: agent.CommandLine(c.arguments)}
	}
	tool := strings.Replace(strings.TrimPrefix(c.name, "mcp__"), "__", ".", 1)
	return agent.Entry{Tool: tool, Text: cmp.Or(c.field("path"), outline.Line(gjson.Parse(c.arguments)))}
}

func addCommand(t *agent.Transcript, call *agent.Entry, command string) {
	if command != call.Text {
		t.AddPart(call, agent.Code, command)
	}
}

// callOf is the open call that an item ends: one that names the same subject, or else one whose script does not tell.
// An item without a call gets an entry of its own.
func callOf(t *agent.Transcript, at time.Time, tool, subject string) *agent.Entry {
	subject = text.Summary(subject)
	anyEdit := func(e *agent.Entry) bool { return tool == editTool && e.Tool == tool }
	call := cmp.Or(
		t.FindOpen(func(e *agent.Entry) bool { return e.Tool == tool && e.Text == subject }),
		t.FindOpen(func(e *agent.Entry) bool { return anyEdit(e) || (e.Tool == tool && e.Text == "") }),
	)
	if call == nil {
		call = t.Add(agent.Entry{At: at, Kind: agent.Call, Tool: tool, Aside: t.TurnOver})
	}
	call.Text = subject
	call.Checksum = crc32.ChecksumIEEE([]byte(tool + subject))
	return call
}

func finishCommand(t *agent.Transcript, at time.Time, item gjson.Result) {
	command := commandOf(item.Get("command"))
	call := callOf(t, at, shellTool, agent.CommandLine(command))
	call.Waits = agent.Sleeps(command)
	call.Reads = isOnly(item, "read")
	if t.Depth > agent.Steps {
		call.Detail.Parts = nil
		addCommand(t, call, command)
	}
	if item.Get("status").Str == "declined" {
		t.Close(call, refused, true)
		return
	}
	exit := int(item.Get("exit_code").Int())
	output := item.Get("aggregated_output").Str
	if exit == 1 && output == "" && isSearch(item, command) {
		t.Close(call, "no matches", false)
		return
	}
	finish(t, call, output, exit, exit != 0 || item.Get("status").Str == "failed")
}

// isOnly reports whether Codex takes a whole command for one step of this kind.
func isOnly(item gjson.Result, kind string) bool {
	return item.Get("parsed_cmd.0.type").Str == kind && item.Get("parsed_cmd.#").Int() == 1
}

// isSearch also knows a search with a wildcard, which Codex does not classify.
func isSearch(item gjson.Result, command string) bool {
	program, _, _ := strings.Cut(command, " ")
	alone := !strings.ContainsAny(command, "|&;\n")
	return isOnly(item, "search") || (alone && slices.Contains([]string{"rg", "grep"}, program))
}

func finishEdit(t *agent.Transcript, at time.Time, item gjson.Result) {
	var changes []change
	item.Get("changes").ForEach(func(path, one gjson.Result) bool {
		changes = append(changes, change{
			path: path.Str, kind: one.Get("type").Str, movedTo: one.Get("move_path").Str,
			text: cmp.Or(one.Get("unified_diff").Str, one.Get("content").Str),
		})
		return true
	})
	slices.SortFunc(changes, func(a, b change) int { return strings.Compare(a.path, b.path) })
	// The script's paths are short even where the part of the rollout that is read does not name the folder.
	subject := pathsOf(changes, t.Dir)
	if asked := t.FindOpen(func(e *agent.Entry) bool { return e.Tool == editTool }); asked != nil {
		subject = cmp.Or(asked.Text, subject)
	}
	call, diff := callOf(t, at, editTool, subject), diffOf(changes, t.Dir)
	call.Checksum = crc32.Update(call.Checksum, crc32.IEEETable, []byte(diff))
	if t.Depth > agent.Steps {
		t.SetDiff(call, diff)
	}
	switch item.Get("status").Str {
	case "declined":
		t.Close(call, refused, true)
	case "failed":
		finish(t, call, item.Get("stderr").Str, 0, true)
	default:
		t.Close(call, "", false)
	}
}

// closeCalls gives a script's output to those of its calls that had no item.
func closeCalls(t *agent.Transcript, raw gjson.Result) {
	id := raw.Get("call_id").Str
	if t.OpenCall(id) == nil {
		return
	}
	output := textOf(raw.Get("output"))
	header, printed, hasHeader := strings.Cut(output, "Output:\n")
	if !hasHeader {
		header, printed = "", output
	}
	printed = strings.TrimSpace(printed)
	for call := t.OpenCall(id); call != nil; call = t.OpenCall(id) {
		result := gjson.Parse(printed[strings.LastIndexByte(printed, '\n')+1:])
		exit := result.Get("exit_code")
		switch {
		case strings.HasPrefix(output, "aborted by user"):
			t.Close(call, string(interrupted), true)
		case strings.HasPrefix(header, "Script running"), result.Get("session_id").Exists() && !exit.Exists():
			t.Close(call, "still running", false)
		case exit.Exists():
			finish(t, call, result.Get("output").Str, int(exit.Int()), exit.Int() != 0)
		case call.Asks:
			t.Close(call, text.Summary(outline.Line(result.Get("answers.@values.#.answers|@flatten"))), false)
		default:
			finish(t, call, outline.Text(printed), 0, strings.HasPrefix(header, "Script failed"))
		}
	}
}

// finish closes a call with its output.
func finish(t *agent.Transcript, call *agent.Entry, output string, exit int, failed bool) {
	call.Checksum = crc32.Update(call.Checksum, crc32.IEEETable, []byte(output))
	if output = strings.TrimSpace(output); strings.Contains(output, "PRIVATE KEY") {
		output = secret.MaskKeepingLines(output) // one line of it, in a summary, could not be told from other text
	}
	if t.Depth > agent.Steps {
		call.Detail.Exit = exit
		if failed || agent.ReportsFailure(output) {
			call.Detail.Excerpt = agent.ExcerptOf(output)
		}
		t.AddPart(call, agent.Code, output)
	}
	summary := output[strings.LastIndexByte(output, '\n')+1:]
	if lines := strings.Count(output, "\n") + 1; lines > 1 && !failed {
		summary = text.Count(lines, "line")
	}
	t.Close(call, text.Summary(summary), failed)
}
