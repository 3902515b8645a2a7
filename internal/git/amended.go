package git

import (
	"context"
	"slices"
)

// An amend or a reset after a squash leaves no commit that undoes anything. The branch only does less, so it merges
// into the squash without a change, although the base never had exactly its content. Its reflog shows what it dropped.

// surplus lists the files in which a base still has something that arrived together with a branch's content, and that
// the branch has dropped.
func (n scratchRepo) surplus(
	ctx context.Context,
	tip string,
	dropped []string,
	arrival, base commitTree,
) ([]string, error) {
	held, err := n.heldBy(ctx, arrival, dropped)
	if err != nil || len(held) == 0 {
		return nil, err
	}
	_, parents, err := n.parents(ctx, "-1", arrival.id)
	if err != nil || len(parents[arrival.id]) == 0 {
		return nil, err
	}
	exact, err := n.commitMerge(ctx, tip, parents[arrival.id][0])
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, commit := range held {
		found, err := n.beyond(ctx, exact, commit, base)
		if err != nil {
			return nil, err
		}
		paths = append(paths, found...)
	}
	return slices.Compact(slices.Sorted(slices.Values(paths))), nil
}

// beyond lists the files in which a base has what a dropped commit adds to the exact squash of the branch.
func (n scratchRepo) beyond(ctx context.Context, exact commitTree, dropped string, base commitTree) ([]string, error) {
	larger, err := n.commitMerge(ctx, dropped, exact.id)
	if err != nil || larger.tree == exact.tree {
		return nil, err
	}
	undoing, err := n.graft(ctx, exact, []string{larger.id})
	if err != nil {
		return nil, err
	}
	onto, err := n.graft(ctx, base, []string{larger.id})
	if err != nil {
		return nil, err
	}
	results, err := n.merge(ctx, undoing[0], onto)
	if err != nil {
		return nil, err
	}
	changed, err := n.differing(ctx, base.id, results[0].tree)
	return append(changed, results[0].conflicts...), err
}

// commitMerge writes the merge of two commits, with the markers of any conflict.
func (n scratchRepo) commitMerge(ctx context.Context, tip, into string) (commitTree, error) {
	results, err := n.merge(ctx, tip, []string{into})
	if err != nil {
		return commitTree{}, err
	}
	ids, err := n.graft(ctx, commitTree{into, results[0].tree}, []string{tip})
	if err != nil {
		return commitTree{}, err
	}
	return commitTree{ids[0], results[0].tree}, nil
}
