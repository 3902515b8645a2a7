package git

import (
	"context"
	"slices"
	"strings"
)

// reverted reports whether a base, which had a branch's content at one commit, has since taken any of it back. Lines
// that have been edited into something new are not taken back; lines that are again as the branch found them are.
func (n neutralRepo) reverted(ctx context.Context, c change, had, base string) (bool, error) {
	out, err := n.ask(ctx, nil, "diff-tree", "-r", "--name-only", "--no-renames", "-z", c.tip, base)
	if err != nil {
		return false, err
	}
	differing := Fields(out)
	slices.Sort(differing)
	renames, err := n.renames(ctx, base+" "+c.fork, base+" "+had)
	if err != nil {
		return false, err
	}
	for _, path := range c.paths {
		if _, differs := slices.BinarySearch(differing, path); !differs {
			continue
		}
		f := fileHistory{repo: n, change: c, names: append(renames[path], path)}
		if reverted, err := f.reverted(ctx, had, base); reverted || err != nil {
			return reverted, err
		}
	}
	return false, nil
}

// renames gives the other names of each file that was renamed between pairs of commits.
func (n neutralRepo) renames(ctx context.Context, pairs ...string) (map[string][]string, error) {
	out, err := n.ask(ctx, pairs, "diff-tree", "--stdin", "-r", "-M", "--diff-filter=R", "--name-status",
		"--no-commit-id", "-z")
	names := map[string][]string{}
	for rename := range slices.Chunk(Fields(out), 3) {
		if len(rename) == 3 {
			from, to := rename[1], rename[2]
			names[from] = append(names[from], to)
			names[to] = append(names[to], from)
		}
	}
	return names, err
}

// fileHistory reads what has happened to one file of a branch, under any of its names.
type fileHistory struct {
	repo neutralRepo
	change
	names []string
}

// commitMark starts a commit in a log with patches, whose own lines never start with it.
const commitMark = "\n\x01"

func (f fileHistory) patches(ctx context.Context, args ...string) (string, error) {
	flags := []string{"-r", "-M", "--unified=0", "--text", "--histogram", "--format=%n%x01%H", "--"}
	return f.repo.ask(ctx, nil, slices.Concat(args, flags, f.names)...)
}

// since gives the changes from the fork to a commit.
func (f fileHistory) since(ctx context.Context, commit string) ([]hunk, error) {
	out, err := f.patches(ctx, "diff-tree", f.fork, commit)
	return parseHunks(out), err
}

func (f fileHistory) reverted(ctx context.Context, had, base string) (bool, error) {
	work, err := f.since(ctx, f.tip)
	if err != nil {
		return false, err
	}
	now, err := f.since(ctx, base)
	if err != nil {
		return false, err
	}
	edited := slices.DeleteFunc(work, func(made hunk) bool { return slices.ContainsFunc(now, made.equal) })
	for _, made := range edited {
		if !slices.ContainsFunc(now, made.touches) {
			return true, nil
		}
	}
	if len(edited) == 0 {
		return false, nil
	}
	return f.undoneOnTheWay(ctx, edited, had, base)
}

// undoneOnTheWay looks for a revert behind what now looks like an edit: one that was edited afterwards, one beside
// other people's lines, or that of one commit of several.
func (f fileHistory) undoneOnTheWay(ctx context.Context, edited []hunk, had, base string) (bool, error) {
	out, err := f.patches(ctx, "log", "--full-history", "--no-merges", f.fork+".."+f.tip)
	if err != nil {
		return false, err
	}
	made := slices.Concat(edited, parseHunks(out))
	out, err = f.patches(ctx, "log", "--full-history", "--ancestry-path", "--diff-merges=first-parent", had+".."+base)
	if err != nil {
		return false, err
	}
	for _, entry := range strings.Split(out, commitMark)[1:] {
		commit, patch, _ := strings.Cut(entry, "\n")
		later := parseHunks(patch)
		if !slices.ContainsFunc(made, func(h hunk) bool { return slices.ContainsFunc(later, h.undoneBy) }) {
			continue
		}
		// The same lines may have been put back in a block that only looks alike.
		if altered, err := f.alters(ctx, commit, edited); altered || err != nil {
			return altered, err
		}
	}
	return false, nil
}

// alters reports whether a commit changes the lines of some hunks of the work.
func (f fileHistory) alters(ctx context.Context, commit string, work []hunk) (bool, error) {
	atWork := func(commit string) ([]hunk, error) {
		hunks, err := f.since(ctx, commit)
		return slices.DeleteFunc(hunks, func(h hunk) bool {
			return !slices.ContainsFunc(work, func(made hunk) bool { return made.touches(h) })
		}), err
	}
	before, err := atWork(commit + "^")
	if err != nil {
		return false, err
	}
	after, err := atWork(commit)
	return err == nil && !slices.EqualFunc(before, after, hunk.equal), err
}
