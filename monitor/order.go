package monitor

import (
	"cmp"
	"slices"

	"handoff-tui/internal/ledger"
)

// arrange publishes the rows in the order of the table. A row that has not changed keeps its pointer.
func (o *observer) arrange(rows []Row, book *ledger.Contents) []*Row {
	var plans []*Row
	top, agents := make([]*Row, 0, len(rows)), map[string][]*Row{}
	for i := range rows {
		if r := &rows[i]; r.isPlan() {
			plans = append(plans, r)
			agents[r.ID] = []*Row{}
		}
	}
	for i := range rows {
		r := &rows[i]
		if r.isPlan() {
			continue
		}
		if row := o.keep(r); agents[r.PlanID] != nil {
			agents[r.PlanID] = append(agents[r.PlanID], row)
		} else if listed(row, o.oneShot && o.rows[r.ID].branch == nil) {
			top = append(top, row)
		}
	}
	urgency := map[*Row]int{}
	for _, r := range plans {
		o.progress(r, agents[r.ID], book)
		row := o.keep(r)
		agents[r.ID], urgency[row] = row.Plan.rows, rank(row)
		for _, agent := range row.Plan.rows {
			if agent.Verdict != Ready {
				urgency[row] = min(urgency[row], rank(agent))
			}
		}
		top = append(top, row)
	}
	return ordered(top, urgency, agents)
}

// ordered sorts by urgency and then newest first, and puts each plan's agents below it.
func ordered(top []*Row, planRanks map[*Row]int, agents map[string][]*Row) []*Row {
	type keyed struct {
		rank int
		at   int64
		row  *Row
	}
	order := make([]keyed, len(top))
	for i, r := range top {
		if order[i] = (keyed{rank(r), r.Began().UnixNano(), r}); r.Plan != nil {
			order[i].rank = planRanks[r]
		}
	}
	slices.SortFunc(order, func(a, b keyed) int {
		if c := cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(b.at, a.at)); c != 0 {
			return c
		}
		return cmp.Compare(a.row.ID, b.row.ID)
	})
	top = top[:0]
	for _, k := range order {
		if top = append(top, k.row); k.row.Plan != nil {
			top = append(top, agents[k.row.ID]...)
		}
	}
	return top
}

// listed keeps a successor that has left the registry only while it has work to land, or to clean up after.
func listed(r *Row, unread bool) bool {
	if r.Session != nil || r.Record.Landing != nil || r.Record.Restored {
		return true
	}
	return r.Verdict == Ready || r.Verdict == Unknown || r.SupersededBy == "" && (unread || r.Verdict == Landed)
}

func rank(r *Row) int {
	return min(slices.Index(ByUrgency, r.Verdict), slices.Index(ByUrgency, Landed))
}

func (o *observer) keep(r *Row) *Row {
	t := o.rows[r.ID]
	if *t.row != *r {
		t.row = new(*r)
	}
	return t.row
}
