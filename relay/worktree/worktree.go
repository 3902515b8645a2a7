package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"handoff-tui/internal/config"
	"handoff-tui/internal/files"
	"handoff-tui/internal/git"
)

// Folder holds the worktrees that we make, below the main checkout.
const Folder = ".claude/worktrees"

// Parent is Folder for a repository, with its links resolved.
func Parent(c git.Checkout) string { return files.Resolve(filepath.Join(c.Main(), Folder)) }

// Worktree is a linked worktree to be made.
type Worktree struct {
	From   git.Checkout // supplies the files that no commit has
	Dir    string
	Branch string   // "" leaves HEAD detached at Start
	Start  string   // where to create Branch; "" if it exists
	Carry  []string // uncommitted files of From; one that is missing there is removed
}

// Add makes the worktree with its submodules and its extra files, or leaves nothing behind. Its notes say what the
// worktree had to go without.
func (w Worktree) Add(ctx context.Context) (notes []string, err error) {
	if files.Exists(w.Dir) {
		return nil, fmt.Errorf("%s is in the way of a new worktree: move it away", w.Dir)
	}
	if err := w.createBranch(ctx); err != nil {
		return nil, w.explain(err)
	}
	if err = w.checkOut(ctx); err == nil {
		notes, err = w.fill(ctx)
	}
	if err != nil {
		return nil, errors.Join(w.explain(err), w.Discard(context.WithoutCancel(ctx)))
	}
	return notes, nil
}

func (w Worktree) createsBranch() bool { return w.Branch != "" && w.Start != "" }

// createBranch is a step of its own, so that a branch that someone else has just made is not taken for ours.
func (w Worktree) createBranch(ctx context.Context) error {
	if !w.createsBranch() {
		return nil
	}
	return git.Dir(w.From.Top).Do(ctx, "branch", "--no-track", "--", w.Branch, w.Start)
}

func (w Worktree) checkOut(ctx context.Context) error {
	if err := w.hideParent(); err != nil {
		return err
	}
	args := []string{"worktree", "add", "--quiet"}
	if w.Branch == "" {
		args = append(args, "--detach")
	}
	args = append(args, "--", w.Dir, cmp.Or(w.Branch, w.Start))
	err := git.Dir(w.From.Top).DoWhenFree(ctx, git.WorktreeHalfMade, args...)
	// Git removes a worktree that it could not check out, and keeps one whose hook has failed.
	if err != nil && ctx.Err() == nil && files.Exists(filepath.Join(w.Dir, ".git")) {
		return hookError{err}
	}
	return err
}

// hideParent keeps our worktrees out of the status of the checkout that they lie in. Behind a linked .claude, that may
// belong to another repository.
func (w Worktree) hideParent() error {
	parent := Parent(w.From)
	if !files.Within(files.Resolve(w.Dir), parent) {
		return nil
	}
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return err
	}
	holder, ok := git.Locate(parent)
	if !ok || holder.Top == parent {
		return nil
	}
	return holder.Exclude(git.Pattern(strings.TrimPrefix(parent, holder.Top+"/") + "/"))
}

// fill adds all that a checkout does not bring.
func (w Worktree) fill(ctx context.Context) ([]string, error) {
	w.From = withFiles(ctx, w.From)
	notes := fillSubmodules(ctx, w.From.Top, w.Dir)
	settings, _ := config.ForRepo(ctx, w.From) // a fault in them is reported by the monitor and by the dry run
	extras, err := Extras(ctx, w.From, settings)
	if err != nil {
		return nil, err
	}
	if len(w.Carry) > 0 {
		if err := copyAll(w.From.Top, w.Dir, w.Carry); err != nil {
			return nil, err
		}
	}
	skipped, err := copyExtras(ctx, w.From, w.Dir, extras)
	return append(notes, skipped...), cmp.Or(err, ctx.Err())
}

// Discard undoes Add. It is for a worktree that no session has touched, which holds only copies.
func (w Worktree) Discard(ctx context.Context) error {
	if err := w.remove(ctx); err != nil {
		return fmt.Errorf("%s could not be removed again: %w", w.Dir, err)
	}
	if !w.createsBranch() {
		return nil
	}
	return git.Dir(w.From.Top).Do(ctx, "update-ref", "-d", git.Heads+w.Branch, w.Start)
}

func (w Worktree) remove(ctx context.Context) error {
	err := git.Dir(w.From.Top).Do(ctx, "worktree", "remove", "--force", "--force", "--", w.Dir)
	w.From.ForgetIgnores(ctx)
	if files.Exists(w.Dir) {
		return err
	}
	return nil // it may never have been added
}
