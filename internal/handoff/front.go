package handoff

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// field is one "key: value" line. Fields are read line by line because front matter is often not YAML: a relay's never
// is, and elsewhere one unquoted colon would cost every other key.
type field struct {
	key   string // in lower case
	raw   string // the rest of the line
	below string // the indented lines and list items that follow
	line  int    // 0 for an absent field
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

// value is the rest of the line without its quotes, and "" for null.
func (f field) value() string {
	if strings.EqualFold(f.raw, "null") || f.raw == "~" {
		return ""
	}
	if n := len(f.raw); n >= 2 && (f.raw[0] == '\'' || f.raw[0] == '"') && f.raw[n-1] == f.raw[0] {
		var unquoted string
		if yaml.Unmarshal([]byte(f.raw), &unquoted) == nil {
			return unquoted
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
		if _, _, ok := cutKey(trimmed); ok {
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
	margin, start, end := -1, 0, 0
	for line := range strings.Lines(text) {
		skipped++
		end += len(line)
		trimmed := strings.TrimLeft(line, " \t")
		indent := len(line) - len(trimmed)
		if key, raw, ok := cutKey(trimmed); ok && (margin < 0 || indent <= margin) {
			fs, margin, start = append(fs, field{key: key, raw: raw, line: skipped}), indent, end
		} else if len(fs) > 0 {
			fs[len(fs)-1].below = text[start:end]
		}
	}
	return fs
}

func cutKey(line string) (key, raw string, ok bool) {
	key, raw, ok = strings.Cut(line, ":")
	key = strings.TrimRight(key, " \t")
	if !ok || key == "" || key[0] == '-' || strings.HasPrefix(raw, "//") {
		return "", "", false
	}
	for _, c := range []byte(key) {
		if !isWordByte(c) && c != '-' {
			return "", "", false
		}
	}
	return strings.ReplaceAll(strings.ToLower(key), "-", "_"), strings.TrimSpace(raw), true
}
