package branch

import (
	"strings"
	"time"

	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/text"
)

// Reading is what the channel says of one session. It is never changed.
type Reading struct {
	git.Work
	Span          git.Span // the question that Work answers
	Name          string   // "" when HEAD is detached and it was given none
	Tip           string   // "" when the branch no longer exists
	Base          string
	Remote        string
	PublishedAs   string // its name there, if that is another
	Dirty         []string
	Carried       []string // uncommitted files that came from the user's checkout and are untouched, and so not in Dirty
	CarriedIn     []string // such files that it has committed
	OutOfScope    []string // changed files outside the scope
	Scope         handoff.Scope
	Pushed        bool
	Pull          *Pull     // nil if it has no pull request, or none is known
	PullStale     bool      // the forge cannot be asked, so Pull is as last read
	OnlyInherited bool      // all that it has came from the branch that it was cut from
	At            time.Time // zero if it has never been read
	Err           error     // the other fields are then as last read
}

// Landed reports whether it has made commits, the base has their work, and nothing is uncommitted.
func (r *Reading) Landed() bool { return r.Made && r.InBase != "" && len(r.Dirty) == 0 }

// Unlanded reports whether there are commits or uncommitted files that the base lacks.
func (r *Reading) Unlanded() bool {
	return len(r.Dirty) > 0 || r.UnlandedCommits() > 0
}

// UnlandedCommits is the number of its commits whose content the base lacks.
func (r *Reading) UnlandedCommits() int {
	if r.InBase != "" || r.OnlyInherited {
		return 0
	}
	return r.Ahead
}

// remark is one part of a summary. A caution is a reason not to land the work without a look.
type remark struct {
	text    string
	caution bool
}

// Summary says what stands between the work and the base.
func (r *Reading) Summary() string {
	var parts []string
	for _, remark := range r.remarks() {
		parts = append(parts, remark.text)
	}
	return strings.Join(parts, " · ")
}

// Cautions lists those parts of the summary that should give pause.
func (r *Reading) Cautions() []string {
	var parts []string
	for _, remark := range r.remarks() {
		if remark.caution {
			parts = append(parts, remark.text)
		}
	}
	return parts
}

func (r *Reading) remarks() []remark {
	var parts []remark
	if len(r.Dirty) > 0 {
		parts = append(parts, remark{text: text.Count(len(r.Dirty), "uncommitted file"), caution: true})
	}
	commits := r.UnlandedCommits() > 0
	if r.Reverted {
		parts = append(parts, remark{text: "reverted on " + r.Base, caution: true})
	}
	if len(r.Surplus) > 0 {
		dropped := r.Base + " has what it has since dropped from " + text.Some(r.Surplus)
		parts = append(parts, remark{text: dropped, caution: true})
	}
	if fate := r.PullFate(); fate != "" {
		parts = append(parts, remark{text: fate, caution: true})
	}
	if commits && len(r.CarriedIn) > 0 {
		parts = append(parts, remark{text: text.Count(len(r.CarriedIn), "carried file"), caution: true})
	}
	switch {
	case commits && r.Pushed && r.PublishedAs != "":
		parts = append(parts, remark{text: text.Safef("pushed as %s", r.PublishedAs)})
	case commits && r.Pushed:
		parts = append(parts, remark{text: "pushed"})
	case commits && r.Remote != "":
		parts = append(parts, remark{text: "not pushed"})
	}
	switch {
	case len(r.OutOfScope) > 0:
		parts = append(parts, remark{text: "out of scope: " + text.Some(r.OutOfScope), caution: true})
	case r.Scope.Checked():
		parts = append(parts, remark{text: "in scope"})
	case r.Scope.Declared:
		parts = append(parts, remark{text: "scope unchecked"})
	}
	switch {
	case len(r.Conflicts) > 0:
		parts = append(parts, remark{text: "conflicts in " + text.Some(r.Conflicts), caution: true})
	case commits && r.Fork == "":
		parts = append(parts, remark{text: "no history in common with the base", caution: true})
	case commits && r.Incomplete:
		parts = append(parts, remark{text: "conflicts unchecked"})
	case commits:
		parts = append(parts, remark{text: "merges cleanly"})
	}
	return parts
}

// Lines totals the diffstat.
func (r *Reading) Lines() (added, deleted int) {
	for _, f := range r.Files {
		added, deleted = added+f.Added, deleted+f.Deleted
	}
	return added, deleted
}
