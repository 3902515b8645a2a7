package patch

import "slices"

// contextLines is how many unchanged lines stand on each side of a change.
const contextLines = 3

// News is how a session's whole diff differs from what a reader has seen of it.
type News struct {
	// Diff has only what is new. In it an added line that was seen is context, and a change that was seen and has been
	// taken back appears in reverse.
	Diff  *Diff
	Lines int // the changed lines in Diff

	ids   map[int]bool
	paths map[string]bool
}

// Has reports whether a line of any view is new.
func (n *News) Has(l *Line) bool { return n.ids[l.ID] }

// HasFile reports whether anything in a file is new.
func (n *News) HasFile(f *File) bool { return n.paths[f.Path] }

// News compares a session's whole diff with what was seen.
func (s Seen) News(d *Diff) *News {
	n := &News{Diff: &Diff{From: d.From, Cut: d.Cut}, ids: map[int]bool{}, paths: map[string]bool{}}
	for _, f := range s.files(d) {
		unseen := *f
		unseen.Hunks = nil
		for _, h := range s.align(d.From, f).sinceSeen(f) {
			unseen.Hunks = append(unseen.Hunks, h.trimmed()...)
		}
		for _, l := range unseen.Lines() {
			if l.Changed() {
				n.ids[l.ID] = true
				n.Lines++
			}
		}
		if len(unseen.Hunks) > 0 {
			n.Diff.Files = append(n.Diff.Files, &unseen)
			n.paths[f.Path] = true
		}
	}
	return n
}

// sinceSeen rewrites a file's hunks so that they lead from the version that was seen to the present one.
func (a alignment) sinceSeen(f *File) []Hunk {
	var hunks []Hunk
	// What has gone together with its context had a hunk of its own.
	hadOwnHunk := func(i int) bool { return len(a.gone[i]) > 0 && a.gone[i][0].Kind == Context }
	index := 0
	if len(f.Hunks) == 0 || hadOwnHunk(0) {
		hunks = append(hunks, Hunk{Lines: reversed(a.gone[0])})
	}
	for _, h := range f.Hunks {
		rewritten := Hunk{Heading: h.Heading}
		if index == 0 && !hadOwnHunk(0) {
			rewritten.Lines = reversed(a.gone[0])
		}
		var later []Hunk
		for _, l := range h.Lines {
			switch {
			case !l.Changed() || !a.seen[index]:
				rewritten.Lines = append(rewritten.Lines, l)
			case l.Kind == Added:
				known := *l
				known.Kind = Context
				rewritten.Lines = append(rewritten.Lines, &known)
			}
			index++
			if hadOwnHunk(index) {
				later = append(later, Hunk{Lines: reversed(a.gone[index])})
			} else {
				rewritten.Lines = append(rewritten.Lines, reversed(a.gone[index])...)
			}
		}
		hunks = append(append(hunks, rewritten), later...)
	}
	return hunks
}

// reversed gives the lines that take back the seen changes among some lines.
func reversed(gone []SeenLine) []*Line {
	var removed, added []*Line
	for _, l := range gone {
		switch {
		case !l.Shown:
		case l.Kind == Added:
			removed = append(removed, &Line{Kind: Removed, Text: l.Text, Old: l.Number, Digest: l.Digest, ID: reversalID})
		case l.Kind == Removed:
			added = append(added, &Line{Kind: Added, Text: l.Text, New: l.Number, Digest: l.Digest, ID: reversalID})
		}
	}
	return append(removed, added...)
}

// trimmed leaves out the context that is far from any change, which may divide the hunk or leave nothing of it.
func (h Hunk) trimmed() []Hunk {
	var hunks []Hunk
	inHunk := false
	for i, l := range h.Lines {
		near := h.Lines[max(i-contextLines, 0):min(i+contextLines+1, len(h.Lines))]
		if !slices.ContainsFunc(near, (*Line).Changed) {
			inHunk = false
			h.Heading = "" // it is about the first line
			continue
		}
		if !inHunk {
			hunks = append(hunks, Hunk{Heading: h.Heading})
			inHunk = true
		}
		last := &hunks[len(hunks)-1]
		last.Lines = append(last.Lines, l)
	}
	return hunks
}
