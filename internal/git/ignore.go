package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"handoff-tui/internal/proc"
)

// The files, in a linked worktree's git folder, that give it ignore rules of its own.
const (
	ownConfig  = "handoff-tui.config"
	ownExclude = "handoff-tui.exclude"
)

var globEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?", "\r", "?")

// Pattern is the ignore rule for exactly one path, given from the root.
func Pattern(path string) string { return "/" + globEscaper.Replace(path) }

// NotIgnored picks the paths that `git add` would take, whether or not they exist yet.
func (d Dir) NotIgnored(ctx context.Context, paths []string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	// With ./ in front, no name is taken for a pathspec's magic.
	input := strings.NewReader("./" + strings.Join(paths, "\x00./") + "\x00")
	out, err := d.Run(ctx, Call{Args: []string{"check-ignore", "-z", "--stdin"}, Stdin: input})
	ignored := map[string]bool{}
	for _, path := range Fields(out) {
		ignored[strings.TrimPrefix(path, "./")] = true
	}
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return ignored[path] }), unlessNo(err)
}

// IgnoreHere has git ignore paths in this working tree and in no other. A rule in a .gitignore still overrides it.
//
// Linked worktrees share info/exclude, so the rules go into a core.excludesFile that the repository's config includes
// for this worktree alone. Unlike extensions.worktreeConfig, that changes nothing for any other.
func (c Checkout) IgnoreHere(ctx context.Context, paths []string) error {
	patterns := make([]string, len(paths))
	for i, path := range paths {
		patterns[i] = Pattern(path)
	}
	if !c.Linked() {
		return c.Exclude(patterns...)
	}
	dir, rules := Dir(c.Top), filepath.Join(c.GitDir, ownExclude)
	earlier, _ := os.ReadFile(dir.excludesFile(ctx)) // ours replaces the user's, so it starts with their rules
	text := string(earlier) + "\n" + strings.Join(patterns, "\n") + "\n"
	if err := renameio.WriteFile(rules, []byte(text), 0o666, renameio.WithTempDir(c.GitDir)); err != nil {
		return err
	}
	config := filepath.Join(c.GitDir, ownConfig)
	if err := dir.Do(ctx, "config", "--file", config, "core.excludesFile", rules); err != nil {
		return err
	}
	c.ForgetIgnores(ctx)
	name := filepath.Base(c.GitDir)
	key := "includeIf.gitdir:**/worktrees/" + globEscaper.Replace(name) + ".path"
	return dir.DoWhenFree(ctx, ConfigLocked, "config", "--local", key, filepath.Join("worktrees", name, ownConfig))
}

// ForgetIgnores removes from the repository's config what IgnoreHere wrote for worktrees that have gone. An entry that
// stays does no harm, since git passes over a missing include.
func (c Checkout) ForgetIgnores(ctx context.Context) {
	dir, file := Dir(c.Common), filepath.Join(c.Common, "config")
	out, _ := dir.Read(ctx, "config", "--file", file, "-z", "--get-regexp", `^includeif\.`, "/"+ownConfig+"$")
	for _, entry := range Fields(out) {
		key, included, _ := strings.Cut(entry, "\n")
		if !exists(c.Common, included) {
			_ = dir.DoWhenFree(ctx, ConfigLocked, "config", "--file", file, "--unset", key)
		}
	}
}

func (d Dir) excludesFile(ctx context.Context) string {
	path, _ := d.Read(ctx, "config", "--type=path", "core.excludesFile")
	switch {
	case filepath.IsAbs(path):
		return path
	case path != "":
		return filepath.Join(string(d), path)
	case os.Getenv("XDG_CONFIG_HOME") != "":
		return filepath.Join(os.Getenv("XDG_CONFIG_HOME"), "git", "ignore")
	}
	return filepath.Join(os.Getenv("HOME"), ".config", "git", "ignore")
}

// Contention is what git says when another git is in its way for a moment.
type Contention string

// The kinds of contention.
const (
	ConfigLocked     Contention = "could not lock config file"
	WorktreeHalfMade Contention = "/commondir: "
)

// DoWhenFree is Do, tried again for a few seconds while another git is in its way.
func (d Dir) DoWhenFree(ctx context.Context, busy Contention, args ...string) error {
	const patience = 5 * time.Second
	var err error
	proc.Until(ctx, patience, func() bool {
		err = d.Do(ctx, args...)
		return err == nil || !strings.Contains(err.Error(), string(busy))
	})
	return err
}
