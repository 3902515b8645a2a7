package land

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/internal/config"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/text"
)

// Removed is a teardown that can be undone.
type Removed struct {
	Record ledger.Record
	Kept   ledger.Teardown

	rowOnly bool // an agent whose work its plan has
}

// Summary says what was removed, on one safe line.
func (r Removed) Summary() string {
	how := "cleaned up"
	if r.Record.Landing != nil {
		how = "landed"
	}
	parts := []string{how, cmp.Or(r.Kept.Branch, r.Record.Branch)}
	if n := len(r.Kept.Uncommitted); n > 0 {
		parts = append(parts, text.Count(n, "uncommitted file"))
	}
	if r.Kept.Expired {
		parts = append(parts, "its files have expired")
	}
	return ansi.Line(strings.Join(nonEmpty(parts...), " · "))
}

// ListRemoved lists the teardowns that can be undone, newest first.
func ListRemoved(cfg config.Config) []Removed {
	records := ledger.Ledger(cfg.StateDir)
	var all []Removed
	for _, kept := range records.Teardowns() {
		if record, err := records.Get(kept.Key); err == nil {
			all = append(all, Removed{Record: record, Kept: kept})
		}
	}
	return all
}

// findRemoved resolves an id, a name, or the unique start of an id. Of several with one name, the newest is meant.
func findRemoved(all []Removed, query string) (Removed, error) {
	if i := slices.IndexFunc(all, func(r Removed) bool { return r.Record.ID == query || r.Record.Name == query }); i >= 0 {
		return all[i], nil
	}
	found := slices.DeleteFunc(slices.Clone(all), func(r Removed) bool { return !strings.HasPrefix(r.Record.ID, query) })
	if len(found) == 1 && query != "" {
		return found[0], nil
	}
	return Removed{}, refusal.New(fmt.Sprintf("%q names no one row that was torn down", query),
		"`handoff-tui restore` lists them")
}
