package monitor

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/refusal"
)

// Chains answers who launched what from a snapshot.
type Chains struct {
	launched map[string]string // digest → session
	byTop    map[string][]*Row // newest first
	byName   map[string][]*Row // by the name of the worktree's folder
	live     []*Row
}

// Chains indexes the snapshot.
func (s *Snapshot) Chains() Chains {
	c := Chains{launched: map[string]string{}, byTop: map[string][]*Row{}, byName: map[string][]*Row{}}
	for _, record := range s.Ledger.Records {
		if record.Started && record.Handoff.Digest != "" {
			c.launched[record.Handoff.Digest] = record.ID
		}
	}
	newest := slices.SortedFunc(slices.Values(s.Rows), func(a, b *Row) int { return b.Began().Compare(a.Began()) })
	for _, r := range newest {
		if digest := r.Source().Digest; digest != "" && c.launched[digest] == "" && r.Session != nil &&
			(r.Live() || r.Verdict != Failed) {
			c.launched[digest] = r.ID
		}
		if top := r.Workspace.Worktree(); top != "" && r.Workspace.Checkout.Linked() && r.Session != nil {
			c.byTop[top], c.byName[filepath.Base(top)] = append(c.byTop[top], r), append(c.byName[filepath.Base(top)], r)
		}
		if r.Live() || r.Busy() {
			c.live = append(c.live, r)
		}
	}
	return c
}

// LaunchedAs is the session that started from this content, or "".
func (c Chains) LaunchedAs(digest string) string { return c.launched[digest] }

// Author is the session in whose own worktree a handoff was written, or nil. A memory record names that worktree.
func (c Chains) Author(f handoff.Found, lies git.Checkout) *Row {
	candidates := c.byTop[lies.Top]
	if f.Format == handoff.Memory {
		candidates = c.byName[f.Agent]
	}
	for _, r := range candidates {
		if r.Workspace.Checkout.Common == lies.Common && f.Modified.After(r.Began().Add(-clockSlack)) &&
			r.Source().Digest != f.Digest {
			return r
		}
	}
	return nil
}

// clockSlack allows for a file's date lagging the clock by a tick.
const clockSlack = 10 * time.Millisecond

// Aim is a launch that is being considered.
type Aim struct {
	Author   *Row         // who wrote the handoff, or is being relaunched; nil for a person
	Dir      string       // where it would work, outside a repository
	Checkout git.Checkout // where it would work; zero for a new worktree
	Common   string       // the repository of Branch
	Branch   string
	HopMax   int
	Relaunch bool
}

// HopOf is the hop of a handoff: the one it declares or the one that wrote it, whichever is higher.
func HopOf(h handoff.Handoff, author *Row) int {
	if author == nil {
		return h.Hop
	}
	return max(h.Hop, author.Hop())
}

// Refusals lists what the ledger and the live sessions have against a launch.
func (c Chains) Refusals(h handoff.Handoff, aim Aim) refusal.List {
	var refusals refusal.List
	if hop := HopOf(h, aim.Author); hop >= aim.HopMax && !aim.Relaunch {
		cause := fmt.Sprintf("hop %d has reached the ceiling of %d", hop, aim.HopMax)
		if hop != h.Hop {
			cause += fmt.Sprintf(" (it was written by %s, which is hop %d)", aim.Author.ID, hop)
		}
		refusals.Append(refusal.At(h.HopLine, cause,
			"review the chain, then raise ODIN_RELAY_HOP_MAX or hop_max in config.toml"))
	}
	if id := c.launched[h.Digest]; id != "" && h.Format != handoff.PlanFormat {
		refusals.Add("this content was already launched, as "+id+", and would repeat what that did",
			"amend it with `handoff-tui relaunch "+id+"`")
	}
	for _, r := range c.live {
		if r.Occupies(aim) && (aim.Author == nil || r.ID != aim.Author.ID) && (r.SupersededBy == "" || r.Busy()) &&
			r.ID != c.launched[h.Digest] {
			place := cmp.Or(r.BranchName(), r.Workspace.Dir)
			refusals.Append(refusal.At(h.WorktreeLine,
				fmt.Sprintf("%s (%s) is live and already works in %s", r.Name, r.ID, place),
				"stop it with `handoff-tui stop "+r.ID+"`, or launch elsewhere with --cwd"))
		}
	}
	return refusals
}

// Occupies reports whether the row's work is in the folder or on the branch that a launch aims at.
func (r *Row) Occupies(aim Aim) bool {
	site := r.Workspace
	if aim.Dir != "" && r.Record != nil && site.Dir == aim.Dir {
		return true
	}
	return site.Worktree() != "" && site.Worktree() == aim.Checkout.Top ||
		site.Own && aim.Branch != "" && site.Checkout.Common == aim.Common && r.BranchName() == aim.Branch
}

// Chain lists the launches that led to a row and those that followed it, oldest first.
func (s *Snapshot) Chain(r *Row) []*ledger.Record {
	var chain []*ledger.Record
	want := r.ID
	for _, record := range slices.Backward(s.Ledger.Records) {
		if record.ID == want && want != "" {
			chain, want = append(chain, record), record.Parent
		}
	}
	slices.Reverse(chain)
	want = r.ID
	for _, record := range s.Ledger.Records {
		if record.Parent == want && record.Started {
			chain, want = append(chain, record), record.ID
		}
	}
	return chain
}
