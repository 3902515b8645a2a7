package git

import (
	"fmt"
	"slices"
)

// none is the index of a line that one version lacks.
const none = -1

// maxPairings bounds the comparisons within one hunk. In a larger hunk, no line counts as an edit of another.
const maxPairings = 1 << 20

// extent is a run of lines. An empty one is the place between two.
type extent struct{ from, to int }

func oneLine(i int) extent { return extent{i, i + 1} }

func (e extent) size() int                  { return e.to - e.from }
func (e extent) of(lines []line) []line     { return lines[e.from:e.to] }
func (e extent) overlaps(other extent) bool { return e.from < other.to && other.from < e.to }
func (e extent) widened(by int) extent      { return extent{e.from - by, e.to + by} }
func (e extent) touches(other extent) bool  { return e.widened(1).overlaps(other) }

// hunk is a run of old lines that new ones have replaced.
type hunk struct{ old, new extent }

// diff says what has become of each line from one version of a file to another. A line that was only formatted is in
// no hunk.
type diff struct {
	before, after []line
	hunks         []hunk
	successor     []int // of each old line: itself, what it was edited into, or none
	predecessor   []int // of each new line
}

// newDiff compares two versions. Where nothing tells which old lines were edited and which were removed, the suspects
// are the ones removed.
func newDiff(before, after []line, suspects map[int]bool) diff {
	d := diff{
		before:      before,
		after:       after,
		successor:   slices.Repeat([]int{none}, len(before)),
		predecessor: slices.Repeat([]int{none}, len(after)),
	}
	var next match
	for _, m := range commonLines(before, after) {
		d.addHunk(hunk{extent{next.old, m.old}, extent{next.new, m.new}})
		next = match{m.old + 1, m.new + 1}
		d.link(m)
	}
	d.addHunk(hunk{extent{next.old, len(before)}, extent{next.new, len(after)}})
	for _, h := range d.hunks {
		d.pair(h, suspects)
	}
	return d
}

// Successors gives for each of some old keys its index among the new ones, or -1 if it is not there in that order.
func Successors[K comparable](before, after []K) []int {
	successors := slices.Repeat([]int{none}, len(before))
	same := 0
	for same < min(len(before), len(after)) && before[same] == after[same] {
		successors[same] = same
		same++
	}
	if same == len(before) {
		return successors
	}
	lines := func(keys []K) []line {
		all := make([]line, len(keys))
		for i, key := range keys {
			all[i].key = fmt.Sprint(key)
		}
		return all
	}
	for _, m := range commonLines(lines(before[same:]), lines(after[same:])) {
		successors[same+m.old] = same + m.new
	}
	return successors
}

func (d *diff) link(m match) { d.successor[m.old], d.predecessor[m.new] = m.new, m.old }

// addHunk joins hunks between which nothing is said, since blank lines and brackets match by chance.
func (d *diff) addHunk(h hunk) {
	if h.old.size()+h.new.size() == 0 {
		return
	}
	if len(d.hunks) > 0 {
		last := &d.hunks[len(d.hunks)-1]
		if !slices.ContainsFunc(d.before[last.old.to:h.old.from], line.hasWords) {
			last.old.to, last.new.to = h.old.to, h.new.to
			return
		}
	}
	d.hunks = append(d.hunks, h)
}

// pair links the old and new lines of a hunk in their order, so that they are as alike as can be.
func (d *diff) pair(h hunk, suspects map[int]bool) {
	olds := unlinked(h.old, d.successor)
	news := unlinked(h.new, d.predecessor)
	if len(olds)*len(news) > maxPairings {
		return
	}
	newBigrams := make([]bigrams, len(news))
	for j, index := range news {
		newBigrams[j] = d.after[index].bigrams()
	}
	// best[i][j] is the highest score of olds[i:] against news[j:].
	best := make([][]float64, len(olds)+1)
	best[len(olds)] = make([]float64, len(news)+1)
	for i, index := range slices.Backward(olds) {
		best[i] = make([]float64, len(news)+1)
		old := d.before[index]
		oldBigrams := old.bigrams()
		for j := range slices.Backward(news) {
			best[i][j] = max(best[i+1][j], best[i][j+1])
			if old.hasWords() == d.after[news[j]].hasWords() {
				score := pairScore(oldBigrams.likeness(newBigrams[j]), suspects[index])
				best[i][j] = max(best[i][j], score+best[i+1][j+1])
			}
		}
	}
	for i, j := 0, 0; i < len(olds) && j < len(news); {
		switch best[i][j] {
		case best[i+1][j]:
			i++
		case best[i][j+1]:
			j++
		default:
			d.link(match{olds[i], news[j]})
			i++
			j++
		}
	}
}

func pairScore(likeness float64, suspect bool) float64 {
	const tieBreak = 1.0 / 1024
	score := tieBreak
	if !suspect {
		score += tieBreak
	}
	if likeness >= alike {
		score += likeness
	}
	return score
}

func unlinked(e extent, links []int) []int {
	var indexes []int
	for i := e.from; i < e.to; i++ {
		if links[i] == none {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// kept reports whether an old line is still in its place, formatted or not.
func (d diff) kept(i int) bool {
	return d.successor[i] != none && d.after[d.successor[i]].key == d.before[i].key
}

// gained reports whether a new line was inserted or edited.
func (d diff) gained(j int) bool { return d.predecessor[j] == none || !d.kept(d.predecessor[j]) }

// movedTo finds an old line that has left its place among the new ones. It gives none for one that was edited where it
// stood, since its text may turn up in a block that looks alike.
func (d diff) movedTo(i int) int {
	if j := d.successor[i]; j != none && d.before[i].resembles(d.after[j]) && !d.displaced(d.after[j]) {
		return none
	}
	for _, h := range d.hunks {
		for j := h.new.from; j < h.new.to; j++ {
			if d.after[j].key == d.before[i].key && d.gained(j) {
				return j
			}
		}
	}
	return none
}

// displaced reports whether a line like this one has left its place.
func (d diff) displaced(l line) bool {
	for _, h := range d.hunks {
		for i := h.old.from; i < h.old.to; i++ {
			if d.before[i].key == l.key && !d.kept(i) {
				return true
			}
		}
	}
	return false
}

// rewraps reports whether a hunk only breaks its lines in other places.
func (d diff) rewraps(h hunk) bool {
	return joinKeys(h.old.of(d.before)) == joinKeys(h.new.of(d.after))
}

// carry gives the new extent of some old lines, which takes in all that has replaced any of them.
func (d diff) carry(e extent) extent {
	carried := e
	for _, h := range d.hunks {
		fills := e.size() == 0 && h.old.touches(e)
		if !fills && h.old.from >= e.to {
			break
		}
		shift := h.new.to - h.old.to
		carried.to = max(h.new.to, e.to+shift)
		switch {
		case !fills && h.old.to <= e.from:
			carried.from = e.from + shift
		case h.old.from <= e.from:
			carried.from = h.new.from
		}
	}
	return carried
}

// edit is what has happened to one line. Of an inserted or a removed line, one side is empty.
type edit struct {
	at            match
	before, after line
	place         extent // among the old lines
}

// edits lists the lines of a hunk that differ.
func (d diff) edits(h hunk) []edit {
	var edits []edit
	for i := h.old.from; i < h.old.to; i++ {
		if d.kept(i) {
			continue
		}
		e := edit{at: match{i, d.successor[i]}, before: d.before[i], place: oneLine(i)}
		if e.at.new != none {
			e.after = d.after[e.at.new]
		}
		edits = append(edits, e)
	}
	for _, j := range unlinked(h.new, d.predecessor) {
		edits = append(edits, edit{at: match{none, j}, after: d.after[j], place: h.old})
	}
	return edits
}

func (e edit) hasWords() bool        { return e.before.hasWords() || e.after.hasWords() }
func (e edit) wordsLost() []string   { return without(e.before.words(), e.after.words()) }
func (e edit) wordsGained() []string { return without(e.after.words(), e.before.words()) }
