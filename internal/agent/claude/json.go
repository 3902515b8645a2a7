package claude

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"handoff-tui/internal/text"
)

// Arguments and results that are JSON are shown as names and values, without its braces, quotes and escapes.

// deepestValue is how deep values are followed, since each level is parsed anew.
const deepestValue = 8

// parseJSON takes a text that is one JSON object or array.
func parseJSON(s string) (value gjson.Result, ok bool) {
	s = strings.TrimSpace(s)
	isNested := strings.HasPrefix(s, "{") || strings.HasPrefix(s, "[")
	if !isNested || !json.Valid([]byte(s)) {
		return value, false
	}
	return gjson.Parse(s), true
}

// nested gives an object or an array, also one that was passed as a string.
func nested(value gjson.Result) (gjson.Result, bool) {
	if value.Type == gjson.String {
		return parseJSON(value.Str)
	}
	return value, value.Type == gjson.JSON
}

// inline puts the start of a value on one line.
func inline(value gjson.Result) string { return inlineAt(value, 0) }

func inlineAt(value gjson.Result, depth int) string {
	const enough = 300
	fields, ok := nested(value)
	if !ok {
		return text.Clip(value.String(), enough)
	}
	if depth > deepestValue {
		return "…"
	}
	var line string
	fields.ForEach(func(key, field gjson.Result) bool {
		shown := inlineAt(field, depth+1)
		if shown == "" {
			return true
		}
		if _, isNested := nested(field); isNested && strings.Contains(shown, ": ") {
			shown = "(" + shown + ")"
		}
		if fields.IsObject() {
			shown = key.Str + ": " + shown
		}
		line += ", " + shown
		return len(line) < enough
	})
	return strings.TrimPrefix(line, ", ")
}

// outline gives all of a value, with each field on a line of its own.
func outline(value gjson.Result) string { return outlineAt(value, 0) }

func outlineAt(value gjson.Result, depth int) string {
	fields, ok := nested(value)
	if !ok {
		return value.String()
	}
	if depth > deepestValue {
		return "…"
	}
	var lines []string
	fields.ForEach(func(key, field gjson.Result) bool {
		shown := strings.ReplaceAll(strings.TrimRight(outlineAt(field, depth+1), "\n"), "\n", "\n  ")
		_, isNested := nested(field)
		switch {
		case fields.IsArray():
			shown = "- " + shown
		case shown != "" && (isNested || strings.Contains(shown, "\n")):
			shown = key.Str + ":\n  " + shown
		default:
			shown = key.Str + ": " + shown
		}
		lines = append(lines, shown)
		return true
	})
	return strings.Join(lines, "\n")
}

// withoutJSON outlines an output that is JSON, or else each of its lines that is, alone or after a label.
func withoutJSON(output string) string {
	if value, ok := parseJSON(output); ok {
		return outline(value)
	}
	lines := strings.Split(output, "\n")
	for i, line := range lines {
		label, rest, _ := strings.Cut(line, ": ")
		if value, ok := parseJSON(line); ok {
			lines[i] = outline(value)
		} else if value, ok := parseJSON(rest); ok {
			lines[i] = label + ":\n" + outline(value)
		}
	}
	return strings.Join(lines, "\n")
}
