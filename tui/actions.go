package tui

import (
	"cmp"
	"math"
	"slices"

	tea "charm.land/bubbletea/v2"

	"handoff-tui/monitor"
)

type scope int

const (
	anywhere scope = iota
	onSuccessor
	onHandoff
	onSearch // in a zoomed pane that has been searched
)

// action is one thing that a key does. This one table drives the keys, the footer, the help and the manual.
type action struct {
	keys    []string
	shown   string // how the help writes the keys, if not as the first
	label   string // in the footer; "" keeps it out
	help    string
	scope   scope
	changes bool                // it does not exist under --read-only
	unless  func(*model) string // why it is not available now
	suits   func(*model) bool   // whether it is likely enough for the footer
	run     func(*model) tea.Cmd
}

func (a action) why(m *model) string {
	switch {
	case a.scope != anywhere && m.list().selected == "":
		return "nothing is selected"
	case a.unless != nil:
		return a.unless(m)
	}
	return ""
}

func verdictIs(verdicts ...monitor.Verdict) func(*model) bool {
	return func(m *model) bool { return slices.Contains(verdicts, m.successors.row().Verdict) }
}

// suitsPlans widens a test to a plan that is blocked, or to the agent that blocks it.
func suitsPlans(own bool, suits func(*model) bool) func(*model) bool {
	return func(m *model) bool {
		r := m.successors.row()
		return suits(m) || own && r.Plan != nil && r.Plan.Stage == monitor.Halted || !own && blocks(m.snapshot, r) != ""
	}
}

// blocks is why an agent holds up its plan, or "".
func blocks(s *monitor.Snapshot, r *monitor.Row) string {
	if r.PlanID == "" {
		return ""
	}
	if plan := s.Row(r.PlanID); plan != nil && plan.Plan != nil {
		for _, member := range plan.Plan.Members {
			if member.Row == r && member.Phase == monitor.Blocked {
				return member.Why
			}
		}
	}
	return ""
}

func unlessRow(ok func(*monitor.Row) bool, why string) func(*model) string {
	return func(m *model) string {
		if r := m.successors.row(); !ok(r) {
			return r.Name + " " + why
		}
		return ""
	}
}

func do(change func(*model)) func(*model) tea.Cmd {
	return func(m *model) tea.Cmd {
		change(m)
		return nil
	}
}

func searching(m *model) bool { return m.zoomed && m.pane.query != "" }

func allActions() []action {
	needsSession := unlessRow(func(r *monitor.Row) bool { return r.Session != nil }, "has no session")
	return []action{
		{
			keys:  []string{"n"},
			label: "next match",
			help:  "the next match",
			scope: onSearch,
			run:   do(func(m *model) { m.pane.jump(1) }),
		},
		{
			keys:  []string{"N"},
			label: "previous",
			help:  "the match before",
			scope: onSearch,
			run:   do(func(m *model) { m.pane.jump(-1) }),
		},

		{
			keys:    []string{"enter"},
			label:   "attach",
			help:    "attach; ctrl+z comes back",
			scope:   onSuccessor,
			changes: true,
			unless:  needsSession,
			run:     (*model).attach,
		},
		{
			keys:    []string{"r"},
			label:   "reply",
			help:    "reply, or answer a prompt",
			scope:   onSuccessor,
			changes: true,
			unless:  needsSession,
			suits: suitsPlans(
				false,
				verdictIs(monitor.NeedsYou, monitor.Stalled, monitor.Idle, monitor.Working),
			),
			run: (*model).reply,
		},
		{
			keys:    []string{"L"},
			label:   "land",
			help:    "land its branch",
			scope:   onSuccessor,
			changes: true,
			unless: unlessRow(
				func(r *monitor.Row) bool { return r.Workspace.Own && r.PlanID == "" },
				"has no branch of its own to land",
			),
			suits: verdictIs(monitor.Ready),
			run:   (*model).land,
		},
		{
			keys:    []string{"c"},
			label:   "continue",
			help:    "continue a dead session or a plan",
			scope:   onSuccessor,
			changes: true,
			unless: unlessRow(
				func(r *monitor.Row) bool { return r.Plan != nil || r.Session != nil && !r.Live() },
				"is not dead",
			),
			suits: suitsPlans(true, verdictIs(monitor.Dead, monitor.Stopped)),
			run:   (*model).resume,
		},
		{
			keys:    []string{"C"},
			help:    "continue every dead session",
			scope:   onSuccessor,
			changes: true,
			run:     (*model).resumeAll,
		},
		{keys: []string{"a"}, label: "amend", help: "amend its handoff and relaunch", scope: onSuccessor, changes: true,
			suits: suitsPlans(false, verdictIs(monitor.Stalled, monitor.Dead, monitor.Failed)), run: (*model).amend},
		{keys: []string{"s"}, label: "stop", help: "stop it", scope: onSuccessor, changes: true, unless: needsSession,
			suits: verdictIs(monitor.Stalled, monitor.Working), run: (*model).stop},
		{
			keys:    []string{"x"},
			label:   "clean up",
			help:    "clean up its worktree, branch and row",
			scope:   onSuccessor,
			changes: true,
			unless:  unlessRow(func(r *monitor.Row) bool { return r.Verdict != monitor.Queued }, "has not started"),
			suits: verdictIs(
				monitor.Landed,
				monitor.Done,
				monitor.Stopped,
				monitor.Failed,
				monitor.Idle,
			),
			run: (*model).cleanup,
		},

		{
			keys:    []string{"enter"},
			label:   "dry run",
			help:    "show its dry run; enter again launches",
			scope:   onHandoff,
			changes: true,
			run:     func(m *model) tea.Cmd { return m.dryRun(m.handoffs.row()) },
		},
		{keys: []string{"e"}, label: "edit", help: "edit it in $EDITOR", scope: onHandoff, changes: true,
			run: func(m *model) tea.Cmd { return m.edit(m.handoffs.row().Path, nil) }},
		{
			keys:    []string{"t"},
			label:   "send",
			help:    "send it to a pane, session or file",
			scope:   onHandoff,
			changes: true,
			run:     (*model).pickTarget,
		},
		{
			keys:    []string{"x"},
			label:   "dismiss",
			help:    "dismiss it, or bring it back",
			scope:   onHandoff,
			changes: true,
			run:     (*model).dismiss,
		},

		{
			keys:    []string{"n"},
			label:   "launch",
			help:    "dry run of the newest waiting handoff",
			changes: true,
			unless: func(m *model) string {
				if m.handoffs.newest() == nil {
					return "no handoff is waiting: ask Claude Code for one, or run `handoff-tui new`"
				}
				return ""
			},
			suits: func(m *model) bool { return m.view == successorsView && !searching(m) && m.handoffs.waiting > 0 },
			run:   func(m *model) tea.Cmd { return m.dryRun(m.handoffs.newest()) },
		},
		{keys: []string{"u"}, help: "restore what was torn down", changes: true, run: (*model).restore},
		{
			keys:  []string{"v"},
			label: "show hidden",
			help:  "dismissed handoffs and earlier records",
			suits: func(m *model) bool { return m.view == handoffsView && m.handoffs.hidden > 0 },
			run:   do(func(m *model) { m.handoffs.all, m.view = !m.handoffs.all, handoffsView; m.relist() }),
		},
		{keys: []string{"1"}, help: "Successors", run: do(func(m *model) { m.view, m.zoomed = successorsView, false })},
		{keys: []string{"2"}, help: "Handoffs", run: do(func(m *model) { m.view, m.zoomed = handoffsView, false })},
		{keys: []string{"j", "down"}, shown: "j ↓", help: "down", run: step(1)},
		{keys: []string{"k", "up"}, shown: "k ↑", help: "up", run: step(-1)},
		{keys: []string{"g", "home"}, help: "to the top", run: step(-math.MaxInt32)},
		{keys: []string{"G", "end"}, help: "to the end", run: step(math.MaxInt32)},
		{
			keys: []string{"pgdown", "ctrl+d", "space"},
			help: "scroll the pane down",
			run:  do(func(m *model) { m.pane.scroll(max(m.pane.height-2, 1)) }),
		},
		{
			keys: []string{"pgup", "ctrl+u"},
			help: "scroll the pane up",
			run:  do(func(m *model) { m.pane.scroll(-max(m.pane.height-2, 1)) }),
		},
		{
			keys:  []string{"tab", "right", "l"},
			shown: "tab →",
			label: "pane",
			help:  "next pane",
			scope: onSuccessor,
			run:   turn(1),
		},
		{
			keys:  []string{"shift+tab", "left", "h"},
			shown: "←",
			help:  "previous pane",
			scope: onSuccessor,
			run:   turn(len(tabNames) - 1),
		},
		{
			keys:  []string{"z"},
			label: "zoom",
			help:  "zoom the pane",
			suits: func(m *model) bool { return m.list().selected != "" },
			run:   do(func(m *model) { m.zoomed = !m.zoomed && m.list().selected != ""; m.pane.search("") }),
		},
		{keys: []string{"/"}, label: "find", help: "filter the rows; search a zoomed pane", run: do((*model).openPrompt)},
		{keys: []string{"."}, help: "this repository only", run: do(func(m *model) { m.onlyHere = !m.onlyHere; m.relist() })},
		{keys: []string{"y"}, help: "copy the id or the path", run: (*model).copy},
		{keys: []string{"esc"}, help: "leave a search, the zoom or a filter", run: do((*model).back)},
		{keys: []string{"?"}, label: "help", help: "this help", run: func(m *model) tea.Cmd { return m.open(help{}) }},
		{keys: []string{"q"}, label: "quit", help: "quit; the sessions go on", run: (*model).quit},
	}
}

// actions lists those that exist in the current view.
func (m *model) actions() []action {
	other := onHandoff
	if m.view == handoffsView {
		other = onSuccessor
	}
	return slices.DeleteFunc(allActions(), func(a action) bool {
		return a.scope == other || a.scope == onSearch && !searching(m) || a.changes && m.cfg.ReadOnly
	})
}

// dispatch runs the first available action of a key, or says why the last one is not.
func (m *model) dispatch(key string) tea.Cmd {
	why := ""
	for _, a := range m.actions() {
		if slices.Contains(a.keys, key) {
			if why = a.why(m); why == "" {
				return a.run(m)
			}
		}
	}
	if m.cfg.ReadOnly &&
		slices.ContainsFunc(allActions(), func(a action) bool { return a.changes && slices.Contains(a.keys, key) }) {
		why = "this dashboard is read-only"
	}
	if why == "" {
		return nil
	}
	return m.flash(why, warning)
}

func (a action) keyName() string { return cmp.Or(a.shown, a.keys[0]) }

func step(by int) func(*model) tea.Cmd {
	return do(func(m *model) {
		if m.zoomed {
			m.pane.scroll(by)
		} else {
			m.list().move(by)
		}
	})
}

func turn(by int) func(*model) tea.Cmd {
	return do(func(m *model) { m.pane.tab = (m.pane.tab + tab(by)) % tab(len(tabNames)) })
}

func (m *model) openPrompt() {
	if m.prompt = newInput(m.list().filter); m.zoomed {
		m.prompt.set("")
	}
}

func (m *model) back() {
	switch {
	case searching(m):
		m.pane.search("")
	case m.zoomed:
		m.zoomed = false
	default:
		m.list().filter = ""
		m.relist()
	}
}

func (m *model) copy() tea.Cmd {
	selected := m.list().selected
	if selected == "" {
		return m.flash("nothing is selected", warning)
	}
	m.flash("✓ copied "+selected, good)
	return tea.SetClipboard(selected)
}

func (m *model) quit() tea.Cmd {
	if m.running == 0 {
		return tea.Quit
	}
	return m.open(&confirmation{
		title: "Quit?",
		verb:  "quit",
		yes:   func(*model) tea.Cmd { return tea.Quit },
		text:  "This dashboard is running a plan. Its agents go on, but no further one starts until you continue the plan with c.",
	})
}
