package handoff

import (
	"cmp"
	"slices"
	"strings"
)

// How surely a heading, label or key introduces the next action.
const (
	unranked = iota
	looseRank
	strayLabelRank // "Next:" somewhere in the text, which may belong to an old entry
	sessionRank
	remainingRank
	openingLabelRank // "Next:" among the first statements
	nextRank
	firstRank
)

func rank(name string) int {
	const longest = 90
	switch {
	case len(name) > longest, startsWith(name, "next js"):
		return unranked
	case firstWords.in(name):
		return firstRank
	case nextWords.in(name) || name == "next":
		if pastWords.opens(name) || startsWith(name, "original") {
			return unranked
		}
		return nextRank
	}
	found := unranked
	_, unqualified, _ := strings.Cut(name, " ") // "Proposed next experiments"
	switch {
	case comingWords.in(name) && stepWords.in(name):
		found = nextRank
	case remainingWords.in(name):
		found = remainingRank
	case sessionWords.in(name), strings.HasPrefix(name, "下次"), strings.HasPrefix(name, "次回"):
		found = sessionRank
	case comingWords.opens(name) || strings.HasSuffix(name, " next"):
		found = remainingRank
	case comingWords.opens(unqualified):
		found = sessionRank
	case looseWords.in(name), resumeWords.in(name):
		found = looseRank
	}
	if found != unranked && (asideWords.in(name) || doneWords.opens(name)) {
		return unranked
	}
	return found
}

// lead is a heading or label that may introduce the next action.
type lead struct {
	index, rank int
	entry       dating
}

// leads are in the order in which to try them: the newest entry of a log first, then the surest, then the earliest.
func (d *document) leads() []lead {
	type place struct {
		entry   dating
		past    bool
		listing bool // the work that is left, so that a "Next:" here belongs to one of its steps
	}
	var (
		found  []lead
		newest dating
		within [labelLevel + 1]place // what the open heading of each level says
	)
	for i := range d.blocks {
		b, r, here := &d.blocks[i], d.leadRank(i), within[labelLevel]
		section := b.kind == heading && b.level > 1 && b.level < labelLevel
		if b.kind == heading {
			here = within[b.level-1]
			here.entry = cmp.Or(datingOf(b), here.entry)
			here.past = here.past || section && pastWords.opens(b.name)
			here.listing = here.listing || section && r >= remainingRank
			for level := b.level; level <= labelLevel; level++ {
				within[level] = here
			}
		}
		switch {
		case r == unranked:
			continue
		case here.past:
			r = looseRank
		case here.listing && !section:
			r = min(r, strayLabelRank)
		}
		if found = append(found, lead{i, r, here.entry}); r > looseRank && here.entry.compare(newest) > 0 {
			newest = here.entry
		}
	}
	age := func(l lead) dating {
		if l.rank == looseRank {
			return dating{}
		}
		return cmp.Or(l.entry, newest)
	}
	slices.SortStableFunc(found, func(a, b lead) int { return cmp.Or(age(b).compare(age(a)), b.rank-a.rank) })
	return found
}

func (d *document) leadRank(i int) int {
	const opening = 12
	b := &d.blocks[i]
	if b.kind == heading {
		if b.level == labelLevel {
			return min(rank(b.name), nextRank)
		}
		r := rank(b.name)
		if r > looseRank && r < nextRank && b.level > 1 && comingWords.opens(b.name) {
			if named, _ := namedStep(*b); named != "" {
				return nextRank
			}
		}
		return r
	}
	label, _, ok := cutLabel(b.text)
	if b.kind == row {
		label, _, ok = strings.Cut(strings.TrimPrefix(b.text, "|"), "|")
	}
	if !ok || b.kind == code || b.kind == header || b.depth > 1 || len(label) > 48 {
		return unranked
	}
	switch r := rank(words(label)); {
	case r >= nextRank && i < opening:
		return openingLabelRank
	case r >= nextRank:
		return strayLabelRank
	case r > looseRank && b.kind != row:
		return looseRank
	}
	return unranked
}

// dating orders the entries of a log, which may grow at either end.
type dating struct {
	date    string // 2026-07-09, perhaps with a time
	session int
}

func (s dating) compare(other dating) int {
	return cmp.Or(strings.Compare(s.date, other.date), s.session-other.session)
}

// datingOf reads the date or the "Session 12" of a heading.
func datingOf(b *block) (s dating) {
	const day, minute = "2000-00-00", "2000-00-00 00:00"
	if i := strings.Index(b.text, "20"); i >= 0 && hasShape(b.text[i:], day) {
		if s.date = b.text[i : i+len(day)]; hasShape(b.text[i:], minute) {
			s.date += b.text[i+len(day)+1 : i+len(minute)]
		}
		b = &block{name: words(b.text[:i] + "x" + b.text[i+len(day):])}
	}
	if _, rest, ok := strings.Cut(b.name, "session "); ok && !strings.Contains(b.name, "next") {
		for i := 0; i < min(len(rest), 4) && isDigit(rest[i]); i++ {
			s.session = 10*s.session + int(rest[i]-'0')
		}
	}
	return s
}

// hasShape reports whether a text opens with digits exactly where a pattern has them.
func hasShape(text, pattern string) bool {
	for i := range len(pattern) {
		if i >= len(text) || isDigit(text[i]) != isDigit(pattern[i]) {
			return false
		}
	}
	return true
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
