package land

import (
	"context"
	"log/slog"
	"slices"

	"handoff-tui/internal/config"
	"handoff-tui/internal/refusal"
	"handoff-tui/monitor"
	"handoff-tui/monitor/progress"
)

// Options are the user's choices for one landing.
type Options struct {
	Gates          []string // in place of the base's
	NoGate, NoPush bool
	Allow          []string // files or folders that may be out of scope

	// These count only where neither Gates nor the base names a gate.
	FallbackGate string
	AllowUngated bool

	// Onto is a plan's branch, to join in place of the base. It needs no gate, and is not pushed.
	Onto string

	By           config.LandBy
	Draft        bool
	Auto         *bool // whether the supervisor follows the pull request; nil leaves that as it is
	IgnoreChecks bool  // merge in spite of checks that the repository does not require

	whyByPull  string // as the dry run has decided; "" if it pushes the base
	unattended bool   // the supervisor lands
}

// Landing is a dry run: what Run would do, and what stands against it.
type Landing struct {
	Row                  *monitor.Row
	Base, Remote, Branch string
	Steps                []string
	Gates                []string
	NeedsGate            bool     // no gate is known, and none was waived
	Ungated              bool     // neither Options.Gates nor the base names one
	Conflicts            []string // files in which the rebase is expected to fail
	OutOfScope           []string // files out of scope or changed only by setup, allowed or not
	Bulky                []Bulky  // ignored, and too large to keep
	Refusals             refusal.List
	Obstacles            refusal.List // the refusals that no option can lift
	Pull                 *PullRequest // nil unless it goes by pull request

	options Options
	work    *work
	route   route
}

// Prepare is the dry run for a row, given by id, prefix or name. It changes nothing of the user's.
func Prepare(ctx context.Context, cfg config.Config, id string, o Options) (*Landing, error) {
	l, err := prepare(ctx, cfg, id, o)
	if err != nil {
		return nil, safe(err)
	}
	slog.Debug("landing checked", "row", l.Row.ID, "branch", l.Branch, "base", l.Base,
		"steps", l.Steps, "refusals", l.Refusals.Lines())
	return l, nil
}

func prepare(ctx context.Context, cfg config.Config, id string, o Options) (*Landing, error) {
	dryRun := func(w *work) (*Landing, error) { return w.planLanding(ctx, o) }
	return planOn(ctx, &monitor.RowReader{Config: cfg}, id, o.Onto, dryRun)
}

func (w *work) planLanding(ctx context.Context, o Options) (_ *Landing, err error) {
	l := &Landing{Row: w.row, Base: w.base, Remote: w.refs.Remote, Branch: w.branch, options: o, work: w}
	if w.unfollows(o) {
		l.planUnfollowing()
		return l, nil
	}
	l.Obstacles = w.blockers()
	l.Refusals = l.Obstacles
	if !w.own() {
		return l, nil
	}
	if err := w.fetch(ctx); err != nil {
		return nil, err
	}
	w.consultForge(ctx, o)
	if o.whyByPull = w.whyByPull(o); o.whyByPull == "" && o.asksForPull() {
		l.Obstacles.Add("a pull request needs a remote and a push", "add a remote, or leave out --pr")
	}
	if o.whyByPull != "" {
		w.keepOwnGates(&o)
	}
	l.Row, l.options = w.row, o
	if l.route, err = w.planRoute(ctx, o); err != nil {
		return nil, err
	}
	r := l.route
	var teardown []string
	if r.lands() {
		options := teardownOptions{dryRun: true, landed: true, onRemote: w.target(o).pushes(), merges: r.pull != nil}
		t, err := w.planTeardown(ctx, options)
		if err != nil {
			return nil, err
		}
		teardown, l.Bulky = t.preview(), t.bulky
	}
	if r.pull != nil {
		l.Pull = new(r.pull.PullRequest)
	}
	if l.Opens() && len(r.obstacles) == 0 {
		if l.Pull.Description, err = w.describe(ctx); err != nil {
			return nil, err
		}
	}
	l.Base = w.base
	l.Gates = r.gates
	l.NeedsGate, l.Ungated = r.needsGate, r.ungated
	l.OutOfScope = r.outOfScope
	l.Conflicts = r.conflicts
	l.Obstacles = slices.Concat(l.Obstacles, r.obstacles)
	l.Refusals = slices.Concat(l.Obstacles, r.overridable)
	if nothingToTake := r.landed == "" && r.commits == 0; nothingToTake && len(r.obstacles) > 0 {
		l.Bulky = nil
		return l, nil
	}
	preview := &run{work: w, dryRun: l, journal: &journal{}}
	l.Steps = slices.Concat(
		texts(preview.openingSteps()),
		texts(preview.fetchSteps()),
		texts(preview.routeSteps(r)),
		teardown,
	)
	return l, nil
}

// Opens reports whether the landing opens a pull request.
func (l *Landing) Opens() bool { return l.Pull != nil && l.Pull.Action == OpenPull }

// blockers lists what stands against a landing, whatever the base holds.
func (w *work) blockers() refusal.List {
	refusals, r := w.inUse(), w.row
	joins := w.plan != "" && w.own()
	switch why := r.Can(monitor.Land); {
	case why != nil && !joins:
		refusals.Append(why)
	case !w.own():
		refusals.Add("a later session in its worktree has its branch", "land that one")
	case r.Plan != nil && r.Plan.Stage != progress.Finished:
		refusals.Add("the plan is not complete ("+r.Reason+")", "let it finish first")
	}
	if !w.own() {
		return refusals
	}
	return slices.Concat(refusals, w.otherSessions(w.snapshot), w.unfinished(""))
}
