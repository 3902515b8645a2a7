package git

import (
	"context"
	"slices"
	"time"
)

// Span is the question that Compare answers: what has a branch gained since a launch, and does the base have it?
type Span struct {
	Branch  string // for its reflog; "" when detached
	Tip     string
	Rebased string    `json:",omitempty"` // what a landing of ours has rebased Tip to, or ""
	Start   string    // the launch commit; "" means where the branch began
	Since   time.Time // the launch; zero means since the branch began
	Bases   []string  // from Refs.BaseTips
	Partial bool      `json:",omitempty"` // the repository is a partial clone
}

// SameWork reports whether two spans ask about the same commits since the same launch, whatever their bases.
func (s Span) SameWork(other Span) bool {
	sameCommits := s.Branch == other.Branch && s.Tip == other.Tip && s.Rebased == other.Rebased
	return sameCommits && s.Start == other.Start && s.Since.Equal(other.Since)
}

// Equal reports whether two spans ask about the same work in the same bases.
func (s Span) Equal(other Span) bool { return s.SameWork(other) && slices.Equal(s.Bases, other.Bases) }

// File is one changed path. Its lines are counted only for work that has not landed.
type File struct {
	Path    string
	Added   int  `json:",omitempty"`
	Deleted int  `json:",omitempty"`
	Earlier bool `json:",omitempty"` // changed before the launch and not since
}

// Work is a branch compared with the base. It depends on commits alone, so it can be cached by its Span.
type Work struct {
	Made       bool      // commits were made on it after the launch
	Ahead      int       `json:",omitempty"` // commits that the base's history lacks
	InBase     string    // the commit of the base by which the work has landed, or ""
	Reverted   bool      `json:",omitempty"` // the base had its content, and has taken some of it back
	Surplus    []string  `json:",omitempty"` // files in which the base has what an amend or a reset has since dropped
	Incomplete bool      `json:",omitempty"` // a partial clone lacks files that the comparison needs
	Fork       string    // where it left the base
	Files      []File    `json:",omitempty"` // from Fork to the tip
	Conflicts  []string  `json:",omitempty"` // files that would conflict with the base
	Authored   time.Time `json:",omitzero"`  // the newest author date: a rebase renews the committer's

	// RestsOn is set for work that has landed by its content, if only a change to one of these files can take it back.
	RestsOn []string `json:",omitempty"`
}

// Compare answers a Span.
func (c Checkout) Compare(ctx context.Context, s Span) (Work, error) {
	begun, err := c.Survey(ctx, []Span{s})
	if err != nil {
		return Work{}, err
	}
	return begun[0].Finish(ctx)
}

// Finish gives the answer, once. This is where "landed" is decided: work has landed when the base has its commits, or
// has had its exact content and has not reverted it. Most comparisons need no further process.
func (c *Comparison) Finish(ctx context.Context) (w Work, err error) {
	d, s := Dir(c.checkout.Main()), c.span
	w = c.work
	if c.err != nil || c.rebasedInBase {
		return w, c.err
	}
	if w.Fork != "" && len(w.Files) == 0 && c.beneath != s.Tip {
		return c.checkout.beneathMerges(ctx, s, c.beneath, w)
	}
	if w.Made, err = d.made(ctx, s, c.log, w.Ahead); err != nil || len(w.Files) == 0 {
		return w, err
	}
	if s.Start != "" && !c.startInBase {
		if err := d.markEarlier(ctx, s, w.Files); err != nil {
			return w, err
		}
	}
	err = c.judge(ctx, &w)
	return w, err
}

// beneathMerges compares a branch that has merged the base and does not differ from it. That proves nothing, so it is
// judged as it was before those merges.
func (c Checkout) beneathMerges(ctx context.Context, s Span, beneath string, w Work) (Work, error) {
	s.Tip = beneath
	before, err := c.Compare(ctx, s)
	w.Made = before.Made
	w.InBase = before.InBase
	w.Reverted = before.Reverted
	w.Surplus = before.Surplus
	w.Incomplete = before.Incomplete
	return w, err
}

// made reports whether commits were made on the branch. A moved tip may only have caught up with the base.
func (d Dir) made(ctx context.Context, s Span, log branchLog, ahead int) (bool, error) {
	if s.Tip == s.Start {
		return false, nil
	}
	if len(log) == 0 {
		return true, nil
	}
	committed, err := d.committed(ctx, s, log, ahead == 0)
	if committed || err != nil || ahead == 0 || s.Start == "" {
		return committed, err
	}
	// Commits can also arrive by a merge or a reset, which the reflog does not tell from catching up.
	gained, err := d.Count(ctx, s.Tip, append([]string{s.Start}, s.Bases...)...)
	return gained > 0, err
}

// committed reads a branch's reflog since the launch. On a branch that is level, with no commit that the base lacks,
// commits that a reset has thrown away do not count: they did not land.
func (d Dir) committed(ctx context.Context, s Span, log branchLog, level bool) (bool, error) {
	reset := false
	for _, entry := range log {
		if entry.seconds < s.Since.Unix() {
			break
		}
		if level && entry.is("reset") {
			reset = true
		}
		if !entry.commits() {
			continue
		}
		if !reset && !entry.merges() {
			return true, nil
		}
		if kept, err := d.IsAncestor(ctx, entry.commit, s.Tip); kept || err != nil {
			return kept, err
		}
	}
	return false, nil
}

// Fork is where a tip left the others, or "" for histories with nothing in common.
func (d Dir) Fork(ctx context.Context, tip string, others ...string) (string, error) {
	out, err := d.Read(ctx, append([]string{"merge-base", tip}, others...)...)
	return out, unlessNo(err)
}

// markEarlier marks the files that were changed before the launch and not since.
func (d Dir) markEarlier(ctx context.Context, s Span, files []File) error {
	// If the launch commit has been pruned, no file counts as changed before the launch.
	startFork, _ := d.Fork(ctx, s.Start, s.Bases...)
	if startFork == "" || startFork == s.Start {
		return nil
	}
	before, err := d.Changed(ctx, startFork, s.Start)
	if err != nil {
		return err
	}
	after, err := d.Changed(ctx, s.Start, s.Tip)
	earlier := map[string]bool{}
	for _, path := range before {
		earlier[path] = true
	}
	for _, path := range after {
		delete(earlier, path)
	}
	for i := range files {
		files[i].Earlier = earlier[files[i].Path]
	}
	return err
}

// Changed lists the files that differ between two commits. A rename counts under both of its names.
func (d Dir) Changed(ctx context.Context, from, to string) ([]string, error) {
	out, err := d.Read(ctx, "diff-tree", "-r", "--name-only", "--no-renames", "-z", from, to)
	return Fields(out), err
}
