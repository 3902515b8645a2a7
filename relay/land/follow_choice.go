package land

import (
	"context"
	"errors"
	"fmt"

	"handoff-tui/internal/ledger"
	"handoff-tui/relay"
)

const unfollowStep = "Have the supervisor follow it no longer"

var errUnfollowed = errors.New("the supervisor is no longer to follow it")

// followSteps leave the pull request to the supervisor, unless it has that already.
func (r *run) followSteps(auto bool) []step {
	if !auto || r.agreed().Auto {
		return nil
	}
	label := fmt.Sprintf("Have the supervisor hand failed checks back, %d times at most, push what passes the scope "+
		"check and the gates, merge once the repository's rules are met, and tear down", MostHandBacks)
	return []step{{text: label, do: func(ctx context.Context) error {
		if !r.cfg.Background {
			r.note("with background = false, it is followed only while a dashboard or `handoff-tui supervise` runs")
		}
		return r.record(context.WithoutCancel(ctx), func(record *ledger.Record) { record.PullRequest.Auto = true })
	}}}
}

// unfollows reports whether the user takes a pull request back from the supervisor.
func (w *work) unfollows(o Options) bool { return o.Auto != nil && !*o.Auto && w.row.Record.Follows() }

// planUnfollowing makes that all of a landing. It has to work whatever the session, the gates and the network do.
func (l *Landing) planUnfollowing() {
	l.Pull = &PullRequest{Why: "the supervisor follows it", Action: UnfollowPull}
	l.route.pull = &pullRoute{PullRequest: *l.Pull, number: l.Row.Record.PullRequest.Number}
	l.Steps = []string{unfollowStep}
	if l.work.cfg.ReadOnly {
		l.Obstacles.Append(relay.ErrReadOnly)
		l.Refusals = l.Obstacles
	}
}

// unfollow does not wait for the repository's lock, which the supervisor may hold on its way to a merge.
func (l *Landing) unfollow(ctx context.Context) (Outcome, error) {
	if err := l.work.record(ctx, func(record *ledger.Record) { record.PullRequest.Auto = false }); err != nil {
		return Outcome{}, safe(err)
	}
	return Outcome{Did: fmt.Sprintf("the supervisor no longer follows #%d", l.route.pull.number)}, nil
}

// keepOwnGates goes on with the gates that the user gave for a followed pull request, unless they now choose others.
func (w *work) keepOwnGates(o *Options) {
	if agreed := w.agreed(); agreed.Auto && agreed.OwnGates && len(o.Gates) == 0 && !o.NoGate {
		o.Gates = agreed.Gates
	}
}
