package patch

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// Git's modes for what is not an ordinary file.
const (
	executableMode fs.FileMode = 0o100755
	linkMode       fs.FileMode = 0o120000
	submoduleMode  fs.FileMode = 0o160000
)

var modeNames = map[fs.FileMode]string{
	executableMode: "executable",
	linkMode:       "symbolic link",
	submoduleMode:  "submodule",
}

// Parse reads a patch in git's format. With an error it gives the files that came before the fault.
func Parse(text string) ([]*File, error) {
	parsed, _, err := gitdiff.Parse(strings.NewReader(text))
	var files []*File
	for _, p := range parsed {
		files = append(files, convert(p))
	}
	if err != nil {
		err = fmt.Errorf("the rest of the diff cannot be read: %w", err)
	}
	return files, err
}

// Assemble puts files in the order of their paths. Git reports a file that has become a link, or the reverse, as one
// that was deleted and one that is new, and those are joined.
func Assemble(from string, files []*File) *Diff {
	slices.SortStableFunc(files, func(a, b *File) int { return cmp.Compare(a.Path, b.Path) })
	d := &Diff{From: from}
	for _, f := range files {
		if last := len(d.Files) - 1; last >= 0 && d.Files[last].Path == f.Path {
			d.Files[last].Status = Modified
			d.Files[last].Hunks = append(d.Files[last].Hunks, f.Hunks...)
		} else {
			d.Files = append(d.Files, f)
		}
	}
	return d
}

func convert(p *gitdiff.File) *File {
	f := &File{Path: cmp.Or(p.NewName, p.OldName), Status: Modified, OldBlob: p.OldOIDPrefix}
	switch {
	case p.IsNew:
		f.Status, f.OldBlob = Created, ""
	case p.IsDelete:
		f.Status = Deleted
	case p.IsRename:
		f.Status, f.OldPath = Renamed, p.OldName
	}
	if lines := remarks(p); len(lines) > 0 {
		f.Hunks = append(f.Hunks, Hunk{Lines: lines})
	}
	for _, fragment := range p.TextFragments {
		f.Hunks = append(f.Hunks, convertHunk(fragment))
	}
	return f
}

func remarks(p *gitdiff.File) []*Line {
	var lines []*Line
	if p.IsRename {
		lines = append(lines, remark("renamed from "+p.OldName, ""))
	}
	mode := cmp.Or(p.NewMode, p.OldMode)
	switch {
	case p.OldMode != 0 && mode != p.OldMode:
		lines = append(lines, remark(fmt.Sprintf("mode %o → %o", p.OldMode, mode), ""))
	case mode == linkMode, mode == submoduleMode, mode == executableMode && p.IsNew:
		lines = append(lines, remark(modeNames[mode], ""))
	}
	switch {
	case p.IsBinary:
		lines = append(lines, remark("binary, or too large to show", p.NewOIDPrefix))
	case len(p.TextFragments) == 0 && (p.IsNew || p.IsDelete):
		lines = append(lines, remark("empty", ""))
	}
	return lines
}

func remark(text, content string) *Line {
	return &Line{Kind: Remark, Text: text, Digest: digest(text + content)}
}

func convertHunk(fragment *gitdiff.TextFragment) Hunk {
	h := Hunk{Heading: fragment.Comment, Lines: make([]*Line, len(fragment.Lines))}
	lines := make([]Line, len(fragment.Lines))
	oldNumber, newNumber := int(fragment.OldPosition), int(fragment.NewPosition)
	for i, parsed := range fragment.Lines {
		l := &lines[i]
		l.Kind = Context
		l.Text, l.Ending = cutEnding(parsed.Line)
		l.Digest = digest(l.Text)
		if parsed.Old() {
			l.Old = oldNumber
			oldNumber++
		} else {
			l.Kind = Added
		}
		if parsed.New() {
			l.New = newNumber
			newNumber++
		} else {
			l.Kind = Removed
		}
		h.Lines[i] = l
	}
	return h
}

func cutEnding(line string) (string, Ending) {
	if text, found := strings.CutSuffix(line, "\r\n"); found {
		return text, CRLF
	}
	if text, found := strings.CutSuffix(line, "\n"); found {
		return text, LF
	}
	return line, NoNewline
}
