package data

import (
	"strings"
	"unicode"

	"handoff-tui/internal/handoff/markdown"
)

// deepest bounds the nesting that is read.
const deepest = 8

// Value is a text, a list or a mapping. Null and an absent value are the zero Value.
type Value struct {
	Text   string
	Items  []Value
	Fields []Field
}

// Field is one entry of a mapping.
type Field struct {
	Key  string // as it was written
	Name string // the key's words: "next step" for next_step and nextStep
	Value
}

func newField(key string, value Value) Field {
	var spaced strings.Builder
	previous := ' '
	for _, r := range key {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(r)
		previous = r
	}
	return Field{Key: key, Name: markdown.Words(spaced.String()), Value: value}
}

// Get is the value of the first of the names that the mapping has.
func (v Value) Get(names ...string) Value {
	for _, name := range names {
		for _, f := range v.Fields {
			if f.Name == name {
				return f.Value
			}
		}
	}
	return Value{}
}
