package land

import (
	"context"
	"slices"

	"handoff-tui/internal/git"
)

// sweptIn lists the changed files that the branch has exactly as setup commands left them, which is nobody's work. Any
// launch in the repository counts, since a branch passes from hop to hop and from agent to plan.
func (w *work) sweptIn(ctx context.Context, compared git.Work) ([]string, error) {
	if w.plan != "" {
		return nil, nil // the plan's own landing is where the user can decide
	}
	bySetup := map[string][]string{}
	for _, record := range w.snapshot.Ledger.Records {
		if record.Repo != w.repo.Main() {
			continue
		}
		for path, version := range record.BySetup {
			bySetup[path] = append(bySetup[path], version)
		}
	}
	var paths []string
	for _, f := range compared.Files {
		if len(bySetup[f.Path]) > 0 {
			paths = append(paths, f.Path)
		}
	}
	if len(paths) == 0 {
		return nil, nil
	}
	committed, err := w.git.Versions(ctx, w.tip, paths)
	isWork := func(path string) bool { return !slices.Contains(bySetup[path], committed[path]) }
	return slices.DeleteFunc(paths, isWork), err
}
