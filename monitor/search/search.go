// Package search keeps the list of handoffs up to date: in the user's own repository, and in those where sessions run.
package search

import (
	"context"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"handoff-tui/internal/config"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/task"
)

const (
	// SweepEvery is how often every worktree is searched, whatever file events have said.
	SweepEvery = time.Minute
	// spacing keeps an agent that writes beside the handoffs from causing a search with every write.
	spacing = 200 * time.Millisecond
)

// Result is what a search has found. It is never changed.
type Result struct {
	Found   []handoff.Found // newest first
	Present []handoff.Presence
}

// Search scans again only the worktrees in which something has changed. It is for one goroutine.
type Search struct {
	Config  config.Config
	OneShot bool // no folder is watched
	Polls   bool // the folders are compared on the clock, instead of being watched

	finder  handoff.Finder // only the one task in flight touches it
	roots   map[string]findings
	stale   map[string]bool
	watched map[string]string          // folder → the root whose handoffs it may change
	stamps  map[string]filestamp.Stamp // of the polled folders and their handoffs
	noise   Noise
	names   map[string]string // what else was in each noisy folder
	swept   time.Time
	began   time.Time
	result  *Result
}

// findings are those of one worktree.
type findings struct {
	found []handoff.Found
	dirs  []string
}

// Sessions yields the checkout of each session, and whether the session is live.
type Sessions = iter.Seq2[git.Checkout, bool]

// Result is nil before the first search has ended, and keeps its pointer while nothing has changed.
func (s *Search) Result() *Result { return s.result }

// Watched yields the folders in which a change may be a new handoff, other than those that are polled.
func (s *Search) Watched() iter.Seq[string] {
	return func(yield func(string) bool) {
		for dir := range s.watched {
			if !s.polled(dir) && !yield(dir) {
				return
			}
		}
	}
}

// NoteEvent reports whether a changed path is one that the search watches.
func (s *Search) NoteEvent(path string) bool { return s.noteChangeIn(filepath.Dir(path)) }

func (s *Search) noteChangeIn(dir string) bool {
	root, ok := s.watched[dir]
	if ok {
		s.stale[root] = true
	}
	return ok
}

// NoteTime lets a sweep come due. Without file events, which polling says, every watched worktree is due.
func (s *Search) NoteTime(now time.Time, polling bool) {
	if now.Sub(s.swept) >= SweepEvery {
		s.swept = time.Time{}
	}
	if s.Polls || len(s.noise) > 0 {
		s.poll()
	}
	for _, root := range s.watched {
		s.stale[root] = s.stale[root] || polling
	}
}

// takeStale lists the worktrees that are due, among them that of a live session that has not been searched yet.
func (s *Search) takeStale(sessions Sessions) map[string]bool {
	for checkout, live := range sessions {
		_, tried := s.stale[checkout.Top]
		if live && checkout.Top != "" && s.watched[checkout.Top] == "" && !tried {
			s.stale[checkout.Top] = true
		}
	}
	due := map[string]bool{}
	for root, stale := range s.stale {
		if stale {
			due[root], s.stale[root] = true, false
		}
	}
	return due
}

// Task searches if that is due.
func (s *Search) Task(sessions Sessions, now time.Time) task.Task {
	known := s.roots
	if s.swept.IsZero() {
		s.swept, s.stale = now, map[string]bool{}
		known = nil
	} else if due := s.takeStale(sessions); len(due) > 0 {
		known = maps.Clone(known)
		maps.DeleteFunc(known, func(root string, _ findings) bool { return due[root] })
	} else {
		return nil
	}
	earlier, wait := s.roots, spacing-time.Since(s.began)
	s.began = time.Now().Add(max(wait, 0))
	return func(ctx context.Context) func() {
		proc.Sleep(ctx, wait)
		done := s.scan(ctx, sessions, known)
		for root := range earlier {
			if _, kept := done.roots[root]; !kept && !filestamp.Of(root).Exists() {
				s.finder.Scan(ctx, root, nil) // the finder forgets a root that it finds gone
			}
		}
		return func() { s.apply(done) }
	}
}

// scanned is the outcome of one task.
type scanned struct {
	Result
	roots   map[string]findings
	watched map[string]string
}

func (s *Search) apply(done scanned) {
	// What was written into a new folder before its watch began is found by looking once more.
	for dir, root := range done.watched {
		if s.watched[dir] == "" && !s.OneShot {
			s.stale[root] = true
		}
	}
	same := func(a, b handoff.Found) bool {
		return a.Path == b.Path && a.Modified.Equal(b.Modified) && a.Digest == b.Digest && a.Title == b.Title
	}
	if s.result == nil || !slices.EqualFunc(done.Found, s.result.Found, same) ||
		!slices.Equal(done.Present, s.result.Present) {
		s.result = &done.Result
	}
	s.roots, s.watched = done.roots, done.watched
}

// scan reads the worktrees that are not known, and says which folders to watch.
func (s *Search) scan(ctx context.Context, sessions Sessions, known map[string]findings) scanned {
	done := scanned{roots: map[string]findings{}, watched: map[string]string{}}
	checkouts, active := s.places(sessions)
	s.finder.StartIn(s.Config.Dir)
	for _, checkout := range checkouts {
		main, worktrees := checkout.Main(), checkout.Worktrees()
		settings, _ := config.ForRepo(ctx, checkout)
		watch := func(root string, dirs []string) {
			for _, dir := range dirs {
				if active[main] {
					done.watched[dir] = root
				}
			}
		}
		for _, root := range worktrees {
			f, ok := known[root]
			if !ok {
				f.found, f.dirs = s.finder.Scan(ctx, root, settings.Handoffs)
			}
			done.roots[root] = f
			done.Found = append(done.Found, f.found...)
			watch(root, f.dirs)
		}
		if checkout.Common != "" {
			watch(main, worktreeDirs(checkout, len(worktrees)-1))
		}
	}
	done.Found, done.Present = handoff.Distinct(done.Found), handoff.Present(checkouts[0].Main())
	return done
}

// places lists the repositories and plain folders to search, the user's own first, and those of them that are in use.
func (s *Search) places(sessions Sessions) (all []git.Checkout, active map[string]bool) {
	here, ok := git.Locate(s.Config.Dir)
	if !ok {
		here = git.Checkout{Top: s.Config.Dir}
	}
	all, active = []git.Checkout{here}, map[string]bool{here.Main(): true}
	seen := map[string]bool{here.Common: true, "": true}
	for checkout, live := range sessions {
		if !seen[checkout.Common] {
			seen[checkout.Common], all = true, append(all, checkout)
		}
		if live && checkout.Top != "" {
			active[checkout.Main()] = true
		}
	}
	return all, active
}

// worktreeDirs lists the folders in which a new worktree shows. Git registers one before its folder can be found.
func worktreeDirs(checkout git.Checkout, linked int) []string {
	registry := filepath.Join(checkout.Common, "worktrees")
	dirs := []string{checkout.Common, registry}
	if entries, _ := os.ReadDir(registry); len(entries) > linked {
		for _, entry := range entries {
			dirs = append(dirs, filepath.Join(registry, entry.Name()))
		}
	}
	return dirs
}
