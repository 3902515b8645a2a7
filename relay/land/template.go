package land

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
)

// template is the repository's for a pull request, as the remote's base has it, or "". Of a folder of templates it
// takes the only one, or the one called default.
func (w *work) template(ctx context.Context) (string, error) {
	const name = "pull_request_template"
	list := func(flags string, paths ...string) ([]string, error) {
		args := []string{"ls-tree", flags, "--name-only", "--full-tree", w.remoteBase, "--"}
		out, err := w.git.Read(ctx, append(args, paths...)...)
		return git.Fields(out), err
	}
	entries, err := list("-z", ".", ".github/", "docs/")
	if err != nil {
		return "", err
	}
	stem := func(file string) string { return strings.ToLower(strings.TrimSuffix(path.Base(file), path.Ext(file))) }
	var found []string
	for _, dir := range []string{".github", ".", "docs"} {
		for _, entry := range entries {
			if path.Dir(entry) == dir && stem(entry) == name {
				found = append(found, entry)
			}
		}
	}
	if len(found) == 0 {
		return "", nil
	}
	candidates, err := list("-rz", found...)
	for _, file := range slices.Concat(found, candidates) {
		usual := stem(file) == name || stem(file) == "default" || len(candidates) == 1
		if usual && slices.Contains(candidates, file) {
			text, err := w.git.File(ctx, w.remoteBase, file)
			return handoff.Decode([]byte(text)), err
		}
	}
	return "", err
}

// fill puts a summary and a list of changes under the template's headings for them, or else above it. It ticks no box
// and answers no other question.
func fill(template, summary, changes string) string {
	lines := strings.Split(strings.TrimSpace(template), "\n")
	changesAt := sectionEnd(lines, `^(list of |proposed |key |main )?(changes( made)?|commits|what changed)\W*$`)
	summaryAt := sectionEnd(lines, `^(summary|description|describe|overview|what\b|purpose|about)`)
	switch {
	case changesAt == 0 || changesAt == summaryAt:
		return strings.Join(insert(lines, summaryAt, paragraphs(summary, changes)), "\n")
	case summaryAt > changesAt:
		return strings.Join(insert(insert(lines, summaryAt, summary), changesAt, changes), "\n")
	}
	return strings.Join(insert(insert(lines, changesAt, changes), summaryAt, summary), "\n")
}

// sectionEnd is the number of lines up to the end of the first section whose heading matches, or 0.
func sectionEnd(lines []string, heading string) int {
	wanted := regexp.MustCompile(`(?i)` + heading)
	anyHeading := regexp.MustCompile(`^(?:#{1,6} |\*\*.*\*\*:?\s*$)`)
	found, hidden := false, false
	for i, line := range lines {
		if !hidden && anyHeading.MatchString(line) {
			if found {
				return i
			}
			found = wanted.MatchString(strings.TrimLeftFunc(line, func(r rune) bool { return r < 'A' || r > 'z' }))
		}
		if opens, closes := strings.LastIndex(line, "<!--"), strings.LastIndex(line, "-->"); opens != closes {
			hidden = opens > closes
		}
	}
	if found {
		return len(lines)
	}
	return 0
}

// insert adds a paragraph after some number of lines. The lines before it keep their numbers, but for blank ones.
func insert(lines []string, at int, paragraph string) []string {
	whole := paragraphs(strings.Join(lines[:at], "\n"), paragraph, strings.Join(lines[at:], "\n"))
	return strings.Split(whole, "\n")
}
