package monitor

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/text"
	"handoff-tui/monitor/logs"
	"handoff-tui/monitor/workspace"
)

// NearlyFull is the percentage of its context from which an interactive session should be handed off.
const NearlyFull = 80

// Interactive reports whether the row is a session that the user runs in a terminal.
func (r *Row) Interactive() bool { return r.Session != nil && r.Session.Interactive }

// ownSessions makes the rows of the interactive sessions. They need no daemon and own no branch, so only the registry
// and the log are read.
type ownSessions struct {
	sessions []*agent.Session
	tracked  map[string]*tracked
}

func (o *ownSessions) list(listings []agent.Listing) {
	o.sessions = o.sessions[:0]
	for _, l := range listings {
		o.sessions = append(o.sessions, l.Interactive...)
	}
	slices.SortStableFunc(o.sessions, func(a, b *agent.Session) int { return b.Created.Compare(a.Created) })
}

// read leaves the log empty of a session that a narrow reading does not name, and that has no handover.
func (o *ownSessions) read(locator workspace.Locator, contents *ledger.Contents, only *Interest, now time.Time) []*Row {
	var rows []*Row
	earlier := o.tracked
	o.tracked = make(map[string]*tracked, len(o.sessions))
	for _, s := range o.sessions {
		t := earlier[s.ID]
		if t == nil {
			t = &tracked{row: &Row{}, log: &logs.Channel{}}
		}
		o.tracked[s.ID] = t
		r := Row{ID: s.ID, Name: s.Name, Session: s, Workspace: t.row.Workspace, Log: &agent.Activity{}}
		r.findHandover(contents)
		named := func(query string) bool { return query == s.Name || strings.HasPrefix(s.ID, query) }
		if only == nil || r.Handover != nil || slices.ContainsFunc(only.Rows, named) {
			r.Log = t.log.Read(s, now)
		}
		if r.Workspace == nil || r.Workspace.Dir != s.Dir {
			r.Workspace = &workspace.Workspace{Dir: s.Dir, Checkout: locator.Locate(s.Dir)}
		}
		r.Phase = s.State.Phase(agent.Evidence{Log: r.Log, Now: now})
		r.Judgement = judgeInteractive(&r, now)
		rows = append(rows, t.publish(&r))
	}
	return rows
}

// judgeInteractive is Judge for a session at which a person sits, and that so cannot stall or die unseen.
func judgeInteractive(r *Row, now time.Time) Judgement {
	j := Judgement{Verdict: Idle, Rule: "it is your own session, and its turn is over", Reason: r.lastAnswer()}
	switch {
	case r.Phase == agent.Prompting:
		return Judgement{Verdict: NeedsYou, Rule: "it is your own session, and shows a dialog", Reason: r.openCall()}
	case r.Phase == agent.Working:
		j = Judgement{Verdict: Working, Rule: "it is your own session, and is busy", Reason: r.doing()}
	case r.Log.LimitResetsAt.After(now):
		j.Reason = "usage limit; lifts " + text.When(r.Log.LimitResetsAt, now)
	case j.Reason == "":
		j.Reason = "waits for a prompt"
	}
	if r.ContextPercent() >= NearlyFull {
		j.Reason = "context nearly full: H hands it off · " + j.Reason
	}
	return j
}

// openCall is what a dialog is likely to be about.
func (r *Row) openCall() string {
	if len(r.Log.Calls) == 0 {
		return cmp.Or(r.Session.Detail, "a dialog is open")
	}
	return r.Log.Calls[0].Brief()
}

func (r *Row) canInteractive(action Action) *refusal.Refusal {
	if action == Attach {
		return nil
	}
	return refusal.New(r.Name+" is your own session, which is only watched", "do that in its terminal")
}

// noteFullContexts raises an alert for each interactive session whose context has just become nearly full.
func (t *Transitions) noteFullContexts(s *Snapshot, first bool) {
	wasFull := t.Full
	t.Full = nil
	for _, r := range s.Interactive {
		if r.ContextPercent() < NearlyFull {
			continue
		}
		t.Full = append(t.Full, r.ID)
		if !first && !slices.Contains(wasFull, r.ID) {
			reason := text.Safef("the context of %s is nearly full: press H, or run `handoff-tui relay --from %s`", r.Name, r.ID)
			t.add(Event{At: s.At, Kind: EventContext, ID: r.ID, Name: r.Name, Reason: reason, Alert: true})
		}
	}
	t.changed = t.changed || len(t.Full) != len(wasFull)
}
