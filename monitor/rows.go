package monitor

import (
	"maps"
	"slices"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/internal/agent"
	"handoff-tui/internal/git"
	"handoff-tui/internal/ledger"
	"handoff-tui/monitor/branch"
)

// gather makes a row of each session, and of each record whose session the registry lacks.
func (o *observer) gather(contents *ledger.Contents, d depth) []Row {
	records := make(map[string]*ledger.Record, len(contents.Records))
	for _, record := range contents.Records {
		records[o.sessionOf(record)] = record
	}
	rows := slices.Grow(o.drafts[:0], len(o.sessions))
	for _, s := range o.sessions {
		if record := records[s.ID]; record == nil || !record.Cleaned || s.Live() {
			rows = append(rows, Row{ID: s.ID, Name: s.Name, Session: s, Record: record})
		}
		delete(records, s.ID)
	}
	for _, record := range contents.Records {
		if records[record.ID] == record && record.Started && !record.Cleaned {
			rows = append(rows, Row{ID: record.ID, Name: ansi.Line(record.Name), Record: record})
		}
	}
	for i := range rows {
		o.track(&rows[i], d)
		rows[i].findHandover(contents)
	}
	if len(o.rows) != len(rows) {
		o.forget()
	}
	o.drafts = rows
	return rows
}

// sessionOf is the id of a record's session, or "". Until the launcher has heard from the agent, and for good if it
// died first, only the record's marker in the prompt ties the two together.
func (o *observer) sessionOf(record *ledger.Record) string {
	if record.ID != "" {
		return record.ID
	}
	launchedFrom := func(s *agent.Session) bool { return strings.Contains(s.Prompt, record.Marker()) }
	if i := slices.IndexFunc(o.sessions, launchedFrom); i >= 0 {
		return o.sessions[i].ID
	}
	return ""
}

// track ties a row to its state from earlier passes, and finds its workspace.
func (o *observer) track(r *Row, d depth) {
	t := o.rows[r.ID]
	if t == nil {
		t = &tracked{row: &Row{}}
		o.rows[r.ID] = t
	}
	t.seen, r.Workspace = o.circumstances.Now, t.row.Workspace
	if b := t.row.Branch; b != nil && b.Err != nil && d >= depthEvent {
		o.locator.Forget(r.Workspace)
	}
	changed := r.Workspace == nil || r.Record != t.row.Record || moved(t.row.Session, r.Session)
	if changed || o.locator.Outdates(r.Workspace, r.Record) {
		if found := o.locator.Find(r.Session, r.Record); r.Workspace == nil || !found.Equal(r.Workspace) {
			r.Workspace = new(found)
		}
	}
	if r.Session != nil {
		r.Daemon = o.daemonOf(r.Session).State
		r.Phase = o.phaseOf(r) // until its log has been read
	}
	if r.Record != nil && r.Record.Member != nil {
		r.PlanID = r.Record.Member.Plan
	}
}

// forget drops what is kept for rows that have gone.
func (o *observer) forget() {
	maps.DeleteFunc(o.rows, func(_ string, t *tracked) bool { return t.seen != o.circumstances.Now })
	used := map[string]bool{}
	for _, t := range o.rows {
		if t.row.Workspace != nil {
			used[t.row.Workspace.Dir] = true
		}
	}
	maps.DeleteFunc(o.locator, func(dir string, _ git.Checkout) bool { return !used[dir] })
}

func moved(before, now *agent.Session) bool {
	if before == now || before == nil || now == nil {
		return before != now
	}
	return before.Worktree != now.Worktree || before.Dir != now.Dir || before.Err != nil
}

// assignWork gives a worktree's work to one row: the one that took it over by a relay, else the newest there.
func (o *observer) assignWork(rows []Row, contents *ledger.Contents) {
	successors := map[string]string{}
	for _, record := range contents.Records {
		for _, id := range record.Supersedes {
			if record.Started {
				successors[id] = record.ID
			} else if contents.Handovers[id].At(ledger.Launching) {
				successors[id] = o.sessionOf(record)
			}
		}
	}
	owners := map[string]*Row{}
	for i := range rows {
		r := &rows[i]
		r.SupersededBy = successors[r.ID]
		top := r.Workspace.Worktree()
		if r.SupersededBy != "" || top == "" {
			continue
		}
		if other := owners[top]; other == nil || outranks(r, other) {
			owners[top] = r
		}
	}
	for i := range rows {
		r, t := &rows[i], o.rows[rows[i].ID]
		owner := owners[r.Workspace.Worktree()]
		visitor := owner != nil && owner != r
		t.ownsWork = r.SupersededBy == "" && r.Workspace.Own && !visitor
		o.followBranch(t, r)
	}
}

// followBranch gives a row that owns its work a branch channel, from the time at which the options ask for one.
func (o *observer) followBranch(t *tracked, r *Row) {
	switch {
	case !t.ownsWork:
		t.branch = nil
	case t.branch == nil && o.options.Branches != nil && o.options.Branches(r):
		t.branch = &branch.Channel{Stamps: o.options.Stamps}
	}
}

// outranks prefers a launch of ours, which knows its scope, to a visitor in the same worktree.
func outranks(r, other *Row) bool {
	if ours := r.Record != nil; ours != (other.Record != nil) {
		return ours
	}
	return r.Began().After(other.Began())
}
