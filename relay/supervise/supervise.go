package supervise

import (
	"context"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"handoff-tui/internal/agent/backends"
	"handoff-tui/internal/config"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/role"
	"handoff-tui/monitor"
)

const (
	clockEvery = 1600 * time.Millisecond // just over half the time between the snapshots of busy sessions
	// finishWithin is how long an action may go on once its process has been told to end. A later supervisor takes up
	// one that needs longer.
	finishWithin = 5 * time.Second
)

// Source is the monitor that a supervisor listens to.
type Source interface {
	Subscribe() <-chan *monitor.Snapshot
	Refresh()
	Configure(config.Settings)
}

// Output is where a supervisor speaks.
type Output struct {
	Terminal io.Writer           // for the bell and notifications; may be nil
	Error    func(error)         // is told of an alert command that fails, and of a mistake in the settings
	Settings func(config.Config) // is told of new settings; may be nil
}

// supervisor is this process's part in supervising. It does nothing while another holds the role.
type supervisor struct {
	cfg     config.Config
	role    *role.Candidate
	actions *executor
	changes *recorder
	ignores ignoreFollower
	crashes crashFollower
	report  func(error)

	work     context.Context // of actions and alerts, which outlasts that of the process by finishWithin
	endWork  context.CancelFunc
	alerts   sync.WaitGroup
	alerting atomic.Bool
}

func newSupervisor(ctx context.Context, cfg config.Config, kind role.Kind, report func(error)) *supervisor {
	v := &supervisor{
		cfg:     cfg,
		actions: newExecutor(cfg),
		changes: newRecorder(cfg),
		crashes: crashFollower{},
		report:  report,
	}
	v.role = role.NewCandidate(role.In(cfg.SupervisorDir()), ledger.Ledger(cfg.StateDir), kind, ownProgram(cfg))
	v.work, v.endWork = context.WithCancel(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() { time.AfterFunc(finishWithin, v.endWork) })
	return v
}

// round does whatever is due, and reports whether anything is under way or still to be tried.
func (v *supervisor) round(s *monitor.Snapshot, alert bool) (pending bool) {
	if !v.actions.actsOn(daemonSubject) { // a rescue of our own is noted only once its daemon runs
		v.crashes.check(v.cfg, s)
	}
	pending = v.actions.check(v.work, v.cfg, s)
	v.changes.record(v.work, v.cfg, s, alert)
	v.ignores.check(s, time.Now())
	if v.changes.waiting() && v.alerting.CompareAndSwap(false, true) {
		cfg := v.cfg
		v.alerts.Go(func() {
			defer v.alerting.Store(false)
			v.raiseAlerts(cfg)
		})
	}
	return pending || v.alerting.Load()
}

// followSettings reports whether it has taken new settings. It keeps those that it has while the file holds a mistake.
func (v *supervisor) followSettings() bool {
	stamp := filestamp.Of(v.cfg.File)
	if stamp == v.cfg.Stamp {
		return false
	}
	v.cfg.Stamp = stamp
	cfg, err := backends.Load(v.cfg.Env, v.cfg.Dir)
	if err != nil {
		v.report(err)
		return false
	}
	cfg.Version = v.cfg.Version
	v.cfg = cfg
	return true
}

// finish waits for the actions and alerts that are under way.
func (v *supervisor) finish() {
	v.actions.group.Wait()
	v.alerts.Wait()
	v.endWork()
	v.role.Release()
}

// Run supervises from a dashboard or a command until the context and the source have ended, whenever no process with a
// better claim does. Then it leaves a supervisor in the background, if one is needed. With --read-only it only rings.
func Run(ctx context.Context, cfg config.Config, kind role.Kind, source Source, out Output) error {
	var notify atomic.Bool
	notify.Store(cfg.Notify)
	if out.Terminal != nil {
		var ringing sync.WaitGroup
		defer ringing.Wait()
		ringing.Go(func() { ring(source.Subscribe(), &notify, out.Terminal, cfg.Env.Get("TMUX") != "") })
	}
	if cfg.ReadOnly {
		return nil
	}
	v := newSupervisor(ctx, cfg, kind, out.Error)
	defer v.finish()
	v.actions.refresh = source.Refresh
	// The user sees what happened before the dashboard opened, and needs no alert for it.
	alert := role.In(cfg.SupervisorDir()).Holder().Active()
	eachSnapshotOrTick(source.Subscribe(), func(s *monitor.Snapshot) bool {
		if v.followSettings() {
			source.Configure(v.cfg.Settings)
			notify.Store(v.cfg.Notify)
			if out.Settings != nil {
				out.Settings(v.cfg)
			}
		}
		ours, err := v.role.Take(ctx)
		if ours || err != nil { // a state folder that cannot be written must not keep the sessions from being saved
			v.round(s, alert)
		}
		alert = true
		return true
	})
	if err := v.role.Leave(ctx); err != nil {
		slog.Debug("role not left", "err", err)
	}
	return ensure(ctx, v.cfg, v.actions.busy() || v.changes.waiting())
}

// eachSnapshotOrTick calls look with each snapshot, and with the latest whenever none has come for a while, until it
// gives false or the snapshots end.
func eachSnapshotOrTick(snapshots <-chan *monitor.Snapshot, look func(*monitor.Snapshot) bool) {
	clock := time.NewTicker(clockEvery)
	defer clock.Stop()
	for s, open := <-snapshots; open && look(s); {
		select {
		case s, open = <-snapshots:
			clock.Reset(clockEvery)
		case <-clock.C:
		}
	}
}
