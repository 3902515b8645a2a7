package patch

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"
)

const (
	// reach is how far from its own place in a run of changed lines a line's counterpart is looked for.
	reach = 8
	// longestCompared bounds the work for one line, in bytes.
	longestCompared = 4096
)

// Piece is a part of a line's text.
type Piece struct {
	Text    string
	Changed bool
}

// Counterpart is the line that the i-th one has replaced or was replaced by, or nil.
func (h Hunk) Counterpart(i int) *Line {
	own, others, at := h.replacement(i)
	if len(others) == 0 {
		return nil
	}
	best := closest(own[at], at, others)
	if best >= 0 && closest(others[best], best, own) == at {
		return others[best]
	}
	if len(own) == len(others) {
		return others[at]
	}
	return nil
}

// replacement gives the run of added or removed lines that holds the i-th, its place in that run, and the opposite run.
func (h Hunk) replacement(i int) (own, others []*Line, at int) {
	start, end := h.run(i)
	switch kind := h.Lines[i].Kind; {
	case kind == Added && start > 0 && h.Lines[start-1].Kind == Removed:
		first, _ := h.run(start - 1)
		others = h.Lines[first:start]
	case kind == Removed && end < len(h.Lines) && h.Lines[end].Kind == Added:
		_, last := h.run(end)
		others = h.Lines[end:last]
	}
	return h.Lines[start:end], others, i - start
}

// run is the extent of the lines of one kind around the i-th.
func (h Hunk) run(i int) (start, end int) {
	start, end = i, i+1
	for start > 0 && h.Lines[start-1].Kind == h.Lines[i].Kind {
		start--
	}
	for end < len(h.Lines) && h.Lines[end].Kind == h.Lines[i].Kind {
		end++
	}
	return start, end
}

// closest is the candidate near a place that starts and ends most like a line, or -1. Of equals the nearest wins.
func closest(l *Line, at int, candidates []*Line) int {
	best, most := -1, 0
	for distance := range reach {
		for _, i := range []int{at + distance, at - distance} {
			if i < 0 || i >= len(candidates) {
				continue
			}
			if shared := sharedEnds(l.Text, candidates[i].Text); shared > most {
				best, most = i, shared
			}
		}
	}
	return best
}

// sharedEnds counts the bytes with which two texts both start or both end, apart from their indentation.
func sharedEnds(a, b string) int {
	a, b = strings.TrimSpace(a), strings.TrimSpace(b)
	shortest := min(len(a), len(b), longestCompared)
	head, tail := 0, 0
	for head < shortest && a[head] == b[head] {
		head++
	}
	for head+tail < shortest && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head + tail
}

// Words divides a line into what it shares with its counterpart and what has changed. A line that has no counterpart,
// or little in common with it, is one unmarked piece.
func Words(l, counterpart *Line) []Piece {
	whole := []Piece{{Text: l.Text}}
	if counterpart == nil || max(len(l.Text), len(counterpart.Text)) > longestCompared {
		return whole
	}
	before, after := words(l.Text), words(counterpart.Text)
	own := before
	if l.Kind == Added {
		before, after = after, before
	}
	var pieces []Piece
	next, shared := 0, 0
	keep := func(end int) {
		text := strings.Join(own[next:end], "")
		joinsTwoChanges := len(pieces) > 0 && end < len(own) && text == " "
		pieces = append(pieces, Piece{Text: text, Changed: joinsTwoChanges})
		shared += visibleLength(text)
	}
	for _, edit := range lcs.DiffLines(before, after) {
		start, end := edit.Start, edit.End
		if l.Kind == Added {
			start, end = edit.ReplStart, edit.ReplEnd
		}
		if start < end {
			keep(start)
			pieces = append(pieces, Piece{Text: strings.Join(own[start:end], ""), Changed: true})
			next = end
		}
	}
	keep(len(own))
	// Both lines are judged by the same measure, so that either both are marked or neither.
	if shared*5 < visibleLength(l.Text)+visibleLength(counterpart.Text) {
		return whole
	}
	return pieces
}

func visibleLength(text string) int {
	return len(text) - strings.Count(text, " ") - strings.Count(text, "\t")
}

// words divides a text into names and numbers, runs of spaces, and single other characters.
func words(text string) []string {
	var all []string
	for text != "" {
		first, end := utf8.DecodeRuneInString(text)
		switch {
		case inName(first):
			end = len(text) - len(strings.TrimLeftFunc(text, inName))
		case unicode.IsSpace(first):
			end = len(text) - len(strings.TrimLeftFunc(text, unicode.IsSpace))
		}
		all = append(all, text[:end])
		text = text[end:]
	}
	return all
}

// inName leaves out the scripts that put no spaces between their words.
func inName(r rune) bool {
	if r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) {
		return false
	}
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}
