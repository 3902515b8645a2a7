package monitor

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"handoff-tui/internal/config"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
)

// HandoffState says what can be done with a handoff.
type HandoffState string

// The states of a handoff.
const (
	Waiting  HandoffState = "waiting"
	Refused  HandoffState = "refused"
	Launched HandoffState = "launched"
)

// Handoffs is the handoffs found in the current repository and in those where sessions run.
type Handoffs struct {
	List    []Listing // newest first
	Present []handoff.Presence
}

// Listing is a handoff with its state.
type Listing struct {
	handoff.Found
	Repo      string // the main checkout, or ""
	State     HandoffState
	Refusals  []handoff.Problem
	Successor string // the id of the session that was launched from it
	Dismissed bool
}

// Identity is what a dismissal is kept under: the content, or the path of a file that cannot be read.
func (l Listing) Identity() string {
	if l.Digest == "" {
		return fmt.Sprintf("%x", sha256.Sum256([]byte(l.Path)))
	}
	return l.Digest
}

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
		if c := r.Site.Checkout; !seen[c.Common] {
			seen[c.Common], all = true, append(all, c)
		}
		if r.Live() && r.Site.Checkout.Top != "" {
			active[r.Site.Checkout.Main()] = true
		}
	}
	return all, active
}

func (c *handoffChannel) errand(cfg config.Config, s *Snapshot) errand {
	sweep := c.swept.IsZero()
	for _, r := range s.Rows {
		if top := r.Site.Checkout.Top; !sweep && r.Live() && top != "" && c.watched[top] == "" {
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
		pause(ctx, wait)
		roots, watched := map[string]rootFindings{}, map[string]string{}
		var found []handoff.Found
		checkouts, active := places(cfg, s)
		for _, checkout := range checkouts {
			settings, _ := config.LoadRepo(checkout.Main())
			for _, root := range checkout.Worktrees() {
				findings, ok := known[root]
				if sweep || stale[root] || !ok {
					findings.found, findings.dirs = c.finder.Scan(ctx, root, settings.Handoffs)
				}
				roots[root], found = findings, append(found, findings.found...)
				if active[checkout.Main()] {
					for _, dir := range findings.dirs {
						watched[dir] = root
					}
				}
			}
			if checkout.Common != "" && active[checkout.Main()] { // for worktrees that are yet to be made
				watched[checkout.Common], watched[filepath.Join(checkout.Common, "worktrees")] = checkout.Main(), checkout.Main()
			}
		}
		found = handoff.Distinct(found)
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

func (c *handoffChannel) list(cfg config.Config, s *Snapshot, rowsChanged bool) *Handoffs {
	if c.roots == nil || !c.fresh && !rowsChanged {
		return c.listing
	}
	c.fresh, c.listing = false, &Handoffs{List: s.List(cfg, c.found), Present: c.present}
	return c.listing
}

// List gives each handoff its state, as a launch with no options would find it.
func (s *Snapshot) List(cfg config.Config, found []handoff.Found) []Listing {
	chains, where := s.Chains(), locator{}
	list := make([]Listing, len(found))
	for i, f := range found {
		l := Listing{Found: f, State: Waiting, Refusals: f.Refusals()}
		l.Dismissed = s.Ledger.Dismissed[l.Identity()]
		checkout := where.locate(f.Root)
		l.Repo = checkout.Main()
		aim := Aim{Author: chains.Author(f, checkout), HopMax: cfg.HopMax}
		if f.Worktree != "" {
			aim.Checkout = where.locate(f.Worktree)
		} else if checkout.Linked() {
			aim.Checkout = checkout
		}
		if l.Successor = chains.LaunchedAs(f.Digest); l.Successor != "" {
			l.State, aim.Checkout = Launched, git.Checkout{}
		}
		if l.Refusals = append(l.Refusals, chains.Refusals(f.Handoff, aim)...); len(l.Refusals) > 0 && l.State == Waiting {
			l.State = Refused
		}
		list[i] = l
	}
	return list
}
