package branch

import (
	"path/filepath"
	"slices"
	"time"

	"handoff-tui/internal/files"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/ledger"
	"handoff-tui/monitor/workspace"
)

// Subject is all that the channel is told of the session whose work it reads.
type Subject struct {
	ID        string
	Workspace *workspace.Workspace
	Record    *ledger.Record // nil for a session that others launched

	Busy       bool
	IdleSince  time.Time // when it last stopped being busy
	LogSize    int64     // grows as it works
	LastBranch string    // the branch on which it last answered
}

// Landing is our own landing of the work, or nil. It is no proof that the base still has that work.
func (s Subject) Landing() *ledger.Landing {
	if s.Record == nil {
		return nil
	}
	return s.Record.Landing
}

// Source is the handoff behind the session, if one is known.
func (s Subject) Source() ledger.Source {
	if s.Record != nil && (s.Record.Handoff.Path != "" || s.Record.Handoff.Format == handoff.Typed) {
		return s.Record.Handoff
	}
	return s.Workspace.Named
}

// FirstHandoff is the file from which the session's chain began, or "". Those of later hops are ignored by git.
func (s Subject) FirstHandoff() string {
	if s.Record != nil && s.Record.FirstHandoff != "" {
		return s.Record.FirstHandoff
	}
	return s.Source().Path
}

// Scope is the scope as it was at launch.
func (s Subject) Scope() handoff.Scope {
	if s.Record != nil && s.Record.Member != nil {
		return s.Source().Scope
	}
	return s.Source().Scope.Lone()
}

// OutOfScope lists the files, committed or not, that the session or a predecessor changed outside its scope.
func (s Subject) OutOfScope(committed []git.File, dirty []string) []string {
	scope := s.Scope()
	var outside []string
	for _, f := range committed {
		inherited := s.Record != nil && slices.Contains(s.Record.OutOfScope, f.Path)
		inScope := scope.Checked() && scope.Contains(f.Path)
		own := scope.Checked() && !f.Earlier
		if (inherited || own) && !inScope && !s.untouched(f.Path) {
			outside = append(outside, f.Path)
		}
	}
	for _, path := range dirty {
		if scope.Checked() && !scope.Contains(path) {
			outside = append(outside, path)
		}
	}
	slices.Sort(outside)
	return slices.Compact(outside)
}

// carriedUntouched picks, of some committed files, those that are still as they came from the user's checkout.
func (s Subject) carriedUntouched(committed []git.File) []string {
	var paths []string
	for _, f := range committed {
		if s.untouched(f.Path) && s.Record.BySetup[f.Path] == "" {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

// untouched reports whether a file was carried along from the user's checkout and is still as it came.
func (s Subject) untouched(path string) bool {
	top := s.Workspace.Worktree()
	if s.Record == nil || top == "" {
		return false
	}
	digest, carried := s.Record.Carried[path]
	return carried && files.Digest(filepath.Join(top, path)) == digest
}

// JoinedTip is the commit of a plan's branch that has the work of its agents, or "". Landing the plan rebases that
// branch and deletes it, and from then on it is the branch as it was.
func (s Subject) JoinedTip(refs *git.Refs) string {
	if landing := s.Landing(); landing != nil {
		return landing.Tip
	}
	return refs.Tips[git.Heads+s.Workspace.Branch]
}

// Span is the question that git is asked about the work, given where its branch now stands.
func (s Subject) Span(branch, tip string, bases []string, partial bool) git.Span {
	span := git.Span{Branch: branch, Tip: tip, Bases: bases, Partial: partial}
	if landing := s.Landing(); landing != nil && landing.Rebased && landing.Tip == tip {
		span.Rebased = landing.Commit
	}
	if s.Record != nil && s.Record.Start != "" {
		span.Start, span.Since = s.Record.Start, s.Record.At
	}
	return span
}
