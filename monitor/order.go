package monitor

import (
	"cmp"
	"context"
	"log/slog"
	"slices"

	"handoff-tui/internal/ledger"
)

// group is a row of the table and its place in the order, which the rows below it share.
type group struct {
	rank  int
	began int64
	row   *Row
}

func groupOf(r *Row, below []*Row) group {
	g := group{rank: rank(r), began: r.Began().UnixNano(), row: r}
	for _, member := range below {
		if member.Verdict != Ready { // its plan joins it, and the user has nothing to do
			g.rank = min(g.rank, rank(member))
		}
	}
	return g
}

// arrange publishes the rows by urgency and then newest first, with a plan's agents or a chain's earlier hops below it.
func (o *observer) arrange(rows []Row, contents *ledger.Contents) []*Row {
	var plans []*Row
	groups, members := make([]group, 0, len(rows)), map[string][]*Row{}
	for i := range rows {
		if r := &rows[i]; r.isPlan() {
			plans = append(plans, r)
			members[r.ID] = []*Row{}
		}
	}
	o.fold(rows)
	earlierHops := map[string][]*Row{}
	for i := range rows {
		if rows[i].isPlan() {
			continue
		}
		switch r := o.publish(&rows[i]); {
		case members[r.PlanID] != nil:
			members[r.PlanID] = append(members[r.PlanID], r)
		case !o.listed(r):
		case r.FoldedUnder != "":
			earlierHops[r.FoldedUnder] = append(earlierHops[r.FoldedUnder], r)
		default:
			groups = append(groups, groupOf(r, nil))
		}
	}
	for _, r := range plans {
		members[r.ID] = o.judgePlan(r, members[r.ID], contents)
		groups = append(groups, groupOf(o.publish(r), members[r.ID]))
	}
	slices.SortFunc(groups, func(a, b group) int {
		if order := cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(b.began, a.began)); order != 0 {
			return order
		}
		return cmp.Compare(a.row.ID, b.row.ID)
	})
	table := make([]*Row, 0, len(rows))
	for _, g := range groups {
		hops := earlierHops[g.row.ID]
		slices.SortFunc(hops, func(a, b *Row) int { return b.Began().Compare(a.Began()) })
		table = append(append(table, g.row), members[g.row.ID]...)
		table = append(table, hops...)
	}
	return table
}

// fold ties each session that has been superseded and has stopped to the latest hop of its chain.
func (o *observer) fold(rows []Row) {
	var byID map[string]*Row
	for i := range rows {
		r := &rows[i]
		if r.SupersededBy == "" || r.Verdict != Stopped {
			continue
		}
		if byID == nil {
			byID = make(map[string]*Row, len(rows))
			for j := range rows {
				byID[rows[j].ID] = &rows[j]
			}
		}
		latest := r
		for hops := 0; byID[latest.SupersededBy] != nil && hops < len(rows); hops++ {
			latest = byID[latest.SupersededBy]
		}
		if latest.SupersededBy == "" && latest.PlanID == r.PlanID && o.listed(latest) {
			r.FoldedUnder = latest.ID
		}
	}
}

// listed keeps a successor that has left the registry only while it has work to land, or to clean up after.
func (o *observer) listed(r *Row) bool {
	switch {
	case r.Session != nil, r.Record.Landing != nil, r.Record.Restored:
		return true
	case r.Verdict == Ready, r.Verdict == Blocked, r.Verdict == InReview, r.Verdict == Unknown:
		return true
	case r.SupersededBy != "":
		return false
	}
	branchUnread := o.oneShot && o.rows[r.ID].branch == nil
	needsCleanup := o.rows[r.ID].ownsWork && r.hasLeftovers()
	return branchUnread || needsCleanup || r.Verdict == Landed
}

// hasLeftovers reports whether the worktree or the branch that was made for a successor still exists.
func (r *Row) hasLeftovers() bool {
	worktreeStands := r.Record.MadeWorktree && !r.Workspace.Gone
	branchStands := r.Record.MadeBranch && r.Branch != nil && r.Branch.Tip != ""
	return !r.Record.TornDown && (worktreeStands || branchStands)
}

func rank(r *Row) int {
	return min(slices.Index(ByUrgency, r.Verdict), slices.Index(ByUrgency, Landed))
}

func (o *observer) publish(r *Row) *Row { return o.rows[r.ID].publish(r) }

// publish gives a row that has not changed its old pointer.
func (t *tracked) publish(r *Row) *Row {
	if *t.row == *r {
		return t.row
	}
	t.row = new(*r)
	return t.row
}

// logVerdicts writes each verdict that has changed to the debug log, with the readings that it rests on.
func logVerdicts(old, now *Snapshot) {
	if !slog.Default().Enabled(context.Background(), slog.LevelDebug) {
		return
	}
	before := make(map[string]Judgement, len(old.Rows))
	for _, r := range old.Rows {
		before[r.ID] = r.Judgement
	}
	for _, r := range now.Rows {
		if before[r.ID] != r.Judgement {
			slog.Debug("verdict", "row", r.ID, "verdict", r.Verdict, "reason", r.Reason, "rule", r.Rule,
				"pending", r.Pending, "phase", r.Phase, "readings", now.Readings(r))
		}
	}
}
