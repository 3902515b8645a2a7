package git

import (
	"slices"
	"strconv"
	"strings"
)

// hunk is one change in a patch without context.
type hunk struct {
	start          int // how many lines of the old file come before it
	removed, added []string
}

// A change to the file as a whole is a hunk at a place of its own, far from any line.
const (
	existencePlace = -10 * (iota + 1)
	modePlace
	namePlace
)

// parseHunks reads the patches of one file.
func parseHunks(patch string) []hunk {
	var hunks []hunk
	inHeader := false
	for line := range strings.SplitSeq(patch, "\n") {
		switch {
		case strings.HasPrefix(line, "diff --git "):
			inHeader = true
		case strings.HasPrefix(line, "@@ -"):
			inHeader = false
			hunks = append(hunks, hunk{start: oldStart(line)})
		case inHeader:
			hunks = appendHeader(hunks, line)
		case strings.HasPrefix(line, "-"):
			last := &hunks[len(hunks)-1]
			last.removed = append(last.removed, line[1:])
		case strings.HasPrefix(line, "+"):
			last := &hunks[len(hunks)-1]
			last.added = append(last.added, line[1:])
		}
	}
	return hunks
}

// oldStart reads a line such as "@@ -12,3 +12,4 @@". Git numbers an empty range by the line before it.
func oldStart(header string) int {
	old, _, _ := strings.Cut(strings.TrimPrefix(header, "@@ -"), " ")
	first, count, _ := strings.Cut(old, ",")
	line, _ := strconv.Atoi(first)
	if count == "0" {
		return line
	}
	return line - 1
}

func appendHeader(hunks []hunk, line string) []hunk {
	fields := strings.SplitN(line, " ", 3)
	if len(fields) < 3 {
		return hunks
	}
	value := fields[2:]
	switch fields[0] + " " + fields[1] {
	case "new file":
		return append(hunks, hunk{start: existencePlace, added: []string{"\x00file"}})
	case "deleted file":
		return append(hunks, hunk{start: existencePlace, removed: []string{"\x00file"}})
	case "old mode":
		return append(hunks, hunk{start: modePlace, removed: value})
	case "rename from":
		return append(hunks, hunk{start: namePlace, removed: value})
	case "new mode", "rename to":
		hunks[len(hunks)-1].added = value
	}
	return hunks
}

func (h hunk) end() int { return h.start + len(h.removed) }

func (h hunk) equal(other hunk) bool {
	return h.start == other.start && slices.Equal(h.removed, other.removed) && slices.Equal(h.added, other.added)
}

// touches reports whether another change to the same old file alters the lines that this one does. For a pure
// insertion, that is any change at its place.
func (h hunk) touches(other hunk) bool {
	if len(h.removed) == 0 {
		return other.start <= h.start && h.start <= other.end()
	}
	return len(other.removed) > 0 && other.start < h.end() && h.start < other.end()
}

// undoneBy reports whether a later change puts back the lines that this one removed, or takes out the very lines of a
// pure insertion. Their order does not count, since a diff may cut a run of repeating lines at another place.
func (h hunk) undoneBy(later hunk) bool {
	return sameLines(later.added, h.removed) && (len(h.removed) > 0 || sameLines(later.removed, h.added))
}

func sameLines(a, b []string) bool {
	return len(a) == len(b) && slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}
