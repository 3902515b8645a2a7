package monitor

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"handoff-tui/internal/config"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/ledger"
)

// Monitor reads the channels for as long as its context lasts. It never waits for a subscriber.
type Monitor struct {
	requests chan func(*observer) depth
	done     chan struct{}

	mu          sync.Mutex
	latest      *Snapshot
	subscribers []chan *Snapshot
}

// Watch makes the first pass, which starts no process, and goes on in the background.
func Watch(ctx context.Context, cfg config.Config, want Want) *Monitor {
	o := newObserver(cfg, want, false)
	m := &Monitor{requests: make(chan func(*observer) depth, 16), done: make(chan struct{}), latest: o.pass(depthSweep, true)}
	go m.run(ctx, o, m.latest)
	return m
}

// Subscribe gives the current snapshot and then each new one. A slow reader gets only the newest. The channel closes
// when the monitor ends.
func (m *Monitor) Subscribe() <-chan *Snapshot {
	m.mu.Lock()
	defer m.mu.Unlock()
	ch := make(chan *Snapshot, 1)
	if ch <- m.latest; m.ended() {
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

// Focus names the row on screen, whose log is then read even if it has finished, and whose worktree is read afresh.
func (m *Monitor) Focus(id string) {
	m.request(func(o *observer) depth {
		if t := o.rows[id]; t != nil && t.branch != nil && time.Since(t.branch.statted) > passEvery {
			t.branch.want.asked++
		}
		o.focus = id
		return depthErrand
	})
}

// Refresh reads everything again, as after an action.
func (m *Monitor) Refresh() {
	m.request(func(o *observer) depth {
		if t := o.rows[o.focus]; t != nil && t.branch != nil {
			t.branch.want.asked++
		}
		return depthSweep
	})
}

func (m *Monitor) request(r func(*observer) depth) {
	select {
	case m.requests <- r:
	default:
	}
}

// Wait returns once the monitor and all its subprocesses have ended.
func (m *Monitor) Wait() { <-m.done }

func (m *Monitor) publish(s *Snapshot) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !s.differs(m.latest) {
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

func (s *Snapshot) differs(old *Snapshot) bool {
	a, b := s.Registry, old.Registry
	return s.Daemon != old.Daemon || !slices.Equal(s.Rows, old.Rows) || s.Ledger != old.Ledger || s.Handoffs != old.Handoffs ||
		!slices.Equal(s.Repos, old.Repos) || lastSeq(s.Events) != lastSeq(old.Events) || text(s.Polling) != text(old.Polling) ||
		text(a.Err) != text(b.Err) || a.Trouble != b.Trouble || a.Referee != b.Referee || a.Distrusted != b.Distrusted
}

func (m *Monitor) run(ctx context.Context, o *observer, s *Snapshot) {
	run, files := newRunner(ctx), newWatcher()
	clock, gathered := time.NewTicker(daemonEvery), time.NewTimer(0)
	defer func() {
		clock.Stop()
		files.close()
		run.group.Wait()
		o.save()
		m.mu.Lock()
		defer m.mu.Unlock()
		close(m.done)
		for _, ch := range m.subscribers {
			close(ch)
		}
	}()
	book := ledger.Ledger(o.cfg.StateDir)
	jobs := o.cfg.CLI.Home.Path("jobs")
	var ledgerStamps [2]filestamp.Stamp
	due, armed, ledgerChanged, ticks := depthEvent, true, false, 0
	soon := func(d depth) {
		if due = max(due, d); !armed {
			armed = true
			gathered.Reset(gather)
		}
	}
	for o.dispatch(run, s); ; {
		select {
		case <-ctx.Done():
			return
		case apply := <-run.returned:
			soon(run.settle(apply))
			continue
		case request := <-m.requests:
			soon(request(o))
			continue
		case event := <-files.events():
			switch dir := filepath.Dir(event.Name); {
			case event.Op == fsnotify.Chmod:
			case o.handoffs.noteEvent(event.Name):
				soon(depthErrand)
			case dir == jobs:
				soon(depthSweep)
			case dir == book.Launches() || dir == book.Dismissals() || dir == string(book):
				ledgerChanged = true
				soon(depthEvent)
			case o.concerns(event.Name):
				soon(depthEvent)
			}
			files.forget(event)
			continue
		case <-files.errors():
			soon(depthSweep)
			continue
		case <-clock.C:
			ticks++
			if ticks%int(sweepEvery/daemonEvery) == 0 {
				due = depthSweep
				o.save()
			} else if ticks%int(passEvery/daemonEvery) == 0 || files.err != nil {
				due = max(due, depthTick)
			} else if o.daemon.prober.Lock() != s.Daemon.Lock || !s.Daemon.Healthy() {
				due = max(due, depthEvent)
			} else {
				continue
			}
			if stamps := [2]filestamp.Stamp{filestamp.Of(book.Launches()), filestamp.Of(book.Dismissals())}; stamps != ledgerStamps {
				ledgerStamps, ledgerChanged = stamps, true
			}
			o.handoffs.noteTime(time.Now(), files.err != nil)
		case <-gathered.C:
			armed = false
		}
		o.last.Polling = files.err
		s = o.pass(due, ledgerChanged)
		m.publish(s)
		o.dispatch(run, s)
		home := o.cfg.CLI.Home
		dirs := append(o.registry.files.Unsettled(), home.Path(), jobs, home.Path("sessions"), home.Path("daemon"), string(book), book.Launches(), book.Dismissals())
		// A file written between the pass and its new watch would be missed, so another pass follows.
		again := files.watch(dirs, o.handoffs.watched, due >= depthTick)
		if due, ledgerChanged = depthErrand, false; again {
			soon(depthEvent)
		}
	}
}

// concerns sorts out the temporary files, logs and histories that lie among the registry's files.
func (o *observer) concerns(path string) bool {
	name := filepath.Base(path)
	if filepath.Dir(path) == o.cfg.CLI.Home.Path() {
		return slices.Contains([]string{"daemon.lock", "jobs", "sessions", "daemon"}, name)
	}
	return filepath.Ext(name) == ".json"
}

// watcher keeps file events on a changing set of folders. Without events, the clock alone drives the monitor.
type watcher struct {
	notify  *fsnotify.Watcher
	watched map[string]bool // false for a folder that could not be watched
	err     error
}

func newWatcher() *watcher {
	notify, err := fsnotify.NewWatcher()
	return &watcher{notify: notify, watched: map[string]bool{}, err: err}
}

func (w *watcher) events() <-chan fsnotify.Event {
	if w.notify == nil {
		return nil
	}
	return w.notify.Events
}

func (w *watcher) errors() <-chan error {
	if w.notify == nil {
		return nil
	}
	return w.notify.Errors
}

func (w *watcher) close() {
	if w.notify != nil {
		_ = w.notify.Close()
	}
}

// forget lets a folder that was removed or has just appeared be watched anew.
func (w *watcher) forget(event fsnotify.Event) {
	if event.Has(fsnotify.Remove | fsnotify.Rename | fsnotify.Create) {
		delete(w.watched, event.Name)
	}
}

// watch reports whether it has added a folder.
func (w *watcher) watch(dirs []string, more map[string]string, retry bool) bool {
	if w.notify == nil {
		return false
	}
	wanted := make(map[string]bool, len(dirs)+len(more))
	for _, dir := range dirs {
		wanted[dir] = true
	}
	for dir := range more {
		wanted[dir] = true
	}
	for dir := range w.watched {
		if !wanted[dir] {
			_ = w.notify.Remove(dir)
			delete(w.watched, dir)
		}
	}
	if retry {
		w.err = nil
	}
	added := false
	for dir := range wanted {
		if ok, tried := w.watched[dir]; ok || tried && !retry {
			continue
		}
		err := w.notify.Add(dir)
		if w.watched[dir], added = err == nil, added || err == nil; err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			w.err = err
		}
	}
	return added
}
