package monitor

import (
	"context"
	"path/filepath"
	"time"

	"handoff-tui/internal/claude"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/git"
	"handoff-tui/internal/ledger"
)

// touch holds whatever, on changing, may mean that the worktree has.
type touch struct {
	turn    time.Time
	status  claude.Status
	logSize int64
	index   filestamp.Stamp
	asked   int // by the user, who selected the row or acted on it
	site    *Workspace
}

// branchChannel follows one row's branch.
type branchChannel struct {
	reading *Branch
	asked   int
	want    touch // as last observed
	awaits  int   // the check of the repository's refs that was asked for when want changed

	// What the reading was made from.
	touch   touch
	status  git.Status
	statted time.Time
	refs    *git.Refs
	refTip  string
	record  *ledger.Record
}

// observe notes what the row's other channels say, and reports whether the last reading is from before its turn ended.
func (c *branchChannel) observe(r *Row, repo *repoChannel, busy, tick bool, now time.Time) bool {
	w := c.want
	w.site, w.asked = r.Workspace, c.asked
	if s := r.Session; s != nil && !busy {
		w.turn, w.status = latest(s.Updated, s.StatusSince), s.Status
	}
	if r.Log != nil && busy && now.Sub(c.statted) >= dirtyEvery {
		w.logSize = r.Log.Size
	}
	if r.Workspace.Worktree() != "" && !busy && (c.reading == nil || tick && c.reading.Unlanded()) {
		w.index = filestamp.Of(filepath.Join(r.Workspace.Checkout.GitDir, "index"))
	}
	if w != c.want {
		c.want, c.awaits = w, repo.recheck()
	}
	if b := c.reading; b != nil && repo.Refs != nil && b.Pushed != repo.pushed(b.Name, b.Tip) {
		next := *b
		next.Pushed, c.reading = !b.Pushed, &next
	}
	return !busy && (c.reading == nil || c.touch.turn != w.turn)
}

func (c *branchChannel) failed() bool { return c.reading != nil && c.reading.Err != nil }

// outdated reports whether anything that the reading rests on has changed. A one-shot command does not try again after
// a failure, since with enough rows whose git hangs it would never end.
func (c *branchChannel) outdated(r *Row, refs *git.Refs, oneShot bool) bool {
	retry := c.failed() && !oneShot && time.Since(c.statted) >= dirtyEvery
	return refs != c.refs || c.want != c.touch || r.Record != c.record || retry
}

// errand reads the branch if that is due. plan is nil unless the row belongs to one.
func (c *branchChannel) errand(r *Row, repo *repoChannel, plan *Row, oneShot bool) errand {
	if repo.checked < c.awaits {
		return nil
	}
	if repo.err != nil {
		c.touch, c.refs = c.want, nil
		if c.failed() && errText(c.reading.Err) == errText(repo.err) {
			return nil
		}
		c.fail(r, repo.err)
		return func(context.Context) func() { return func() {} } // for the pass that follows an errand
	}
	if !c.outdated(r, repo.Refs, oneShot) {
		return nil
	}
	refs, want, status := repo.Refs, c.want, c.status
	known, rewinds, y := repo.Works[r.ID], repo.rewinds, repo.yardstick(plan)
	restat := want != c.touch || c.failed() || refs.Tips[git.Heads+status.Branch] != c.refTip
	return func(ctx context.Context) func() {
		var err error
		if top := r.Workspace.Worktree(); top == "" {
			status = git.Status{Head: r.Workspace.Checkout.Stranded(ctx, r.Workspace.Dir)}
		} else if restat {
			status, err = git.Dir(top).Status(ctx)
		}
		var b *Branch
		var now knownWork
		if err == nil {
			b, now, err = follow(ctx, r, y, status, known)
		}
		return func() {
			if repo.rewinds != rewinds { // it may have found the work in a base that no longer has it
				return
			}
			c.refs, c.touch, c.record = refs, want, r.Record
			if restat || err != nil {
				c.statted = time.Now()
			}
			if err != nil {
				c.fail(r, err)
				return
			}
			b.At, b.Pushed = time.Now(), repo.pushed(b.Name, b.Tip)
			c.reading, c.status, c.refTip = b, status, refs.Tips[git.Heads+status.Branch]
			repo.Works[r.ID] = now
			repo.unsaved = repo.unsaved || !known.answers(now)
		}
	}
}

func (c *branchChannel) fail(r *Row, err error) {
	b := Branch{Name: r.Workspace.Branch}
	if c.reading != nil {
		b = *c.reading
	}
	b.Err, c.reading = err, &b
}
