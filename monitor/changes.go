package monitor

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/internal/git"
)

const (
	maxCommits = 200
	maxDiff    = 1 << 20
	maxLines   = 50_000 // changed lines beyond which git is not asked for a diff
)

// extent is the commits between which a row's work lies: before it has landed, from where it left the base.
func extent(r *Row) (from, to string) {
	b := r.Branch
	switch {
	case b == nil || b.Tip == "":
		return "", ""
	case b.Ahead == 0 && b.Made && r.Record != nil:
		return r.Record.Start, b.Tip
	}
	return b.Fork, b.Tip
}

// Commits lists a row's commits, newest first, as safe lines.
func Commits(ctx context.Context, r *Row) ([]string, error) {
	from, to := extent(r)
	if from == "" || from == to {
		return nil, nil
	}
	out, err := git.Dir(
		r.Workspace.Checkout.Main(),
	).Read(
		ctx,
		"rev-list",
		"--no-commit-header",
		"--format=%h %s",
		fmt.Sprint("-", maxCommits),
		from+".."+to,
		"--",
	)
	var commits []string
	for line := range strings.Lines(out) {
		commits = append(commits, ansi.Line(line))
	}
	return commits, err
}

// Diff is a row's work as a safe patch, with what is uncommitted in tracked files. A long one is cut, and says so.
func Diff(ctx context.Context, r *Row) (string, error) {
	ctx = git.Offline(ctx)
	from, to := extent(r)
	if from == "" {
		return "", nil
	}
	if added, deleted := r.Branch.Lines(); added+deleted > maxLines {
		return fmt.Sprintf("The diff is too long to show: run `git diff %s %s`.", git.Short(from), git.Short(to)), nil
	}
	// Plumbing, since `git diff` may refresh the index, and runs the user's diff programs.
	args := []string{"diff-tree", "-r", "-p", "--no-renames", from, to}
	if len(r.Branch.Dirty) > 0 {
		args = []string{"diff-index", "-p", "--no-renames", from}
	}
	out, err := git.Dir(
		cmp.Or(r.Workspace.Worktree(), r.Workspace.Checkout.Main()),
	).Read(
		ctx,
		append([]string{"-c", "core.quotePath=false"}, args...)...)
	if len(out) > maxDiff {
		out = out[:maxDiff] + "\nThe diff is cut at 1 MiB."
	}
	return ansi.Reveal(strings.ReplaceAll(out, "\r\n", "\n")), err
}
