package git

import (
	"context"
	"strings"
)

// Status is the state of a working tree.
type Status struct {
	Head   string // "" before the first commit
	Branch string // "" when HEAD is detached
	Dirty  []string
	Edited bool // a tracked file is among Dirty
}

// Status lists what is uncommitted, untracked files included, whatever the user's settings hide.
func (d Dir) Status(ctx context.Context) (Status, error) {
	out, err := d.Read(ctx, "status", "--porcelain=v2", "--branch", "--no-ahead-behind", "-z", "--no-renames",
		"--untracked-files=all", "--ignore-submodules=none")
	if err != nil {
		return Status{}, err
	}
	fieldsBeforePath := map[byte]int{'1': 8, 'u': 10, '?': 1}
	var s Status
	for _, entry := range Fields(out) {
		if head, ok := strings.CutPrefix(entry, "# branch.oid "); ok && head != "(initial)" {
			s.Head = head
		} else if branch, ok := strings.CutPrefix(entry, "# branch.head "); ok && branch != "(detached)" {
			s.Branch = branch
		} else if n, ok := fieldsBeforePath[entry[0]]; ok {
			fields := strings.SplitN(entry, " ", n+1)
			s.Dirty, s.Edited = append(s.Dirty, fields[len(fields)-1]), s.Edited || entry[0] != '?'
		}
	}
	return s, nil
}
