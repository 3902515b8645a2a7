package git

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
)

// maxCandidates is how many commits of the base are tried for a branch's content, beside the base's own tip.
// Later ones are tried only if they change all of the branch's files, as a squash does, up to maxSquashes.
const (
	maxCandidates = 200
	maxSquashes   = 2000
)

// trial says which commits of one base have a branch's content. A commit has it if merging the branch into it changes
// nothing, which unlike a patch id tells one place in a file from another that looks alike.
type trial struct {
	commits   []commitTree // the candidates, oldest first, and then the base
	has       []bool
	conflicts []string // files that a merge into the base would conflict in
	moved     bool     // the base has deleted one of the branch's files, which may live on under another name
}

// try makes the trial of each branch in one base.
func (n scratchRepo) try(ctx context.Context, g commitGraph, changes []*change, base string) ([]trial, error) {
	own := make([]*ownCommits, len(changes))
	for i, c := range changes {
		own[i] = &c.ownCommits
	}
	if err := n.readVersions(ctx, g.parents, own...); err != nil {
		return nil, err
	}
	trials, err := n.candidates(ctx, g, changes, base)
	if err != nil {
		return nil, err
	}
	var pairs []mergePair
	for i, t := range trials {
		for j, commit := range t.commits {
			if !t.has[j] {
				pairs = append(pairs, mergePair{into: commit.id, tip: changes[i].tip})
			}
		}
	}
	results, err := n.mergePairs(ctx, pairs)
	if err != nil {
		return nil, err
	}
	for i, t := range trials {
		for j, commit := range t.commits {
			if t.has[j] {
				continue
			}
			t.has[j] = len(t.commits) > 1 && results[0].leavesUnchanged(commit)
			if commit.id == base {
				trials[i].conflicts = results[0].conflicts
			}
			results = results[1:]
		}
	}
	return trials, nil
}

// candidates begins the trials. One history serves all the branches whose forks descend from the oldest.
func (n scratchRepo) candidates(ctx context.Context, g commitGraph, changes []*change, base string) ([]trial, error) {
	begun := map[*change]trial{}
	for open := slices.Clone(changes); len(open) > 0; {
		byDate := func(a, b *change) int { return cmp.Compare(g.committed[a.fork], g.committed[b.fork]) }
		h, err := n.history(ctx, base, slices.MinFunc(open, byDate).fork, open)
		if err != nil {
			return nil, err
		}
		open = slices.DeleteFunc(open, func(c *change) bool {
			fork, covered := h.position[c.fork]
			if covered = covered && h.commits[fork].afterOldest; covered {
				begun[c] = h.trial(c, fork)
			}
			return covered
		})
	}
	trials := make([]trial, len(changes))
	for i, c := range changes {
		trials[i] = begun[c]
	}
	return trials, nil
}

// baseHistory is what a base has done to the files of some branches since the oldest of their forks.
type baseHistory struct {
	commits  []baseCommit // that fork, and then the others, each after its parents
	position map[string]int
	touching map[string][]int // the positions of the commits that change each file
	base     commitTree
	inBase   []bool // by position. Another base may have a fork that this one lacks
}

type baseCommit struct {
	commitTree
	parents     []int
	changes     changeSet // from its first parent
	afterOldest bool      // it is the oldest fork, or descends from it
	mainline    bool      // first parents lead to it from the base
}

func (n scratchRepo) history(ctx context.Context, base, oldest string, changes []*change) (*baseHistory, error) {
	revisions, wanted := map[string]bool{base: true, "^" + oldest: true}, map[string]bool{}
	for _, c := range changes {
		revisions[c.fork] = true
		for _, path := range c.touched() {
			wanted[path] = true
		}
	}
	out, err := n.ask(ctx, limit(slices.Sorted(maps.Keys(revisions)), slices.Sorted(maps.Keys(wanted))),
		"log", "--stdin", "--reverse", "--topo-order", "--full-history", "--sparse", "--diff-merges=first-parent",
		"--no-renames", "--raw", "--no-abbrev", "-z", "--format=%H %T %P")
	if err != nil {
		return nil, err
	}
	h := &baseHistory{position: map[string]int{oldest: 0}, touching: map[string][]int{}, base: commitTree{id: base}}
	h.commits = []baseCommit{{afterOldest: true}}
	firstParents := map[string]string{}
	for diff := range parseDiffs(out) {
		ids := strings.Fields(diff.header)
		maps.DeleteFunc(diff.changes, func(path string, _ fileChange) bool { return !wanted[path] })
		h.add(baseCommit{commitTree: commitTree{ids[0], ids[1]}, changes: diff.changes}, ids[2:])
		if len(ids) > 2 {
			firstParents[ids[0]] = ids[2]
		}
	}
	h.inBase = make([]bool, len(h.commits))
	if at, listed := h.position[base]; listed {
		h.base, h.inBase = h.commits[at].commitTree, h.ancestors(at)
	}
	for id := base; id != ""; id = firstParents[id] {
		if at, listed := h.position[id]; listed {
			h.commits[at].mainline = true
		}
	}
	return h, nil
}

func (h *baseHistory) add(c baseCommit, parents []string) {
	for _, id := range parents {
		if at, listed := h.position[id]; listed {
			c.parents = append(c.parents, at)
			c.afterOldest = c.afterOldest || h.commits[at].afterOldest
		}
	}
	for path := range c.changes {
		h.touching[path] = append(h.touching[path], len(h.commits))
	}
	h.position[c.id] = len(h.commits)
	h.commits = append(h.commits, c)
}

// ancestors marks a commit and those in its history.
func (h *baseHistory) ancestors(of int) []bool {
	marked := make([]bool, len(h.commits))
	marked[of] = true
	for at := of; at > 0; at-- {
		for _, parent := range h.commits[at].parents {
			marked[parent] = marked[parent] || marked[at]
		}
	}
	return marked
}

// trial lists the commits that may have brought a branch's content. They touch one of its files, and the list starts at
// the first commit by which all of its files have been touched. Those that plainly have the content are marked.
func (h *baseHistory) trial(c *change, fork int) trial {
	var t trial
	var positions []int
	var beforeFork []bool
	start := 0
	for _, path := range c.touched() {
		first := len(h.commits)
		for _, at := range h.touching[path] {
			if at <= fork && beforeFork == nil {
				beforeFork = h.ancestors(fork)
			}
			if !h.inBase[at] || (at <= fork && beforeFork[at]) {
				continue
			}
			positions, first = append(positions, at), min(first, at)
			deleted := !h.commits[at].changes[path].after.exists()
			t.moved = t.moved || (deleted && c.files[path].after.exists())
		}
		if _, differs := c.files[path]; differs {
			start = max(start, first)
		}
	}
	slices.Sort(positions)
	positions = slices.DeleteFunc(slices.Compact(positions), func(at int) bool { return at < start })
	isExact := func(at int) bool {
		return h.commits[fork].mainline && h.commits[at].mainline && h.commits[at].changes.bringsAll(c.files)
	}
	for _, at := range h.worthTrying(positions, c.files) {
		t.commits, t.has = append(t.commits, h.commits[at].commitTree), append(t.has, isExact(at))
	}
	stillExact := len(positions) > 0 && isExact(positions[len(positions)-1])
	t.commits, t.has = append(t.commits, h.base), append(t.has, stillExact)
	return t
}

// worthTrying bounds the candidates in a base that changes some file of a branch very often.
func (h *baseHistory) worthTrying(positions []int, files changeSet) []int {
	if len(positions) <= maxCandidates {
		return positions
	}
	later := slices.DeleteFunc(slices.Clone(positions[maxCandidates:]), func(at int) bool {
		return !h.commits[at].changes.touchesAll(files)
	})
	return slices.Concat(positions[:maxCandidates], later[:min(len(later), maxSquashes)])
}

// touchesAll reports whether these changes are to every file that the others change.
func (set changeSet) touchesAll(others changeSet) bool {
	for path := range others {
		if _, touched := set[path]; !touched {
			return false
		}
	}
	return true
}

// bringsAll reports whether these changes leave each file as the others do, with the same content and mode.
func (set changeSet) bringsAll(others changeSet) bool {
	for path, f := range others {
		if set[path].after != f.after {
			return false
		}
	}
	return true
}

// limit is the stdin that limits a walk to some files, where that can be done and pays. A name that holds a line break
// cannot be given there.
func limit(revisions, paths []string) []string {
	const mostPaths = 500
	breaksLine := func(path string) bool { return strings.ContainsAny(path, "\r\n") }
	if len(paths) > mostPaths || slices.ContainsFunc(paths, breaksLine) {
		return revisions
	}
	return slices.Concat(revisions, []string{"--"}, paths)
}

// Touched gives the files that any commit changes that the new tips have and the old ones lack.
func (c Checkout) Touched(ctx context.Context, old, now []string) (map[string]bool, error) {
	repo := c.newScratchRepo(now[0])
	defer repo.remove()
	out, err := repo.ask(ctx, append(excluded(old), now...),
		"log", "--stdin", "--diff-merges=separate", "--no-renames", "--raw", "-z", "--format=%H")
	touched := map[string]bool{}
	for diff := range parseDiffs(out) {
		for path := range diff.changes {
			touched[path] = true
		}
	}
	return touched, err
}
