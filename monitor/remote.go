package monitor

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"time"

	"handoff-tui/internal/git"
)

type remoteReading struct {
	git.Advertised
	At       time.Time // the last answer
	Tried    time.Time
	Took     time.Duration
	Failures int
	Err      string
	Doubted  bool // our private copy of the base may hold commits that the remote has dropped
}

// overtaken reports whether the user has fetched or pushed the base to somewhere else than our private copy of it.
func overtaken(old, now *git.Refs) bool {
	private, tracking := now.Tips[now.FetchedRef(now.Base)], now.TrackingRef(now.Base)
	return private != "" && now.Tips[tracking] != old.Tips[tracking] && now.Tips[tracking] != private
}

// contradicts names the tracking ref of the base if the remote was last seen elsewhere, at a commit that we have.
func (r remoteReading) contradicts(old, now *git.Refs) string {
	tracking, said := now.TrackingRef(now.Base), r.Tips[now.Base]
	moved := old == nil || old.Tips[tracking] != now.Tips[tracking]
	if moved || r.Doubted || said == "" || said != now.Tips[now.FetchedRef(now.Base)] || said == now.Tips[tracking] {
		return ""
	}
	return tracking
}

// pause is the time between two questions, which doubles with each failure.
func (r remoteReading) pause(every time.Duration) time.Duration {
	return max(every, min(min(every, maxBackoff)<<min(r.Failures, 10), maxBackoff))
}

func (c *repoChannel) remoteDue(now time.Time, oneShot bool) bool {
	last, every := c.Remote, c.cfg.RemoteEvery
	switch {
	case every == 0, !c.watched && !last.Doubted, c.checked == 0, c.err != nil, c.Refs.Remote == "", oneShot && c.asked:
		return false
	case !c.asked && last.Took < quickRemote:
		return true
	}
	return now.Sub(last.Tried).Abs() >= last.pause(every)
}

// remoteErrand asks the remote for its branches, and fetches the base if it has commits that we lack.
func (c *repoChannel) remoteErrand(now time.Time, oneShot bool) errand {
	if !c.remoteDue(now, oneShot) {
		return nil
	}
	last, refs, dir := c.Remote, *c.Refs, git.Dir(c.checkout.Main())
	c.asked, c.Remote.Doubted = true, false
	return func(ctx context.Context) func() {
		next, err := last.ask(ctx, dir, refs, oneShot)
		fetched := err == nil && !c.cfg.ReadOnly && !refs.Partial && lacks(refs, next.Tips[refs.Base])
		if fetched {
			err = dir.FetchPrivately(ctx, refs, refs.Base)
		}
		if next.Err, next.Failures = errText(err), 0; err != nil {
			next.Failures = last.Failures + 1
		}
		return func() {
			next.Doubted = c.Remote.Doubted || last.Doubted && err != nil
			slow := max(next.Took, last.Took) >= quickRemote
			c.Remote, c.unsaved = next, c.unsaved || slow || next.Head != last.Head || last.Doubted
			newDefault := next.Head != last.Head && next.Head != refs.Base
			if fetched || newDefault || next.contradicts(c.Refs, c.Refs) != c.Stale {
				c.Stamp, c.seen = 0, 0
				c.recheck()
			}
		}
	}
}

func (r remoteReading) ask(ctx context.Context, dir git.Dir, refs git.Refs, oneShot bool) (remoteReading, error) {
	if oneShot {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, oneShotRemote, errors.New("no answer within "+oneShotRemote.String()))
		defer cancel()
	}
	r.Tried = time.Now()
	said, err := dir.AskRemotes(ctx, refs)
	r.Took = time.Since(r.Tried)
	if err == nil {
		maps.DeleteFunc(said.Tips, func(branch, _ string) bool { return refs.Tip(branch) == "" })
		r.Advertised, r.At = said, r.Tried
	}
	return r, err
}

// lacks reports whether the remote's base has to be fetched. A private copy, once made, follows the remote both ways.
func lacks(refs git.Refs, tip string) bool {
	known := cmp.Or(refs.Tips[refs.FetchedRef(refs.Base)], refs.Tips[refs.TrackingRef(refs.Base)])
	return tip != "" && tip != known
}

// pushed believes the remote, unless git has recorded a push since it was asked.
func (c *repoChannel) pushed(branch, tip string) bool {
	recorded := c.Refs.Tips[c.Refs.TrackingRef(branch)] == tip
	return tip != "" && (c.Remote.Tips[branch] == tip || recorded && c.RefsAt.After(c.Remote.At))
}
