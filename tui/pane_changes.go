package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"handoff-tui/internal/text"
	"handoff-tui/monitor"
	"handoff-tui/monitor/branch"
)

// maxFiles is how many files are listed. The diff follows them.
const maxFiles = 500

func loadChanges(c client, s *monitor.Snapshot, r *monitor.Row, width int) loader {
	return func(ctx context.Context) content {
		b := r.Branch
		hasBranch := b != nil && (b.Tip != "" || r.Verdict == monitor.Landed)
		if !hasBranch {
			return note("No changes of its own: "+s.BranchReading(r)+".", width)
		}
		commits, err := c.Commits(ctx, r)
		summary, st := b.Summary(), plain
		switch {
		case r.Verdict == monitor.Landed:
			summary = "landed " + r.Reason
		case !b.Unlanded():
			return note("No commit and no uncommitted file so far, on "+b.Name+".", width)
		case len(b.OutOfScope)+len(b.Conflicts) > 0:
			st = warning
		}
		lines := line{{b.Name, strong}, {" → " + b.Base + "  ", muted}, {summary, st}}.wrap(width, 2)
		if len(commits) > 0 {
			lines = append(lines, heading(text.Count(max(len(commits), b.Ahead), "commit"))...)
		}
		for _, commit := range commits {
			id, subject, _ := strings.Cut(commit, " ")
			lines = append(lines, line{{id + " ", accent}, {subject, plain}})
		}
		lines = append(lines, fileLines(b)...)
		var diff string
		if err == nil {
			diff, err = c.Diff(ctx, r)
		}
		if err != nil {
			lines = append(lines, paragraphs(err.Error(), danger, width)...)
		}
		return wrapped{lines: append(lines, diffLines(diff, width)...)}
	}
}

func fileLines(b *branch.Reading) []line {
	remarks := func(path string) line {
		var l line
		if _, found := slices.BinarySearch(b.OutOfScope, path); found {
			l = append(l, span{"  ! out of scope", attention})
		}
		if slices.Contains(b.Conflicts, path) {
			l = append(l, span{"  ✕ conflicts", danger})
		}
		return l
	}
	var lines []line
	if len(b.Files) > 0 {
		added, deleted := b.Lines()
		lines = heading(fmt.Sprintf("%s, +%d −%d", text.Count(len(b.Files), "file"), added, deleted))
	}
	for _, f := range b.Files[:min(len(b.Files), maxFiles)] {
		added := span{fmt.Sprintf("+%-5d", f.Added), good}
		deleted := span{fmt.Sprintf("−%-5d", f.Deleted), danger}
		lines = append(lines, append(line{added, deleted, {f.Path, plain}}, remarks(f.Path)...))
	}
	if len(b.Dirty) > 0 {
		lines = append(lines, heading(text.Count(len(b.Dirty), "uncommitted file"))...)
	}
	for _, path := range b.Dirty[:min(len(b.Dirty), maxFiles)] {
		lines = append(lines, append(line{{"* ", warning}, {path, plain}}, remarks(path)...))
	}
	return lines
}

func diffLines(diff string, width int) []line {
	var lines []line
	inHunk := false
	for row := range strings.Lines(diff) {
		row, st := strings.TrimSuffix(row, "\n"), plain
		switch {
		case strings.HasPrefix(row, "diff --git "):
			names := strings.TrimPrefix(row, "diff --git a/") // "NAME b/NAME", as renames are not detected
			name := names[:max(len(names)-len(" b/"), 0)/2]
			rule := strings.Repeat("─", max(width-cells(name)-1, 0))
			lines = append(lines, nil, line{{name + " ", strong}, {rule, faint}})
			inHunk = false
			continue
		case strings.HasPrefix(row, "@@"):
			inHunk, st = true, info
		case !inHunk && isRedundantHeader(row):
			continue
		case !inHunk:
			st = muted
		case strings.HasPrefix(row, "+"):
			st = good
		case strings.HasPrefix(row, "-"):
			st = danger
		}
		lines = append(lines, styled(row, st).wrap(width, 2)...)
	}
	return lines
}

// isRedundantHeader reports whether a line of a file's header in a diff tells a reader nothing new.
func isRedundantHeader(row string) bool {
	return strings.HasPrefix(row, "index ") || strings.HasPrefix(row, "--- ") || strings.HasPrefix(row, "+++ ")
}
