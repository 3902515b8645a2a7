package handoff

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

// isData reports whether a body is JSON or YAML, as opposed to Markdown.
func isData(body string) bool {
	keys := 0
	for line := range strings.Lines(body) {
		if key, _, ok := cutKey(line); ok && (line[0] >= 'a' || strings.Contains(key, "_") || !strings.ContainsFunc(line[:len(key)], unicode.IsLower)) {
			keys++
		} else if strings.TrimSpace(line) != "" && !strings.ContainsRune(" \t#-", rune(line[0])) {
			return keys > 3 || isJSON(body)
		}
	}
	return keys > 1 || isJSON(body)
}

func isJSON(body string) bool {
	return strings.HasPrefix(strings.TrimSpace(body), "{") && gjson.Valid(body)
}

// preference ranks keys. Those of rank 0 are passed over.
type preference func(key string) int

// oneOf prefers the keys in the order given.
func oneOf(keys ...string) preference {
	return func(key string) int {
		if i := slices.Index(keys, key); i >= 0 {
			return len(keys) - i
		}
		return 0
	}
}

// keyed is the first entry under the best key that has one, in the front matter or in a body that is data.
func (d *document) keyed(prefer preference) string {
	if !d.data {
		return d.front.best(prefer, 0)
	}
	if isJSON(d.body) {
		return jsonKeyed(gjson.Parse(d.body), prefer, 0)
	}
	fs := append(readFields(d.body, 0), d.front...)
	entry := fs.best(prefer, 0)
	for i := 0; entry == "" && i < len(fs); i++ {
		if below := dedent(fs[i].below); fs[i].raw == "" && !strings.HasPrefix(below, "-") {
			entry = readFields(below, 0).best(prefer, 1)
		}
	}
	return entry
}

func (fs fields) best(prefer preference, depth int) (entry string) {
	best := 0
	for _, f := range fs {
		if r := prefer(f.key); r > best {
			if text := f.entry(depth); isText(text) {
				entry, best = text, r
			}
		}
	}
	return entry
}

// isText tells words from a number, a date or a flag, which is all that a key such as next_review or pending may hold.
func isText(value string) bool {
	return strings.ContainsFunc(value, unicode.IsLetter) && value != "true" && value != "false" &&
		(!hasShape(value, "2000-00-00T00") || strings.Contains(value, " "))
}

// actionKeys name the text of a step that is an object.
var actionKeys = [...]string{"action", "task", "title", "step", "description", "summary", "what", "item", "text", "name", "immediate", "work"}

const deepestEntry = 4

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
		return firstStep(parseBlocks(dedent(f.below), 0), true)
	case f.raw != "":
		if strings.HasPrefix(f.below, " ") && !strings.HasPrefix(below, "#") {
			f.raw += " " + strings.Join(strings.Fields(below), " ")
		}
		return statement(f.value())
	}
	first := firstItem(dedent(f.below))
	if nested := readFields(first, 0); len(nested) > 0 && nested[0].line == 1 {
		if named := nested.best(oneOf(actionKeys[:]...), depth+1); named != "" {
			return named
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

// jsonKeyed reads camelCase keys as snake_case, and looks into nested objects last.
func jsonKeyed(object gjson.Result, prefer preference, depth int) (entry string) {
	best := 0
	object.ForEach(func(key, value gjson.Result) bool {
		if r := prefer(snakeCase(key.Str)); r > best {
			if text := jsonEntry(value, depth); isText(text) {
				entry, best = text, r
			}
		}
		return true
	})
	if depth == 0 && entry == "" {
		object.ForEach(func(key, value gjson.Result) bool {
			if value.IsObject() && !checklistWords.opens(words(key.Str)) {
				entry = jsonKeyed(value, prefer, 1)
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
		entry := ""
		value.ForEach(func(_, item gjson.Result) bool {
			if !doneWords.opens(words(item.Get("status").Str)) && !item.Get("done").Bool() {
				entry = jsonEntry(item, depth+1)
			}
			return entry == ""
		})
		return entry
	case value.IsObject():
		return jsonKeyed(value, oneOf(actionKeys[:]...), depth+1)
	}
	return statement(value.Str)
}

func snakeCase(key string) string {
	var out strings.Builder
	previous := 'A'
	for _, r := range key {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			out.WriteByte('_')
		}
		out.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return out.String()
}
