package monitor

import (
	"slices"
	"strings"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/ledger"
)

// Hop is one of the sessions that make up a row's history.
type Hop struct {
	Session *agent.Session // one that has left the registry has only what its backend needs to find its transcript
	Record  *ledger.Record // nil if we did not launch it
}

// Hops lists the sessions that led to a row, oldest first, and last the row's own. The first may be the user's own
// session, if that wrote the first handoff.
func (s *Snapshot) Hops(r *Row, backends agent.Backends) []Hop {
	hops := []Hop{newHop(r.ID, r, r.Record, backends)}
	seen := map[string]bool{r.ID: true, "": true}
	for record := r.Record; record != nil && !seen[record.Parent]; {
		id := record.Parent
		seen[id] = true
		record = nil
		if i := slices.IndexFunc(s.Ledger.Records, func(r *ledger.Record) bool { return r.ID == id }); i >= 0 {
			record = s.Ledger.Records[i]
		}
		hops = append(hops, newHop(id, s.Row(id), record, backends))
	}
	slices.Reverse(hops)
	return hops
}

func newHop(id string, r *Row, record *ledger.Record, backends agent.Backends) Hop {
	switch {
	case r != nil && r.Session != nil:
		return Hop{r.Session, record}
	case record != nil:
		backend := backends.Named(record.Backend)
		return Hop{&agent.Session{Backend: backend, ID: id, Name: record.Name, LaunchDir: record.Dir}, record}
	}
	return Hop{Session: &agent.Session{Backend: backends.Named(""), ID: id}}
}

// LaunchedBy reports whether an entry is the prompt with which we launched the hop. That starts by naming the handoff.
func (h Hop) LaunchedBy(e agent.Entry) bool {
	firstLine, rest, _ := strings.Cut(e.Text, "\n")
	return e.Kind == agent.Prompt && h.Record != nil && rest != "" && strings.Contains(firstLine, h.Record.Marker())
}
