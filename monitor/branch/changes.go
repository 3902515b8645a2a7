package branch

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

// extent is the commits between which the work lies: before it has landed, from where it left the base.
func extent(s Subject, r *Reading) (from, to string) {
	switch {
	case r == nil || r.Tip == "":
		return "", ""
	case r.Ahead == 0 && r.Made && s.Record != nil:
		return s.Record.Start, r.Tip
	}
	return r.Fork, r.Tip
}

// Commits lists a session's commits, newest first, as safe lines. The reading may be nil.
func Commits(ctx context.Context, s Subject, r *Reading) ([]string, error) {
	from, to := extent(s, r)
	if from == "" || from == to {
		return nil, nil
	}
	args := []string{
		"rev-list",
		"--no-commit-header",
		"--format=%h %s",
		fmt.Sprint("-", maxCommits),
		from + ".." + to,
		"--",
	}
	out, err := git.Dir(s.Workspace.Checkout.Main()).Read(git.Offline(ctx), args...)
	var commits []string
	for line := range strings.Lines(out) {
		commits = append(commits, ansi.Line(line))
	}
	return commits, err
}

// Diff is a session's work as a safe patch, with what is uncommitted in tracked files. A long one is cut, and says so.
func Diff(ctx context.Context, s Subject, r *Reading) (string, error) {
	from, to := extent(s, r)
	if from == "" {
		return "", nil
	}
	if added, deleted := r.Lines(); added+deleted > maxLines {
		return fmt.Sprintf("The diff is too long to show: run `git diff %s %s`.", git.Short(from), git.Short(to)), nil
	}
	// Plumbing, since `git diff` may refresh the index, and runs the user's diff programs.
	args := []string{"diff-tree", "-r", "-p", "--no-renames", from, to}
	if len(r.Dirty) > 0 {
		args = []string{"diff-index", "-p", "--no-renames", from}
	}
	dir := git.Dir(cmp.Or(s.Workspace.Worktree(), s.Workspace.Checkout.Main()))
	out, err := dir.Read(git.Offline(ctx), append([]string{"-c", "core.quotePath=false"}, args...)...)
	if len(out) > maxDiff {
		out = out[:maxDiff] + "\nThe diff is cut at 1 MiB."
	}
	return ansi.Reveal(strings.ReplaceAll(out, "\r\n", "\n")), err
}
