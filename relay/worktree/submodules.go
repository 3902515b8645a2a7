package worktree

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/internal/files"
	"handoff-tui/internal/git"
	"handoff-tui/internal/secret"
)

// fillSubmodules checks out the submodules of the working tree at dir, and theirs. One that cannot be had is left
// empty with a note, since its user may have no access to it and no need of it.
func fillSubmodules(ctx context.Context, from, dir string) (notes []string) {
	if !files.Exists(filepath.Join(dir, ".gitmodules")) {
		return nil
	}
	out, _ := git.Dir(dir).Read(ctx, "config", "--file", ".gitmodules", "-z", "--get-regexp", `^submodule\..*\.path$`)
	for _, entry := range git.Fields(out) {
		key, path, _ := strings.Cut(entry, "\n")
		s := submodule{parent: git.Dir(dir), section: strings.TrimSuffix(key, ".path"), path: path}
		if !filepath.IsLocal(path) || filepath.Clean(path) == "." || !files.Exists(s.dir()) {
			continue
		}
		local := filepath.Join(from, path)
		if err := s.fill(ctx, local); err != nil {
			note := fmt.Sprintf("the submodule %s is empty: run `git submodule update --init` in %s (%v)",
				path, dir, err)
			notes = append(notes, secret.Mask(ansi.Line(note)))
			continue
		}
		notes = append(notes, fillSubmodules(ctx, local, s.dir())...)
	}
	return notes
}

type submodule struct {
	parent  git.Dir
	section string // of the config
	path    string
}

func (s submodule) dir() string { return filepath.Join(string(s.parent), s.path) }

// fill prefers the user's own checkout of the submodule, which needs no network and has their unpushed commits.
func (s submodule) fill(ctx context.Context, local string) error {
	if files.Exists(filepath.Join(s.dir(), ".git")) {
		return nil
	}
	if files.Exists(filepath.Join(local, ".git")) && s.borrow(ctx, local) == nil {
		return nil
	}
	return s.parent.DoWhenFree(ctx, git.ConfigLocked, s.update("--init")...)
}

func (s submodule) update(options ...string) []string {
	args := append([]string{"--literal-pathspecs", "submodule", "--quiet", "update"}, options...)
	return append(args, "--", s.path)
}

// borrow clones the submodule from another checkout of it, and then gives the clone that one's origin.
func (s submodule) borrow(ctx context.Context, local string) error {
	origin, err := git.Dir(local).Read(ctx, "config", "remote.origin.url")
	if err != nil {
		return err
	}
	allowLocal := []string{"-c", "protocol.file.allow=always"}
	_, failure := s.parent.Run(ctx, git.Call{
		Args: append(allowLocal, s.update("--no-fetch")...),
		Env: []string{
			"GIT_CONFIG_COUNT=2", "GIT_CONFIG_KEY_0=" + s.section + ".url", "GIT_CONFIG_VALUE_0=" + local,
			"GIT_CONFIG_KEY_1=" + s.section + ".active", "GIT_CONFIG_VALUE_1=true",
		},
	})
	if !files.Exists(filepath.Join(s.dir(), ".git")) {
		return failure
	}
	clone := git.Dir(s.dir())
	if err := clone.Do(ctx, "config", "--", "remote.origin.url", origin); err != nil {
		return err
	}
	const tracking = git.Tracking + "origin/*"
	fetch := []string{"fetch", "--quiet", "--prune", "--no-recurse-submodules", "--update-shallow", "--", local}
	fetch = append(fetch, "+"+tracking+":"+tracking)
	return cmp.Or(failure, clone.Do(ctx, slices.Concat(allowLocal, fetch)...))
}
