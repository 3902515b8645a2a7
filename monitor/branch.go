package monitor

import (
	"slices"
	"strings"
	"time"

	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/text"
)

// Branch is the branch channel for one row.
type Branch struct {
	git.Work
	Name          string // "" when HEAD is detached and it was given none
	Tip           string // "" when the branch no longer exists
	Base          string
	Remote        string
	Dirty         []string
	Carried       []string // uncommitted files that came from the user's checkout and are untouched, and so not in Dirty
	OutOfScope    []string // changed files outside the scope
	Scope         handoff.Scope
	Pushed        bool
	OnlyInherited bool      // all that it has came from the branch that it was cut from
	At            time.Time // zero if it has never been read
	Err           error     // the other fields are then as last read
}

// Unlanded reports whether there are commits or uncommitted files that the base lacks.
func (b *Branch) Unlanded() bool {
	return len(b.Dirty) > 0 || b.UnlandedCommits() > 0
}

// UnlandedCommits is the number of the row's commits whose content the base lacks.
func (b *Branch) UnlandedCommits() int {
	if b.InBase != "" || b.OnlyInherited {
		return 0
	}
	return b.Ahead
}

// Summary says what stands between the work and the base.
func (b *Branch) Summary() string {
	var parts []string
	if len(b.Dirty) > 0 {
		parts = append(parts, text.Count(len(b.Dirty), "uncommitted file"))
	}
	commits := b.UnlandedCommits() > 0
	if b.Reverted {
		parts = append(parts, "reverted on "+b.Base)
	}
	switch {
	case commits && b.Pushed:
		parts = append(parts, "pushed")
	case commits && b.Remote != "":
		parts = append(parts, "not pushed")
	}
	switch {
	case len(b.OutOfScope) > 0:
		parts = append(parts, "out of scope: "+text.Some(b.OutOfScope))
	case b.Scope.Checked():
		parts = append(parts, "in scope")
	case b.Scope.Declared:
		parts = append(parts, "scope unchecked")
	}
	switch {
	case len(b.Conflicts) > 0:
		parts = append(parts, "conflicts in "+text.Some(b.Conflicts))
	case commits && b.Fork == "":
		parts = append(parts, "no history in common with the base")
	case commits && b.Incomplete:
		parts = append(parts, "conflicts unchecked")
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
	if r.PlanID != "" {
		return r.Source().Scope
	}
	return r.Source().Scope.Lone()
}

// OutOfScope lists the files, committed or not, that the row or a predecessor changed outside its scope.
func (r *Row) OutOfScope(files []git.File, dirty []string) []string {
	scope := r.Scope()
	var strays []string
	for _, f := range files {
		inherited := r.Record != nil && slices.Contains(r.Record.OutOfScope, f.Path)
		inScope := scope.Checked() && scope.Contains(f.Path)
		own := scope.Checked() && !f.Earlier
		if (inherited || own) && !inScope && !r.untouched(f.Path) {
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

// JoinedTip is the commit of a plan's branch that has the work of its agents, or "". Landing the plan rebases that
// branch and deletes it, and from then on it is the branch as it was.
func (r *Row) JoinedTip(refs *git.Refs) string {
	if landing := r.Landing(); landing != nil {
		return landing.Tip
	}
	return refs.Tips[git.Heads+r.Workspace.Branch]
}

// Span is the question that git is asked about the row's work, given where its branch now stands.
func (r *Row) Span(branch, tip string, bases []string, partial bool) git.Span {
	span := git.Span{Branch: branch, Tip: tip, Bases: bases, Partial: partial}
	if landing := r.Landing(); landing != nil && landing.Rebased && landing.Tip == tip {
		span.Rebased = landing.Commit
	}
	if r.Record != nil && r.Record.Start != "" {
		span.Start, span.Since = r.Record.Start, r.Record.At
	}
	return span
}
