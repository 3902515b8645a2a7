package tui

import (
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
	return unless(m.list().selected != "", "nothing is selected")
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
