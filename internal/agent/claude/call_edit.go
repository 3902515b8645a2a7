package claude

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

func isEdit(tool string) bool {
	return tool == "Edit" || tool == "MultiEdit" || tool == "Write" || tool == "NotebookEdit"
}

// askedDiff is the change that a call's input asks for. It cannot know line numbers, or what a Write replaces.
func askedDiff(input gjson.Result) string {
	var diff strings.Builder
	for line := range strings.Lines(cmp.Or(input.Get("content").Str, input.Get("new_source").Str)) {
		diff.WriteString("+" + line)
	}
	for _, edit := range append(input.Get("edits").Array(), input) {
		if after := edit.Get("new_string"); after.Exists() {
			diff.WriteString(changedLines(edit.Get("old_string").Str, after.Str))
		}
	}
	return diff.String()
}

// madeDiff is the change that the CLI has recorded beside an edit's result, or "".
func madeDiff(recorded gjson.Result) string {
	var diff strings.Builder
	if content := recorded.Get("content"); recorded.Get("type").Str == "create" && content.Str != "" {
		return "@@ -0 +1 @@\n" + askedDiff(recorded)
	}
	for _, hunk := range recorded.Get("structuredPatch").Array() {
		fmt.Fprintf(&diff, "@@ -%d +%d @@\n", hunk.Get("oldStart").Int(), hunk.Get("newStart").Int())
		for _, line := range hunk.Get("lines").Array() {
			diff.WriteString(line.Str + "\n")
		}
	}
	return diff.String()
}
