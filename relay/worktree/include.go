package worktree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"handoff-tui/internal/git"
)

const includeFile = ".worktreeinclude"

// included lists what `claude -w` would copy: the regular files that .worktreeinclude matches and git ignores. An
// ignored folder is searched only if a pattern leads into it, so `.env` does not reach into node_modules.
func included(ctx context.Context, top string) ([]string, error) {
	patterns, err := os.ReadFile(filepath.Join(top, includeFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	dir := git.Dir(top)
	list := []string{"ls-files", "-z", "--others", "--ignored"}
	matched, err := dir.Run(ctx, git.Call{Args: append(list, "--exclude-from="+includeFile)})
	if err != nil {
		return nil, err
	}
	out, err := dir.Run(ctx, git.Call{Args: append(list, "--exclude-standard", "--directory")})
	if err != nil {
		return nil, err
	}
	ignored := git.Fields(out)
	wanted := map[string]bool{}
	for i, entry := range ignored {
		// Git also lists a folder that merely holds nothing but ignored files, and then those files.
		listedInFull := i+1 < len(ignored) && strings.HasPrefix(ignored[i+1], entry)
		folder, isFolder := strings.CutSuffix(entry, "/")
		wanted[folder] = !isFolder || (!listedInFull && leadsInto(string(patterns), folder))
	}
	return slices.DeleteFunc(git.Fields(matched), func(path string) bool {
		info, err := os.Lstat(filepath.Join(top, path))
		if err != nil || !info.Mode().IsRegular() {
			return true
		}
		for path != "." && !wanted[path] {
			path = filepath.Dir(path)
		}
		return path == "."
	}), nil
}

// leadsInto reports whether one of the patterns matches a folder, a folder above it, or names a path through it.
func leadsInto(patterns, folder string) bool {
	for line := range strings.Lines(patterns) {
		pattern := strings.TrimSuffix(strings.TrimSpace(line), "/")
		if pattern == "" || strings.ContainsAny(pattern[:1], "#!") {
			continue
		}
		if !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		names := strings.Split(strings.TrimPrefix(pattern, "/"), "/")
		if doublestar.MatchUnvalidated(strings.Join(names, "/")+"/**", folder) {
			return true
		}
		for i, name := range names {
			if name != "**" && doublestar.MatchUnvalidated(strings.Join(names[:i+1], "/"), folder) {
				return true
			}
		}
	}
	return false
}
