package monitor

import (
	"fmt"
	"slices"
	"strings"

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

// Suggest is the same error with the names that hold the query. It takes a snapshot of every row.
func (n UnknownName) Suggest(s *Snapshot) error {
	var near []string
	for r := range s.everyRow {
		if n != "" && strings.Contains(strings.ToLower(r.Name), strings.ToLower(string(n))) {
			near = append(near, r.Name)
		}
	}
	if len(near) == 0 {
		return n
	}
	slices.Sort(near)
	return n.withRepair("give a whole name, such as " + text.Some(slices.Compact(near)))
}
