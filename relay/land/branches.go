package land

import (
	"context"
	"fmt"
	"slices"

	"handoff-tui/internal/git"
	"handoff-tui/internal/text"
)

// chooseBranches picks the row's own branch, and before it the one that it was given and has left, if the own one has
// all its commits.
func (t *teardown) chooseBranches(ctx context.Context) error {
	var names []string
	if given := t.row.Workspace.Branch; given != t.branch && t.madeBranch(given) && t.tip != "" {
		contained, err := t.git.Holds(ctx, git.Heads+given, append(t.bases(), t.tip)...)
		if err != nil {
			return err
		}
		if contained {
			names = append(names, given)
		}
	}
	// A branch that it only stood on is not its own to delete.
	if t.landed || t.madeBranch(t.branch) || (t.discard && t.row.Branch.Made && t.branch != t.row.Workspace.Branch) {
		names = append(names, t.branch)
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		elsewhere := func(top string) bool { return top != "" && top != t.worktree }
		return t.lasting(name) || elsewhere(t.refs.Worktrees[name]) || elsewhere(t.repo.Suspended(name))
	})
	t.chooseRemoteBranches(names)
	t.branches = slices.DeleteFunc(names, func(name string) bool { return t.localTip(name) == "" })
	return nil
}

// chooseRemoteBranches picks those that the remote has. A plan takes along those that its agents have pushed.
func (t *teardown) chooseRemoteBranches(names []string) {
	names = slices.Clone(names)
	for _, r := range t.snapshot.Ledger.Records {
		if r.Member != nil && r.Member.Plan == t.row.ID && r.TornDown && t.localTip(r.Branch) == "" {
			names = append(names, r.Branch)
		}
	}
	if t.onRemote {
		t.remoteBranches = slices.DeleteFunc(names, func(name string) bool {
			return t.lasting(name) || t.remote.Tips[name] == "" || t.mayBeShared(name)
		})
	}
}

// mayBeShared reports whether a branch was pushed under another name, which may be that of one that others work on. The
// merge of a pull request from there shows that it is over.
func (t *teardown) mayBeShared(name string) bool {
	merged := name == t.branch && (t.merges || t.row.Branch.MergedAsItIs())
	return t.refs.PublishedAs[name] != "" && !merged
}

// madeBranch reports whether we or the CLI made a branch for this row.
func (w *work) madeBranch(name string) bool {
	r := w.row
	byUs := r.Record != nil && r.Record.MadeBranch && r.Record.Branch == name
	byCLI := r.Session != nil && r.Session.WorktreeBranch == name
	return name != "" && (byUs || byCLI)
}

// noteSparedRemote says why the row's branch stays on the remote, if it was not even considered.
func (t *teardown) noteSparedRemote(j *journal) {
	switch {
	case t.plan != "" || !slices.Contains(t.branches, t.branch):
	case t.unreachable != nil && t.refs.Tips[t.refs.TrackingRef(t.branch)] != "":
		j.note("%s is kept: the remote cannot be reached", t.remoteName(t.branch))
	case t.mayBeShared(t.branch) && t.remote.Tips[t.branch] != "":
		j.note("%s is kept: it has another name than the branch, and may be shared", t.remoteName(t.branch))
	case !t.onRemote && t.remote.Tips[t.branch] != "":
		j.note("%s is kept: the work has not been pushed to %s", t.remoteName(t.branch), t.remoteName(t.base))
	}
}

// deleteLocalStep deletes a branch only if it still stands where it was kept, and nobody has taken it up.
func (t *teardown) deleteLocalStep(name string) step {
	tip := t.localTip(name)
	return step{text: text.Safef("Delete the branch %s", name), do: func(ctx context.Context) error {
		now, err := t.refs.Reread(ctx, t.repo)
		if err != nil {
			return err
		}
		if top := now.Worktrees[name]; top != "" {
			return fmt.Errorf("%s is checked out in %s", name, top)
		}
		if err := t.git.Do(ctx, "update-ref", "--no-deref", "-d", git.Heads+name, tip); err != nil {
			return err
		}
		_ = t.git.Do(ctx, "config", "--remove-section", "branch."+name) // most branches have none
		return nil
	}}
}

// deleteRemoteStep deletes a branch of the remote under a lease, which keeps it if anyone has pushed since it was seen.
func (t *teardown) deleteRemoteStep(name string, j *journal) step {
	label := text.Safef("Delete %s", t.remoteName(name))
	if t.dryRun {
		label += text.Safef(", if %s has all its work", t.remoteName(t.base))
	}
	return step{text: label, do: func(ctx context.Context) error {
		if err := t.fetch(ctx); err != nil {
			return err
		}
		if t.unreachable != nil {
			return j.skip("%s is kept: the remote cannot be reached", t.remoteName(name))
		}
		tip := t.remote.Tips[name]
		if tip == "" {
			return errSkipped
		}
		proven, err := t.inRemoteBase(ctx, name, tip)
		if err == nil && !proven {
			return j.skip("%s is kept: it holds work that %s lacks", t.remoteName(name), t.remoteName(t.base))
		}
		if err == nil {
			err = t.save(ctx, tip)
		}
		if err == nil {
			err = t.push(ctx, name, "", "--force-with-lease="+git.Heads+t.refs.RemoteBranch(name)+":"+tip)
		}
		if err != nil {
			return j.skip("%s is kept: %s", t.remoteName(name), err.Error())
		}
		return nil
	}}
}

// inRemoteBase proves that the remote's base has the work of a branch of the remote: either the branch is a part of
// the row's work and that has landed there, or it has landed there by itself.
func (t *teardown) inRemoteBase(ctx context.Context, name, tip string) (bool, error) {
	have, err := t.git.Commit(git.Offline(ctx), tip)
	if err != nil || have == "" || t.remoteBase == "" {
		return false, err
	}
	bases, own := []string{t.remoteBase}, []string{t.tip}
	if landing := t.row.Landing(); landing != nil && landing.Rebased && landing.Commit == t.tip {
		own = append(own, landing.Tip)
	}
	part, err := t.git.Holds(ctx, t.joinedAs(name, tip), own...)
	if err != nil {
		return false, err
	}
	if part {
		if compared, _, err := t.compare(ctx, bases); err != nil || compared.InBase != "" {
			return err == nil, err
		}
	}
	compared, err := t.repo.Compare(ctx, git.Span{Tip: tip, Bases: bases, Partial: t.refs.Partial})
	return err == nil && compared.InBase != "", err
}

// joinedAs is the commit of the plan's branch that an agent's branch became, or else the tip itself.
func (t *teardown) joinedAs(name, tip string) string {
	for _, r := range t.snapshot.Ledger.Records {
		ofPlan := r.Member != nil && r.Member.Plan == t.row.ID && r.Branch == name
		if ofPlan && r.Landing != nil && r.Landing.Rebased && r.Landing.Tip == tip {
			return r.Landing.Commit
		}
	}
	return tip
}
