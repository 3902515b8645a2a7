package tui

import (
	"cmp"
	"slices"
)

// scope says where an action exists.
type scope int

const (
	anywhere scope = iota
	onSuccessor
	onHandoff
	onEntry
	onSearch // in a zoomed pane that has been searched
	onReview // in the zoomed Changes pane
	onLog    // in the zoomed Log pane
)

// scopeNames are for the help and the manual.
var scopeNames = []string{
	anywhere:    "anywhere",
	onSuccessor: "a successor",
	onHandoff:   "a handoff",
	onEntry:     "the activity",
	onSearch:    "a search",
	onReview:    "a zoomed diff",
	onLog:       "a zoomed log",
}

// action is one thing that a key does. The table of actions drives the keys, the footer, the help and the manual.
type action struct {
	keys    []string
	shown   string // how the help writes the keys, if not as the first
	label   string // in the footer; "" keeps it out
	help    string
	scope   scope
	changes bool                // it does not exist under --read-only
	unless  func(*model) string // why it is not available now
	suggest func(*model) bool   // whether the footer offers it now; nil for always
	run     func(*model)

	takesMarks bool // it acts on the marked items while there are any
}

// allActions is the table. Of two actions with one key, the first that is available runs.
func allActions() []action {
	return slices.Concat(
		inScope(onSearch, searchActions()),
		inScope(onLog, logActions()),
		inScope(onReview, reviewActions()),
		inScope(onSuccessor, successorActions()),
		inScope(onSuccessor, workActions()),
		inScope(onSuccessor, foldActions()),
		inScope(onHandoff, handoffActions()),
		inScope(onEntry, activityActions()),
		inScope(anywhere, globalActions()),
		inScope(anywhere, markActions()),
		inScope(anywhere, movementActions()),
		inScope(onSuccessor, tabActions()),
		inScope(anywhere, windowActions()),
	)
}

func inScope(s scope, actions []action) []action {
	for i := range actions {
		actions[i].scope = s
	}
	return actions
}

// unless gives a reason if a condition does not hold.
func unless(holds bool, reason string) string {
	if holds {
		return ""
	}
	return reason
}

func (a action) keyName() string { return cmp.Or(a.shown, a.keys[0]) }

func (a action) actsOnMarks(m *model) bool { return a.takesMarks && len(m.list().marks) > 0 }

// unavailable says why the action cannot run now, or "".
func (a action) unavailable(m *model) string {
	switch {
	case a.actsOnMarks(m):
		return ""
	case a.scope != anywhere && m.list().selected == "":
		return "nothing is selected"
	case a.unless != nil:
		return a.unless(m)
	}
	return ""
}

func (a action) inFooter(m *model) bool {
	if a.label == "" || a.unavailable(m) != "" {
		return false
	}
	return a.suggest == nil || a.actsOnMarks(m) || a.suggest(m)
}

// actions lists those that exist in the current view.
func (m *model) actions() []action {
	return slices.DeleteFunc(allActions(), func(a action) bool { return !m.isIn(a.scope) || m.forbids(a) })
}

func (m *model) isIn(s scope) bool {
	switch s {
	case onSuccessor:
		return m.view == successorsView
	case onHandoff:
		return m.view == handoffsView
	case onEntry:
		return m.view == activityView
	case onSearch:
		return m.searching()
	case onLog:
		return m.zoomed && m.log() != nil
	case onReview:
		return m.reviewing()
	}
	return true
}

func (m *model) forbids(a action) bool { return a.changes && m.cfg.ReadOnly }

// dispatch runs the first available action of a key, or says why the last one is not available.
func (m *model) dispatch(key string) {
	why := ""
	for _, a := range m.actions() {
		if !slices.Contains(a.keys, key) {
			continue
		}
		why = a.unavailable(m)
		if why == "" {
			a.run(m)
			return
		}
	}
	if slices.ContainsFunc(allActions(), func(a action) bool { return m.forbids(a) && slices.Contains(a.keys, key) }) {
		why = "this dashboard is read-only"
	}
	if why != "" {
		m.flash(why, warning)
	}
}
