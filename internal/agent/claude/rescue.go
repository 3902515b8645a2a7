package claude

import (
	"context"
	"errors"
	"fmt"
	"runtime"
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
// The command with which the CLI starts one itself takes a third of the time of opening the agent view unseen. But its
// flag is undocumented and sessions are at stake, so each way is tried if the other brings none up.
func (b *Backend) StartDaemon(ctx context.Context, survivor *agent.Session) error {
	ctx = context.WithoutCancel(ctx) // quitting must not cut a rescue short
	first, second := b.startDirectly, b.startThroughView
	if needsOwnLauncher(runtime.GOOS, b.Env) {
		first, second = second, first
	}
	err := first(ctx, b.folder(survivor))
	if err != nil {
		err = second(ctx, b.folder(survivor))
	}
	if err != nil {
		return fmt.Errorf("no daemon came up: run `claude agents` now, which starts one. %w", err)
	}
	return nil
}

// needsOwnLauncher reports whether the CLI does more than run its daemon: on macOS it puts it into the login session,
// which has the keychain, and anywhere it may be told to wrap it.
func needsOwnLauncher(goos string, env proc.Env) bool {
	return goos == "darwin" || env.Get("CLAUDE_CODE_PROCESS_WRAPPER") != ""
}

func (b *Backend) daemonUp() bool { return b.NewProbe().Connect() == agent.Accepting }

func (b *Backend) startDirectly(ctx context.Context, dir string) error {
	path, err := b.Path()
	if err != nil {
		return err
	}
	args := []string{"daemon", "run", "--origin", "transient"}
	if err := proc.Detach(proc.Command{Path: path, Args: args, Dir: dir, Env: git.Scrub(b.Env)}); err != nil {
		return err
	}
	if !proc.Until(ctx, directTimeout, b.daemonUp) {
		return errors.New("`claude daemon run` started none")
	}
	return nil
}

func (b *Backend) startThroughView(ctx context.Context, dir string) error {
	console, err := b.console(dir, "agents")
	if err != nil {
		return err
	}
	defer console.child.End()
	proc.Until(ctx, viewTimeout, func() bool { return b.daemonUp() || console.child.ExitsWithin(0) })
	if b.daemonUp() {
		return nil
	}
	return errors.New(text.Summary(strings.Join(console.View().Lines, " ")))
}
