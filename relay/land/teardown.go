package land

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"handoff-tui/internal/git"
	"handoff-tui/monitor"
)

// teardown is what can go once a base has the work. The caller has made sure of that.
type teardown struct {
	*work
	tip       string   // where the branch must still stand
	rebased   string   // where it stood before we rebased it
	worktree  string   // to remove; it may be only a registration whose folder is gone
	branches  []string // to delete: one that it was given and has left, then its own
	kept      []string // what is never ours to remove, in words
	obstacles []string // why nothing can go yet, each with its repair
	handoffs  []keepsake
}

func (w *work) teardown(ctx context.Context) (*teardown, error) {
	t := &teardown{work: w, tip: w.tip, rebased: w.tip}
	if r := w.row.Record; r != nil && r.Landing != nil && (w.tip == "" || w.tip == r.Landing.Commit) {
		t.rebased = r.Landing.Tip
	}
	holder := w.refs.Worktrees[w.branch]
	if w.tree != "" {
		holder = w.tree
	}
	_, missing := os.Lstat(holder)
	byUs, byCLI := w.makers(holder)
	switch {
	case holder == "":
	case holder == string(w.git) || w.branch == w.base || !byUs && !byCLI || w.tree == "" && !errors.Is(missing, fs.ErrNotExist):
		if w.branch != w.base {
			t.kept = append(t.kept, say("Keep %s and its checkout %s, which was not made for this session", w.label(), holder))
		}
		return t, nil
	default:
		t.worktree = holder
	}
	if given := w.row.Site.Branch; given != w.branch && w.madeBranch(given) && w.refs.Worktrees[given] == "" && w.tip != "" {
		if left, err := w.holds(ctx, git.Heads+given, w.tip); err != nil {
			return nil, err
		} else if left {
			t.branches = append(t.branches, given)
		}
	}
	t.branches = slices.DeleteFunc(append(t.branches, w.branch), func(name string) bool {
		lasting := name == w.base || name == w.refs.Base || name == w.remote.Head || slices.Contains(git.CommonBases, name)
		return name == "" || lasting || w.repo.Suspended(name) != ""
	})
	if t.worktree != "" {
		t.object(w.repo.Modules(t.worktree), hasSubmodule)
	}
	if w.tree == "" {
		return t, nil
	}
	if w.repo.Locked() && !byCLI {
		t.obstacles = append(t.obstacles, say("%s is locked: run `git worktree unlock` on it", w.tree))
	}
	return t, t.search(ctx)
}

// makers says who made a worktree, for this row or for one before it in the same place.
func (w *work) makers(top string) (us, cli bool) {
	for _, r := range w.snapshot.Ledger.Records {
		if r.MadeWorktree && resolve(r.Dir) == top {
			us, cli = true, cli || r.Start == "" // a record without a launch commit is of a session that others launched
		}
	}
	for _, r := range w.snapshot.Rows {
		cli = cli || r.Session != nil && r.Session.WorktreePath != "" && resolve(r.Session.WorktreePath) == top
	}
	return us, cli
}

// madeBranch reports whether we or the CLI made a branch for this row.
func (w *work) madeBranch(name string) bool {
	r := w.row
	return name != "" && (r.Record != nil && r.Record.MadeBranch && r.Record.Branch == name || r.Session != nil && r.Session.WorktreeBranch == name)
}

// confirm holds the teardown back if it would delete an ignored file that the user was not shown.
func (t *teardown) confirm(shown []string) {
	unseen := slices.DeleteFunc(t.lost(), func(path string) bool { return slices.Contains(shown, path) })
	if len(unseen) > 0 {
		t.obstacles = append(t.obstacles, say("the ignored %s appeared after the dry run: look at that first", monitor.Some(unseen)))
	}
}

// steps is the teardown in words. The remote's branch can go only if the work is safe there without it.
func (t *teardown) steps(remote bool) []string {
	steps := slices.Clone(t.kept)
	for _, obstacle := range t.obstacles {
		steps = append(steps, "Keep the worktree and the branch, since "+obstacle)
	}
	if len(t.obstacles) > 0 {
		return steps
	}
	for _, h := range t.handoffs {
		steps = append(steps, h.String())
	}
	if t.worktree != "" {
		steps = append(steps, say("Remove the worktree %s", t.worktree))
	}
	for _, name := range t.branches {
		if t.refs.Tips[git.Heads+name] != "" {
			steps = append(steps, say("Delete the branch %s", name))
		}
		if remote && t.remote.Tips[name] != "" {
			steps = append(steps, say("Delete %s, unless it holds more than was landed", t.remoteName(name)))
		}
	}
	return steps
}

// run tears down in an order that the next run can take up at any point.
func (t *teardown) run(ctx context.Context, step func(string), remote bool) (notes []string, err error) {
	if t.worktree == "" && len(t.branches) == 0 {
		return t.kept, nil
	}
	if err := refused(t.obstacles); err != nil {
		return nil, err
	}
	if t.tip != "" {
		if err := t.save(ctx, t.tip); err != nil {
			return nil, err
		}
	}
	if t.worktree != "" {
		step(say("Remove the worktree %s", t.worktree))
		if notes, err = t.removeWorktree(ctx); err != nil {
			return notes, err
		}
	}
	for _, name := range t.branches {
		if t.remote.Tips[name] != "" {
			step(say("Delete %s", t.remoteName(name)))
			if why := t.deleteRemote(ctx, name, remote); why != "" {
				notes = append(notes, say("%s is kept: %s", t.remoteName(name), why))
			}
		} else if t.unreachable != nil && t.refs.Tips[t.refs.TrackingRef(name)] != "" {
			notes = append(notes, say("%s is kept: the remote cannot be reached", t.remoteName(name)))
		}
		if tip := t.refs.Tips[git.Heads+name]; tip != "" {
			if step(say("Delete the branch %s", name)); name == t.branch {
				tip = t.tip
			}
			if err := t.deleteLocal(ctx, name, tip); err != nil {
				return notes, err
			}
		}
	}
	return notes, nil
}

// deleteLocal deletes a branch only if it still stands at tip and nobody has taken it up.
func (t *teardown) deleteLocal(ctx context.Context, name, tip string) error {
	if err := t.readRefs(ctx); err != nil {
		return err
	}
	if top := t.refs.Worktrees[name]; top != "" {
		return fmt.Errorf("%s is checked out in %s", name, top)
	}
	if err := t.git.Do(ctx, "update-ref", "--no-deref", "-d", git.Heads+name, tip); err != nil {
		return err
	}
	_ = t.git.Do(ctx, "config", "--remove-section", "branch."+name) // most branches have none
	return nil
}

// deleteRemote says why a branch of the remote stays, or "". The lease keeps it if anyone has pushed since it was seen.
func (t *teardown) deleteRemote(ctx context.Context, name string, allowed bool) string {
	if !allowed {
		return "the work has not been pushed to " + t.remoteName(t.base)
	}
	tip := t.remote.Tips[name]
	spent, err := t.holds(ctx, tip, t.tip, t.rebased)
	if have, _ := t.git.Commit(ctx, tip); !spent && have != "" {
		var compared git.Work
		compared, err = t.repo.Compare(ctx, git.Span{Tip: tip, Bases: nonEmpty(t.remoteBase, t.refs.Tips[git.Heads+t.plan])})
		spent = compared.InBase != ""
	}
	if err == nil && !spent {
		return "it holds commits that were not landed"
	}
	if err == nil {
		err = t.save(ctx, tip)
	}
	if err == nil {
		err = t.push(ctx, ":"+git.Heads+name, "--force-with-lease="+git.Heads+name+":"+tip)
	}
	if err != nil {
		return err.Error()
	}
	return ""
}
