package relay

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"handoff-tui/internal/config"
	"handoff-tui/internal/files"
	"handoff-tui/internal/git"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/refusal"
	"handoff-tui/relay/worktree"
)

// NewWorktree is the dry run of the worktree that a successor or a plan needs.
type NewWorktree struct {
	Extras []string // the ignored files that it gets

	cfg                  config.Config
	from                 git.Checkout
	refs                 git.Refs
	setup                worktree.Setup
	prefix, stem, wanted string
	suffix               string // of a branch that we name
	start                string // the commit to check out, which at a relaunch is later than the record's
	carry                []string
	fetch                string         // a branch that only the remote has
	deleted              string         // a worktree that git still lists, and that this one replaces
	interrupted          *ledger.Record // the launch that began it, and was killed
}

// DraftWorktree works out what a record's worktree gets, and changes nothing. It takes out of refs what an interrupted
// launch of the same handoff has made, so that the caller plans as if that had never begun.
func DraftWorktree(
	ctx context.Context, cfg config.Config, from git.Checkout, refs git.Refs, r ledger.Record,
) (*NewWorktree, refusal.Findings) {
	w := &NewWorktree{cfg: cfg, from: from, refs: refs, interrupted: findInterrupted(cfg, r, refs)}
	if old := w.interrupted; old != nil {
		delete(refs.Worktrees, old.Branch)
		if old.MadeBranch && refs.Tips[git.Heads+old.Branch] == old.Start {
			delete(refs.Tips, git.Heads+old.Branch)
		}
	}
	var found refusal.Findings
	var setupErr error
	var reading sync.WaitGroup
	reading.Go(func() { w.setup, setupErr = worktree.ReadSetup(ctx, cfg, from, refs) })
	settings, err := config.ForRepo(ctx, from)
	extras, extrasErr := worktree.Extras(ctx, from, settings)
	reading.Wait()
	w.Extras = extras
	if extrasErr != nil {
		found.Refusals.Append(refusal.Of(extrasErr, "try again"))
	}
	if setupErr != nil {
		found.Warn(0, "on "+refs.Base+", "+setupErr.Error(), "commit the correction there")
	}
	if err != nil {
		found.Warn(0, err.Error(), "until then, only what could be read of it counts")
	} else if len(settings.Setup) > 0 && !slices.Equal(settings.Setup, w.setup.Commands) {
		found.Warn(0, "`setup` in your "+config.RepoFile+" differs from the base's, which counts",
			"commit it on "+refs.Base)
	}
	return w, found
}

// Setup is what would run in the worktree. A nil one has no commands.
func (w *NewWorktree) Setup() worktree.Setup {
	if w == nil {
		return worktree.Setup{}
	}
	return w.setup
}

// replace frees the folder and the branch of a worktree that was deleted by hand. One that is locked stays listed, and
// so does one whose submodules hold commits that exist nowhere else.
func (w *NewWorktree) replace(ctx context.Context, deleted string) {
	branch := w.refs.BranchAt(deleted)
	if branch == "" || files.Exists(deleted) {
		return
	}
	if unshared, err := w.from.UnsharedModules(ctx, deleted); err != nil || len(unshared) > 0 {
		return
	}
	if !files.Exists(filepath.Join(w.registration(deleted), "locked")) {
		w.deleted = deleted
		delete(w.refs.Worktrees, branch)
	}
}

func (w *NewWorktree) registration(dir string) string {
	return filepath.Join(w.from.Common, "worktrees", filepath.Base(dir))
}

// Name gives a record, whose Start is set, a free folder, named after the stem. Its branch is the wanted one if that
// is free, and otherwise the prefix and the folder's name.
func (w *NewWorktree) Name(r *ledger.Record, prefix, stem, wanted string) {
	if w.refs.Tip(strings.TrimSuffix(prefix, "/")) != "" { // a branch of that name rules out any below it
		prefix = strings.TrimSuffix(prefix, "/") + "-"
	}
	w.prefix, w.stem = prefix, stem
	w.wanted = wanted
	w.start = r.Start
	r.MadeWorktree = true
	if old := w.interrupted; old != nil {
		r.Key = old.Key
		r.Dir = old.Dir
		r.Branch = old.Branch
		r.MadeBranch = old.MadeBranch
		return
	}
	w.chooseNames(r)
	r.MadeBranch = w.refs.Tip(r.Branch) == "" && w.fetch != r.Branch
}

// chooseNames avoids what exists, and what the launches in progress have put in their records.
func (w *NewWorktree) chooseNames(r *ledger.Record) {
	taken := map[string]bool{}
	for _, other := range unstarted(w.cfg, r.Repo) {
		taken[other.Dir], taken[other.Branch] = true, true
	}
	for n, name := 2, w.stem; ; n, name = n+1, fmt.Sprint(w.stem, "-", n) {
		r.Dir, r.Branch = filepath.Join(worktree.Parent(w.from), name), w.prefix+name+w.suffix
		listed := files.Exists(w.registration(r.Dir)) && r.Dir != w.deleted
		folderFree := !taken[r.Dir] && !listed && !files.Exists(r.Dir)
		if w.wanted != "" && w.refs.Free(w.wanted) && folderFree {
			r.Branch = w.wanted
			return
		}
		if folderFree && !taken[r.Branch] && w.refs.Tip(r.Branch) == "" && w.refs.Free(r.Branch) {
			return
		}
	}
}
