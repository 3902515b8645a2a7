package git

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
)

// maxSearched is how many of a commit's files are searched for lines that have left another.
const maxSearched = 64

// minMoved is the fewest lines that count as moved to another file. Fewer turn up there by chance.
const minMoved = 3

// follow gives the version of a file after some changes, under a new name if it has one.
func (n scratchRepo) follow(ctx context.Context, v fileVersion, set changeSet) (fileVersion, error) {
	f, changed := set[v.path]
	if !changed {
		return v, nil
	}
	if f.after.exists() {
		return f.after, nil
	}
	renamed, err := n.newName(ctx, f.before, set)
	return cmp.Or(renamed, f.after), err
}

// newName finds the new file that has most of a deleted one's lines. Unlike git, it does not mind how many more it has.
func (n scratchRepo) newName(ctx context.Context, deleted fileVersion, set changeSet) (fileVersion, error) {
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
	added = added[:min(len(added), maxSearched)]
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

// splitUp reports whether most of a deleted file's lines have gone to other files.
func (n scratchRepo) splitUp(ctx context.Context, deleted fileVersion, set changeSet) (bool, error) {
	texts, err := n.read(ctx, deleted)
	if err != nil {
		return false, err
	}
	return n.movedOut(ctx, texts[0], deleted.path, set)
}

// movedOut reports whether other files have gained most of some lines that one file has lost.
func (n scratchRepo) movedOut(ctx context.Context, lost []line, from string, set changeSet) (bool, error) {
	lost = slices.DeleteFunc(lost, func(l line) bool { return !l.hasWords() })
	if len(lost) < minMoved {
		return false, nil
	}
	var near, far []fileVersion // each file before, and then after
	for _, name := range slices.Sorted(maps.Keys(set)) {
		switch f := set[name]; {
		case name == from || !f.after.exists():
		case path.Dir(name) == path.Dir(from):
			near = append(near, f.before, f.after)
		default:
			far = append(far, f.before, f.after)
		}
	}
	versions := slices.Concat(near, far)
	texts, err := n.read(ctx, versions[:min(len(versions), 2*maxSearched)]...)
	if err != nil {
		return false, err
	}
	gained := map[string]int{}
	for file := range slices.Chunk(texts, 2) {
		before := countKeys(file[0])
		for key, count := range countKeys(file[1]) {
			gained[key] += max(count-before[key], 0)
		}
	}
	found := 0
	for key, count := range countKeys(lost) {
		found += min(count, gained[key])
	}
	return found >= minMoved && 2*found > len(lost), nil
}
