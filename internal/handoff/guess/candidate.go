package guess

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"handoff-tui/internal/handoff/markdown"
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
	const longest, early = 90, 48
	found := unranked
	switch {
	case len(name) > longest, markdown.StartsWith(name, "next js"):
	case firstWords.in(name):
		found = firstRank
	case nextWords.in(name), name == "next", comingWords.in(name) && stepWords.in(name) && !asideWords.in(name):
		found = nextRank
	case remainingWords.in(name[:min(len(name), early)]): // late in a long heading, "pending" is said in passing
		found = remainingRank
	case sessionWords.in(name):
		found = sessionRank
	case comingWords.opens(name), strings.HasSuffix(name, " next"):
		found = remainingRank
	case looseWords.in(name), planWords.opens(name):
		found = looseRank
	case comingWords.in(name): // "Proposed next experiments"
		found = sessionRank
	}
	if found == unranked || pastWords.opens(name) || staleWords.in(name) || optionWords.in(name) {
		return unranked
	}
	if found < nextRank && (asideWords.in(name) || doneWords.opens(name)) {
		return unranked
	}
	if asideWords.opens(name) { // "Known gaps and next steps"
		return looseRank
	}
	return found
}

// candidate is a heading or label that may introduce the next action.
type candidate struct {
	index, rank int
	entry       entryDate
}

// candidates are in the order in which to try them: the surest, then the earliest.
func candidates(blocks []markdown.Block) []candidate {
	type section struct {
		entry   entryDate
		past    bool
		listing bool // it lists the work that is left, so a "Next:" in it belongs to one of its steps
	}
	var found []candidate
	var newest entryDate
	var open [markdown.LabelLevel + 1]section // by the level of its heading
	for i, b := range blocks {
		r, here := blockRank(b, i), open[markdown.LabelLevel]
		isSection := b.Kind == markdown.Heading && b.Level > 1 && b.Level < markdown.LabelLevel
		if b.Kind == markdown.Heading {
			here = open[b.Level-1]
			if i > 0 || isSection { // a title's date is that of the whole file
				here.entry = cmp.Or(entryDateOf(b), here.entry)
			}
			if isSection {
				here.past = here.past || pastWords.opens(b.Name) || staleWords.in(b.Name)
				here.listing = here.listing || r >= sessionRank
				newest = slices.MaxFunc([]entryDate{newest, entryDateOf(b)}, entryDate.compare)
			}
			for level := b.Level; level <= markdown.LabelLevel; level++ {
				open[level] = here
			}
		}
		if here.listing && !isSection {
			r = min(r, strayLabelRank)
		}
		if r > unranked && !here.past {
			found = append(found, candidate{i, r, here.entry})
		}
	}
	// What an older entry of a log left to do may have been done by the entry after it.
	found = slices.DeleteFunc(found, func(c candidate) bool {
		return c.entry != entryDate{} && c.entry.compare(newest) < 0
	})
	slices.SortStableFunc(found, func(a, b candidate) int { return b.rank - a.rank })
	return found[:min(len(found), mostTried)]
}

func blockRank(b markdown.Block, index int) int {
	const opening = 12
	if b.Kind == markdown.Heading {
		if b.Level == markdown.LabelLevel {
			return min(rank(b.Name), nextRank)
		}
		return rank(b.Name)
	}
	label, _, ok := markdown.CutLabel(b.Text)
	if b.Kind == markdown.Row {
		label, _, ok = strings.Cut(strings.TrimPrefix(b.Text, "|"), "|")
	}
	if !ok || b.Kind == markdown.Code || b.Kind == markdown.Header || b.Depth > 1 || b.Numbered || len(label) > 48 {
		return unranked
	}
	switch r := rank(markdown.Words(label)); {
	case r >= nextRank && index < opening:
		return openingLabelRank
	case r >= nextRank:
		return strayLabelRank
	case r > looseRank && b.Kind != markdown.Row:
		return looseRank
	}
	return unranked
}

// entryDate orders the entries of a log, which may grow at either end.
type entryDate struct {
	date   string // 2026-07-09, perhaps with a time
	number int    // of the session, or of the phase in a dated entry
}

func (d entryDate) compare(other entryDate) int {
	return cmp.Or(strings.Compare(d.date, other.date), d.number-other.number)
}

var (
	datePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(20\d\d)[-/.](\d\d)[-/.](\d\d)(?:[ T](\d\d:\d\d))?`)
	})
	numberPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(session|phase) (\d{1,3})\b`) })
)

// entryDateOf reads the date and the "Session 12" of a heading.
func entryDateOf(b markdown.Block) (d entryDate) {
	if !strings.ContainsAny(b.Text, "0123456789") {
		return d
	}
	if match := datePattern().FindStringSubmatch(b.Text); match != nil {
		d.date = strings.Join(match[1:], "")
	}
	match := numberPattern().FindStringSubmatch(b.Name)
	if match != nil && !strings.Contains(b.Name, "next") && (match[1] == "session" || d.date != "") {
		d.number, _ = strconv.Atoi(match[2])
	}
	return d
}
