package monitor

import (
	"fmt"
	"slices"
	"strings"

	"handoff-tui/internal/ledger"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/text"
)

// UnknownName is the error for a query that fits no row. A part of a name never stands for the whole, since the name
// of a row that has gone is often the start of another's, as with login and login-2.
type UnknownName string

func (n UnknownName) Error() string { return n.Unwrap().Error() }

// Unwrap gives the refusal.
func (n UnknownName) Unwrap() error { return n.withRepair("`handoff-tui status` lists them") }

func (n UnknownName) withRepair(repair string) *refusal.Refusal {
	return refusal.New(fmt.Sprintf("no session has the id or name %q", string(n)), repair)
}

// Suggest is the same error with a better repair, if there is one. It takes a snapshot of every row.
func (n UnknownName) Suggest(s *Snapshot) error {
	query := string(n)
	wasCleaned := func(r *ledger.Record) bool { return r.Cleaned && r.Started && (r.ID == query || r.Name == query) }
	if s.Ledger != nil && slices.ContainsFunc(s.Ledger.Records, wasCleaned) {
		return n.withRepair("it was cleaned up, and `handoff-tui restore` lists what can be brought back")
	}
	var names []string
	for r := range s.everyRow {
		names = append(names, r.Name)
	}
	if repair := WholeNames(query, names); repair != "" {
		return n.withRepair(repair)
	}
	return n
}

// WholeNames is the repair for a query that is a part of some names, or "" if none holds it.
func WholeNames(query string, names []string) string {
	var near []string
	for _, name := range names {
		if query != "" && strings.Contains(strings.ToLower(name), strings.ToLower(query)) {
			near = append(near, name)
		}
	}
	if len(near) == 0 {
		return ""
	}
	slices.Sort(near)
	return "give a whole name, such as " + text.Some(slices.Compact(near))
}
