package land

import (
	"context"
	"errors"
	"fmt"

	"handoff-tui/internal/text"
)

// mergeSteps do not move the local base for the supervisor, since the user may be at work on it.
func (r *run) mergeSteps(merge step) []step {
	steps := []step{merge, {text: text.Safef("Check that %s has the work", r.remoteName(r.base)), do: r.proveMerge}}
	if !r.dryRun.options.unattended {
		steps = append(steps, r.catchUpStep())
	}
	return append(append(steps, r.recordStep("Record the landing")), r.stopSteps()...)
}

// mergePull looks again, since the gates may have taken long, and since the forge would let an administrator merge what
// its rules forbid. Afterwards it believes only what it reads back.
func (r *run) mergePull(ctx context.Context, way route) error {
	if err := errors.Join(r.stillWanted(ctx), r.rereadTips(ctx), r.askPull(ctx)); err != nil {
		return err
	}
	before := r.row.Branch.OpenPull()
	if r.localTip(r.branch) != r.tip || !r.dryRun.options.canMerge(r.row.Branch) || before.Number != way.pull.number {
		return changedSince("the branch or its pull request has changed")
	}
	if err := r.rememberPull(ctx, way, &before.PullRequest, ""); err != nil {
		return err
	}
	refused := r.forgeState.forge.Merge(ctx, before.PullRequest, way.pull.method)
	ctx = context.WithoutCancel(ctx)
	if err := r.askPullOnce(ctx); err != nil {
		return fmt.Errorf("whether %s was merged is not known, so land it again to find out: %w", before.Label(), err)
	}
	merged, now := r.row.Branch.MergedAsItIs(), r.row.Branch.OpenPull()
	switch {
	case way.pull.Action == EnqueuePull && (merged || (now != nil && now.Queued)):
		return r.rememberPull(ctx, way, &before.PullRequest, "queued "+before.Label())
	case merged:
		return nil
	case refused != nil:
		return fmt.Errorf("%s was not merged: %w", before.Label(), refused)
	}
	return fmt.Errorf("%s is not merged, though the request was accepted: look at %s", before.Label(), before.URL)
}

// proveMerge finds the work in the remote's base, as the branch channel will.
func (r *run) proveMerge(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	if err := r.fetch(ctx); err != nil {
		return err
	}
	compared, _, err := r.compare(ctx, nonEmpty(r.remoteBase))
	if err != nil {
		return err
	}
	p := r.row.Pull()
	if compared.InBase == "" {
		const unproven = "%s is merged, but %s does not show its work, so nothing was removed: land it again later"
		return errors.New(text.Safef(unproven, p.Label(), r.remoteName(r.base)))
	}
	r.commit, r.pushed = compared.InBase, true
	if held, _ := r.git.Holds(ctx, p.MergeCommit, r.remoteBase); held {
		r.commit = p.MergeCommit
	}
	return nil
}
