package role

import (
	"context"
	"fmt"
	"syscall"
	"time"

	"handoff-tui/internal/proc"
)

// stopTimeout leaves a supervisor the time to finish a short action.
const stopTimeout = 15 * time.Second

// Stop ends a holder that was just read, and waits until it has gone. A pid that is not that process gets no signal.
func (h Holder) Stop(ctx context.Context) error {
	gone := func() bool {
		_, alive := proc.Alive(h.PID, h.Start)
		return !alive
	}
	if h.PID <= 1 || h.Start == "" || gone() {
		return fmt.Errorf("the supervisor, pid %d, cannot be seen from here: stop it where it was started", h.PID)
	}
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		if err := syscall.Kill(h.PID, signal); err != nil && !gone() {
			return fmt.Errorf("the supervisor, pid %d, cannot be stopped: %w", h.PID, err)
		}
		if h.Suspended {
			_ = syscall.Kill(h.PID, syscall.SIGCONT)
		}
		if proc.Until(ctx, stopTimeout, gone) || ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return fmt.Errorf("the supervisor, pid %d, does not exit: see what `ps` says of it", h.PID)
}
