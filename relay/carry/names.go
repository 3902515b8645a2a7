package carry

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"handoff-tui/internal/files"
)

// document is a handoff's text, with what it takes to read the paths in it.
type document struct{ text, top, home string }

// mention is one place at which the text spells a path, or the end of one.
type mention struct {
	path       string
	start, end int
	whole      bool // from the checkout's root or from further up
}

// judge gives each path the reason that the text alone supplies. Known holds the repository's other files.
func (d document) judge(paths, known []string) map[string]Reason {
	reasons := map[string]Reason{}
	var mentions []mention
	earliest := map[int]int{} // by a mention's end: "my notes.md" does not also mention notes.md
	for _, path := range paths {
		reasons[path] = Unrelated
		for _, m := range d.mentions(path) {
			mentions = append(mentions, m)
			if start, seen := earliest[m.end]; !seen || m.start < start {
				earliest[m.end] = m.start
			}
		}
	}
	known = slices.Concat(known, paths)
	strength := []Reason{Unrelated, Listed, Unclear, Named, Forbidden}
	for _, m := range mentions {
		if m.start > earliest[m.end] {
			continue
		}
		if reason := d.weigh(m, known); slices.Index(strength, reason) > slices.Index(strength, reasons[m.path]) {
			reasons[m.path] = reason
		}
	}
	for path, reason := range reasons {
		if reason != Forbidden && d.forbidsFolderOf(path) {
			reasons[path] = Forbidden
		}
	}
	return reasons
}

func (d document) weigh(m mention, known []string) Reason {
	spelled := d.text[m.start:m.end]
	isOther := func(path string) bool { return path != m.path && strings.HasSuffix("/"+path, "/"+spelled) }
	switch {
	case d.isPlainWord(m):
		return Unclear
	case forbids(d.text, m.start, m.end):
		return Forbidden
	case isStatusLine(d.text, m.start, m.end), isListing(d.text, m.start):
		return Listed
	case !m.whole && slices.ContainsFunc(known, isOther):
		return Unclear
	}
	return Named
}

// forbidsFolderOf reports whether the text keeps out a folder, written with its slash, that holds the path.
func (d document) forbidsFolderOf(path string) bool {
	for dir := filepath.Dir(path); dir != "."; dir = filepath.Dir(dir) {
		for _, m := range d.occurrences(dir, "/") {
			if m.whole && forbids(d.text, m.start, m.end) {
				return true
			}
		}
	}
	return false
}

// isPlainWord reports whether a name such as "notes" may just be a word of the sentence.
func (d document) isPlainWord(m mention) bool {
	spelled := d.text[m.start:m.end]
	if strings.ContainsAny(spelled, "./") || slices.Contains([]string{"Makefile", "Dockerfile"}, spelled) {
		return false
	}
	return !strings.HasSuffix(d.text[:m.start], "`") || !strings.HasPrefix(d.text[m.end:], "`")
}

func (d document) mentions(path string) []mention { return d.occurrences(path, "") }

// occurrences finds a path, or its last names, followed by a suffix and standing on its own.
func (d document) occurrences(path, suffix string) []mention {
	const most = 200 // bounds the work on a text that repeats one name
	var found []mention
	name := filepath.Base(path)
	for end := 0; len(found) < most; {
		i := strings.Index(d.text[end:], name+suffix)
		if i < 0 {
			break
		}
		end += i + len(name)
		if start, whole, ok := d.startOf(path, end); ok && endsPath(d.text[end+len(suffix):]) {
			found = append(found, mention{path, start, end + len(suffix), whole})
		}
	}
	return found
}

// startOf finds where a spelling of the path begins that ends at an offset.
func (d document) startOf(path string, end int) (start int, whole, ok bool) {
	for spelled := path; ; {
		if before, found := strings.CutSuffix(d.text[:end], spelled); found {
			prefix := before[len(strings.TrimRightFunc(before, isPathRune)):]
			whole = spelled == path
			return len(before) - len(prefix), whole, prefix == "" || (whole && d.isRoot(before, prefix))
		}
		if _, spelled, ok = strings.Cut(spelled, "/"); !ok {
			return 0, false, false
		}
	}
}

// isRoot reports whether prefix, the end of the text before a path, spells the checkout's root.
func (d document) isRoot(before, prefix string) bool {
	if prefix == "./" || strings.HasSuffix(before, d.top+"/") {
		return true
	}
	prefix = files.ExpandHome(prefix, d.home)
	return strings.HasSuffix(prefix, "/") && files.Resolve(filepath.Clean(prefix)) == d.top
}

// endsPath reports whether a path can end where this text begins. A full stop does, and an extension does not.
func endsPath(after string) bool {
	next, _ := utf8.DecodeRuneInString(strings.TrimLeft(after, "."))
	return !isPathRune(next)
}

func isPathRune(r rune) bool {
	if unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul) { // no space sets a path off
		return false
	}
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || strings.ContainsRune(`/\._-~+`, r)
}
