package land

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/internal/activity"
	"handoff-tui/internal/forge"
	"handoff-tui/internal/git"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/secret"
	"handoff-tui/internal/text"
)

// pullRequest leaves it to the forge to move the base. One landing takes it one action further.
type pullRequest struct{ *work }

func (pullRequest) pushes() bool { return true }

func (t pullRequest) refusal() *refusal.Refusal { return remoteBase(t).refusal() }

func (t pullRequest) steps(r *run, way route) []step {
	if way.pull == nil || t.forgeState.err != nil { // it is refused before an action can be chosen
		return nil
	}
	p, label := way.pull, "#"+strconv.Itoa(way.pull.number)
	bound := func(do func(context.Context, route) error) func(context.Context) error {
		return func(ctx context.Context) error { return do(ctx, way) }
	}
	var steps []step
	if t.remote.Tips[t.branch] != t.tip || p.Action == OfferPull {
		push := text.Safef("Push to %s, without force", t.remoteName(t.branch))
		steps = append(steps, step{text: push, do: bound(r.pushBranch)})
	}
	switch p.Action {
	case OpenPull:
		kind := "a pull request"
		if r.dryRun.options.Draft {
			kind = "a draft pull request"
		}
		open := step{
			text: text.Safef("Open %s into %s of %s", kind, t.base, t.forgeState.forge.Name()),
			do:   bound(r.openPull),
		}
		steps = append(steps, open)
	case UpdatePull, LeavePull:
		leave := "Leave " + label + " open, with its session and its worktree"
		steps = append(steps, step{text: leave, do: bound(r.leavePull)})
	case EnqueuePull:
		queue := step{text: "Add " + label + " at " + git.Short(t.tip) + " to the merge queue", do: bound(r.mergePull)}
		steps = append(steps, queue)
	case MergePull:
		return r.mergeSteps(step{
			text: text.Safef("Merge %s at %s into %s, by %s", label, git.Short(t.tip), t.base, string(p.method)),
			do:   bound(r.mergePull),
		})
	}
	return append(steps, r.followSteps(p.Auto)...)
}

// stillWanted sees what has become of the session while the gates ran, since nothing has stopped it.
func (r *run) stillWanted(ctx context.Context) error {
	now, err := find(ctx, r.rows, r.row.ID, "")
	switch {
	case err != nil:
		return err
	case r.dryRun.options.unattended && !now.row.Record.Follows():
		return errUnfollowed
	}
	return now.inUse().Err()
}

// stillOpen keeps a push from bringing back the branch of a pull request that was merged while the gates ran.
func (r *run) stillOpen(ctx context.Context, way route) error {
	if err := errors.Join(r.stillWanted(ctx), r.askPullOnce(ctx)); err != nil {
		return err
	}
	if p := r.row.Branch.OpenPull(); p == nil || p.Number != way.pull.number {
		return changedSince("its pull request has changed")
	}
	return nil
}

func (r *run) pushBranch(ctx context.Context, way route) error {
	if way.pull.Action == UpdatePull && len(way.gates) > 0 {
		if err := r.stillOpen(ctx, way); err != nil {
			return err
		}
	}
	var said strings.Builder
	_, err := r.git.Run(ctx, git.Call{Args: r.pushArgs(r.branch, r.tip), Output: &said})
	if err != nil {
		return fmt.Errorf("the push to %s failed: remove the cause, and land it again\n%s", r.remoteName(r.branch), &said)
	}
	r.remote = r.remote.With(r.branch, r.tip)
	if way.pull.Action != OfferPull {
		return nil
	}
	r.did, r.link = text.Safef("pushed %s", r.remoteName(r.branch)), offeredLink(said.String())
	if r.link == "" {
		r.note("%s offered no link, as happens when it has the commits already: open the pull request on its site",
			r.refs.RemoteOf(r.branch))
	}
	return nil
}

// offeredLink is the web address in what a remote has said to a push, by preference one about a pull or merge request.
func offeredLink(said string) string {
	best := ""
	for line := range strings.Lines(secret.Mask(ansi.Sanitize(said))) {
		for word := range strings.FieldsSeq(line) {
			isLink := strings.HasPrefix(line, "remote:") &&
				(strings.HasPrefix(word, "https://") || strings.HasPrefix(word, "http://"))
			if isLink && containsAny(word, "pull", "merge", "compare") {
				return word
			}
			if isLink && best == "" {
				best = word
			}
		}
	}
	return best
}

func (r *run) openPull(ctx context.Context, way route) error {
	s, d := r.forgeState, r.dryRun.Pull.Description.masked()
	head := r.refs.RemoteBranch(r.branch)
	proposal := forge.Proposal{Branch: head, Base: r.base, Title: d.Title, Body: d.Body, Draft: r.dryRun.options.Draft}
	opened, err := s.forge.Open(ctx, s.rules, proposal)
	ctx = context.WithoutCancel(ctx)
	// The dashboards learn of it at once. And one may be open in spite of an error: an answer can be lost, and another
	// person can be quicker.
	if r.askPullOnce(ctx) == nil && r.row.Branch.OpenPull() != nil {
		opened, err = r.row.Pull().PullRequest, nil
	}
	if err != nil {
		return fmt.Errorf("the branch is pushed, but no pull request was opened: %w", err)
	}
	return r.rememberPull(ctx, way, &opened, "opened "+opened.Label())
}

func (r *run) leavePull(ctx context.Context, way route) error {
	p := r.row.Pull().PullRequest
	if way.pull.Action == LeavePull {
		r.did, r.link = "left "+p.Label()+" open", p.URL
		r.note("%s", r.row.PullReading(r.rebased.began))
		return r.rememberPull(ctx, way, &p, "")
	}
	_ = r.askPullOnce(ctx) // only so that the dashboards learn of it at once
	return r.rememberPull(ctx, way, &p, "pushed "+git.Short(r.tip)+" to "+p.Label())
}

// rememberPull records that the commit has passed what the user has agreed to, and what was done, unless that is "".
func (r *run) rememberPull(ctx context.Context, way route, p *forge.PullRequest, did string) error {
	o := r.dryRun.options
	ctx = context.WithoutCancel(ctx)
	if did != "" {
		r.did, r.link = did, p.URL
	}
	if did != "" && !o.unattended {
		activity.For(r.cfg).Note(ctx, activity.Entry{Kind: activity.PullRequest, ID: r.row.ID, Name: r.row.Name, Text: did})
	}
	return r.record(ctx, func(record *ledger.Record) {
		if record.PullRequest == nil || record.PullRequest.Number != p.Number {
			record.PullRequest = &ledger.PullRequest{Number: p.Number}
		}
		agreed := record.PullRequest
		agreed.Allow = nonEmpty(slices.Concat(agreed.Allow, way.outOfScope)...)
		agreed.Carried = nonEmpty(slices.Concat(agreed.Carried, way.carried)...)
		agreed.LocalCommits = way.unpushed
		agreed.Gates, agreed.Passed = way.pull.gates, r.tip
		agreed.OwnGates = o.NoGate || len(o.Gates) > 0 || (way.ungated && len(way.pull.gates) > 0)
		if way.pull.Action == EnqueuePull && did != "" {
			agreed.Queued = r.tip
		}
		record.RedGate = nil
	})
}
