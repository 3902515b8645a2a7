package handoff

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
)

// The bounds of one pattern that holds **, so that no pattern walks a whole tree.
const mostFolders, deepestFolder = 400, 8

// purpose says what a file must be in order to be listed.
type purpose uint8

const (
	anyHandoff purpose = iota
	onlyPlan
	onlyRecord
)

type place struct {
	pattern string // in lower case
	purpose purpose
}

func places(globs []string) []place {
	const documents = "*.{md,markdown,txt,yaml,yml,json}"
	const named = "{handoff*.md,handover*.md,*[-_]handoff.md,whats-next.md,.continue-here.md,handoff.{yaml,yml,json}}"
	all := []place{
		{RelayDir + "/*.md", anyHandoff},
		{MemoryDir + "/handoffs/**/*.md", onlyRecord},
		{taskDir + "/*.md", anyHandoff},
		{named, anyHandoff},
		{".claude/" + named, anyHandoff},
		{"{.claude,docs}/handoffs/**/" + documents, anyHandoff},
		{"{handoff,handoffs}/" + documents, anyHandoff},
		{"{handoff,handoffs}/*/*.md", anyHandoff},
		{"thoughts/**/handoffs/**/" + documents, anyHandoff},
		{".planning/**/.continue-here.md", anyHandoff},
	}
	for _, glob := range globs {
		if glob = path.Clean(glob); filepath.IsLocal(glob) {
			all = append(all, place{strings.ToLower(glob), anyHandoff})
		}
	}
	return append(all, place{"plan*.md", onlyPlan}, place{"plans/*.md", onlyPlan}, place{"{docs,.claude,.ai}/plans/*.md", onlyPlan})
}

// stamp tells one state of a file or folder from the next.
type stamp struct {
	modified time.Time
	size     int64
	mode     fs.FileMode
}

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}
	}
	return stamp{info.ModTime(), info.Size(), info.Mode()}
}

type candidate struct {
	path    string
	purpose purpose
	link    bool
}

// search matches patterns one folder at a time, in any letter case, reading only the folders that can match.
type search struct {
	root    string
	folders map[string][]fs.DirEntry // those that were read
	seen    map[string]bool
	found   []candidate
	purpose purpose
	budget  int
}

func find(root string, globs []string) (found []candidate, watch []string) {
	s := search{root: root, folders: map[string][]fs.DirEntry{}, seen: map[string]bool{}}
	for _, p := range places(globs) {
		s.purpose, s.budget = p.purpose, mostFolders
		s.match(root, strings.Split(p.pattern, "/"), 0)
	}
	for folder, entries := range s.folders {
		if entries != nil {
			watch = append(watch, folder)
		}
	}
	slices.Sort(watch)
	return s.found, watch
}

func (s *search) list(dir string) []fs.DirEntry {
	entries, ok := s.folders[dir]
	if !ok && s.budget > 0 {
		s.budget--
		entries, _ = os.ReadDir(dir)
		s.folders[dir] = entries
	}
	return entries
}

func (s *search) match(dir string, pattern []string, depth int) {
	if depth > deepestFolder {
		return
	}
	if pattern[0] == "**" {
		if len(pattern) == 1 {
			pattern = []string{"**", "*"}
		}
		s.match(dir, pattern[1:], depth)
		// Newest first, where names are dates, so that the budget runs out on the oldest.
		for _, entry := range slices.Backward(s.list(dir)) {
			if name := entry.Name(); entry.IsDir() && name != "node_modules" && s.mayEnter(filepath.Join(dir, name)) {
				s.match(filepath.Join(dir, name), pattern, depth+1)
			}
		}
		return
	}
	for _, entry := range s.list(dir) {
		name := strings.ToLower(entry.Name())
		if !doublestar.MatchUnvalidated(pattern[0], name) {
			continue
		}
		full, link := filepath.Join(dir, entry.Name()), entry.Type()&fs.ModeSymlink != 0
		switch {
		case link && s.leadsOut(full):
		case len(pattern) > 1:
			if (entry.IsDir() || link && stampOf(full).mode.IsDir()) && s.mayEnter(full) {
				s.match(full, pattern[1:], depth+1)
			}
		case !s.seen[full] && s.wanted(name, pattern[0]):
			s.seen[full] = true
			s.found = append(s.found, candidate{full, s.purpose, link})
		}
	}
}

func (s *search) wanted(name, pattern string) bool {
	if s.purpose == onlyRecord {
		_, ok := Numbered(name)
		return ok
	}
	// What describes a folder of handoffs is not one, and neither is an editor's lock file.
	about := slices.Contains([]string{"readme", "index", "template", "_template"}, stem(name)) || strings.HasPrefix(name, ".#")
	return !about || name == pattern
}

func (s *search) mayEnter(dir string) bool {
	return !slices.ContainsFunc([]string{"/.git", "/.claude/worktrees", "/" + PrivateDir}, func(closed string) bool {
		return strings.Contains(dir[len(s.root):]+"/", closed+"/")
	})
}

// leadsOut reports whether a link's target lies outside the root, or in a folder that is closed to the search.
func (s *search) leadsOut(link string) bool {
	target, err := filepath.EvalSymlinks(link)
	root, _ := filepath.EvalSymlinks(s.root)
	inside, ok := strings.CutPrefix(target, root+"/")
	return err == nil && (!ok || !s.mayEnter(filepath.Join(s.root, inside)))
}
