package branch

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"handoff-tui/internal/git"
	"handoff-tui/internal/patch"
)

const maxCommits = 200

// Changes is a session's work, for reading.
type Changes struct {
	Commits []git.Logged // newest first
	Diff    *patch.Diff  // of all of it, with what is uncommitted; never nil
}

// ReadChanges reads a session's work, also after it has landed. The reading may be nil. With an error it gives as much
// as could be read.
func ReadChanges(ctx context.Context, s Subject, r *Reading) (Changes, error) {
	ctx = git.Offline(ctx)
	changes := Changes{Diff: &patch.Diff{}}
	from, err := origin(ctx, s, r)
	if from == "" {
		return changes, err
	}
	var logErr error
	changes.Commits, logErr = s.repository().Log(ctx, from, r.Tip, maxCommits)
	if len(r.Dirty) > 0 {
		changes.Diff, err = worktreeDiff(ctx, s, r, from)
	} else {
		changes.Diff, err = commitDiff(ctx, s, from, r.Tip)
	}
	changes.Diff.Number()
	return changes, cmp.Or(logErr, err)
}

// Commits lists a session's commits, newest first. The reading may be nil.
func Commits(ctx context.Context, s Subject, r *Reading) ([]git.Logged, error) {
	ctx = git.Offline(ctx)
	from, err := origin(ctx, s, r)
	if from == "" {
		return nil, err
	}
	return s.repository().Log(ctx, from, r.Tip, maxCommits)
}

// ReadCommit reads what one commit has changed, or with the zero commit what is uncommitted. The diff is never nil.
func ReadCommit(ctx context.Context, s Subject, r *Reading, commit git.Logged) (*patch.Diff, error) {
	ctx = git.Offline(ctx)
	if commit.ID == "" {
		return worktreeDiff(ctx, s, r, r.Tip)
	}
	return commitDiff(ctx, s, commit.Parent, commit.ID)
}

func (s Subject) repository() git.Dir { return git.Dir(s.Workspace.Checkout.Main()) }

// origin is the commit after which the work begins, or "". That is where it left the base, and once the base has its
// commits, where it had left the base until then.
func origin(ctx context.Context, s Subject, r *Reading) (string, error) {
	switch {
	case r == nil || r.Tip == "":
		return "", nil
	case r.Ahead > 0 || !r.Made:
		return r.Fork, nil
	}
	if landing := s.Landing(); landing != nil && landing.Tip == r.Tip {
		if fork, _ := s.repository().Fork(ctx, r.Tip, landing.Commit); fork != "" && fork != r.Tip {
			return fork, nil
		}
	}
	var fork, start string
	var err error
	if r.Name != r.Base {
		fork, err = s.repository().FormerFork(ctx, r.Tip, r.Base)
	}
	if s.Record != nil {
		start = s.Record.Start
	}
	return cmp.Or(fork, start, r.Fork), err
}

func commitDiff(ctx context.Context, s Subject, from, to string) (*patch.Diff, error) {
	p, err := s.repository().Patch(ctx, from, to)
	return parse(from, p, err)
}

// worktreeDiff leaves out the files that came from the user's checkout and are still as they came.
func worktreeDiff(ctx context.Context, s Subject, r *Reading, from string) (*patch.Diff, error) {
	p, err := s.Workspace.Checkout.WorktreePatch(ctx, from, r.Dirty)
	d, err := parse(from, p, err)
	d.Files = slices.DeleteFunc(d.Files, func(f *patch.File) bool {
		isCommitted := func(committed git.File) bool { return committed.Path == f.Path }
		return slices.Contains(r.Carried, f.Path) && !slices.ContainsFunc(r.Files, isCommitted)
	})
	return d, err
}

// parse gives a diff that counts as cut if anything went wrong, so that no file seems to have left it.
func parse(from string, p git.Patch, gitErr error) (*patch.Diff, error) {
	files, err := patch.Parse(p.Text)
	err = errors.Join(gitErr, err)
	d := patch.Assemble(from, files)
	d.Cut = p.Cut || err != nil
	return d, err
}
