package script

import (
	"strings"
	"unicode"
)

const markerPrefix = "SCENARIO:"

// marker picks a scenario.
type marker struct {
	name, arg string
	file      string // the file that held it, if the message did not
}

func findMarker(message string) (marker, bool) {
	if m, ok := lastMarker(message); ok {
		return m, true
	}
	for _, path := range namedFiles(message) {
		if m, ok := lastMarker(contents(path)); ok {
			m.file = path
			return m, true
		}
	}
	return marker{}, false
}

func lastMarker(text string) (m marker, ok bool) {
	at := strings.LastIndex(text, markerPrefix)
	if at < 0 {
		return m, false
	}
	text = text[at+len(markerPrefix):]
	if end := strings.IndexFunc(text, func(r rune) bool { return !inWord(r) && r != ':' }); end >= 0 {
		text = text[:end]
	}
	m.name, m.arg, _ = strings.Cut(strings.TrimRight(text, ":"), ":")
	return m, m.name != ""
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-' }

// namedFiles lists the Markdown files that a message names by absolute path. A path may hold spaces, so every slash
// on the line is tried as its start.
func namedFiles(message string) []string {
	var paths []string
	for line := range strings.Lines(message) {
		for _, part := range strings.SplitAfter(line, ".md") {
			if !strings.HasSuffix(part, ".md") {
				continue
			}
			for i, r := range part {
				if r == '/' && exists(part[i:]) {
					paths = append(paths, part[i:])
					break
				}
			}
		}
	}
	return paths
}
