package markdown

import (
	"slices"
	"strings"
)

// Under is what lies below the heading at index i, up to the next heading of its rank.
func Under(blocks []Block, i int) []Block {
	rest := blocks[i+1:]
	for n := range rest {
		if rest[n].Kind == Heading && rest[n].Level <= blocks[i].Level {
			return rest[:n]
		}
	}
	return rest
}

// Labelled finds the first statement of the form "label: value", and gives its index, or -1.
func Labelled(blocks []Block, names ...string) (value string, index int) {
	for i := range blocks {
		b := &blocks[i]
		if b.Kind == Code {
			continue
		}
		label, value, ok := CutLabel(b.Text)
		if ok && slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(label, name) }) {
			return value, i
		}
	}
	return "", -1
}

// Cells splits a table row.
func Cells(line string) []string {
	const escaped = "\x00" // no text holds one
	line = strings.TrimSuffix(strings.TrimPrefix(strings.ReplaceAll(line, `\|`, escaped), "|"), "|")
	parts := strings.Split(line, "|")
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(strings.TrimSpace(part), escaped, "|")
	}
	return parts
}

// Column is the index of the first heading of a table that holds one of the words, or -1.
func Column(headings []string, names ...string) int {
	return slices.IndexFunc(headings, func(heading string) bool {
		wanted := func(word string) bool { return slices.Contains(names, word) }
		return len(heading) < 40 && slices.ContainsFunc(strings.Fields(Words(heading)), wanted)
	})
}
