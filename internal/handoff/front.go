package handoff

import (
	"strings"

	"handoff-tui/internal/handoff/data"
)

// field is one "key: value" line. Fields are read line by line because front matter is often not YAML: a relay's never
// is, and elsewhere one unquoted colon would cost every other key.
type field struct {
	key  string // in lower case
	raw  string // the rest of the line
	line int    // 0 for an absent field
	yaml bool   // the front matter is YAML, so a comment is not part of the value
}

type fields []field

// get is the first of the keys that is present.
func (fs fields) get(keys ...string) field {
	for _, key := range keys {
		for _, f := range fs {
			if f.key == key {
				return f
			}
		}
	}
	return field{}
}

// value is the rest of the line without its quotes, and "" for null. In YAML it is also without its comment.
func (f field) value() string {
	if strings.EqualFold(f.raw, "null") || f.raw == "~" {
		return ""
	}
	n := len(f.raw)
	quoted := n >= 2 && (f.raw[0] == '\'' || f.raw[0] == '"') && f.raw[n-1] == f.raw[0]
	commented := f.yaml && strings.Contains(f.raw, "#")
	if quoted || commented {
		if parsed, err := data.ParseYAML("key: " + f.raw); err == nil {
			return parsed.Get("key").Text
		}
	}
	return f.raw
}

// SplitFront separates the lines of a text's front matter from its body.
func SplitFront(text string) (front, body string) {
	opening, rest, _ := strings.Cut(strings.TrimLeft(text, " \t\n"), "\n")
	if strings.TrimSpace(opening) != "---" {
		return "", text
	}
	end, keyed := 0, false
	for line := range strings.Lines(rest) {
		trimmed := strings.TrimSpace(line)
		if trimmed == "---" && keyed {
			return rest[:end], rest[end+len(line):]
		}
		if _, _, ok := data.CutKey(trimmed); ok {
			keyed = true
		} else if !keyed && trimmed != "" && trimmed[0] != '#' {
			break // the dashes were a rule
		}
		end += len(line)
	}
	return "", text
}

// splitFront also counts the lines that come before the body.
func splitFront(text string) (front fields, body string, skipped int) {
	lines, body := SplitFront(text)
	opening := strings.Count(text[:len(text)-len(strings.TrimLeft(text, " \t\n"))], "\n") + 1
	return readFields(lines, opening), body, strings.Count(text[:len(text)-len(body)], "\n")
}

// readFields collects the keys that stand at the margin of a text's first key.
func readFields(text string, skipped int) fields {
	var fs fields
	margin := -1
	for line := range strings.Lines(text) {
		skipped++
		trimmed := strings.TrimLeft(line, " \t")
		indent := len(line) - len(trimmed)
		if key, raw, ok := data.CutKey(trimmed); ok && (margin < 0 || indent <= margin) {
			fs = append(fs, field{key: strings.ReplaceAll(strings.ToLower(key), "-", "_"), raw: raw, line: skipped})
			margin = indent
		}
	}
	return fs
}
