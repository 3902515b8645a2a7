package branch

import (
	"context"

	"handoff-tui/internal/git"
	"handoff-tui/internal/task"
)

// Question is a comparison that a session's next reading is expected to need.
type Question struct {
	id   string
	span *git.Span
}

// surveyed is a question that was put to git among others. It has no comparison if that failed.
type surveyed struct {
	span       *git.Span // nil if none was
	comparison *git.Comparison
}

func (s surveyed) is(span git.Span) bool { return s.span != nil && s.span.Equal(span) }

// Question gives the comparison that a reading which is due will need, if it can be made together with others and has
// not been begun. The work is nearly always on the branch that the session was given.
func (r *Repo) Question(s Subject) (q Question, open bool) {
	if r.err != nil {
		return q, false
	}
	given := givenPosition(s, r.Refs)
	if top := s.Workspace.Worktree(); given.branch == "" && top != "" {
		given.branch = r.Refs.BranchAt(top)
		given.tip = r.Refs.Tips[git.Heads+given.branch]
	}
	asked := r.baseline(nil).question(s, given)
	if !asked.WholeBase || given.tip == "" || r.Works[s.ID].answers(asked) || r.surveyed[s.ID].is(asked.Span) {
		return q, false
	}
	return Question{s.ID, new(asked.Span)}, true
}

// SurveyTask begins many comparisons at once. If that fails, each reading makes its own, and meets only its own fault.
func (r *Repo) SurveyTask(questions []Question) task.Task {
	spans := make([]git.Span, len(questions))
	for i, q := range questions {
		spans[i] = *q.span
	}
	return func(ctx context.Context) func() {
		comparisons, err := r.checkout.Survey(ctx, spans)
		return func() {
			for i, q := range questions {
				begun := surveyed{span: q.span}
				if err == nil {
					begun.comparison = comparisons[i]
				}
				r.surveyed[q.id] = begun
			}
		}
	}
}
