package tui

import (
	"context"
	"errors"
	"slices"

	"handoff-tui/internal/text"
	"handoff-tui/monitor"
	"handoff-tui/monitor/progress"
	"handoff-tui/relay"
	"handoff-tui/relay/plan"
)

func successorActions() []action {
	return []action{
		{
			keys: []string{"enter"}, label: "attach", help: "attach; ctrl+z comes back", changes: true,
			unless: cannot(monitor.Attach),
			run:    (*model).attach,
		},
		{
			keys: []string{"r"}, label: "reply", help: "reply, or answer a prompt", changes: true,
			unless:  cannot(monitor.Reply),
			suggest: anyOf(blocksItsPlan, verdictIs(monitor.NeedsYou, monitor.Stalled, monitor.Idle, monitor.Working)),
			run:     (*model).openReply,
		},
		orMarked((*model).landMarked, action{
			keys:    []string{"L"},
			label:   "land",
			help:    "land its branch",
			changes: true,
			unless:  cannot(monitor.Land),
			suggest: func(m *model) bool { return suggestsLanding(m.successors.row()) },
			run:     (*model).openLand,
		}),
		{
			keys: []string{"f"}, label: "fix", help: "hand back what blocks it", changes: true,
			unless:  cannot(monitor.Fix),
			suggest: func(m *model) bool { return suggestsFix(m.successors.row()) },
			run:     (*model).fix,
		},
		{
			keys:    []string{"c"},
			label:   "continue",
			help:    "continue a dead session or a plan",
			changes: true,
			unless:  cannot(monitor.Continue),
			suggest: anyOf(isHaltedPlan, limitHasLifted, verdictIs(monitor.Dead, monitor.Stopped)),
			run:     (*model).continueRow,
		},
		{keys: []string{"C"}, help: "continue all dead or limited", changes: true, run: (*model).continueAll},
		{
			keys: []string{"H"}, label: "hand off", help: "hand it off now", changes: true,
			unless:  cannot(monitor.HandOff),
			suggest: wantsHop,
			run:     (*model).openHop,
		},
		{
			keys: []string{"a"}, label: "amend", help: "amend and relaunch it", changes: true,
			unless:  cannot(monitor.Relaunch),
			suggest: anyOf(blocksItsPlan, verdictIs(monitor.Stalled, monitor.Dead, monitor.Failed)),
			run:     (*model).amend,
		},
		orMarked((*model).stopMarked, action{
			keys: []string{"s"}, label: "stop", help: "stop it", changes: true,
			unless:  cannot(monitor.Stop),
			suggest: verdictIs(monitor.Stalled, monitor.Working, monitor.Paused),
			run:     (*model).confirmStop,
		}),
		orMarked((*model).cleanupMarked, action{
			keys: []string{"x"}, label: "clean up", help: "remove its worktree and row", changes: true,
			unless:  cannot(monitor.Cleanup),
			suggest: verdictIs(monitor.Landed, monitor.Done, monitor.Stopped, monitor.Failed, monitor.Idle),
			run:     (*model).openCleanup,
		}),
	}
}

// cannot gives the reason, if there is one, why an action does not suit the selected row.
func cannot(a monitor.Action) func(*model) string {
	return func(m *model) string {
		if why := m.successors.row().Can(a); why != nil {
			return why.Cause
		}
		return ""
	}
}

func anyOf(conditions ...func(*model) bool) func(*model) bool {
	return func(m *model) bool {
		return slices.ContainsFunc(conditions, func(holds func(*model) bool) bool { return holds(m) })
	}
}

// suggestsLanding leaves out a row with uncommitted files, whose landing would be refused.
func suggestsLanding(r *monitor.Row) bool {
	offersWork := r.Verdict == monitor.Ready || r.Verdict == monitor.Blocked || r.OutOfStep()
	return offersWork && !r.HasUncommitted()
}

func limitHasLifted(m *model) bool { return m.successors.row().Cause == monitor.CauseLimit }

func verdictIs(verdicts ...monitor.Verdict) func(*model) bool {
	return func(m *model) bool { return slices.Contains(verdicts, m.successors.row().Verdict) }
}

func isHaltedPlan(m *model) bool {
	r := m.successors.row()
	return r.Plan != nil && r.Plan.Stage == progress.Halted
}

func blocksItsPlan(m *model) bool { return planBlocker(m.snapshot, m.successors.row()) != "" }

// planBlocker says why an agent holds up its plan, or "".
func planBlocker(s *monitor.Snapshot, r *monitor.Row) string {
	if r.PlanID == "" {
		return ""
	}
	planRow := s.Row(r.PlanID)
	if planRow == nil || planRow.Plan == nil {
		return ""
	}
	for _, member := range planRow.Plan.Members {
		if member.Is(r.ID) && member.Phase == progress.Blocked {
			return member.Why
		}
	}
	return ""
}

// identify tells a row from others of its name.
func identify(r *monitor.Row) string { return r.ID + " " + r.Place() }

func (m *model) attach() {
	id := m.successors.selected
	m.inForeground(
		func() error { return m.client.Attach(m.ctx, id) },
		func(err error) { m.report("", err) },
	)
}

func (m *model) confirmStop() {
	r := m.successors.row()
	stop := func(ctx context.Context) (string, error) { return "stopped " + r.Name, m.client.Stop(ctx, r.ID) }
	m.open(&confirmation{
		title: "Stop " + r.Name + "?",
		verb:  "stop",
		text:  identify(r) + "\n\nIts conversation, its commits and its files stay, and c continues it.",
		yes:   func() { m.finishWith(r, "stopping "+r.Name, stop) },
	})
}

func (m *model) continueRow() {
	r := m.successors.row()
	if r.Plan != nil {
		m.drivePlan(r.ID)
		return
	}
	m.startAction("continuing "+r.Name, func(ctx context.Context) (string, error) {
		return "continued " + r.Name, m.client.Continue(ctx, r.ID)
	})
}

func (m *model) continueAll() {
	m.startAction("continuing the sessions", func(ctx context.Context) (string, error) {
		ids, err := m.client.ContinueAll(ctx)
		return "continued " + text.Count(len(ids), "session"), err
	})
}

func (m *model) amend() {
	r := m.successors.row()
	prepare := func(ctx context.Context) (amendment, error) { return m.client.PrepareRelaunch(ctx, r.ID) }
	startTask(m, "preparing to amend "+r.Name, prepare, func(a amendment, err error) {
		if err != nil {
			m.fail(err)
			return
		}
		m.edit(a.path, func() { m.relaunch(a) })
	})
}

func (m *model) relaunch(edited amendment) {
	r := edited.Row
	m.flash("relaunching "+r.Name+"…", muted)
	run := func(ctx context.Context) (relay.Started, error) { return m.client.Relaunch(ctx, edited) }
	startTask(m, "relaunching "+r.Name, run, func(started relay.Started, err error) {
		if errors.Is(err, relay.ErrUnchanged) {
			m.flash("not relaunched: "+err.Error()+", at the end of the text", warning)
			return
		}
		if err == nil && r.PlanID != "" {
			m.drivePlan(r.PlanID)
		}
		m.reportLaunch(r.Name, started, err)
	})
}

func (m *model) reportLaunch(name string, started relay.Started, err error) {
	if err == nil {
		m.selectRow(started.ID)
	}
	m.report(withNotes("launched "+name+" as "+started.ID, started.Notes), err)
}

// drivePlan has the supervisor run a plan, unless a command already does.
func (m *model) drivePlan(id string) {
	drive := func(ctx context.Context) (driven bool, err error) {
		err = m.client.DrivePlan(ctx, id)
		if errors.Is(err, plan.ErrAttended) {
			return false, nil
		}
		return true, err
	}
	startTask(m, "running plan "+id, drive, func(driven bool, err error) {
		if driven {
			m.report("the plan is running", err)
		}
	})
}
