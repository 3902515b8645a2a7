package land

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"handoff-tui/internal/files"
	"handoff-tui/internal/git"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/text"
)

func (t *teardown) describeKeeping() string {
	var parts []string
	if len(t.uncommitted) > 0 {
		parts = append(parts, "the uncommitted "+text.Some(t.uncommitted))
	}
	if len(t.ignored) > 0 {
		parts = append(parts, "the ignored "+text.Some(t.ignored))
	}
	if len(parts) == 0 {
		return "Keep its commits"
	}
	days := text.Count(int(ledger.KeepFilesFor/(24*time.Hour)), "day")
	return "Keep its commits, and for " + days + " " + strings.Join(parts, " and ")
}

// keep stores all that the teardown is about to remove. It adds to what an earlier run has stored, since that one may
// have been killed after it removed the worktree.
func (t *teardown) keep(ctx context.Context) error {
	if err := t.record(ctx, func(*ledger.Record) {}); err != nil {
		return err
	}
	kept, err := t.ledger().Teardown(t.key)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	kept.Key = t.key
	kept.At = time.Now()
	kept.Repo = string(t.git)
	if err := t.keepCommits(ctx, &kept); err != nil {
		return err
	}
	if t.tree != "" {
		if err := t.keepFiles(&kept); err != nil {
			return fmt.Errorf("the files of %s could not be kept, so nothing was removed: free some space in %s, or "+
				"remove the cause\n%w", t.tree, t.cfg.StateDir, err)
		}
	}
	return t.ledger().PutTeardown(kept)
}

// keepCommits saves the branches, and the commits that only a reflog, a detached HEAD or an autostash leads to.
func (t *teardown) keepCommits(ctx context.Context, kept *ledger.Teardown) error {
	var visited, past, stashes []string
	var reading errgroup.Group
	reading.Go(func() (err error) {
		visited, err = t.repo.Visited(ctx, t.worktree)
		return err
	})
	reading.Go(func() (err error) {
		stashes, err = t.repo.Autostashes(ctx, t.worktree)
		return err
	})
	reading.Go(func() error {
		for _, name := range t.branches {
			commits, err := t.git.Reflog(ctx, git.Heads+name)
			if err != nil {
				return err
			}
			past = append(past, commits...)
		}
		return nil
	})
	tips := []string{t.tip}
	for _, name := range t.branches {
		b := ledger.Branch{Name: name, Tip: t.localTip(name)}
		b.Remote, _ = t.git.Read(ctx, "config", "--get", "branch."+name+".remote")
		b.Merge, _ = t.git.Read(ctx, "config", "--get", "branch."+name+".merge")
		kept.Branches = append(slices.DeleteFunc(kept.Branches, func(old ledger.Branch) bool { return old.Name == name }), b)
		tips = append(tips, b.Tip)
	}
	err := reading.Wait()
	if err != nil {
		return err
	}
	if t.tree != "" {
		kept.Worktree = t.tree
		kept.Branch = t.head.branch
		kept.Head = t.head.commit
		kept.Staged = ""
	} else if kept.Worktree == "" {
		kept.Worktree = t.row.Workspace.Dir
		kept.Branch = t.branch
		kept.Head = t.tip
	}
	if t.tree != "" && len(t.row.Branch.Dirty) > 0 {
		if kept.Staged, err = t.repo.CommitIndex(ctx, "What was staged when the worktree was discarded"); err != nil {
			return err
		}
	}
	kept.Stashes = nonEmpty(append(kept.Stashes, stashes...)...)
	tips = nonEmpty(slices.Concat(tips, stashes, []string{kept.Head, kept.Staged})...)
	loose, err := t.git.Heads(ctx, append(visited, past...), slices.Concat(tips, t.bases()))
	if err != nil {
		return err
	}
	return t.save(ctx, append(tips, loose...)...)
}

func (t *teardown) keepFiles(kept *ledger.Teardown) error {
	var owed []string // a restore that was cut off may not have put these back
	if kept.Restoring != "" {
		owed = without(kept.Uncommitted, t.uncommitted)
	}
	kept.Uncommitted = slices.Concat(t.uncommitted, owed)
	kept.Ignored = t.ignored
	kept.Bulky = nil
	kept.Expired = false
	for _, b := range t.bulky {
		kept.Bulky = append(kept.Bulky, b.Path)
	}
	paths := slices.Concat(t.uncommitted, t.toCopy)
	if len(paths) == 0 {
		return nil
	}
	dir := t.ledger().KeptFiles(t.key)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return files.CopyAll(t.tree, dir, paths)
}
