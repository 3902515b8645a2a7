package land

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"handoff-tui/internal/activity"
	"handoff-tui/internal/config"
	"handoff-tui/internal/files"
	"handoff-tui/internal/git"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/text"
	"handoff-tui/relay"
	"handoff-tui/relay/worktree"
)

// Restore is the dry run of undoing a teardown.
type Restore struct {
	Removed
	Steps    []string
	Refusals refusal.List

	cfg   config.Config
	parts []*restoration // the row itself, then the agents of a plan, and earlier hops
}

// restoration brings back one row.
type restoration struct {
	Removed
	ledger ledger.Ledger
	repo   git.Checkout
	refs   git.Refs
	dir    string            // where the worktree goes
	names  map[string]string // what each branch is called, which is another name if its own has been taken since
	made   bool              // a restore that was killed has made the worktree already
}

// PrepareRestore is the dry run for a row that was torn down, given by id, prefix or name. It changes nothing.
func PrepareRestore(ctx context.Context, cfg config.Config, id string) (*Restore, error) {
	all := allRemoved(cfg)
	own, err := findRemoved(all, id)
	if err != nil {
		return nil, err
	}
	r := &Restore{Removed: own, cfg: cfg}
	if cfg.ReadOnly {
		r.Refusals.Append(relay.ErrReadOnly)
	}
	chosen := []Removed{own}
	for _, other := range all {
		if agent := other.Record.Member; agent != nil && agent.Plan == own.Record.Key && other.Record.Cleaned {
			other.rowOnly = agent.Joined
			chosen = append(chosen, other)
		}
	}
	for _, removed := range withEarlierHops(chosen, all) {
		part := &restoration{Removed: removed, ledger: ledger.Ledger(cfg.StateDir)}
		r.Refusals.Append(part.plan(ctx))
		r.parts = append(r.parts, part)
		r.Steps = append(r.Steps, texts(part.steps(&journal{}))...)
	}
	return r, nil
}

// Run brings back what the dry run showed. It overwrites nothing, and can be run again if it is cut off.
func (r *Restore) Run(ctx context.Context, p Progress) (notes []string, err error) {
	if err := r.Refusals.Err(); err != nil {
		return nil, err
	}
	j := &journal{Progress: p}
	unlock, err := lock(ctx, r.cfg, r.parts[0].repo, j)
	if err != nil {
		return nil, safe(err)
	}
	defer unlock()
	now, err := PrepareRestore(ctx, r.cfg, r.Record.ID)
	if err == nil {
		err = now.Refusals.Err()
	}
	if err != nil {
		return nil, safe(err)
	}
	for _, part := range now.parts {
		if err := j.run(ctx, part.steps(j)...); err != nil {
			return j.notes, safe(err)
		}
	}
	entry := activity.Entry{Kind: activity.Restored, ID: r.Record.ID, Name: r.Record.Name, Text: "restored"}
	activity.For(r.cfg).Note(ctx, entry)
	return j.notes, nil
}

func (r *restoration) hasWork() bool { return r.Kept.Head != "" && !r.rowOnly }

// plan finds a place for the worktree and names for the branches.
func (r *restoration) plan(ctx context.Context) *refusal.Refusal {
	if !r.hasWork() {
		return nil
	}
	kept := r.Kept
	var found bool
	if r.repo, found = git.Locate(kept.Repo); !found {
		return refusal.New("its repository, "+kept.Repo+", is gone",
			"put it back; the kept files are in "+r.ledger.KeptFiles(kept.Key))
	}
	var err error
	if r.refs, err = git.ReadRefs(ctx, r.repo, git.Target{}); err != nil {
		return refusal.Of(err, "make `git status` work in "+kept.Repo)
	}
	if commit, _ := git.Dir(kept.Repo).Commit(ctx, kept.Head); commit == "" {
		return refusal.New("its commit "+git.Short(kept.Head)+" is gone, with its recovery ref",
			"take the kept files from "+r.ledger.KeptFiles(kept.Key))
	}
	r.dir, r.names = kept.Worktree, map[string]string{}
	r.made = kept.Restoring != "" && files.Exists(filepath.Join(kept.Restoring, ".git"))
	if r.made {
		r.dir = kept.Restoring
	}
	for n := 2; !r.made && (files.Exists(r.dir) || r.repo.Registered(r.dir)); n++ {
		r.dir = fmt.Sprint(kept.Worktree, "-", n)
	}
	for _, b := range r.branches() {
		name := b.Name
		for n := 2; !r.canTake(name, b.Tip); n++ {
			name = fmt.Sprint(strings.ReplaceAll(b.Name, "/", "-"), "-", n)
		}
		r.names[b.Name] = name
	}
	return nil
}

// branches are those that were deleted, and the one that the worktree had checked out.
func (r *restoration) branches() []ledger.Branch {
	kept := r.Kept
	if kept.Branch == "" ||
		slices.ContainsFunc(kept.Branches, func(b ledger.Branch) bool { return b.Name == kept.Branch }) {
		return kept.Branches
	}
	return append(slices.Clone(kept.Branches), ledger.Branch{Name: kept.Branch, Tip: kept.Head})
}

func (r *restoration) canTake(name, tip string) bool {
	if r.refs.Worktrees[name] == r.dir {
		return true
	}
	now := r.refs.Tips[git.Heads+name]
	return r.refs.Free(name) && (now == "" || now == tip)
}

func (r *restoration) steps(j *journal) []step {
	row := step{text: text.Safef("Bring back the row of %s", r.Record.Name), do: r.restoreRow}
	if r.followsNextHop() {
		row.text = text.Safef("Bring back the earlier hop %s", r.Record.ID)
	}
	if !r.hasWork() || r.dir == "" {
		return []step{row}
	}
	var steps []step
	for _, b := range r.branches() {
		if name := r.names[b.Name]; r.refs.Tips[git.Heads+name] == "" {
			steps = append(steps, r.branchStep(name, b))
		}
	}
	if !r.made {
		steps = append(steps, r.worktreeStep(j))
	}
	paths := slices.Concat(r.Kept.Uncommitted, r.Kept.Ignored)
	switch {
	case r.Kept.Expired:
		j.note("its uncommitted and ignored files have expired: %s", text.Several(paths))
	case len(paths) > 0:
		steps = append(steps, step{text: "Put back " + text.Some(paths), do: r.restoreFiles})
	}
	if len(r.Kept.Bulky) > 0 {
		j.note("the bulky %s was not kept", text.Several(r.Kept.Bulky))
	}
	for _, stash := range r.Kept.Stashes {
		j.note("an unfinished rebase or merge had stashed some changes: `git stash apply %s` brings them back", stash)
	}
	return append(steps, row)
}

func (r *restoration) branchStep(name string, b ledger.Branch) step {
	label := text.Safef("Make the branch %s at %s", name, git.Short(b.Tip))
	if name != b.Name {
		label += text.Safef(", since %s has been taken", b.Name)
	}
	return step{text: label, do: func(ctx context.Context) error {
		dir := git.Dir(r.repo.Top)
		err := dir.Do(ctx, "branch", "--no-track", "--", name, b.Tip)
		if err != nil || name != b.Name || b.Remote == "" || b.Merge == "" {
			return err
		}
		return errors.Join(
			dir.DoWhenFree(ctx, git.ConfigLocked, "config", "--", "branch."+name+".remote", b.Remote),
			dir.DoWhenFree(ctx, git.ConfigLocked, "config", "--", "branch."+name+".merge", b.Merge),
		)
	}}
}

func (r *restoration) worktreeStep(j *journal) step {
	return step{text: text.Safef("Make the worktree %s", r.dir), do: func(ctx context.Context) error {
		r.Kept.Restoring = r.dir
		if err := r.ledger.PutTeardown(r.Kept); err != nil {
			return err
		}
		w := worktree.Worktree{From: r.repo, Dir: r.dir, Branch: r.names[r.Kept.Branch]}
		if w.Branch == "" {
			w.Start = r.Kept.Head
		}
		notes, err := w.Add(ctx)
		j.notes = append(j.notes, notes...)
		return err
	}}
}

func (r *restoration) restoreFiles(ctx context.Context) error {
	if r.Kept.Staged != "" {
		if err := git.Dir(r.dir).Do(ctx, "read-tree", "--reset", "-u", r.Kept.Staged); err != nil {
			return err
		}
	}
	if err := r.ignoreAgain(ctx); err != nil {
		return err
	}
	for _, path := range r.Kept.Uncommitted {
		_ = files.RemoveAll(r.dir, []string{path}) // a file that has a copy gets it below
	}
	from := r.ledger.KeptFiles(r.Kept.Key)
	if !files.Exists(from) {
		return nil
	}
	var paths []string
	err := filepath.WalkDir(from, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, strings.TrimPrefix(file, from+"/"))
		}
		return err
	})
	if err != nil {
		return err
	}
	return files.CopyAll(from, r.dir, slices.DeleteFunc(paths, r.outdated()))
}

// outdated gives a test for the copies of a teardown that was given up, whose files have been committed since.
func (r *restoration) outdated() func(path string) bool {
	listed := map[string]bool{}
	for _, path := range slices.Concat(r.Kept.Uncommitted, r.Kept.Ignored) {
		listed[filepath.Clean(path)] = true
	}
	return func(path string) bool {
		for part := path; part != "."; part = filepath.Dir(part) {
			if listed[part] {
				return false
			}
		}
		return files.Exists(filepath.Join(r.dir, path))
	}
}

// ignoreAgain covers the files that only a rule of the old worktree's own had git ignore.
func (r *restoration) ignoreAgain(ctx context.Context) error {
	byOwner := map[git.Checkout][]string{} // the worktree itself, and its submodules
	for _, path := range r.Kept.Ignored {
		parent := filepath.Dir(filepath.Join(r.dir, path))
		for !files.Exists(parent) {
			parent = filepath.Dir(parent)
		}
		owner, _ := git.Locate(parent)
		byOwner[owner] = append(byOwner[owner], strings.TrimPrefix(files.Resolve(r.dir)+"/"+path, owner.Top+"/"))
	}
	for owner, paths := range byOwner {
		visible, err := git.Dir(owner.Top).NotIgnored(ctx, paths)
		if err == nil && len(visible) > 0 {
			err = owner.IgnoreHere(ctx, visible)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *restoration) restoreRow(ctx context.Context) error {
	err := r.ledger.Update(ctx, r.Record.Key, func(record *ledger.Record) {
		record.Cleaned, record.Restored = false, true
		if !r.hasWork() {
			return
		}
		record.TornDown = false
		record.Dir = r.dir
		record.MadeWorktree = true
		if name := r.names[record.Branch]; name != "" {
			record.Branch = name
		} else if name := r.names[r.Kept.Branch]; name != "" {
			record.Branch, record.MadeBranch = name, len(r.Kept.Branches) > 0
		}
	})
	if err != nil || (r.rowOnly && r.Kept.Head != "") {
		return err
	}
	return r.ledger.ForgetTeardown(r.Record.Key)
}
