package land

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"handoff-tui/internal/git"
	"handoff-tui/internal/ledger"
)

// attempts is how often a landing rebases and gates before it gives up on a base that keeps moving.
const attempts = 4

var errBaseMoved = errors.New("the base moved during every attempt: nothing was landed; try again when it is quieter")

// Outcome is a landing that has happened.
type Outcome struct {
	Commit string   // of the base, which has the work
	Pushed bool     // the remote's base has it
	Notes  []string // how to catch up, what was kept and why, the recovery ref
}

// run is one landing under way.
type run struct {
	*work
	shown  *Landing
	step   func(string)
	output io.Writer
	Outcome
}

// Run lands what the dry run showed, after checking everything again under the repository's lock. It calls step before
// each step, and gives output what the gates write; either may be nil. A conflict is a *ConflictError and a red gate a
// *GateError. Once the base has moved, what cannot be torn down is a note and no error.
func (l *Landing) Run(ctx context.Context, step func(string), output io.Writer) (Outcome, error) {
	if step == nil {
		step = func(string) {}
	}
	if err := refused(l.Refusals); err != nil {
		return Outcome{}, err
	}
	unlock, err := l.work.lock(ctx, step)
	if err != nil {
		return Outcome{}, safe(err)
	}
	defer unlock()
	r := &run{shown: l, step: step, output: output}
	err = r.land(ctx)
	return r.Outcome, safe(err)
}

func (r *run) land(ctx context.Context) (err error) {
	if err := r.takeOver(ctx); err != nil {
		return err
	}
	bench := r.bench()
	if err := bench.clear(ctx); err != nil {
		return err
	}
	for range attempts {
		if err = r.attempt(ctx, bench); err == nil {
			break
		}
		if undone := bench.putBack(ctx); undone != nil {
			return errors.Join(err, undone)
		}
		if !errors.Is(err, errBaseMoved) {
			break
		}
	}
	if err = errors.Join(err, bench.clear(ctx)); r.Commit == "" {
		return err
	} else if err != nil {
		r.note("%s", err.Error())
	}
	return r.finish(ctx, bench.branchTip())
}

// takeOver makes sure that the work is as it was shown and that nobody else is at it.
func (r *run) takeOver(ctx context.Context) (err error) {
	shown := r.shown.work
	if r.work, err = find(ctx, shown.cfg, shown.row.ID, shown.plan); err != nil {
		return err
	}
	check := func() error {
		if err := refused(r.unfit()); err != nil || r.tip == shown.tip && r.branch == shown.branch && r.tree == shown.tree {
			return err
		}
		return changedSince("the branch has moved")
	}
	if err := check(); err != nil || !r.row.Live() {
		return err
	}
	r.step(r.sayStop())
	if r.work, err = r.stop(ctx); err != nil {
		return err
	}
	return check()
}

// attempt goes once from the fetch to the moved base.
func (r *run) attempt(ctx context.Context, bench *bench) error {
	c, err := r.recheck(ctx)
	if err != nil {
		return err
	}
	if c.landed != "" {
		return r.resume(ctx, c.landed)
	}
	r.step(r.saySave())
	if err := r.save(ctx, r.tip); err != nil {
		return err
	}
	r.step(r.sayRebase(c))
	if err := bench.rebase(ctx, c); err != nil {
		return err
	}
	for _, command := range c.gates {
		r.step(sayGate(command))
		if err := Gate(ctx, r.cfg, bench.dir, command, r.output); err != nil {
			return err
		}
		if err := bench.verify(ctx, command); err != nil {
			return err
		}
	}
	if err := r.git.Do(ctx, "update-ref", gatedRef(bench.branchTip()), bench.commit); err != nil {
		return err
	}
	return r.publish(ctx, c, bench.commit)
}

// recheck charts the course from a fresh fetch, and stops if it holds more than the user agreed to.
func (r *run) recheck(ctx context.Context) (course, error) {
	if r.refs.Remote != "" && r.plan == "" {
		r.step(r.sayFetch())
	}
	if err := r.fetch(ctx); err != nil {
		return course{}, err
	}
	shown := r.shown
	c, err := r.chart(ctx, shown.options)
	switch {
	case err != nil:
		return c, err
	case r.base != shown.Base || r.refs.Remote != shown.Remote:
		return c, changedSince("the base or the remote has become another")
	case c.landed == "" && shown.course.landed != "":
		return c, changedSince("the base has lost the work")
	case len(c.refusals) > 0 || c.landed != "":
		return c, refused(c.refusals)
	case !slices.Equal(c.gates, shown.course.gates):
		return c, changedSince(say("the gates on %s have changed", r.base))
	case c.unpushed == 0:
		return c, nil
	}
	unseen, err := r.git.Count(ctx, c.onto, r.remoteBase, shown.course.onto)
	if err == nil && (unseen > 0 || c.unpushed > shown.course.unpushed) {
		err = changedSince(say("your local %s has gained commits that a push would publish", r.base))
	}
	return c, err
}

// finish records the landing and tears down. The branch now stands at tip.
func (r *run) finish(ctx context.Context, tip string) error {
	r.step("Record the landing")
	sure := context.WithoutCancel(ctx)
	landing := &ledger.Landing{At: time.Now(), Base: r.base, Tip: r.tip, Commit: r.Commit}
	if known := r.row.Record; known != nil && known.Landing != nil && known.Landing.Commit == r.Commit && (r.tip == "" || r.tip == r.Commit) {
		landing = known.Landing
	}
	if err := r.record(sure, func(record *ledger.Record) { record.Landing = landing }); err != nil {
		return fmt.Errorf("the work is in %s as %s, but %w; then land it again to finish", r.base, git.Short(r.Commit), err)
	}
	if tip != "" {
		_ = r.git.Do(sure, "update-ref", "-d", gatedRef(tip)) // one that is left over does no harm
	}
	if err := r.tearDown(ctx, tip, landing.Tip); err != nil {
		r.note("not everything was torn down (%s): `handoff-tui cleanup %s` does the rest", err.Error(), r.row.ID)
	}
	if saved, _ := r.git.Commit(sure, r.recoveryRef(landing.Tip)); saved != "" {
		r.note("the branch as it was is kept as %s", r.recoveryRef(landing.Tip))
	}
	return nil
}

// tearDown takes the ignored files that have appeared since the run began for the gates' own, unless they are a handoff
// or a repository.
func (r *run) tearDown(ctx context.Context, tip, rebased string) (err error) {
	beforeGates := r.ignored
	if r.tree != "" {
		if r.ignored, err = r.repo.Ignored(ctx); err != nil {
			return err
		}
	}
	t, err := r.teardown(ctx)
	if err != nil {
		return err
	}
	t.tip, t.rebased, t.ignored = tip, rebased, beforeGates
	t.confirm(r.shown.Ignored)
	notes, err := t.run(ctx, r.step, r.plan != "" || r.Pushed && !r.shown.options.NoPush)
	r.Notes = append(r.Notes, notes...)
	return err
}

func (r *run) note(format string, texts ...string) { r.Notes = append(r.Notes, say(format, texts...)) }
