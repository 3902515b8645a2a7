package claude

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"handoff-tui/internal/agent"
)

const (
	planTool     = "ExitPlanMode"
	planApproval = "Yes, manually approve edits"
	mcpPrefix    = "mcp__"
)

// ApprovalKey is the key that approves this call once and grants nothing more, or "" if the screen does not ask about
// it. The files can lag behind the screen when one prompt follows another, and it is the screen that takes the key.
func (v View) ApprovalKey(call agent.Entry) string {
	if call.Tool == planTool { // its first choice would also turn on auto mode
		return v.Key(planApproval)
	}
	if !showsCall(v.dialog(), call) {
		return ""
	}
	return v.Key("Yes")
}

// grants lists the choices that approve and also allow later calls, in the dialog's own words. It is nil only if no
// dialog shows.
func (v View) grants() []agent.Option {
	choices := v.choices()
	if len(choices) == 0 {
		return nil
	}
	grants := []agent.Option{}
	for _, c := range choices {
		if strings.HasPrefix(c.label, "Yes, ") && c.label != planApproval {
			grants = append(grants, agent.Option{Label: c.label})
		}
	}
	return grants
}

// showsCall compares a call with a dialog, which has a heading, the call between two dashed rules, and the choices.
func showsCall(dialog []string, call agent.Entry) bool {
	input := gjson.Parse(call.Input)
	if call.Tool == "Bash" {
		return showsCommand(dialog, squeeze(cmp.Or(input.Get("command").Str, call.Text)))
	}
	if len(dialog) < 2 || strings.HasPrefix(dialog[1], " Bash command") {
		return false
	}
	path, shown := input.Get("file_path").Str, squeeze(dialog...)
	switch {
	case strings.HasPrefix(call.Tool, mcpPrefix):
		name := call.Tool[strings.LastIndex(call.Tool, "__"):]
		return strings.Contains(letters(shown), letters(name)) && showsArguments(shown, input)
	case call.Reads:
		_, rest, _ := strings.Cut(shown, "Read(")
		return path != "" && strings.Contains(rest, squeeze(filepath.Base(path)))
	case path != "":
		return showsFile(dialog, path, call.Text)
	}
	subject := squeeze(strings.TrimSuffix(cmp.Or(input.Get("url").Str, call.Text), "…"))
	return subject != "" && strings.Contains(shown, subject)
}

// parts splits a dialog at its dashed rules. If it is taller than the screen, only the end of its body shows, and the
// heading is nil.
func parts(dialog []string) (heading, body, choices []string) {
	first := slices.IndexFunc(dialog, isDashed)
	if first < 0 {
		return nil, nil, dialog
	}
	rest := dialog[first+1:]
	if second := slices.IndexFunc(rest, isDashed); second >= 0 {
		return dialog[:first], rest[:second], rest[second+1:]
	}
	const headingLines = 4 // they may stay in place above the body
	return nil, dialog[min(headingLines, first):first], rest
}

func showsCommand(dialog []string, command string) bool {
	heading, body, choices := parts(dialog)
	shown := squeeze(body...)
	scrolled := slices.ContainsFunc(choices, func(line string) bool { return strings.HasPrefix(line, " ↑ ") })
	switch {
	case shown == "":
		return false
	case strings.HasPrefix(shown, "(valuecannotbeshowninfull"):
		return true
	case heading == nil || scrolled:
		return strings.HasSuffix(command, shown)
	}
	return shown == command
}

// showsFile looks for a file under the heading of an edit, where it is given from the session's folder. Relative is
// that form of the path, unless the file lies elsewhere or its name was too long to keep.
func showsFile(dialog []string, path, relative string) bool {
	const ruleAndTitle = 2
	heading, _, choices := parts(dialog)
	if len(heading) <= ruleAndTitle {
		return strings.Contains(strings.Join(choices, " "), " "+filepath.Base(path)+"?")
	}
	shown := squeeze(heading[ruleAndTitle:]...)
	if strings.HasSuffix(path, "/"+relative) {
		return shown == squeeze(relative)
	}
	return strings.HasSuffix(squeeze(path), "/"+strings.TrimLeft(shown, "~./")) ||
		strings.HasSuffix(squeeze(path), "/"+shown)
}

// showsArguments looks for each plain argument. A short text is shown in quotes, and a long one without.
func showsArguments(shown string, input gjson.Result) bool {
	for key, value := range input.Map() {
		if value.IsArray() || value.IsObject() {
			continue
		}
		quoted, bare := squeeze(key, ":", value.Raw), squeeze(key, ":", value.String())
		if !strings.Contains(shown, quoted) && !strings.Contains(shown, bare) {
			return false
		}
	}
	return true
}

// showsEdit tells one edit of a file from another, by the start of each line that it takes out or puts in.
func (v View) showsEdit(call agent.Entry) bool {
	const start = 30 // bytes, which fit on a row of any screen
	_, body, _ := parts(v.dialog())
	shown := squeeze(body...)
	for _, key := range []string{"old_string", "new_string", "content"} {
		for line := range strings.Lines(gjson.Get(call.Input, key).Str) {
			line = squeeze(line)
			if !strings.Contains(shown, line[:min(len(line), start)]) {
				return false
			}
		}
	}
	return true
}

// letters is a name as it compares with its title, such as "list_tables" with "List Tables".
func letters(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}
