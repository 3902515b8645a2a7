package branch

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"handoff-tui/internal/git"
	"handoff-tui/internal/task"
	"handoff-tui/internal/text"
)

const (
	maxBackoff    = 10 * time.Minute
	quickRemote   = 50 * time.Millisecond // a remote this quick is asked afresh by every one-shot command
	oneShotRemote = 3 * time.Second       // how long such a command waits for an answer
)

// remoteReading is what the remote last said of its branches.
type remoteReading struct {
	git.Advertised
	At       time.Time // the last answer
	Tried    time.Time
	Took     time.Duration
	Failures int
	Err      string
	Stamps   [2]uint64 // of the refs there and here at that answer; the first is 0 unless the remote is on this machine
	Doubted  bool      // our private copy of the base may hold commits that the remote has dropped
}

// privateRefStale reports whether the user has fetched or pushed the base to somewhere else than our private copy of
// it.
func privateRefStale(old, now *git.Refs) bool {
	private, tracking := now.Tips[now.FetchedRef(now.Base)], now.TrackingRef(now.Base)
	return private != "" && now.Tips[tracking] != old.Tips[tracking] && now.Tips[tracking] != private
}

// contradicts names the tracking ref of the base if the remote was last seen elsewhere, at a commit that we have.
func (last remoteReading) contradicts(old, now *git.Refs) string {
	tracking, said := now.TrackingRef(now.Base), last.Tips[now.Base]
	moved := old == nil || old.Tips[tracking] != now.Tips[tracking]
	fetched := said != "" && said == now.Tips[now.FetchedRef(now.Base)]
	if moved || last.Doubted || !fetched || said == now.Tips[tracking] {
		return ""
	}
	return tracking
}

// pause is the time between two questions, which doubles with each failure.
func (last remoteReading) pause(every time.Duration) time.Duration {
	return backOff(every, last.Failures)
}

// backOff doubles a pause some times, up to maxBackoff.
func backOff(every time.Duration, times int) time.Duration {
	return max(every, min(min(every, maxBackoff)<<min(max(times, 0), 10), maxBackoff))
}

// AskEvery changes the time between two questions to the remote or the forge. Zero asks none.
func (r *Repo) AskEvery(pause time.Duration) { r.cfg.RemoteEvery = pause }

func (r *Repo) remoteDue(now time.Time, oneShot bool) bool {
	last, every := r.Remote, r.cfg.RemoteEvery
	switch {
	case every == 0, r.checked == 0, r.err != nil, r.Refs.Remote == "":
		return false
	case !r.watched && !last.Doubted, oneShot && r.asked:
		return false
	case !r.asked && last.Took < quickRemote:
		return true
	}
	return now.Sub(last.Tried).Abs() >= last.pause(every)
}

// RemoteTask asks the remote for its branches if that is due, and fetches the base if it has moved.
func (r *Repo) RemoteTask(now time.Time, oneShot bool) task.Task {
	if !r.remoteDue(now, oneShot) {
		return nil
	}
	last, refs := r.Remote, *r.Refs
	dir := git.Dir(r.checkout.Main())
	r.asked, r.Remote.Doubted = true, false
	stamps := [2]uint64{refs.RemoteStamp(), r.Stamp}
	settled := last.Err == "" && !last.Doubted && !lacks(refs, last.Tips[refs.Base])
	if settled && stamps == last.Stamps && !slices.Contains(stamps[:], 0) { // it would only say the same
		r.Remote.At, r.Remote.Tried = now, now
		return nil
	}
	return func(ctx context.Context) func() {
		next, err := last.ask(ctx, dir, refs, oneShot)
		fetched := err == nil && !r.cfg.ReadOnly && !refs.Partial && lacks(refs, next.Tips[refs.Base])
		if fetched {
			err = dir.FetchPrivately(ctx, refs, refs.Base)
		}
		next.Err, next.Failures = text.OfError(err), 0
		next.Stamps = stamps
		if err != nil {
			next.Failures = last.Failures + 1
		}
		return func() {
			stillDoubted := last.Doubted && err != nil
			next.Doubted = r.Remote.Doubted || stillDoubted
			slow := max(next.Took, last.Took) >= quickRemote
			r.Remote = next
			r.unsaved = r.unsaved || slow || stamps != last.Stamps || next.Head != last.Head || last.Doubted
			newDefault := next.Head != last.Head && next.Head != refs.Base
			if fetched || newDefault || next.contradicts(r.Refs, r.Refs) != r.Stale {
				r.Stamp, r.seen = 0, 0
				r.Recheck()
			}
		}
	}
}

func (last remoteReading) ask(ctx context.Context, dir git.Dir, refs git.Refs, oneShot bool) (remoteReading, error) {
	if oneShot {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, oneShotRemote, errors.New("no answer within "+oneShotRemote.String()))
		defer cancel()
	}
	next := last
	next.Tried = time.Now()
	said, err := dir.AskRemotes(ctx, refs)
	next.Took = time.Since(next.Tried)
	if err == nil {
		maps.DeleteFunc(said.Tips, func(branch, _ string) bool { return refs.Tip(branch) == "" })
		next.Advertised, next.At = said, next.Tried
	}
	return next, err
}

// lacks reports whether the remote's base has to be fetched. A private copy, once made, follows the remote both ways.
func lacks(refs git.Refs, tip string) bool {
	known := cmp.Or(refs.Tips[refs.FetchedRef(refs.Base)], refs.Tips[refs.TrackingRef(refs.Base)])
	return tip != "" && tip != known
}

// pushed believes the remote, unless git has recorded a push since it was asked.
func (r *Repo) pushed(branch, tip string) bool {
	pushedSince := r.Refs.Tips[r.Refs.TrackingRef(branch)] == tip && r.RefsAt.After(r.Remote.At)
	return tip != "" && (r.Remote.Tips[branch] == tip || pushedSince)
}
