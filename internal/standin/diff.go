package standin

import (
	"fmt"
	"strings"
)

// diff is the change to one file, as a single hunk.
type diff struct {
	lines          []string
	added, removed int
}

func splitLines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// compare takes all that lies between the common start and the common end of two texts as changed.
func compare(before, after string) diff {
	const context = 3
	from, to := splitLines(before), splitLines(after)
	shorter := min(len(from), len(to))
	start := 0
	for start < shorter && from[start] == to[start] {
		start++
	}
	end := 0
	for start+end < shorter && from[len(from)-1-end] == to[len(to)-1-end] {
		end++
	}
	d := diff{added: len(to) - start - end, removed: len(from) - start - end}
	show := func(sign string, lines []string, first, limit int) {
		for i := max(first, 0); i < min(limit, len(lines)); i++ {
			d.lines = append(d.lines, hang(fmt.Sprintf(" %d %s", i+1, sign), strings.ReplaceAll(lines[i], "\t", "  "))...)
		}
	}
	show(" ", to, start-context, start)
	show("-", from, start, start+d.removed)
	show("+", to, start, start+d.added)
	show(" ", to, start+d.added, start+d.added+context)
	return d
}
