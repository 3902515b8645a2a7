package git

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Span is the question that Compare answers: what has a branch gained since a launch, and does the base have it?
type Span struct {
	Branch string // for its reflog; "" when detached
	Tip    string
	Start  string    // the launch commit; "" means where the branch began
	Since  time.Time // the launch; zero means since the branch began
	Bases  []string  // from Refs.BaseTips
}

// File is one changed path.
type File struct {
	Path    string
	Added   int  `json:",omitempty"`
	Deleted int  `json:",omitempty"`
	Earlier bool `json:",omitempty"` // changed before the launch and not since
}

// Work is a branch compared with the base. It depends on commits alone, so it can be cached by its Span.
type Work struct {
	Made      bool      // commits were made on it after the launch
	Ahead     int       // commits that the base's history lacks
	InBase    string    // the commit of the base that has all of its content, by whatever way; else ""
	Fork      string    // where it left the base
	Files     []File    // from Fork to the tip
	Conflicts []string  // files that would conflict with the base
	Authored  time.Time // the newest author date: a rebase renews the committer's
}

// Compare answers a Span.
func (c Checkout) Compare(ctx context.Context, s Span) (Work, error) {
	d := Dir(c.Main())
	var w Work
	out, err := d.Read(ctx, slices.Concat([]string{"rev-list", "--no-commit-header", "--format=%at %P", s.Tip, "--not"}, s.Bases, []string{"--"})...)
	if err != nil {
		return w, err
	}
	merges := false
	for line := range strings.Lines(out) {
		fields := strings.Fields(line)
		seconds, _ := strconv.ParseInt(fields[0], 10, 64)
		if at := time.Unix(seconds, 0); at.After(w.Authored) {
			w.Authored = at
		}
		merges = merges || len(fields) > 2
		w.Ahead++
	}
	if w.Made, err = d.made(ctx, s, w.Ahead == 0); err != nil {
		return w, err
	}
	if w.Ahead == 0 {
		w.InBase, w.Fork = s.Tip, s.Tip
		return w, nil
	}
	if !w.Made && s.Start != "" && s.Start != s.Tip {
		// Commits can also arrive by a merge or a reset, which the reflog does not tell from catching up.
		gained, err := d.Count(ctx, s.Tip, append([]string{s.Start}, s.Bases...)...)
		if w.Made = gained > 0; err != nil {
			return w, err
		}
	}
	if len(s.Bases) == 0 {
		return w, nil
	}
	if w.Fork, err = d.fork(ctx, s.Tip, s.Bases); err != nil || w.Fork == "" {
		return w, err
	}
	if w.Files, err = d.files(ctx, s, w.Fork); err != nil {
		return w, err
	}
	for _, base := range s.Bases {
		if behind, err := d.IsAncestor(ctx, base, w.Fork); err != nil {
			return w, err
		} else if behind {
			continue
		}
		in, conflicts, err := c.absorbed(ctx, base, s.Tip, w, merges)
		if err != nil || in != "" {
			w.InBase, w.Conflicts = in, nil
			return w, err
		}
		w.Conflicts = slices.Compact(slices.Sorted(slices.Values(append(w.Conflicts, conflicts...))))
	}
	return w, nil
}

// made tells commits from a mere catching up with the base, which moves the tip as well. On a branch that has nothing
// beyond the base, commits that a reset has thrown away do not count: they did not land.
func (d Dir) made(ctx context.Context, s Span, level bool) (bool, error) {
	if s.Tip == s.Start {
		return false, nil
	}
	if s.Branch == "" {
		return true, nil
	}
	out, err := d.Read(ctx, "log", "--walk-reflogs", "--ignore-missing", "--no-show-signature", "--date=unix", "--format=%H %gd %gs", Heads+s.Branch, "--")
	if err != nil || out == "" {
		return true, err
	}
	reset := false
	for line := range strings.SplitSeq(out, "\n") {
		commit, line, _ := strings.Cut(line, " ")
		selector, action, _ := strings.Cut(line, " ")
		seconds, _ := strconv.ParseInt(strings.TrimSuffix(selector[strings.LastIndexByte(selector, '{')+1:], "}"), 10, 64)
		if seconds < s.Since.Unix() {
			break
		}
		reset = reset || level && strings.HasPrefix(action, "reset")
		if !slices.ContainsFunc([]string{"commit", "cherry-pick", "revert", "am:"}, func(verb string) bool { return strings.HasPrefix(action, verb) }) {
			continue
		}
		if !reset {
			return true, nil
		}
		if kept, err := d.IsAncestor(ctx, commit, s.Tip); kept || err != nil {
			return kept, err
		}
	}
	return false, nil
}

// fork is "" for histories with nothing in common.
func (d Dir) fork(ctx context.Context, tip string, bases []string) (string, error) {
	out, err := d.Read(ctx, append([]string{"merge-base", tip}, bases...)...)
	return out, unlessNo(err)
}

func (d Dir) files(ctx context.Context, s Span, fork string) ([]File, error) {
	files, err := d.Changed(ctx, fork, s.Tip)
	if err != nil || s.Start == "" || s.Start == fork {
		return files, err
	}
	// A launch commit that has been pruned exempts nothing.
	startFork, _ := d.fork(ctx, s.Start, s.Bases)
	if startFork == "" || startFork == s.Start {
		return files, nil
	}
	before, err := d.Changed(ctx, startFork, s.Start)
	if err != nil {
		return nil, err
	}
	after, err := d.Changed(ctx, s.Start, s.Tip)
	earlier := map[string]bool{}
	for _, f := range before {
		earlier[f.Path] = true
	}
	for _, f := range after {
		delete(earlier, f.Path)
	}
	for i := range files {
		files[i].Earlier = earlier[files[i].Path]
	}
	return files, err
}

// Changed lists the files that differ between two commits. A rename counts under both of its names.
func (d Dir) Changed(ctx context.Context, from, to string) ([]File, error) {
	out, err := d.Read(ctx, "diff-tree", "-r", "--numstat", "--no-renames", "-z", from, to)
	var files []File
	for _, entry := range Fields(out) {
		if f := strings.SplitN(entry, "\t", 3); len(f) == 3 {
			added, _ := strconv.Atoi(f[0])
			deleted, _ := strconv.Atoi(f[1])
			files = append(files, File{Path: f[2], Added: added, Deleted: deleted})
		}
	}
	return files, err
}
