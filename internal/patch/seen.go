package patch

import (
	"maps"
	"slices"

	"handoff-tui/internal/git"
)

// Seen is what a reader has been shown of a session's diff, by path. It is stored.
type Seen map[string]SeenFile

// SeenFile is a file's lines as the diff had them when it was last read. Those that were not shown are there too, since
// they tell apart the lines that have the same text.
type SeenFile struct {
	From    string     `json:"from"`               // as in Diff
	OldBlob string     `json:"old_blob,omitempty"` // as in File
	Lines   []SeenLine `json:"lines"`
}

// SeenLine is one line of a SeenFile.
type SeenLine struct {
	Kind   Kind   `json:"kind"`
	Digest uint32 `json:"digest"`
	Shown  bool   `json:"shown,omitempty"`
	Number int    `json:"number,omitempty"`
	Text   string `json:"text,omitempty"` // for showing the change if it is taken back
}

// Shown is the lines that were on the screen while one diff was.
type Shown struct {
	ids      map[int]bool
	reversed map[reversal]bool
}

// reversal names a line that shows how a change which had been seen was taken back.
type reversal struct {
	path   string
	digest uint32
}

// reversalID is the ID of every such line, since the whole diff has none of them.
const reversalID = -1

// Add notes a line of any view of the diff, and reports whether that is the first time.
func (s *Shown) Add(f *File, l *Line) bool {
	if s.ids == nil {
		s.ids, s.reversed = map[int]bool{}, map[reversal]bool{}
	}
	before := len(s.ids) + len(s.reversed)
	switch {
	case l.ID == reversalID:
		s.reversed[reversal{f.Path, l.Digest}] = true
	case l.ID > 0:
		s.ids[l.ID] = true
	}
	return len(s.ids)+len(s.reversed) > before
}

// Clone gives a copy for another goroutine.
func (s *Shown) Clone() Shown { return Shown{maps.Clone(s.ids), maps.Clone(s.reversed)} }

// alignment is a file's lines beside those that were last read.
type alignment struct {
	lines []*Line
	seen  []bool             // for each of lines
	gone  map[int][]SeenLine // the earlier lines that the diff no longer has, by the index of the line after them
}

// align compares a file with what was last read of it. A file that the diff no longer has is one without hunks.
func (s Seen) align(from string, f *File) alignment {
	earlier := s[f.Path]
	a := alignment{lines: f.Lines(), gone: map[int][]SeenLine{}}
	a.seen = make([]bool, len(a.lines))
	earlierKeys := make([]lineKey, len(earlier.Lines))
	for i, l := range earlier.Lines {
		earlierKeys[i] = lineKey{l.Kind, l.Digest}
	}
	// Against another version of the base, a change may be missing only because the base has it by now.
	sameBase := earlier.From == from || (f.OldBlob != "" && f.OldBlob == earlier.OldBlob)
	stillNew := f.Status == Created && earlier.OldBlob == ""
	next := 0
	for i, j := range git.Successors(earlierKeys, keys(a.lines)) {
		if j >= 0 {
			a.seen[j] = earlier.Lines[i].Shown
			next = j + 1
		} else if sameBase || stillNew {
			a.gone[next] = append(a.gone[next], earlier.Lines[i])
		}
	}
	return a
}

// lineKey is what two lines share if they are the same.
type lineKey struct {
	kind   Kind
	digest uint32
}

func keys(lines []*Line) []lineKey {
	all := make([]lineKey, len(lines))
	for i, l := range lines {
		all[i] = lineKey{l.Kind, l.Digest}
	}
	return all
}

// files lists those of a diff, and after them those that it no longer has.
func (s Seen) files(d *Diff) []*File {
	present := map[string]bool{}
	for _, f := range d.Files {
		present[f.Path] = true
	}
	files := slices.Clone(d.Files)
	for _, path := range slices.Sorted(maps.Keys(s)) {
		if !present[path] && !d.Cut {
			files = append(files, &File{Path: path, Status: Modified})
		}
	}
	return files
}

// With gives what has been seen once some lines of a session's whole diff have been shown as well.
func (s Seen) With(d *Diff, shown Shown) Seen {
	updated := maps.Clone(s)
	if updated == nil {
		updated = Seen{}
	}
	reversedIn := map[string]bool{}
	for r := range shown.reversed {
		reversedIn[r.path] = true
	}
	wasShown := func(l *Line) bool { return shown.ids[l.ID] }
	for _, f := range s.files(d) {
		if reversedIn[f.Path] || slices.ContainsFunc(f.Lines(), wasShown) {
			lines := s.align(d.From, f).with(f.Path, shown)
			updated[f.Path] = SeenFile{From: d.From, OldBlob: f.OldBlob, Lines: lines}
		}
	}
	return updated
}

// with keeps a change that was taken back until either that has been shown, or the place where it was.
func (a alignment) with(path string, shown Shown) []SeenLine {
	wasShown := func(i int) bool { return shown.ids[a.lines[max(min(i, len(a.lines)-1), 0)].ID] }
	lines := make([]SeenLine, 0, len(a.lines))
	for i := range len(a.lines) + 1 {
		gone := a.gone[i]
		placeShown := len(gone) > 0 && len(a.lines) > 0 && wasShown(i-1) && wasShown(i)
		pending := func(l SeenLine) bool { return l.isSeenEdit() && !shown.reversed[reversal{path, l.Digest}] }
		if !placeShown && slices.ContainsFunc(gone, pending) {
			for _, l := range gone {
				l.Shown = pending(l)
				lines = append(lines, l)
			}
		}
		if i < len(a.lines) {
			l := a.lines[i]
			lines = append(lines, SeenLine{l.Kind, l.Digest, a.seen[i] || wasShown(i), l.Number(), l.Text})
		}
	}
	return lines
}

// isSeenEdit reports whether the line was shown as added or as removed.
func (l SeenLine) isSeenEdit() bool { return l.Shown && (l.Kind == Added || l.Kind == Removed) }

// Masked gives what may be stored: only the changes that were shown keep their text, and that has its tokens masked.
func (s Seen) Masked() Seen {
	masked := Seen{}
	for path, f := range s {
		texts := make([]string, len(f.Lines))
		for i, l := range f.Lines {
			texts[i] = l.Text
		}
		texts = quotes(texts)
		f.Lines = slices.Clone(f.Lines)
		for i, l := range f.Lines {
			f.Lines[i] = SeenLine{Kind: l.Kind, Digest: l.Digest, Shown: l.Shown}
			if l.isSeenEdit() {
				l.Text = texts[i]
				f.Lines[i] = l
			}
		}
		masked[path] = f
	}
	return masked
}

// Relate gives the lines of a part of a session's work, such as one commit, the IDs that they have in its whole diff.
func Relate(part, whole *Diff) {
	for _, f := range part.Files {
		same := whole.File(f.Path)
		if same == nil {
			continue
		}
		lines, all := f.Lines(), same.Lines()
		for i, j := range git.Successors(keys(lines), keys(all)) {
			if j >= 0 {
				lines[i].ID = all[j].ID
			}
		}
	}
}
