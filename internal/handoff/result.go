package handoff

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"handoff-tui/ansi"
	"handoff-tui/internal/handoff/markdown"
)

// Result is what an agent of a plan reports at its end. Its text is safe to show.
type Result struct {
	Blocked      bool     `json:"blocked,omitempty"`
	Summary      string   `json:"summary,omitempty"`
	Verification string   `json:"verification,omitempty"`
	Risks        string   `json:"risks,omitempty"`    // "" for none
	Blockers     string   `json:"blockers,omitempty"` // "" for none
	Files        []string `json:"files,omitempty"`
}

var resultFields = [...]string{"status", "summary", "changed files", "verification", "residual risks", "blockers"}

// ParseResult reads an agent's last message, and names the fields that it lacks. A status that is neither completed nor
// blocked counts as lacking.
func ParseResult(text string) (result Result, missing []string) {
	text = ansi.Sanitize(Decode([]byte(text)))
	values := resultLines(text)
	if fromJSON := resultJSON(text); len(fromJSON) > len(values) {
		values = fromJSON
	}
	status, _, _ := strings.Cut(markdown.Words(values["status"]), " ")
	blocked := slices.Contains([]string{"blocked", "failed"}, status)
	if !blocked && !slices.Contains([]string{"completed", "complete", "done", "success"}, status) {
		delete(values, "status")
	}
	for _, name := range resultFields {
		if _, ok := values[name]; !ok {
			missing = append(missing, name)
		}
	}
	said := func(name string) string {
		if value := strings.TrimSpace(values[name]); !markdown.IsBlank(value) {
			return value
		}
		return ""
	}
	return Result{
		Blocked: blocked, Summary: said("summary"), Verification: said("verification"),
		Risks: said("residual risks"), Blockers: said("blockers"), Files: resultFiles(said("changed files")),
	}, missing
}

// resultField is the field that a label stands for, or "".
func resultField(label string) string {
	switch name := markdown.Words(label); strings.ReplaceAll(name, " ", "") {
	case "status", "summary", "verification", "blockers":
		return name
	case "changedfiles", "fileschanged", "modifiedfiles", "filesmodified":
		return "changed files"
	case "residualrisks", "residualrisk", "risks", "remainingrisks":
		return "residual risks"
	case "blocker":
		return "blockers"
	}
	return ""
}

// resultLines reads line by line and not as Markdown, since the fields are as likely inside a fence as outside one.
func resultLines(text string) map[string]string {
	values := map[string]string{}
	open, margin := "", 0
	for line := range strings.Lines(text) {
		bare := strings.TrimSpace(line)
		label, value := resultLabel(bare)
		indent := len(line) - len(strings.TrimLeft(line, " "))
		_, seen := values[resultField(label)]
		closing := markdown.Words(label) == "result" && indent == 0 && !strings.HasPrefix(bare, "-")
		switch name := resultField(label); {
		case name != "" && (!seen || open == "" || indent <= margin):
			open, margin, values[name] = name, indent, value
		case closing, bare == "---", strings.HasPrefix(bare, "## "):
			open = ""
		case bare == "" && open == "blockers" && values[open] != "":
			open = "" // what follows the last field is a farewell
		case open != "" && bare != "" && !strings.HasPrefix(bare, "```"):
			values[open] = strings.TrimSpace(values[open] + "\n" + bare)
		}
	}
	return values
}

func resultLabel(line string) (label, value string) {
	if strings.HasPrefix(line, "|") {
		if row := markdown.Cells(line); len(row) == 2 {
			return row[0], row[1]
		}
	}
	label, value, ok := markdown.CutLabel(strings.TrimPrefix(line, "* "))
	if ok && (resultField(label) != "" || markdown.Words(label) == "result") {
		if value == "|" || value == ">" {
			value = ""
		}
		return label, value
	}
	if label, value := markdown.CutReason(strings.TrimLeft(line, "- ")); strings.ContainsAny(label, "#*`") {
		return label, value
	}
	return "", ""
}

func resultJSON(text string) map[string]string {
	const mostTried = 20
	best := map[string]string{}
	for range mostTried {
		start := strings.IndexByte(text, '{')
		if start < 0 {
			break
		}
		values := map[string]string{}
		gjson.Parse(text[start:]).ForEach(func(key, value gjson.Result) bool {
			if name := resultField(key.Str); name != "" {
				var lines []string
				for _, entry := range value.Array() {
					lines = append(lines, entry.String())
				}
				values[name] = ansi.Sanitize(strings.Join(lines, "\n"))
			}
			return true
		})
		if len(values) >= len(best) {
			best = values
		}
		text = text[start+1:]
	}
	return best
}

func resultFiles(list string) []string {
	var files []string
	for line := range strings.Lines(list) {
		line = strings.TrimSpace(line)
		if marker, rest, ok := strings.Cut(line, " "); ok && strings.Trim(marker, "-*•0123456789.)") == "" {
			line = rest
		}
		if strings.HasPrefix(line, "[") && strings.HasSuffix(line, "]") {
			line = line[1 : len(line)-1]
		}
		line, _, _ = strings.Cut(strings.ReplaceAll(line, `"`, ""), ": ")
		files = append(files, scopePaths(line)...)
	}
	return files
}
