package land

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"handoff-tui/internal/git"
	"handoff-tui/monitor"
	"handoff-tui/relay/worktree"
)

// bench is where a branch is rebased and gated: its own worktree, or else a temporary one, in which case the branch
// itself does not move. Its git commands outlive a cancellation, since one that is cut short leaves half a checkout.
type bench struct {
	w       *work
	dir     string
	scratch string // the place of the repository's temporary worktree
	commit  string // the result of the rebase; "" before it
}

func (w *work) bench() *bench {
	sum := sha256.Sum256([]byte(w.repo.Common))
	b := &bench{w: w, dir: w.tree}
	b.scratch = filepath.Join(w.cfg.CacheDir, "landing", fmt.Sprintf("%x", sum[:8]), filepath.Base(w.repo.Main()))
	if w.tree == "" || w.branch == w.base {
		b.dir = b.scratch
	}
	return b
}

func (b *bench) temporary() bool { return b.dir == b.scratch }

// branchTip is where the row's branch now stands.
func (b *bench) branchTip() string {
	if b.temporary() || b.commit == "" {
		return b.w.tip
	}
	return b.commit
}

// steady keeps the user's settings from making a command resolve conflicts, enter submodules or start maintenance.
func steady(args ...string) []string {
	return append([]string{"-c", "rerere.enabled=false", "-c", "submodule.recurse=false", "-c", "maintenance.auto=false"}, args...)
}

// clear removes the temporary worktree, also one that a killed run has left. Only gates have written there.
func (b *bench) clear(ctx context.Context) error {
	parent := filepath.Dir(b.scratch)
	if _, err := os.Lstat(parent); err != nil && !b.temporary() {
		return nil
	}
	_ = b.w.git.Do(context.WithoutCancel(ctx), "worktree", "remove", "--force", "--force", b.scratch) // it may never have been added
	return os.RemoveAll(parent)
}

// add makes the temporary worktree, with the files that the repository wants in every new one.
func (b *bench) add(ctx context.Context) error {
	_, err := worktree.Worktree{From: b.w.repo, Dir: b.dir, Start: b.w.tip}.Add(ctx)
	return err
}

// rebase puts the branch on top of the base, or leaves it as it was.
func (b *bench) rebase(ctx context.Context, c course) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	w, dir := b.w, git.Dir(b.dir)
	if b.temporary() && (c.behind || len(c.gates) > 0) {
		if err := b.add(ctx); err != nil {
			return err
		}
	} else if !b.temporary() {
		if err := b.at(ctx, w.tip); err != nil {
			return err
		}
	}
	if !c.behind {
		b.commit = w.tip
		return nil
	}
	args := []string{"rebase", "--quiet", "--merge", "--no-autostash", "--no-autosquash", "--no-update-refs", "--no-fork-point", c.onto}
	if c.merges {
		args = []string{"merge", "--quiet", "--no-ff", "--commit", "--no-squash", "--no-autostash", "-m", "Merge " + w.base + " into " + w.label(), c.onto}
	}
	failure := dir.Do(ctx, steady(args...)...)
	if failure == nil {
		var err error
		_, b.commit, err = head(ctx, b.dir)
		return err
	}
	unmerged, _ := dir.Read(ctx, "diff-files", "--name-only", "--diff-filter=U", "-z")
	if here, _ := git.Locate(b.dir); here.Operation() == args[0] {
		if err := dir.Do(ctx, steady(args[0], "--abort")...); err != nil {
			return fmt.Errorf("the %s failed and could not be undone (%w): run `git %[1]s --abort` in %[3]s", args[0], err, b.dir)
		}
	}
	if files := slices.Compact(git.Fields(unmerged)); len(files) > 0 {
		return &ConflictError{Files: files, Onto: w.base, Commit: c.onto}
	}
	return fmt.Errorf("the %s failed, and nothing was changed: %w", args[0], failure)
}

// at makes sure that the row's worktree still has its branch checked out, at a commit.
func (b *bench) at(ctx context.Context, commit string) error {
	branch, now, err := head(ctx, b.dir)
	if err == nil && (now != commit || branch != b.w.branch) {
		err = fmt.Errorf("HEAD has been moved in %s, and is left there; the branch as it was is %s", b.dir, b.w.recoveryRef(b.w.tip))
	}
	return err
}

// verify makes sure that what a gate passed is the commit, and not something that it or anyone made of it.
func (b *bench) verify(ctx context.Context, gate string) error {
	status, err := git.Dir(b.dir).Status(ctx)
	switch {
	case err != nil:
		return err
	case status.Head != b.commit:
		return errors.New(say("a commit was made or checked out while `%s` ran, so nothing was landed: use a gate that only checks", gate))
	case status.Edited:
		return errors.New(say("after `%s` the files differ from the commit (%s), so nothing was landed: commit the difference, or use a gate that only checks",
			gate, monitor.Some(status.Dirty)))
	}
	return nil
}

// putBack undoes the rebase, unless that would cost a file or a commit made since.
func (b *bench) putBack(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	rebased := b.branchTip()
	if b.commit = ""; b.temporary() {
		return b.clear(ctx)
	}
	if rebased == b.w.tip {
		return nil
	}
	if err := b.at(ctx, rebased); err != nil {
		return err
	}
	if err := git.Dir(b.dir).Do(ctx, steady("reset", "--quiet", "--keep", b.w.tip, "--")...); err != nil {
		return fmt.Errorf("the branch is left rebased (%w); as it was, it is %s", err, b.w.recoveryRef(b.w.tip))
	}
	return nil
}

// endangered lists the ignored files in the row's worktree that a rebase would overwrite without a word: those where the
// base, or any commit on the way, has a file.
func (w *work) endangered(ctx context.Context, onto string) ([]string, error) {
	if len(w.ignored) == 0 {
		return nil, nil
	}
	commits, err := w.git.Read(ctx, "rev-list", onto+".."+w.tip, "--")
	if err != nil {
		return nil, err
	}
	written, err := w.git.Run(ctx, git.Call{
		Args:  []string{"diff-tree", "--stdin", "-r", "-z", "--name-only", "--no-commit-id", "--no-renames", "--diff-filter=d"},
		Stdin: strings.NewReader(onto + " " + w.tip + "\n" + commits + "\n"),
	})
	var paths []string
	for _, path := range git.Fields(written) {
		for _, ignored := range w.ignored {
			if within(ignored, path) || within(path, ignored) && obstructed(w.tree, path) {
				paths = append(paths, path)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(paths))), err
}

// obstructed reports whether something lies at a path, or a file or link where one of its folders would be.
func obstructed(root, path string) bool {
	for name := range strings.SplitSeq(path, "/") {
		root = filepath.Join(root, name)
		if info, err := os.Lstat(root); err != nil || !info.IsDir() {
			return err == nil
		}
	}
	return true
}
