package relay

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"handoff-tui/internal/config"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
)

// allowlist is always copied: without it a successor waits on its first prompt for ever.
const allowlist = ".claude/settings.local.json"

// listCopies names what a new worktree needs beyond its commit.
func (l *Launch) listCopies(ctx context.Context, uncommitted bool) {
	top := l.site.repo.Top
	settings, err := config.LoadRepo(top)
	if err != nil {
		l.warn(err.Error(), "until then, only what could be read of it counts")
	}
	if l.site.copies, err = Extras(top, settings); err != nil {
		l.refuse(0, "`copy` in "+config.RepoFile+" cannot be used: "+err.Error(), "give paths or globs inside the repository")
	}
	if !uncommitted {
		return
	}
	status, err := git.Dir(top).Status(ctx)
	if err != nil {
		l.refuse(0, "the uncommitted work cannot be listed: "+err.Error(), "make `git status` work in "+top)
	}
	if len(status.Dirty) == 0 {
		return
	}
	// Handoffs are not work: a copy would keep the successor's branch from landing.
	handoffs := map[string]bool{l.Handoff.Path: true}
	found, _ := new(handoff.Finder).Scan(ctx, top, settings.Handoffs)
	for _, f := range found {
		cited := f.Format == handoff.PlanFormat && strings.Contains(l.Handoff.Text, filepath.Base(f.Path))
		handoffs[f.Path] = handoffs[f.Path] || !cited
	}
	for _, path := range status.Dirty {
		ours := slices.ContainsFunc([]string{worktreesDir, ".claude/.runtime", handoff.MemoryDir}, func(dir string) bool { return strings.HasPrefix(path, dir+"/") })
		if ours || handoffs[filepath.Join(top, path)] || path == allowlist {
			continue
		}
		if info, err := os.Lstat(filepath.Join(top, path)); err == nil && info.IsDir() && filestamp.Of(filepath.Join(top, path, ".git")).Exists() {
			l.warn(path+" is a repository of its own, and its changes are not copied", "commit them first if the successor needs them")
			continue
		}
		l.site.copies = append(l.site.copies, path)
	}
}

// Extras lists the allowlist and the files that the repository wants in every new worktree, where they exist.
func Extras(top string, settings config.Repo) ([]string, error) {
	var files []string
	for _, pattern := range append([]string{allowlist}, settings.Copy...) {
		if !filepath.IsLocal(pattern) {
			return nil, errors.New(pattern + " leads outside")
		}
		matches, err := doublestar.Glob(os.DirFS(top), filepath.Clean(pattern), doublestar.WithFilesOnly(), doublestar.WithNoFollow())
		if err != nil {
			return nil, err
		}
		files = append(files, slices.DeleteFunc(matches, func(path string) bool {
			return strings.HasPrefix(path, worktreesDir+"/") || strings.HasPrefix(path, ".git/")
		})...)
	}
	return files, nil
}

// Worktree is a linked worktree to be made.
type Worktree struct {
	From        git.Checkout
	Dir, Branch string
	Start       string   // where to create the branch; "" if it exists
	Copies      []string // from From's working tree; one that is missing there is removed
}

// Add makes the worktree, and leaves nothing behind if it cannot.
func (w Worktree) Add(ctx context.Context) error {
	if err := w.From.Exclude("/"+worktreesDir+"/", "**/"+allowlist); err != nil {
		return err
	}
	args := []string{"worktree", "add", "--quiet", "--", w.Dir, w.Branch}
	if w.Start != "" {
		// On its own, so that a branch that someone else has just made is not taken for ours and removed.
		if err := git.Dir(w.From.Top).Do(ctx, "branch", "--no-track", "--", w.Branch, w.Start); err != nil {
			return err
		}
	}
	err := git.Dir(w.From.Top).Do(ctx, args...)
	if err == nil {
		err = copyFiles(w.From.Top, w.Dir, w.Copies)
	}
	if err != nil {
		_ = w.Discard(context.WithoutCancel(ctx))
	}
	return err
}

// Discard undoes Add. It is for a worktree that no session has touched, which holds only copies.
func (w Worktree) Discard(ctx context.Context) error {
	repo := git.Dir(w.From.Top)
	var err error
	if filestamp.Of(w.Dir).Exists() {
		err = repo.Do(ctx, "worktree", "remove", "--force", "--", w.Dir)
	}
	if w.Start != "" && err == nil {
		err = repo.Do(ctx, "update-ref", "-d", git.Heads+w.Branch, w.Start)
	}
	return err
}

func copyFiles(fromDir, toDir string, paths []string) error {
	to, err := os.OpenRoot(toDir)
	if err != nil {
		return err
	}
	defer func() { _ = to.Close() }()
	// Removals come first, since a file may have given way to a folder, or a folder to a file.
	for _, path := range paths {
		if err := to.RemoveAll(path); err != nil && !errors.Is(err, syscall.ENOTDIR) {
			return err
		}
	}
	for _, path := range paths {
		if err := copyFile(filepath.Join(fromDir, path), to, path); err != nil {
			return err
		}
	}
	return nil
}

func copyFile(source string, to *os.Root, path string) error {
	if resolved, err := filepath.EvalSymlinks(source); err == nil && path == allowlist { // a relative link would lead nowhere
		source = resolved
	}
	info, err := os.Lstat(source)
	if err != nil || !info.Mode().IsRegular() && info.Mode()&fs.ModeSymlink == 0 {
		return nil
	}
	if err := to.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if target, err := os.Readlink(source); err == nil {
		_ = to.Remove(path)
		return to.Symlink(target, path)
	}
	in, err := os.Open(source)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := to.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}
