package claude

import (
	"context"
	"errors"
	"strings"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/git"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/text"
)

const (
	directTimeout = 5 * time.Second
	viewTimeout   = 15 * time.Second
)

// StartDaemon starts a daemon, which adopts the workers that live and exits when none is left.
//
// It first runs the command with which the CLI starts one itself, which takes a third of the time. That command's flag
// is undocumented and sessions are at stake, so if it brings none up, the agent view is opened unseen, which does.
func (b *Backend) StartDaemon(ctx context.Context, near *agent.Session) error {
	dir := b.folder(near)
	path, err := b.Path()
	if err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx) // quitting must not cut a rescue short
	up := func() bool { return b.NewProbe().Connect() == agent.Accepting }
	direct := proc.Command{
		Path: path,
		Args: []string{"daemon", "run", "--origin", "transient"},
		Dir:  dir,
		Env:  git.Scrub(b.Env),
	}
	if proc.Detach(direct) == nil && proc.Until(ctx, directTimeout, up) {
		return nil
	}
	console, err := b.console(dir, "agents")
	if err != nil {
		return err
	}
	defer console.child.end()
	proc.Until(ctx, viewTimeout, func() bool { return up() || console.child.exitsWithin(0) })
	if up() {
		return nil
	}
	return errors.New(
		"no daemon came up: run `claude agents` now, which starts one. " + text.Summary(
			strings.Join(console.View().Lines, " "),
		),
	)
}
