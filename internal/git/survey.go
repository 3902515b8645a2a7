package git

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Comparison is a Span with the answers to those questions that can be asked for many spans at once.
type Comparison struct {
	checkout Checkout
	span     Span
	work     Work
	err      error // its tip does not exist

	rebasedInBase bool
	startInBase   bool
	beneath       string // the commit that was the tip before the merges of a base with which the branch ends
	log           branchLog
	change        change
	trials        []trial // one for each base that has moved on from the fork
}

// survey is the comparisons that have the same bases.
type survey struct {
	checkout Checkout
	dir      Dir
	bases    []string
	all      []*Comparison
	graph    commitGraph
	past     *past
	placed   map[string]bool // the commits that the spans name, as far as they exist

	// lenient lets a partial clone lack files. Among several spans it cannot be told whose they are.
	lenient bool
}

// Survey begins to compare spans that have the same bases, with about as many processes as one of them would take.
func (c Checkout) Survey(ctx context.Context, spans []Span) ([]*Comparison, error) {
	v := survey{checkout: c, dir: Dir(c.Main()), bases: spans[0].Bases, lenient: spans[0].Partial && len(spans) == 1}
	v.all, v.past = make([]*Comparison, 0, len(spans)), newPast()
	for _, s := range spans {
		v.all = append(v.all, &Comparison{checkout: c, span: s})
	}
	for _, stage := range []func(context.Context) error{v.place, v.measure, v.readLogs, v.try, v.count} {
		if err := stage(ctx); err != nil {
			return nil, err
		}
	}
	return v.all, nil
}

// where lists the comparisons that are still open and meet a condition.
func (v *survey) where(wanted func(*Comparison) bool) []*Comparison {
	return slices.DeleteFunc(slices.Clone(v.all), func(c *Comparison) bool {
		return c.err != nil || c.rebasedInBase || !wanted(c)
	})
}

// place finds the commits of each branch that the bases lack, and where it left them.
func (v *survey) place(ctx context.Context) error {
	asked := map[string]bool{}
	for _, c := range v.all {
		asked[c.span.Tip], asked[c.span.Rebased], asked[c.span.Start] = true, true, true
	}
	delete(asked, "")
	var missing map[string]bool
	var failure error
	if v.graph, failure = v.dir.graphBeyond(ctx, asked, v.bases); failure != nil {
		if missing = v.dir.missing(ctx, asked); len(missing) == 0 {
			return failure
		}
		maps.DeleteFunc(asked, func(id string, _ bool) bool { return missing[id] })
		var err error
		if v.graph, err = v.dir.graphBeyond(ctx, asked, v.bases); err != nil {
			return err
		}
	}
	v.placed = asked
	inBase := func(id string) bool { return asked[id] && !v.graph.has(id) }
	for _, c := range v.all {
		s := c.span
		c.rebasedInBase, c.startInBase, c.beneath = inBase(s.Rebased), inBase(s.Start), s.Tip
		switch {
		case c.rebasedInBase:
			c.work = Work{Made: true, InBase: s.Rebased, Fork: s.Tip}
		case missing[s.Tip]:
			c.err = fmt.Errorf("%s has no commit %s", v.dir, s.Tip)
		case inBase(s.Tip):
			c.work.InBase, c.work.Fork = s.Tip, s.Tip
		default:
			if err := v.placeAhead(ctx, c); err != nil {
				return err
			}
		}
	}
	return nil
}

func (v *survey) placeAhead(ctx context.Context, c *Comparison) (err error) {
	tip := c.span.Tip
	commits, boundary := v.graph.reach(tip)
	for _, id := range commits {
		if at := time.Unix(v.graph.authored[id], 0); at.After(c.work.Authored) {
			c.work.Authored = at
		}
	}
	c.work.Ahead, c.beneath = len(commits), v.graph.beneathMerges(tip)
	if len(boundary) == 1 {
		c.work.Fork = strings.Clone(boundary[0]) // it outlives the graph
	} else if len(boundary) > 1 {
		c.work.Fork, err = v.dir.Fork(ctx, tip, v.bases...)
	}
	c.change = change{fork: c.work.Fork, past: v.past, ownCommits: ownCommits{tip: tip, commits: commits}}
	return err
}

// countsAtOnce reports whether lines are counted while the files are found. That saves a process, but takes longer than
// finding them, and of many branches most have landed and need no count.
func (v *survey) countsAtOnce() bool {
	const few = 32
	return len(v.all) <= few
}

// measure finds the files that each branch has changed since it left the bases.
func (v *survey) measure(ctx context.Context) error {
	forked := v.where(func(c *Comparison) bool { return c.change.fork != "" })
	diffs, err := v.diffs(ctx, forked, v.countsAtOnce())
	for i, diff := range diffs {
		c := forked[i]
		c.work.Files, c.change.files = diff.files, diff.changes
		for _, f := range diff.files {
			c.change.paths = append(c.change.paths, f.Path)
		}
	}
	return err
}

// count counts the lines of each branch that may turn out not to have landed.
func (v *survey) count(ctx context.Context) error {
	if v.countsAtOnce() {
		return nil
	}
	open := v.where(func(c *Comparison) bool { return len(c.work.Files) > 0 && !c.plainlyInBase() })
	diffs, err := v.diffs(ctx, open, true)
	for i, diff := range diffs {
		open[i].work.Files = diff.files
	}
	return err
}

// diffs compares each branch with its fork.
func (v *survey) diffs(ctx context.Context, branches []*Comparison, withLines bool) ([]rawDiff, error) {
	steps := make([]step, len(branches))
	for i, c := range branches {
		steps[i] = step{c.change.fork, c.span.Tip}
	}
	if withLines {
		diffs, err := diffSteps(ctx, v.dir.Ask, steps, "--no-renames", "--numstat")
		if err == nil || !v.lenient { // a partial clone may lack the contents whose lines would be counted
			return diffs, err
		}
	}
	return diffSteps(ctx, v.dir.Ask, steps, "--no-renames")
}

// readLogs reads the reflog of each branch that has moved since its launch.
func (v *survey) readLogs(ctx context.Context) error {
	moved := v.where(func(c *Comparison) bool { return c.span.Branch != "" && c.span.Tip != c.span.Start })
	tips := make(map[string]string, len(moved))
	for _, c := range moved {
		tips[Heads+c.span.Branch] = c.span.Tip
	}
	logs, err := v.checkout.branchLogs(ctx, tips, func(id string) bool { return v.placed[id] || v.graph.has(id) })
	for _, c := range moved {
		c.log = logs[Heads+c.span.Branch]
		dropped := without(c.log.commits(), c.change.commits)
		c.change.dropped = dropped[:min(len(dropped), maxCandidates)]
	}
	return err
}

// try looks for the content of each branch in each base that has moved on.
func (v *survey) try(ctx context.Context) error {
	changed := v.where(func(c *Comparison) bool { return len(c.work.Files) > 0 })
	if len(changed) == 0 {
		return nil
	}
	bases, err := v.dir.independent(ctx, v.bases)
	if err != nil {
		return err
	}
	repo := v.checkout.newScratchRepo(bases[0])
	defer repo.remove()
	for _, base := range bases {
		behind := slices.DeleteFunc(slices.Clone(changed), func(c *Comparison) bool { return c.change.fork == base })
		changes := make([]*change, len(behind))
		for i, c := range behind {
			changes[i] = &c.change
			if c.span.Partial && !isOffline(ctx) {
				v.dir.fetchVersions(ctx, c.change, base)
			}
		}
		trials, err := repo.try(ctx, v.graph, changes, base)
		if err != nil && v.lenient && ctx.Err() == nil {
			changed[0].work.Incomplete = true
			continue
		}
		if err != nil {
			return err
		}
		for i, c := range behind {
			c.trials = append(c.trials, trials[i])
		}
	}
	return nil
}

// commitGraph is the commits that some tips have and the bases lack.
type commitGraph struct {
	parents   map[string][]string
	position  map[string]int   // a commit comes before its parents
	authored  map[string]int64 // in Unix seconds
	committed map[string]int64 // of the commits of the bases that are their parents
}

func (d Dir) graphBeyond(ctx context.Context, tips map[string]bool, bases []string) (commitGraph, error) {
	g := commitGraph{map[string][]string{}, map[string]int{}, map[string]int64{}, map[string]int64{}}
	revisions := slices.DeleteFunc(slices.Sorted(maps.Keys(tips)), func(id string) bool {
		return slices.Contains(bases, id)
	})
	if len(revisions) == 0 {
		return g, nil
	}
	out, err := d.Ask(ctx, append(revisions, excluded(bases)...),
		"rev-list", "--stdin", "--topo-order", "--boundary", "--no-commit-header", "--format=%m %at %ct %H %P")
	if err != nil {
		return g, err
	}
	for row := range strings.Lines(out) {
		fields := strings.Fields(row)
		if len(fields) < 4 {
			continue
		}
		if id := fields[3]; fields[0] == "-" {
			g.committed[id], _ = strconv.ParseInt(fields[2], 10, 64)
		} else {
			g.authored[id], _ = strconv.ParseInt(fields[1], 10, 64)
			g.parents[id], g.position[id] = fields[4:], len(g.position)
		}
	}
	return g, nil
}

// excluded gives the revisions that leave the history of some commits out of a walk.
func excluded(commits []string) []string {
	revisions := make([]string, len(commits))
	for i, id := range commits {
		revisions[i] = "^" + id
	}
	return revisions
}

// missing picks the objects that the repository does not have.
func (d Dir) missing(ctx context.Context, ids map[string]bool) map[string]bool {
	if len(ids) == 0 {
		return nil
	}
	out, _ := d.Ask(ctx, slices.Collect(maps.Keys(ids)), "cat-file", "--buffer", "--batch-check=%(objectname)")
	missing := map[string]bool{}
	for row := range strings.SplitSeq(out, "\n") {
		if id, found := strings.CutSuffix(row, " missing"); found {
			missing[id] = true
		}
	}
	return missing
}

func (g commitGraph) has(id string) bool { return g.parents[id] != nil }

// reach lists a tip's commits, newest first, and those of their parents that the bases have.
func (g commitGraph) reach(tip string) (commits, boundary []string) {
	seen := map[string]bool{tip: true}
	commits = []string{tip}
	for i := 0; i < len(commits); i++ {
		for _, parent := range g.parents[commits[i]] {
			switch {
			case seen[parent]:
			case g.has(parent):
				commits = append(commits, parent)
			default:
				boundary = append(boundary, parent)
			}
			seen[parent] = true
		}
	}
	slices.SortFunc(commits, func(a, b string) int { return cmp.Compare(g.position[a], g.position[b]) })
	return commits, boundary
}

// beneathMerges is the commit that was the tip before the merges of a base with which a branch ends.
func (g commitGraph) beneathMerges(tip string) string {
	for len(g.parents[tip]) > 1 {
		own := slices.DeleteFunc(slices.Clone(g.parents[tip]), func(id string) bool { return !g.has(id) })
		if len(own) > 1 {
			break
		}
		tip = append(own, g.parents[tip][0])[0]
	}
	return tip
}
