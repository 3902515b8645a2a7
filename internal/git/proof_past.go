package git

import (
	"context"
	"slices"
	"sync"
)

// past is what the proofs of one survey have read of the history of its bases. Every branch whose files were edited
// after its squash needs that history from the squash on. A past is for any goroutine, and what it gives is not to be
// changed.
type past struct {
	mu       sync.Mutex         // is not held while git runs
	lineages map[string]lineage // the longest that has been read of each base
	steps    map[step]changeSet
}

func newPast() *past { return &past{lineages: map[string]lineage{}, steps: map[step]changeSet{}} }

// lineage is the commits of a base that descend from some commit, newest first, with the parents of each.
type lineage struct {
	commits []string
	parents map[string][]string
}

// since gives the lineage from a commit to a base.
func (p *past) since(ctx context.Context, n scratchRepo, commit, base string) (lineage, error) {
	p.mu.Lock()
	known := p.lineages[base]
	p.mu.Unlock()
	if known.parents[commit] != nil {
		return known.since(commit), nil
	}
	commits, parents, err := n.parents(ctx, "--ancestry-path", commit+".."+base)
	p.mu.Lock()
	defer p.mu.Unlock()
	if err == nil && len(commits) > len(p.lineages[base].commits) {
		p.lineages[base] = lineage{commits, parents}
	}
	return lineage{commits, parents}, err
}

// since is the part that descends from one of its commits.
func (l lineage) since(commit string) lineage {
	newer := l.commits[:slices.Index(l.commits, commit)]
	part := lineage{parents: make(map[string][]string, len(newer))}
	leadsToIt := func(parent string) bool { return parent == commit || part.parents[parent] != nil }
	for _, id := range slices.Backward(newer) {
		if parents := l.parents[id]; slices.ContainsFunc(parents, leadsToIt) {
			part.commits, part.parents[id] = append(part.commits, id), parents
		}
	}
	slices.Reverse(part.commits)
	return part
}

// changes compares the commits of each step, without looking for renames.
func (p *past) changes(ctx context.Context, n scratchRepo, steps []step) (map[step]changeSet, error) {
	changes := make(map[step]changeSet, len(steps))
	var unread []step
	p.mu.Lock()
	for _, s := range steps {
		if set, known := p.steps[s]; known {
			changes[s] = set
		} else {
			unread = append(unread, s)
		}
	}
	p.mu.Unlock()
	sets, err := n.changes(ctx, "--no-renames", unread...)
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, set := range sets {
		changes[unread[i]], p.steps[unread[i]] = set, set
	}
	return changes, err
}
