package carry

import (
	"context"
	"maps"
	"slices"

	"handoff-tui/internal/git"
)

// joinRenames has both paths of a staged rename go along if one does, unless the handoff keeps the other out.
func (r Request) joinRenames(ctx context.Context, reasons map[string]Reason) error {
	if !slices.ContainsFunc(slices.Collect(maps.Values(reasons)), Reason.carries) {
		return nil
	}
	out, err := git.Dir(r.From.Top).Read(ctx,
		"diff-index", "--cached", "--find-renames", "--diff-filter=R", "--name-status", "-z", "HEAD", "--")
	if err != nil {
		return err
	}
	const fields = 3 // the status, the old path and the new one
	for rename := range slices.Chunk(git.Fields(out), fields) {
		paths := rename[1:]
		if !slices.ContainsFunc(paths, func(path string) bool { return reasons[path].carries() }) {
			continue
		}
		for _, path := range paths {
			if !reasons[path].carries() && reasons[path] != Forbidden {
				reasons[path] = Renamed
			}
		}
	}
	return nil
}
