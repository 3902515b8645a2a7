package land

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/internal/config"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/text"
	"handoff-tui/monitor"
)

// Removed is a teardown that can be undone.
type Removed struct {
	Record ledger.Record
	Kept   ledger.Teardown

	rowOnly bool   // an agent whose work its plan has
	nextHop string // the id of the removed row that took over from it, if there is one
}

// Summary says what was removed, on one safe line.
func (r Removed) Summary() string {
	how := "cleaned up"
	if r.Record.Landing != nil {
		how = "landed"
	}
	parts := []string{how}
	if r.Record.Repo != "" {
		parts = append(parts, filepath.Base(r.Record.Repo))
	}
	parts = append(parts, cmp.Or(r.Kept.Branch, r.Record.Branch))
	if n := len(r.Kept.Uncommitted); n > 0 {
		parts = append(parts, text.Count(n, "uncommitted file"))
	}
	if r.Kept.Expired {
		parts = append(parts, "its files have expired")
	}
	return ansi.Line(strings.Join(nonEmpty(parts...), " · "))
}

// ListRemoved lists the teardowns that can be undone, newest first. A chain is listed once, as its last hop.
func ListRemoved(cfg config.Config) []Removed {
	return slices.DeleteFunc(allRemoved(cfg), Removed.followsNextHop)
}

// followsNextHop reports whether it is an earlier hop with no work of its own, which comes back with the next one.
func (r Removed) followsNextHop() bool { return r.nextHop != "" && r.Kept.Head == "" }

func allRemoved(cfg config.Config) []Removed {
	records := ledger.Ledger(cfg.StateDir)
	var all []Removed
	nextHops := map[string]string{}
	for _, kept := range records.Teardowns() {
		record, err := records.Get(kept.Key)
		if err != nil {
			continue
		}
		all = append(all, Removed{Record: record, Kept: kept})
		for _, id := range record.Supersedes {
			nextHops[id] = record.ID
		}
	}
	for i := range all {
		all[i].nextHop = nextHops[all[i].Record.ID]
	}
	return all
}

// withEarlierHops adds the hops that come back with some rows, each after the one that took over from it.
func withEarlierHops(chosen, all []Removed) []Removed {
	for i := 0; i < len(chosen); i++ {
		for _, other := range all {
			isOther := func(r Removed) bool { return r.Record.Key == other.Record.Key }
			if other.followsNextHop() && other.nextHop == chosen[i].Record.ID && !slices.ContainsFunc(chosen, isOther) {
				chosen = append(chosen, other)
			}
		}
	}
	return chosen
}

// findRemoved resolves an id, a name, or the unique start of an id. Of several with one name, the newest is meant that
// is not an earlier hop of another.
func findRemoved(all []Removed, query string) (Removed, error) {
	for _, matches := range []func(Removed) bool{
		func(r Removed) bool { return r.Record.ID == query },
		func(r Removed) bool { return r.Record.Name == query && r.nextHop == "" },
		func(r Removed) bool { return r.Record.Name == query },
	} {
		if i := slices.IndexFunc(all, matches); i >= 0 {
			return all[i], nil
		}
	}
	found := slices.DeleteFunc(slices.Clone(all), func(r Removed) bool { return !strings.HasPrefix(r.Record.ID, query) })
	if len(found) == 1 && query != "" {
		return found[0], nil
	}
	const list = "`handoff-tui restore` lists them"
	if len(found) > 1 && query != "" {
		return Removed{}, refusal.New(fmt.Sprintf("%q fits %d rows that were torn down", query, len(found)), list)
	}
	var names []string
	for _, r := range all {
		names = append(names, r.Record.Name)
	}
	return Removed{}, refusal.New(fmt.Sprintf("nothing that was torn down has the id or name %q", query),
		cmp.Or(monitor.WholeNames(query, names), list))
}
