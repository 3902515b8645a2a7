package monitor

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"handoff-tui/internal/config"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/refusal"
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
	Refusals  refusal.List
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

// List gives each handoff its state, as a launch with no options would find it.
func (s *Snapshot) List(cfg config.Config, found []handoff.Found) []Listing {
	chains, where := s.Chains(), locator{}
	list := make([]Listing, len(found))
	for i, f := range found {
		l := Listing{Found: f, State: Waiting, Refusals: slices.Clone(f.Refusals)}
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
