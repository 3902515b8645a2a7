package land

import (
	"context"
	"errors"
	"slices"
	"time"

	"handoff-tui/internal/config"
	"handoff-tui/internal/forge"
	"handoff-tui/internal/git"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/text"
	"handoff-tui/monitor"
	"handoff-tui/monitor/branch"
	"handoff-tui/relay"
)

// MostHandBacks is how often the supervisor hands the failed checks of one pull request back.
const MostHandBacks = 3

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
	o.NoGate = agreed.OwnGates && len(agreed.Gates) == 0
	l, err := w.planLanding(ctx, o)
	if err != nil {
		return "", nil, safe(err)
	}
	if p := l.route.pull; p != nil && len(l.Obstacles) == 0 {
		unseen := without(l.route.carried, agreed.Carried)
		switch {
		case p.number != agreed.Number, p.Action == LeavePull:
			return "", nil, nil
		case !slices.Equal(p.gates, agreed.Gates):
			const changed = "the gates on %s are no longer those that you were shown: land it yourself"
			return "", nil, errors.New(text.Safef(changed, l.Base))
		case l.route.unpushed > agreed.LocalCommits:
			const gained = "it has gained unpushed commits of your local %s: land it yourself"
			return "", nil, errors.New(text.Safef(gained, l.Base))
		case len(unseen) > 0:
			return "", nil, errors.New("it has committed your carried " + text.Several(unseen) + ": land it yourself")
		case p.Action == EnqueuePull && agreed.Queued == w.tip:
			return "", nil, errors.New("it has left the merge queue without being merged: see why, and land it yourself")
		}
	}
	outcome, err := l.Run(ctx, Progress{})
	if errors.Is(err, errUnfollowed) {
		return "", nil, nil
	}
	if outcome.Commit != "" {
		outcome.Did = text.Safef("landed in %s as %s", l.Base, git.Short(outcome.Commit))
	}
	return outcome.Did, slices.DeleteFunc(outcome.Notes, IsRoutine), err
}

// HandBackChecks sends a successor the failed checks of its followed pull request, and nothing that a person wrote. It
// reports whether there were any. The commit is recorded first, and the session's own state then tells whether the
// message arrived, so that a kill neither loses it nor has it sent twice.
func HandBackChecks(ctx context.Context, cfg config.Config, id string) (sent bool, err error) {
	w, err := find(ctx, &monitor.RowReader{Config: cfg}, id, "")
	if err == nil {
		err = w.lookForPull(ctx)
	}
	if err != nil || !OwesChecks(w.row) {
		return false, safe(err)
	}
	b := w.row.Branch
	message := w.framed(b.Pull, failuresPrompt(b.Pull, branch.ReadFailures(ctx, w.forgeState.forge, b)))
	err = w.record(ctx, func(r *ledger.Record) {
		r.PullRequest.HandedBack = nonEmpty(append(r.PullRequest.HandedBack, w.tip)...)
		r.PullRequest.HandedBackAt = time.Now()
	})
	if err == nil {
		err = relay.Report(ctx, cfg, w.row.ID, message)
	}
	return err == nil, err
}

// OwesChecks reports whether a followed pull request has failed checks that the supervisor is still to hand back.
func OwesChecks(r *monitor.Row) bool {
	round := HandBackRound(r)
	return round > 0 && round <= MostHandBacks && r.Can(monitor.Fix) == nil
}

// HandBackRound counts, from 1, the commits of a followed pull request whose checks have failed. It is 0 unless those
// of the present one have, and the session has not been told.
func HandBackRound(r *monitor.Row) int {
	if !r.Followed() || r.Verdict != monitor.Blocked || r.Branch.OpenPull() == nil || r.Branch.Checks() != forge.Failed {
		return 0
	}
	agreed := r.Record.PullRequest
	round := slices.Index(agreed.HandedBack, r.Branch.Tip) + 1
	switch {
	case round == 0:
		return len(agreed.HandedBack) + 1
	case round == len(agreed.HandedBack) && r.Subject().IdleSince.Before(agreed.HandedBackAt): // it has had no turn since
		return round
	}
	return 0
}
