package land

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"handoff-tui/internal/files"
	"handoff-tui/internal/git"
	"handoff-tui/internal/text"
	"handoff-tui/relay/worktree"
)

// rebaseTree is where a branch is rebased and gated: its own worktree, or else a temporary one, in which case the
// branch itself does not move. Its git commands outlive a cancellation, since one that is cut short leaves half a
// checkout.
type rebaseTree struct {
	w       *work
	way     route
	dir     string
	scratch string            // the place of the repository's temporary worktree
	began   time.Time         // when we took it over
	bySetup map[string]string // the tracked files that setup commands changed, with their digests
	commit  string            // the result of the rebase; "" before it
}

// rebasesInPlace reports whether the row's worktree holds the branch and nothing else, so that a gate there checks it.
func (w *work) rebasesInPlace() bool {
	onBranch := w.interrupted != nil || w.head == head{w.branch, w.tip}
	return w.tree != "" && w.branch != w.base && onBranch && len(w.row.Branch.Carried) == 0
}

func (w *work) newRebaseTree(way route) *rebaseTree {
	sum := sha256.Sum256([]byte(w.repo.Common))
	t := &rebaseTree{w: w, way: way, dir: w.tree, began: time.Now()}
	t.scratch = filepath.Join(w.cfg.CacheDir, "landing", fmt.Sprintf("%x", sum[:8]), filepath.Base(w.repo.Main()))
	if !w.rebasesInPlace() {
		t.dir = t.scratch
	}
	return t
}

func (t *rebaseTree) temporary() bool { return t.dir == t.scratch }

// branchTip is where the row's branch now stands.
func (t *rebaseTree) branchTip() string {
	if t.temporary() || t.commit == "" {
		return t.w.tip
	}
	return t.commit
}

// safeGitArgs keeps the user's settings from having a command resolve conflicts, enter submodules or start maintenance.
func safeGitArgs(args ...string) []string {
	settings := []string{"-c", "rerere.enabled=false", "-c", "submodule.recurse=false", "-c", "maintenance.auto=false"}
	return append(settings, args...)
}

// withFedPaths is safeGitArgs for a command that git.Dir.Feed gives its paths, none of which is a pattern.
func withFedPaths(args ...string) []string {
	fromStdin := []string{"--pathspec-from-file=-", "--pathspec-file-nul"}
	return safeGitArgs(slices.Concat([]string{"--literal-pathspecs"}, args, fromStdin)...)
}

func (t *rebaseTree) steps(j *journal) []step {
	steps := []step{{text: t.describe(), do: t.rebase}}
	if commands := t.way.setup.Commands; len(commands) > 0 {
		label := "Run the repository's " + text.Count(len(commands), "setup command") + " there"
		steps = append(steps, step{slow: true, text: label, do: func(ctx context.Context) error {
			left, err := t.way.setup.Run(ctx, t.dir, j.Output)
			t.bySetup = left.Changed
			return err
		}})
	}
	return steps
}

func (t *rebaseTree) describe() string {
	w, way := t.w, t.way
	what := text.Safef("%s of %s", text.Count(way.commits, "commit"), w.label())
	if way.earlier > 0 {
		what += fmt.Sprintf(" (%d from before the launch)", way.earlier)
	}
	if len(way.carried) > 0 {
		what += " (with " + way.carriedFiles() + ")"
	}
	label := text.Safef("Rebase %s onto %s", what, w.base)
	switch {
	case way.pull != nil:
		return text.Safef("Take %s, at %s", what, git.Short(w.tip))
	case !way.behind:
		return text.Safef("Keep %s, already on top of %s", what, w.base)
	case way.merges:
		label = text.Safef("Merge %s into %s, since a rebase would undo its merges", w.base, what)
	case t.temporary():
		label += ", in a temporary worktree"
	}
	if len(way.conflicts) > 0 {
		label += ": this is expected to conflict in " + text.Several(way.conflicts) + ", and then to be undone"
	}
	return label
}

// clear removes the temporary worktree, also one that a killed run has left. Only gates have written there.
func (t *rebaseTree) clear(ctx context.Context) error {
	parent := filepath.Dir(t.scratch)
	if !files.Exists(parent) && !t.w.repo.Registered(t.scratch) {
		return nil
	}
	err := os.RemoveAll(parent)
	return errors.Join(err, worktree.Worktree{From: t.w.repo, Dir: t.scratch}.Discard(context.WithoutCancel(ctx)))
}

// rebase puts the branch on top of the base, or leaves it as it was.
func (t *rebaseTree) rebase(ctx context.Context) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	w, way := t.w, t.way
	switch {
	case !t.temporary():
		err = t.at(ctx, w.tip)
	case way.behind || len(way.gates) > 0:
		_, err = worktree.Worktree{From: w.repo, Dir: t.dir, Start: w.tip}.Add(ctx)
	}
	if err != nil {
		return err
	}
	if !way.behind {
		t.commit = w.tip
		return nil
	}
	if err := t.rewrite(ctx); err != nil {
		return err
	}
	if _, t.commit, err = git.Dir(t.dir).Head(ctx); err != nil {
		return err
	}
	if err := syncSubmodules(ctx, t.dir); err != nil {
		return err
	}
	discarded, err := w.repo.Discarded(ctx, w.tip, way.onto, t.commit)
	if len(discarded) > 0 {
		return &ConflictError{Files: discarded, Onto: w.base, Commit: way.onto, Dropped: true}
	}
	return err
}

// rewrite runs the rebase or the merge. Git would skip a commit whose patch id the base has, which is no proof that the
// base has its change.
func (t *rebaseTree) rewrite(ctx context.Context) error {
	w := t.w
	way := t.way
	dir := git.Dir(t.dir)
	args := []string{
		"rebase", "--quiet", "--merge", "--reapply-cherry-picks", "--empty=drop",
		"--no-autostash", "--no-autosquash", "--no-update-refs", "--no-fork-point", way.onto,
	}
	if way.merges {
		message := "Merge " + w.base + " into " + w.label()
		args = []string{"merge", "--quiet", "--no-ff", "--commit", "--no-squash", "--no-autostash", "-m", message, way.onto}
	}
	here, _ := git.Locate(t.dir)
	m, err := newMarker(ctx, here, rebaseMarker, w.tip, way.onto)
	if err != nil {
		return err
	}
	m.Branch = w.branch
	if err := m.write(); err != nil {
		return err
	}
	failure := dir.Do(ctx, safeGitArgs(args...)...)
	if failure == nil {
		m.remove()
		return nil
	}
	op := args[0]
	unmerged, _ := dir.Read(ctx, "diff-files", "--name-only", "--diff-filter=U", "-z")
	m.clearLocks(here)
	if here.Operation() == op {
		err = dir.Do(ctx, safeGitArgs(op, "--abort")...)
	}
	if err == nil {
		_, err = m.mend(ctx, here)
	}
	if err != nil {
		return fmt.Errorf("the %s failed and could not be undone: remove the cause, and land it again\n%w\n%w",
			op, failure, err)
	}
	m.remove()
	if conflicts := slices.Compact(git.Fields(unmerged)); len(conflicts) > 0 {
		return &ConflictError{Files: conflicts, Onto: w.base, Commit: way.onto}
	}
	return fmt.Errorf("the %s failed, and nothing was changed: %w", op, failure)
}

// syncSubmodules has the submodules that are checked out follow the commit.
func syncSubmodules(ctx context.Context, top string) error {
	if !files.Exists(filepath.Join(top, ".gitmodules")) {
		return nil
	}
	submodules, _, err := git.Checkout{Top: top}.Unseen(ctx)
	if err != nil || len(submodules) == 0 {
		return err
	}
	args := []string{"--literal-pathspecs", "submodule", "--quiet", "update", "--init", "--checkout", "--recursive", "--"}
	return git.Dir(top).DoWhenFree(ctx, git.ConfigLocked, append(args, submodules...)...)
}

// at makes sure that the row's worktree still has its branch checked out, at a commit.
func (t *rebaseTree) at(ctx context.Context, commit string) error {
	now, err := headOf(ctx, t.dir)
	if err == nil && now != (head{t.w.branch, commit}) {
		err = fmt.Errorf("HEAD has been moved in %s, and is left there; the branch as it was is %s",
			t.dir, t.w.recoveryRef(t.w.tip))
	}
	return err
}

// verify makes sure that what a gate passed is the commit, and not something that it or anyone made of it.
func (t *rebaseTree) verify(ctx context.Context, gate string) error {
	status, err := git.Dir(t.dir).Status(ctx)
	edited := slices.DeleteFunc(status.Edited, func(path string) bool {
		digest, bySetup := t.bySetup[path]
		return bySetup && digest == files.Digest(filepath.Join(t.dir, path))
	})
	switch {
	case err != nil:
		return err
	case status.Head != t.commit:
		return errors.New(text.Safef("a commit was made or checked out while `%s` ran, so nothing was landed: "+
			"use a gate that only checks", gate))
	case len(edited) > 0:
		return errors.New(text.Safef("after `%s` the files differ from the commit (%s), so nothing was landed: "+
			"commit the difference, or use a gate that only checks", gate, text.Some(edited)))
	}
	return nil
}

// putBack undoes the rebase, unless that would cost a file or a commit made since.
func (t *rebaseTree) putBack(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	rebased := t.branchTip()
	t.commit = ""
	if rebased == t.w.tip {
		return nil
	}
	if err := t.at(ctx, rebased); err != nil {
		return err
	}
	if err := git.Dir(t.dir).Do(ctx, safeGitArgs("reset", "--quiet", "--keep", t.w.tip, "--")...); err != nil {
		return fmt.Errorf("the branch is left rebased (%w); as it was, it is %s", err, t.w.recoveryRef(t.w.tip))
	}
	return syncSubmodules(ctx, t.dir)
}
