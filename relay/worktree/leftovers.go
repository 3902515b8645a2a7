package worktree

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"handoff-tui/internal/files"
	"handoff-tui/internal/git"
)

// manyFiles is the size from which a new folder is ignored as a whole, and not file by file.
const manyFiles = 100

// Leftovers is what setup commands left in a worktree that git would have seen.
type Leftovers struct {
	Ignored []string          // new files and folders, now ignored in that worktree
	Changed map[string]string // what cannot be ignored, such as a tracked file, with its files.Digest

	// Versions is what a commit would hold for each of those. A carried file is left out, since it also holds work.
	Versions map[string]string
}

// uncommitted gives the digest of each uncommitted file.
func uncommitted(ctx context.Context, dir string) (map[string]string, error) {
	status, err := git.Dir(dir).Status(ctx)
	return Digests(dir, status.Dirty), err
}

// Digests gives the files.Digest of each path below a folder.
func Digests(dir string, paths []string) map[string]string {
	digests := make(map[string]string, len(paths))
	for _, path := range paths {
		digests[path] = files.Digest(filepath.Join(dir, path))
	}
	return digests
}

// hideLeftovers ignores the untracked files that have appeared since before.
func hideLeftovers(ctx context.Context, dir string, before map[string]string) (Leftovers, error) {
	var left Leftovers
	var err error
	if left.Ignored, err = newlyUntracked(ctx, dir, before); err != nil {
		return left, err
	}
	if here, _ := git.Locate(dir); len(left.Ignored) > 0 {
		if err := here.IgnoreHere(ctx, left.Ignored); err != nil {
			return left, err
		}
	}
	left.Changed, err = uncommitted(ctx, dir)
	maps.DeleteFunc(left.Changed, func(path, digest string) bool {
		earlier, was := before[path]
		return was && earlier == digest
	})
	left.Ignored = slices.DeleteFunc(left.Ignored, func(path string) bool { return left.Changed[path] != "" })
	if err != nil {
		return left, err
	}
	left.Versions, err = versions(ctx, dir, left.Changed, before)
	return left, err
}

// versions gives what a commit would hold for each changed file that was clean before.
func versions(ctx context.Context, dir string, changed, before map[string]string) (map[string]string, error) {
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(changed)), func(path string) bool {
		_, wasUncommitted := before[path]
		return wasUncommitted
	})
	if len(paths) == 0 {
		return nil, nil
	}
	here, _ := git.Locate(dir)
	commit, err := here.CommitPaths(ctx, "Setup", paths)
	if err != nil {
		return nil, err
	}
	return git.Dir(dir).Versions(ctx, commit, paths)
}

func newlyUntracked(ctx context.Context, dir string, before map[string]string) ([]string, error) {
	list := []string{"ls-files", "-z", "--others", "--exclude-standard"}
	all, err := git.Dir(dir).Run(ctx, git.Call{Args: list})
	if err != nil || all == "" {
		return nil, err
	}
	outermost, err := git.Dir(dir).Run(ctx, git.Call{Args: append(list, "--directory", "--no-empty-directory")})
	untracked := slices.Sorted(slices.Values(git.Fields(all)))
	var paths []string
	for _, entry := range git.Fields(outermost) {
		first, _ := slices.BinarySearch(untracked, entry)
		end := first
		for end < len(untracked) && files.Within(untracked[end], entry) {
			end++
		}
		inside := slices.Clone(untracked[first:end])
		count := len(inside)
		inside = slices.DeleteFunc(inside, func(path string) bool { return before[path] != "" })
		if count >= manyFiles && len(inside) == count {
			inside = []string{entry}
		}
		paths = append(paths, inside...)
	}
	return paths, err
}
