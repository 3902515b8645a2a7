package git

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
)

const (
	// versionsAtOnce is how many versions of a file are held in memory.
	versionsAtOnce = 16
	// maxNewNames is how many of a commit's new files are searched for the lines of one that it deletes.
	maxNewNames = 64
)

// reverted reports whether a base, which had a branch's content at one commit, has since taken any of it back. Lines
// that have been edited into something new are not taken back; lines that are again as the branch found them are.
func (n neutralRepo) reverted(ctx context.Context, c change, own ownCommits, had, base string) (bool, error) {
	a, err := n.aftermath(ctx, c.tip, had, base)
	if err != nil {
		return false, err
	}
	work, err := n.changes(ctx, "--find-renames", step{c.fork, c.tip})
	if err != nil {
		return false, err
	}
	for _, name := range slices.Sorted(maps.Keys(work[0])) {
		f := work[0][name]
		vacated := !f.after.exists() || f.after.path != name
		if vacated && a.recreates(name) {
			return true, nil
		}
		if !f.after.exists() {
			continue
		}
		if reverted, err := a.takesBack(ctx, f, own.drafts(f.after)); reverted || err != nil {
			return reverted, err
		}
	}
	return false, nil
}

// aftermath is the history of a base from a commit that had a branch's content.
type aftermath struct {
	repo    neutralRepo
	base    string
	arrival changeSet          // from the branch's tip to that commit
	into    map[string][]step  // the steps to each later commit, from those of its parents that are no older
	changes map[step]changeSet // of each of those steps
}

func (n neutralRepo) aftermath(ctx context.Context, tip, had, base string) (aftermath, error) {
	a := aftermath{repo: n, base: base, into: map[string][]step{}, changes: map[step]changeSet{}}
	commits, parents, err := n.parents(ctx, "--ancestry-path", had+".."+base)
	if err != nil {
		return a, err
	}
	steps := []step{{tip, had}}
	for _, commit := range commits {
		for _, parent := range parents[commit] {
			if parent == had || parents[parent] != nil {
				a.into[commit] = append(a.into[commit], step{parent, commit})
			}
		}
		steps = append(steps, a.into[commit]...)
	}
	sets, err := n.changes(ctx, "--no-renames", steps...)
	if err != nil {
		return a, err
	}
	a.arrival = sets[0]
	for i, s := range steps {
		a.changes[s] = sets[i]
	}
	return a, nil
}

// route gives the changes on one way to the base. At a merge it takes the side that the file came from.
func (a aftermath) route(name string) []changeSet {
	var sets []changeSet
	leavesAlone := func(s step) bool { return a.changes[s][name] == fileChange{} }
	for steps := a.into[a.base]; len(steps) > 0; {
		taken := steps[max(slices.IndexFunc(steps, leavesAlone), 0)]
		sets = append(sets, a.changes[taken])
		steps = a.into[taken.from]
	}
	slices.Reverse(sets)
	return sets
}

func (a aftermath) recreates(name string) bool {
	return slices.ContainsFunc(a.route(name), func(set changeSet) bool { return set[name].after.exists() })
}

// takesBack reports whether any later version of a file undoes the branch's change to it, or some of that.
func (a aftermath) takesBack(ctx context.Context, f fileChange, drafts []fileVersion) (bool, error) {
	landed, err := a.follow(ctx, f.after, a.arrival)
	if err != nil || !landed.exists() {
		return err == nil, err
	}
	var later []fileVersion
	now := landed
	for _, set := range a.route(landed.path) {
		next, err := a.follow(ctx, now, set)
		if err != nil {
			return false, err
		}
		if next == now {
			continue
		}
		if f.undoneBy(next, drafts) {
			return true, nil
		}
		if now = next; now.exists() {
			later = append(later, now)
		}
	}
	if len(later) == 0 {
		return false, nil
	}
	return a.takesLinesBack(ctx, slices.Concat([]fileVersion{f.before, f.after, landed}, drafts), later)
}

// undoneBy reports whether a later version undoes a change to the file as a whole.
func (f fileChange) undoneBy(later fileVersion, drafts []fileVersion) bool {
	if !later.exists() {
		return !f.before.exists()
	}
	oldMode := later.mode == f.before.mode && later.mode != f.after.mode
	sameContent := func(v fileVersion) bool { return v.id == later.id }
	oldContent := sameContent(f.before) || slices.ContainsFunc(drafts, sameContent)
	contentUndone := oldContent && !sameContent(f.after)
	return oldMode || contentUndone
}

// takesLinesBack is given the file as the branch found it, as it left it, as it landed, and then its drafts.
func (a aftermath) takesLinesBack(ctx context.Context, known, later []fileVersion) (bool, error) {
	texts, err := a.repo.read(ctx, known...)
	if err != nil || len(texts[0])+len(texts[1]) == 0 {
		return false, err
	}
	t := newTrace(texts[0], texts[1], texts[3:])
	t.advance(texts[2]) // this one is proved to have the work, so it only places the lines
	for versions := range slices.Chunk(later, versionsAtOnce) {
		if texts, err = a.repo.read(ctx, versions...); err != nil {
			return false, err
		}
		if slices.ContainsFunc(texts, t.advance) {
			return true, nil
		}
	}
	return false, nil
}

// follow gives the version of a file after some changes, under a new name if it has one.
func (a aftermath) follow(ctx context.Context, v fileVersion, set changeSet) (fileVersion, error) {
	f, changed := set[v.path]
	if !changed {
		return v, nil
	}
	if f.after.exists() {
		return f.after, nil
	}
	renamed, err := a.repo.newName(ctx, f.before, set)
	return cmp.Or(renamed, f.after), err
}

// newName finds the new file that has most of a deleted one's lines. Unlike git, it does not mind how many more it has.
func (n neutralRepo) newName(ctx context.Context, deleted fileVersion, set changeSet) (fileVersion, error) {
	var namesakes, others []fileVersion
	for _, name := range slices.Sorted(maps.Keys(set)) {
		switch f := set[name]; {
		case f.before.exists():
		case f.after.id == deleted.id:
			return f.after, nil
		case path.Base(name) == path.Base(deleted.path):
			namesakes = append(namesakes, f.after)
		default:
			others = append(others, f.after)
		}
	}
	added := slices.Concat(namesakes, others)
	added = added[:min(len(added), maxNewNames)]
	texts, err := n.read(ctx, append(added, deleted)...)
	if err != nil {
		return fileVersion{}, err
	}
	old := slices.DeleteFunc(texts[len(added)], func(l line) bool { return !l.hasWords() })
	wanted := countKeys(old)
	var best fileVersion
	most := len(old) / 2
	for i, v := range added {
		shared := 0
		for key, count := range countKeys(texts[i]) {
			shared += min(count, wanted[key])
		}
		if shared > most {
			best, most = v, shared
		}
	}
	return best, nil
}
