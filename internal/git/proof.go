package git

import (
	"context"
	"slices"
	"strings"
)

// maxCandidates is how many commits of the base are tried for a branch's content, beside the base's own tip.
const maxCandidates = 200

// proof is what a base that lacks a branch's commits has of their content.
type proof struct {
	commit    string   // at which the base gained all of it, or ""
	reverted  bool     // some of it has been taken back since
	conflicts []string // files that a merge would now conflict in
}

// change is a branch from where it left a base.
type change struct {
	fork, tip string
	paths     []string
}

// prove looks for a branch's content in a base. A commit has the content if merging the branch into it changes
// nothing, which unlike a patch id tells one place in a file from another that looks alike.
func (n neutralRepo) prove(ctx context.Context, c change, base string) (proof, error) {
	candidates, err := n.candidates(ctx, c, base)
	if err != nil {
		return proof{}, err
	}
	commits := slices.Concat(candidates, []string{base})
	results, err := n.merge(ctx, c.tip, commits)
	if err != nil {
		return proof{}, err
	}
	found := proof{conflicts: results[len(candidates)].conflicts}
	if len(candidates) == 0 {
		return found, nil
	}
	out, err := n.ask(ctx, commits, "rev-list", "--stdin", "--no-walk", "--no-commit-header", "--format=%H %T")
	if err != nil {
		return proof{}, err
	}
	trees := map[string]string{}
	for line := range strings.SplitSeq(out, "\n") {
		commit, tree, _ := strings.Cut(line, " ")
		trees[commit] = tree
	}
	has := func(i int) bool { return i >= 0 && results[i].clean && results[i].tree == trees[commits[i]] }
	last := len(commits) - 1
	for last >= 0 && !has(last) {
		last--
	}
	if last < 0 {
		return found, nil
	}
	first := last
	for has(first - 1) {
		first--
	}
	found.commit = commits[first]
	if commits[last] != base {
		found.reverted, err = n.reverted(ctx, c, commits[last], base)
	}
	return found, err
}

// candidates lists, oldest first, the commits of the base that may have brought a branch's content. They touch one
// of its files, and the list starts at the first commit by which all of its files have been touched.
func (n neutralRepo) candidates(ctx context.Context, c change, base string) ([]string, error) {
	const mark = "\x01"
	out, err := n.ask(ctx, c.limit(c.fork+".."+base), "log", "--stdin", "--reverse", "--topo-order", "--full-history",
		"--diff-merges=first-parent", "--no-renames", "--name-only", "-z", "--format="+mark+"%H")
	untouched := map[string]bool{}
	for _, path := range c.paths {
		untouched[path] = true
	}
	var commits []string
	for _, record := range strings.Split(out, mark)[1:] {
		commit, paths, _ := strings.Cut(record, "\x00")
		for _, path := range Fields(strings.TrimPrefix(paths, "\n")) {
			delete(untouched, path)
		}
		if len(untouched) == 0 && len(commits) < maxCandidates {
			commits = append(commits, commit)
		}
	}
	return commits, err
}

// limit is the stdin that limits a walk to the branch's files. A name that holds a line break cannot be given there.
func (c change) limit(revisions string) []string {
	if slices.ContainsFunc(c.paths, func(path string) bool { return strings.ContainsAny(path, "\r\n") }) {
		return []string{revisions}
	}
	return append([]string{revisions, "--"}, c.paths...)
}

// judge sets what the bases have of a branch's content. If any base has reverted it, the work has not landed.
func (c Checkout) judge(ctx context.Context, s Span, w *Work) error {
	d := Dir(c.Main())
	bases, err := d.independent(ctx, s.Bases)
	if err != nil {
		return err
	}
	bases = slices.DeleteFunc(bases, func(base string) bool { return base == w.Fork })
	if len(bases) == 0 {
		return nil
	}
	repo, err := c.neutral(s.Tip)
	if err != nil {
		return err
	}
	defer repo.remove()
	branch := change{fork: w.Fork, tip: s.Tip}
	for _, f := range w.Files {
		branch.paths = append(branch.paths, f.Path)
	}
	for _, base := range bases {
		if s.Partial && !isOffline(ctx) {
			d.fetchVersions(ctx, branch, base)
		}
		found, err := repo.prove(ctx, branch, base)
		if err != nil && s.Partial && ctx.Err() == nil {
			w.Incomplete = true
			continue
		}
		if err != nil {
			return err
		}
		w.Conflicts = append(w.Conflicts, found.conflicts...)
		w.Reverted = w.Reverted || found.reverted
		if w.InBase == "" {
			w.InBase = found.commit
		}
	}
	if w.Reverted || w.Incomplete {
		w.InBase = ""
	}
	if w.InBase != "" {
		w.Conflicts = nil
	}
	w.Conflicts = d.withoutDrivers(ctx, slices.Compact(slices.Sorted(slices.Values(w.Conflicts))))
	return nil
}

// independent drops the commits that lie in the history of another.
func (d Dir) independent(ctx context.Context, commits []string) ([]string, error) {
	if len(commits) < 2 {
		return slices.Clone(commits), nil
	}
	out, err := d.Read(ctx, append([]string{"merge-base", "--independent"}, commits...)...)
	return strings.Fields(out), err
}

// fetchVersions has a partial clone fetch the versions of a branch's files, which a proof has to read.
func (d Dir) fetchVersions(ctx context.Context, c change, base string) {
	commits, _ := d.Ask(ctx, c.limit(c.tip+"..."+base), "--literal-pathspecs", "rev-list", "--stdin", "--full-history")
	_, _ = d.Run(ctx, Call{
		Args:    []string{"diff-tree", "--stdin", "-r", "-m", "--shortstat"},
		Stdin:   strings.NewReader(base + " " + c.fork + "\n" + commits + "\n"),
		Timeout: fetchTimeout,
	})
}

// withoutDrivers drops the files that have a merge driver, since only running it could tell whether they conflict.
func (d Dir) withoutDrivers(ctx context.Context, paths []string) []string {
	if len(paths) == 0 {
		return nil
	}
	out, _ := d.Run(ctx, Call{
		Args:    []string{"check-attr", "--stdin", "-z", "merge"},
		Stdin:   strings.NewReader(strings.Join(paths, "\x00")),
		Timeout: readTimeout,
	})
	driven := map[string]bool{}
	for answer := range slices.Chunk(Fields(out), 3) {
		builtIn := []string{"unspecified", "set", "unset", "text", "binary"}
		driven[answer[0]] = !slices.Contains(builtIn, answer[len(answer)-1])
	}
	return slices.DeleteFunc(paths, func(path string) bool { return driven[path] })
}

// Discarded lists the files in which a rebase or a merge of tip onto a base has kept the base's version whole, although
// the branch changes it. Only a merge driver does that.
func (c Checkout) Discarded(ctx context.Context, tip, base, result string) ([]string, error) {
	repo, err := c.neutral(tip)
	if err != nil {
		return nil, err
	}
	defer repo.remove()
	results, err := repo.merge(ctx, tip, []string{base})
	if err != nil {
		return nil, err
	}
	changed := func(to string) ([]string, error) {
		out, err := repo.ask(ctx, nil, "diff-tree", "-r", "--name-only", "--no-renames", "-z", base, to)
		return Fields(out), err
	}
	due, err := changed(results[0].tree)
	if err != nil {
		return nil, err
	}
	made, err := changed(result)
	slices.Sort(made)
	due = slices.Compact(slices.Sorted(slices.Values(append(due, results[0].conflicts...))))
	return slices.DeleteFunc(due, func(path string) bool {
		_, found := slices.BinarySearch(made, path)
		return found
	}), err
}
