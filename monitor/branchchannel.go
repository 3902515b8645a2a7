package monitor

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"handoff-tui/internal/claude"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/ledger"
)

// touch holds whatever, on changing, may mean that the worktree has.
type touch struct {
	turn    time.Time
	status  claude.Status
	logSize int64
	index   filestamp.Stamp
	asked   int // by the user, who selected the row or acted on it
	site    *Site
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
	w.site, w.asked = r.Site, c.asked
	if s := r.Session; s != nil && !busy {
		w.turn, w.status = latest(s.Updated, s.StatusSince), s.Status
	}
	if r.Log != nil && busy && now.Sub(c.statted) >= dirtyEvery {
		w.logSize = r.Log.Size
	}
	if r.Site.Worktree() != "" && !busy && (c.reading == nil || tick && c.reading.Unlanded()) {
		w.index = filestamp.Of(filepath.Join(r.Site.Checkout.GitDir, "index"))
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

// errand reads the branch if that is due. planBranch is "" unless the row belongs to a plan.
func (c *branchChannel) errand(r *Row, repo *repoChannel, planBranch string, oneShot bool) errand {
	if repo.checked < c.awaits {
		return nil
	}
	if repo.err != nil {
		if c.touch, c.refs = c.want, nil; c.failed() && text(c.reading.Err) == text(repo.err) {
			return nil
		}
		c.fail(r, repo.err)
		return func(context.Context) func() { return func() {} } // for the pass that follows an errand
	}
	if !c.outdated(r, repo.Refs, oneShot) {
		return nil
	}
	refs, want, status, known, rewinds := repo.Refs, c.want, c.status, repo.Works[r.ID], repo.rewinds
	restat := want != c.touch || c.failed() || refs.Tips[git.Heads+status.Branch] != c.refTip
	return func(ctx context.Context) func() {
		var err error
		if top := r.Site.Worktree(); top == "" {
			status = git.Status{Head: r.Site.Checkout.Stranded(ctx, r.Site.Dir)}
		} else if restat {
			status, err = git.Dir(top).Status(ctx)
		}
		b := standing(r, refs, status)
		asked := b.question(r, refs, planBranch)
		cached := known.answers(asked)
		if !cached {
			if known = asked; err == nil && b.Tip != "" {
				known.Work, err = r.Site.Checkout.Compare(ctx, known.Span)
			}
		}
		b.weigh(r, known.Work)
		return func() {
			if repo.rewinds != rewinds { // it may have found the work in a base that no longer has it
				return
			}
			if c.refs, c.touch, c.record = refs, want, r.Record; restat || err != nil {
				c.statted = time.Now()
			}
			if err != nil {
				c.fail(r, err)
				return
			}
			b.Pushed = repo.pushed(b.Name, b.Tip)
			c.reading, c.status, c.refTip = b, status, refs.Tips[git.Heads+status.Branch]
			repo.Works[r.ID], repo.unsaved = known, repo.unsaved || !cached
		}
	}
}

// question settles what the branch is measured against.
func (b *Branch) question(r *Row, refs *git.Refs, planBranch string) knownWork {
	bases := refs.BaseTips(b.Name)
	if tip := refs.Tips[git.Heads+planBranch]; tip != "" {
		b.Base, bases = planBranch, []string{tip}
	}
	return knownWork{Span: r.Span(b.Name, b.Tip, bases), WholeBase: b.Base == refs.Base && b.Name != refs.Base}
}

func (c *branchChannel) fail(r *Row, err error) {
	b := Branch{Name: r.Site.Branch}
	if c.reading != nil {
		b = *c.reading
	}
	b.Err, c.reading = err, &b
}

// standing says which branch is the row's and where it stands.
func standing(r *Row, refs *git.Refs, status git.Status) *Branch {
	b := &Branch{Name: cmp.Or(status.Branch, r.Site.Branch), Tip: status.Head, Dirty: status.Dirty, Base: refs.Base, Remote: refs.Remote, At: time.Now()}
	if !r.Site.Checkout.Linked() && !r.Site.Gone && !r.Busy() {
		// People switch branches in the main checkout, so the one that counts is the one where its turn ended.
		own := r.Site.Branch
		if r.Log != nil && refs.Tips[git.Heads+r.Log.Branch] != "" {
			own = r.Log.Branch
		}
		if own != status.Branch {
			b.Name, b.Tip, b.Dirty = own, "", nil
		}
	}
	if !r.Site.Checkout.Linked() { // where everybody's memory records lie, and often the handoff itself
		b.Dirty = slices.DeleteFunc(slices.Clone(b.Dirty), func(path string) bool {
			return strings.HasPrefix(path, handoff.MemoryDir+"/") || filepath.Join(r.Site.Checkout.Top, path) == r.Source().Path
		})
	}
	b.Tip = cmp.Or(b.Tip, refs.Tip(b.Name))
	return b
}

func (b *Branch) weigh(r *Row, work git.Work) {
	b.Work, b.Scope = work, r.Scope()
	b.Made = b.Made || r.Record != nil && r.Record.Inherited
	b.Borrowed = !b.Made && (r.Record == nil || r.Record.MadeBranch)
	b.Strays = r.Strays(b.Files, b.Dirty)
}
