package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"handoff-tui/internal/files"
	"handoff-tui/internal/proc"
)

// The files, in a linked worktree's git folder, that give it ignore rules of its own.
const (
	ownConfig     = "handoff-tui.config"
	unmovedConfig = "handoff-tui.unmoved.config"
	ownExclude    = "handoff-tui.exclude"
)

// A worktree's rules start with the path of the user's global ones and a copy of them, and go on with its own.
const (
	globalRulesHeading = "# A copy of %q\n"
	ownRulesHeading    = "\n# The rules of this worktree alone\n"
)

// ownCondition starts the condition under which the repository's config includes a worktree's ownConfig.
const ownCondition = "gitdir:**/worktrees/"

var configEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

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
	_, own := c.readIgnores()
	if err := c.writeIgnores(ctx, own+strings.Join(patterns, "\n")+"\n"); err != nil {
		return err
	}
	name := filepath.Base(c.GitDir)
	key := "includeIf." + ownCondition + globEscaper.Replace(name) + ".path"
	included := filepath.Join("worktrees", name, ownConfig)
	return Dir(c.Top).DoWhenFree(ctx, ConfigLocked, "config", "--local", key, included)
}

// RefreshIgnores brings the user's global rules up to date in a worktree that has rules of its own.
func (c Checkout) RefreshIgnores(ctx context.Context) error {
	if _, own := c.readIgnores(); own != "" {
		return c.writeIgnores(ctx, own)
	}
	return nil
}

// FollowGlobalIgnores is RefreshIgnores without a process. It takes the global rules to be in the same file as before.
func (c Checkout) FollowGlobalIgnores() error {
	copied, own := c.readIgnores()
	if own == "" {
		return nil
	}
	var global string
	if _, err := fmt.Sscanf(copied, globalRulesHeading, &global); err != nil {
		return err
	}
	if now := copyOfRules(global); now != copied {
		return c.writeOwnFile(ownExclude, now+ownRulesHeading+own)
	}
	return nil
}

func (c Checkout) readIgnores() (copied, own string) {
	text, _ := files.Read(filepath.Join(c.GitDir, ownExclude))
	copied, own, _ = strings.Cut(string(text), ownRulesHeading)
	return copied, own
}

// copyOfRules drops a byte order mark, which git passes over only at the start of a file.
func copyOfRules(path string) string {
	rules, _ := files.Read(path)
	return fmt.Sprintf(globalRulesHeading, path) + strings.TrimPrefix(string(rules), "\ufeff")
}

// writeIgnores starts with a copy of the user's global rules, since git reads only one core.excludesFile.
//
// Git takes a relative path from the worktree's root, which holds when the repository moves with its worktrees. The
// absolute path holds when the worktree moves alone, so it overrides the other for as long as the git folder stays put.
func (c Checkout) writeIgnores(ctx context.Context, own string) error {
	const setting = "[core]\n\texcludesFile = \"%s\"\n"
	const include = "[includeIf \"gitdir:%s\"]\n\tpath = " + unmovedConfig + "\n"
	rules := filepath.Join(c.GitDir, ownExclude)
	relative, err := filepath.Rel(c.Top, rules)
	if err != nil {
		return err
	}
	quote := configEscaper.Replace
	return errors.Join(
		c.writeOwnFile(ownExclude, copyOfRules(Dir(c.Top).globalExcludesFile(ctx))+ownRulesHeading+own),
		c.writeOwnFile(unmovedConfig, fmt.Sprintf(setting, quote(rules))),
		c.writeOwnFile(ownConfig, fmt.Sprintf(setting+include, quote(relative), quote(globEscaper.Replace(c.GitDir)))),
	)
}

func (c Checkout) writeOwnFile(name, text string) error {
	return renameio.WriteFile(filepath.Join(c.GitDir, name), []byte(text), 0o666, renameio.WithTempDir(c.GitDir))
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

// globalExcludesFile is the core.excludesFile that would apply without ours.
func (d Dir) globalExcludesFile(ctx context.Context) string {
	all, _ := d.Read(ctx, "config", "--type=path", "-z", "--get-all", "core.excludesFile")
	path := ""
	for _, value := range Fields(all) {
		if filepath.Base(value) != ownExclude {
			path = value
		}
	}
	switch {
	case filepath.IsAbs(path):
		return path
	case path != "":
		return filepath.Join(string(d), path)
	}
	return filepath.Join(userConfigDir(), "ignore")
}

// userConfigDir holds the user's own rules, unless their settings name other files.
func userConfigDir() string {
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(os.Getenv("HOME"), ".config")), "git")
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
