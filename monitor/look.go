package monitor

import (
	"context"

	"handoff-tui/internal/config"
)

// Want says which of the costly readings to make. The daemon, the registry, the ledger and the logs of live sessions
// are always read.
type Want struct {
	Branches func(*Row) bool // is given rows that have no readings yet
	Remote   bool
	Screens  bool
	Referee  bool
	Handoffs bool
}

// Everything is what it takes to judge every row.
func Everything() Want {
	return Want{Branches: func(*Row) bool { return true }, Remote: true, Screens: true, Referee: true}
}

// Look reads the channels once, and waits for every reading that is wanted.
func Look(ctx context.Context, cfg config.Config, want Want) *Snapshot {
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

// LookAt finds one row by id or name, and reads its branch. The snapshot lacks the branches of the other rows, but for
// those of its plan.
func LookAt(ctx context.Context, cfg config.Config, query string) (*Row, *Snapshot, error) {
	s := Look(ctx, cfg, Want{})
	row, err := s.Find(query)
	if err != nil || !row.Site.Own {
		return row, s, err
	}
	s = Look(ctx, cfg, Want{Branches: func(r *Row) bool { return r.ID == row.ID || r.Under == row.ID }})
	row, err = s.Find(row.ID)
	return row, s, err
}
