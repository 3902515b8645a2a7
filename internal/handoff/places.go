package handoff

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// purpose says what a file must be in order to be listed.
type purpose uint8

const (
	anyHandoff purpose = iota
	onlyPlan
	onlyRecord
)

// place is a pattern for paths, in lower case, with one element for each folder and one for the file.
type place struct {
	pattern []string
	purpose purpose
}

// The elements of a pattern that are not globs.
const (
	anyDepth    = "**"
	namedFile   = "<named file>"   // see isNamedFile
	namedFolder = "<named folder>" // see isNamedFolder
)

const (
	documents   = "*.{md,markdown,txt,yaml,yml,json}"
	sideFolders = "{docs,doc,notes,.*}"

	// stateFolders are listed by name, since every folder that is searched is also watched.
	stateFolders = "{state,context,memory,session,sessions,notes,docs,dev,internal,project,agent,agents,ai,work,tmp}"
)

func placeAt(purpose purpose, elements ...string) place {
	return place{strings.Split(path.Join(elements...), "/"), purpose}
}

// handoffPlaces are where people and their tools keep handoffs.
func handoffPlaces() []place {
	return []place{
		placeAt(anyHandoff, RelayDir, "*.md"),
		placeAt(onlyRecord, MemoryDir, "handoffs", anyDepth, "*.md"),
		placeAt(anyHandoff, namedFile),
		placeAt(anyHandoff, sideFolders, namedFile),
		placeAt(anyHandoff, sideFolders, namedFolder, anyDepth, documents),
		placeAt(anyHandoff, sideFolders, stateFolders, namedFile),
		placeAt(anyHandoff, sideFolders, stateFolders, namedFolder, anyDepth, documents),
		placeAt(anyHandoff, sideFolders, "*[-_]{handoffs,handovers}", "*.md"),
		placeAt(anyHandoff, namedFolder, documents),
		placeAt(anyHandoff, namedFolder, "*", "*.md"),
		placeAt(anyHandoff, "thoughts", anyDepth, "handoffs", anyDepth, documents),
		placeAt(anyHandoff, ".planning", anyDepth, ".continue-here.md"),
	}
}

// planPlaces hold files of many kinds, of which only the plans are listed.
func planPlaces() []place {
	return []place{
		placeAt(onlyPlan, "plan*.md"),
		placeAt(onlyPlan, "plans/*.md"),
		placeAt(onlyPlan, "{docs,.claude,.ai}/plans/*.md"),
	}
}

// globPlaces are the places that a repository adds. A glob that leads out of the worktree is dropped.
func globPlaces(globs []string) []place {
	var places []place
	for _, glob := range globs {
		if !filepath.IsLocal(glob) {
			continue
		}
		if path.Base(glob) == anyDepth {
			glob += "/*"
		}
		places = append(places, placeAt(anyHandoff, strings.ToLower(glob)))
	}
	return places
}

// IsCandidate reports whether the finder would take a file at this path for a handoff, if it were started in one of the
// folders above the file. It reads nothing, so plans, front pages and a repository's own globs do not count.
func IsCandidate(file string) bool {
	if isFrontPage(file) {
		return false
	}
	elements := strings.Split(strings.ToLower(path.Clean(file)), "/")
	for _, p := range handoffPlaces() {
		for start := range elements {
			rest := elements[start:]
			if matchesPath(p.pattern, rest) && p.admits(elements) {
				return true
			}
		}
	}
	return false
}

// MayHold reports whether a folder has the name of one in which handoffs are kept.
func MayHold(folder string) bool {
	name := strings.ToLower(path.Base(folder))
	return isNamedFolder(name) || matchesName(sideFolders, name)
}

func matchesPath(pattern, elements []string) bool {
	if len(pattern) == 0 || len(elements) == 0 {
		return len(pattern) == len(elements)
	}
	if pattern[0] == anyDepth {
		return matchesPath(pattern[1:], elements) || matchesPath(pattern, elements[1:])
	}
	return matchesName(pattern[0], elements[0]) && matchesPath(pattern[1:], elements[1:])
}

func matchesName(element, name string) bool {
	switch element {
	case namedFile:
		return isNamedFile(name)
	case namedFolder:
		return isNamedFolder(name)
	}
	return doublestar.MatchUnvalidated(element, name)
}

// admits reports whether a path that fits the pattern is a handoff, and not one of the files that lie among handoffs.
// The path is given as its elements, in lower case.
func (p place) admits(elements []string) bool {
	name := elements[len(elements)-1]
	folder := "/" + strings.Join(elements[:len(elements)-1], "/")
	switch {
	case p.purpose == onlyRecord:
		_, numbered := Numbered(name)
		return numbered
	case name == p.pattern[len(p.pattern)-1]:
		return true
	case isMemoryStore(folder), strings.HasPrefix(name, ".#"): // the second is an editor's lock file
		return false
	case name == "handoffs.md":
		// It is an index in the memory store, and a page of the manual in docs.
		return !slices.Contains([]string{"handoff", "docs", "doc"}, path.Base(folder))
	}
	if isFrontPage(name) {
		// The README of a handoff folder at the root is more likely that of a package.
		inSideFolder := p.pattern[0] == sideFolders || strings.HasPrefix(path.Base(folder), ".")
		return inSideFolder && isNamedFolder(path.Base(folder)) && !liesIn(folder, "skills", "commands", "plugins")
	}
	return !slices.Contains([]string{"readme", "index", "template", "_template", "skill", "package"}, stem(name))
}

// isFrontPage reports whether a file stands for its folder. It is the handoff if it is alone there, and otherwise
// describes the others.
func isFrontPage(file string) bool {
	name := strings.ToLower(path.Base(file))
	return name == "readme.md" || name == "index.md"
}

// isMemoryStore reports whether a folder holds the records, journal or presence files of the memory format.
func isMemoryStore(folder string) bool {
	return liesIn(folder, MemoryDir+"/handoffs", MemoryDir+"/journal", MemoryDir+"/active")
}

// liesIn reports whether a path, which starts with a slash, passes through one of the folders.
func liesIn(dir string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.Contains(dir+"/", "/"+folder+"/") })
}
