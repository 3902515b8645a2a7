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

// Branch is the branch channel for one row.
type Branch struct {
	git.Work
	Name     string // "" when HEAD is detached and it was given none
	Tip      string // "" when the branch no longer exists
	Base     string
	Remote   string
	Dirty    []string
	Strays   []string // changed files outside the scope
	Scope    handoff.Scope
	Pushed   bool
	Borrowed bool      // all that it has came from the branch that it was cut from
	At       time.Time // zero if it has never been read
	Err      error     // the other fields are then as last read
}

// Unlanded reports whether there are commits or uncommitted files that the base lacks.
func (b *Branch) Unlanded() bool {
	return len(b.Dirty) > 0 || b.Owed() > 0
}

// Owed is the number of the row's commits whose content the base lacks.
func (b *Branch) Owed() int {
	if b.InBase != "" || b.Borrowed {
		return 0
	}
	return b.Ahead
}

// Summary says what stands between the work and the base.
func (b *Branch) Summary() string {
	var parts []string
	if len(b.Dirty) > 0 {
		parts = append(parts, Count(len(b.Dirty), "uncommitted file"))
	}
	commits := b.Owed() > 0
	switch {
	case commits && b.Pushed:
		parts = append(parts, "pushed")
	case commits && b.Remote != "":
		parts = append(parts, "not pushed")
	}
	switch {
	case len(b.Strays) > 0:
		parts = append(parts, "out of scope: "+Some(b.Strays))
	case b.Scope.Checked():
		parts = append(parts, "in scope")
	case b.Scope.Declared:
		parts = append(parts, "scope unchecked")
	}
	switch {
	case len(b.Conflicts) > 0:
		parts = append(parts, "conflicts in "+Some(b.Conflicts))
	case commits && b.Fork == "":
		parts = append(parts, "no history in common with the base")
	case commits:
		parts = append(parts, "merges cleanly")
	}
	return strings.Join(parts, " · ")
}

// Lines totals the diffstat.
func (b *Branch) Lines() (added, deleted int) {
	for _, f := range b.Files {
		added, deleted = added+f.Added, deleted+f.Deleted
	}
	return added, deleted
}

// Scope is the scope of the row as it was at launch.
func (r *Row) Scope() handoff.Scope {
	if r.Under != "" {
		return r.Source().Scope
	}
	return r.Source().Scope.Lone()
}

// Strays lists the files, committed or not, that the row or a predecessor changed outside its scope.
func (r *Row) Strays(files []git.File, dirty []string) []string {
	scope := r.Scope()
	var strays []string
	for _, f := range files {
		inherited := r.Record != nil && slices.Contains(r.Record.Strayed, f.Path)
		if (inherited || scope.Checked() && !f.Earlier) && (!scope.Checked() || !scope.Contains(f.Path)) {
			strays = append(strays, f.Path)
		}
	}
	for _, path := range dirty {
		if scope.Checked() && !scope.Contains(path) {
			strays = append(strays, path)
		}
	}
	slices.Sort(strays)
	return slices.Compact(strays)
}

// Span is the question that git is asked about the row's work, given where its branch now stands.
func (r *Row) Span(branch, tip string, bases []string) git.Span {
	span := git.Span{Branch: branch, Tip: tip, Bases: bases}
	if r.Record != nil && r.Record.Start != "" {
		span.Start, span.Since = r.Record.Start, r.Record.At
	}
	return span
}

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
	status  git.Status
	touch   touch
	want    touch
	refs    *git.Refs
	refTip  string
	record  *ledger.Record
	statted time.Time
}

// observe notes what the row's other channels say, and reports whether the last reading is from before its turn ended.
func (c *branchChannel) observe(r *Row, repo *repoChannel, busy, tick bool, now time.Time) bool {
	w := c.want
	w.site = r.Site
	if s := r.Session; s != nil && !busy {
		w.turn, w.status = s.Updated, s.Status
	}
	if r.Log != nil && busy && now.Sub(c.statted) >= dirtyEvery {
		w.logSize = r.Log.Size
	}
	if top := r.Site.Worktree(); top != "" && !busy && (c.reading == nil || tick && c.reading.Unlanded()) {
		w.index = filestamp.Of(filepath.Join(r.Site.Checkout.GitDir, "index"))
	}
	if w != c.want {
		c.want, repo.check = w, true
	}
	if b := c.reading; b != nil && repo.Refs != nil && b.Pushed != repo.pushed(b.Name, b.Tip) {
		next := *b
		next.Pushed, c.reading = !b.Pushed, &next
	}
	return !busy && (c.reading == nil || c.touch.turn != w.turn)
}

// errand reads the branch if anything that it depends on has changed. base is "" unless the row belongs to a plan.
func (c *branchChannel) errand(r *Row, repo *repoChannel, base string) errand {
	if repo.reading || repo.check {
		return nil
	}
	if repo.err != nil {
		if c.touch = c.want; c.reading == nil || text(c.reading.Err) != text(repo.err) {
			c.fail(r, repo.err)
			return func(context.Context) func() { return func() {} }
		}
		return nil
	}
	refs, want, failed := repo.Refs, c.want, c.reading != nil && c.reading.Err != nil
	if refs == c.refs && want == c.touch && r.Record == c.record && (!failed || time.Since(c.statted) < dirtyEvery) {
		return nil
	}
	status := c.status
	restat := want != c.touch || failed || refs.Tips[git.Heads+status.Branch] != c.refTip
	known := repo.Works[r.ID]
	return func(ctx context.Context) func() {
		var err error
		if top := r.Site.Worktree(); top == "" {
			status = git.Status{}
		} else if restat {
			status, err = git.Dir(top).Status(ctx)
		}
		b := standing(r, refs, status)
		bases := refs.BaseTips(b.Name)
		if tip := refs.Tips[git.Heads+base]; tip != "" {
			b.Base, bases = base, []string{tip}
		}
		span := r.Span(b.Name, b.Tip, bases)
		cached := known.answers(span)
		if !cached {
			if known = (knownWork{Span: span}); err == nil && b.Tip != "" {
				known.Work, err = r.Site.Checkout.Compare(ctx, span)
			}
		}
		b.weigh(r, known.Work)
		return func() {
			if c.refs, c.touch, c.record = refs, want, r.Record; restat {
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
	b.Tip = cmp.Or(b.Tip, refs.Tip(b.Name))
	return b
}

func (b *Branch) weigh(r *Row, work git.Work) {
	b.Work, b.Scope = work, r.Scope()
	b.Made = b.Made || r.Record != nil && r.Record.Inherited
	b.Borrowed = !b.Made && (r.Record == nil || r.Record.MadeBranch)
	b.Strays = r.Strays(b.Files, b.Dirty)
}
