package git

import (
	"context"
	"maps"
	"slices"
)

// versionsAtOnce is how many versions of a file are held in memory.
const versionsAtOnce = 16

// reverted reports whether a base, which had a branch's content at one commit, has since taken any of it back. That is
// so when a line or a file is again as the branch found it, or when enough of what it wrote has been removed. Lines
// that have been edited into something new, or moved, are not taken back, and a trifle does not count: see losses.
func (n scratchRepo) reverted(ctx context.Context, c change, had, base string) (bool, error) {
	a, err := n.aftermath(ctx, c, had, base)
	if err != nil {
		return false, err
	}
	a.losses = newLosses(n, step{c.fork, c.tip})
	work, err := n.changes(ctx, "--find-renames", a.losses.work)
	if err != nil {
		return false, err
	}
	if dropped, err := a.dropsInAMerge(ctx, c); dropped || err != nil {
		return dropped, err
	}
	for _, name := range slices.Sorted(maps.Keys(work[0])) {
		f := work[0][name]
		vacated := !f.after.exists() || f.after.path != name
		if by, recreated := a.recreates(name); vacated && recreated {
			if reverted, err := a.losses.addFile(ctx, by, name); reverted || err != nil {
				return reverted, err
			}
		}
		if !f.after.exists() {
			continue
		}
		if reverted, err := a.takesBack(ctx, f, c.drafts(f.after)); reverted || err != nil {
			return reverted, err
		}
	}
	return false, nil
}

// aftermath is the history of a base from a commit that had a branch's content.
type aftermath struct {
	repo    scratchRepo
	base    string
	arrival changeSet          // from the branch's tip to that commit
	into    map[string][]step  // the steps to each later commit, from those of its parents that are no older
	changes map[step]changeSet // of each of those steps
	joins   []join
	losses  *losses
}

// join is a step into a merge whose other parent has never had the branch's content.
type join struct {
	step
	other string
}

func (n scratchRepo) aftermath(ctx context.Context, c change, had, base string) (aftermath, error) {
	a := aftermath{repo: n, base: base}
	later, err := c.past.since(ctx, n, had, base)
	if err != nil {
		return a, err
	}
	a.into = make(map[string][]step, len(later.commits))
	steps, parents := []step{{c.tip, had}}, later.parents
	for _, commit := range later.commits {
		var others []string
		for _, parent := range parents[commit] {
			if parent == had || parents[parent] != nil {
				a.into[commit] = append(a.into[commit], step{parent, commit})
			} else {
				others = append(others, parent)
			}
		}
		for _, other := range others {
			a.joins = append(a.joins, join{a.into[commit][0], other})
		}
		steps = append(steps, a.into[commit]...)
	}
	a.changes, err = c.past.changes(ctx, n, steps)
	a.arrival = a.changes[steps[0]]
	return a, err
}

// dropsInAMerge reports whether a conflict with the branch's lines was settled for the other side, which from the
// branch's side looks like an edit. Lines that had been edited before the merge are not the branch's any more.
func (a aftermath) dropsInAMerge(ctx context.Context, c change) (bool, error) {
	for _, j := range a.joins {
		untouched := func(name string) bool { return !a.changes[j.step][name].after.exists() }
		lost, err := a.repo.partlyDropped(ctx, j.from, j.other, j.to, slices.DeleteFunc(slices.Clone(c.paths), untouched))
		if err == nil {
			lost, err = a.repo.partlyDropped(ctx, c.tip, j.other, j.to, lost)
		}
		if err != nil || len(lost) > 0 {
			return err == nil, err
		}
	}
	return false, nil
}

// route gives the steps on one way to the base. At a merge it takes the side that the file came from.
func (a aftermath) route(name string) []step {
	var way []step
	leavesAlone := func(s step) bool { return a.changes[s][name] == fileChange{} }
	for steps := a.into[a.base]; len(steps) > 0; {
		taken := steps[max(slices.IndexFunc(steps, leavesAlone), 0)]
		way = append(way, taken)
		steps = a.into[taken.from]
	}
	slices.Reverse(way)
	return way
}

func (a aftermath) recreates(name string) (by step, found bool) {
	for _, s := range a.route(name) {
		if a.changes[s][name].after.exists() {
			return s, true
		}
	}
	return step{}, false
}

// takesBack reports whether any later version of a file undoes the branch's change to it, or some of that.
func (a aftermath) takesBack(ctx context.Context, f fileChange, drafts []fileVersion) (bool, error) {
	landed, err := a.repo.follow(ctx, f.after, a.arrival)
	if err != nil || !landed.exists() {
		return err == nil, err
	}
	var later []revision
	now := landed
	for _, s := range a.route(landed.path) {
		set := a.changes[s]
		next, err := a.repo.follow(ctx, now, set)
		if err != nil {
			return false, err
		}
		if next == now {
			continue
		}
		if f.modeUndoneBy(next) {
			return true, nil
		}
		if f.contentUndoneBy(next, drafts) {
			return a.losses.addFile(ctx, s, f.after.path)
		}
		if !next.exists() && !f.before.exists() {
			moved, err := a.repo.splitUp(ctx, now, set)
			if err != nil {
				return false, err
			}
			if !moved {
				return a.losses.addFile(ctx, s, f.after.path)
			}
		}
		if now = next; now.exists() {
			later = append(later, revision{now, s})
		}
	}
	if len(later) == 0 {
		return false, nil
	}
	return a.takesLinesBack(ctx, slices.Concat([]fileVersion{f.before, f.after, landed}, drafts), later)
}

func (f fileChange) modeUndoneBy(later fileVersion) bool {
	return later.exists() && later.mode == f.before.mode && later.mode != f.after.mode
}

// contentUndoneBy reports whether a later version undoes a change to the file as a whole.
func (f fileChange) contentUndoneBy(later fileVersion, drafts []fileVersion) bool {
	sameContent := func(v fileVersion) bool { return v.id == later.id }
	oldContent := sameContent(f.before) || slices.ContainsFunc(drafts, sameContent)
	return later.exists() && oldContent && !sameContent(f.after)
}

// revision is a version of a file, and the step that brought it.
type revision struct {
	fileVersion
	by step
}

// takesLinesBack is given the file as the branch found it, as it left it, as it landed, and then its drafts.
func (a aftermath) takesLinesBack(ctx context.Context, known []fileVersion, later []revision) (bool, error) {
	texts, err := a.repo.read(ctx, known...)
	if err != nil || len(texts[0])+len(texts[1]) == 0 {
		return false, err
	}
	t := newTrace(texts[0], texts[1], texts[3:])
	t.advance(texts[2]) // this one is proved to have the work, so it only places the lines
	for revisions := range slices.Chunk(later, versionsAtOnce) {
		versions := make([]fileVersion, len(revisions))
		for i, r := range revisions {
			versions[i] = r.fileVersion
		}
		if texts, err = a.repo.read(ctx, versions...); err != nil {
			return false, err
		}
		for i, r := range revisions {
			lost, gone := t.advance(texts[i])
			moved, err := a.repo.movedOut(ctx, slices.Collect(maps.Values(gone.lines)), r.path, a.changes[r.by])
			if err != nil {
				return false, err
			}
			if len(gone.lines) > 0 && !moved && t.written.remove(gone) {
				lost += len(gone.lines)
			}
			if reverted, err := a.losses.add(ctx, r.by, lost); reverted || err != nil {
				return reverted, err
			}
		}
	}
	return false, nil
}
