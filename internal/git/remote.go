package git

import (
	"cmp"
	"context"
	"maps"
	"slices"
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

// With is what the remote would say after a push.
func (a Advertised) With(branch, commit string) Advertised {
	tips := map[string]string{}
	maps.Copy(tips, a.Tips)
	tips[branch] = commit
	return Advertised{Head: a.Head, Tips: tips}
}

// AskRemote lists a remote's branches.
func (d Dir) AskRemote(ctx context.Context, remote string) (Advertised, error) {
	args := []string{"ls-remote", "--symref", "--", remote, "HEAD", Heads + "*"}
	out, err := d.Run(ctx, Call{Args: args, Timeout: readTimeout, Remote: true})
	if err != nil {
		return Advertised{}, err
	}
	advertised := Advertised{Tips: map[string]string{}}
	for line := range strings.SplitSeq(out, "\n") {
		value, name, _ := strings.Cut(line, "\t")
		if head, symbolic := strings.CutPrefix(value, "ref: "+Heads); symbolic {
			if name == "HEAD" {
				advertised.Head = head
			}
		} else if branch, ok := strings.CutPrefix(name, Heads); ok {
			advertised.Tips[branch] = value
		}
	}
	return advertised, nil
}

// AskRemotes gives each branch, by its local name, as the remote that it lives on has it.
func (d Dir) AskRemotes(ctx context.Context, refs Refs) (Advertised, error) {
	advertised, err := d.askBaseAndFork(ctx, refs)
	if err != nil {
		return advertised, err
	}
	for branch, name := range refs.PublishedAs {
		advertised.Tips[branch] = advertised.Tips[name]
	}
	return advertised, nil
}

func (d Dir) askBaseAndFork(ctx context.Context, refs Refs) (Advertised, error) {
	advertised, err := d.AskRemote(ctx, refs.Remote)
	if err != nil || refs.PushRemote == refs.Remote {
		return advertised, err
	}
	fork, err := d.AskRemote(ctx, refs.PushRemote)
	if err != nil {
		return Advertised{}, err
	}
	fork.Head, fork.Tips[refs.Base] = advertised.Head, advertised.Tips[refs.Base]
	return fork, nil
}

// FetchPrivately copies a branch of the remote to its FetchedRef, and touches no other ref, nor FETCH_HEAD.
func (d Dir) FetchPrivately(ctx context.Context, refs Refs, branch string, flags ...string) error {
	args := slices.Concat(
		[]string{"fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules"},
		[]string{"--no-auto-maintenance", "--refmap="},
		flags,
		[]string{"--", refs.RemoteOf(branch), "+" + Heads + refs.RemoteBranch(branch) + ":" + refs.FetchedRef(branch)},
	)
	_, err := d.Run(ctx, Call{Args: args, Timeout: fetchTimeout, Remote: true})
	return err
}

// remotes is what a repository's config says of its remotes.
type remotes struct {
	names       []string
	tracked     map[string]string // branch → the remote whose branch of that name it follows
	pushDefault string
	partial     bool
	urls        map[string]string // the key remote.NAME.url or remote.NAME.pushurl → its first value
	insteadOf   map[string]string // the start of a URL → what replaces it
}

func (d Dir) readRemotes(ctx context.Context) (remotes, error) {
	const keys = `^(remote\.(.*\.(url|pushurl|promisor)|pushdefault)|branch\..*\.(remote|merge)|` +
		`extensions\.partialclone|url\..*\.insteadof)$`
	out, err := d.Read(ctx, "config", "-z", "--get-regexp", keys)
	settings := map[string]string{}
	found := remotes{tracked: map[string]string{}, urls: map[string]string{}, insteadOf: map[string]string{}}
	for _, entry := range Fields(out) {
		key, value, _ := strings.Cut(entry, "\n")
		settings[key] = value
		if name, ok := subsection(key, "remote.", ".url"); ok {
			found.names = append(found.names, name)
		}
		if strings.HasSuffix(key, "url") {
			found.urls[key] = cmp.Or(found.urls[key], value)
		}
		if replacement, ok := subsection(key, "url.", ".insteadof"); ok && value != "" {
			found.insteadOf[value] = replacement
		}
		promisor := strings.HasSuffix(key, ".promisor") && value != "false"
		found.partial = found.partial || promisor || key == "extensions.partialclone"
	}
	slices.Sort(found.names)
	for key, remote := range settings {
		branch, ok := subsection(key, "branch.", ".remote")
		if ok && settings["branch."+branch+".merge"] == Heads+branch && slices.Contains(found.names, remote) {
			found.tracked[branch] = remote
		}
	}
	if name := settings["remote.pushdefault"]; slices.Contains(found.names, name) {
		found.pushDefault = name
	}
	return found, unlessNo(err)
}

// subsection is the middle of a config key.
func subsection(key, section, variable string) (string, bool) {
	rest, inSection := strings.CutPrefix(key, section)
	name, isVariable := strings.CutSuffix(rest, variable)
	return name, inSection && isVariable
}

// fork is origin, which is where people push their own branches even when the base comes from elsewhere, or "".
func (r remotes) fork() string {
	if slices.Contains(r.names, "origin") {
		return "origin"
	}
	return ""
}

// usual is origin, else the first remote, else "".
func (r remotes) usual() string {
	if len(r.names) == 0 {
		return ""
	}
	return cmp.Or(r.fork(), r.names[0])
}
