package claude

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/tidwall/gjson"

	"handoff-tui/ansi"
	"handoff-tui/internal/agent"
)

// describe gives all that a call asks to do, hidden characters included: a title on one line, and then the rest.
func describe(call agent.Entry) (string, agent.Format) {
	input := gjson.Parse(call.Input)
	field := func(key string) string { return input.Get(key).Str }
	title, body, format := call.Tool, "", agent.Format("")
	var shown []string // the keys that the title and the body cover
	switch call.Tool {
	case "Bash":
		title = strings.TrimSuffix("Run a command: "+field("description"), ": ")
		body, shown = cmp.Or(field("command"), call.Text), []string{"command", "description"}
	case "Edit":
		title, format = "Edit "+field("file_path"), agent.Diff
		if input.Get("replace_all").Bool() {
			title += ", at every place that matches"
		}
		body = changedLines(field("old_string"), field("new_string"))
		shown = []string{"file_path", "old_string", "new_string", "replace_all"}
	case "Write":
		title, format = "Write the whole of "+field("file_path"), agent.Diff
		body, shown = changedLines("", field("content")), []string{"file_path", "content"}
	case planTool:
		title, format = "Carry out this plan", agent.Markdown
		body, shown = field("plan"), []string{"plan", "planFilePath"}
	}
	lines := []string{ansi.Line(ansi.Reveal(title))}
	if body != "" {
		lines = append(lines, "", strings.TrimRight(body, "\n"))
	}
	input.ForEach(func(key, value gjson.Result) bool {
		if !slices.Contains(shown, key.Str) {
			lines = append(lines, key.Str+": "+cmp.Or(value.Str, value.Raw))
		}
		return true
	})
	return ansi.Reveal(strings.Join(lines, "\n")), format
}

// changedLines is a diff without headers, whose line numbers would be those of the excerpt and not of the file.
func changedLines(before, after string) string {
	whole := func(text string) string {
		if text == "" {
			return ""
		}
		return text + "\n"
	}
	if strings.HasSuffix(after, "\n") && (before == "" || strings.HasSuffix(before, "\n")) {
		before, after = strings.TrimSuffix(before, "\n"), strings.TrimSuffix(after, "\n")
	}
	_, hunks, _ := strings.Cut(udiff.Unified("", "", whole(before), whole(after)), " @@\n")
	return hunks
}
