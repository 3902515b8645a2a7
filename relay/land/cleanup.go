package land

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"handoff-tui/internal/config"
	"handoff-tui/internal/git"
	"handoff-tui/internal/ledger"
	"handoff-tui/monitor"
	"handoff-tui/relay"
)

// Cleanup is the dry run of removing a row with its worktree and branch, and a plan with its agents.
type Cleanup struct {
	Row      *monitor.Row
	Steps    []string
	Ignored  []string // would go with the worktree; an agent's are given by their full path
	Refusals []string // each names its repair

	parts []*part // the agents, then the row itself
}

// part is the cleanup of one row.
type part struct {
	*work
	teardown *teardown // nil when only the row goes
	remote   bool      // the remote's branch may go too
	refusals []string
}

// PrepareCleanup is the dry run for a row, given by id, prefix or name. It changes nothing of the user's.
func PrepareCleanup(ctx context.Context, cfg config.Config, id string) (*Cleanup, error) {
	own, err := find(ctx, cfg, id, "")
	if err != nil {
		return nil, safe(err)
	}
	c := &Cleanup{Row: own.row}
	for _, row := range own.snapshot.Rows {
		if row.Under != own.row.ID || row.Verdict == monitor.Queued {
			continue
		}
		agent, err := find(ctx, cfg, row.ID, "")
		if err == nil {
			err = c.add(ctx, agent)
		}
		if err != nil {
			return nil, safe(err)
		}
	}
	if err := c.add(ctx, own); err != nil {
		return nil, safe(err)
	}
	c.Refusals = nonEmpty(c.Refusals...)
	return c, nil
}

func (c *Cleanup) add(ctx context.Context, w *work) error {
	p, err := w.part(ctx)
	if err != nil {
		return err
	}
	c.parts, c.Refusals = append(c.parts, p), append(c.Refusals, p.refusals...)
	if w.row.Live() {
		c.Steps = append(c.Steps, w.sayStop())
	}
	if t := p.teardown; t != nil && len(t.obstacles) == 0 {
		c.Steps = append(c.Steps, t.steps(p.remote)...)
	}
	for _, path := range p.lost() {
		if w.row.ID != c.Row.ID {
			path = w.tree + "/" + path
		}
		c.Ignored = append(c.Ignored, path)
	}
	c.Steps = append(c.Steps, say("Remove the row of %s", w.row.Name))
	return nil
}

func (p *part) lost() []string {
	if p.teardown == nil {
		return nil
	}
	return p.teardown.lost()
}

func (w *work) part(ctx context.Context) (*part, error) {
	p := &part{work: w, refusals: w.inUse()}
	if plan := w.row.Plan; plan != nil && !plan.Unattended && plan.Stage != monitor.Finished {
		p.refusals = append(p.refusals, say("the plan %s is still being run: wait for it, or end its `handoff-tui plan`", w.row.Name))
	}
	if !w.own() || w.tree == "" && w.branch == w.base {
		return p, nil
	}
	if w.tree != "" || w.row.Site.Gone {
		p.refusals = append(p.refusals, w.unsettled()...)
	}
	if err := w.fetch(ctx); err != nil {
		return nil, err
	}
	compared, landed, err := w.compare(ctx)
	if err != nil {
		return nil, err
	}
	if landed == "" && compared.Ahead > 0 && compared.InBase == "" {
		if err := p.objectToUnlanded(ctx, compared.Made); err != nil {
			return nil, err
		}
	}
	if p.teardown, err = w.teardown(ctx); err != nil {
		return nil, err
	}
	if landed == "" { // a branch that it only stood on is not its own to delete
		p.teardown.branches = slices.DeleteFunc(p.teardown.branches, func(name string) bool { return !w.madeBranch(name) })
	}
	p.refusals = append(p.refusals, p.teardown.obstacles...)
	if p.remote = landed == "" || w.row.Under != ""; !p.remote {
		p.remote, err = w.holds(ctx, landed, w.remoteBase)
	}
	return p, err
}

// objectToUnlanded lists the commits that the base lacks. Those that only came with the branch that the row's was cut
// from are safe while another branch has them, and so are those that others pushed after we had landed and deleted it.
func (p *part) objectToUnlanded(ctx context.Context, made bool) error {
	if r := p.row.Record; r != nil && r.Landing != nil && p.tree == "" && p.refs.Tips[git.Heads+p.branch] == "" {
		p.tip = ""
		return nil
	}
	others := p.bases()
	for name, tip := range p.refs.Tips {
		if !made && name != git.Heads+p.branch && name != p.refs.TrackingRef(p.branch) && !strings.HasPrefix(name, git.Own) {
			others = append(others, tip)
		}
	}
	out, err := p.git.Run(ctx, git.Call{
		Args:  []string{"rev-list", "--no-commit-header", "--format=%h %s", "--stdin"},
		Stdin: strings.NewReader(strings.Join(append([]string{p.tip}, others...), "\n^") + "\n"),
	})
	if out != "" {
		commits := strings.Split(out, "\n")
		p.refusals = append(p.refusals, say("%s has %s that %s lacks: %s; run `handoff-tui land %s`, or %s",
			p.label(), monitor.Count(len(commits), "commit"), p.base, several(commits), p.row.ID, p.sayDiscard()))
	}
	return err
}

// Run removes what the dry run showed, after checking everything again under the repository's lock. With an error the
// row stays.
func (c *Cleanup) Run(ctx context.Context) (notes []string, err error) {
	if err := refused(c.Refusals); err != nil {
		return nil, err
	}
	unlock, err := c.parts[len(c.parts)-1].lock(ctx, func(string) {})
	if err != nil {
		return nil, safe(err)
	}
	defer unlock()
	for _, shown := range c.parts {
		said, err := shown.run(ctx)
		if notes = append(notes, said...); err != nil {
			return notes, safe(err)
		}
	}
	return notes, nil
}

// again is the part as it now stands, if that is still within what was shown.
func (p *part) again(ctx context.Context, w *work) (*part, error) {
	now, err := w.part(ctx)
	if err != nil {
		return nil, err
	}
	if err := refused(now.refusals); err != nil || now.teardown == nil {
		return now, err
	}
	if p.teardown == nil || now.branch != p.branch {
		return nil, changedSince("it has moved to another branch")
	}
	now.teardown.confirm(p.lost())
	return now, refused(now.teardown.obstacles)
}

func (p *part) run(ctx context.Context) (notes []string, err error) {
	w, err := find(ctx, p.cfg, p.row.ID, "")
	if err != nil {
		return nil, err
	}
	now, err := p.again(ctx, w)
	if err == nil && w.row.Live() {
		if w, err = w.stop(ctx); err == nil {
			now, err = p.again(ctx, w)
		}
	}
	if err != nil {
		return nil, err
	}
	if t := now.teardown; t != nil {
		if notes, err = t.run(ctx, func(string) {}, now.remote); err != nil {
			return notes, err
		}
		if saved, _ := w.git.Commit(ctx, w.recoveryRef(t.rebased)); saved != "" {
			notes = append(notes, say("the branch as it was is kept as %s", w.recoveryRef(t.rebased)))
		}
	}
	if err := w.record(ctx, func(r *ledger.Record) { r.Cleaned = true }); err != nil {
		return notes, err
	}
	if w.row.Session != nil && w.spent(ctx) {
		if err := w.cfg.CLI.Remove(ctx, w.row.ID); err != nil {
			notes = append(notes, say("Claude Code still lists the session: %s", err.Error()))
		}
	}
	return notes, nil
}

// spent reports whether `claude rm` would find no worktree and no branch to delete with the job.
func (w *work) spent(ctx context.Context) bool {
	s := w.row.Session
	if _, err := os.Lstat(s.WorktreePath); !errors.Is(err, fs.ErrNotExist) {
		return false
	}
	if s.WorktreeBranch == "" {
		return true
	}
	repo := w.row.Site.Checkout
	if repo.Top == "" {
		return false
	}
	tip, err := git.Dir(repo.Main()).Commit(ctx, git.Heads+s.WorktreeBranch)
	return err == nil && tip == ""
}

// sayDiscard leaves throwing work away to the user, and to git.
func (w *work) sayDiscard() string {
	if w.tree == "" {
		return say("discard the work with `git branch -D %s`", w.branch)
	}
	return say("discard the work with `git -C %s reset --hard %s`", relay.Quote(w.tree), w.base)
}
