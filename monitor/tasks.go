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
	branchTask   task.Kind = "branch"
	screenTask   task.Kind = "screen"
	searchTask   task.Kind = "search"
	taskKinds              = 7
)

func newRunner(ctx context.Context) *task.Runner { return task.NewRunner(git.Offline(ctx), taskKinds) }

// applyResults applies a task's result, with any others that are waiting, and says how deep the next pass must read.
func applyResults(run *task.Runner, first task.Result) depth {
	if slices.Contains(run.Apply(first), registryTask) {
		return depthEvent
	}
	return depthTask
}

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
	for _, urgent := range []bool{true, false} {
		for _, t := range o.rows {
			if (t.row.Live() || t.row.ID == o.focus) == urgent {
				o.startRowTasks(run, t)
			}
		}
	}
	// One request is for all branches, so it waits until they have been read.
	if o.options.Pulls != branch.AskNever && !run.Running(branchTask) && !o.unjudged {
		for common, repo := range o.repos {
			run.Start(pullsTask, common, func() task.Task { return repo.PullsTask(s.At, o.options.Pulls, o.oneShot) })
		}
	}
	if o.options.Handoffs != nil {
		run.Start(searchTask, "", func() task.Task { return o.search.Task(s.checkouts, s.At) })
	}
}

func (o *observer) startRowTasks(run *task.Runner, t *tracked) {
	r := t.row
	if t.branch != nil {
		run.Start(branchTask, r.ID, func() task.Task { return t.branch.Task(r.Subject(), o.repo(r), o.planOf(r), o.oneShot) })
	}
	if o.options.Screens && r.Log != nil && r.Phase == agent.Working && r.Daemon == daemon.Up {
		run.Start(screenTask, r.ID, func() task.Task {
			return t.log.ScreenTask(o.cfg, r.quietFor(&o.circumstances), o.circumstances.Now, o.oneShot)
		})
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
