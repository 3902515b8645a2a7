package git

import (
	"context"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// The namespaces of refs. Own is ours: nothing of the user's lives there.
const (
	Heads    = "refs/heads/"
	Tracking = "refs/remotes/"
	Own      = "refs/handoff-tui/"
)

// CommonBases are the usual names of a base branch, most likely first.
var CommonBases = []string{"main", "master", "trunk", "develop"}

// Refs is a repository's branches at one moment, with the base and remote that its work lands on.
type Refs struct {
	Tips      map[string]string // full ref name → commit
	Worktrees map[string]string // branch → the worktree that has it checked out
	Remote    string            // "" when there is none
	Base      string            // a branch name; "" in a repository without commits
}

// Target names the base and the remote. Whatever is empty is detected.
type Target struct {
	Base       string
	Remote     string
	RemoteHead string // the remote's default branch, if it has been asked
}

// ReadRefs reads the refs of the repository that holds a checkout.
func ReadRefs(ctx context.Context, c Checkout, want Target) (Refs, error) {
	dir := Dir(c.Main())
	out, err := dir.Read(ctx, "for-each-ref", "--format=%(refname)%00%(objectname)%00%(symref)%00%(worktreepath)",
		Heads, Tracking, Own+"remotes/")
	if err != nil {
		return Refs{}, err
	}
	refs := Refs{Tips: map[string]string{}, Worktrees: map[string]string{}}
	symbolic := map[string]string{}
	for line := range strings.SplitSeq(out, "\n") {
		f := strings.Split(line, "\x00")
		if len(f) != 4 {
			continue
		}
		refs.Tips[f[0]] = f[1]
		if f[2] != "" {
			symbolic[f[0]] = f[2]
		}
		if path, err := filepath.EvalSymlinks(f[3]); f[3] != "" && err == nil {
			f[3] = path
		}
		if f[3] != "" {
			refs.Worktrees[strings.TrimPrefix(f[0], Heads)] = f[3]
		}
	}
	if refs.Remote, err = dir.remote(ctx, want.Remote); err != nil {
		return Refs{}, err
	}
	cloned := strings.TrimPrefix(symbolic[refs.TrackingRef("HEAD")], refs.TrackingRef(""))
	if refs.Base = want.Base; refs.Base == "" {
		for _, name := range slices.Concat([]string{cloned, want.RemoteHead}, CommonBases, []string{refs.BranchAt(c.Main())}) {
			if refs.Tip(name) != "" {
				refs.Base = name
				break
			}
		}
	} else if refs.Tip(refs.Base) == "" {
		return Refs{}, fmt.Errorf("the base %q is not a branch of %s: fetch it, or correct `base` in .handoff-tui.toml", refs.Base, c.Main())
	}
	return refs, nil
}

func (d Dir) remote(ctx context.Context, want string) (string, error) {
	out, err := d.Read(ctx, "remote")
	names := strings.Fields(out)
	switch {
	case err != nil:
		return "", err
	case slices.Contains(names, want):
		return want, nil
	case want != "":
		return "", fmt.Errorf("%s has no remote %q: add it, or correct `remote` in .handoff-tui.toml", d, want)
	case slices.Contains(names, "origin"):
		return "origin", nil
	case len(names) > 0:
		return names[0], nil
	}
	return "", nil
}

// TrackingRef is the user's remote-tracking ref for a branch.
func (r Refs) TrackingRef(branch string) string { return Tracking + r.Remote + "/" + branch }

// FetchedRef is our private copy of a branch of the remote.
func (r Refs) FetchedRef(branch string) string { return Own + "remotes/" + r.Remote + "/" + branch }

// Tip is a branch's commit: the local one, else the remote one as last fetched, else "".
func (r Refs) Tip(branch string) string {
	if tip := r.Tips[Heads+branch]; tip != "" {
		return tip
	}
	return r.Tips[r.TrackingRef(branch)]
}

// Local is the branch that a name such as origin/fix or refs/heads/fix stands for.
func (r Refs) Local(name string) string {
	if r.Tips[Heads+name] != "" {
		return name
	}
	for _, prefix := range []string{Heads, r.TrackingRef(""), r.Remote + "/"} {
		if branch, ok := strings.CutPrefix(name, prefix); ok {
			return branch
		}
	}
	return name
}

// Free reports whether a new worktree can take a branch: none has it, and no other branch's name is in its way.
func (r Refs) Free(branch string) bool {
	for ref := range r.Tips {
		if strings.HasPrefix(ref, Heads+branch+"/") || strings.HasPrefix(Heads+branch, ref+"/") {
			return false
		}
	}
	return r.Worktrees[branch] == ""
}

// BranchAt is the branch checked out in a worktree, or "".
func (r Refs) BranchAt(top string) string {
	for branch, path := range r.Worktrees {
		if path == top {
			return branch
		}
	}
	return ""
}

// BaseTips lists the distinct commits that count as the base for work on a branch, the remote's first. Work done on
// the base branch itself is measured against the remote alone, if there is one.
func (r Refs) BaseTips(branch string) []string {
	names := []string{r.FetchedRef(r.Base), r.TrackingRef(r.Base), Heads + r.Base}
	var tips []string
	for i, name := range names {
		itself := i == len(names)-1 && branch == r.Base && len(tips) > 0
		if tip := r.Tips[name]; tip != "" && !itself && !slices.Contains(tips, tip) {
			tips = append(tips, tip)
		}
	}
	return tips
}

// RefStamp is a value that changes whenever ReadRefs may give another answer. It starts no process: git replaces a ref
// by renaming, which dates the folder. The files named in also count too.
func (c Checkout) RefStamp(also ...string) uint64 {
	// A change in the same tick of the file system's clock as the last one would go unseen, so a fresh date never
	// gives the same stamp twice.
	const unsettled = 2 * time.Second
	sum, now := fnv.New64a(), time.Now()
	add := func(path string) {
		if info, err := os.Stat(path); err == nil {
			fmt.Fprint(sum, info.ModTime().UnixNano())
			if now.Sub(info.ModTime()).Abs() < unsettled {
				fmt.Fprint(sum, now.UnixNano())
			}
		}
	}
	for _, name := range []string{"HEAD", "config", "packed-refs", "reftable", "worktrees"} {
		add(filepath.Join(c.Common, name))
	}
	for _, path := range also {
		add(path)
	}
	for _, root := range []string{Heads, Tracking, Own + "remotes"} {
		_ = filepath.WalkDir(filepath.Join(c.Common, root), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				add(path)
			}
			return nil
		})
	}
	return sum.Sum64()
}

// ValidBranch reports whether a name from a document can be a branch, and cannot be taken for an option.
func (d Dir) ValidBranch(ctx context.Context, name string) bool {
	if name == "" || name == "HEAD" || strings.HasPrefix(name, "-") {
		return false
	}
	_, err := d.Read(ctx, "check-ref-format", Heads+name)
	return err == nil
}
