package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"handoff-tui/internal/files"
)

func exists(path ...string) bool { return files.Exists(filepath.Join(path...)) }

// Operation is the git command that has been left in progress in this working tree, or "".
func (c Checkout) Operation() string {
	for _, sign := range [][2]string{
		{"rebase-apply/applying", "am"},
		{"rebase-apply", "rebase"},
		{"rebase-merge", "rebase"},
		{"MERGE_HEAD", "merge"},
		{"REVERT_HEAD", "revert"},
		{"CHERRY_PICK_HEAD", "cherry-pick"},
		{"sequencer", "cherry-pick"},
		{"BISECT_START", "bisect"},
	} {
		if exists(c.GitDir, sign[0]) {
			return sign[1]
		}
	}
	return ""
}

// Locked reports whether `git worktree lock` protects this working tree.
func (c Checkout) Locked() bool { return exists(c.GitDir, "locked") }

// registration is the folder in which git keeps the state of the linked worktree at top, even if that is gone, or "".
func (c Checkout) registration(top string) string { return c.Registrations().of(top) }

// Registrations holds git's own folder for each linked worktree, by the path of the worktree's .git.
type Registrations map[string]string

// Registrations includes the worktrees whose folders are gone.
func (c Checkout) Registrations() Registrations {
	all := Registrations{}
	entries, _ := os.ReadDir(filepath.Join(c.Common, "worktrees"))
	for _, entry := range slices.Backward(entries) {
		gitDir := filepath.Join(c.Common, "worktrees", entry.Name())
		all[pointed(filepath.Join(gitDir, "gitdir"), "")] = gitDir
	}
	return all
}

func (all Registrations) of(top string) string {
	if len(all) == 0 {
		return ""
	}
	return all[filepath.Join(files.Resolve(top), ".git")]
}

// Registered reports whether git knows of a linked worktree at top, even if its folder is gone.
func (c Checkout) Registered(top string) bool { return c.registration(top) != "" }

// Stranded is the commit at which the worktree at top had a detached HEAD when its folder was deleted, or "". No ref
// need lead to it.
func (all Registrations) Stranded(ctx context.Context, top string) string {
	gitDir := all.of(top)
	if gitDir == "" {
		return ""
	}
	branch, commit, _ := Dir(gitDir).Head(ctx)
	if branch != "" {
		return ""
	}
	return commit
}

// Head is the branch and the commit that are checked out. The branch is "" when HEAD is detached.
func (d Dir) Head(ctx context.Context) (branch, commit string, err error) {
	out, err := d.Read(ctx, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--")
	lines := strings.Split(out, "\n")
	if err != nil || len(lines) < 2 {
		return "", "", err
	}
	if branch, attached := strings.CutPrefix(lines[1], Heads); attached {
		return branch, lines[0], nil
	}
	return "", lines[0], nil
}

// SuspendedBranch is the branch that is being rebased or bisected in this working tree, or "".
func (c Checkout) SuspendedBranch() string {
	for _, file := range []string{"rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"} {
		if name, err := os.ReadFile(filepath.Join(c.GitDir, file)); err == nil {
			return strings.TrimPrefix(strings.TrimSpace(string(name)), Heads)
		}
	}
	return ""
}

// Suspended is the root of the working tree in which a branch is being rebased or bisected, or "". HEAD is detached
// there, so Refs.Worktrees does not have it.
func (c Checkout) Suspended(branch string) string {
	for _, top := range c.Worktrees() {
		if other, ok := Locate(top); ok && branch != "" && other.SuspendedBranch() == branch {
			return top
		}
	}
	return ""
}

// PreviousBranch is the branch that was checked out before the present HEAD, or "".
func (d Dir) PreviousBranch(ctx context.Context) string {
	out, _ := d.Read(ctx, "rev-parse", "--symbolic-full-name", "@{-1}")
	if branch, ok := strings.CutPrefix(out, Heads); ok {
		return branch
	}
	return ""
}

// Ignored lists the ignored files of a working tree. A folder that holds nothing else stands for its contents, and ends
// in a slash.
func (c Checkout) Ignored(ctx context.Context) ([]string, error) {
	out, err := Dir(c.Top).Read(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	var paths []string
	for _, path := range Fields(out) {
		n := len(paths)
		inLastFolder := n > 0 && strings.HasSuffix(paths[n-1], "/") && strings.HasPrefix(path, paths[n-1])
		if !inLastFolder {
			paths = append(paths, path)
		}
	}
	return paths, err
}

// Unseen lists what can hold work that a clean status does not show: the submodules that are checked out, and the files
// that git was told to assume unchanged or to skip.
func (c Checkout) Unseen(ctx context.Context) (submodules, unwatched []string, err error) {
	out, err := Dir(c.Top).Read(ctx, "ls-files", "-z", "-v", "--stage")
	for _, entry := range Fields(out) {
		about, path, _ := strings.Cut(entry, "\t")
		tag := rune(about[0])
		if strings.HasPrefix(about[1:], " "+submoduleMode) {
			if inside, _ := os.ReadDir(filepath.Join(c.Top, path)); len(inside) > 0 {
				submodules = append(submodules, path)
			}
		} else if (tag == 'S' || unicode.IsLower(tag)) && exists(c.Top, path) {
			unwatched = append(unwatched, path)
		}
	}
	return submodules, unwatched, err
}
