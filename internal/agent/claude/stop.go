package claude

import (
	"context"
	"fmt"
	"time"

	"handoff-tui/internal/proc"
	"handoff-tui/internal/refusal"
)

const stopTimeout = 12 * time.Second

// Stop stops a session, and confirms that its process has gone: the CLI says that it has either way.
func (b *Backend) Stop(ctx context.Context, id string) error {
	s, err := b.session(ctx, id)
	if err != nil {
		return err
	}
	pid := 0
	if s != nil {
		pid = s.PID
	} else if pid = b.Home.workerOf(id); pid == 0 {
		return nil
	}
	if s != nil && !s.Live() && !s.Hosted && s.Reported.Final() {
		return nil
	}
	if s != nil && !s.Live() && !b.NewProbe().Process().Alive {
		// Without a daemon the CLI refuses while the pty host lives, which outlasts its worker by some seconds.
		proc.Until(ctx, stopTimeout, func() bool {
			now := b.Home.Session(id)
			return now == nil || !now.Hosted || b.NewProbe().Process().Alive
		})
	}
	if _, err := b.run(ctx, changeTimeout, "", "stop", id); err != nil {
		return err
	}
	gone := proc.Until(ctx, stopTimeout, func() bool {
		if _, lingers := proc.Inspect(pid); lingers { // a worker removes its file before it exits
			return false
		}
		now, err := b.session(ctx, id)
		if now == nil {
			return err == nil
		}
		pid = now.PID
		return !now.Live() && (!now.Hosted || now.Reported.Final())
	})
	if gone || ctx.Err() != nil {
		return ctx.Err()
	}
	repair := "see `handoff-tui health`"
	if pid != 0 {
		repair += fmt.Sprintf(", or end pid %d yourself", pid)
	}
	return refusal.New(id+" did not stop, though claude said that it had", repair)
}

// workerOf is the pid of a job's live worker, or 0. It needs no file of the job's own.
func (h Home) workerOf(id string) int {
	r := Registry{Home: h}
	live, _ := r.liveWorkers()
	processes, _ := r.processes(live)
	return processes[id].PID
}

// Remove deletes a job, and with it the worktree and the branch that the CLI made for it.
func (b *Backend) Remove(ctx context.Context, id string) error {
	_, err := b.run(ctx, changeTimeout, "", "rm", id)
	return err
}
