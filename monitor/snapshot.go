package monitor

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/claude"
	"handoff-tui/internal/ledger"
)

// Snapshot is all that is known at one moment.
type Snapshot struct {
	At       time.Time
	Daemon   Daemon
	Registry Registry
	Rows     []*Row // most urgent first, with a plan's agents below their plan
	Ledger   *ledger.Contents
	Repos    []Repo
	Handoffs *Handoffs // nil until they have been searched for
	Rescues  []Rescue
	Events   []Event // the latest, oldest first
	Polling  error   // why file events are not available
}

// Row is a session, a plan, or an agent of a plan that has not started.
type Row struct {
	ID, Name     string
	Session      *claude.Session // nil when the registry does not have it
	Record       *ledger.Record  // nil when we did not launch it
	Workspace    *Workspace
	Log          *Activity // nil when it was not needed
	Branch       *Branch   // nil when it has none of its own, or that is still being read
	Plan         *Progress // for a plan
	PlanID       string    // the id of the plan that it belongs to
	SupersededBy string    // the id of the session that took over its work
	Pending      bool      // its branch is being read, so its verdict may yet change
	Judgement
}

// Live reports whether the row has a process.
func (r *Row) Live() bool { return r.Session != nil && r.Session.Live() }

// Busy reports whether it is in the middle of a turn, or about to be put back into one.
func (r *Row) Busy() bool {
	s := r.Session
	return s != nil && (s.Status == claude.Waiting || midTurn(s, r.Log, time.Now()) || restarting(s))
}

func (r *Row) isPlan() bool { return r.Record != nil && r.Record.Plan != nil }

// Landing is our own landing of the row's work, or nil. It is no proof that the base still has that work.
func (r *Row) Landing() *ledger.Landing {
	if r.Record == nil {
		return nil
	}
	return r.Record.Landing
}

// Source is the handoff behind the row, if one is known.
func (r *Row) Source() ledger.Source {
	if r.Record != nil && r.Record.Handoff.Path != "" {
		return r.Record.Handoff
	}
	return r.Workspace.Named
}

// Hop is the row's place in its chain; 0 for a session that came from no handoff.
func (r *Row) Hop() int {
	if r.Record != nil {
		return r.Record.Hop
	}
	return r.Workspace.NamedHop
}

// BranchName is the branch that it works on, or "".
func (r *Row) BranchName() string {
	if r.Branch != nil {
		return r.Branch.Name
	}
	return r.Workspace.Branch
}

// Began is when it was launched.
func (r *Row) Began() time.Time {
	switch {
	case r.Session != nil:
		return r.Session.Created
	case r.Record != nil:
		return r.Record.At
	}
	return time.Time{}
}

// Active is its last sign of life on any channel.
func (r *Row) Active() time.Time {
	at := r.Began()
	if r.Session != nil {
		at = latest(at, r.Session.Updated)
	}
	if r.Log != nil {
		at = latest(at, r.Log.Moved)
	}
	if r.Branch != nil && r.Branch.Authored.Before(time.Now()) {
		at = latest(at, r.Branch.Authored)
	}
	return at
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// Row is the row with exactly this id, or nil.
func (s *Snapshot) Row(id string) *Row {
	for _, r := range s.Rows {
		if r.ID == id {
			return r
		}
	}
	return nil
}

// Find resolves an id, a name, or the unique start of an id. Of several with one name, a superseded one gives way.
func (s *Snapshot) Find(query string) (*Row, error) {
	if r := s.Row(query); r != nil {
		return r, nil
	}
	for _, matches := range []func(*Row) bool{
		func(r *Row) bool { return r.Name == query && r.SupersededBy == "" },
		func(r *Row) bool { return r.Name == query },
		func(r *Row) bool {
			return r.Record != nil && r.Record.Member != nil && r.Record.Member.ID == query && r.SupersededBy == ""
		},
		func(r *Row) bool { return query != "" && r.Verdict != Queued && strings.HasPrefix(r.ID, query) },
	} {
		var found *Row
		var choices []string
		for _, r := range s.Rows {
			if matches(r) {
				found, choices = r, append(choices, fmt.Sprintf("%s (%s)", r.ID, ansi.Line(cmp.Or(r.BranchName(), r.Name))))
			}
		}
		if len(choices) == 1 {
			return found, nil
		} else if len(choices) > 1 {
			return nil, fmt.Errorf("%q fits %d sessions: name one of %s", query, len(choices), strings.Join(choices, ", "))
		}
	}
	if s.Registry.Err != nil {
		return nil, fmt.Errorf("the registry cannot be read (%w): `handoff-tui health` gives the repair", s.Registry.Err)
	}
	return nil, fmt.Errorf("no session has the id or name %q: `handoff-tui status` lists them", query)
}
