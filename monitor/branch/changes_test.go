package branch

import (
	"fmt"
	"testing"

	"handoff-tui/internal/git"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/testbed"
	"handoff-tui/monitor/workspace"
)

// The branch has caught up with the base since its launch, so its launch commit does not tell where its work begins.
func TestTheChangesAreTheSameAfterEachKindOfLanding(t *testing.T) {
	type runGit func(args ...string) string
	for name, land := range map[string]func(run runGit, record *ledger.Record){
		"fast-forward": func(run runGit, _ *ledger.Record) {
			run("reset", "-q", "--hard", "HEAD~")
			run("merge", "--ff-only", "work")
		},
		"merge": func(run runGit, _ *ledger.Record) {
			run("merge", "--no-edit", "work")
		},
		"squash": func(run runGit, _ *ledger.Record) {
			run("merge", "--squash", "work")
			run("commit", "-qm", "All of it")
		},
		"only on the remote": func(run runGit, _ *ledger.Record) {
			run("push", "-q", "origin", "HEAD~:main")
			run("push", "-q", "origin", "work:main")
			run("reflog", "expire", "--expire=all", "refs/heads/main")
		},
		"our rebase and teardown": func(run runGit, record *ledger.Record) {
			tip := run("rev-parse", "work")
			run("cherry-pick", "main..work")
			run("branch", "-D", "work")
			run("reflog", "expire", "--expire=all", "--all")
			record.Landing = &ledger.Landing{Base: "main", Tip: tip, Commit: run("rev-parse", "HEAD"), Rebased: true}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			bed := testbed.New(t)
			run := func(args ...string) string { return bed.Git(bed.Repo, args...) }
			record := &ledger.Record{Location: ledger.Location{Start: run("rev-parse", "HEAD")}}
			bed.Commit(bed.Repo, "theirs.txt", "before\n")
			run("switch", "-qc", "work")
			bed.Commit(bed.Repo, "one.txt", "1\n")
			tip := bed.Commit(bed.Repo, "two.txt", "2\n")
			run("switch", "-q", "main")
			bed.Commit(bed.Repo, "later.txt", "meanwhile\n")
			land(run, record)

			checkout, _ := git.Locate(bed.Repo)
			s := Subject{Workspace: &workspace.Workspace{Checkout: checkout, Gone: true}, Record: record}
			bases := []string{run("rev-parse", "main"), run("rev-parse", "origin/main")}
			work, err := checkout.Compare(t.Context(), s.Span("work", tip, bases, false))
			if err != nil || work.InBase == "" {
				t.Fatalf("it has not landed: %+v, %v", work, err)
			}
			changes, err := ReadChanges(t.Context(), s, &Reading{Work: work, Name: "work", Tip: tip, Base: "main"})
			var paths []string
			for _, f := range changes.Diff.Files {
				paths = append(paths, f.Path)
			}
			if got := fmt.Sprint(len(changes.Commits), paths, err); got != "2 [one.txt two.txt] <nil>" {
				t.Error(got)
			}
		})
	}
}
