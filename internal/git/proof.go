package git

import (
	"context"
	"maps"
	"slices"
	"strings"
)

// maxCandidates is how many commits of the base are tried for a branch's content, beside the base's own tip.
const maxCandidates = 200

// proof is what a base that lacks a branch's commits has of their content.
type proof struct {
	commit    string   // at which the base gained all of it, or ""
	reverted  bool     // some of it has been taken back since
	outdated  bool     // it still has something that the branch has since undone
	surplus   []string // files in which it still has something that the branch has since dropped
	conflicts []string // files that a merge would now conflict in
}

// change is a branch from where it left a base.
type change struct {
	fork, tip string
	paths     []string
	committed []string // all that was ever committed on it, newest first
}

// prove looks for a branch's content in a base. A commit has the content if merging the branch into it changes
// nothing, which unlike a patch id tells one place in a file from another that looks alike.
func (n scratchRepo) prove(ctx context.Context, c change, base string) (proof, error) {
	own, err := n.ownCommits(ctx, c)
	if err != nil {
		return proof{}, err
	}
	candidates, err := n.candidates(ctx, c, own, base)
	if err != nil {
		return proof{}, err
	}
	ids := slices.Concat(candidates, []string{base})
	results, err := n.merge(ctx, c.tip, ids)
	if err != nil {
		return proof{}, err
	}
	found := proof{conflicts: results[len(candidates)].conflicts}
	if len(candidates) == 0 {
		return found, nil
	}
	commits, err := n.withTrees(ctx, ids)
	if err != nil {
		return proof{}, err
	}
	has := func(i int) bool { return i >= 0 && results[i].leavesUnchanged(commits[i]) }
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
	if found.commit, err = n.firstComplete(ctx, own, commits[first:last+1]); err != nil {
		return proof{}, err
	}
	if found.commit == "" {
		found.outdated = true
		return found, nil
	}
	found.surplus, err = n.surplus(ctx, c.tip, own.dropped, commits[first], commits[len(commits)-1])
	if err == nil && ids[last] != base {
		found.reverted, err = n.reverted(ctx, c, own, ids[last], base)
	}
	return found, err
}

// candidates lists, oldest first, the commits of the base that may have brought a branch's content. They touch one
// of its files, and the list starts at the first commit by which all of its files have been touched.
func (n scratchRepo) candidates(ctx context.Context, c change, own ownCommits, base string) ([]string, error) {
	const mark = "\x01"
	touched := c
	touched.paths = slices.AppendSeq(slices.Clone(c.paths), maps.Keys(own.versions))
	walk := touched.limit(c.fork + ".." + base)
	out, err := n.ask(ctx, walk, "log", "--stdin", "--reverse", "--topo-order", "--full-history",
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
func (c Checkout) judge(ctx context.Context, s Span, log branchLog, w *Work) error {
	d := Dir(c.Main())
	bases, err := d.independent(ctx, s.Bases)
	if err != nil {
		return err
	}
	bases = slices.DeleteFunc(bases, func(base string) bool { return base == w.Fork })
	if len(bases) == 0 {
		return nil
	}
	repo, err := c.newScratchRepo(s.Tip)
	if err != nil {
		return err
	}
	defer repo.remove()
	branch := change{fork: w.Fork, tip: s.Tip, committed: log.commits()}
	for _, f := range w.Files {
		branch.paths = append(branch.paths, f.Path)
	}
	outdated := false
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
		w.Surplus = append(w.Surplus, without(found.surplus, w.Surplus)...)
		w.Reverted = w.Reverted || found.reverted
		outdated = outdated || found.outdated
		if w.InBase == "" {
			w.InBase = found.commit
		}
	}
	if w.Reverted || w.Incomplete || outdated || len(w.Surplus) > 0 {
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
