package tui

import (
	"cmp"
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"handoff-tui/internal/handoff"
	"handoff-tui/monitor"
	"handoff-tui/relay/plan"
)

// planDialog is a plan's dry run.
type planDialog struct {
	options  plan.Options
	agent    agentChoice
	fetcher  fetcher
	dryRun   *planDryRun
	progress launchProgress
}

func (m *model) openPlan(l *monitor.Listing) {
	d := &planDialog{options: plan.Options{File: l.Path, Dir: l.Root}, agent: agentChoice{picks: &agentPicks{}}}
	m.open(d)
	d.prepare(m)
}

func (d *planDialog) prepare(m *model) {
	options := d.options
	options.Agent = d.agent.picks.agent
	options.Model, options.PermissionMode = d.agent.model(), d.agent.mode()
	read := func(ctx context.Context) *planDryRun { return m.client.PreparePlan(ctx, options) }
	fetchValue(m, &d.fetcher, read, func(dryRun *planDryRun) {
		d.dryRun = dryRun
		namesModel := slices.ContainsFunc(dryRun.Plan.Assignments, func(a handoff.Assignment) bool { return a.Model != "" })
		if !dryRun.Resumes && d.agent.recall(m, dryRun.Record.Repo, namesModel) {
			d.prepare(m)
		}
	})
}

func (d *planDialog) canRun() bool { return !d.fetcher.inFlight() && len(d.dryRun.Refusals) == 0 }

func (d *planDialog) box(m *model, width int) box {
	if d.fetcher.inFlight() {
		return checkingBox("Plan")
	}
	b := box{title: "Plan: " + d.dryRun.Plan.Title}
	if d.progress.running() {
		return d.progress.box(b.title, width)
	}
	b.add(problemLines(d.dryRun.Refusals, d.dryRun.Warnings, width)...)
	b.add(setupLines(d.dryRun.setup, width)...)
	b.add(planLines(d.dryRun.Lines(), width)...)
	r := d.dryRun.Record
	mode := cmp.Or(r.PermissionMode, d.dryRun.Agent.Defaults.PermissionMode)
	b.foot = d.agent.foot(m, r.Backend, cmp.Or(r.Model, "each agent's own"), mode, width)
	if d.canRun() {
		b.addHint("enter", "approve and run")
	}
	b.hints = append(b.hints, hint{"e", "edit the plan"}, cancelHint)
	return b
}

// planLines draws a plan's dry run or report.
func planLines(report plan.Lines, width int) []line {
	styleOf := map[plan.LineKind]style{plan.Body: plain, plan.Heading: title, plan.Detail: muted}
	var lines []line
	for _, l := range report {
		lines = append(lines, paragraphs(l.Text, styleOf[l.Kind], width)...)
	}
	return lines
}

func (d *planDialog) key(m *model, key tea.KeyPressMsg) bool {
	switch k := key.String(); {
	case d.progress.running():
		return d.progress.key(k)
	case k == "e":
		m.edit(d.options.File, func() { d.prepare(m) })
	case k == "enter" && d.canRun():
		m.afterApproval(d.dryRun.setup, func() { d.run(m) })
	default:
		return d.dryRun != nil && d.agent.key(m, k, d.dryRun.Record.Backend, func() { d.prepare(m) })
	}
	return true
}

func (d *planDialog) run(m *model) {
	dryRun, picks := d.dryRun, *d.agent.picks
	output := d.progress.newOutput(m)
	start := func(ctx context.Context) (string, error) {
		if err := approveSetup(m.client, dryRun.setup); err != nil {
			return "", err
		}
		id, err := m.client.StartPlan(ctx, dryRun, output)
		if err == nil {
			picks.remember(ctx, m.client, dryRun.Record.Repo)
		}
		return id, err
	}
	d.progress.task = startTask(m, "starting the plan "+dryRun.Plan.Title, start, func(id string, err error) {
		err = d.progress.finish(err)
		if err == nil && m.isOpen(d) { // otherwise the user is at something else, which the next key is meant for
			m.selectRow(id)
		}
		m.close(d)
		if err == nil {
			m.drivePlan(id)
		}
		m.report("the plan is running", err)
	})
}
