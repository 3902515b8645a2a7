package land

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/activity"
	"handoff-tui/internal/git"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/text"
)

// attempts is how often a landing rebases and gates before it gives up on a base that keeps moving.
const attempts = 4

var errBaseMoved = errors.New("the base moved during every attempt: nothing was landed; try again when it is quieter")

// Outcome is a landing that has happened.
type Outcome struct {
	Commit string   // of the base, which has the work; "" if that waits in a pull request
	Pushed bool     // the remote's base has it
	Notes  []string // how to catch up, what was kept and why

	// Of a landing that has left the work in a pull request.
	Did  string // such as "opened #212"
	Link string // may be ""
}

// InReview says in one line what a landing did that has left the work in a pull request.
func (o Outcome) InReview() string { return strings.TrimSuffix(o.Did+": "+o.Link, ": ") }

// run is one landing under way.
type run struct {
	*work
	*journal
	dryRun  *Landing
	rebased *rebaseTree

	commit string // of the base, once it has the work
	ours   bool   // we made that commit
	pushed bool

	did, link string // as in Outcome
}

// Run lands what the dry run showed, after checking everything again under the repository's lock. A conflict is a
// *ConflictError and a red gate a *GateError. Once the base has moved, what cannot be torn down is a note and no error.
func (l *Landing) Run(ctx context.Context, p Progress) (Outcome, error) {
	if err := l.Refusals.Err(); err != nil {
		return Outcome{}, err
	}
	if l.Pull != nil && l.Pull.Action == UnfollowPull {
		return l.unfollow(ctx)
	}
	if l.Opens() {
		if err := l.Pull.Description.Check(); err != nil {
			return Outcome{}, err
		}
	}
	r := &run{dryRun: l, journal: &journal{Progress: p}}
	unlock, err := lock(ctx, l.work.cfg, l.work.repo, r.journal)
	if err != nil {
		return Outcome{}, safe(err)
	}
	defer unlock()
	err = r.land(ctx)
	return Outcome{Commit: r.commit, Pushed: r.pushed, Notes: r.notes, Did: r.did, Link: r.link}, safe(err)
}

func (r *run) land(ctx context.Context) error {
	if err := r.reread(ctx); err != nil {
		return err
	}
	if opening := r.openingSteps(); len(opening) > 0 {
		if err := r.run(ctx, opening...); err != nil {
			return err
		}
		// The session may have written up to the moment when it was stopped.
		if err := r.reread(ctx); err != nil {
			return err
		}
	}
	err := errBaseMoved
	for attempt := 0; attempt < attempts && errors.Is(err, errBaseMoved); attempt++ {
		err = r.attempt(ctx)
	}
	if err != nil {
		r.rememberConflict(ctx, err)
		return err
	}
	if r.commit == "" {
		return nil
	}
	if err := r.tearDown(ctx); err != nil {
		r.note("not everything was torn down (%s): `handoff-tui cleanup %s` does the rest", err.Error(), r.row.ID)
	}
	return nil
}

// rememberConflict keeps a conflict that the monitor could not have seen, so that the row shows as blocked.
func (r *run) rememberConflict(ctx context.Context, failure error) {
	conflict, ok := errors.AsType[*ConflictError](failure)
	if !ok || r.plan != "" || len(r.dryRun.Conflicts) > 0 {
		return
	}
	met := &ledger.Conflict{Tip: r.tip, Files: conflict.Files}
	if err := r.record(ctx, func(record *ledger.Record) { record.Conflict = met }); err != nil {
		r.note("%s", err.Error())
	}
}

// reread makes sure that the work is as it was shown and that nobody else is at it.
func (r *run) reread(ctx context.Context) (err error) {
	shown := r.dryRun.work
	if r.work, err = find(ctx, shown.rows, shown.row.ID, shown.plan); err != nil {
		return err
	}
	r.forgeState = shown.forgeState
	if err := r.blockers().Err(); err != nil {
		return err
	}
	if r.tip != shown.tip || r.branch != shown.branch || r.tree != shown.tree {
		return changedSince("the branch has moved")
	}
	return nil
}

// openingSteps leave the worktree to us alone, and as the successor left it. With a pull request the session stays
// until the work has landed.
func (r *run) openingSteps() []step {
	if r.byPull() {
		return r.interruptionSteps()
	}
	return append(r.stopSteps(), r.interruptionSteps()...)
}

func (r *run) byPull() bool { return r.dryRun.options.whyByPull != "" }

func (r *run) fetchSteps() []step {
	if r.refs.Remote == "" || r.plan != "" {
		return nil
	}
	return []step{{text: text.Safef("Fetch %s", r.remoteName(r.base)), do: func(ctx context.Context) error {
		if err := r.fetch(ctx); err != nil || r.unreachable == nil {
			return err
		}
		return errSkipped
	}}}
}

// attempt goes once from the fetch to the moved base. If that fails, the branch is put back.
func (r *run) attempt(ctx context.Context) error {
	var err error
	if fetch := r.fetchSteps(); len(fetch) > 0 {
		err = r.run(ctx, fetch...)
	} else {
		err = r.rereadTips(ctx)
	}
	if err != nil {
		return err
	}
	way, err := r.recheck(ctx)
	if err != nil {
		return err
	}
	steps := r.routeSteps(way)
	if err := r.rebased.clear(ctx); err != nil {
		return err
	}
	err = r.run(ctx, steps...)
	if r.commit == "" {
		if undone := r.rebased.putBack(ctx); undone != nil {
			return fmt.Errorf("%s\n%w", err.Error(), undone)
		}
	}
	if left := r.rebased.clear(ctx); left != nil {
		r.note("%s", left.Error())
	}
	return err
}

// recheck plans the route from a fresh fetch, and stops if it holds more than the user agreed to.
func (r *run) recheck(ctx context.Context) (route, error) {
	shown := r.dryRun
	if shown.Pull != nil && r.forgeState.forge != nil {
		r.forgeState.err = r.askPull(ctx)
	}
	way, err := r.planRoute(ctx, shown.options)
	switch {
	case err != nil:
		return way, err
	case r.base != shown.Base || r.refs.Remote != shown.Remote:
		return way, changedSince("the base or the remote has become another")
	case way.landed == "" && shown.route.landed != "":
		return way, changedSince("the base has lost the work")
	case len(way.refusals()) > 0 || way.landed != "":
		return way, way.refusals().Err()
	case !slices.Equal(way.gates, shown.route.gates):
		return way, changedSince(text.Safef("the gates on %s have changed", r.base))
	case way.pull != nil && !way.pull.sameAs(shown.route.pull):
		return way, changedSince("its pull request has changed")
	case way.unpushed == 0, way.pull != nil && way.unpushed <= shown.route.unpushed:
		return way, nil
	}
	unseen, err := r.git.Count(ctx, way.onto, r.remoteBase, shown.route.onto)
	if err == nil && (unseen > 0 || way.unpushed > shown.route.unpushed) {
		err = changedSince(text.Safef("your local %s has gained commits that a push would publish", r.base))
	}
	return way, err
}

// routeSteps lead from the branch to a base that has its work.
func (r *run) routeSteps(way route) []step {
	r.rebased = r.newRebaseTree(way)
	switch {
	case way.landed != "" && r.byPull():
		return append(r.resumeSteps(way), r.stopSteps()...)
	case way.landed != "":
		return r.resumeSteps(way)
	}
	save := step{
		text: text.Safef("Save %s as %s", r.label(), r.recoveryRef(r.tip)),
		do:   func(ctx context.Context) error { return r.save(ctx, r.tip) },
	}
	steps := r.rebased.steps(r.journal)
	if !r.byPull() {
		steps = slices.Insert(steps, 0, save)
	}
	for _, command := range way.gates {
		gate := func(ctx context.Context) error {
			err := Gate(ctx, r.cfg, r.rebased.dir, command, r.Output)
			r.rememberGate(ctx, command, err)
			if err != nil {
				return err
			}
			return r.rebased.verify(ctx, command)
		}
		steps = append(steps, step{slow: true, text: "Run the gate: " + ansi.Reveal(command), do: gate})
	}
	return append(steps, r.target(r.dryRun.options).steps(r, way)...)
}

// resumeSteps take up work that a base already has. The local base follows only to a commit that we gated.
func (r *run) resumeSteps(way route) []step {
	record := r.recordStep(text.Safef("Record that %s already has its work, as %s", r.base, git.Short(way.landed)))
	take := func(ctx context.Context) (local bool, err error) {
		r.commit, r.ours = way.landed, way.ours
		if r.pushed, err = r.git.Holds(ctx, way.landed, r.remoteBase); err != nil {
			return false, err
		}
		return r.git.Holds(ctx, way.landed, r.localTip(r.base))
	}
	conclude := step{text: record.text, do: func(ctx context.Context) error {
		local, err := take(ctx)
		switch {
		case err != nil:
			return err
		case !local && !way.ours:
			r.note("your %s does not have it yet; %s", r.base, r.catchUpAdvice())
		case !r.pushed && r.target(r.dryRun.options).pushes():
			r.note("only your local %s has it: push that when you are ready", r.base)
		}
		return record.do(ctx)
	}}
	if !way.ours || r.localTip(r.base) == way.landed {
		return []step{conclude}
	}
	catchUp := r.catchUpStep()
	return []step{{text: catchUp.text, do: func(ctx context.Context) error {
		local, err := take(ctx)
		if err == nil && local {
			return errSkipped
		}
		if err != nil {
			return err
		}
		return catchUp.do(ctx)
	}}, conclude}
}

// recordStep writes the landing into the ledger. An earlier run's entry stays, since it knows the branch's first tip.
func (r *run) recordStep(label string) step {
	return step{text: label, do: func(ctx context.Context) error {
		ctx = context.WithoutCancel(ctx)
		landing := &ledger.Landing{At: time.Now(), Base: r.base, Tip: r.tip, Commit: r.commit, Rebased: r.ours}
		if known := r.row.Landing(); known != nil && known.Commit == r.commit {
			landing = known
		}
		err := r.save(ctx, landing.Tip)
		if err == nil {
			err = r.record(ctx, func(record *ledger.Record) { record.Landing = landing })
		}
		if err != nil {
			return fmt.Errorf("the work is in %s as %s, but %w; then land it again to finish", r.base, git.Short(r.commit), err)
		}
		if r.row.PlanID == "" && !r.dryRun.options.unattended { // the supervisor logs what it does itself
			activity.For(r.cfg).Note(ctx, activity.Landing(r.row.ID, r.row.Name, r.base, r.commit))
		}
		_ = r.git.Do(ctx, "update-ref", "-d", gatedRef(r.rebased.branchTip())) // one that is left over does no harm
		return nil
	}}
}

// tearDown reads the work again, since the gates may have taken long.
func (r *run) tearDown(ctx context.Context) error {
	w, err := find(ctx, r.rows, r.row.ID, r.plan)
	if err != nil {
		return err
	}
	w.remote = r.remote
	w.remoteBase = r.remoteBase
	w.unreachable = r.unreachable
	if w.row.Live() || !w.own() {
		return errors.New("a session may be at work there again")
	}
	compared, _, err := w.compare(ctx, w.bases())
	if err != nil {
		return err
	}
	if compared.InBase == "" {
		return errors.New(text.Safef("%s holds more work, which has not landed", w.label()))
	}
	if err := slices.Concat(w.otherSessions(w.snapshot), w.unfinished("")).Err(); err != nil {
		return err
	}
	t, err := w.planTeardown(ctx, teardownOptions{landed: true, onRemote: r.target(r.dryRun.options).pushes()})
	if err != nil {
		return err
	}
	t.allowBulky(r.dryRun.Bulky, r.rebased.began)
	return t.run(ctx, r.journal)
}
