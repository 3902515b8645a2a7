package tui

func logActions() []action {
	return []action{
		{
			keys: []string{"enter"}, label: "open", help: "open the entry, or close it",
			suggest: logHasEntries,
			run:     (*model).toggleEntry,
		},
		{
			keys: []string{"esc"}, label: "back", help: "leave a subagent's log",
			unless: unlessInSubagent,
			run:    (*model).leaveSubagent,
		},
		{
			keys: []string{"e"}, label: "failure", help: "the next failure",
			unless: unlessLogHasEntries,
			run:    func(m *model) { m.log().toFailure(1) },
		},
		{
			keys: []string{"E"}, help: "the failure before",
			unless: unlessLogHasEntries,
			run:    func(m *model) { m.log().toFailure(-1) },
		},
		{keys: []string{"A"}, label: "answer", help: "the last answer", run: func(m *model) { m.log().toLastAnswer() }},
		{keys: []string{"/"}, label: "find", help: "search, in closed entries too", run: (*model).openPrompt},
		{
			keys: []string{"t"}, label: "calls", help: "hide the tool calls, or show them",
			run: func(m *model) { m.hideCalls = !m.hideCalls },
		},
	}
}

// toggleEntry takes its key in an empty log too, where it would otherwise attach.
func (m *model) toggleEntry() {
	if why := unlessLogHasEntries(m); why != "" {
		m.flash(why, warning)
		return
	}
	m.log().toggle()
}

func logHasEntries(m *model) bool { return len(m.log().entries) > 0 }

func unlessLogHasEntries(m *model) string { return unless(logHasEntries(m), "the log is empty") }

func unlessInSubagent(m *model) string {
	return unless(m.log().parent != nil, "this is not a subagent's log")
}
