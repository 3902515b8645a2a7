package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// squashSearch is how many commits of the base, among those that touch the branch's files, are searched for it.
const squashSearch = 200

// absorbed looks for a branch's content in a base that does not have its commits. No one method is enough: a trial
// merge sees a squash until its lines are edited again, and patch ids see a rebase or squash unless it had conflicts.
// It returns the commit that has the content, or else the files that conflict.
func (c Checkout) absorbed(ctx context.Context, base, tip string, w Work, merges bool) (string, []string, error) {
	if len(w.Files) == 0 {
		return "", nil, nil
	}
	d := Dir(c.Main())
	var paths strings.Builder
	for _, f := range w.Files {
		paths.WriteString(f.Path + "\n")
	}
	out, err := d.Run(ctx, Call{
		Args:    []string{"--literal-pathspecs", "rev-list", "--no-merges", "--reverse", "--stdin"},
		Stdin:   strings.NewReader(w.Fork + ".." + base + "\n--\n" + paths.String()),
		Timeout: readTimeout,
	})
	if err != nil {
		return "", nil, err
	}
	touching := strings.Fields(out)
	if len(touching) > 0 {
		in, err := d.samePatches(ctx, touching[:min(len(touching), squashSearch)], w.Fork, tip, merges)
		if err != nil || in != "" {
			return in, nil, err
		}
	}
	tree, conflicts, err := c.trialMerge(ctx, base, tip)
	if err != nil || len(conflicts) > 0 || len(touching) == 0 {
		return "", conflicts, err
	}
	baseTree, err := d.Read(ctx, "rev-parse", base+"^{tree}")
	if err != nil || tree != baseTree {
		return "", nil, err
	}
	return touching[len(touching)-1], nil, nil
}

// samePatches finds the branch among candidates: squashed into one of them, or each of its commits as one of them.
func (d Dir) samePatches(ctx context.Context, candidates []string, fork, tip string, merges bool) (string, error) {
	theirs, err := d.patchIDs(ctx, strings.Join(candidates, "\n"))
	if err != nil {
		return "", err
	}
	find := func(p patch) int { return slices.IndexFunc(theirs, func(t patch) bool { return t.id == p.id }) }
	whole, err := d.patchIDs(ctx, tip+" "+fork)
	if err != nil {
		return "", err
	}
	if len(whole) == 1 && find(whole[0]) >= 0 {
		return theirs[find(whole[0])].commit, nil
	}
	if merges { // a merge can hold changes that are in none of the other commits
		return "", nil
	}
	commits, err := d.Read(ctx, "rev-list", "--reverse", fork+".."+tip)
	if err != nil {
		return "", err
	}
	ours, err := d.patchIDs(ctx, commits)
	in := ""
	for _, p := range ours {
		i := find(p)
		if i < 0 {
			return "", nil
		}
		in = theirs[i].commit
		theirs = slices.Delete(theirs, i, i+1)
	}
	return in, err
}

type patch struct{ id, commit string }

// patchIDs takes a commit per line, each perhaps followed by the parent to compare it with. White space counts.
func (d Dir) patchIDs(ctx context.Context, commits string) ([]patch, error) {
	diffs, err := d.Run(ctx, Call{
		Args: []string{"diff-tree", "--stdin", "-p", "--full-index", "--no-renames"}, Stdin: strings.NewReader(commits + "\n"), Timeout: readTimeout,
	})
	if err != nil {
		return nil, err
	}
	out, err := d.Run(ctx, Call{Args: []string{"patch-id", "--verbatim"}, Stdin: strings.NewReader(diffs + "\n"), Timeout: readTimeout})
	var patches []patch
	for line := range strings.Lines(out) {
		id, commit, _ := strings.Cut(strings.TrimSpace(line), " ")
		patches = append(patches, patch{id, commit})
	}
	return patches, err
}

// trialMerge merges in memory. The objects that it makes go to a scratch folder, not to the repository.
func (c Checkout) trialMerge(ctx context.Context, base, tip string) (tree string, conflicts []string, err error) {
	scratch, err := os.MkdirTemp("", "handoff-tui-merge-")
	if err != nil {
		return "", nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	out, err := Dir(c.Main()).Run(ctx, Call{
		Args:    []string{"merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", base, tip},
		Env:     []string{"GIT_OBJECT_DIRECTORY=" + scratch, "GIT_ALTERNATE_OBJECT_DIRECTORIES=" + strconv.Quote(filepath.Join(c.Common, "objects"))},
		Timeout: readTimeout,
	})
	fields := Fields(out)
	if len(fields) == 0 {
		return "", nil, err
	}
	return fields[0], fields[1:], unlessNo(err)
}
