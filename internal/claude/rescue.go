package claude

import (
	"context"
	"errors"
	"strings"
	"time"

	"handoff-tui/internal/git"
	"handoff-tui/internal/proc"
)

const (
	directTimeout = 5 * time.Second
	viewTimeout   = 15 * time.Second
)

// StartDaemon starts a daemon, which adopts the workers that live and exits when none is left.
//
// It first runs the command with which the CLI starts one itself, which takes a third of the time. That command's flag
// is undocumented and sessions are at stake, so if it brings none up, the agent view is opened unseen, which does.
func (c CLI) StartDaemon(ctx context.Context, dir string) error {
	path, err := c.Path()
	if err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx) // quitting must not cut a rescue short
	up := func() bool { return c.Home.Connect() == Accepting }
	direct := proc.Command{
		Path: path,
		Args: []string{"daemon", "run", "--origin", "transient"},
		Dir:  dir,
		Env:  git.Scrub(c.Env),
	}
	if proc.Detach(direct) == nil && proc.Until(ctx, directTimeout, up) {
		return nil
	}
	console, err := c.console(dir, "agents")
	if err != nil {
		return err
	}
	defer console.child.end()
	if proc.Until(ctx, viewTimeout, func() bool { return up() || console.child.exitsWithin(0) }); up() {
		return nil
	}
	return errors.New(
		"no daemon came up: run `claude agents` now, which starts one. " + summary(strings.Join(console.View().Lines, " ")),
	)
}
