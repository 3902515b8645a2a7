package git

import (
	"slices"
	"strings"
)

// slack is how many lines away from its place a removed line may be put back.
const slack = 2

// trace follows what a branch has done to one file through that file's later versions. It goes by place, so a block
// that only looks alike is no concern of it.
type trace struct {
	text     []line      // the version that it has reached
	inserted map[int]int // where the branch's new lines now are, edited or not, and where it put each
	written  writing
	replaced []replacement
	restyled []restyling
	drafts   map[string]bool // keys of lines that the branch wrote and then thought better of
}

// replacement is a line that the branch has edited or removed.
type replacement struct {
	at            extent
	was           line
	gone, brought []string // the words that an edit took out and put in
}

// restyling is a line of which the branch has changed only the format.
type restyling struct {
	at        int
	was, made string
}

// newTrace starts at the branch's own version. Drafts are the versions between the one it found and that.
func newTrace(found, made []line, drafts [][]line) *trace {
	t := &trace{text: made, inserted: map[int]int{}, drafts: map[string]bool{}}
	d := newDiff(found, made, nil)
	cosmetic := !slices.ContainsFunc(d.hunks, func(h hunk) bool { return slices.ContainsFunc(d.edits(h), edit.hasWords) })
	var places []part
	for _, h := range d.hunks {
		var written part
		for _, e := range d.edits(h) {
			if !cosmetic && !e.hasWords() {
				continue
			}
			t.mark(h, e)
			if e.at.new != none {
				written = append(written, e.at.new)
			}
		}
		places = append(places, written)
	}
	t.written = newWriting(places, partsByCommit(found, made, drafts))
	for i, was := range found {
		if !d.kept(i) {
			continue
		}
		now := made[d.successor[i]]
		reindented := was.hasWords() && was.indent() != now.indent()
		reformatted := cosmetic && was.text != now.text
		if reindented || reformatted {
			t.restyled = append(t.restyled, restyling{at: d.successor[i], was: was.text, made: now.text})
		}
	}
	settled := countKeys(slices.Concat(found, made))
	for _, l := range slices.Concat(drafts...) {
		if settled[l.key] == 0 && l.hasWords() {
			t.drafts[l.key] = true
		}
	}
	return t
}

func (t *trace) mark(h hunk, e edit) {
	switch {
	case e.at.old == none:
		t.inserted[e.at.new] = e.at.new
	case e.at.new == none:
		t.replaced = append(t.replaced, replacement{at: h.new, was: e.before})
	default:
		r := replacement{at: oneLine(e.at.new), was: e.before, gone: e.wordsLost(), brought: e.wordsGained()}
		t.replaced = append(t.replaced, r)
	}
}

func (t *trace) isInserted(i int) bool {
	_, found := t.inserted[i]
	return found
}

// advance goes on to the next version. It counts the lines in which that puts back what the branch had replaced, and
// gives the branch's new lines that it removes.
func (t *trace) advance(next []line) (restored int, gone removal) {
	suspects := map[int]bool{}
	for i := range t.inserted {
		suspects[i] = true
	}
	d := newDiff(t.text, next, suspects)
	for _, h := range d.hunks {
		restored += t.restores(d, h)
	}
	restored += t.carryRestyled(d)
	gone.inRework = slices.ContainsFunc(d.hunks, func(h hunk) bool { return slices.ContainsFunc(d.edits(h), t.reworks) })
	var joined []replacement
	gone.lines, joined = t.carryInserted(d)
	t.carryReplaced(d)
	t.replaced = append(t.replaced, joined...)
	t.text = next
	return restored, gone
}

// reworks reports whether an edit gives new words to a line that the branch wrote.
func (t *trace) reworks(e edit) bool { return t.wrote(e.at.old) && len(e.wordsGained()) > 0 }

// restores counts the lines in which a hunk puts back what the branch had replaced there.
func (t *trace) restores(d diff, h hunk) (lines int) {
	rewraps := d.rewraps(h)
	for _, e := range d.edits(h) {
		putsWordsBack := !rewraps && slices.ContainsFunc(t.replaced, e.putsWordsBack)
		if putsWordsBack || t.putsLineBack(e) {
			lines++
		}
	}
	return lines
}

func (t *trace) putsLineBack(e edit) bool {
	if e.at.new == none {
		return false
	}
	near := e.place.widened(1)
	if e.at.old == none {
		near = near.widened(slack)
	}
	isDraft := t.drafts[e.after.key]
	for i := near.from; isDraft && i < near.to; i++ {
		if t.isInserted(i) {
			return true
		}
	}
	return slices.ContainsFunc(t.replaced, func(r replacement) bool {
		return near.overlaps(r.at) && (isDraft || r.was.key == e.after.key)
	})
}

// putsWordsBack finds a revert on a line that has been edited or wrapped in the meantime.
func (e edit) putsWordsBack(r replacement) bool {
	if len(r.gone)+len(r.brought) == 0 || !e.place.overlaps(r.at) {
		return false
	}
	lost, gained := e.wordsLost(), e.wordsGained()
	if len(r.gone) == 0 || e.at.old == none {
		return sameWords(lost, r.brought) && sameWords(gained, r.gone)
	}
	allBack := len(without(r.gone, gained)) == 0
	isRestored := func(word string) bool { return slices.Contains(r.was.words(), word) }
	remains := func(word string) bool { return slices.Contains(e.after.words(), word) && !isRestored(word) }
	return allBack && !slices.ContainsFunc(r.brought, remains)
}

func sameWords(a, b []string) bool { return len(a) == len(b) && len(without(a, b)) == 0 }

func (t *trace) carryReplaced(d diff) {
	for i, r := range t.replaced {
		t.replaced[i].at = d.carry(r.at)
		if r.at.size() != 1 || d.kept(r.at.from) {
			continue
		}
		if moved := d.movedTo(r.at.from); moved != none {
			t.replaced[i].at = oneLine(moved)
		}
	}
}

// carryRestyled counts the lines that have their old format again, and follows the others.
func (t *trace) carryRestyled(d diff) (undone int) {
	bare := func(text string) string { return strings.TrimRight(text, "\r\n") }
	var carried []restyling
	for _, r := range t.restyled {
		if r.at = d.successor[r.at]; r.at == none {
			continue
		}
		now := d.after[r.at].text
		butForItsEnding := bare(now) == bare(r.was) && bare(now) != bare(r.made)
		if now == r.was || butForItsEnding {
			undone++
		} else {
			carried = append(carried, r)
		}
	}
	t.restyled = carried
	return undone
}

// carryInserted gives the new lines of the branch's that have been removed, with nothing in its stead. One that
// has become part of another line is from then on an edit of that one.
func (t *trace) carryInserted(d diff) (removed map[int]line, joined []replacement) {
	removed = map[int]line{}
	carried := map[int]int{}
	for i, origin := range t.inserted {
		if d.kept(i) {
			carried[d.successor[i]] = origin
		}
	}
	for _, h := range d.hunks {
		edits := d.edits(h)
		for _, e := range edits {
			origin, isInserted := t.inserted[e.at.old]
			if !isInserted {
				continue
			}
			moved := d.movedTo(e.at.old)
			switch {
			case moved != none:
				carried[moved] = origin
			case e.at.new != none:
				carried[e.at.new] = origin
			default:
				r, found := joinedInto(edits, e.before)
				if found {
					joined = append(joined, r)
				} else if !t.condensed(e.before, edits) {
					removed[origin] = e.before
				}
			}
		}
	}
	t.inserted = carried
	return removed, joined
}

// joinedInto finds the line that has taken in another.
func joinedInto(edits []edit, l line) (r replacement, found bool) {
	for _, e := range edits {
		if strings.Contains(e.after.key, l.key) && l.hasWords() && len(without(l.words(), e.wordsGained())) == 0 {
			was := line{key: strings.Replace(e.after.key, l.key, "", 1)}
			return replacement{at: oneLine(e.at.new), was: was, brought: l.words()}, true
		}
	}
	return replacement{}, false
}

// wrote reports whether the branch has inserted or edited a line.
func (t *trace) wrote(i int) bool {
	edited := func(r replacement) bool { return len(r.brought) > 0 && r.at.overlaps(oneLine(i)) }
	return t.isInserted(i) || slices.ContainsFunc(t.replaced, edited)
}

// condensed reports whether a line has gone in a rewrite of the branch's lines into fewer: one that brings a line
// unlike the one it replaces, or that takes over half of this line's words.
func (t *trace) condensed(l line, edits []edit) bool {
	var gained []string
	for _, e := range edits {
		if !e.after.hasWords() || !t.wrote(e.at.old) {
			continue
		}
		if !e.before.resembles(e.after) {
			return true
		}
		gained = append(gained, e.wordsGained()...)
	}
	return len(gained) > 0 && 2*len(without(l.words(), gained)) <= len(l.words())
}
