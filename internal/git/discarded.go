package git

import (
	"cmp"
	"context"
	"maps"
	"slices"
)

// Discarded lists the files in which a rebase or a merge of tip onto a base has dropped the branch's change, or a part
// of it. A merge driver can do that, and so does a merge of a branch that has undone something since its squash.
func (c Checkout) Discarded(ctx context.Context, tip, base, result string) ([]string, error) {
	repo := c.newScratchRepo(tip)
	defer repo.remove()
	grafts, err := repo.staleGrafts(ctx, tip, base)
	if err != nil {
		return nil, err
	}
	var discarded []string
	for _, onto := range append(grafts, base) {
		dropped, err := repo.dropped(ctx, tip, onto, result)
		if err != nil {
			return nil, err
		}
		discarded = append(discarded, dropped...)
	}
	return slices.Compact(slices.Sorted(slices.Values(discarded))), nil
}

// dropped holds a result against the plain merge of tip into a base.
func (n scratchRepo) dropped(ctx context.Context, tip, base, result string) ([]string, error) {
	results, err := n.merge(ctx, tip, []string{base})
	if err != nil {
		return nil, err
	}
	plain := results[0]
	unexpected, err := n.differing(ctx, plain.tree, result)
	if err != nil {
		return nil, err
	}
	unexpected = slices.Compact(slices.Sorted(slices.Values(append(unexpected, plain.conflicts...))))
	if len(unexpected) == 0 {
		return nil, nil
	}
	made, err := n.differing(ctx, base, result)
	if err != nil {
		return nil, err
	}
	whole := without(unexpected, made)
	partly, err := n.partlyDropped(ctx, tip, base, result, without(unexpected, whole))
	return append(whole, partly...), err
}

// partlyDropped picks, of some files of the result, those that lack lines of the branch's change.
func (n scratchRepo) partlyDropped(ctx context.Context, tip, base, result string, names []string) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	fork, err := n.fork(ctx, tip, base)
	if err != nil || fork == "" {
		return nil, err
	}
	sets, err := n.changes(ctx, "--find-renames", step{fork, tip}, step{fork, base}, step{tip, result})
	if err != nil {
		return nil, err
	}
	var dropped []string
	for _, name := range slices.Sorted(maps.Keys(sets[0])) {
		work := sets[0][name]
		theirs := cmp.Or(sets[1][name].after, work.before)
		outcome, altered := sets[2][work.after.path]
		if !altered || !slices.Contains(names, outcome.after.path) {
			continue
		}
		texts, err := n.read(ctx, work.before, work.after, theirs, outcome.after)
		if err != nil {
			return nil, err
		}
		m := fileMerge{found: texts[0], made: texts[1], theirs: texts[2], result: texts[3]}
		isBinary := len(m.made) == 0
		keptTheirs := isBinary && outcome.after.id == theirs.id && outcome.after.id != work.after.id
		if keptTheirs || m.dropsWriting() || m.dropsRemoval() {
			dropped = append(dropped, outcome.after.path)
		}
	}
	return dropped, nil
}

// fileMerge is a file as the branch found it and made it, as the base has it, and as a merge has left it.
type fileMerge struct{ found, made, theirs, result []line }

// dropsWriting reports whether a line that the branch wrote is missing, or has given way to one that was there before.
// A line that is new to both sides is the driver's way of combining them.
func (m fileMerge) dropsWriting() bool {
	old := map[string]bool{}
	for _, l := range slices.Concat(m.found, m.theirs) {
		old[l.text] = true
	}
	work := newDiff(m.found, m.made, nil)
	written := map[int]bool{}
	for i, l := range m.made {
		from := work.predecessor[i]
		isNew := from == none || m.found[from].text != l.text
		written[i] = isNew && l.hasWords()
	}
	outcome := newDiff(m.made, m.result, written)
	for i, l := range m.made {
		if !written[i] {
			continue
		}
		if !outcome.kept(i) && outcome.movedTo(i) != none {
			continue
		}
		to := outcome.successor[i]
		if to == none {
			return true
		}
		if now := m.result[to].text; now != l.text && old[now] {
			return true
		}
	}
	return false
}

// dropsRemoval reports whether a line that the branch removed is still there, as the base has it.
func (m fileMerge) dropsRemoval() bool {
	work := newDiff(m.found, m.made, nil)
	theirs := newDiff(m.found, m.theirs, nil)
	made, result := countKeys(m.made), countKeys(m.result)
	found, onBase := countKeys(m.found), countKeys(m.theirs)
	for i, l := range m.found {
		to := theirs.successor[i]
		if work.successor[i] != none || to == none || !l.hasWords() {
			continue
		}
		key := m.theirs[to].key
		due := made[key] + onBase[key] - found[key]
		if key != l.key {
			due-- // the base's edit of the line goes with it
		}
		if result[key] > max(due, made[key]) {
			return true
		}
	}
	return false
}
