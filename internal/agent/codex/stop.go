package codex

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/files"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/refusal"
)

const stopTimeout = 12 * time.Second

// Stop interrupts a thread's turn and ends its commands, which an interrupt leaves running, and does the same to its
// subagents. It starts no daemon.
func (b *Backend) Stop(ctx context.Context, id string) error {
	if !validID(id) {
		return fmt.Errorf("%q is not the id of a thread", id)
	}
	loaded := false
	c, err := b.connect(ctx)
	if err == nil {
		defer c.close()
		if loaded, err = c.halt(ctx, id); err == nil {
			err = c.haltSubagents(ctx, id)
		}
	}
	if err != nil && !errors.Is(err, errNoDaemon) {
		return err
	}
	stored := b.noteOf(id)
	turn, _ := readLastTurn(stored.Rollout)
	if turn.ending == unfinished && !loaded && b.home.hasWriter(id) {
		return errOutside
	}
	if stored.Dir != "" {
		if err := b.endCommands(ctx, id, files.Resolve(stored.Dir)); err != nil {
			return err
		}
	}
	goesOn := turn.ending == unfinished || turn.ending == limited || len(turn.questions) > 0
	denied := turn.id != "" && turn.id == stored.DeniedTurn
	if !goesOn && !denied {
		return nil
	}
	return b.amend(id, func(n *note) { n.StoppedTurn = turn.id })
}

// halt returns once a thread has neither a turn nor a command.
func (c *conn) halt(ctx context.Context, id string) (loaded bool, err error) {
	halted := proc.Until(ctx, stopTimeout, func() bool {
		var t thread
		if t, err = c.readThread(id); err != nil || t.Status.Type == notLoaded {
			return true
		}
		loaded = true
		busy := !t.Status.resting()
		if busy {
			err = c.interrupt(id)
		} else if busy, err = c.hasCommands(id); busy {
			err = c.call("thread/backgroundTerminals/clean", object{"threadId": id}, nil)
		}
		return !busy || (err != nil && !isRefused(err)) // a turn that has just ended refuses an interrupt
	})
	switch {
	case !halted && ctx.Err() == nil:
		return loaded, refusal.New(id+" did not stop", "attach to it, or run `codex app-server daemon restart`")
	case isRefused(err) && !loaded: // the daemon does not know the thread
		return false, nil
	}
	return loaded, errors.Join(err, ctx.Err())
}

func (c *conn) interrupt(id string) error {
	var turns struct{ Data []struct{ ID string } }
	if err := c.call("thread/turns/list", object{"threadId": id, "limit": 1}, &turns); err != nil || len(turns.Data) == 0 {
		return err
	}
	return c.call("turn/interrupt", object{"threadId": id, "turnId": turns.Data[0].ID}, nil)
}

// Remove archives a thread. Without a daemon it only stops listing it.
func (b *Backend) Remove(ctx context.Context, id string) error {
	if !validID(id) {
		return fmt.Errorf("%q is not the id of a thread", id)
	}
	c, err := b.connect(ctx)
	if errors.Is(err, errNoDaemon) {
		return b.amend(id, func(n *note) { n.Removed = true })
	} else if err != nil {
		return err
	}
	defer c.close()
	err = c.call("thread/archive", object{"threadId": id}, nil)
	if _, listed := b.home.describe(id); err != nil && (listed || !isRefused(err)) {
		return err
	}
	return os.RemoveAll(b.notes.path(id))
}

// EndCommands ends those that no daemon knows: one that runs outside the sandbox outlives a crash.
func (b *Backend) EndCommands(ctx context.Context, s *agent.Session, dir string) error {
	return b.endCommands(ctx, s.ID, dir)
}

func (b *Backend) endCommands(ctx context.Context, id, dir string) error {
	return proc.EndStartedWith(ctx, dir, threadVariable+"="+id, b.NewProbe().Process().PID)
}
