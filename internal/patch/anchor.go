package patch

import (
	"slices"
	"strings"

	"handoff-tui/internal/secret"
	"handoff-tui/internal/text"
)

const (
	// neighbours is how many lines on each side tell a line from others that have its text.
	neighbours = 3
	// longestQuote is in bytes.
	longestQuote = 400
)

// Anchor names a line, so that it can be found again in a later diff. It is stored with a comment.
type Anchor struct {
	Path   string   `json:"path"`
	Kind   Kind     `json:"kind"`
	Line   int      `json:"line,omitempty"` // as Line.Number gives it
	Digest uint32   `json:"digest"`
	Above  []uint32 `json:"above,omitempty"` // the digests of its neighbours, the nearest first
	Below  []uint32 `json:"below,omitempty"`
}

// Anchor names one of the file's lines.
func (f *File) Anchor(l *Line) Anchor {
	side := f.side(l.Kind)
	i := slices.Index(side, l)
	a := Anchor{Path: f.Path, Kind: l.Kind, Line: l.Number(), Digest: l.Digest}
	for distance := 1; distance <= neighbours; distance++ {
		if i-distance >= 0 {
			a.Above = append(a.Above, side[i-distance].Digest)
		}
		if i+distance < len(side) {
			a.Below = append(a.Below, side[i+distance].Digest)
		}
	}
	return a
}

// Quote is the start of one of the file's lines, with its tokens masked. The lines around it are read too, since a line
// in the middle of a private key does not show what it is.
func (f *File) Quote(l *Line) string {
	const longestKey = 200 // lines
	side := f.side(l.Kind)
	i := slices.Index(side, l)
	first := max(i-longestKey, 0)
	var texts []string
	for _, near := range side[first:min(i+longestKey, len(side))] {
		texts = append(texts, near.Text)
	}
	return quotes(texts)[i-first]
}

// quotes masks and shortens consecutive lines.
func quotes(texts []string) []string {
	starts := make([]string, len(texts))
	for i, t := range texts {
		// A remark may name a path that holds a line break. The margin keeps a token at the cut recognisable.
		starts[i] = strings.ReplaceAll(text.Clip(t, 4*longestQuote), "\n", " ")
	}
	masked := strings.Split(secret.MaskKeepingLines(strings.Join(starts, "\n")), "\n")
	for i, t := range masked {
		masked[i] = text.Clip(t, longestQuote)
	}
	return masked
}

// side lists the lines that belong to the same version of the file as a line of some kind.
func (f *File) side(kind Kind) []*Line {
	return slices.DeleteFunc(f.Lines(), func(l *Line) bool {
		if kind == Removed {
			return l.Kind == Added || l.Kind == Remark
		}
		return l.Kind == Removed || (l.Kind == Remark) != (kind == Remark)
	})
}

// Place is where an anchor leads in a diff.
type Place struct {
	File  *File // nil if the diff does not have the file
	Line  *Line // the line itself, or else the one that has come nearest to its place; nil without a file
	Exact bool  // it is the line itself
}

// Find looks for the line that an anchor names.
func (d *Diff) Find(a Anchor) Place {
	f := d.File(a.Path)
	if f == nil {
		return Place{}
	}
	side := f.side(a.Kind)
	if len(side) == 0 {
		side = f.Lines()
	}
	hasText := func(l *Line) bool { return l.Digest == a.Digest }
	if i := slices.IndexFunc(side, hasText); i >= 0 {
		if strings.ContainsFunc(side[i].Text, inName) && !slices.ContainsFunc(side[i+1:], hasText) {
			return Place{File: f, Line: side[i], Exact: true}
		}
	}
	// A line that is there twice, or one such as a bracket, is only the same one in the same surroundings.
	best, highest := Place{File: f}, -1
	for i, l := range side {
		agreeing := a.agreeing(side, i)
		exact := hasText(l) && agreeing >= min(2, len(a.Above)+len(a.Below))
		score := 2 * agreeing
		if exact {
			score += 3 // more than one neighbour, and less than two
		}
		if score > highest || (score == highest && a.distance(l) < a.distance(best.Line)) {
			best.Line, best.Exact = l, exact
			highest = score
		}
	}
	return best
}

// agreeing counts the neighbours of the i-th line that are those of the anchor.
func (a Anchor) agreeing(side []*Line, i int) int {
	count := 0
	for distance, wanted := range a.Above {
		if j := i - 1 - distance; j >= 0 && side[j].Digest == wanted {
			count++
		}
	}
	for distance, wanted := range a.Below {
		if j := i + 1 + distance; j < len(side) && side[j].Digest == wanted {
			count++
		}
	}
	return count
}

func (a Anchor) distance(l *Line) int { return max(l.Number()-a.Line, a.Line-l.Number()) }

// NumberIn gives the number that one of the file's lines has in a text, which may be a later version of the file. For a
// line that was removed, that is the place where it was.
func (f *File) NumberIn(content string, l *Line) int {
	lines := f.Lines()
	at := slices.Index(lines, l)
	before := slices.Clone(lines[:at])
	slices.Reverse(before)
	nearestFirst := slices.Concat(lines[at:], before)
	kept := slices.IndexFunc(nearestFirst, func(l *Line) bool { return l.New > 0 })
	if kept < 0 {
		return 1
	}
	var now Hunk
	for row := range strings.Lines(content) {
		row, _ = cutEnding(row)
		now.Lines = append(now.Lines, &Line{Kind: Context, Text: row, New: len(now.Lines) + 1, Digest: digest(row)})
	}
	later := Diff{Files: []*File{{Path: f.Path, Hunks: []Hunk{now}}}}
	if place := later.Find(f.Anchor(nearestFirst[kept])); place.Line != nil {
		return place.Line.New
	}
	return 1
}
