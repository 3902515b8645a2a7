package handoff

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"handoff-tui/internal/files"
)

// The bounds of one pattern, so that none walks a whole tree.
const mostFolders, deepestFolder = 400, 8

// match is a file that lies in one of the places.
type match struct {
	path    string
	purpose purpose
	link    bool
}

// search matches patterns one folder at a time, in any letter case, reading only the folders that can match.
type search struct {
	root    string
	folders map[string][]fs.DirEntry // those that were read
	seen    map[string]bool
	found   []match
	place   place // the one being searched
	budget  int   // how many more folders it may read
}

// find searches the usual places from the root and from each of the subfolders, and the globs from the root.
func find(root string, subfolders, globs []string) (found []match, watch []string) {
	s := search{root: root, folders: map[string][]fs.DirEntry{}, seen: map[string]bool{}}
	bases := append([]string{root}, subfolders...)
	s.run(bases, handoffPlaces())
	s.run(bases[:1], globPlaces(globs))
	s.run(bases, planPlaces())
	for folder, entries := range s.folders {
		if entries != nil {
			watch = append(watch, folder)
		}
	}
	slices.Sort(watch)
	return withoutDescriptions(s.found), watch
}

// withoutDescriptions drops each front page that has handoffs beside it. Those in a folder below may be its
// archive.
func withoutDescriptions(found []match) []match {
	return slices.DeleteFunc(slices.Clone(found), func(page match) bool {
		return isFrontPage(page.path) && slices.ContainsFunc(found, func(other match) bool {
			return !isFrontPage(other.path) && filepath.Dir(other.path) == filepath.Dir(page.path)
		})
	})
}

func (s *search) run(bases []string, places []place) {
	for _, base := range bases {
		for _, p := range places {
			s.place, s.budget = p, mostFolders
			s.walk(base, p.pattern, 0)
		}
	}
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

func (s *search) walk(dir string, pattern []string, depth int) {
	if depth > deepestFolder || s.isClosed(dir) {
		return
	}
	if pattern[0] == anyDepth {
		s.walk(dir, pattern[1:], depth)
		// Newest first, where names are dates, so that the budget runs out on the oldest.
		for _, entry := range slices.Backward(s.list(dir)) {
			if entry.IsDir() && entry.Name() != "node_modules" {
				s.walk(filepath.Join(dir, entry.Name()), pattern, depth+1)
			}
		}
		return
	}
	wantsFolder := len(pattern) > 1
	for _, entry := range s.list(dir) {
		link := entry.Type()&fs.ModeSymlink != 0
		if wantsFolder && !entry.IsDir() && !link {
			continue
		}
		if !matchesName(pattern[0], strings.ToLower(entry.Name())) {
			continue
		}
		full := filepath.Join(dir, entry.Name())
		switch {
		case link && s.leadsOut(full):
		case !wantsFolder:
			s.add(full, link)
		case entry.IsDir() || isFolder(full):
			s.walk(full, pattern[1:], depth+1)
		}
	}
}

func (s *search) add(file string, link bool) {
	if !s.seen[file] && s.place.admits(strings.Split(strings.ToLower(file[len(s.root):]), "/")) {
		s.seen[file] = true
		s.found = append(s.found, match{file, s.place.purpose, link})
	}
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// isClosed reports whether a folder holds git's files, other worktrees, or the private files of a format.
func (s *search) isClosed(dir string) bool {
	inside := dir[len(s.root):]
	if s.place.purpose != onlyRecord && isMemoryStore(inside) {
		return true
	}
	return liesIn(inside, ".git", ".claude/worktrees", ".worktrees", PrivateDir)
}

// leadsOut reports whether a link's target lies outside the root, or in a folder that is closed to the search. The
// root's .claude may lead anywhere, since people keep it with their dotfiles, and what it holds then counts as inside.
func (s *search) leadsOut(link string) bool {
	target, err := filepath.EvalSymlinks(link)
	agentFolder := filepath.Join(s.root, ".claude")
	if err != nil || link == agentFolder {
		return false
	}
	for _, folder := range []string{s.root, agentFolder} {
		if inside, ok := strings.CutPrefix(target, files.Resolve(folder)+"/"); ok {
			return s.isClosed(filepath.Join(folder, inside))
		}
	}
	return true
}
