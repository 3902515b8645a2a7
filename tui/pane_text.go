package tui

import (
	"fmt"
	"slices"
	"strings"
)

// wrapped is the content of a pane that is short enough to be wrapped all at once.
type wrapped struct {
	lines []line
	tail  bool // it is read from its end
}

func note(message string, width int) wrapped {
	return wrapped{lines: paragraphs(message, muted, width)}
}

// textBody scrolls through wrapped lines.
type textBody struct {
	wrapped
	height   int
	top      int
	scrolled bool // away from the tail
	query    string
	matches  []int
	current  int
}

func (w wrapped) into(shown body) body {
	t, ok := shown.(*textBody)
	if !ok {
		return &textBody{wrapped: w}
	}
	t.wrapped = w
	switch {
	case t.query == "":
	case len(t.matches) == 0:
		t.search(t.query)
	default:
		t.find()
	}
	return t
}

func (t *textBody) bottom() int { return max(len(t.lines)-t.height, 0) }

func (t *textBody) fit(height int) {
	t.height = height
	t.top = max(min(t.top, t.bottom()), 0)
	if t.tail && !t.scrolled {
		t.top = t.bottom()
	}
}

func (t *textBody) draw(bool) []line {
	var lines []line
	for _, l := range t.lines[min(t.top, len(t.lines)):min(t.top+t.height, len(t.lines))] {
		lines = append(lines, l.highlight(t.query))
	}
	return lines
}

func (t *textBody) move(by int) { t.scroll(by) }

func (t *textBody) scroll(rows int) {
	t.top = max(min(t.top+rows, t.bottom()), 0)
	t.scrolled = t.top < t.bottom()
}

func (t *textBody) search(query string) {
	t.query = query
	t.find()
	t.current = 0
	if t.tail {
		t.current = len(t.matches) - 1
	}
	t.jump(0)
}

func (t *textBody) find() {
	t.matches = t.matches[:0]
	if t.query == "" {
		return
	}
	hasQuery := func(s span) bool { return strings.Contains(strings.ToLower(s.text), t.query) }
	for i, l := range t.lines {
		if slices.ContainsFunc(l, hasQuery) {
			t.matches = append(t.matches, i)
		}
	}
	t.current = max(min(t.current, len(t.matches)-1), 0)
}

func (t *textBody) jump(by int) {
	if n := len(t.matches); n > 0 {
		t.current = ((t.current+by)%n + n) % n
		t.scroll(t.matches[t.current] - t.height/2 - t.top)
	}
}

func (t *textBody) position() line {
	switch {
	case t.query != "":
		return matchPosition(t.query, t.current, len(t.matches))
	case t.top < t.bottom():
		return styled(fmt.Sprint("↓ ", t.bottom()-t.top), accent)
	}
	return nil
}
