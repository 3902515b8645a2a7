package relay

import (
	"context"
	"slices"
	"sync"

	"handoff-tui/internal/config"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/ledger"
	"handoff-tui/monitor"
)

// neighbourReader is readNeighbours, or one that shares its readings among several launches.
type neighbourReader func(
	ctx context.Context, cfg config.Config, wanted monitor.Interest, here, handoffCheckout git.Checkout,
) *monitor.Snapshot

// readNeighbours reads the branches that a launch may collide with or inherit: those of live sessions in the
// repository, and those in the two worktrees.
func readNeighbours(
	ctx context.Context, cfg config.Config, wanted monitor.Interest, here, handoffCheckout git.Checkout,
) *monitor.Snapshot {
	wanted.LiveIn = []git.Checkout{here}
	return monitor.Read(ctx, cfg, monitor.Options{Only: &wanted, Branches: func(r *monitor.Row) bool {
		c := r.Workspace.Checkout
		mayCollide := c.Common == here.Common && (r.Live() || r.Workspace.Gone)
		return mayCollide || c == here || c == handoffCheckout
	}})
}

// aroundHandoff is an interest in the sessions that may have written a handoff, or have been launched from it.
func aroundHandoff(h handoff.Handoff, checkout git.Checkout) monitor.Interest {
	wanted := monitor.Interest{
		Digests: []string{h.Digest},
		Repo:    checkout,
		Since:   filestamp.Of(h.Path).Time().Add(-authorSlack),
	}
	if checkout.Linked() {
		wanted.Folders = []string{checkout.Top}
	}
	if h.Format == handoff.Memory {
		wanted.Worktrees = []string{h.Agent}
	}
	return wanted
}

// withPlace adds the rows whose folder or branch the launch would take.
func (l *Launch) withPlace(wanted monitor.Interest) monitor.Interest {
	place := l.proposal(nil).Place
	wanted.Folders = append(slices.Clone(wanted.Folders), place.Dir, place.Checkout.Top)
	wanted.Branches = []string{place.Branch, l.Record.Branch}
	return wanted
}

// LaunchPreparer gives a PrepareLaunch for many files, which may be called side by side. Those of one checkout share
// one reading of the rows.
func LaunchPreparer(ctx context.Context, cfg config.Config) func(LaunchOptions) *Launch {
	var mu sync.Mutex
	readings := map[[2]git.Checkout]*monitor.Snapshot{}
	shared := func(
		ctx context.Context, cfg config.Config, wanted monitor.Interest, here, handoffCheckout git.Checkout,
	) *monitor.Snapshot {
		mu.Lock()
		defer mu.Unlock()
		key := [2]git.Checkout{here, handoffCheckout}
		if readings[key] == nil || !readings[key].Covers(wanted) {
			readings[key] = readNeighbours(ctx, cfg, wanted, here, handoffCheckout)
		}
		return readings[key]
	}
	return func(o LaunchOptions) *Launch { return draft(ctx, cfg, o, ledger.NewKey(), shared) }
}
