package patch

import (
	"hash/fnv"
	"slices"
)

// Kind is what a line says of its text.
type Kind string

// The kinds of line.
const (
	Context Kind = "context"
	Added   Kind = "added"
	Removed Kind = "removed"
	Remark  Kind = "remark" // about the file as a whole, such as a change of its mode
)

// Ending is how a line ends.
type Ending uint8

// The endings.
const (
	LF Ending = iota
	CRLF
	NoNewline
)

// Line is one line of a diff.
type Line struct {
	Kind     Kind
	Text     string // without its ending
	Old, New int    // its number in each version, or 0 where it has none
	Digest   uint32 // of the text; of a remark, also of the content that it stands for
	Ending   Ending

	// ID counts the lines of a session's whole diff from 1. A line of another view has the ID of the line that it shows,
	// or 0 if the whole diff does not have it.
	ID int
}

// Changed reports whether the line is more than context.
func (l *Line) Changed() bool { return l.Kind != Context }

// Number is the line's number in the new version, or in the old one if it was removed.
func (l *Line) Number() int {
	if l.Kind == Removed {
		return l.Old
	}
	return l.New
}

// Hunk is a run of lines with nothing left out between them. A file's remarks are its first hunk.
type Hunk struct {
	Heading string // such as the function in which it begins
	Lines   []*Line
}

// Status is what has happened to a file.
type Status string

// The statuses.
const (
	Modified Status = "modified"
	Created  Status = "new"
	Deleted  Status = "deleted"
	Renamed  Status = "renamed"
)

// File is the changes to one file.
type File struct {
	Path    string
	OldPath string // of a file that was renamed
	Status  Status
	OldBlob string // git's id of the old version, or ""
	Hunks   []Hunk
}

// Lines lists the lines of all hunks.
func (f *File) Lines() []*Line {
	count := 0
	for _, h := range f.Hunks {
		count += len(h.Lines)
	}
	lines := make([]*Line, 0, count)
	for _, h := range f.Hunks {
		lines = append(lines, h.Lines...)
	}
	return lines
}

// Size counts the lines that were added and removed.
func (f *File) Size() (added, removed int) {
	for _, h := range f.Hunks {
		for _, l := range h.Lines {
			switch l.Kind {
			case Added:
				added++
			case Removed:
				removed++
			}
		}
	}
	return added, removed
}

// Diff is the changes to some files, of which no two have the same path. It is not changed once it is in use.
type Diff struct {
	From  string // the commit with which it compares
	Files []*File
	Cut   bool // it was too long, and its last files are missing
}

// Number gives the lines their IDs.
func (d *Diff) Number() {
	id := 0
	for _, f := range d.Files {
		for _, l := range f.Lines() {
			id++
			l.ID = id
		}
	}
}

// File finds a file by its path, or else by the one that it had before a rename. It may give nil.
func (d *Diff) File(path string) *File {
	var renamed *File
	for _, f := range d.Files {
		if f.Path == path {
			return f
		}
		if f.Status == Renamed && f.OldPath == path {
			renamed = f
		}
	}
	return renamed
}

// Equal reports whether two diffs show the same.
func (d *Diff) Equal(other *Diff) bool {
	sameLine := func(a, b *Line) bool { return *a == *b }
	sameFile := func(a, b *File) bool { return a.Path == b.Path && slices.EqualFunc(a.Lines(), b.Lines(), sameLine) }
	return d.From == other.From && d.Cut == other.Cut && slices.EqualFunc(d.Files, other.Files, sameFile)
}

func digest(text string) uint32 {
	sum := fnv.New32a()
	_, _ = sum.Write([]byte(text))
	return sum.Sum32()
}
