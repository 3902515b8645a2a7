package relay

import (
	"context"
	"os"
	"time"

	"handoff-tui/internal/config"
	"handoff-tui/internal/proc"
	"handoff-tui/monitor"
)

// Stop stops a row's session, if it has one, and confirms that its process has gone.
func Stop(ctx context.Context, cfg config.Config, r *monitor.Row) error {
	if cfg.ReadOnly {
		return ErrReadOnly
	}
	if r.Session == nil {
		return nil
	}
	return r.Session.Backend.Stop(ctx, r.ID)
}

// StopNamed stops a session given by id, prefix or name, at once or when its turn is over, and returns its id.
func StopNamed(ctx context.Context, cfg config.Config, query string, afterTurn bool) (string, error) {
	r, err := rowFor(ctx, cfg, query, monitor.Stop)
	if err != nil {
		return "", err
	}
	for now := r; afterTurn && now != nil && now.Busy(); now = monitor.Read(ctx, cfg, monitor.Again(r.ID)).Row(r.ID) {
		if !proc.Sleep(ctx, 250*time.Millisecond) {
			return "", ctx.Err()
		}
	}
	return r.ID, Stop(ctx, cfg, r)
}

// retire stops a superseded session. One that is in mid-turn may be our own caller, so a process that outlives us
// waits for the end of the turn.
func retire(ctx context.Context, cfg config.Config, r *monitor.Row) error {
	if !r.Busy() {
		return Stop(ctx, cfg, r)
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	return proc.Detach(proc.Command{Path: self, Args: []string{"stop", "--after-turn", r.ID}, Dir: "/", Env: cfg.Env})
}
