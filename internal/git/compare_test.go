package git_test

import (
	"strings"
	"testing"
	"time"

	"handoff-tui/internal/git"
)

// launched makes the branch work, and returns its launch commit.
func (r repo) launched() string {
	r.git("switch", "-qc", "work")
	return r.git("rev-parse", "HEAD")
}

func (r repo) compare(start string) git.Work {
	r.t.Helper()
	refs := r.refs(git.Target{})
	span := git.Span{Branch: "work", Tip: refs.Tip("work"), Start: start, Bases: refs.BaseTips("work")}
	work, err := r.checkout.Compare(r.t.Context(), span)
	r.must(err)
	return work
}

func (r repo) squash() string {
	r.git("merge", "-q", "--squash", "work")
	r.git("commit", "-qm", "Squash")
	return r.git("rev-parse", "HEAD")
}

// integrations each start on main, and return the commit that has the work, or "".
var integrations = map[string]func(repo) string{
	"not at all": func(r repo) string {
		r.commit("other.txt", "x")
		return ""
	},
	"fast-forward": func(r repo) string {
		r.git("merge", "--ff-only", "work")
		return r.git("rev-parse", "work")
	},
	"merge": func(r repo) string {
		r.git("merge", "--no-ff", "--no-edit", "work")
		return r.git("rev-parse", "work")
	},
	"rebase, and edited again": func(r repo) string {
		r.commit("other.txt", "x")
		r.git("cherry-pick", "..work")
		defer func() { r.commit("a.txt", "edited\n") }()
		return r.git("rev-parse", "HEAD")
	},
	"squash": func(r repo) string {
		r.commit("other.txt", "x")
		return r.squash()
	},
	"squash, and edited again": func(r repo) string {
		defer func() { r.commit("a.txt", "edited\n") }()
		return r.squash()
	},
	"squash with more in it": func(r repo) string {
		r.git("merge", "-q", "--squash", "work")
		return r.commit("changelog.txt", "x")
	},
	"squash on the remote only": func(r repo) string {
		squash := r.squash()
		r.git("push", "-q", r.Remote, "main")
		r.git("reset", "-q", "--hard", "HEAD^")
		r.must(r.dir.FetchPrivately(r.t.Context(), r.refs(git.Target{}), "main"))
		return squash
	},
	"partly": func(r repo) string {
		r.commit("other.txt", "x")
		r.git("cherry-pick", "work^")
		return ""
	},
	"squash, and a commit since": func(r repo) string {
		r.squash()
		r.git("switch", "-q", "work")
		r.commit("c.txt", "c\n")
		return ""
	},
	"but for white space": func(r repo) string {
		r.commit("a.txt", "a\n")
		r.commit("b [1].txt", "  b\n")
		return ""
	},
	"but for a binary's bytes": func(r repo) string {
		r.git("merge", "-q", "--squash", "work")
		r.commit("logo.bin", "\x00theirs")
		r.git("switch", "-q", "work")
		r.commit("logo.bin", "\x00ours")
		return ""
	},
	"but for a mode": func(r repo) string {
		r.squash()
		r.git("switch", "-q", "work")
		r.git("update-index", "--chmod=+x", "a.txt")
		r.git("commit", "-qm", "Make it run")
		return ""
	},
	"but for a change in a merge": func(r repo) string {
		r.commit("other.txt", "x")
		r.git("cherry-pick", "..work")
		r.git("switch", "-q", "work")
		r.git("merge", "-q", "--no-commit", "main~2")
		r.commit("adapted.txt", "x")
		return ""
	},
}

func TestLandedIsDecidedByContent(t *testing.T) {
	for name, integrate := range integrations {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRepo(t)
			start := r.launched()
			r.commit("a.txt", "a\n")
			r.commit("b [1].txt", "b\n")
			r.git("switch", "-q", "main")
			want := integrate(r)
			objects := r.git("count-objects")
			work := r.compare(start)
			same(t, "in the base as", work.InBase, want)
			same(t, "made", work.Made, true)
			same(t, "objects", r.git("count-objects"), objects)
		})
	}
}

func TestABranchWithoutCommitsHasMadeNothing(t *testing.T) {
	r := newRepo(t)
	start := r.launched()
	same(t, "at the launch", r.compare(start).Made, false)
	r.git("switch", "-q", "main")
	r.commit("other.txt", "x")
	r.git("switch", "-q", "work")
	r.git("merge", "-q", "main")
	same(t, "caught up", r.compare(start).Made, false)
	same(t, "with no launch commit", r.compare("").Made, false)

	r.git("switch", "-qc", "side")
	r.commit("side.txt", "x")
	r.git("switch", "-q", "work")
	r.git("merge", "-q", "side")
	same(t, "with commits that came by a merge", r.compare(start).Made, true)
}

func TestABranchThatOnlyTheRemoteHas(t *testing.T) {
	r := newRepo(t)
	start := r.launched()
	r.commit("a.txt", "a\n")
	r.git("push", "-q", "origin", "work")
	r.git("switch", "-q", "main")
	r.git("branch", "-D", "work")
	work := r.compare(start)
	same(t, "made and ahead", work.Made && work.Ahead == 1, true)
}

func TestFilesConflictsAndDates(t *testing.T) {
	r := newRepo(t)
	r.launched()
	start := r.commit("earlier.txt", "x\n")
	r.git("mv", "main.go", "new\nname.go")
	r.git("commit", "-qm", "Move", "--date=2001-02-03T04:05:06Z")
	r.git("switch", "-q", "main")
	r.commit("earlier.txt", "theirs\n")
	work := r.compare(start)
	same(t, "files", work.Files, []git.File{
		{Path: "earlier.txt", Added: 1, Earlier: true},
		{Path: "main.go", Deleted: 7},
		{Path: "new\nname.go", Added: 7},
	})
	same(t, "conflicts", work.Conflicts, []string{"earlier.txt"})

	r.git("rebase", "-q", "--onto", "main", start, "work")
	same(t, "progress after a rebase", r.compare(start).Authored.UTC(), time.Date(2001, 2, 3, 4, 5, 6, 0, time.UTC))
}

func TestAPrunedLaunchCommitAndAnUnrelatedHistory(t *testing.T) {
	r := newRepo(t)
	r.launched()
	r.commit("a.txt", "a\n")
	same(t, "files", r.compare(strings.Repeat("1", 40)).Files, []git.File{{Path: "a.txt", Added: 1}})

	r.git("switch", "-q", "--orphan", "other")
	r.commit("a.txt", "a\n")
	r.git("branch", "-M", "work")
	work := r.compare("")
	same(t, "fork and landing", work.Fork+work.InBase, "")
}

func TestCommitsThatAResetThrewAwayDidNotLand(t *testing.T) {
	r := newRepo(t)
	start := r.launched()
	r.commit("a.txt", "a\n")
	r.git("switch", "-q", "main")
	r.commit("other.txt", "x")
	r.git("switch", "-q", "work")
	r.git("reset", "-q", "--hard", "main")
	same(t, "reset to the base", r.compare(start).Made, false)

	r.commit("b.txt", "b\n")
	r.commit("c.txt", "c\n")
	r.git("reset", "-q", "--hard", "HEAD~")
	r.git("branch", "-f", "main", "work")
	same(t, "with one commit kept, and landed", r.compare(start).Made, true)
}
