package supervise

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"handoff-tui/internal/config"
	"handoff-tui/internal/ledger"
	"handoff-tui/monitor"
)

const clockEvery = time.Second

// Source is the monitor that a supervisor listens to.
type Source interface {
	Subscribe() <-chan *monitor.Snapshot
	Refresh()
}

// Output is where a supervisor speaks.
type Output struct {
	Terminal io.Writer   // for the bell and notifications; may be nil
	Error    func(error) // is told of an alert command that fails
}

// duty looks at the latest snapshot, and does whatever is due.
type duty func(ctx context.Context, s *monitor.Snapshot, now time.Time)

// Run supervises until the source ends.
func Run(ctx context.Context, cfg config.Config, source Source, out Output) {
	var duties []duty
	if !cfg.ReadOnly {
		actions := newExecutor(cfg, source.Refresh)
		defer actions.group.Wait()
		duties = append(duties, func(ctx context.Context, s *monitor.Snapshot, _ time.Time) { actions.check(ctx, cfg, s) })
	}
	if !cfg.ReadOnly {
		duties = append(duties, (&ignoreFollower{}).check)
	}
	if len(cfg.AlertCommand) > 0 {
		command := &alertCommand{cfg: cfg, report: out.Error}
		defer command.release()
		duties = append(duties, command.check)
	}
	if cfg.Notify && out.Terminal != nil {
		duties = append(duties, (&notifier{terminal: out.Terminal, inTmux: cfg.Env.Get("TMUX") != ""}).check)
	}
	var group sync.WaitGroup
	for _, d := range duties {
		group.Go(func() { d.serve(ctx, source.Subscribe()) })
	}
	group.Wait()
}

func (d duty) serve(ctx context.Context, snapshots <-chan *monitor.Snapshot) {
	clock := time.NewTicker(clockEvery)
	defer clock.Stop()
	for s, open := <-snapshots; open; {
		d(ctx, s, time.Now())
		select {
		case s, open = <-snapshots:
		case <-clock.C:
		}
	}
}

// tryLock takes a duty's lock, and reports whether the duty is ours. Where no lock can be made it is, since doing it
// twice is better than leaving it undone.
func tryLock(cfg config.Config, name string) (unlock func(), ours bool) {
	unlock, err := ledger.Ledger(cfg.StateDir).TryLock(name + " " + cfg.Agents[0].Info().Home)
	if err != nil {
		return func() {}, !errors.Is(err, ledger.ErrLocked)
	}
	return unlock, true
}
