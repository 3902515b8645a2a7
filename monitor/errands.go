package monitor

import (
	"context"
	"maps"
	"sync"

	"handoff-tui/internal/git"
)

// errand is slow work. It runs on a goroutine of its own and must not touch the observer; the function that it returns
// is run by the observer's goroutine, and may.
type errand func(context.Context) (apply func())

type errandKind int

const (
	errandReferee errandKind = iota
	errandRefs
	errandBranch
	errandRemote
	errandScreen
	errandSearch
	errandKinds
)

type errandKey struct {
	kind    errandKind
	subject string
}

// runner bounds the errands in flight. One that finds no room is not queued: a later pass offers it again.
type runner struct {
	ctx      context.Context
	flying   map[errandKey]bool
	count    [errandKinds]int
	returned chan func() errandKind
	group    sync.WaitGroup
}

func newRunner(ctx context.Context) *runner {
	return &runner{
		ctx:      git.Offline(ctx),
		flying:   map[errandKey]bool{},
		returned: make(chan func() errandKind, int(errandKinds)*maxErrands),
	}
}

func (r *runner) offer(kind errandKind, subject string, due func() errand) {
	key := errandKey{kind, subject}
	if r.count[kind] >= maxErrands || r.flying[key] {
		return
	}
	work := due()
	if work == nil {
		return
	}
	r.flying[key] = true
	r.count[kind]++
	r.group.Go(func() {
		apply := work(r.ctx)
		r.returned <- func() errandKind {
			apply()
			delete(r.flying, key)
			r.count[kind]--
			return kind
		}
	})
}

// settle applies an errand's result, with any others that are waiting, and says how deep the next pass must read.
func (r *runner) settle(first func() errandKind) depth {
	d := depthErrand
	for apply := first; ; apply = <-r.returned {
		if apply() == errandReferee {
			d = depthEvent
		}
		if len(r.returned) == 0 {
			return d
		}
	}
}

// dispatch offers every errand that is due, for the most urgent rows first.
func (o *observer) dispatch(run *runner, s *Snapshot) {
	if o.want.CrossCheck || o.registry.ruling.Distrusted {
		run.offer(errandReferee, "", func() errand { return o.registry.errand(s.Daemon, s.At, o.oneShot) })
	}
	for common, repo := range o.repos {
		run.offer(errandRefs, common, func() errand {
			return repo.refsErrand(func() {
				maps.DeleteFunc(
					o.locator,
					func(_ string, c git.Checkout) bool { return c.Top == "" || c.Common == common && c.Linked() },
				)
			})
		})
		if o.want.Remote {
			run.offer(errandRemote, common, func() errand { return repo.remoteErrand(s.At, o.oneShot) })
		}
	}
	offer := func(t *tracked) {
		r := t.row
		if t.branch != nil {
			run.offer(errandBranch, r.ID, func() errand { return t.branch.errand(r, o.repo(r), o.planOf(r), o.oneShot) })
		}
		if t.log != nil && r.Log != nil && o.want.Screens {
			run.offer(errandScreen, r.ID, func() errand { return t.log.screenErrand(o.cfg, r, o.now, o.oneShot) })
		}
	}
	for _, live := range []bool{true, false} {
		for _, t := range o.rows {
			if (t.row.Live() || t.row.ID == o.focus) == live {
				offer(t)
			}
		}
	}
	if o.want.Handoffs {
		run.offer(errandSearch, "", func() errand { return o.handoffs.errand(o.cfg, s) })
	}
}

// planOf is the row of the plan that an agent belongs to, or nil.
func (o *observer) planOf(r *Row) *Row {
	if plan := o.rows[r.PlanID]; plan != nil {
		return plan.row
	}
	return nil
}

func (o *observer) save() {
	for _, repo := range o.repos {
		repo.save(o.rows)
	}
}
