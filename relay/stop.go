package relay

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/claude"
	"handoff-tui/internal/config"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/proc"
	"handoff-tui/monitor"
)

const stopTimeout = 12 * time.Second

// session finds a row that has a session, for an action on it.
func session(ctx context.Context, cfg config.Config, query string) (*monitor.Row, error) {
	if cfg.ReadOnly {
		return nil, ErrReadOnly
	}
	s := monitor.Read(ctx, cfg, monitor.Options{})
	r, err := s.Find(query)
	switch {
	case err != nil:
		return nil, err
	case r.Plan != nil:
		return nil, fmt.Errorf("%s is a plan, not a session: name one of its agents", r.Name)
	case r.Session == nil:
		return nil, fmt.Errorf(
			"%s has no session in Claude Code's registry: `handoff-tui relaunch %s` starts a new one",
			r.Name,
			r.ID,
		)
	case s.Daemon.State == monitor.DaemonFrozen:
		return nil, fmt.Errorf("the daemon is frozen: %s", s.DaemonHealth().Repair)
	}
	return r, nil
}

// Stop stops the session with exactly this id, and confirms that its process has gone.
func Stop(ctx context.Context, cfg config.Config, id string) error {
	if cfg.ReadOnly {
		return ErrReadOnly
	}
	home := cfg.CLI.Home
	s := home.Session(id)
	if s == nil || !s.Live() && !s.Hosted && s.Reported.Final() {
		return nil
	}
	if err := cfg.CLI.Stop(ctx, id); err != nil {
		return err
	}
	pid := s.PID
	gone := proc.Until(ctx, stopTimeout, func() bool {
		_, lingers := proc.Inspect(pid) // a worker removes its file before it exits
		now := home.Session(id)
		return !lingers && (now == nil || !now.Live() && (!now.Hosted || now.Reported.Final()))
	})
	if gone || ctx.Err() != nil {
		return ctx.Err()
	}
	repair := "see `handoff-tui health`"
	if now := home.Session(id); now != nil && now.Live() {
		repair += fmt.Sprintf(", or end pid %d yourself", now.PID)
	}
	return fmt.Errorf("%s did not stop, though claude said that it had: %s", id, repair)
}

// StopNamed stops a session given by id, prefix or name, at once or when its turn is over, and returns its id.
func StopNamed(ctx context.Context, cfg config.Config, query string, afterTurn bool) (string, error) {
	r, err := session(ctx, cfg, query)
	if err != nil {
		return "", err
	}
	for afterTurn && ctx.Err() == nil {
		now := monitor.Row{Session: cfg.CLI.Home.Session(r.ID)}
		if afterTurn = now.Busy(); afterTurn {
			proc.Sleep(ctx, 250*time.Millisecond)
		}
	}
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	return r.ID, Stop(ctx, cfg, r.ID)
}

// retire stops a superseded session. One that is in mid-turn may be our own caller, so a process that outlives us
// waits for the end of the turn.
func retire(ctx context.Context, cfg config.Config, r *monitor.Row) error {
	if !r.Busy() {
		return Stop(ctx, cfg, r.ID)
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	return proc.Detach(proc.Command{Path: self, Args: []string{"stop", "--after-turn", r.ID}, Dir: "/", Env: cfg.Env})
}

// folder is where the CLI is run for a session: the first of its folders that still exists.
func folder(cfg config.Config, s *claude.Session) string {
	for _, dir := range []string{s.LaunchDir, s.Dir, s.WorktreePath} {
		if filestamp.Of(dir).Exists() {
			return dir
		}
	}
	return cfg.Dir
}

// Attach joins the terminal to a session until the user leaves it.
func Attach(ctx context.Context, cfg config.Config, query string, in *os.File, out io.Writer) error {
	r, err := session(ctx, cfg, query)
	if err != nil {
		return err
	}
	if err := wakeable(r); err != nil {
		return err
	}
	return cfg.CLI.Attach(ctx, r.ID, folder(cfg, r.Session), in, out)
}

// wakeable refuses to bring a process back where it would have no folder, or would share one with its heir.
func wakeable(r *monitor.Row) error {
	switch {
	case r.Live():
		return nil
	case r.SupersededBy != "":
		return fmt.Errorf(
			"%s was superseded by %s, which has its worktree now: use that one, or read `handoff-tui logs %s`",
			r.ID,
			r.SupersededBy,
			r.ID,
		)
	case !filestamp.Of(r.Workspace.Dir).Exists():
		return fmt.Errorf(
			"%s, where it worked, is gone: read `handoff-tui logs %s`, or relaunch it",
			ansi.Line(r.Workspace.Dir),
			r.ID,
		)
	}
	return nil
}
