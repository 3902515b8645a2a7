package land

import (
	"context"
	"errors"
	"fmt"

	"handoff-tui/internal/git"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/text"
)

// target is where a landing puts the commit that has passed the gates. It is the one part in which landings differ.
type target interface {
	pushes() bool
	refusal() *refusal.Refusal
	steps(*run, route) []step
}

func (w *work) target(o Options) target {
	if w.refs.Remote == "" || w.plan != "" || o.NoPush {
		return localBranch{}
	}
	if o.whyByPull != "" {
		return pullRequest{w}
	}
	return remoteBase{w}
}

// localBranch moves the local base, or a plan's branch, and leaves the remote as it is.
type localBranch struct{}

func (localBranch) pushes() bool              { return false }
func (localBranch) refusal() *refusal.Refusal { return nil }

func (localBranch) steps(r *run, _ route) []step {
	return []step{{text: text.Safef("Fast-forward %s", r.base), do: func(ctx context.Context) error {
		if err := r.markGatedCommit(ctx); err != nil {
			return err
		}
		if err := r.forward(ctx, r.rebased.commit); err != nil {
			return fmt.Errorf("%s cannot be moved, so nothing was landed: %w", r.base, err)
		}
		r.commit, r.ours = r.rebased.commit, true
		return nil
	}}, r.recordStep("Record the landing")}
}

// remoteBase moves the base on the remote first, so that a rejection changes nothing here.
type remoteBase struct{ *work }

func (remoteBase) pushes() bool { return true }

func (t remoteBase) refusal() *refusal.Refusal {
	if t.unreachable == nil {
		return nil
	}
	return refusal.New(t.refs.Remote+" cannot be reached ("+t.unreachable.Error()+")",
		"try again, or land locally with --no-push")
}

func (t remoteBase) steps(r *run, way route) []step {
	label := text.Safef("Push to %s", t.remoteName(t.base))
	if way.unpushed > 0 {
		label += text.Safef(", which also publishes %s of your local %s", text.Count(way.unpushed, "unpushed commit"), t.base)
	}
	if doubt := t.doubtOfPull(); doubt != "" {
		label += ", though " + doubt
	}
	return []step{{text: label, do: r.pushBase}, r.catchUpStep(), r.recordStep("Record the landing")}
}

// markGatedCommit makes sure that the local base has not moved, and marks the commit for a run that follows a kill.
func (r *run) markGatedCommit(ctx context.Context) error {
	before := r.localBase()
	if err := r.rereadTips(ctx); err != nil {
		return err
	}
	if r.localBase() != before {
		return errBaseMoved
	}
	return r.git.Do(ctx, "update-ref", gatedRef(r.rebased.branchTip()), r.rebased.commit)
}

func (r *run) pushBase(ctx context.Context) error {
	if err := r.markGatedCommit(ctx); err != nil {
		return err
	}
	commit, was := r.rebased.commit, r.remoteBase
	if err := r.push(ctx, r.base, commit); err != nil && meansProtected(err) {
		r.rememberProtection(ctx, true)
		return &ProtectedError{Remote: r.refs.Remote, Base: r.base, rejection: err}
	} else if err != nil {
		// The answer can be lost after the remote has taken the commit, so the remote is asked and not the error.
		if r.fetch(context.WithoutCancel(ctx)) != nil || r.unreachable != nil || r.remoteBase == was {
			return fmt.Errorf("the push to %s failed, and your %s is as it was: remove the cause, or land locally with "+
				"--no-push\n%w", r.remoteName(r.base), r.base, err)
		}
		if arrived, _ := r.git.Holds(context.WithoutCancel(ctx), commit, r.remoteBase); !arrived {
			return errBaseMoved
		}
	} else {
		r.remoteBase = commit
	}
	r.commit = commit
	r.ours = true
	r.pushed = true
	r.rememberProtection(ctx, false)
	return nil
}

// push sets one branch of the remote, whatever the user's settings add to a push. Without a commit it deletes it.
func (w *work) push(ctx context.Context, branch, commit string, flags ...string) error {
	return w.git.Do(ctx, w.pushArgs(branch, commit, flags...)...)
}

func (w *work) pushArgs(branch, commit string, flags ...string) []string {
	remote := w.refs.RemoteOf(branch)
	args := []string{
		"-c",
		"remote." + remote + ".mirror=false",
		"push",
		"--quiet",
		"--no-follow-tags",
		"--recurse-submodules=check",
	}
	args = append(args, flags...)
	return append(args, "--", remote, commit+":"+git.Heads+w.refs.RemoteBranch(branch))
}

// catchUpStep brings the local base to what the remote has taken, or says how to.
func (r *run) catchUpStep() step {
	return step{text: text.Safef("Fast-forward %s", r.base), do: func(ctx context.Context) error {
		ctx = context.WithoutCancel(ctx)
		err := r.rereadTips(ctx)
		if err == nil && r.localTip(r.base) == "" {
			return errSkipped
		}
		if err == nil {
			err = r.forward(ctx, r.commit)
		}
		if _, cutOff := errors.AsType[*cutOffError](err); cutOff {
			return fmt.Errorf("%s has the work, but your %s could not follow: %w", r.remoteName(r.base), r.base, err)
		}
		if err != nil {
			return r.skip("%s has the work, but your %s was left behind (%s); %s",
				r.remoteName(r.base), r.base, err.Error(), r.catchUpAdvice())
		}
		return nil
	}}
}

// catchUpAdvice does not advise `git pull`, which overwrites an ignored file without a word.
func (w *work) catchUpAdvice() string {
	return text.Safef("to catch up, run `git fetch %s && git merge --ff-only --no-overwrite-ignore %s` on it",
		w.refs.Remote, w.remoteName(w.base))
}
