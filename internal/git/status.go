package git

import (
	"context"
	"slices"
	"strings"
)

// Status is the state of a working tree.
type Status struct {
	Head   string // "" before the first commit
	Branch string // "" when HEAD is detached
	Dirty  []string
	Edited []string // the tracked files among Dirty
}

// Status lists what is uncommitted, untracked files included, whatever the user's settings hide. Given some paths, it
// may leave out the others.
func (d Dir) Status(ctx context.Context, paths ...string) (Status, error) {
	const mostPaths = 200 // beyond this, matching them costs more than it saves
	if len(paths) > mostPaths {
		paths = nil
	}
	s, _, err := d.status(ctx, nil, paths)
	return s, err
}

// status also gives the ignored paths, if a flag asks for them. A folder among those ends in a slash.
func (d Dir) status(ctx context.Context, flags, paths []string) (s Status, ignored map[string]bool, err error) {
	args := []string{
		"--literal-pathspecs", "status", "--porcelain=v2", "--branch", "--no-ahead-behind", "-z", "--no-renames",
		"--untracked-files=all", "--ignore-submodules=none",
	}
	out, err := d.Read(ctx, slices.Concat(args, flags, []string{"--"}, paths)...)
	if err != nil {
		return Status{}, nil, err
	}
	ignored = map[string]bool{}
	fieldsBeforePath := map[byte]int{'1': 8, 'u': 10, '?': 1}
	for _, entry := range Fields(out) {
		if head, ok := strings.CutPrefix(entry, "# branch.oid "); ok && head != "(initial)" {
			s.Head = head
		} else if branch, ok := strings.CutPrefix(entry, "# branch.head "); ok && branch != "(detached)" {
			s.Branch = branch
		} else if path, ok := strings.CutPrefix(entry, "! "); ok {
			ignored[path] = true
		} else if n, ok := fieldsBeforePath[entry[0]]; ok {
			fields := strings.SplitN(entry, " ", n+1)
			path := fields[len(fields)-1]
			s.Dirty = append(s.Dirty, path)
			if entry[0] != '?' {
				s.Edited = append(s.Edited, path)
			}
		}
	}
	return s, ignored, nil
}
