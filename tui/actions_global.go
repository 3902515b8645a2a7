package tui

import "context"

func globalActions() []action {
	return []action{
		{
			keys: []string{"n"}, label: "launch", help: "dry run of the newest waiting handoff", changes: true,
			unless:  unlessHandoffWaits,
			suggest: func(m *model) bool { return m.view == successorsView && !m.searching() && m.handoffs.waiting > 0 },
			run:     func(m *model) { m.openDryRun(m.handoffs.newest()) },
		},
		{
			keys: []string{"i"}, label: "new task", help: "type a task, and launch it", changes: true,
			suggest: func(m *model) bool { return !m.zoomed },
			run:     (*model).openTask,
		},
		{keys: []string{"u"}, help: "restore what was torn down", changes: true, run: (*model).openRestore},
		{
			keys: []string{"v"}, label: "show hidden", help: "dismissed handoffs and earlier records",
			suggest: func(m *model) bool { return m.view == handoffsView && m.handoffs.hidden > 0 },
			run:     (*model).toggleHidden,
		},
		{keys: []string{"1"}, help: "Successors", run: func(m *model) { m.setView(successorsView) }},
		{keys: []string{"2"}, help: "Handoffs", run: func(m *model) { m.setView(handoffsView) }},
		{keys: []string{"3"}, help: "Activity", run: func(m *model) { m.setView(activityView) }},
	}
}

func windowActions() []action {
	return []action{
		{
			keys: []string{"z"}, label: "zoom", help: "zoom the pane",
			suggest: func(m *model) bool { return m.list().selected != "" },
			run:     (*model).toggleZoom,
		},
		{keys: []string{"/"}, label: "find", help: "filter the rows; search a zoomed pane", run: (*model).openPrompt},
		{keys: []string{"."}, help: "this repository only", run: (*model).toggleOnlyHere},
		{keys: []string{"y"}, help: "copy the id or the path", run: (*model).copySelected},
		{keys: []string{"esc"}, help: "leave a search, the zoom or a filter; unmark", run: (*model).back},
		{keys: []string{"?"}, label: "help", help: "this help", run: func(m *model) { m.open(helpDialog{}) }},
		{keys: []string{"q"}, label: "quit", help: "quit; the sessions go on", run: (*model).quit},
	}
}

func unlessHandoffWaits(m *model) string {
	return unless(m.handoffs.newest() != nil, "no handoff is waiting: ask your agent for one, or run `handoff-tui new`")
}

func (m *model) toggleHidden() {
	m.handoffs.all = !m.handoffs.all
	m.view = handoffsView
	m.fillTables()
}

func (m *model) toggleZoom() {
	m.zoomed = !m.zoomed && m.list().selected != ""
	m.pane.search("")
}

func (m *model) toggleOnlyHere() {
	m.onlyHere = !m.onlyHere
	m.fillTables()
}

func (m *model) copySelected() {
	selected := m.list().selected
	if e := m.activity.row(); m.view == activityView && e != nil {
		selected = e.ID
	}
	if selected == "" {
		m.flash("nothing is selected", warning)
		return
	}
	m.copy(selected, selected)
}

// copy puts a text on the clipboard, and calls it by a name.
func (m *model) copy(name, text string) {
	m.startAction("copying "+name, func(ctx context.Context) (string, error) {
		note, err := m.client.Copy(ctx, text)
		if note != "" {
			return name + " " + note, err
		}
		return "copied " + name, err
	})
}

func (m *model) back() {
	switch {
	case m.searching():
		m.pane.search("")
	case m.zoomed:
		m.zoomed = false
	case m.list().filter == "":
		m.list().marks = nil
	default:
		m.list().filter = ""
		m.fillTables()
	}
}
