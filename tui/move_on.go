package tui

import (
	"context"
	"slices"

	"handoff-tui/monitor"
)

// moveOnLater is called as an action begins. What it gives is called with the rows that the action has finished with,
// and selects the next row that wants attention, unless the user has moved meanwhile or is busy with a row. "Next" goes
// by the table as it was, since those rows have sunk or gone by then.
func (m *model) moveOnLater() func(finished ...string) {
	s := &m.successors
	order, moves := slices.Concat(s.ids[s.index:], s.ids[:s.index]), s.moves
	return func(finished ...string) {
		readsAnother := m.zoomed && !slices.Contains(finished, s.selected)
		if s.moves != moves || readsAnother || m.reviews.draft != nil {
			return
		}
		waiting := map[string]int{}
		for i, r := range s.rows {
			if wantsAttention(r) && !slices.Contains(finished, r.ID) {
				waiting[r.ID] = i
			}
		}
		for _, id := range order {
			if i, waits := waiting[id]; waits {
				s.moveTo(i)
				return
			}
		}
	}
}

func wantsAttention(r *monitor.Row) bool {
	if r.Verdict == monitor.Ready {
		return r.PlanID == "" // its plan joins an agent's work
	}
	return isUrgent(r.Verdict)
}

// isUrgent reports whether a verdict ranks above that of work which is ready to land.
func isUrgent(v monitor.Verdict) bool {
	return slices.Index(monitor.ByUrgency, v) < slices.Index(monitor.ByUrgency, monitor.Ready)
}

// finishWith is startAction for an action after which the row needs no more of the user for now.
func (m *model) finishWith(r *monitor.Row, name string, work func(context.Context) (string, error)) {
	moveOn := m.moveOnLater()
	m.flash(name+"…", muted)
	startTask(m, name, work, func(success string, err error) {
		if err == nil {
			moveOn(r.ID)
		}
		m.report(success, err)
	})
}
