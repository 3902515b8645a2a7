package supervise

import (
	"context"
	"errors"
	"log/slog"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"handoff-tui/internal/activity"
	"handoff-tui/internal/config"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/secret"
	"handoff-tui/internal/text"
	"handoff-tui/monitor"
)

// executor is the one place in which actions are carried out. For each it takes the lock of its row, asks the policies
// again on a fresh reading, stores a claim, runs the action, and stores and logs the outcome. The kernel frees the lock
// of a killed process, so a claim that is still started under a free lock was cut short.
type executor struct {
	policies []policy
	claims   *stored[claims]
	read     func(ctx context.Context, cfg config.Config, id string) *monitor.Snapshot
	now      func() time.Time
	refresh  func()

	checked, resumed time.Time // the last check, and the last one that followed a gap

	group   sync.WaitGroup
	mu      sync.Mutex
	running map[string]bool // by subject
}

func newExecutor(cfg config.Config) *executor {
	return &executor{
		policies: policies,
		claims:   newStored[claims](cfg, "claims.json"),
		read:     readAfresh,
		now:      wallClock,
		refresh:  func() {},
		running:  map[string]bool{},
	}
}

// wallClock leaves out the monotonic reading, which stands still while the machine sleeps.
func wallClock() time.Time { return time.Now().Round(0) }

// readAfresh reads a row, with its branch and those of its plan's agents, and the live sessions, among which it may
// have to wait its turn. For the daemon it reads every row.
func readAfresh(ctx context.Context, cfg config.Config, subject string) *monitor.Snapshot {
	if subject == daemonSubject {
		return monitor.Read(ctx, cfg, monitor.Options{})
	}
	return monitor.Read(ctx, cfg, monitor.Options{
		Only:     &monitor.Interest{Rows: []string{subject}, AllLive: true},
		Branches: func(r *monitor.Row) bool { return r.ID == subject || r.PlanID == subject },
	})
}

func (e *executor) due(s *monitor.Snapshot, settings config.Settings) []action {
	var due []action
	now := e.now()
	for _, p := range e.policies {
		due = append(due, p(s, settings, now)...)
	}
	return due
}

// check starts whatever is due, and reports whether anything is under way or still to be tried.
func (e *executor) check(ctx context.Context, cfg config.Config, s *monitor.Snapshot) (pending bool) {
	due := e.due(e.withLastGap(s), cfg.Settings)
	e.claims.read(func(all *claims) {
		for _, a := range due {
			c := (*all)[a.key]
			pending = pending || c.State != closed
			if c.allows(e.now()) {
				e.start(ctx, cfg, a.subject(), a.key)
			}
		}
		for key, c := range *all {
			if c.State == started && c.allows(e.now()) {
				e.start(ctx, cfg, c.Subject, key)
			}
			pending = pending || c.State == started
		}
	})
	return pending || e.busy()
}

// withLastGap counts a time in which this process did not run as a sleep of the machine. The monitor sees only long
// ones, and says so only in its next snapshot.
func (e *executor) withLastGap(s *monitor.Snapshot) *monitor.Snapshot {
	const gap = 5 * clockEvery
	now := e.now()
	if !e.checked.IsZero() && now.Sub(e.checked) > gap {
		e.resumed = now
	}
	e.checked = now
	if !e.resumed.After(s.MachineWoke) || e.resumed.After(now) {
		return s
	}
	woken := *s
	woken.MachineWoke = e.resumed
	return &woken
}

func (e *executor) busy() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return len(e.running) > 0
}

func (e *executor) actsOn(subject string) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.running[subject]
}

// start does nothing while this process or another acts on the subject.
func (e *executor) start(ctx context.Context, cfg config.Config, subject, key string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.running[subject] {
		return
	}
	// Where no lock can be made the action goes ahead, since twice is better than never.
	unlock, err := ledger.Ledger(cfg.StateDir).TryLock(e.claims.path + " " + subject)
	if errors.Is(err, ledger.ErrLocked) {
		return
	}
	e.running[subject] = true
	refresh := e.refresh
	e.group.Go(func() {
		if e.attempt(ctx, cfg, subject, key) {
			refresh()
		}
		if err == nil {
			unlock()
		}
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.running, subject)
	})
}

// attempt reports whether it has run the action.
func (e *executor) attempt(ctx context.Context, cfg config.Config, subject, key string) bool {
	var c claim
	e.claims.read(func(all *claims) { c = (*all)[key] })
	if !c.allows(e.now()) {
		return false
	}
	s := e.read(ctx, cfg, subject)
	rowUnknown := s.Registry.Err != nil && subject != daemonSubject
	if ctx.Err() != nil || rowUnknown {
		return false
	}
	due := e.due(s, cfg.Settings)
	i := slices.IndexFunc(due, func(a action) bool { return a.key == key })
	switch {
	case i >= 0:
		e.carryOut(ctx, cfg, due[i], c)
		debug.FreeOSMemory() // typing into a session takes a terminal emulator, of several megabytes
	case c.State == started: // the try that was cut short has had its effect
		e.close(ctx, cfg, key, c)
	}
	return i >= 0
}

func (e *executor) carryOut(ctx context.Context, cfg config.Config, a action, c claim) {
	c.State, c.Subject = started, a.subject()
	c.Starts++
	c.Entry = a.entry
	c.Entry.Key, c.Entry.Unasked = a.key, true
	c.Entry.At = e.now() // before whatever follows from it
	if a.row != nil {
		c.Entry.ID, c.Entry.Name = a.row.ID, secret.Mask(a.row.Name)
	}
	c.Entry.Text, c.Entry.Reason = secret.Mask(c.Entry.Text), secret.Mask(c.Entry.Reason)
	e.store(ctx, a.key, c)

	err := errCutShort
	if c.Starts <= maxStarts {
		err = a.run(ctx, cfg, &c.Entry)
	}
	slog.Debug("action", "key", a.key, "try", c.Starts, "err", err)
	// Work that leaves its entry blank may have found nothing to do, on a reading that a sleep or a crash had spoilt.
	leftBlank := err == nil && c.Entry.Kind != "" && c.Entry.Text == ""
	switch {
	case leftBlank, errors.Is(err, errNotDue):
		e.store(ctx, a.key, claim{State: failed, Misses: c.Misses + 1})
	case err == nil:
		e.close(ctx, cfg, a.key, c)
	case ctx.Err() != nil: // the next supervisor finds out how far it came
		e.store(ctx, a.key, c)
	case c.Failures < a.retries:
		c.State = failed
		c.Failures++
		e.store(ctx, a.key, c)
	default:
		c.Entry.Text, c.Entry.Reason = a.failure, text.OfError(err)
		c.Entry.Failed = true
		e.close(ctx, cfg, a.key, c)
	}
}

var errCutShort = errors.New("each try was cut short")

// close logs the entry first. Its key keeps it from being logged twice if a kill comes in between.
func (e *executor) close(ctx context.Context, cfg config.Config, key string, c claim) {
	if c.Entry.Text != "" {
		activity.For(cfg).Note(ctx, c.Entry)
	}
	e.store(ctx, key, claim{State: closed})
}

func (e *executor) store(ctx context.Context, key string, c claim) {
	c.At = e.now()
	e.claims.update(ctx, func(all *claims) bool {
		if *all == nil {
			*all = claims{}
		}
		all.expire(c.At)
		(*all)[key] = c
		return true
	})
}
