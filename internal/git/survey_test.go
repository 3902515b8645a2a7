package git_test

import (
	"testing"

	"handoff-tui/internal/git"
)

// A large survey counts lines apart from finding the files, and only of some branches.
func TestALargeSurveyAnswersAsEachComparisonDoesAlone(t *testing.T) {
	r := newRepo(t)
	onBranch := func(branch string, change func()) {
		r.git("switch", "-q", branch)
		change()
		r.git("switch", "-q", "main")
	}
	squash := func(branch string) {
		r.git("merge", "-q", "--squash", branch)
		r.git("commit", "-qm", "Squash")
	}
	fates := []struct {
		name   string
		landed bool
		meet   func(branch string)
	}{
		{"unlanded", false, func(string) {}},
		{"squashed", true, squash},
		{"edited", true, func(branch string) {
			squash(branch)
			r.commit(branch+".txt", "one\ntwo, and more\n")
		}},
		{"reverted", false, func(branch string) {
			squash(branch)
			r.revert("HEAD")
		}},
		{"reset", false, func(branch string) {
			squash(branch)
			onBranch(branch, func() { r.git("reset", "-q", "--hard", "HEAD~") })
		}},
		{"undone", false, func(branch string) {
			squash(branch)
			onBranch(branch, func() { r.revert("HEAD") })
		}},
	}
	var spans []git.Span
	for _, fate := range fates {
		start := r.git("rev-parse", "main")
		r.git("branch", fate.name)
		onBranch(fate.name, func() {
			r.commit(fate.name+".txt", "one\ntwo\n")
			r.commit(fate.name+".more", fate.name+"\n")
		})
		fate.meet(fate.name)
		spans = append(spans, git.Span{Branch: fate.name, Tip: r.git("rev-parse", fate.name), Start: start})
	}
	bases := []string{r.git("rev-parse", "main")}
	many := make([]git.Span, 100)
	for i := range many {
		many[i] = spans[i%len(spans)]
		many[i].Bases = bases
	}
	begun, err := r.checkout.Survey(t.Context(), many)
	r.must(err)
	for i, fate := range fates {
		together, err := begun[i].Finish(t.Context())
		r.must(err)
		alone, err := r.checkout.Compare(t.Context(), many[i])
		r.must(err)
		same(t, fate.name, together, alone)
		same(t, fate.name+" has landed", together.InBase != "", fate.landed)
		same(t, fate.name+" is counted", together.Files[0].Added > 0, !fate.landed)
	}
}
