package monitor

import (
	"maps"
	"slices"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/internal/claude"
	"handoff-tui/internal/git"
	"handoff-tui/internal/ledger"
)

// gather makes a row of each session, and of each record whose session the registry lacks.
func (o *observer) gather(book *ledger.Contents, d depth) []Row {
	records := make(map[string]*ledger.Record, len(book.Records))
	for _, record := range book.Records {
		records[o.sessionOf(record)] = record
	}
	rows := make([]Row, 0, len(o.sessions))
	for _, s := range o.sessions {
		if record := records[s.ID]; record == nil || !record.Cleaned || s.Live() {
			rows = append(rows, Row{ID: s.ID, Name: s.Name, Session: s, Record: record})
		}
		delete(records, s.ID)
	}
	for _, record := range book.Records {
		if records[record.ID] == record && record.Started && !record.Cleaned {
			rows = append(rows, Row{ID: record.ID, Name: ansi.Line(record.Name), Record: record})
		}
	}
	for i := range rows {
		o.track(&rows[i], d)
	}
	if len(o.rows) != len(rows) {
		o.forget()
	}
	return rows
}

// sessionOf is the id of a record's session, or "". Until the launcher has heard from the CLI, and for good if it died
// first, only the record's key in the prompt ties the two together.
func (o *observer) sessionOf(record *ledger.Record) string {
	if record.ID != "" {
		return record.ID
	}
	key := "/" + record.Key + "."
	if i := slices.IndexFunc(o.sessions, func(s *claude.Session) bool { return strings.Contains(s.Intent, key) }); i >= 0 {
		return o.sessions[i].ID
	}
	return ""
}

// track ties a row to its state from earlier passes, and finds its site.
func (o *observer) track(r *Row, d depth) {
	t := o.rows[r.ID]
	if t == nil {
		t = &tracked{row: &Row{}}
		o.rows[r.ID] = t
	}
	t.seen, r.Workspace = o.now.Now, t.row.Workspace
	if b := t.row.Branch; b != nil && b.Err != nil && d >= depthEvent {
		o.locator.doubt(r.Workspace)
	}
	if r.Workspace == nil || r.Record != t.row.Record || moved(t.row.Session, r.Session) ||
		o.locator.outdates(r.Workspace) {
		if site := o.locator.site(r.Session, r.Record); r.Workspace == nil || !site.equal(r.Workspace) {
			r.Workspace = &site
		}
	}
	if r.Record != nil && r.Record.Member != nil {
		r.PlanID = r.Record.Member.Plan
	}
}

// forget drops what is kept for rows that have gone.
func (o *observer) forget() {
	maps.DeleteFunc(o.rows, func(_ string, t *tracked) bool { return t.seen != o.now.Now })
	used := map[string]bool{}
	for _, t := range o.rows {
		if t.row.Workspace != nil {
			used[t.row.Workspace.Dir] = true
		}
	}
	maps.DeleteFunc(o.locator, func(dir string, _ git.Checkout) bool { return !used[dir] })
}

func moved(before, now *claude.Session) bool {
	return before != now &&
		(before == nil || now == nil || before.WorktreePath != now.WorktreePath || before.Dir != now.Dir || before.Err != nil)
}

// inherit gives work to one row: the one that took it over by a relay, else the newest in that worktree.
func (o *observer) inherit(rows []Row, book *ledger.Contents) {
	heirs := map[string]string{}
	for _, record := range book.Records {
		for _, id := range record.Supersedes {
			if record.Started {
				heirs[id] = record.ID
			}
		}
	}
	owners := map[string]*Row{}
	for i := range rows {
		r := &rows[i]
		if r.SupersededBy = heirs[r.ID]; r.SupersededBy != "" || r.Workspace.Worktree() == "" {
			continue
		}
		if other := owners[r.Workspace.Worktree()]; other == nil || outranks(r, other) {
			owners[r.Workspace.Worktree()] = r
		}
	}
	for i := range rows {
		r, t := &rows[i], o.rows[rows[i].ID]
		owner := owners[r.Workspace.Worktree()]
		if r.SupersededBy != "" || !r.Workspace.Own || owner != nil && owner != r {
			t.branch = nil
		} else if t.branch == nil && o.want.Branches != nil && o.want.Branches(r) {
			t.branch = &branchChannel{}
		}
	}
}

// outranks prefers a launch of ours, which knows its scope, to a visitor in the same worktree.
func outranks(r, other *Row) bool {
	if ours := r.Record != nil; ours != (other.Record != nil) {
		return ours
	}
	return r.Began().After(other.Began())
}
