package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ownCommits is how a branch came from its fork to its tip.
type ownCommits struct {
	tip      string
	commits  []string                 // newest first
	earlier  []string                 // the newest of the commits before the tip
	dropped  []string                 // the newest of those that were made on it, and that it no longer has
	versions map[string][]fileVersion // that its commits gave each file, newest first
}

// readVersions completes each branch of several commits that has not been read yet.
func (n scratchRepo) readVersions(ctx context.Context, parents map[string][]string, branches ...*ownCommits) error {
	var steps []step
	var owners []*ownCommits
	for _, own := range branches {
		if len(own.commits) < 2 || len(own.versions) > 0 {
			continue
		}
		own.versions = map[string][]fileVersion{}
		for _, commit := range own.commits {
			if len(parents[commit]) == 1 {
				steps, owners = append(steps, step{parents[commit][0], commit}), append(owners, own)
			} else {
				own.mayGoBack() // a merge may change any file
			}
		}
	}
	sets, err := n.changes(ctx, "--no-renames", steps...)
	for i, set := range sets {
		own := owners[i]
		for name, f := range set {
			if own.versions[name] = append(own.versions[name], f.after); len(own.versions[name]) > 1 {
				own.mayGoBack()
			}
		}
	}
	return err
}

// mayGoBack notes that a commit may undo an earlier one.
func (o *ownCommits) mayGoBack() { o.earlier = o.commits[1:min(len(o.commits), maxCandidates+1)] }

// drafts gives the newest of the versions that a file had on the branch before its last.
func (o ownCommits) drafts(last fileVersion) []fileVersion {
	drafts := slices.DeleteFunc(slices.Clone(o.versions[last.path]), func(v fileVersion) bool { return v.id == last.id })
	return drafts[:min(len(drafts), versionsAtOnce)]
}

// A merge from the fork cannot see a commit of the branch that undoes an earlier one, since the two cancel out. But a
// base that was given the earlier one by a squash still needs the later. So a branch is also merged from each of its
// commits that the base has the content of.

// firstComplete is given a run of the base's commits into which the branch merges without a change. It gives the first
// that also has all that the branch has undone, or "" if the run does not end so.
func (n scratchRepo) firstComplete(ctx context.Context, own ownCommits, run []commitTree) (string, error) {
	first, last := run[0], run[len(run)-1]
	stale, err := n.staleIn(ctx, own, last)
	if err != nil || len(stale) > 0 {
		return "", err
	}
	if first != last {
		if stale, err = n.staleIn(ctx, own, first); err != nil {
			return "", err
		}
	}
	for _, commit := range run {
		lacking, err := n.lacksRest(ctx, own.tip, stale, commit)
		if err != nil || len(lacking) == 0 {
			return commit.id, err
		}
	}
	return "", nil
}

// staleIn lists the earlier commits of the branch that a commit of the base has, without all that came after them.
func (n scratchRepo) staleIn(ctx context.Context, own ownCommits, commit commitTree) ([]string, error) {
	held, err := n.heldBy(ctx, commit, own.earlier)
	if err != nil {
		return nil, err
	}
	return n.lacksRest(ctx, own.tip, held, commit)
}

// heldBy picks those of some commits whose content another has.
func (n scratchRepo) heldBy(ctx context.Context, holder commitTree, commits []string) ([]string, error) {
	if len(commits) == 0 {
		return nil, nil
	}
	results, err := n.merge(ctx, holder.id, commits)
	var held []string
	for i, result := range results {
		if result.leavesUnchanged(holder) {
			held = append(held, commits[i])
		}
	}
	return held, err
}

// staleGrafts gives a base as it would be if it had truly merged each of the branch's commits that are stale in it.
func (n scratchRepo) staleGrafts(ctx context.Context, tip, base string) ([]string, error) {
	fork, err := n.fork(ctx, tip, base)
	if err != nil || fork == "" {
		return nil, err
	}
	commits, parents, err := n.parents(ctx, fork+".."+tip)
	if err != nil {
		return nil, err
	}
	own := ownCommits{tip: tip, commits: commits}
	if err := n.readVersions(ctx, parents, &own); err != nil || len(own.earlier) == 0 {
		return nil, err
	}
	bases, err := n.withTrees(ctx, []string{base})
	if err != nil {
		return nil, err
	}
	stale, err := n.staleIn(ctx, own, bases[0])
	if err != nil || len(stale) == 0 {
		return nil, err
	}
	return n.graft(ctx, bases[0], stale)
}

// lacksRest picks those of the branch's commits from which a merge of its tip would change a commit of the base.
func (n scratchRepo) lacksRest(ctx context.Context, tip string, held []string, commit commitTree) ([]string, error) {
	if len(held) == 0 {
		return nil, nil
	}
	grafts, err := n.graft(ctx, commit, held)
	if err != nil {
		return nil, err
	}
	results, err := n.merge(ctx, tip, grafts)
	var lacking []string
	for i, result := range results {
		if !result.leavesUnchanged(commit) {
			lacking = append(lacking, held[i])
		}
	}
	return lacking, err
}

// graft writes, for each of some other commits, what a commit would be if it had truly merged that one. Git 2.39 has no
// other way to choose where a merge in memory starts from.
func (n scratchRepo) graft(ctx context.Context, commit commitTree, others []string) ([]string, error) {
	const format = "tree %s\nparent %s\nparent %s\nauthor %[4]s\ncommitter %[4]s\n\nGraft\n"
	const signature = "handoff-tui <> 4000000000 +0000" // git expects a commit to be newer than its parents
	dir, err := n.dir()
	if err != nil {
		return nil, err
	}
	names := make([]string, len(others))
	for i, other := range others {
		names[i] = "graft-" + other
		text := fmt.Sprintf(format, commit.tree, commit.id, other, signature)
		if err := os.WriteFile(filepath.Join(dir, names[i]), []byte(text), 0o600); err != nil {
			return nil, err
		}
	}
	out, err := n.ask(ctx, names, "hash-object", "-w", "-t", "commit", "--stdin-paths")
	return strings.Fields(out), err
}
