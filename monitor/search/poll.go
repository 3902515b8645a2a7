package search

import (
	"os"
	"slices"
	"strings"

	"handoff-tui/internal/filestamp"
)

// MustPoll reports whether file events cost too much for worktrees. On macOS a watch holds every entry of its folder
// open.
func MustPoll(goos string) bool { return goos == "darwin" }

// Noise gives, for the root of a worktree, the names that keep coming and going there and are no handoffs. To be woken
// for each would cost more than all else, so such a folder is polled.
type Noise map[string][]string

// SetNoise says which folders are noisy now. One that has fallen quiet is searched, since a poll does not see an
// edit that makes a file a handoff.
func (s *Search) SetNoise(noise Noise) {
	for dir := range s.noise {
		if noise[dir] == nil {
			s.noteChangeIn(dir)
		}
	}
	s.noise = noise
}

func (s *Search) polled(dir string) bool { return s.Polls || s.noise[dir] != nil }

// poll marks the worktrees in which a polled folder or its handoffs have changed since the last call.
func (s *Search) poll() {
	stamps, names := make(map[string]filestamp.Stamp, len(s.stamps)), make(map[string]string, len(s.noise))
	compare := func(path, root string) {
		stamps[path] = filestamp.Of(path)
		s.stale[root] = s.stale[root] || stamps[path] != s.stamps[path]
	}
	for dir, root := range s.watched {
		if noise := s.noise[dir]; noise != nil {
			names[dir] = namesIn(dir, noise)
			s.stale[root] = s.stale[root] || names[dir] != s.names[dir]
		} else if s.Polls {
			compare(dir, root)
		}
	}
	for root, f := range s.roots {
		if !s.polled(root) {
			continue
		}
		for _, found := range f.found {
			compare(found.Path, root)
		}
	}
	s.stamps, s.names = stamps, names
}

func namesIn(dir string, except []string) string {
	var names []string
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !slices.Contains(except, entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return strings.Join(names, "/")
}
