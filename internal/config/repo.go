package config

import (
	"context"
	"fmt"
	"path/filepath"

	"handoff-tui/internal/files"
	"handoff-tui/internal/git"
)

// RepoFile is the name of a repository's settings, in its root.
const RepoFile = ".handoff-tui.toml"

// Repo is a repository's settings.
type Repo struct {
	Base     string   `toml:"base"`
	Remote   string   `toml:"remote"`
	Gates    []string `toml:"gates"`
	Handoffs []string `toml:"handoffs"`
	Copy     []string `toml:"copy"`
	Setup    []string `toml:"setup"`
	LandBy   LandBy   `toml:"land_by"`
}

// LandBy is how work gets to the base. Where it is "", each landing finds out.
type LandBy string

// The ways.
const (
	ByPush        LandBy = "push"
	ByPullRequest LandBy = "pull-request"
)

// UnmarshalText refuses any other way.
func (by *LandBy) UnmarshalText(text []byte) error {
	if way := LandBy(text); way == ByPush || way == ByPullRequest {
		*by = way
		return nil
	}
	return fmt.Errorf("land_by is %q, and has to be %q or %q", text, ByPush, ByPullRequest)
}

// LoadRepo reads the settings in a checkout's root. With an error it returns what it could read.
func LoadRepo(root string) (Repo, error) {
	var r Repo
	err := decodeFile(filepath.Join(root, RepoFile), &r)
	return r, err
}

// ParseRepo reads the settings from a text, such as the file as it is on the base.
func ParseRepo(text string) (Repo, error) {
	var r Repo
	err := decode(RepoFile, text, &r)
	return r, err
}

// ForRepo finds a repository's settings. They are the file in its main checkout, and where that has none or there is
// no main checkout, the file as committed on the default branch. With an error it returns what it could read.
func ForRepo(ctx context.Context, checkout git.Checkout) (Repo, error) {
	main := checkout.Main()
	if checkout.Common == "" || files.Exists(filepath.Join(main, RepoFile)) {
		return LoadRepo(main)
	}
	candidates := []string{git.Tracking + "origin/HEAD"}
	if checkout.Bare || checkout.MainLost() {
		candidates = []string{"HEAD", git.Tracking + "origin/HEAD"}
	}
	for _, revision := range candidates {
		// A partial clone may lack the file, which then counts as absent.
		if text, _ := checkout.CommittedFile(ctx, revision, RepoFile); text != "" {
			return ParseRepo(text)
		}
	}
	if checkout.Bare {
		return ofBaseWorktree(ctx, checkout)
	}
	return Repo{}, nil
}

// ofBaseWorktree finds the settings of a bare repository whose base is not its default branch: in the worktree that
// has checked out the branch that its own file names as the base.
func ofBaseWorktree(ctx context.Context, checkout git.Checkout) (Repo, error) {
	for _, top := range checkout.Worktrees() {
		settings, err := LoadRepo(top)
		if settings.Base == "" {
			continue
		}
		if branch, _, _ := git.Dir(top).Head(ctx); branch == settings.Base {
			return settings, err
		}
	}
	return Repo{}, nil
}

// Target is the base and the remote that the settings name, with the remote's default branch if that is known.
func (r Repo) Target(remoteHead string) git.Target {
	return git.Target{Base: r.Base, Remote: r.Remote, RemoteHead: remoteHead}
}
