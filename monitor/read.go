package monitor

import (
	"context"

	"handoff-tui/internal/config"
)

// Options say which of the costly readings to make. The daemon, the registry, the ledger and the logs of live sessions
// are always read.
type Options struct {
	Branches   func(*Row) bool // is given rows that have no readings yet
	Remote     bool
	Screens    bool
	CrossCheck bool       // of a registry's quick reading against its slow one
	Handoffs   ListerFunc // nil does not search for handoffs
}

// Everything is what it takes to judge every row.
func Everything() Options {
	return Options{Branches: func(*Row) bool { return true }, Remote: true, Screens: true, CrossCheck: true}
}

// Read reads the channels once, and waits for every reading that is wanted.
func Read(ctx context.Context, cfg config.Config, options Options) *Snapshot {
	o, run := newObserver(cfg, options, true), newRunner(ctx)
	defer o.save()
	s := o.pass(depthSweep, true)
	for o.startTasks(run, s); !run.Idle(); o.startTasks(run, s) {
		d := applyResults(run, <-run.Results())
		// Judging costs a pass over every row, so it waits until no task can be started without it.
		for o.startTasks(run, s); d == depthTask && run.Running(branchTask); o.startTasks(run, s) {
			d = applyResults(run, <-run.Results())
		}
		s = o.pass(d, false)
	}
	return s
}

// ReadRow finds one row by id or name, and reads its branch. The snapshot lacks the branches of the other rows, but for
// those of its plan.
func ReadRow(ctx context.Context, cfg config.Config, query string) (*Row, *Snapshot, error) {
	s := Read(ctx, cfg, Options{})
	row, err := s.Find(query)
	if err != nil || !row.Workspace.Own {
		return row, s, err
	}
	s = Read(ctx, cfg, Options{Branches: func(r *Row) bool { return r.ID == row.ID || r.PlanID == row.ID }})
	row, err = s.Find(row.ID)
	return row, s, err
}
