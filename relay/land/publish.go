package land

import (
	"context"
	"fmt"

	"handoff-tui/internal/git"
)

// publish moves the base to the commit that passed: on the remote first, so that a rejection changes nothing here.
func (r *run) publish(ctx context.Context, c course, commit string) error {
	pushes, before := r.pushes(r.shown.options), r.localBase()
	if pushes {
		r.step(r.sayPush(c))
	} else {
		r.step(r.sayForward())
	}
	if err := r.readRefs(ctx); err != nil {
		return err
	}
	if r.localBase() != before {
		return errBaseMoved
	}
	if !pushes {
		if err := r.forward(ctx, commit); err != nil {
			return fmt.Errorf("%s cannot be moved, so nothing was landed: %w", r.base, err)
		}
		r.Commit = commit
		return nil
	}
	if err := r.push(ctx, commit+":"+git.Heads+r.base); err != nil {
		// The answer can be lost after the remote has taken the commit, so the remote is asked and not the error.
		was := r.remoteBase
		if r.fetch(ctx) != nil || r.unreachable != nil || r.remoteBase == was {
			return fmt.Errorf("the push to %s failed, and your %s is as it was: remove the cause, or land locally with --no-push\n%w", r.remoteName(r.base), r.base, err)
		}
		if arrived, _ := r.holds(ctx, commit, r.remoteBase); !arrived {
			return errBaseMoved
		}
	} else {
		r.remoteBase = commit
	}
	r.Commit, r.Pushed = commit, true
	r.catchUp(ctx)
	return nil
}

// push sends one refspec and nothing else, whatever the user's settings add to a push.
func (w *work) push(ctx context.Context, refspec string, flags ...string) error {
	args := append([]string{"-c", "remote." + w.refs.Remote + ".mirror=false", "push", "--quiet", "--no-follow-tags", "--recurse-submodules=check"}, flags...)
	return w.git.Do(ctx, append(args, "--", w.refs.Remote, refspec)...)
}

// resume takes up work that a base already has. The local base follows only to a commit that we gated.
func (r *run) resume(ctx context.Context, landed string) (err error) {
	if r.Pushed, err = r.holds(ctx, landed, r.remoteBase); err != nil {
		return err
	}
	local, err := r.holds(ctx, landed, r.refs.Tips[git.Heads+r.base])
	if err != nil {
		return err
	}
	ours, err := r.ownLanding(ctx)
	if err != nil {
		return err
	}
	switch r.Commit = landed; {
	case !local && ours != "":
		r.catchUp(ctx)
	case !local:
		r.note("your %s does not have it yet; %s", r.base, r.sayCatchUp())
	case !r.Pushed && r.pushes(r.shown.options):
		r.note("only your local %s has it: push that when you are ready", r.base)
	}
	return nil
}

// catchUp brings the local base to what was pushed, or says how to.
func (r *run) catchUp(ctx context.Context) {
	r.step(r.sayForward())
	ctx = context.WithoutCancel(ctx)
	err := r.readRefs(ctx)
	if err == nil && r.refs.Tips[git.Heads+r.base] != "" {
		err = r.forward(ctx, r.Commit)
	}
	if err != nil {
		r.note("%s has the work, but your %s was left behind (%s); %s", r.remoteName(r.base), r.base, err.Error(), r.sayCatchUp())
	}
}

// sayCatchUp does not advise `git pull`, which overwrites an ignored file without a word.
func (w *work) sayCatchUp() string {
	return say("to catch up, run `git fetch %s && git merge --ff-only --no-overwrite-ignore %s` on it", w.refs.Remote, w.remoteName(w.base))
}

// forward fast-forwards the local base: through its working tree where it has one, so that git guards the files there.
func (w *work) forward(ctx context.Context, commit string) error {
	ctx = context.WithoutCancel(ctx)
	now := w.refs.Tips[git.Heads+w.base]
	if now == commit {
		return nil
	}
	if top := w.repo.Suspended(w.base); top != "" {
		return fmt.Errorf("it is being rebased or bisected in %s: finish that first", top)
	}
	if now != "" {
		if behind, err := w.git.IsAncestor(ctx, now, commit); err != nil {
			return err
		} else if !behind {
			return fmt.Errorf("it has commits that %s lacks", git.Short(commit))
		}
	}
	top := w.refs.Worktrees[w.base]
	if top == "" || w.bare(top) {
		return w.git.Do(ctx, "update-ref", "-m", "handoff-tui: land "+w.row.ID, git.Heads+w.base, commit, now)
	}
	err := git.Dir(top).Do(ctx, steady("merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", commit)...)
	if err != nil {
		return fmt.Errorf("commit or move what is in the way in %s: %w", top, err)
	}
	return nil
}

// bare reports whether what git lists as a working tree is only the folder of a bare repository.
func (w *work) bare(top string) bool { return top == w.repo.Common }
