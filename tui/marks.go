package tui

import (
	"context"
	"fmt"
	"slices"

	"handoff-tui/monitor"
)

func markActions() []action {
	return []action{
		{
			keys: []string{"m"}, label: "mark", help: "mark it, to act on several at once", changes: true,
			unless:  unlessMarkable,
			suggest: func(m *model) bool { return len(m.list().ids) > 1 && !m.zoomed },
			run:     func(m *model) { m.list().toggleMarks(m.list().selected) },
		},
		{
			keys: []string{"M"}, help: "mark all that show and are in its state", changes: true,
			unless: unlessMarkable,
			run:    func(m *model) { m.list().toggleMarks(m.likeSelected()...) },
		},
	}
}

func unlessMarkable(m *model) string {
	if m.view == activityView {
		return "an entry of the activity cannot be marked"
	}
	if m.list().selected == "" {
		return "nothing is selected"
	}
	return ""
}

// orMarked makes an action act on the marked items while there are any, whatever is selected.
func orMarked(onMarked func(*model), a action) action {
	run := a.run
	a.run = func(m *model) {
		if len(m.list().marks) > 0 {
			onMarked(m)
		} else {
			run(m)
		}
	}
	a.takesMarks = true
	return a
}

// likeSelected lists the rows that show and have the verdict of the selected one, or the handoffs that have its state.
func (m *model) likeSelected() []string {
	var ids []string
	if m.view == handoffsView {
		for _, l := range m.handoffs.rows {
			if stateSpan(l) == stateSpan(m.handoffs.row()) {
				ids = append(ids, l.Path)
			}
		}
		return ids
	}
	selected := m.successors.row()
	for _, r := range m.successors.rows {
		sameKind := r.Interactive() == selected.Interactive() && r.PlanID == selected.PlanID
		if r.Verdict == selected.Verdict && sameKind {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

// dropLostMarks forgets the marks of rows and handoffs that no longer exist. One that is only hidden keeps its mark.
func (m *model) dropLostMarks() {
	if len(m.successors.marks) > 0 {
		exists := map[string]bool{}
		for _, r := range slices.Concat(m.snapshot.Rows, m.snapshot.Interactive) {
			exists[r.ID] = true
		}
		m.successors.marks = slices.DeleteFunc(m.successors.marks, func(id string) bool { return !exists[id] })
	}
	m.handoffs.marks = slices.DeleteFunc(m.handoffs.marks, func(path string) bool { return m.listing(path) == nil })
}

// listing is the handoff at a path, or nil.
func (m *model) listing(path string) *monitor.Listing {
	if m.snapshot.Handoffs == nil {
		return nil
	}
	list := m.snapshot.Handoffs.List
	if i := slices.IndexFunc(list, func(l monitor.Listing) bool { return l.Path == path }); i >= 0 {
		return &list[i]
	}
	return nil
}

// marksFooter counts the marks, and offers what can be done with them.
func (m *model) marksFooter(width int) line {
	l := m.list()
	count := fmt.Sprint(len(l.marks), " marked")
	shown := 0
	for _, id := range l.ids {
		if l.marked(id) {
			shown++
		}
	}
	if hidden := len(l.marks) - shown; hidden > 0 {
		count += fmt.Sprintf(", %d hidden", hidden)
	}
	offered := m.markedHints()
	leave := hint{"esc", "unmark"}
	if l.filter != "" {
		leave.label = "clear the filter"
	}
	offered = append(offered, hint{"m", "mark"}, hint{"M", "mark all like it"}, leave)
	label := line{{count, attention}, spaces(3)}
	return append(label, hints(offered, 1, width-label.width())...)
}

// markedHints lists the keys that act on the marked items.
func (m *model) markedHints() []hint {
	var offered []hint
	for _, a := range m.actions() {
		if a.takesMarks {
			offered = append(offered, hint{a.keys[0], a.label})
		}
	}
	return offered
}

// marksReminder is for a zoomed pane, where the marks are out of sight and a key would seem to act on the row that
// shows. It is nil while nothing is marked.
func (m *model) marksReminder() line {
	marks := len(m.list().marks)
	if marks == 0 {
		return nil
	}
	reminder := styled(fmt.Sprint(marks, " marked for"), attention)
	for _, h := range m.markedHints() {
		reminder = append(reminder, span{" " + h.key, attention})
	}
	return append(reminder, spaces(3))
}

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
