package supervise

import (
	"log/slog"
	"time"

	"handoff-tui/monitor"
)

// ignoresEvery is the least time between two looks at the user's global ignore rules.
const ignoresEvery = time.Second

// ignoreFollower updates the copy of those rules in each worktree that has rules of its own. It starts no process.
type ignoreFollower struct{ last time.Time }

func (f *ignoreFollower) check(s *monitor.Snapshot, now time.Time) {
	if now.Sub(f.last).Abs() < ignoresEvery {
		return
	}
	f.last = now
	for _, r := range s.Rows {
		if !r.Busy() || !r.Workspace.Checkout.Linked() {
			continue
		}
		if err := r.Workspace.Checkout.FollowGlobalIgnores(); err != nil {
			slog.Debug("global ignore rules not copied", "row", r.ID, "err", err)
		}
	}
}
