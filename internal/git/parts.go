package git

import "slices"

// part is some of the lines that a branch wrote in a file, by their place in the branch's own version.
type part []int

// writing is what a branch wrote in one file. It tells a removal that takes work back from one that only edits it.
type writing struct {
	whole   part
	parts   []part // what the branch wrote in each place, and what each of its commits added
	removed map[int]bool
}

// removal is the branch's new lines that one later commit removes from the file.
type removal struct {
	lines    map[int]line // by their place in the branch's own version
	inRework bool         // the commit also edits others of the branch's lines there, so it builds on the work
}

func newWriting(byPlace, byCommit []part) writing {
	return writing{whole: slices.Concat(byPlace...), parts: slices.Concat(byPlace, byCommit), removed: map[int]bool{}}
}

// remove reports whether a removal takes work back. It does once most of the whole is gone, or most of a part. A rework
// may drop a lone line, as it does an import that is no longer needed.
func (w writing) remove(r removal) (takenBack bool) {
	for i := range r.lines {
		w.removed[i] = true
	}
	isInRemoval := func(i int) bool { return r.lines[i].text != "" }
	losesPart := func(p part) bool {
		incidental := r.inRework && len(p) == 1
		return !incidental && slices.ContainsFunc(p, isInRemoval) && w.mostlyGone(p)
	}
	return w.mostlyGone(w.whole) || slices.ContainsFunc(w.parts, losesPart)
}

func (w writing) mostlyGone(p part) bool {
	gone := 0
	for _, i := range p {
		if w.removed[i] {
			gone++
		}
	}
	return 2*gone > len(p)
}

// partsByCommit groups the new lines of a file by the commit that added them. Drafts come newest first.
func partsByCommit(found, made []line, drafts [][]line) []part {
	if len(drafts) == 0 {
		return nil
	}
	var parts []part
	addedLater := map[int]bool{}
	for _, version := range append(slices.Clone(drafts), found) {
		var added part
		for i, from := range newDiff(version, made, nil).predecessor {
			if from == none && made[i].hasWords() && !addedLater[i] {
				added = append(added, i)
				addedLater[i] = true
			}
		}
		parts = append(parts, added)
	}
	return parts
}
