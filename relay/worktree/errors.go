package worktree

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/secret"
)

// hookError is a checkout that was complete but for its post-checkout hook.
type hookError struct{ error }

func (e hookError) Unwrap() error { return e.error }

// explain words the failure to make a worktree, with its repair.
func (w Worktree) explain(err error) error {
	if errors.Is(err, context.Canceled) {
		return err
	}
	output := err.Error()
	if failure, ok := errors.AsType[*proc.Error](err); ok && failure.Stderr != "" {
		output = failure.Stderr
	}
	if _, ok := errors.AsType[hookError](err); ok {
		return fmt.Errorf("the post-checkout hook failed in the new worktree: repair it, and try again\n%s",
			indentEnd(output))
	}
	return fmt.Errorf("the worktree %s could not be made: %s\n%s", ansi.Line(w.Dir), repairFor(output), indentEnd(output))
}

func repairFor(output string) string {
	const mayBeFull = "free some disk space if the disk is full" // git does not always say why a write failed
	for _, known := range []struct{ sign, repair string }{
		{"no space left", "free some disk space"},
		{"quota exceeded", "free some disk space"},
		{"out of diskspace", "free some disk space"},
		{"permission denied", "make the path below readable and writable"},
		{"read-only file system", "make the path below writable"},
		{"unable to write", mayBeFull},
		{"failed to write", mayBeFull},
		{"couldn't write", mayBeFull},
		{"not a directory", "move away the file that stands where a folder has to be"},
		{"could not lock config", "remove config.lock from the git folder if no git is running"},
		{".lock'", "remove the lock file below if no git is running"},
		{"file exists", "move away the file or the broken link that stands where a folder has to be"},
		{"already registered", "run `git worktree prune`"},
		{"already checked out", "switch that worktree to another branch"},
		{"already used by worktree", "switch that worktree to another branch"},
		{"already exists", "choose another name"},
		{"filter", "install or repair the filter that git names, such as Git LFS"},
		{"hook", "repair the hook"},
	} {
		if strings.Contains(strings.ToLower(output), known.sign) {
			return known.repair + ", and try again"
		}
	}
	return "repair what is reported below, and try again"
}

// indentEnd indents the last lines of a program's output, safe to show and to store.
func indentEnd(output string) string {
	const keptLines = 30
	lines := strings.Split(strings.TrimSpace(secret.Mask(ansi.Sanitize(output))), "\n")
	return "  " + strings.Join(lines[max(len(lines)-keptLines, 0):], "\n  ")
}
