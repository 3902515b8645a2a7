package worktree

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"handoff-tui/ansi"
	"handoff-tui/internal/config"
	"handoff-tui/internal/files"
	"handoff-tui/internal/git"
	"handoff-tui/internal/refusal"
)

// allowlist is always copied: without it a successor waits on its first prompt for ever.
const allowlist = ".claude/settings.local.json"

// Extras lists the files of a checkout that every new worktree gets, and has to ignore: the allowlist, and those that
// `copy` and .worktreeinclude name.
func Extras(ctx context.Context, from git.Checkout, settings config.Repo) ([]string, error) {
	from = withFiles(ctx, from)
	paths, err := included(ctx, from.Top)
	if err != nil {
		return nil, refusal.New(fmt.Sprintf("%s cannot be used (%v)", includeFile, err), "make it a readable file")
	}
	own, _ := config.LoadRepo(from.Top)
	for _, pattern := range slices.Concat(settings.Copy, own.Copy) {
		matches, err := doublestar.Glob(os.DirFS(from.Top), filepath.Clean(pattern),
			doublestar.WithFilesOnly(), doublestar.WithNoFollow())
		if err != nil || !filepath.IsLocal(pattern) {
			return nil, refusal.New(fmt.Sprintf("`copy` in %s cannot use %q", config.RepoFile, pattern),
				"give paths or globs inside the repository")
		}
		paths = append(paths, matches...)
	}
	parent := Parent(from)
	paths = slices.DeleteFunc(paths, func(path string) bool {
		ofGit := slices.Contains(strings.Split(path, "/"), ".git")
		return ofGit || files.Within(path, Folder) || files.Within(filepath.Join(from.Top, path), parent)
	})
	if sourceOf(from, allowlist) != "" {
		paths = append(paths, allowlist)
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

// HasFiles reports whether a checkout is a working tree, and not just the folder of a bare repository.
func HasFiles(c git.Checkout) bool { return c.Linked() || (!c.Bare && c.Top != c.Common) }

// withFiles replaces the folder of a bare repository by the worktree of its base, where the user keeps their files.
func withFiles(ctx context.Context, c git.Checkout) git.Checkout {
	if HasFiles(c) {
		return c
	}
	settings, _ := config.ForRepo(ctx, c)
	refs, _ := git.ReadRefs(ctx, c, settings.Target(""))
	if base, ok := git.Locate(refs.Worktrees[refs.Base]); ok {
		return base
	}
	return c
}

// sourceOf is the file from which an extra is copied, or "". Links are followed, since a relative one would lead
// nowhere from the new worktree.
func sourceOf(from git.Checkout, path string) string {
	for _, root := range []string{from.Top, from.Main()} {
		if source, err := filepath.EvalSymlinks(filepath.Join(root, path)); err == nil {
			return source
		}
	}
	return ""
}

// CopyAllowlist gives a linked worktree that exists the main checkout's allowlist, unless it has one. It also
// brings that worktree's copy of the user's global ignore rules up to date.
func CopyAllowlist(ctx context.Context, c git.Checkout) (notes []string, err error) {
	if err := c.RefreshIgnores(ctx); err != nil {
		return nil, err
	}
	if !c.Linked() || files.Exists(filepath.Join(c.Top, allowlist)) || sourceOf(c, allowlist) == "" {
		return nil, nil
	}
	return copyExtras(ctx, c, c.Top, []string{allowlist})
}

// copyExtras copies each extra that the worktree at dir lacks and can ignore, and says which it had to leave.
func copyExtras(ctx context.Context, from git.Checkout, dir string, extras []string) (notes []string, err error) {
	exposed, err := hide(ctx, from, dir, extras)
	if err != nil {
		return nil, err
	}
	dir = files.Resolve(dir)
	err = files.Each(dir, extras, func(to *os.Root, path string) error {
		source, target := sourceOf(from, path), files.ResolveDir(filepath.Join(dir, path))
		switch {
		case source == "":
		case !exposed[path] && !files.Exists(target):
			return copyExtra(source, to, strings.TrimPrefix(target, dir+"/"))
		case exposed[path] && files.Digest(source) != files.Digest(files.Resolve(target)):
			notes = append(notes, ansi.Line(path)+" was not copied, since git would not ignore it in the worktree: "+
				"its branch tracks it, has a rule against ignoring it, or links its folder elsewhere")
		}
		return nil
	})
	return notes, err
}

// copyExtra uses no temporary name, since git would not ignore one. Of a linked folder it copies the link.
func copyExtra(source string, to *os.Root, path string) error {
	if info, err := os.Stat(source); err != nil || !info.IsDir() {
		return files.Copy(source, to, path)
	}
	if err := to.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return to.Symlink(source, path)
}
