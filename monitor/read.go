package monitor

import (
	"context"
	"slices"
	"sync"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/config"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/task"
	"handoff-tui/monitor/branch"
)

// Options say which of the costly readings to make. The daemon, the registry, the ledger and the logs of live sessions
// are always read.
type Options struct {
	Only       *Interest       // nil reads every row. It is for Read alone
	Branches   func(*Row) bool // is given rows that have no branch or verdict yet
	Stamps     bool            // see branch.Channel. An action asks git itself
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
		Stamps:     true,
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
	if o.options.Only != nil {
		return o.settle(ctx, o.narrowPass(*o.options.Only))
	}
	return o.settle(ctx, o.pass(depthSweep, true))
}

// narrowPass is the first pass of a reading that needs only some rows. It is made again if a file that has changed
// turns out to be tied to one that was skipped.
func (o *observer) narrowPass(interest Interest) *Snapshot {
	x := loadIndex(o.cfg, interest)
	defer x.save()
	o.ledger.Skip = x.skipRecord
	for _, a := range o.agents {
		if registry, can := a.registry.(agent.Skipper); can {
			registry.SetSkip(x.sessionSkipper(a.backend.Info().Name))
		}
	}
	s := o.pass(depthSweep, true)
	for x.learn(o) {
		s = o.pass(depthSweep, true)
	}
	s.leftOut = x.skipped()
	o.last = *s
	return s
}

// Unstarted lists the records of the launches that are in progress, or were killed.
func Unstarted(cfg config.Config) []*ledger.Record {
	reader := ledger.Reader{Ledger: ledger.Ledger(cfg.StateDir), Skip: loadIndex(cfg, Interest{}).skipRecord}
	return slices.DeleteFunc(reader.Read().Records, func(r *ledger.Record) bool { return r.Started })
}

// settle makes the readings that a pass has left to tasks.
func (o *observer) settle(ctx context.Context, s *Snapshot) *Snapshot {
	run := newRunner(ctx)
	defer o.save()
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

// Glance finds one row for a command that changes nothing. It takes the index's word that other sessions have not
// changed, unless it then finds no row, as when one of those has been given the name.
func Glance(ctx context.Context, cfg config.Config, query string) (*Row, *Snapshot, error) {
	s := Read(ctx, cfg, Again(query))
	row, err := s.Find(query)
	if err != nil {
		s = Read(ctx, cfg, About(query))
		row, err = s.Find(query)
	}
	return row, s, err
}

// ReadRow finds one row by id or name, and reads its branch. The snapshot has the rows of an Interest in that row, and
// lacks their branches, but for those of its plan.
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
	id := query
	options := About(query)
	options.Branches = func(row *Row) bool { return id != "" && (row.ID == id || row.PlanID == id) }
	o := r.newObserver(options)
	s := o.readOnce(ctx)
	row, err := s.Find(query)
	if err != nil || row.ID == query || !row.Workspace.Own {
		return row, s, err
	}
	id = row.ID
	s = o.settle(ctx, o.pass(depthTask, false))
	row, err = s.Find(id)
	return row, s, err
}

func (r *RowReader) newObserver(options Options) *observer {
	o := newObserver(r.Config, options, true)
	if r.last != nil && !r.last.last.Registry.Fallback { // an answer of the CLI has no stamp to tell its age by
		o.ledger = r.last.ledger
		for i, a := range r.last.agents {
			o.agents[i].registry = a.registry
		}
	}
	r.last = o
	return o
}
