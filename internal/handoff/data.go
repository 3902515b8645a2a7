package handoff

import (
	"strings"

	"github.com/tidwall/gjson"
)

// isData reports whether the body is JSON or YAML, as opposed to Markdown.
func (d *document) isData() bool {
	if d.isJSON() {
		return true
	}
	keys := 0
	for line := range strings.Lines(d.body) {
		if _, _, ok := cutKey(line); ok && line[0] >= '_' {
			keys++
		} else if strings.TrimSpace(line) != "" && !strings.ContainsRune(" \t#-", rune(line[0])) {
			return keys > 3
		}
	}
	return keys > 1
}

func (d *document) isJSON() bool {
	return strings.HasPrefix(strings.TrimSpace(d.body), "{") && gjson.Valid(d.body)
}

// keyed is the first entry of the first of the keys that has one, in the front matter or in a body that is data.
func (d *document) keyed(keys ...string) string {
	fs := d.front
	if d.isJSON() {
		return jsonKeyed(gjson.Parse(d.body), keys, 0)
	}
	if d.isData() {
		fs = append(readFields(d.body, d.skipped), fs...)
	}
	for _, key := range keys {
		if entry := fs.get(key).entry(0); entry != "" {
			return entry
		}
	}
	return ""
}

// actionKeys name the text of a step that is an object.
var actionKeys = [...]string{"action", "task", "title", "step", "description", "summary", "what", "item", "text", "name", "immediate"}

const deepestEntry = 3

// entry is a field's text, or its first item if it is a list.
func (f field) entry(depth int) string {
	below := strings.TrimSpace(f.below)
	switch {
	case depth > deepestEntry:
		return ""
	case strings.HasPrefix(f.raw, "[") && strings.HasSuffix(f.raw, "]"):
		if gjson.Valid(f.raw) {
			return jsonEntry(gjson.Parse(f.raw), depth)
		}
		first, _, _ := strings.Cut(f.raw[1:len(f.raw)-1], ",")
		return field{raw: strings.TrimSpace(first)}.entry(depth + 1)
	case strings.HasPrefix(f.raw, "|") || strings.HasPrefix(f.raw, ">"):
		return firstStep(parseBlocks(dedent(f.below), 0))
	case f.raw != "":
		if strings.HasPrefix(f.below, " ") && !strings.HasPrefix(below, "#") {
			f.raw += " " + strings.Join(strings.Fields(below), " ")
		}
		return statement(f.value())
	}
	first := firstItem(dedent(f.below))
	if nested := readFields(first, 0); len(nested) > 0 && nested[0].line == 1 {
		if named := nested.get(actionKeys[:]...); named.line > 0 {
			return named.entry(depth + 1)
		}
		if nested[0].raw == "" || len(nested) > 1 {
			return nested[0].entry(depth + 1)
		}
	}
	raw, rest, _ := strings.Cut(first, "\n")
	return field{raw: strings.TrimSpace(raw), below: rest}.entry(depth + 1)
}

// firstItem is the first item of a YAML list with its dash blanked, or the text itself if it is no list.
func firstItem(text string) string {
	if !strings.HasPrefix(text, "- ") {
		return text
	}
	first, _, _ := strings.Cut(text, "\n-")
	return " " + first[1:]
}

// dedent removes the margin of a text's first line from all its lines, and the comments before that line.
func dedent(text string) string {
	var out strings.Builder
	margin := ""
	for line := range strings.Lines(text) {
		if out.Len() == 0 {
			if trimmed := strings.TrimSpace(line); trimmed == "" || strings.HasPrefix(trimmed, "# ") {
				continue
			}
			margin = line[:len(line)-len(strings.TrimLeft(line, " \t"))]
		}
		out.WriteString(strings.TrimPrefix(line, margin))
	}
	return out.String()
}

// jsonKeyed matches keys whatever their case and separators, and looks into nested objects last.
func jsonKeyed(object gjson.Result, keys []string, depth int) (entry string) {
	squash := func(key string) string { return strings.ReplaceAll(words(key), " ", "") }
	for _, want := range keys {
		object.ForEach(func(key, value gjson.Result) bool {
			if squash(key.Str) == squash(want) {
				entry = jsonEntry(value, depth)
			}
			return entry == ""
		})
		if entry != "" {
			return entry
		}
	}
	if depth == 0 {
		object.ForEach(func(_, value gjson.Result) bool {
			if value.IsObject() {
				entry = jsonKeyed(value, keys, 1)
			}
			return entry == ""
		})
	}
	return entry
}

func jsonEntry(value gjson.Result, depth int) string {
	switch {
	case depth > deepestEntry:
		return ""
	case value.IsArray():
		return jsonEntry(value.Get("0"), depth+1)
	case value.IsObject():
		return jsonKeyed(value, actionKeys[:], depth+1)
	}
	return statement(value.Str)
}
