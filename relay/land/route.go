package land

import (
	"context"
	"path"
	"slices"
	"strings"

	"handoff-tui/internal/config"
	"handoff-tui/internal/files"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/text"
	"handoff-tui/relay/worktree"
)

// route is the way from a branch to the base as both now stand.
type route struct {
	landed string // the commit by which the base already has the work; nothing but ours is then set
	ours   bool   // a landing of ours put it there

	onto       string
	commits    int
	earlier    int  // of those, the ones that were there before the launch
	unpushed   int  // the user's commits on the local base that a push would publish
	behind     bool // the branch lacks commits of the base
	merges     bool // it holds merge commits, whose own changes a rebase would drop
	gates      []string
	setup      worktree.Setup // for a temporary worktree
	needsGate  bool
	ungated    bool
	outOfScope []string
	carried    []string // committed by the successor as they came from the user's checkout
	conflicts  []string // as a trial merge foresees them

	pull *pullRoute // nil unless it goes by pull request

	obstacles   refusal.List
	overridable refusal.List // the refusals that an option lifts
}

// lands reports whether the route ends with the work in the base.
func (r route) lands() bool { return r.pull == nil || r.pull.Action == MergePull }

func (r route) refusals() refusal.List { return slices.Concat(r.obstacles, r.overridable) }

// bar refuses for those of some files that the user has not allowed.
func (r *route) bar(o Options, cause string, paths []string) {
	if barred := slices.DeleteFunc(slices.Clone(paths), o.allows); len(barred) > 0 {
		r.overridable.Add(cause+": "+strings.Join(barred, ", "),
			"have the change undone, or accept each file with --allow PATH")
	}
}

// planRoute works out the route from the bases as last fetched.
func (w *work) planRoute(ctx context.Context, o Options) (r route, err error) {
	to := w.target(o)
	r.obstacles.Append(to.refusal())
	compared, ours, err := w.compare(ctx, w.bases())
	cleanup := "`handoff-tui cleanup " + w.row.ID + "`"
	switch {
	case err != nil || compared.InBase != "":
		r.landed, r.ours = compared.InBase, ours
		return r, err
	case w.tip == "":
		r.obstacles.Add("the branch "+w.branch+" no longer exists", "restore it, or remove the row with "+cleanup)
	case compared.Ahead == 0 && len(w.dirty) > 0:
		r.obstacles.Add("none of its work is committed", "commit it yourself, or reply to have the session do that")
	case compared.Ahead == 0:
		r.obstacles.Add("it has no commits that "+w.base+" lacks", cleanup+" removes it")
	case w.branch == w.base && (!to.pushes() || w.remoteBase == ""):
		r.obstacles.Add("its commits are already on "+w.base+" itself", "push that branch when you are ready")
	case len(compared.Surplus) > 0:
		r.obstacles.Add(w.base+" has an earlier version of it, and a rebase would leave what it has since dropped from "+
			text.Some(compared.Surplus),
			"rebase it and remove that in a new commit, or give it up with `handoff-tui cleanup "+w.row.ID+" --discard`")
	case compared.Fork == "":
		r.obstacles.Add("it has no history in common with "+w.base, "set `base` in "+config.RepoFile+", or merge it by hand")
	default:
		r.outOfScope, r.conflicts = w.row.Subject().OutOfScope(compared.Files, w.dirty), compared.Conflicts
		if err := w.chooseBase(ctx, to, &r); err != nil {
			return r, err
		}
		allowed := w.agreed().Allow
		r.outOfScope = without(r.outOfScope, allowed)
		if r.carried, err = w.carriedIn(ctx, compared); err != nil {
			return r, err
		}
		swept, err := w.sweptIn(ctx, compared)
		if err != nil {
			return r, err
		}
		swept = without(swept, slices.Concat(r.outOfScope, allowed))
		r.bar(o, "out of scope", r.outOfScope)
		r.bar(o, "committed as the repository's setup left it", swept)
		r.outOfScope = slices.Concat(r.outOfScope, swept)
		w.chooseGates(ctx, o, &r)
		if o.whyByPull != "" {
			w.planPull(ctx, o, &r)
		}
	}
	return r, nil
}

// chooseBase chooses between the local and the remote base, and measures the branch against that.
func (w *work) chooseBase(ctx context.Context, to target, r *route) (err error) {
	count := func(tip string, others ...string) int {
		n := 0
		if err == nil && tip != "" && !slices.Contains(others, tip) {
			n, err = w.git.Count(ctx, tip, others...)
		}
		return n
	}
	local := w.localBase()
	ahead := count(local, w.remoteBase)
	r.onto = w.remoteBase
	if ahead > 0 {
		r.onto = local
	}
	if _, movesRemote := to.(remoteBase); ahead > 0 && movesRemote {
		r.unpushed = ahead
		if count(w.remoteBase, local) > 0 {
			r.obstacles.Add(w.base+" and "+w.remoteName(w.base)+" have diverged",
				"run `git pull --rebase` on "+w.base+", or land locally with --no-push")
		}
	}
	if record := w.row.Record; record != nil && !record.Inherited && record.Start != "" {
		r.earlier = count(record.Start, r.onto)
	}
	if err != nil {
		return err
	}
	if _, byPull := to.(pullRequest); byPull {
		return w.measureAsItIs(ctx, r)
	}
	if err := w.measure(ctx, r); err != nil || !r.behind || !w.rebasesInPlace() {
		return err
	}
	endangered, err := w.endangered(ctx, r.onto)
	if len(endangered) > 0 {
		r.obstacles.Add("the rebase would overwrite the ignored "+text.Some(endangered)+" in "+w.tree, "move that away")
	}
	return err
}

// measure counts the commits that the chosen base lacks, and sees whether the branch starts from that base.
func (w *work) measure(ctx context.Context, r *route) error {
	out, err := w.git.Read(ctx, "rev-list", "--parents", r.onto+".."+w.tip, "--")
	r.behind = true
	for row := range strings.Lines(out) {
		parents := strings.Fields(row)[1:]
		r.commits++
		r.merges = r.merges || len(parents) > 1
		r.behind = r.behind && !slices.Contains(parents, r.onto)
	}
	r.earlier = min(r.earlier, r.commits)
	return err
}

func (o Options) allows(file string) bool {
	return slices.ContainsFunc(o.Allow, func(allowed string) bool { return files.Within(file, path.Clean(allowed)) })
}

// chooseGates takes the gates from the base, so that a branch cannot weaken its own.
func (w *work) chooseGates(ctx context.Context, o Options, r *route) {
	gates, wanted := o.Gates, !o.NoGate && o.Onto == ""
	if len(gates) == 0 && wanted {
		var settings config.Repo
		committed, err := w.git.File(ctx, r.onto, config.RepoFile)
		if err == nil {
			settings, err = config.ParseRepo(committed)
		}
		if err != nil {
			r.obstacles.Add("the gates on "+w.base+" cannot be read ("+err.Error()+")", "repair that, or name them with --gate")
			return
		}
		gates = settings.Gates
	}
	r.gates = slices.DeleteFunc(slices.Clone(gates), func(command string) bool { return strings.TrimSpace(command) == "" })
	r.ungated = len(r.gates) == 0 && wanted
	if r.ungated && strings.TrimSpace(o.FallbackGate) != "" {
		r.gates = []string{o.FallbackGate}
	}
	r.needsGate = r.ungated && len(r.gates) == 0 && !o.AllowUngated && o.whyByPull == ""
	if r.needsGate {
		r.overridable.Add("no gate is known", "name one with --gate CMD, commit `gates` in "+config.RepoFile+" on "+w.base+
			", or land unchecked with --no-gate")
	}
	if len(r.gates) > 0 && !w.rebasesInPlace() {
		if setup, err := worktree.ReadSetup(ctx, w.cfg, w.repo, w.refs); err == nil && !setup.NeedsApproval() {
			r.setup = setup
		}
	}
}
