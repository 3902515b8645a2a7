package git

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"handoff-tui/internal/files"
	"handoff-tui/internal/filestamp"
)

// The namespaces of refs. Own is ours: nothing of the user's lives there.
const (
	Heads    = "refs/heads/"
	Tracking = "refs/remotes/"
	Own      = "refs/handoff-tui/"
	Gated    = Own + "gated/" // the commits that a landing is about to put on the base
)

// CommonBases are the usual names of a base branch, most likely first.
var CommonBases = []string{"main", "master", "trunk", "develop"}

// Refs is a repository's branches at one moment, with the base and remote that its work lands on.
type Refs struct {
	Tips       map[string]string // full ref name → commit
	Worktrees  map[string]string // branch → the worktree that has it checked out
	Base       string            // a branch name; "" in a repository without commits
	Remote     string            // the one that has the base; "" when there is none
	PushRemote string            // the one that other branches are pushed to, which differs in a fork
	Partial    bool              // it is a partial clone, which fetches objects as they are needed

	// PublishedAs has the name on the remote of each branch that was pushed under another than its own.
	PublishedAs map[string]string `json:",omitempty"`

	// Where Remote and PushRemote may lie, the likeliest first.
	Addresses, PushAddresses []Address
	// Folder is the path of Remote, if that is on this machine and is PushRemote too.
	Folder string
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
	var refs Refs
	var remotes remotes
	var versionErr, remotesErr error
	var others sync.WaitGroup
	others.Go(func() { versionErr = CheckVersion(ctx) })
	others.Go(func() { remotes, remotesErr = dir.readRemotes(ctx) })
	links, err := refs.readTips(ctx, c)
	others.Wait()
	if err := cmp.Or(versionErr, err, remotesErr); err != nil {
		return Refs{}, err
	}
	if want.Remote != "" && !slices.Contains(remotes.names, want.Remote) {
		return Refs{}, fmt.Errorf("%s has no remote %q: add it, or correct `remote` in .handoff-tui.toml",
			dir, want.Remote)
	}
	refs.Partial = remotes.partial
	refs.Remote = cmp.Or(want.Remote, remotes.usual())
	refs.Base = want.Base
	if refs.Base == "" {
		cloned := strings.TrimPrefix(links.symbolic[refs.TrackingRef("HEAD")], refs.TrackingRef(""))
		refs.Base = refs.firstExisting(slices.Concat([]string{cloned, want.RemoteHead}, CommonBases))
		refs.Base = cmp.Or(refs.Base, refs.BranchAt(c.Main()))
	}
	if refs.Base == "" && c.Bare {
		head, _ := dir.Read(ctx, "symbolic-ref", "--quiet", "HEAD")
		refs.Base = refs.firstExisting([]string{strings.TrimPrefix(head, Heads)})
	}
	refs.Remote = cmp.Or(want.Remote, remotes.tracked[refs.Base], refs.Remote)
	refs.PushRemote = cmp.Or(remotes.pushDefault, want.Remote, remotes.fork(), refs.Remote)
	refs.findPublished(ctx, dir, links.targets)
	refs.Addresses = remotes.addresses(remotes.urls["remote."+refs.Remote+".url"])
	if refs.PushRemote == refs.Remote {
		refs.Folder = remotes.folder(refs.Remote)
	}
	pushed := "remote." + refs.PushRemote
	refs.PushAddresses = remotes.addresses(remotes.urls[pushed+".pushurl"], remotes.urls[pushed+".url"])
	if want.Base != "" && refs.Tip(want.Base) == "" {
		return Refs{}, fmt.Errorf("the base %q is not a branch of %s: fetch it, or correct `base` in .handoff-tui.toml",
			refs.Base, c.Main())
	}
	return refs, nil
}

// Reread gives the refs as they now stand, with the same base and remotes.
func (r Refs) Reread(ctx context.Context, c Checkout) (Refs, error) {
	_, err := r.readTips(ctx, c)
	return r, err
}

// refLinks is how refs point at each other.
type refLinks struct {
	symbolic map[string]string   // a symbolic ref → its target
	targets  map[string][]string // a branch → the ref that it pushes to, and its upstream
}

// readTips replaces Tips and Worktrees.
func (r *Refs) readTips(ctx context.Context, c Checkout) (links refLinks, err error) {
	const format = "--format=%(refname)%00%(objectname)%00%(symref)%00%(worktreepath)%00%(push) %(upstream)"
	out, err := Dir(c.Main()).Read(ctx, "for-each-ref", format, Heads, Tracking, Own+"remotes/", Gated)
	if err != nil {
		return links, err
	}
	r.Tips, r.Worktrees = map[string]string{}, map[string]string{}
	links = refLinks{symbolic: map[string]string{}, targets: map[string][]string{}}
	for line := range strings.SplitSeq(out, "\n") {
		fields := strings.Split(line, "\x00")
		if len(fields) != 5 {
			continue
		}
		name := fields[0]
		r.Tips[name] = fields[1]
		if fields[2] != "" {
			links.symbolic[name] = fields[2]
		}
		if targets := strings.Fields(fields[4]); len(targets) > 0 {
			links.targets[strings.TrimPrefix(name, Heads)] = slices.Compact(targets)
		}
		if top := c.worktreeListedAs(fields[3]); top != "" {
			r.Worktrees[strings.TrimPrefix(name, Heads)] = top
		}
	}
	return links, nil
}

// worktreeListedAs corrects the path that git lists for a worktree. Git takes the main checkout to lie around the
// repository's own folder, which is wrong in a submodule, in a bare repository and with --separate-git-dir.
func (c Checkout) worktreeListedAs(path string) string {
	path = files.Resolve(path)
	switch {
	case path != strings.TrimSuffix(c.Common, "/.git"):
		return path
	case c.Bare:
		return ""
	}
	return c.Main()
}

func (r Refs) firstExisting(branches []string) string {
	for _, name := range branches {
		if r.Tip(name) != "" {
			return name
		}
	}
	return ""
}

// RemoteOf is the remote on which a branch lives.
func (r Refs) RemoteOf(branch string) string {
	if branch == r.Base {
		return r.Remote
	}
	return cmp.Or(r.PushRemote, r.Remote)
}

// RemoteName is how people name a branch of the remote, such as origin/fix.
func (r Refs) RemoteName(branch string) string {
	return r.RemoteOf(branch) + "/" + r.RemoteBranch(branch)
}

// TrackingRef is the user's remote-tracking ref for a branch.
func (r Refs) TrackingRef(branch string) string { return Tracking + r.RemoteName(branch) }

// FetchedRef is our private copy of a branch of the remote.
func (r Refs) FetchedRef(branch string) string {
	return Own + "remotes/" + r.RemoteName(branch)
}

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
	prefixes := []string{
		Heads,
		Tracking + r.Remote + "/",
		Tracking + r.PushRemote + "/",
		r.Remote + "/",
		r.PushRemote + "/",
	}
	for _, prefix := range prefixes {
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

// HeadAt is the commit checked out in a worktree, or "". Git is asked only if no branch is.
func (r Refs) HeadAt(ctx context.Context, top string) string {
	if tip := r.Tips[Heads+r.BranchAt(top)]; tip != "" {
		return tip
	}
	head, _ := Dir(top).Commit(ctx, "HEAD")
	return head
}

// BaseTips lists the distinct commits that count as the base for work on a branch, the remote's first. Work done on
// the base branch itself is measured against the remote alone, if there is one. The refs named in stale are left out.
func (r Refs) BaseTips(branch string, stale ...string) []string {
	names := []string{r.FetchedRef(r.Base), r.TrackingRef(r.Base), Heads + r.Base}
	var tips []string
	for i, name := range names {
		itself := i == len(names)-1 && branch == r.Base && len(tips) > 0
		if tip := r.Tips[name]; tip != "" && !itself && !slices.Contains(stale, name) && !slices.Contains(tips, tip) {
			tips = append(tips, tip)
		}
	}
	return tips
}

// RefStamp is a value that changes whenever ReadRefs may give another answer. It starts no process: git replaces a ref
// by renaming, which dates the folder. The files named in also count too.
func (c Checkout) RefStamp(also ...string) uint64 {
	sum, now := fnv.New64a(), time.Now()
	add := func(path string) {
		if info, err := os.Stat(path); err == nil {
			fmt.Fprint(sum, info.ModTime().UnixNano())
			// A fresh date never gives the same stamp twice.
			if !filestamp.Settled(info.ModTime(), now) {
				fmt.Fprint(sum, now.UnixNano())
			}
		}
	}
	for _, name := range []string{"HEAD", "config", "packed-refs", "reftable", "shallow", "worktrees"} {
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

// plainBranchLetters may stand anywhere in a part of a branch's name.
const plainBranchLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"

// ValidBranch reports whether a name from a document can be a branch, and cannot be taken for an option.
func (d Dir) ValidBranch(ctx context.Context, name string) bool {
	if name == "" || name == "HEAD" || strings.HasPrefix(name, "-") {
		return false
	}
	isUnusual := func(part string) bool { return part == "" || strings.Trim(part, plainBranchLetters) != "" }
	if !slices.ContainsFunc(strings.Split(name, "/"), isUnusual) {
		return true
	}
	_, err := d.Read(ctx, "check-ref-format", Heads+name)
	return err == nil
}
