// Package outline shows arguments and results that are JSON as names and values, without braces, quotes and escapes.
package outline

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"handoff-tui/internal/text"
)

// deepestValue is how deep values are followed, since each level is parsed anew.
const deepestValue = 8

// Parse takes a text that is one JSON object or array.
func Parse(s string) (value gjson.Result, ok bool) {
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
		return Parse(value.Str)
	}
	return value, value.Type == gjson.JSON
}

// Line puts the start of a value on one line.
func Line(value gjson.Result) string { return inlineAt(value, 0) }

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

// Whole gives all of a value, with each field on a line of its own.
func Whole(value gjson.Result) string { return outlineAt(value, 0) }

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

// Text outlines an output that is JSON, or else each of its lines that is, alone or after a label.
func Text(output string) string {
	if value, ok := Parse(output); ok {
		return Whole(value)
	}
	lines := strings.Split(output, "\n")
	for i, line := range lines {
		label, rest, _ := strings.Cut(line, ": ")
		if value, ok := Parse(line); ok {
			lines[i] = Whole(value)
		} else if value, ok := Parse(rest); ok {
			lines[i] = label + ":\n" + Whole(value)
		}
	}
	return strings.Join(lines, "\n")
}
