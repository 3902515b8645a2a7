package monitor

import (
	"context"
	"slices"
	"sync"

	"handoff-tui/internal/config"
	"handoff-tui/internal/text"
)

// Monitor reads the channels for as long as its context lasts. It never waits for a subscriber.
type Monitor struct {
	asked chan struct{} // there is a request to take
	done  chan struct{}

	mu          sync.Mutex
	request     request
	latest      *Snapshot
	subscribers []chan *Snapshot
}

// request is what the user has asked for. Requests merge, so none is lost however fast they come.
type request struct {
	focus    Focus
	refresh  bool
	settings *config.Settings // nil unless they are new
}

// Watch makes the first pass, which starts no process, and goes on in the background.
func Watch(ctx context.Context, cfg config.Config, options Options) *Monitor {
	return watch(ctx, cfg, options, newWatcher)
}

func watch(ctx context.Context, cfg config.Config, options Options, events func() *watcher) *Monitor {
	o := newObserver(cfg, options, false)
	first := o.pass(depthSweep, true)
	m := &Monitor{asked: make(chan struct{}, 1), done: make(chan struct{}), latest: first}
	go func() {
		defer m.end()
		s := scheduler{monitor: m, observer: o, tasks: newRunner(ctx), files: events(), snapshot: first}
		s.run(ctx)
	}()
	return m
}

// Subscribe gives the current snapshot and then each new one. A slow reader gets only the newest. The channel closes
// when the monitor ends.
func (m *Monitor) Subscribe() <-chan *Snapshot {
	m.mu.Lock()
	defer m.mu.Unlock()
	ch := make(chan *Snapshot, 1)
	ch <- m.latest
	if m.ended() {
		close(ch)
	}
	m.subscribers = append(m.subscribers, ch)
	return ch
}

func (m *Monitor) ended() bool {
	select {
	case <-m.done:
		return true
	default:
		return false
	}
}

// Focus is the row on screen. Its log is read even if it has finished, and its worktree is read afresh.
type Focus struct {
	ID     string
	Zoomed bool // its pane fills the screen, so passes come sooner while it is busy
}

// Focus tells the monitor what the user looks at.
func (m *Monitor) Focus(f Focus) { m.ask(func(r *request) { r.focus = f }) }

// Refresh reads everything again, as after an action.
func (m *Monitor) Refresh() { m.ask(func(r *request) { r.refresh = true }) }

// Configure goes on with settings that the user has edited. The agents keep the programs that they were started with.
func (m *Monitor) Configure(settings config.Settings) {
	m.ask(func(r *request) { r.settings, r.refresh = &settings, true })
}

func (m *Monitor) ask(change func(*request)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change(&m.request)
	select {
	case m.asked <- struct{}{}:
	default:
	}
}

func (m *Monitor) take() request {
	m.mu.Lock()
	defer m.mu.Unlock()
	r := m.request
	m.request = request{focus: r.focus}
	return r
}

// Wait returns once the monitor and all its subprocesses have ended.
func (m *Monitor) Wait() { <-m.done }

func (m *Monitor) publish(s *Snapshot, due bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !s.differs(m.latest, due) {
		return
	}
	m.latest = s
	for _, ch := range m.subscribers {
		select {
		case <-ch:
		default:
		}
		ch <- s
	}
}

// differs lets the mere progress of busy sessions wait until a snapshot is due, since each one costs a frame.
func (s *Snapshot) differs(old *Snapshot, due bool) bool {
	same := func(a, b *Row) bool {
		keepsWorking := a.ID == b.ID && a.Verdict == Working && b.Verdict == Working
		canWait := !due && keepsWorking && (a.Branch == nil) == (b.Branch == nil)
		return a == b || canWait
	}
	sameDaemons := s.Daemon == old.Daemon && slices.Equal(s.OtherDaemons, old.OtherDaemons)
	sameChannels := sameDaemons && s.Registry.Equal(old.Registry) && slices.Equal(s.Repos, old.Repos)
	sameLists := s.Ledger == old.Ledger && s.Handoffs == old.Handoffs && lastSeq(s.Events) == lastSeq(old.Events)
	samePolling := text.OfError(s.Polling) == text.OfError(old.Polling)
	sameSupervision := s.Supervisor == old.Supervisor && s.Activity == old.Activity && s.MachineWoke.Equal(old.MachineWoke)
	sameRows := slices.EqualFunc(s.Rows, old.Rows, same) && slices.EqualFunc(s.Interactive, old.Interactive, same)
	return !sameChannels || !sameSupervision || !sameLists || !samePolling || !sameRows
}

func (m *Monitor) end() {
	m.mu.Lock()
	defer m.mu.Unlock()
	close(m.done)
	for _, ch := range m.subscribers {
		close(ch)
	}
}
