package monitor

import (
	"context"

	"handoff-tui/internal/config"
)

// Options says which of the costly readings to make. The daemon, the registry, the ledger and the logs of live sessions
// are always read.
type Options struct {
	Branches   func(*Row) bool // is given rows that have no readings yet
	Remote     bool
	Screens    bool
	CrossCheck bool
	Handoffs   bool
}

// Everything is what it takes to judge every row.
func Everything() Options {
	return Options{Branches: func(*Row) bool { return true }, Remote: true, Screens: true, CrossCheck: true}
}

// Read reads the channels once, and waits for every reading that is wanted.
func Read(ctx context.Context, cfg config.Config, want Options) *Snapshot {
	o, run := newObserver(cfg, want, true), newRunner(ctx)
	defer o.save()
	s := o.pass(depthSweep, true)
	for {
		if o.dispatch(run, s); len(run.flying) == 0 {
			return s
		}
		d := run.settle(<-run.returned)
		// Judging costs a pass over every row, so it waits until no errand can be started without it.
		for o.dispatch(run, s); d == depthErrand && run.count[errandBranch] > 0; o.dispatch(run, s) {
			d = run.settle(<-run.returned)
		}
		s = o.pass(d, false)
	}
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
