// Package land integrates a successor's branch, and tears down what the successor leaves.
//
// The base moves only by fast-forward, only to a commit that passed the gates, and on the remote first. A branch is
// saved under a recovery ref before it is rewritten or deleted. A worktree goes only when git finds it clean and its
// ignored files have been shown. What is left to do is read from the repository, so a run that was killed is finished
// by the next.
//
// Steps, refusals, notes and the texts of errors are safe to show. Paths, branch names and gate commands are exact.
package land

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/internal/config"
	"handoff-tui/internal/git"
	"handoff-tui/monitor"
)

// Options are the user's choices for one landing.
type Options struct {
	Gates          []string // in place of the base's
	NoGate, NoPush bool
	Allow          []string // files or folders that may be out of scope

	// Onto is a plan's integration branch, to join in place of the base. It needs no gate, and is not pushed.
	Onto string
}

// Landing is a dry run: what Run would do, and what stands against it.
type Landing struct {
	Row                  *monitor.Row
	Base, Remote, Branch string
	Steps                []string
	Gates                []string
	NeedsGate            bool     // no gate is known, and none was waived
	Conflicts            []string // files in which the rebase is expected to fail
	Strays               []string // files out of scope, allowed or not
	Ignored              []string // would go with the worktree
	Refusals             []string // each names its repair
	Obstacles            []string // the refusals that no tick and no gate can lift

	cfg     config.Config
	options Options
	work    *work
	course  course
}

// course is the way from a branch to the base as both now stand.
type course struct {
	landed    string // the commit of the base that already has the work; nothing else is then set
	onto      string
	commits   int
	earlier   int  // of those, the ones that were there before the launch
	unpushed  int  // the user's commits on the local base that a push would publish
	behind    bool // the branch lacks commits of the base
	merges    bool // it holds merge commits, whose own changes a rebase would drop
	gates     []string
	needsGate bool
	strays    []string
	conflicts []string // as a trial merge foresees them
	refusals  []string
	liftable  []string // those of the refusals that an option lifts
}

// Prepare is the dry run for a row, given by id, prefix or name. It changes nothing of the user's.
func Prepare(ctx context.Context, cfg config.Config, id string, o Options) (*Landing, error) {
	w, err := find(ctx, cfg, id, o.Onto)
	if err != nil {
		return nil, safe(err)
	}
	l := &Landing{Row: w.row, Base: w.base, Remote: w.refs.Remote, Branch: w.branch, cfg: cfg, options: o, work: w}
	if l.Refusals = w.unfit(); !w.own() {
		l.Obstacles = l.Refusals
		return l, nil
	}
	if err := w.fetch(ctx); err != nil {
		return nil, safe(err)
	}
	if l.course, err = w.chart(ctx, o); err != nil {
		return nil, safe(err)
	}
	t, err := w.teardown(ctx)
	if err != nil {
		return nil, safe(err)
	}
	c := l.course
	l.Base, l.Gates, l.NeedsGate, l.Strays, l.Ignored = w.base, c.gates, c.needsGate, c.strays, t.lost()
	l.Conflicts, l.Refusals = c.conflicts, append(l.Refusals, c.refusals...)
	l.Obstacles = slices.DeleteFunc(slices.Clone(l.Refusals), func(text string) bool { return slices.Contains(c.liftable, text) })
	l.Steps = append(w.steps(c, o), t.steps(w.pushes(o) || o.Onto != "")...)
	return l, nil
}

// unfit lists what stands against a landing, whatever the base holds.
func (w *work) unfit() []string {
	refusals, r := w.inUse(), w.row
	switch {
	case r.Heir != "":
		return append(refusals, say("%s has taken over its work: land that one", r.Heir))
	case !w.own():
		return append(refusals, say("%s has no branch of its own to land: `handoff-tui cleanup %s` removes its row", r.Name, r.ID))
	case r.Under != "" && w.plan == "":
		refusals = append(refusals, say("it is an agent of a plan, which joins its work: land the plan, %s", r.Under))
	case r.Plan != nil && r.Plan.Stage != monitor.Finished:
		refusals = append(refusals, say("the plan is not complete (%s): let it finish first", r.Reason))
	}
	return append(refusals, w.unsettled()...)
}

// pushes reports whether the landing moves the remote's base.
func (w *work) pushes(o Options) bool { return w.refs.Remote != "" && w.plan == "" && !o.NoPush }

// chart works out the course from the bases as last fetched.
func (w *work) chart(ctx context.Context, o Options) (c course, err error) {
	refuse := func(text string) course {
		c.refusals = append(c.refusals, text)
		return c
	}
	ask := func(text string) { c.refusals, c.liftable = append(c.refusals, text), append(c.liftable, text) }
	if w.unreachable != nil && w.pushes(o) {
		c.refusals = []string{say("%s cannot be reached (%s): try again, or land locally with --no-push", w.refs.Remote, w.unreachable.Error())}
	}
	compared, landed, err := w.compare(ctx)
	switch {
	case err != nil || landed != "":
		c.landed = landed
		return c, err
	case w.tip == "":
		return refuse(say("the branch %s no longer exists: restore it, or remove the row with `handoff-tui cleanup %s`", w.branch, w.row.ID)), nil
	case compared.Ahead == 0 || compared.InBase != "":
		return refuse(say("it has no commits that %s lacks: `handoff-tui cleanup %s` removes it", w.base, w.row.ID)), nil
	case w.branch == w.base && (!w.pushes(o) || w.remoteBase == ""):
		return refuse(say("its commits are already on %s itself: push that branch when you are ready", w.base)), nil
	case compared.Fork == "":
		return refuse(say("it has no history in common with %s: set `base` in %s, or merge it by hand", w.base, config.RepoFile)), nil
	}
	if err := w.aim(ctx, o, &c); err != nil {
		return c, err
	}
	c.strays, c.conflicts = w.row.Strays(compared.Files, w.dirty), compared.Conflicts
	if barred := slices.DeleteFunc(slices.Clone(c.strays), o.allows); len(barred) > 0 {
		ask(say("out of scope: %s; have the change undone, or accept each file with --allow PATH", strings.Join(barred, ", ")))
	}
	if c.gates, err = w.gates(ctx, o, c.onto); err != nil {
		return refuse(say("the gates on %s cannot be read (%s), or name them with --gate", w.base, err.Error())), nil
	}
	if c.needsGate = len(c.gates) == 0 && !o.NoGate && o.Onto == ""; c.needsGate {
		ask(say("no gate is known: name one with --gate CMD, commit `gates` in %s on %s, or land unchecked with --no-gate", config.RepoFile, w.base))
	}
	return c, nil
}

// aim chooses between the local and the remote base, and measures the branch against that.
func (w *work) aim(ctx context.Context, o Options, c *course) (err error) {
	count := func(tip string, others ...string) int {
		n := 0
		if err == nil && tip != "" && !slices.Contains(others, tip) {
			n, err = w.git.Count(ctx, tip, others...)
		}
		return n
	}
	local := w.localBase()
	c.onto = w.remoteBase
	if ahead := count(local, w.remoteBase); ahead > 0 {
		if c.onto = local; w.pushes(o) {
			c.unpushed = ahead
		}
		if w.pushes(o) && count(w.remoteBase, local) > 0 {
			c.refusals = append(c.refusals, say("%s and %s have diverged: run `git pull --rebase` on %[1]s, or land locally with --no-push", w.base, w.remoteName(w.base)))
		}
	}
	c.commits, c.behind = count(w.tip, c.onto), count(c.onto, w.tip) > 0
	if r := w.row.Record; r != nil && !r.Inherited && r.Start != "" {
		c.earlier = min(count(r.Start, c.onto), c.commits)
	}
	if err != nil || !c.behind {
		return err
	}
	merge, err := w.git.Read(ctx, "rev-list", "-1", "--merges", c.onto+".."+w.tip, "--")
	if c.merges = merge != ""; err != nil {
		return err
	}
	endangered, err := w.endangered(ctx, c.onto)
	if len(endangered) > 0 {
		c.refusals = append(c.refusals, say("the rebase would overwrite the ignored %s in %s: move that away", monitor.Some(endangered), w.tree))
	}
	return err
}

func (o Options) allows(file string) bool {
	return slices.ContainsFunc(o.Allow, func(allowed string) bool { return within(file, path.Clean(allowed)) })
}

// gates come from the base, so that a branch cannot weaken its own.
func (w *work) gates(ctx context.Context, o Options, onto string) ([]string, error) {
	gates := o.Gates
	if len(gates) == 0 && !o.NoGate && o.Onto == "" {
		text, err := w.git.File(ctx, onto, config.RepoFile)
		if err != nil {
			return nil, err
		}
		settings, err := config.ParseRepo(text)
		if err != nil {
			return nil, err
		}
		gates = settings.Gates
	}
	return slices.DeleteFunc(slices.Clone(gates), func(command string) bool { return strings.TrimSpace(command) == "" }), nil
}

func (w *work) steps(c course, o Options) []string {
	var steps []string
	if w.row.Live() {
		steps = append(steps, w.sayStop())
	}
	if c.landed != "" {
		return append(steps, say("Record that %s already has its work, as %s", w.base, git.Short(c.landed)))
	}
	if w.refs.Remote != "" && w.plan == "" {
		steps = append(steps, w.sayFetch())
	}
	if steps = append(steps, w.saySave(), w.sayRebase(c)); len(c.conflicts) > 0 {
		steps[len(steps)-1] += say(": this is expected to conflict in %s, and then to be undone", several(c.conflicts))
	}
	for _, command := range c.gates {
		steps = append(steps, sayGate(command))
	}
	if w.pushes(o) {
		steps = append(steps, w.sayPush(c))
	}
	return append(steps, w.sayForward())
}

func sayGate(command string) string { return "Run the gate: " + ansi.Reveal(command) }

func (w *work) sayStop() string    { return say("Stop %s", w.row.Name) }
func (w *work) sayFetch() string   { return say("Fetch %s", w.remoteName(w.base)) }
func (w *work) saySave() string    { return say("Save %s as %s", w.label(), w.recoveryRef(w.tip)) }
func (w *work) sayForward() string { return say("Fast-forward %s", w.base) }

func (w *work) sayRebase(c course) string {
	what := say("%s of %s", monitor.Count(c.commits, "commit"), w.label())
	if c.earlier > 0 {
		what += fmt.Sprintf(" (%d from before the launch)", c.earlier)
	}
	switch {
	case !c.behind:
		return say("Keep %s, already on top of %s", what, w.base)
	case c.merges:
		return say("Merge %s into %s, since a rebase would undo its merges", w.base, what)
	case w.tree == "":
		return say("Rebase %s onto %s, in a temporary worktree", what, w.base)
	}
	return say("Rebase %s onto %s", what, w.base)
}

func (w *work) sayPush(c course) string {
	if c.unpushed > 0 {
		return say("Push to %s, which also publishes %s of your local %s", w.remoteName(w.base), monitor.Count(c.unpushed, "unpushed commit"), w.base)
	}
	return say("Push to %s", w.remoteName(w.base))
}

// say fills a sentence with foreign texts, and makes the whole one safe line.
func say(format string, texts ...string) string {
	values := make([]any, len(texts))
	for i, text := range texts {
		values[i] = text
	}
	return ansi.Line(fmt.Sprintf(format, values...))
}

// within reports whether a path is root or lies below it.
func within(path, root string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(root, "/")+"/")
}
