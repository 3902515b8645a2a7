package guess

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"handoff-tui/internal/handoff/data"
	"handoff-tui/internal/handoff/markdown"
)

// preference ranks the names of keys. Those of rank 0 are passed over.
type preference func(name string) int

// oneOf prefers the names in the order given.
func oneOf(names ...string) preference {
	return func(name string) int {
		if i := slices.Index(names, name); i >= 0 {
			return len(names) - i
		}
		return 0
	}
}

// keyedStep reads the step from the front matter, or from a body that is data.
func (n Notes) keyedStep() string {
	// "now" is what to do first in some files, and what was being done in others.
	now := n.keyed(oneOf("now"))
	if isImperative(now) {
		return now
	}
	next := n.keyed(func(name string) int {
		hasProse := len(n.Data.Fields) == 0 && len(n.Blocks) > 0
		if r := rank(name); r >= nextRank || !hasProse {
			return r
		}
		return unranked
	})
	if SaysNothing(next) {
		return now
	}
	return next
}

// keyed is the first entry under the best key that has one. Nested mappings are looked into last.
func (n Notes) keyed(prefer preference) string {
	entry := best(slices.Concat(n.Data.Fields, n.Front.Fields), prefer)
	for _, f := range n.Data.Fields {
		if entry == "" && !checklistWords.opens(f.Name) {
			entry = best(f.Fields, prefer)
		}
	}
	return entry
}

func best(fields []data.Field, prefer preference) (entry string) {
	highest := 0
	for _, f := range fields {
		if r := prefer(f.Name); r > highest {
			if text := firstEntry(f.Value); isText(text) {
				entry, highest = text, r
			}
		}
	}
	return entry
}

// isText tells words from a number, a date or a flag, which is all that a key such as next_review or pending may hold.
func isText(value string) bool {
	isTime := datePattern().MatchString(value) && !strings.Contains(value, " ")
	return strings.ContainsFunc(value, unicode.IsLetter) && value != "true" && value != "false" && !isTime
}

// actionKeys name the text of a step that is a mapping or a table row.
var actionKeys = strings.Fields("action task title step description summary what item text name immediate work")

// firstEntry is a value's text, or its first open item if it is a list.
func firstEntry(v data.Value) string {
	for _, item := range v.Items {
		done := doneWords.opens(markdown.Words(item.Get("status").Text)) || item.Get("done").Text == "true"
		if entry := firstEntry(item); entry != "" && !done {
			return entry
		}
	}
	switch {
	case len(v.Fields) > 0:
		first := v.Fields[0]
		named := best(v.Fields, oneOf(actionKeys...))
		if named == "" && len(v.Fields) == 1 && first.Text != "" {
			return joined(markdown.Plain(first.Key), firstEntry(first.Value)) // "- Fix: the total" is a mapping
		}
		return cmp.Or(named, firstEntry(first.Value))
	case strings.Contains(strings.TrimSpace(v.Text), "\n"):
		return stepWithin(markdown.Parse(v.Text, 0), true, 0)
	}
	return markdown.Statement(v.Text)
}
