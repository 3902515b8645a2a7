package monitor

import (
	"context"
	"slices"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/git"
	"handoff-tui/internal/task"
	"handoff-tui/monitor/branch"
	"handoff-tui/monitor/daemon"
)

// The kinds of task.
const (
	registryTask task.Kind = "registry"
	refsTask     task.Kind = "refs"
	remoteTask   task.Kind = "remote"
	pullsTask    task.Kind = "pulls"
	surveyTask   task.Kind = "survey"
	branchTask   task.Kind = "branch"
	screenTask   task.Kind = "screen"
	searchTask   task.Kind = "search"
	taskKinds              = 8
)

func newRunner(ctx context.Context) *task.Runner { return task.NewRunner(git.Offline(ctx), taskKinds) }

// apply applies a task's result, with any others that are waiting, and says how deep the next pass must read. If they
// were only surveys and readings of branches, it starts those that follow, and reports whether more are queued.
func (o *observer) apply(run *task.Runner, first task.Result) (d depth, backlog bool) {
	kinds := run.Apply(first)
	o.unjudged = true
	switch {
	case slices.Contains(kinds, registryTask):
		return depthEvent, false
	case slices.ContainsFunc(kinds, func(kind task.Kind) bool { return kind != branchTask && kind != surveyTask }):
		return depthTask, false
	case slices.Contains(kinds, surveyTask):
		o.startRowTasks(run)
	default:
		o.startQueued(run)
	}
	return depthTask, len(o.queued) > 0
}

func readsBranches(run *task.Runner) bool { return run.Running(branchTask) || run.Running(surveyTask) }

// startTasks starts every task that is due and finds room, for the most urgent rows first.
func (o *observer) startTasks(run *task.Runner, s *Snapshot) {
	for _, a := range o.agents {
		if a.reading.State != daemon.Frozen { // every call to the agent's program would wait for it
			slow := agent.SlowOptions{Now: s.At, CrossCheck: o.options.CrossCheck, OneShot: o.oneShot}
			run.Start(registryTask, a.reading.Agent, func() task.Task { return a.registry.SlowRead(slow) })
		}
	}
	for common, repo := range o.repos {
		run.Start(refsTask, common, func() task.Task { return repo.RefsTask(func() { o.locator.ForgetWorktrees(common) }) })
		if o.options.Remote {
			run.Start(remoteTask, common, func() task.Task { return repo.RemoteTask(s.At, o.oneShot) })
		}
	}
	o.startRowTasks(run)
	// One request is for all branches, so it waits until they have been read.
	if o.options.Pulls != branch.AskNever && !readsBranches(run) && !o.unjudged {
		for common, repo := range o.repos {
			run.Start(pullsTask, common, func() task.Task { return repo.PullsTask(s.At, o.options.Pulls, o.oneShot) })
		}
	}
	if o.options.Handoffs != nil {
		run.Start(searchTask, "", func() task.Task { return o.search.Task(s.checkouts, s.At) })
	}
}

// startRowTasks reads the screens and the branches that are due. Live rows come first, and so does the one on
// screen while it has a worktree.
func (o *observer) startRowTasks(run *task.Runner) {
	var urgent, others []*tracked
	for i := range o.drafts { // in this order they lie in memory, and their commits often in git's packs
		t := o.rows[o.drafts[i].ID]
		r := t.row
		if o.options.Screens && r.Log != nil && r.Phase == agent.Working && r.Daemon == daemon.Up {
			run.Start(screenTask, r.ID, func() task.Task {
				return t.log.ScreenTask(o.cfg, r.quietFor(&o.circumstances), o.circumstances.Now, o.oneShot)
			})
		}
		inspected := r.ID == o.focus && !r.Workspace.Gone
		switch {
		case t.branch == nil || !t.branch.Due(r.Record, o.repo(r), o.oneShot):
		case !o.oneShot && (r.Live() || inspected):
			urgent = append(urgent, t)
		default:
			others = append(others, t)
		}
	}
	o.queued = append(o.survey(run, "urgent ", urgent), o.survey(run, "", others)...)
	o.startQueued(run)
}

// survey compares the branches of each repository at once, and gives the rows that need not wait for that. Rows
// of one class do not wait for those of another.
func (o *observer) survey(run *task.Runner, class string, due []*tracked) (ready []*tracked) {
	questions, asking := map[string][]branch.Question{}, map[string]*tracked{}
	for _, t := range due {
		r := t.row
		common := r.Workspace.Checkout.Common
		if run.InFlight(surveyTask, class+common) {
			continue
		}
		if q, open := o.repo(r).Question(r.Subject()); open && r.PlanID == "" && !run.InFlight(branchTask, r.ID) {
			questions[common], asking[common] = append(questions[common], q), t
		} else {
			ready = append(ready, t)
		}
	}
	for common, some := range questions {
		if len(some) == 1 {
			ready = append(ready, asking[common])
			continue
		}
		run.Start(surveyTask, class+common, func() task.Task { return o.repos[common].SurveyTask(some) })
	}
	return ready
}

func (o *observer) startQueued(run *task.Runner) {
	for ; len(o.queued) > 0 && run.HasRoom(branchTask); o.queued = o.queued[1:] {
		t := o.queued[0]
		r := t.row
		run.Start(branchTask, r.ID, func() task.Task { return t.branch.Task(r.Subject(), o.repo(r), o.planOf(r), o.oneShot) })
	}
}

// planOf is the plan that an agent belongs to, or nil.
func (o *observer) planOf(r *Row) *branch.Subject {
	if plan := o.rows[r.PlanID]; plan != nil {
		return new(plan.row.Subject())
	}
	return nil
}

// checkouts yields the checkout of each row, and whether the row is live.
func (s *Snapshot) checkouts(yield func(git.Checkout, bool) bool) {
	for r := range s.everyRow {
		if !yield(r.Workspace.Checkout, r.Live()) {
			return
		}
	}
}
