package land

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"handoff-tui/internal/files"
	"handoff-tui/internal/git"
	"handoff-tui/internal/text"
)

// originals are the user's uncommitted files that were carried, have not changed since, and that the landed work
// replaces. The zero value has none.
type originals struct {
	checkout git.Checkout
	paths    []string
	staged   []string // those of them that the index has too
	commit   string   // holds them, under a recovery ref
	ref      string
}

// keepOriginals finds the originals that are in the way of a fast-forward, and keeps them under a recovery ref.
func (w *work) keepOriginals(ctx context.Context, c git.Checkout, from, to string) (originals, error) {
	o := originals{checkout: c}
	if w.row.Record == nil || len(w.row.Record.Carried) == 0 {
		return o, nil
	}
	var err error
	if o.paths, o.staged, err = findOriginals(ctx, c, w.row.Record.Carried, from, to); err != nil || len(o.paths) == 0 {
		return o, err
	}
	if o.commit, err = c.CommitPaths(ctx, "Originals of the files carried to "+w.row.Name, o.paths); err != nil {
		return o, err
	}
	o.ref = w.recoveryRef(o.commit)
	return o, w.save(ctx, o.commit)
}

func findOriginals(
	ctx context.Context, c git.Checkout, carried map[string]string, from, to string,
) (paths, staged []string, err error) {
	dir := git.Dir(c.Top)
	differing := func(revisions ...string) []string {
		args := slices.Concat([]string{"diff", "--name-only", "--no-renames", "--no-ext-diff", "-z"}, revisions)
		out, failure := dir.Read(ctx, append(args, "--")...)
		err = errors.Join(err, failure)
		return git.Fields(out)
	}
	replaced, inIndex, unstaged := differing(from, to), differing("--cached", from), differing()
	if err != nil {
		return nil, nil, err
	}
	for _, path := range replaced {
		digest, wasCarried := carried[path]
		file := filepath.Join(c.Top, path)
		isFolder := digest == "" && files.Exists(file)
		if !wasCarried || isFolder || files.Digest(file) != digest {
			continue
		}
		isStaged := slices.Contains(inIndex, path)
		if isStaged && slices.Contains(unstaged, path) {
			continue // the index has a version that was never carried
		}
		paths = append(paths, path)
		if isStaged {
			staged = append(staged, path)
		}
	}
	status, err := dir.Status(ctx, paths...)
	return among(paths, status.Dirty), staged, err
}

// setAside makes the files what HEAD has.
func (o originals) setAside(ctx context.Context) error {
	if len(o.paths) == 0 {
		return nil
	}
	// Git restores only what it tracks.
	if err := o.feed(ctx, o.paths, "reset", "--quiet", o.commit); err != nil {
		return err
	}
	return o.feed(ctx, o.paths, "restore", "--staged", "--worktree", "--source=HEAD")
}

// putBack undoes setAside after a fast-forward that has failed, and returns that failure.
func (o originals) putBack(ctx context.Context, cause error) error {
	if len(o.paths) == 0 {
		return cause
	}
	err := errors.Join(
		o.feed(ctx, o.paths, "reset", "--quiet", "HEAD"),
		o.feed(ctx, o.paths, "restore", "--staged", "--worktree", "--source="+o.commit),
		o.feed(ctx, without(o.paths, o.staged), "reset", "--quiet", "HEAD"),
	)
	if err != nil {
		return fmt.Errorf("%w\nyour uncommitted %s may not be as you left it: %s has it",
			cause, text.Some(o.paths), o.ref)
	}
	return cause
}

func (o originals) feed(ctx context.Context, paths []string, args ...string) error {
	return git.Dir(o.checkout.Top).Feed(ctx, paths, withFedPaths(args...)...)
}
