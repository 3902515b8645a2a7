package land

import (
	"context"
	"slices"
	"strings"
	"time"

	"handoff-tui/internal/forge"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/secret"
	"handoff-tui/internal/text"
	"handoff-tui/monitor/branch"
)

// PullAction is what one landing does about a pull request.
type PullAction string

// The actions. Only MergePull lands the work.
const (
	OpenPull     PullAction = "open"
	UpdatePull   PullAction = "push"
	LeavePull    PullAction = "leave open"
	EnqueuePull  PullAction = "queue"
	MergePull    PullAction = "merge"
	OfferPull    PullAction = "push the branch" // to a forge that we do not know
	UnfollowPull PullAction = "stop following"
)

// PullRequest is the part of a dry run that goes by pull request.
type PullRequest struct {
	Why         string // it goes that way
	Action      PullAction
	Description Description // of one that is to be opened. It may be changed before the run
	Auto        bool        // the supervisor is to follow it
	Warnings    []string

	Waiting         *refusal.Refusal // the one of the refusals that says it cannot merge yet, or nil
	OnlyChecksStand bool             // the forge would merge it, and Options.IgnoreChecks does
}

// pullRoute is the part of a route that goes by pull request.
type pullRoute struct {
	PullRequest
	number int // 0 before it is open
	method forge.Method
	gates  []string // that its commit has to have passed, in this landing or an earlier one; tokens are masked
}

func (p *pullRoute) sameAs(other *pullRoute) bool {
	return other != nil && p.Action == other.Action && p.number == other.number && slices.Equal(p.gates, other.gates)
}

// measureAsItIs counts what a pull request would publish. The branch is never rewritten, since that takes a forced
// push.
func (w *work) measureAsItIs(ctx context.Context, r *route) (err error) {
	if r.commits, err = w.git.Count(ctx, w.tip, w.remoteBase); err != nil {
		return err
	}
	own, err := w.git.Count(ctx, w.tip, w.remoteBase, w.localBase())
	r.unpushed = r.commits - own
	return err
}

// planPull completes a route whose scope and gates are known.
func (w *work) planPull(ctx context.Context, o Options, r *route) {
	agreed := w.agreed()
	p := &pullRoute{PullRequest: PullRequest{Why: o.whyByPull, Auto: agreed.Auto}}
	r.pull = p
	if o.Auto != nil {
		p.Auto = *o.Auto
	}
	for _, gate := range r.gates {
		p.gates = append(p.gates, secret.Mask(gate))
	}
	if p.Auto {
		r.obstacles.Append(w.cannotFollow(r))
	}
	if agreed.Passed == w.tip && slices.Equal(agreed.Gates, p.gates) && w.row.RedGate() == nil {
		r.gates = nil
	}
	p.Action = w.chooseAction(o, r)
	if p.Action == OpenPull || p.Action == UpdatePull || p.Action == OfferPull {
		r.obstacles.Append(w.cannotPush(ctx))
		p.Warnings = w.pushWarnings(r)
	}
	r.conflicts = nil // nothing is rebased
}

func (w *work) chooseAction(o Options, r *route) PullAction {
	s, b := w.forgeState, w.row.Branch
	open := b.OpenPull()
	switch {
	case s.err != nil:
		why := *refusal.Of(s.err, "try again")
		if s.pullUnknown && !o.asksForPull() {
			why.Repair += text.Safef("; or push to %s regardless, with --no-pr", w.base)
		}
		r.obstacles.Append(&why)
		return LeavePull
	case s.forge == nil:
		if o.Draft && w.unreachable == nil {
			r.obstacles.Add("a draft can be opened only on GitHub", "leave out --draft")
		}
		return OfferPull
	case open == nil:
		if p := b.Pull; p != nil && p.State == forge.Merged && p.Base == w.base && !b.Reverted &&
			(p.Ahead || p.Head == w.tip) {
			r.obstacles.Add(text.Safef("%s is merged, but %s does not have the work as the branch has it", p.Label(), w.base),
				"compare them, and remove the row with `handoff-tui cleanup "+w.row.ID+" --discard`")
		}
		return OpenPull
	}
	r.pull.number = open.Number
	if w.remote.Tips[w.branch] != w.tip {
		return UpdatePull
	}
	r.pull.OnlyChecksStand = !b.CanMerge(time.Now()) && withChecksPassed(b).CanMerge(time.Now())
	switch {
	case o.Draft && !open.Draft:
		r.pull.Warnings = []string{open.Label() + " is open already, and is neither made a draft nor merged"}
		return LeavePull
	case !o.canMerge(b):
		leftAsAsked := (o.Auto != nil && *o.Auto) || (o.asksForPull() && len(b.PullObstacles()) == 0)
		if !leftAsAsked {
			r.pull.Waiting = w.cannotMerge(r.pull.OnlyChecksStand)
			r.overridable.Append(r.pull.Waiting)
		}
		return LeavePull
	case r.pull.OnlyChecksStand:
		r.pull.Warnings = []string{"its checks have not passed, and the repository does not require them"}
	}
	if open.HasQueue {
		return EnqueuePull
	}
	if len(s.rules.Methods) == 0 {
		r.obstacles.Add("the repository allows no method of merging into "+w.base, "allow one in its settings")
	} else {
		r.pull.method = s.rules.Methods[0]
	}
	return MergePull
}

func (o Options) canMerge(b *branch.Reading) bool {
	if o.IgnoreChecks && b.OpenPull() != nil {
		b = withChecksPassed(b)
	}
	return b.CanMerge(time.Now())
}

// withChecksPassed leaves the checks to the forge, which knows the ones that are required.
func withChecksPassed(b *branch.Reading) *branch.Reading {
	reading, p := *b, *b.Pull
	p.Result, reading.Pull = forge.Passed, &p
	return &reading
}

func (w *work) cannotMerge(onlyChecksStand bool) *refusal.Refusal {
	b, id := w.row.Branch, w.row.ID
	obstacles := b.PullObstacles()
	repair := "wait for that, or have the supervisor merge it with `handoff-tui land " + id + " --auto`"
	switch {
	case len(obstacles) > 0:
		repair = "hand that to the successor with `handoff-tui fix " + id + "`"
	case b.Pull.Draft || b.Pull.Base != w.base:
		repair = "change that at " + b.Pull.URL
	case b.Pull.Queued || w.row.Followed():
		repair = "wait for that"
	}
	if onlyChecksStand {
		repair += "; no such check is required, so --ignore-checks merges it"
	}
	causes := strings.Join(slices.Concat(obstacles, b.PullWaits(time.Now())), "; ")
	return refusal.New(b.Pull.Label()+" cannot merge yet ("+causes+")", repair)
}

func (w *work) cannotPush(ctx context.Context) *refusal.Refusal {
	theirs := w.remote.Tips[w.branch]
	switch {
	case w.branch == "" || w.branch == w.base:
		return refusal.New("a pull request needs a branch of its own, and the work has none",
			"make one with `git switch -c NAME` in "+w.row.Workspace.Dir)
	case w.remoteBase == "" && w.unreachable == nil:
		return refusal.New(w.refs.Remote+" has no branch "+w.base, "push that first")
	case theirs == "":
		return nil
	}
	if held, _ := w.git.Holds(ctx, theirs, w.tip); held {
		return nil
	}
	pull := "git pull --no-rebase " + w.refs.RemoteOf(w.branch) + " " + text.Quote(w.refs.RemoteBranch(w.branch))
	return refusal.New(w.remoteName(w.branch)+" has commits that the branch lacks, and no push is ever forced",
		"run `"+pull+"` in "+w.row.Workspace.Dir+"; or, if you have rewritten them, push it yourself")
}

func (w *work) cannotFollow(r *route) *refusal.Refusal {
	switch {
	case w.forgeState.forge == nil && w.unreachable == nil:
		return refusal.New("the supervisor can follow a pull request only on GitHub", "leave out --auto")
	case w.cfg.RemoteEvery == 0:
		return refusal.New("with remote_every = \"0s\" no pull request is watched", "set that, or leave out --auto")
	case !slices.Equal(r.gates, r.pull.gates):
		return refusal.New("a gate holds a token, so it cannot be stored for the supervisor",
			"have it read the token from a variable")
	}
	return nil
}

func (w *work) pushWarnings(r *route) []string {
	var warnings []string
	if fate := w.row.Branch.PullFate(); fate != "" {
		warnings = append(warnings, fate+", so this opens another")
	}
	if len(r.conflicts) > 0 {
		warnings = append(warnings, text.Safef("it conflicts with %s in %s", w.base, text.Some(r.conflicts)))
	}
	if r.unpushed > 0 {
		commits := text.Count(r.unpushed, "unpushed commit")
		warnings = append(warnings, text.Safef("it also holds %s of your local %s", commits, w.base))
	}
	return warnings
}
