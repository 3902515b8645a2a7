package land

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"handoff-tui/internal/activity"
	"handoff-tui/internal/config"
	"handoff-tui/internal/files"
	"handoff-tui/internal/git"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/text"
	"handoff-tui/monitor"
	"handoff-tui/monitor/progress"
)

// CleanupOptions are the user's choices for one cleanup.
type CleanupOptions struct {
	Discard bool // unlanded commits and uncommitted files go too, and are kept for a restore
}

// Cleanup is the dry run of removing a row with its worktree and branch. A plan's agents and a chain's earlier hops go
// with it.
type Cleanup struct {
	Row         *monitor.Row
	Steps       []string
	Bulky       []Bulky // ignored, and too large to keep; an agent's are given by their full path
	Refusals    refusal.List
	Discardable bool // Discard would lift every refusal

	options CleanupOptions
	parts   []*part // the rows below it, then the row itself
}

// part is the cleanup of one row.
type part struct {
	*work
	teardown  *teardown // nil when only the row goes
	obstacles refusal.List
	losses    refusal.List // the refusals that Discard lifts
	discarded refusal.List // those that it has lifted
}

func (p *part) refusals() refusal.List { return slices.Concat(p.obstacles, p.losses) }

// PrepareCleanup is the dry run for a row, given by id, prefix or name. It changes nothing of the user's.
func PrepareCleanup(ctx context.Context, cfg config.Config, id string, o CleanupOptions) (*Cleanup, error) {
	dryRun := func(w *work) (*Cleanup, error) { return w.prepareCleanup(ctx, o) }
	c, err := planOn(ctx, &monitor.RowReader{Config: cfg}, id, "", dryRun)
	return c, safe(err)
}

func (w *work) prepareCleanup(ctx context.Context, o CleanupOptions) (*Cleanup, error) {
	if why := w.row.Can(monitor.Cleanup); why != nil {
		return nil, why
	}
	c := &Cleanup{Row: w.row, options: o}
	for _, row := range w.rowsBelow() {
		below, err := w.member(ctx, row)
		if err == nil {
			err = c.add(ctx, below)
		}
		if err != nil {
			return nil, safe(err)
		}
	}
	if err := c.add(ctx, w); err != nil {
		return nil, safe(err)
	}
	blocked := slices.ContainsFunc(c.parts, func(p *part) bool { return len(p.obstacles) > 0 })
	c.Discardable = len(c.Refusals) > 0 && !blocked
	return c, nil
}

// rowsBelow lists a plan's agents or a chain's earlier hops, oldest first. A hop belongs to its chain only through the
// later ones, so in any other order a cleanup that is cut short would leave some behind for good.
func (w *work) rowsBelow() []*monitor.Row {
	var below []*monitor.Row
	for _, row := range w.snapshot.Rows {
		isAgent := row.PlanID == w.row.ID && row.Verdict != monitor.Queued
		if isAgent || row.FoldedUnder == w.row.ID {
			below = append(below, row)
		}
	}
	slices.SortStableFunc(below, func(a, b *monitor.Row) int { return a.Began().Compare(b.Began()) })
	return below
}

func (c *Cleanup) add(ctx context.Context, w *work) error {
	p, err := w.planCleanup(ctx, c.options, true)
	if err != nil {
		return err
	}
	c.parts = append(c.parts, p)
	c.Refusals.Append(p.refusals()...)
	c.Steps = append(c.Steps, texts(w.stopSteps())...)
	if t := p.teardown; t != nil && len(t.obstacles) == 0 {
		c.Steps = append(c.Steps, t.preview()...)
		for _, b := range t.bulky {
			if w.row.ID != c.Row.ID {
				b.Path = w.tree + "/" + b.Path
			}
			c.Bulky = append(c.Bulky, b)
		}
	}
	c.Steps = append(c.Steps, p.removeRowStep(&journal{}).text)
	return nil
}

func (w *work) planCleanup(ctx context.Context, o CleanupOptions, dryRun bool) (*part, error) {
	p := &part{work: w, obstacles: w.inUse()}
	switch plan := w.row.Plan; {
	case plan == nil || plan.Unattended || plan.Stage == progress.Finished:
	case !plan.LeftToSupervisor:
		p.obstacles.Add("the plan "+w.row.Name+" is still being run", "wait for it, or end its `handoff-tui plan`")
	case plan.Stage != progress.Halted:
		p.obstacles.Add("the plan "+w.row.Name+" is still being run", "wait for it, or stop its agents")
	}
	onBaseItself := w.tree == "" && w.branch == w.base
	if !w.own() || onBaseItself {
		return p, nil
	}
	if w.tree != "" || w.row.Workspace.Gone {
		p.obstacles.Append(w.otherSessions(w.snapshot)...)
		w.interrupted, w.dirty = nil, w.row.Branch.Dirty // only a landing takes up its own rebase
		p.losses = w.unfinished(", or give it up with --discard")
	}
	if err := w.fetch(ctx); err != nil {
		return nil, err
	}
	compared, _, err := w.compare(ctx, w.bases())
	if err != nil {
		return nil, err
	}
	landed := compared.InBase != ""
	if !landed && compared.Ahead > 0 {
		if err := p.objectToUnlanded(ctx, compared); err != nil {
			return nil, err
		}
	}
	options := teardownOptions{dryRun: dryRun, landed: landed, discard: o.Discard, onRemote: len(p.losses) == 0 || landed}
	if o.Discard {
		p.discarded, p.losses = p.losses, nil
	}
	if p.teardown, err = w.planTeardown(ctx, options); err != nil {
		return nil, err
	}
	p.obstacles.Append(p.teardown.obstacles...)
	return p, nil
}

// objectToUnlanded lists the commits that the base lacks. Those that only came with the branch that the row's was cut
// from are safe while another branch has them.
func (p *part) objectToUnlanded(ctx context.Context, compared git.Work) error {
	lines := []string{p.tip}
	for _, base := range p.bases() {
		lines = append(lines, "^"+base)
	}
	for name, tip := range p.refs.Tips {
		own := name == git.Heads+p.branch || name == p.refs.TrackingRef(p.branch) || strings.HasPrefix(name, git.Own)
		if !compared.Made && !own {
			lines = append(lines, "^"+tip)
		}
	}
	out, err := p.git.Ask(ctx, lines, "rev-list", "--no-commit-header", "--format=%h %s", "--stdin")
	if out == "" {
		return err
	}
	commits, lacks := strings.Split(out, "\n"), "lacks"
	if compared.Reverted {
		lacks = "has reverted"
	}
	cause := text.Safef("%s has %s that %s %s (%s)",
		p.label(), text.Count(len(commits), "commit"), p.base, lacks, text.Several(commits))
	p.losses.Add(cause, "run `handoff-tui land "+p.row.ID+"`, or give the work up with --discard")
	return err
}

// Run removes what the dry run showed, after checking everything again under the repository's lock. With an error the
// row stays.
func (c *Cleanup) Run(ctx context.Context, p Progress) (notes []string, err error) {
	if err := c.Refusals.Err(); err != nil {
		return nil, err
	}
	own, j := c.parts[len(c.parts)-1], &journal{Progress: p}
	unlock, err := lock(ctx, own.cfg, own.row.Workspace.Checkout, j)
	if err != nil {
		return nil, safe(err)
	}
	defer unlock()
	for _, shown := range c.parts {
		if err := shown.run(ctx, c.options, j); err != nil {
			return j.notes, safe(err)
		}
	}
	activity.For(own.cfg).Note(ctx, c.entry())
	return j.notes, nil
}

// entry is the one line of the activity for a row and all that went with it.
func (c *Cleanup) entry() activity.Entry {
	e := activity.Entry{Kind: activity.CleanedUp, ID: c.Row.ID, Name: c.Row.Name, Text: "cleaned up"}
	if slices.ContainsFunc(c.parts, func(p *part) bool { return len(p.discarded) > 0 }) {
		e.Text = "discarded with its unlanded work"
	}
	return e
}

// again is the part as it now stands, if that is still within what was shown.
func (p *part) again(ctx context.Context, o CleanupOptions) (*part, error) {
	w, err := find(ctx, p.rows, p.row.ID, "")
	if err != nil {
		return nil, err
	}
	now, err := w.planCleanup(ctx, o, w.row.Live())
	if err != nil {
		return nil, err
	}
	if err := now.refusals().Err(); err != nil || now.teardown == nil {
		return now, err
	}
	if p.teardown == nil || now.branch != p.branch {
		return nil, changedSince("it has moved to another branch")
	}
	now.teardown.allowBulky(p.teardown.bulky, time.Time{})
	return now, now.teardown.obstacles.Err()
}

func (p *part) run(ctx context.Context, o CleanupOptions, j *journal) error {
	now, err := p.again(ctx, o)
	if err == nil && now.row.Live() {
		if err = j.run(ctx, now.stopSteps()...); err == nil {
			now, err = p.again(ctx, o)
		}
	}
	if err != nil {
		return err
	}
	if now.teardown != nil {
		if err := now.teardown.run(ctx, j); err != nil {
			return err
		}
	}
	return j.run(ctx, now.removeRowStep(j))
}

func (p *part) removeRowStep(j *journal) step {
	return step{text: text.Safef("Remove the row of %s (%s)", p.row.Name, p.row.ID), do: func(ctx context.Context) error {
		if err := p.record(ctx, func(r *ledger.Record) { r.Cleaned, r.Restored = true, false }); err != nil {
			return err
		}
		if err := p.ledger().RemoveHandover(p.row.ID); err != nil {
			return err
		}
		if err := p.dateTeardown(); err != nil {
			return err
		}
		if s := p.row.Session; s != nil && p.sessionOwnsNothing(ctx) {
			if err := s.Backend.Remove(ctx, s.ID); err != nil {
				j.note("%s still lists the session: %s", s.Backend.Info().Title, err.Error())
			}
		}
		return nil
	}}
}

// dateTeardown puts the row first among those that can be restored, even if a landing tore it down long ago. A list
// that cannot be read is left alone.
func (p *part) dateTeardown() error {
	kept, err := p.ledger().Teardown(p.key)
	if mayWrite := err == nil || errors.Is(err, fs.ErrNotExist); mayWrite {
		kept.Key, kept.At = p.key, time.Now()
		return p.ledger().PutTeardown(kept)
	}
	return nil
}

// sessionOwnsNothing reports whether the agent would find no worktree and no branch to delete with the session.
func (w *work) sessionOwnsNothing(ctx context.Context) bool {
	s := w.row.Session
	if files.Exists(s.Worktree) {
		return false
	}
	if s.WorktreeBranch == "" {
		return true
	}
	repo := w.row.Workspace.Checkout
	if repo.Top == "" {
		return false
	}
	tip, err := git.Dir(repo.Main()).Commit(ctx, git.Heads+s.WorktreeBranch)
	return err == nil && tip == ""
}
