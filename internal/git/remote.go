package git

import (
	"context"
	"strings"
	"time"
)

// fetchTimeout bounds a fetch of one branch.
const fetchTimeout = 2 * time.Minute

// Advertised is what a remote says of its branches.
type Advertised struct {
	Head string            // its default branch
	Tips map[string]string // branch → commit
}

// AskRemote lists a remote's branches.
func (d Dir) AskRemote(ctx context.Context, remote string) (Advertised, error) {
	out, err := d.Read(ctx, "ls-remote", "--symref", "--", remote, "HEAD", Heads+"*")
	if err != nil {
		return Advertised{}, err
	}
	said := Advertised{Tips: map[string]string{}}
	for line := range strings.SplitSeq(out, "\n") {
		value, name, _ := strings.Cut(line, "\t")
		if head, symbolic := strings.CutPrefix(value, "ref: "+Heads); symbolic {
			if name == "HEAD" {
				said.Head = head
			}
		} else if branch, ok := strings.CutPrefix(name, Heads); ok {
			said.Tips[branch] = value
		}
	}
	return said, nil
}

// FetchPrivately copies a branch of the remote to its FetchedRef, and touches no other ref, nor FETCH_HEAD.
func (d Dir) FetchPrivately(ctx context.Context, refs Refs, branch string) error {
	_, err := d.Run(ctx, Call{Timeout: fetchTimeout, Args: []string{
		"fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-maintenance",
		"--refmap=", "--", refs.Remote, "+" + Heads + branch + ":" + refs.FetchedRef(branch),
	}})
	return err
}
