package branch

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/forge"
	"handoff-tui/internal/git"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/task"
	"handoff-tui/internal/text"
	"handoff-tui/monitor/workspace"
)

// How often `git status` runs in the worktree of a session.
const (
	statusEvery      = 15 * time.Second
	quietStatusEvery = time.Minute     // once it has found nothing new
	restStatusEvery  = 5 * time.Minute // once its turn is over, when only people edit there
)

// changeKey is made of the signs that a worktree may have changed. While it stays the same, git is not asked again.
type changeKey struct {
	rested    time.Time
	logSize   int64
	index     filestamp.Stamp
	refreshes int
	workspace *workspace.Workspace
}

// Channel follows one session's branch. Its zero value is ready, and it is for one goroutine.
type Channel struct {
	Stamps bool // at rest, the worktree may be believed unchanged for as long as the stamps of its files are

	reading   *Reading
	refreshes int
	wanted    changeKey // as last observed
	awaited   int       // the check of the repository's refs that was asked for when wanted changed

	pullAwaited bool
	statusQuiet bool // the last `git status` found nothing new

	// What the reading was made from.
	key      changeKey
	status   git.Status
	statusAt time.Time
	refs     *git.Refs
	headTip  string // of the branch that was checked out
	record   *ledger.Record
}

// Reading is the latest reading, or nil before the first.
func (c *Channel) Reading() *Reading { return c.reading }

// Refresh has the worktree read again, unless that was done within some time.
func (c *Channel) Refresh(unlessWithin time.Duration) {
	if time.Since(c.statusAt) >= unlessWithin {
		c.refreshes++
	}
}

// Observe notes what is known of the session now, and reports whether the reading is from before its turn ended. With
// recheck it also looks for edits that people have made in the worktree of a finished session.
func (c *Channel) Observe(s Subject, repo *Repo, recheck bool, now time.Time) (pending bool) {
	atRest := !s.Busy && c.reading != nil && s.Workspace.Worktree() != ""
	if recheck && atRest && now.Sub(c.statusAt) >= restStatusEvery {
		c.refreshes++
	}
	key := c.wanted
	key.workspace, key.refreshes = s.Workspace, c.refreshes
	if !s.Busy {
		key.rested = s.IdleSince
	} else if now.Sub(c.statusAt) >= c.statusPause() {
		key.logSize = s.LogSize
	}
	indexDue := c.reading == nil || (recheck && c.reading.Unlanded())
	if s.Workspace.Worktree() != "" && !s.Busy && indexDue {
		key.index = filestamp.Of(filepath.Join(s.Workspace.Checkout.GitDir, "index"))
	}
	if key != c.wanted {
		c.wanted, c.awaited = key, repo.Recheck()
	}
	if r := c.reading; r != nil && repo.Refs != nil && r.Pushed != repo.pushed(r.Name, r.Tip) {
		next := *r
		next.Pushed = !r.Pushed
		c.reading = &next
	}
	repo.use(s, c.reading)
	c.observePull(s, repo)
	return !s.Busy && (c.reading == nil || c.key.rested != key.rested)
}

// PullAwaited reports whether the forge has yet to be asked about the branch as it now stands.
func (c *Channel) PullAwaited() bool { return c.pullAwaited }

func (c *Channel) observePull(s Subject, repo *Repo) {
	if c.reading == nil {
		return
	}
	var p *Pull
	p, c.pullAwaited = repo.pullOf(s, c.reading)
	stale := p != nil && p.State == forge.Open && (repo.pulls.failure() != nil || repo.cfg.RemoteEvery == 0)
	if p != c.reading.Pull || stale != c.reading.PullStale {
		next := *c.reading
		next.Pull, next.PullStale = p, stale
		c.reading = &next
	}
}

func (c *Channel) failed() bool { return c.reading != nil && c.reading.Err != nil }

// Due reports whether anything that the reading rests on has changed. A one-shot command does not try again after a
// failure, since with enough sessions whose git hangs it would never end.
func (c *Channel) Due(record *ledger.Record, repo *Repo, oneShot bool) bool {
	if repo.checked < c.awaited {
		return false
	}
	retry := c.failed() && !oneShot && time.Since(c.statusAt) >= statusEvery
	return repo.err != nil || repo.Refs != c.refs || c.wanted != c.key || record != c.record || retry
}

// Task reads the branch if that is due. Plan is nil unless the session is an agent of one.
func (c *Channel) Task(s Subject, repo *Repo, plan *Subject, oneShot bool) task.Task {
	if !c.Due(s.Record, repo, oneShot) {
		return nil
	}
	if repo.err != nil {
		c.key, c.refs = c.wanted, nil
		if c.failed() && text.OfError(c.reading.Err) == text.OfError(repo.err) {
			return nil
		}
		c.fail(s, repo.err)
		return func(context.Context) func() { return func() {} } // for the pass that follows every task
	}
	return c.read(s, repo, repo.baseline(plan))
}

func (c *Channel) read(s Subject, repo *Repo, base baseline) task.Task {
	key, status := c.wanted, c.status
	known, rewinds := repo.Works[s.ID], repo.rewinds
	begun := repo.surveyed[s.ID]
	delete(repo.surveyed, s.ID)
	headMoved := base.refs.Tips[git.Heads+status.Branch] != c.headTip
	statusDue := key != c.key || c.failed() || headMoved
	// Stamping takes as long as asking git, so it is kept for work that has stood still since an earlier reading.
	stands := c.Stamps && !s.Busy && known.Span.Tip != "" && known.Span.Tip == base.refs.Tips[git.Heads+known.Span.Branch]
	stored := storedStatus{s.Workspace.Checkout, repo.cfg.Cache()}
	return func(ctx context.Context) func() {
		var err error
		if top := s.Workspace.Worktree(); top == "" {
			status = stranded(ctx, s, base)
		} else if statusDue && stands {
			status, err = stored.read(ctx, base.refs)
		} else if statusDue {
			status, err = git.Dir(top).Status(ctx)
		}
		var r *Reading
		var now knownWork
		if err == nil {
			r, now, err = follow(ctx, s, base, status, known, begun)
		}
		return func() {
			if repo.rewinds != rewinds { // it may have found the work in a base that no longer has it
				return
			}
			c.refs, c.key = base.refs, key
			c.record = s.Record
			if statusDue || err != nil {
				c.statusAt = time.Now()
			}
			if err != nil {
				c.fail(s, err)
				return
			}
			r.At, r.Pushed = time.Now(), repo.pushed(r.Name, r.Tip)
			if statusDue {
				c.noteStatus(status)
			}
			c.reading, c.status = r, status
			c.headTip = base.refs.Tips[git.Heads+status.Branch]
			repo.Works[s.ID] = now
			repo.unsaved = repo.unsaved || !known.answers(now)
		}
	}
}

func (c *Channel) noteStatus(status git.Status) {
	c.statusQuiet = status.Head == c.status.Head && slices.Equal(status.Dirty, c.status.Dirty)
}

func (c *Channel) statusPause() time.Duration {
	if c.statusQuiet {
		return quietStatusEvery
	}
	return statusEvery
}

// stranded is what is left of the status of a worktree that was deleted by hand.
func stranded(ctx context.Context, s Subject, base baseline) git.Status {
	tornDown := s.Record != nil && s.Record.TornDown
	if attached := base.refs.Worktrees[s.Workspace.Branch] == s.Workspace.Dir; tornDown || attached {
		return git.Status{}
	}
	return git.Status{Head: base.registered().Stranded(ctx, s.Workspace.Dir)}
}

func (c *Channel) fail(s Subject, err error) {
	r := Reading{Name: s.Workspace.Branch}
	if c.reading != nil {
		r = *c.reading
	}
	r.Err = err
	c.reading = &r
}
