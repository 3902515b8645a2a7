package monitor

import (
	"context"
	"sync"

	"handoff-tui/internal/config"
	"handoff-tui/internal/task"
	"handoff-tui/monitor/branch"
)

// Options say which of the costly readings to make. The daemon, the registry, the ledger and the logs of live sessions
// are always read.
type Options struct {
	Branches   func(*Row) bool // is given rows that have no branch or verdict yet
	Remote     bool
	Pulls      branch.Asking
	Screens    bool
	CrossCheck bool       // of a registry's quick reading against its slow one
	Activity   bool       // counts the entries of the activity log
	Supervised bool       // judges as if a supervisor ran, since the caller is one or is about to start one
	Handoffs   ListerFunc // nil does not search for handoffs
}

// Everything is what it takes to judge every row.
func Everything() Options {
	return Options{
		Branches:   func(*Row) bool { return true },
		Remote:     true,
		Pulls:      branch.AskWhenDue,
		Screens:    true,
		CrossCheck: true,
	}
}

// Read reads the channels once, and waits for every reading that is wanted.
func Read(ctx context.Context, cfg config.Config, options Options) *Snapshot {
	return newObserver(cfg, options, true).readOnce(ctx)
}

func (o *observer) readOnce(ctx context.Context) *Snapshot {
	run := newRunner(ctx)
	defer o.save()
	s := o.pass(depthSweep, true)
	for o.startTasks(run, s); !run.Idle(); o.startTasks(run, s) {
		// Judging costs a pass over every row, so it waits until no task can be started without it.
		d := o.applyAndStart(run, s)
		for d == depthTask && readsBranches(run) {
			d = o.applyAndStart(run, s)
		}
		s = o.pass(d, false)
	}
	return s
}

func (o *observer) applyAndStart(run *task.Runner, s *Snapshot) depth {
	d, backlog := o.apply(run, <-run.Results())
	if !backlog {
		o.startTasks(run, s)
	}
	return d
}

// ReadRow finds one row by id or name, and reads its branch. The snapshot lacks the branches of the other rows, but for
// those of its plan.
func ReadRow(ctx context.Context, cfg config.Config, query string) (*Row, *Snapshot, error) {
	return (&RowReader{Config: cfg}).Read(ctx, query)
}

// RowReader is ReadRow for an action that reads again and again. Each reading is as fresh as a first one, but of the
// sessions and the records only those that have changed are decoded again.
type RowReader struct {
	Config config.Config

	mu   sync.Mutex
	last *observer
}

// Read may be called from any goroutine.
func (r *RowReader) Read(ctx context.Context, query string) (*Row, *Snapshot, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.read(ctx, query)
	row, err := s.Find(query)
	if err != nil || row.ID == query || !row.Workspace.Own {
		return row, s, err
	}
	s = r.read(ctx, row.ID)
	row, err = s.Find(row.ID)
	return row, s, err
}

func (r *RowReader) read(ctx context.Context, id string) *Snapshot {
	ofRow := func(row *Row) bool { return id != "" && (row.ID == id || row.PlanID == id) }
	o := newObserver(r.Config, Options{Branches: ofRow}, true)
	if r.last != nil && !r.last.last.Registry.Fallback { // an answer of the CLI has no stamp to tell its age by
		o.ledger = r.last.ledger
		for i, a := range r.last.agents {
			o.agents[i].registry = a.registry
		}
	}
	r.last = o
	return o.readOnce(ctx)
}
