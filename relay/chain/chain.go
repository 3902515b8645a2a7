// Package chain is the policy of launches: who wrote a handoff, which hop it makes, and what the ledger and the live
// sessions have against launching it. It works on a snapshot, and changes nothing.
package chain

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/refusal"
	"handoff-tui/monitor"
)

// clockSlack allows for a file's date lagging the clock by a tick.
const clockSlack = 10 * time.Millisecond

// Index answers who launched what.
type Index struct {
	launched map[string]string         // digest → session
	byTop    map[string][]*monitor.Row // by the root of the worktree, newest first
	byName   map[string][]*monitor.Row // by the name of the worktree's folder
	live     []*monitor.Row
}

// Of indexes a snapshot.
func Of(s *monitor.Snapshot) Index {
	x := Index{launched: map[string]string{}, byTop: map[string][]*monitor.Row{}, byName: map[string][]*monitor.Row{}}
	for _, record := range s.Ledger.Records {
		if record.Started && record.Handoff.Digest != "" {
			x.launched[record.Handoff.Digest] = record.ID
		}
	}
	newestFirst := func(a, b *monitor.Row) int { return b.Began().Compare(a.Began()) }
	for _, r := range slices.SortedFunc(slices.Values(s.Rows), newestFirst) {
		if r.Session == nil {
			continue
		}
		started := r.Live() || r.Verdict != monitor.Failed
		if digest := r.Source().Digest; digest != "" && x.launched[digest] == "" && started {
			x.launched[digest] = r.ID
		}
		if top := r.Workspace.Worktree(); top != "" && r.Workspace.Checkout.Linked() {
			x.byTop[top] = append(x.byTop[top], r)
			x.byName[filepath.Base(top)] = append(x.byName[filepath.Base(top)], r)
		}
		if r.Live() || r.Busy() {
			x.live = append(x.live, r)
		}
	}
	return x
}

// LaunchedAs is the session that started from this content, or "".
func (x Index) LaunchedAs(digest string) string { return x.launched[digest] }

// Author is the session in whose own worktree a handoff was written, or nil. A memory record names that worktree.
func (x Index) Author(f handoff.Found, handoffCheckout git.Checkout) *monitor.Row {
	candidates := x.byTop[handoffCheckout.Top]
	if f.Format == handoff.Memory {
		candidates = x.byName[f.Agent]
	}
	for _, r := range candidates {
		writtenSince := f.Modified.After(r.Began().Add(-clockSlack))
		if r.Workspace.Checkout.Common == handoffCheckout.Common && writtenSince && r.Source().Digest != f.Digest {
			return r
		}
	}
	return nil
}

// Place is where a successor would work.
type Place struct {
	Dir      string       // outside a repository
	Checkout git.Checkout // zero for a new worktree
	Common   string       // the repository of Branch
	Branch   string
}

// Holds reports whether a row's work is in the folder or on the branch.
func (p Place) Holds(r *monitor.Row) bool {
	w := r.Workspace
	sameFolder := p.Dir != "" && r.Record != nil && w.Dir == p.Dir
	sameWorktree := w.Worktree() != "" && w.Worktree() == p.Checkout.Top
	sameBranch := w.Own && p.Branch != "" && w.Checkout.Common == p.Common && r.BranchName() == p.Branch
	return sameFolder || sameWorktree || sameBranch
}

// WantedBranch is the branch that a handoff asks for, or "" if it only says where its writer stood.
func WantedBranch(named, base string) string {
	if named == base || named == "main" || named == "master" {
		return ""
	}
	return named
}

// Proposal is a launch that is being considered.
type Proposal struct {
	Place
	Author   *monitor.Row // who wrote the handoff, or is being relaunched; nil for a person
	HopMax   int
	Relaunch bool
}

// HopOf is the hop of a handoff: the one it declares or the one that wrote it, whichever is higher.
func HopOf(h handoff.Handoff, author *monitor.Row) int {
	if author == nil {
		return h.Hop
	}
	return max(h.Hop, author.Hop())
}

// Refusals lists what the ledger and the live sessions have against a launch.
func (x Index) Refusals(h handoff.Handoff, p Proposal) refusal.List {
	var refusals refusal.List
	if hop := HopOf(h, p.Author); hop >= p.HopMax && !p.Relaunch {
		cause := fmt.Sprintf("hop %d has reached the ceiling of %d", hop, p.HopMax)
		if hop != h.Hop {
			cause += fmt.Sprintf(" (it was written by %s, which is hop %d)", p.Author.ID, hop)
		}
		refusals.Append(refusal.At(h.HopLine, cause,
			"review the chain, then raise ODIN_RELAY_HOP_MAX or hop_max in config.toml"))
	}
	earlier := x.launched[h.Digest]
	if h.Format == handoff.Typed { // the same text is a new task each time
		earlier = ""
	}
	if earlier != "" && h.Format != handoff.PlanFormat {
		refusals.Add("this content was already launched, as "+earlier+", and would repeat what that did",
			"amend it with `handoff-tui relaunch "+earlier+"`")
	}
	for _, r := range x.live {
		isAuthor := p.Author != nil && r.ID == p.Author.ID
		retired := r.SupersededBy != "" && !r.Busy()
		if p.Holds(r) && !isAuthor && !retired && r.ID != earlier {
			where := cmp.Or(r.BranchName(), r.Workspace.Dir)
			refusals.Append(refusal.At(h.WorktreeLine,
				fmt.Sprintf("%s (%s) is live and already works in %s", r.Name, r.ID, where),
				"stop it with `handoff-tui stop "+r.ID+"`, or launch elsewhere with --cwd"))
		}
	}
	return refusals
}
