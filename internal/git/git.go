package git

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"handoff-tui/internal/proc"
)

// readTimeout bounds a call that only reads. Calls that change something run as long as their context.
const readTimeout = 15 * time.Second

// Dir is a folder in which git runs.
type Dir string

// Scrub removes the variables that would send git to another repository than the one it runs in.
func Scrub(env proc.Env) proc.Env {
	return env.Without("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",
		"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_NAMESPACE", "GIT_PREFIX")
}

// Call is a git command that needs more than arguments.
type Call struct {
	Args    []string
	Env     []string
	Stdin   io.Reader
	Output  io.Writer // as in proc.Command
	Timeout time.Duration
	Limit   int  // of its output, as in proc.Command
	Remote  bool // it is meant to reach a remote, also under an Offline context
}

type offlineKey struct{}

// Offline gives a context under which git does not fetch the objects that a partial clone lacks.
func Offline(ctx context.Context) context.Context { return context.WithValue(ctx, offlineKey{}, true) }

func isOffline(ctx context.Context) bool { return ctx.Value(offlineKey{}) != nil }

// Run makes a call and returns its stdout without the final newline, also when it fails.
func (d Dir) Run(ctx context.Context, c Call) (string, error) {
	env := Scrub(os.Environ()).With("GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=",
		"SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never", "GIT_EDITOR=true", "LC_ALL=C")
	if c.Stdin != nil && c.Output == nil {
		env = env.With("GIT_FLUSH=0") // or it would wake us for each commit that it prints
	}
	if isOffline(ctx) && !c.Remote {
		// The first variable came with git 2.39.4. Before that, only the second stops the fetch.
		env = env.With("GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
	}
	out, err := proc.Run(ctx, proc.Command{
		Path:    "git",
		Args:    append([]string{"-C", string(d)}, c.Args...),
		Env:     env.With(c.Env...),
		Stdin:   c.Stdin,
		Output:  c.Output,
		Timeout: c.Timeout,
		Limit:   c.Limit,

		LogOperands: true,
	})
	return strings.TrimSuffix(string(out), "\n"), err
}

// Ask is Read for a command that takes lines on its stdin.
func (d Dir) Ask(ctx context.Context, lines []string, args ...string) (string, error) {
	stdin := strings.NewReader(strings.Join(lines, "\n") + "\n")
	return d.Run(ctx, Call{Args: args, Stdin: stdin, Timeout: readTimeout})
}

// Read runs a command that changes nothing, under a deadline.
func (d Dir) Read(ctx context.Context, args ...string) (string, error) {
	return d.Run(ctx, Call{Args: args, Timeout: readTimeout})
}

// Do runs a command that changes something. Its error holds stdout too, where a hook may have given its reasons.
func (d Dir) Do(ctx context.Context, args ...string) error {
	out, err := d.Run(ctx, Call{Args: args})
	if failure, ok := errors.AsType[*proc.Error](err); ok {
		failure.Stderr = strings.TrimSpace(out + "\n" + failure.Stderr)
	}
	return err
}

// Feed runs a command that takes paths on its stdin, with NUL between them. Without paths it runs nothing.
func (d Dir) Feed(ctx context.Context, paths []string, args ...string) error {
	if len(paths) == 0 {
		return nil
	}
	_, err := d.Run(ctx, Call{Args: args, Stdin: strings.NewReader(strings.Join(paths, "\x00"))})
	return err
}

// Commit resolves a revision to a commit id, or to "" when there is none.
func (d Dir) Commit(ctx context.Context, revision string) (string, error) {
	id, err := d.Read(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", revision+"^{commit}")
	return id, unlessNo(err)
}

// IsAncestor reports whether commit a is b or lies in b's history.
func (d Dir) IsAncestor(ctx context.Context, a, b string) (bool, error) {
	_, err := d.Read(ctx, "merge-base", "--is-ancestor", a, b)
	return err == nil, unlessNo(err)
}

// Count is the number of commits in tip's history and in none of the others'. One that is empty or missing holds none.
func (d Dir) Count(ctx context.Context, tip string, others ...string) (int, error) {
	others = slices.DeleteFunc(slices.Clone(others), func(id string) bool { return id == "" })
	args := slices.Concat([]string{"rev-list", "--count", "--ignore-missing", tip, "--not"}, others, []string{"--"})
	out, err := d.Read(ctx, args...)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(out)
}

// Holds reports whether a commit exists and lies in the history of one of the tips.
func (d Dir) Holds(ctx context.Context, commit string, tips ...string) (bool, error) {
	if commit != "" && slices.Contains(tips, commit) {
		return true, nil
	}
	if found, err := d.Commit(ctx, commit); err != nil || found == "" {
		return false, err
	}
	lacking, err := d.Count(ctx, commit, tips...)
	return err == nil && lacking == 0, err
}

// File is the text of a file in a commit, or "" if the commit has none of that name.
func (d Dir) File(ctx context.Context, commit, path string) (string, error) {
	out, err := d.Ask(ctx, []string{commit + ":" + path}, "cat-file", "--batch")
	_, text, _ := strings.Cut(out, "\n")
	return text, err
}

// unlessNo drops the error of exit code 1, with which git's questions answer no.
func unlessNo(err error) error {
	if proc.ExitCode(err) == 1 {
		return nil
	}
	return err
}

// Fields splits the output of a command run with -z.
func Fields(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

// Short abbreviates a commit id for people.
func Short(id string) string { return id[:min(len(id), 7)] }
