package monitor

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"handoff-tui/internal/config"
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

// ListerFunc gives each handoff its state. That is the policy of launches, which is not the monitor's to know.
type ListerFunc func(config.Config, *Snapshot, []handoff.Found) []Listing

// listHandoffs lists the handoffs again if they have changed, or anything that their states rest on.
func (o *observer) listHandoffs(s *Snapshot) {
	found, old := o.search.Result(), &o.last
	if found == nil {
		return
	}
	sameRows := len(s.Rows) == len(old.Rows) && lastSeq(s.Events) == lastSeq(old.Events)
	sameLaunches := s.Ledger == old.Ledger && slices.Equal(s.Registry.Workers, old.Registry.Workers)
	if found != o.found || !sameRows || !sameLaunches {
		o.found = found
		s.Handoffs = &Handoffs{List: o.options.Handoffs(o.cfg, s, found.Found), Present: found.Present}
	}
}
