package monitor

import (
	"context"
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
)

// searchSpacing keeps an agent that writes beside the handoffs from causing a search with every write.
const searchSpacing = 200 * time.Millisecond

type handoffChannel struct {
	finder  handoff.Finder // only the one errand in flight touches it
	roots   map[string]rootFindings
	stale   map[string]bool
	watched map[string]string // folder → the root whose handoffs it may change
	swept   time.Time
	found   []handoff.Found
	present []handoff.Presence
	fresh   bool
	listing *Handoffs
	began   time.Time
	once    bool // no folder is watched
}

type rootFindings struct {
	found []handoff.Found
	dirs  []string
}

// noteEvent reports whether a changed path is one that the search watches.
func (c *handoffChannel) noteEvent(path string) bool {
	root, ok := c.watched[filepath.Dir(path)]
	if ok {
		c.stale[root] = true
	}
	return ok
}

func (c *handoffChannel) noteTime(now time.Time, polling bool) {
	if now.Sub(c.swept) >= searchEvery {
		c.swept = time.Time{}
	}
	for _, root := range c.watched {
		c.stale[root] = c.stale[root] || polling
	}
}

// places lists the repositories and plain folders to search, the user's own first, and those of them that are in use.
func places(cfg config.Config, s *Snapshot) (all []git.Checkout, active map[string]bool) {
	here, ok := git.Locate(cfg.Dir)
	if !ok {
		here = git.Checkout{Top: cfg.Dir}
	}
	all, active = []git.Checkout{here}, map[string]bool{here.Main(): true}
	seen := map[string]bool{here.Common: true, "": true}
	for _, r := range s.Rows {
		if c := r.Workspace.Checkout; !seen[c.Common] {
			seen[c.Common], all = true, append(all, c)
		}
		if r.Live() && r.Workspace.Checkout.Top != "" {
			active[r.Workspace.Checkout.Main()] = true
		}
	}
	return all, active
}

func (c *handoffChannel) errand(cfg config.Config, s *Snapshot) errand {
	sweep := c.swept.IsZero()
	for _, r := range s.Rows {
		if top := r.Workspace.Checkout.Top; !sweep && r.Live() && top != "" && c.watched[top] == "" {
			if _, tried := c.stale[top]; !tried {
				c.stale[top] = true
			}
		}
	}
	stale := maps.Clone(c.stale)
	if maps.DeleteFunc(stale, func(_ string, is bool) bool { return !is }); !sweep && len(stale) == 0 {
		return nil
	}
	if sweep {
		c.swept, c.stale = s.At, map[string]bool{}
	}
	for root := range stale {
		c.stale[root] = false
	}
	known, wait := c.roots, searchSpacing-time.Since(c.began)
	c.began = time.Now().Add(max(wait, 0))
	return func(ctx context.Context) func() {
		proc.Sleep(ctx, wait)
		c.finder.StartIn(cfg.Dir)
		checkouts, active := places(cfg, s)
		roots, found, watched := c.search(
			ctx,
			checkouts,
			active,
			known,
			func(root string) bool { return sweep || stale[root] },
		)
		present := handoff.Present(checkouts[0].Main())
		return func() {
			// What was written into a new folder before its watch began is found by looking once more.
			for dir, root := range watched {
				c.stale[root] = c.stale[root] || c.watched[dir] == "" && !c.once
			}
			same := func(a, b handoff.Found) bool {
				return a.Path == b.Path && a.Modified.Equal(b.Modified) && a.Digest == b.Digest && a.Title == b.Title
			}
			c.fresh = c.fresh || c.listing == nil || !slices.EqualFunc(found, c.found, same) || !slices.Equal(present, c.present)
			c.roots, c.watched, c.found, c.present = roots, watched, found, present
		}
	}
}

// search scans the worktrees that are stale or new, and gives the folders to watch.
func (c *handoffChannel) search(
	ctx context.Context,
	checkouts []git.Checkout,
	active map[string]bool,
	known map[string]rootFindings,
	stale func(string) bool,
) (
	roots map[string]rootFindings, found []handoff.Found, watched map[string]string,
) {
	roots, watched = map[string]rootFindings{}, map[string]string{}
	for _, checkout := range checkouts {
		main, worktrees := checkout.Main(), checkout.Worktrees()
		settings, _ := config.ForRepo(ctx, checkout)
		for _, root := range worktrees {
			findings, ok := known[root]
			if !ok || stale(root) {
				findings.found, findings.dirs = c.finder.Scan(ctx, root, settings.Handoffs)
			}
			roots[root], found = findings, append(found, findings.found...)
			if active[main] {
				for _, dir := range findings.dirs {
					watched[dir] = root
				}
			}
		}
		if checkout.Common != "" && active[main] {
			for _, dir := range nursery(checkout, len(worktrees)-1) {
				watched[dir] = main
			}
		}
	}
	for root := range known {
		if _, kept := roots[root]; !kept && !filestamp.Of(root).Exists() {
			c.finder.Scan(ctx, root, nil) // the finder forgets a root that it finds gone
		}
	}
	return roots, handoff.Distinct(found), watched
}

// nursery lists the folders in which a new worktree shows. Git registers one before its folder can be found.
func nursery(checkout git.Checkout, linked int) []string {
	registry := filepath.Join(checkout.Common, "worktrees")
	dirs := []string{checkout.Common, registry}
	if entries, _ := os.ReadDir(registry); len(entries) > linked {
		for _, entry := range entries {
			dirs = append(dirs, filepath.Join(registry, entry.Name()))
		}
	}
	return dirs
}

// altersHandoffs reports whether what a handoff's state rests on has changed: launches, verdicts or live sessions.
func (s *Snapshot) altersHandoffs(old *Snapshot) bool {
	return s.Ledger != old.Ledger || len(s.Rows) != len(old.Rows) || lastSeq(s.Events) != lastSeq(old.Events) ||
		!slices.Equal(s.Registry.Workers, old.Registry.Workers)
}

func (c *handoffChannel) list(cfg config.Config, s *Snapshot, rowsChanged bool) *Handoffs {
	if c.roots == nil || !c.fresh && !rowsChanged {
		return c.listing
	}
	c.fresh, c.listing = false, &Handoffs{List: s.List(cfg, c.found), Present: c.present}
	return c.listing
}
