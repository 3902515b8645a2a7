package git

import (
	"context"
	"maps"
	"slices"
	"strings"
)

// proof is what a base that lacks a branch's commits has of their content.
type proof struct {
	commit   string   // at which the base gained all of it, or ""
	reverted bool     // some of it has been taken back since
	outdated bool     // it still has something that the branch has since undone
	surplus  []string // files in which it still has something that the branch has since dropped
}

// change is a branch from where it left a base.
type change struct {
	ownCommits
	fork  string
	paths []string
	files changeSet // from the fork to the tip
	past  *past
}

// touched lists the files that differ at the tip, and those that did on the way.
func (c change) touched() []string {
	paths := slices.AppendSeq(slices.Clone(c.paths), maps.Keys(c.versions))
	slices.Sort(paths)
	return slices.Compact(paths)
}

// prove goes on from a trial: it finds when the base gained a branch's content, and what has become of that.
func (n scratchRepo) prove(ctx context.Context, c change, t trial) (found proof, err error) {
	own, commits := c.ownCommits, t.commits
	base := commits[len(commits)-1]
	has := func(i int) bool { return i >= 0 && t.has[i] }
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
	found.surplus, err = n.surplus(ctx, c.tip, own.dropped, commits[first], base)
	if err == nil && commits[last] != base {
		found.reverted, err = n.reverted(ctx, c, commits[last].id, base.id)
	}
	return found, err
}

// plainlyInBase foresees that judge will find the work in the base, without a process. It decides nothing.
func (c *Comparison) plainlyInBase() bool {
	lacks := func(t trial) bool { return !t.has[len(t.has)-1] }
	onlyWentForward := len(c.change.earlier) == 0 && len(c.change.dropped) == 0
	return onlyWentForward && len(c.trials) > 0 && !slices.ContainsFunc(c.trials, lacks)
}

// judge sets what the bases have of a branch's content. If any base has reverted it, the work has not landed.
func (c *Comparison) judge(ctx context.Context, w *Work) error {
	repo := c.checkout.newScratchRepo(c.span.Tip)
	defer repo.remove()
	outdated, moved := false, false
	for _, t := range c.trials {
		found, err := repo.prove(ctx, c.change, t)
		if err != nil && c.span.Partial && ctx.Err() == nil {
			w.Incomplete = true
			continue
		}
		if err != nil {
			return err
		}
		w.Conflicts = append(w.Conflicts, t.conflicts...)
		w.Surplus = append(w.Surplus, without(found.surplus, w.Surplus)...)
		w.Reverted = w.Reverted || found.reverted
		outdated = outdated || found.outdated
		moved = moved || t.moved
		if w.InBase == "" {
			w.InBase = strings.Clone(found.commit) // it outlives the history
		}
	}
	if w.Reverted || w.Incomplete || outdated || len(w.Surplus) > 0 {
		w.InBase = ""
	}
	if w.InBase != "" {
		w.Conflicts = nil
		for i, f := range w.Files {
			w.Files[i] = File{Path: f.Path, Earlier: f.Earlier}
		}
	}
	if w.InBase != "" && !moved {
		w.RestsOn = c.change.touched()
	}
	w.Conflicts = Dir(c.checkout.Main()).withoutDrivers(ctx, slices.Compact(slices.Sorted(slices.Values(w.Conflicts))))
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
	walk := limit([]string{c.tip + "..." + base}, c.paths)
	commits, _ := d.Ask(ctx, walk, "--literal-pathspecs", "rev-list", "--stdin", "--full-history")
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
