package git

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
)

const (
	absentMode    = "000000"
	submoduleMode = "160000"
)

// fileVersion is a file as one commit has it.
type fileVersion struct{ path, mode, id string }

func (v fileVersion) exists() bool  { return v.mode != "" && v.mode != absentMode }
func (v fileVersion) hasBlob() bool { return v.exists() && v.mode != submoduleMode }

// fileChange is one file that differs between two commits.
type fileChange struct{ before, after fileVersion }

// changeSet is all that differs between two commits, by the path in the first, or of an added file in the second.
type changeSet map[string]fileChange

// step leads from one commit to another.
type step struct{ from, to string }

// changes compares the commits of each step. Renames is git's option that says whether to look for them.
func (n scratchRepo) changes(ctx context.Context, renames string, steps ...step) ([]changeSet, error) {
	diffs, err := diffSteps(ctx, n.ask, steps, renames)
	sets := make([]changeSet, len(diffs))
	for i, diff := range diffs {
		sets[i] = diff.changes
	}
	return sets, err
}

// askFunc runs a command that takes lines on its stdin.
type askFunc func(ctx context.Context, lines []string, args ...string) (string, error)

func diffSteps(ctx context.Context, ask askFunc, steps []step, options ...string) ([]rawDiff, error) {
	if len(steps) == 0 {
		return nil, nil
	}
	lines := make([]string, len(steps))
	for i, s := range steps {
		lines[i] = s.to + " " + s.from
	}
	out, err := ask(ctx, lines, append([]string{"diff-tree", "--stdin", "--always", "-r", "--raw", "-z"}, options...)...)
	if err != nil {
		return nil, err
	}
	diffs := slices.Collect(parseDiffs(out))
	if len(diffs) != len(steps) {
		return nil, fmt.Errorf("git diff-tree compared %d of %d pairs of commits", len(diffs), len(steps))
	}
	return diffs, nil
}

// rawDiff is what git prints for one commit with --raw and -z, and perhaps --numstat.
type rawDiff struct {
	header  string
	changes changeSet
	files   []File
}

func parseDiffs(out string) iter.Seq[rawDiff] {
	return func(yield func(rawDiff) bool) {
		for fields := Fields(out); len(fields) > 0; {
			diff := rawDiff{header: fields[0], changes: changeSet{}}
			fields = diff.readCounts(diff.readChanges(fields[1:]))
			if !yield(diff) {
				return
			}
		}
	}
}

// readChanges gives the fields that follow the changes.
func (d *rawDiff) readChanges(fields []string) []string {
	for len(fields) > 1 {
		head, isChange := strings.CutPrefix(strings.TrimPrefix(fields[0], "\n"), ":")
		if !isChange {
			break
		}
		entry, names := strings.Fields(head), 1
		if strings.HasPrefix(entry[4], "R") {
			names = 2
		}
		d.changes[fields[1]] = fileChange{
			before: fileVersion{path: fields[1], mode: entry[0], id: entry[2]},
			after:  fileVersion{path: fields[names], mode: entry[1], id: entry[3]},
		}
		d.files = append(d.files, File{Path: strings.Clone(fields[1])}) // it outlives the output
		fields = fields[names+1:]
	}
	return fields
}

// readCounts gives the fields that follow the numbers of lines.
func (d *rawDiff) readCounts(fields []string) []string {
	for i := 0; len(fields) > 0 && strings.Contains(fields[0], "\t"); fields = fields[1:] {
		counts := strings.SplitN(fields[0], "\t", 3)
		for i < len(d.files) && d.files[i].Path != counts[len(counts)-1] {
			i++
		}
		if i < len(d.files) {
			d.files[i].Added, _ = strconv.Atoi(counts[0])
			d.files[i].Deleted, _ = strconv.Atoi(counts[1])
		}
	}
	return fields
}

// differing lists the files that differ between two commits or trees.
func (n scratchRepo) differing(ctx context.Context, from, to string) ([]string, error) {
	out, err := n.ask(ctx, nil, "diff-tree", "-r", "--name-only", "--no-renames", "-z", from, to)
	return Fields(out), err
}

// read gives the lines of each version. One that is absent, binary or a submodule has none.
func (n scratchRepo) read(ctx context.Context, versions ...fileVersion) ([][]line, error) {
	texts := make([][]line, len(versions))
	if !slices.ContainsFunc(versions, fileVersion.hasBlob) {
		return texts, nil
	}
	var ids []string
	for _, v := range versions {
		if v.hasBlob() {
			ids = append(ids, v.id)
		}
	}
	out, err := n.ask(ctx, ids, "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return nil, err
	}
	for i, v := range versions {
		if !v.hasBlob() {
			continue
		}
		header, rest, _ := strings.Cut(out, "\n")
		size, err := strconv.Atoi(header)
		if err != nil || size > len(rest) {
			return nil, fmt.Errorf("the version %s of %s cannot be read", Short(v.id), v.path)
		}
		texts[i] = splitLines(rest[:size])
		out = strings.TrimPrefix(rest[size:], "\n")
	}
	return texts, nil
}

// parents lists the commits that `git rev-list` selects, newest first, and gives the parents of each.
func (n scratchRepo) parents(ctx context.Context, args ...string) ([]string, map[string][]string, error) {
	out, err := n.ask(ctx, nil, append([]string{"rev-list", "--topo-order", "--parents"}, args...)...)
	var commits []string
	parents := map[string][]string{}
	for row := range strings.Lines(out) {
		ids := strings.Fields(row)
		commits = append(commits, ids[0])
		parents[ids[0]] = ids[1:]
	}
	return commits, parents, err
}

// fork is where two commits parted, or "" if they have nothing in common.
func (n scratchRepo) fork(ctx context.Context, a, b string) (string, error) {
	out, err := n.ask(ctx, nil, "merge-base", a, b)
	return out, unlessNo(err)
}

// commitTree is a commit and its tree.
type commitTree struct{ id, tree string }

func (n scratchRepo) withTrees(ctx context.Context, ids []string) ([]commitTree, error) {
	out, err := n.ask(ctx, ids, "rev-list", "--stdin", "--no-walk", "--no-commit-header", "--format=%H %T")
	trees := map[string]string{}
	for row := range strings.SplitSeq(out, "\n") {
		id, tree, _ := strings.Cut(row, " ")
		trees[id] = tree
	}
	commits := make([]commitTree, len(ids))
	for i, id := range ids {
		commits[i] = commitTree{id, trees[id]}
	}
	return commits, err
}
