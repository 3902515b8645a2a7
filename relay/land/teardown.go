package land

import (
	"context"
	"slices"
	"time"

	"handoff-tui/internal/files"
	"handoff-tui/internal/git"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/text"
)

type teardownOptions struct {
	dryRun   bool
	landed   bool // the base has the work, or is about to; otherwise only a branch that was made for the row goes
	discard  bool // uncommitted files and unlanded commits go too
	onRemote bool // branches of the remote may go
	merges   bool // its pull request is about to be merged
}

// teardown is what goes of a row's work, and what is kept of it.
type teardown struct {
	*work
	teardownOptions
	contents

	worktree       string   // to remove; it may be only a registration whose folder is gone
	branches       []string // to delete
	remoteBranches []string
	spared         string       // a checkout that is not ours to remove, in words
	obstacles      refusal.List // why nothing can go yet
}

func (w *work) planTeardown(ctx context.Context, o teardownOptions) (*teardown, error) {
	t := &teardown{work: w, teardownOptions: o}
	if w.tornDown() {
		isLocal := func(name string) bool { return w.localTip(name) != "" }
		t.chooseRemoteBranches(slices.DeleteFunc([]string{w.branch}, isLocal))
		return t, nil
	}
	holder := w.refs.Worktrees[w.branch]
	if w.tree != "" || w.repo.Registered(w.row.Workspace.Dir) {
		holder = files.Resolve(w.row.Workspace.Dir)
	}
	if w.tree != "" {
		holder = w.tree
	}
	byUs, byCLI := w.makers(holder)
	ours := (byUs || byCLI) && holder != string(w.git) && (w.tree != "" || !files.Exists(holder))
	if holder != "" && (!ours || w.branch == w.base) {
		if w.branch != w.base {
			t.spared = text.Safef("Keep %s and its checkout %s, which was not made for this session", w.label(), holder)
		}
		return t, nil
	}
	t.worktree = holder
	if err := t.chooseBranches(ctx); err != nil || t.worktree == "" {
		return t, err
	}
	unshared, err := w.repo.UnsharedModules(ctx, t.worktree)
	if err != nil {
		return nil, err
	}
	t.object(unshared,
		"has commits that exist nowhere else in the submodule", "push them, or remove the worktree with git")
	if w.tree == "" {
		return t, nil
	}
	if w.repo.Locked() && !byCLI {
		t.obstacles.Add(w.tree+" is locked", "run `git worktree unlock` on it")
	}
	if o.dryRun {
		t.obstacles.Append(w.occupants(ctx, true))
	}
	return t, t.search(ctx)
}

// object holds the teardown back if there are paths.
func (t *teardown) object(paths []string, cause, repair string) {
	if len(paths) > 0 {
		t.obstacles.Add(t.worktree+" "+cause+" "+text.Some(paths), repair)
	}
}

// makers says who made a worktree, for this row or for one before it in the same place.
func (w *work) makers(top string) (us, cli bool) {
	for _, r := range w.snapshot.Ledger.Records {
		if r.MadeWorktree && !r.TornDown && files.Resolve(r.Dir) == top {
			us = true
			cli = cli || r.Start == "" // a record without a launch commit is of a session that others launched
		}
	}
	for _, r := range w.snapshot.Rows {
		if r.Session != nil && r.Session.Worktree != "" && files.Resolve(r.Session.Worktree) == top {
			cli = true
		}
	}
	return us, cli
}

// allowBulky holds the teardown back for a bulky file that the user was not shown, unless our gates have made it.
// The time at which they began is zero if none ran.
func (t *teardown) allowBulky(shown []Bulky, gatesBegan time.Time) {
	var unseen []string
	for _, b := range t.bulky {
		wasShown := slices.ContainsFunc(shown, func(other Bulky) bool { return other.Path == b.Path })
		byGates := !gatesBegan.IsZero() && b.written.After(gatesBegan.Add(-time.Second))
		if !wasShown && !byGates {
			unseen = append(unseen, b.Path)
		}
	}
	t.object(unseen, "has gained, since the dry run, the ignored and bulky", "look at that first")
}

func (t *teardown) removesAnything() bool { return t.worktree != "" || len(t.branches) > 0 }

// preview is the teardown in words.
func (t *teardown) preview() []string {
	if t.spared != "" {
		return []string{t.spared}
	}
	if len(t.obstacles) == 0 {
		return texts(t.steps(&journal{}))
	}
	var lines []string
	for _, obstacle := range t.obstacles.Lines() {
		lines = append(lines, "Keep the worktree and the branch, since "+obstacle)
	}
	return lines
}

// steps come in an order that the next run can take up at any point.
func (t *teardown) steps(j *journal) []step {
	var steps []step
	if t.removesAnything() {
		steps = append(steps, step{text: t.describeKeeping(), do: t.keep})
	}
	for _, h := range t.handoffs {
		steps = append(steps, h.step())
	}
	if t.worktree != "" {
		steps = append(steps, step{text: text.Safef("Remove the worktree %s", t.worktree), do: t.removeWorktree})
	}
	for _, name := range t.remoteBranches {
		steps = append(steps, t.deleteRemoteStep(name, j))
	}
	for _, name := range t.branches {
		steps = append(steps, t.deleteLocalStep(name))
	}
	return steps
}

func (t *teardown) run(ctx context.Context, j *journal) error {
	if t.spared != "" {
		j.note("%s", t.spared)
		return nil
	}
	if err := t.obstacles.Err(); err != nil {
		return err
	}
	if t.tree != "" {
		if err := t.vacated(ctx); err != nil {
			return err
		}
	}
	t.noteSparedRemote(j)
	if err := j.run(ctx, t.steps(j)...); err != nil {
		return err
	}
	if !t.row.Workspace.Gone && t.worktree == "" {
		return nil
	}
	t.ledger().ExpireKeptFiles(time.Now())
	for _, b := range t.bulky {
		j.note("the ignored %s was too bulky to keep", b.String())
	}
	if t.removesAnything() {
		j.note("`handoff-tui restore %s` "+undoesTeardown+"; its commits are kept as %s*",
			t.row.ID, git.RecoveryRefs(t.row.ID))
	}
	// A branch that stays is still the row's to follow.
	if t.localTip(t.branch) != "" && !slices.Contains(t.branches, t.branch) {
		return nil
	}
	return t.record(context.WithoutCancel(ctx), func(r *ledger.Record) { r.TornDown, r.Restored = true, false })
}

// lasting reports whether a branch is one that is never deleted.
func (w *work) lasting(name string) bool {
	return slices.Contains(append([]string{"", w.base, w.refs.Base, w.remote.Head}, git.CommonBases...), name)
}
