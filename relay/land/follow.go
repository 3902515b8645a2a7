package land

import (
	"context"
	"errors"
	"slices"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/config"
	"handoff-tui/internal/forge"
	"handoff-tui/internal/git"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/text"
	"handoff-tui/monitor"
	"handoff-tui/monitor/branch"
	"handoff-tui/relay"
)

// Advance takes a followed pull request one step further with nobody watching: it pushes, merges or tears down. It runs
// no gate but those that the user was shown, and never opens a pull request. It says what it did, which is "" if there
// turned out to be nothing to do.
func Advance(ctx context.Context, cfg config.Config, id string) (did string, notes []string, err error) {
	w, err := find(ctx, &monitor.RowReader{Config: cfg}, id, "")
	if err != nil || !w.row.Followed() {
		return "", nil, safe(err)
	}
	agreed := *w.row.Record.PullRequest
	o := Options{By: config.ByPullRequest, unattended: true}
	if agreed.OwnGates {
		o.Gates, o.NoGate = agreed.Gates, len(agreed.Gates) == 0
	}
	l, err := w.planLanding(ctx, o)
	if err != nil {
		return "", nil, safe(err)
	}
	if p := l.route.pull; p != nil && len(l.Obstacles) == 0 {
		switch {
		case p.number != agreed.Number, p.Action == LeavePull:
			return "", nil, nil
		case !slices.Equal(p.gates, agreed.Gates):
			return "", nil, errors.New(
				text.Safef("the gates on %s are no longer those that you were shown: land it yourself", l.Base),
			)
		case p.Action == EnqueuePull && agreed.Queued == w.tip:
			return "", nil, errors.New("it has left the merge queue without being merged: see why, and land it yourself")
		}
	}
	outcome, err := l.Run(ctx, Progress{})
	if outcome.Commit != "" {
		outcome.Did = text.Safef("landed in %s as %s", l.Base, git.Short(outcome.Commit))
	}
	return outcome.Did, slices.DeleteFunc(outcome.Notes, IsRoutine), err
}

// HandBackChecks sends a successor the failed checks of its followed pull request, and nothing that a person wrote. It
// reports whether there were any. The commit is recorded first, so that no kill can have them sent twice.
func HandBackChecks(ctx context.Context, cfg config.Config, id string) (sent bool, err error) {
	w, err := find(ctx, &monitor.RowReader{Config: cfg}, id, "")
	if err == nil {
		err = w.lookForPull(ctx)
	}
	if err != nil || !OwesChecks(w.row) {
		return false, safe(err)
	}
	b := w.row.Branch
	message := framed(b.Pull, failuresPrompt(b.Pull, branch.ReadFailures(ctx, w.forgeState.forge, b)))
	before := w.row.Record.PullRequest.HandedBack
	count := func(commits []string) error {
		return w.record(context.WithoutCancel(ctx), func(r *ledger.Record) { r.PullRequest.HandedBack = commits })
	}
	if err := ctx.Err(); err != nil {
		return false, err
	}
	if err := count(append(slices.Clone(before), w.tip)); err != nil {
		return false, err
	}
	err = relay.Reply(ctx, cfg, w.row.ID, agent.Answer{Text: message})
	if err != nil && ctx.Err() == nil && !w.hasResumed(ctx) {
		err = errors.Join(err, count(before))
	}
	return err == nil, err
}

// hasResumed reports whether the session may have got a message whose delivery could not be confirmed.
func (w *work) hasResumed(ctx context.Context) bool {
	now, _, err := w.rows.Read(ctx, w.row.ID)
	return err != nil || now.Busy() || (now.Log != nil && w.row.Log != nil && now.Log.Size != w.row.Log.Size)
}

// OwesChecks reports whether a followed pull request has failed checks that the supervisor may still hand back.
func OwesChecks(r *monitor.Row) bool {
	return HasNewFailure(r) && len(r.Record.PullRequest.HandedBack) < MostHandBacks && r.Can(monitor.Fix) == nil
}

// HasNewFailure reports whether the checks of a followed pull request have failed at a commit that was not handed back.
func HasNewFailure(r *monitor.Row) bool {
	if !r.Followed() || r.Verdict != monitor.Blocked || r.Branch.OpenPull() == nil {
		return false
	}
	return r.Branch.Checks() == forge.Failed && !slices.Contains(r.Record.PullRequest.HandedBack, r.Branch.Tip)
}
