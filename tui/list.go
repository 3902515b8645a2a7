package tui

import (
	"slices"
	"strings"
)

// list is a selection that follows its item, never the row number.
type list struct {
	ids      []string
	selected string
	index    int
	top      int
	filter   string   // in lower case
	awaited  string   // an item to select when it appears
	marks    []string // in the order in which they were made; an item that is hidden keeps its mark
	moves    int      // counts the moves that were asked for, so that none is undone by an action that ends later
}

func (l *list) set(ids []string) {
	l.ids = ids
	if slices.Contains(ids, l.awaited) {
		l.selected, l.awaited = l.awaited, ""
		l.moves++
	}
	if i := slices.Index(ids, l.selected); i >= 0 {
		l.index = i
	} else {
		l.place(l.index)
	}
}

func (l *list) move(by int) { l.moveTo(l.index + by) }

func (l *list) moveTo(i int) {
	l.moves++
	l.place(i)
}

func (l *list) place(i int) {
	l.index = max(min(i, len(l.ids)-1), 0)
	l.selected = ""
	if len(l.ids) > 0 {
		l.selected = l.ids[l.index]
	}
}

func (l *list) marked(id string) bool { return slices.Contains(l.marks, id) }

// toggleMarks marks the items, or unmarks them if all are marked.
func (l *list) toggleMarks(ids ...string) {
	unmarked := slices.DeleteFunc(slices.Clone(ids), l.marked)
	if len(unmarked) == 0 {
		l.marks = slices.DeleteFunc(l.marks, func(id string) bool { return slices.Contains(ids, id) })
	}
	l.marks = append(l.marks, unmarked...)
}

// reveal scrolls so that the selection is among the rows shown.
func (l *list) reveal(rows int) {
	l.top = max(min(max(l.top, l.index-rows+1), l.index, len(l.ids)-rows), 0)
}

func (l *list) matches(fields ...string) bool {
	all := strings.ToLower(strings.Join(fields, "\n"))
	for word := range strings.FieldsSeq(l.filter) {
		if !strings.Contains(all, word) {
			return false
		}
	}
	return true
}
