package monitor

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"handoff-tui/internal/activity"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/role"
	"handoff-tui/internal/text"
	"handoff-tui/monitor/branch"
	"handoff-tui/monitor/daemon"
	"handoff-tui/monitor/registry"
)

// Snapshot is all that is known at one moment.
type Snapshot struct {
	At           time.Time
	Daemon       daemon.Reading   // the one that most wants attention
	OtherDaemons []daemon.Reading // those that are not idle
	Registry     registry.Reading
	Repos        []branch.RepoReading
	Rows         []*Row // most urgent first, with a plan's agents below their plan
	Interactive  []*Row // the sessions that the user runs in terminals, newest first
	Ledger       *ledger.Contents
	Handoffs     *Handoffs // nil until they have been searched for
	Rescues      []daemon.Rescue
	Events       []Event // the latest, oldest first
	Supervisor   role.Holder
	Activity     activity.Count // if Options.Activity asks for it
	MachineWoke  time.Time      // when the machine last woke from sleep
	Polling      error          // why file events are not available

	leftOut []*indexEntry // by Options.Only
}

// Row is the row with exactly this id, or nil.
func (s *Snapshot) Row(id string) *Row {
	for r := range s.everyRow {
		if r.ID == id {
			return r
		}
	}
	return nil
}

// everyRow yields the rows, and then the interactive sessions.
func (s *Snapshot) everyRow(yield func(*Row) bool) {
	for _, rows := range [][]*Row{s.Rows, s.Interactive} {
		for _, r := range rows {
			if !yield(r) {
				return
			}
		}
	}
}

// Find resolves an id, a name, or the unique start of an id. Of several with one name, a superseded one gives way.
func (s *Snapshot) Find(query string) (*Row, error) {
	if r := s.Row(query); r != nil {
		return r, nil
	}
	for _, matches := range []func(*Row) bool{
		func(r *Row) bool { return r.Name == query && r.SupersededBy == "" && !r.Interactive() },
		func(r *Row) bool { return r.Name == query },
		func(r *Row) bool {
			return r.Record != nil && r.Record.Member != nil && r.Record.Member.ID == query && r.SupersededBy == ""
		},
		func(r *Row) bool { return query != "" && r.Verdict != Queued && strings.HasPrefix(r.ID, query) },
	} {
		var found *Row
		var choices []string
		for r := range s.everyRow {
			if matches(r) {
				found = r
				choices = append(choices, text.Safef("%s (%s %s)", r.ID, r.Name, r.Place()))
			}
		}
		if len(choices) == 1 {
			return found, nil
		}
		if len(choices) > 1 {
			return nil, refusal.New(fmt.Sprintf("%q fits %d sessions", query, len(choices)),
				"name one of "+strings.Join(choices, ", "))
		}
	}
	return nil, s.notFound(query)
}

// notFound says why no row fits a query.
func (s *Snapshot) notFound(query string) error {
	if err := s.Registry.Err; err != nil {
		return refusal.New("the registry cannot be read ("+err.Cause+")", err.Repair)
	}
	if s.Ledger != nil {
		for _, record := range s.Ledger.Records {
			if record.ID == query && record.Started && !record.Cleaned {
				return refusal.New(
					text.Safef("%s (%s) has left the registry, and has no worktree or branch of its own", record.Name, query),
					"`handoff-tui status` lists what remains")
			}
		}
	}
	return UnknownName(query)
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

// Related lists the ids of the sessions that have shared a row's work: those of its chain, or a plan's agents.
func (s *Snapshot) Related(r *Row) []string {
	var ids []string
	if r.Plan != nil {
		for _, record := range s.Ledger.Records {
			if record.Started && record.Member != nil && record.Member.Plan == r.ID {
				ids = append(ids, record.ID)
			}
		}
		return ids
	}
	for _, record := range s.Chain(r) {
		ids = append(ids, record.ID)
	}
	if !slices.Contains(ids, r.ID) {
		ids = append(ids, r.ID)
	}
	return ids
}
