package supervise

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/config"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/role"
	"handoff-tui/monitor"
	"handoff-tui/relay"
)

const (
	// idleFor is how long nothing must need a supervisor before it exits. A session can seem finished between two turns.
	idleFor   = 3 * time.Second
	shedAfter = time.Second
)

// Ending is why a supervisor in the background has stopped, in words for the user.
type Ending string

const (
	idle        Ending = "nothing is busy, waiting or paused"
	replaced    Ending = "another process supervises"
	folderGone  Ending = "its state folder or the agent's config folder has gone"
	switchedOff Ending = "the settings now say background = false"
	interrupted Ending = "it was told to stop"

	// These start the monitor anew.
	newSettings Ending = "the settings have changed"
	neededAgain Ending = "a session has just become busy"
)

// background is a supervisor with a process of its own.
type background struct {
	*supervisor
	program role.Program // the last binary that was found at our path
	needed  time.Time
	rows    int
	shedAt  time.Time // when to give back memory; zero once that is done
}

// Serve supervises until nothing needs it, or another process takes the role.
func Serve(ctx context.Context, cfg config.Config, report func(error)) (Ending, error) {
	if cfg.ReadOnly {
		return "", relay.ErrReadOnly
	}
	b := &background{supervisor: newSupervisor(ctx, cfg, role.Background, report)}
	defer b.finish()
	b.program = b.role.Program
	for {
		if ours, err := b.role.Take(ctx); err != nil {
			return "", fmt.Errorf("the supervisor cannot start: %w", err)
		} else if !ours {
			return replaced, nil
		}
		ending := b.watch(ctx)
		slog.Debug("supervisor", "ending", ending)
		if ending == idle {
			// A command that has just launched a session may have seen us in the role, and so started no other.
			b.role.Release()
			if monitor.Read(ctx, b.cfg, planBranches(false)).NeedsSupervisor() {
				ending = neededAgain
			}
		}
		if ending == folderGone {
			b.endWork()
		}
		if ending != newSettings && ending != neededAgain {
			return ending, nil
		}
	}
}

// watch runs one monitor. It leaves out the branch of a session at work, which no verdict depends on.
func (b *background) watch(ctx context.Context) Ending {
	ctx, cancel := context.WithCancel(ctx)
	options := monitor.Everything()
	options.Branches = func(r *monitor.Row) bool { return !r.Busy() || r.PlanID != "" }
	m := monitor.Watch(ctx, b.cfg, options)
	defer m.Wait()
	defer cancel()
	b.actions.refresh = m.Refresh
	b.needed, b.shedAt = time.Now(), time.Now().Add(shedAfter)
	ending := interrupted
	eachSnapshotOrTick(m.Subscribe(), func(s *monitor.Snapshot) bool {
		why := b.look(s)
		if why != "" {
			ending = why
		}
		return why == ""
	})
	return ending
}

// look makes one round, and gives a reason to stop or "".
func (b *background) look(s *monitor.Snapshot) Ending {
	switch {
	case !slices.ContainsFunc(b.cfg.Agents, hasHome):
		return folderGone
	case b.role.Holds():
	case filestamp.Of(string(role.In(b.cfg.SupervisorDir()))).Exists():
		return replaced
	default:
		return folderGone
	}
	if wasAllowed := b.cfg.Background; b.followSettings() {
		if wasAllowed && !b.cfg.Background {
			return switchedOff
		}
		return newSettings
	}
	b.followProgram()
	unread := slices.ContainsFunc(s.Rows, func(r *monitor.Row) bool { return r.Pending })
	acting := b.round(s, true)
	if acting || unread || s.NeedsSupervisor() {
		b.needed = time.Now()
	}
	b.shedWhenQuiet(acting || unread || len(s.Rows) != b.rows)
	b.rows = len(s.Rows)
	if time.Since(b.needed) > idleFor {
		return idle
	}
	return ""
}

// shedWhenQuiet gives back the memory that starting, an action or a new row took, since most of our life is waiting.
func (b *background) shedWhenQuiet(busy bool) {
	switch {
	case busy:
		b.shedAt = time.Now().Add(shedAfter)
	case !b.shedAt.IsZero() && time.Now().After(b.shedAt):
		b.shedAt = time.Time{}
		proc.ShedMemory()
	}
}

func hasHome(b agent.Backend) bool { return filestamp.Of(b.Info().Home).Exists() }

// followProgram starts the binary that has replaced ours, which takes the role if it works.
func (b *background) followProgram() {
	now := role.ProgramAt(b.program.Path, b.program.Version)
	if !now.Supersedes(b.program) {
		return
	}
	// One that is still being written cannot be started, and is tried again.
	if err := detach(b.cfg, now.Path); err == nil {
		b.program = now
	}
}
