package worktree

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"handoff-tui/internal/files"
	"handoff-tui/internal/git"
)

// hide has git ignore the extras in the worktree at dir, whichever branch it goes on to check out. It gives those for
// which that cannot be done.
func hide(ctx context.Context, from git.Checkout, dir string, extras []string) (exposed map[string]bool, err error) {
	dir, exposed = files.Resolve(dir), map[string]bool{}
	owners := map[git.Checkout][]string{} // the worktree itself, and its submodules
	asked := map[string]string{}
	for _, path := range extras {
		target := files.ResolveDir(filepath.Join(dir, path))
		owner, ok := ownerOf(target)
		if !ok || !files.Within(owner.Top, dir) {
			exposed[path] = true
			continue
		}
		asked[target] = path
		owners[owner] = append(owners[owner], strings.TrimPrefix(target, owner.Top+"/"))
	}
	for owner, paths := range owners {
		if err := addRules(ctx, from, owner, paths); err != nil {
			return nil, err
		}
		visible, err := git.Dir(owner.Top).NotIgnored(ctx, paths)
		if err != nil {
			return nil, err
		}
		for _, path := range visible {
			exposed[asked[filepath.Join(owner.Top, path)]] = true
		}
	}
	return exposed, nil
}

// addRules gives each path a rule that no branch can take away. What the user's checkout ignores already goes into the
// rules that all worktrees share, since rules for one worktree alone cut it off from changes to the global ones.
func addRules(ctx context.Context, from, owner git.Checkout, paths []string) error {
	if owner.Common != from.Common {
		return owner.IgnoreHere(ctx, paths)
	}
	// A path behind a link makes the question fail, and then none is known to be ignored.
	visible, err := git.Dir(from.Top).NotIgnored(ctx, paths)
	if err != nil {
		visible = paths
	}
	slices.Sort(visible)
	ignored := slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, isVisible := slices.BinarySearch(visible, path)
		return isVisible
	})
	patterns, err := sharedPatterns(ctx, from, ignored)
	if err != nil {
		return err
	}
	if err := owner.Exclude(patterns...); err != nil || len(visible) == 0 {
		return err
	}
	return owner.IgnoreHere(ctx, visible)
}

// sharedPatterns has a rule for each ignored path, or one for all in a large folder that is ignored as a whole.
func sharedPatterns(ctx context.Context, from git.Checkout, paths []string) ([]string, error) {
	var folders []string
	if len(paths) >= manyFiles {
		out, err := git.Dir(from.Top).Read(ctx, "status", "--porcelain", "-z", "--no-renames", "--ignored=matching",
			"--untracked-files=normal")
		if err != nil {
			return nil, err
		}
		for _, entry := range git.Fields(out) {
			if path, isIgnored := strings.CutPrefix(entry, "!! "); isIgnored && strings.HasSuffix(path, "/") {
				folders = append(folders, path)
			}
		}
	}
	for _, folder := range folders {
		isInside := func(path string) bool { return strings.HasPrefix(path, folder) }
		outside := slices.DeleteFunc(slices.Clone(paths), isInside)
		if len(paths)-len(outside) >= manyFiles {
			paths = slices.Concat(outside, []string{folder})
		}
	}
	patterns := make([]string, len(paths))
	for i, path := range paths {
		patterns[i] = git.Pattern(path)
	}
	return patterns, nil
}

// ownerOf finds the checkout in which a file would lie. There is none behind a link that leads nowhere.
func ownerOf(path string) (git.Checkout, bool) {
	dir := filepath.Dir(path)
	for !files.Exists(dir) {
		dir = filepath.Dir(dir)
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return git.Checkout{}, false
	}
	return git.Locate(dir)
}
