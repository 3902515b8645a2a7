package monitor

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"handoff-tui/internal/filestamp"
)

// scheduler decides when the observer makes a pass, and how deep.
type scheduler struct {
	monitor  *Monitor
	observer *observer
	errands  *runner
	files    *watcher
	snapshot *Snapshot

	due           depth
	ledgerChanged bool
	gathered      *time.Timer
	echo          *time.Timer
	armed         bool
	ticks         int
	ledgerStamps  [2]filestamp.Stamp
}

func (s *scheduler) run(ctx context.Context) {
	clock := time.NewTicker(daemonEvery)
	defer func() {
		clock.Stop()
		s.files.close()
		s.errands.group.Wait()
		s.observer.save()
	}()
	s.due, s.gathered, s.armed = depthEvent, time.NewTimer(0), true
	s.echo = time.NewTimer(transcriptLag)
	s.observer.dispatch(s.errands, s.snapshot)
	for {
		select {
		case <-ctx.Done():
			return
		case apply := <-s.errands.returned:
			s.soon(s.errands.settle(apply))
		case <-s.monitor.asked:
			s.serve(s.monitor.take())
		case event := <-s.files.events():
			s.noteEvent(event)
		case <-s.files.errors():
			s.soon(depthSweep)
		case <-clock.C:
			s.tick()
		case <-s.echo.C:
			s.soon(depthEvent)
		case <-s.gathered.C:
			s.armed = false
			s.pass()
		}
	}
}

// soon asks for a pass that whatever else happens in the next moment can share.
func (s *scheduler) soon(d depth) {
	if s.due = max(s.due, d); !s.armed {
		s.armed = true
		s.gathered.Reset(gather)
	}
}

func (s *scheduler) serve(r request) {
	o := s.observer
	if t := o.rows[r.focus]; t != nil && t.branch != nil && (r.refresh || time.Since(t.branch.statted) > passEvery) {
		t.branch.asked++
	}
	if o.focus = r.focus; r.refresh {
		s.soon(depthSweep)
	}
	s.soon(depthErrand)
}

func (s *scheduler) noteEvent(event fsnotify.Event) {
	if event.Op == fsnotify.Chmod {
		return
	}
	s.files.forget(event)
	// One folder can be both: started in the home folder, the search for handoffs watches the CLI's config folder.
	if s.observer.handoffs.noteEvent(event.Name) {
		s.soon(depthErrand)
	}
	home, book := s.observer.cfg.CLI.Home, s.observer.ledger.Ledger
	switch dir, name := filepath.Dir(event.Name), filepath.Base(event.Name); {
	case dir == home.Path("jobs"):
		s.soon(depthSweep)
	case dir == book.Launches() || dir == book.Dismissals() || dir == string(book):
		s.ledgerChanged = true
		s.soon(depthEvent)
	case dir == home.Path():
		if slices.Contains([]string{"daemon.lock", "jobs", "sessions", "daemon"}, name) {
			s.soon(depthEvent)
		}
	case filepath.Ext(name) == ".json" && strings.HasPrefix(dir, home.Path()): // not a temporary file or a history
		s.soon(depthEvent)
	}
}

func (s *scheduler) tick() {
	o, daemon, polling := s.observer, s.snapshot.Daemon, s.files.err != nil
	s.ticks++
	switch {
	case s.ticks%int(sweepEvery/daemonEvery) == 0:
		s.due = depthSweep
		o.save()
	case s.ticks%int(passEvery/daemonEvery) == 0 || polling:
		s.due = max(s.due, depthTick)
	case daemon.Orphans > 0 || o.daemon.prober.Lock() != daemon.Lock:
		s.due = max(s.due, depthEvent)
	default:
		return
	}
	book := o.ledger.Ledger
	if stamps := [2]filestamp.Stamp{
		filestamp.Of(book.Launches()),
		filestamp.Of(book.Dismissals()),
	}; stamps != s.ledgerStamps {
		s.ledgerStamps, s.ledgerChanged = stamps, true
	}
	o.handoffs.noteTime(time.Now(), polling)
	s.pass()
}

func (s *scheduler) pass() {
	o, d := s.observer, s.due
	o.last.Polling = s.files.err
	seq := lastSeq(s.snapshot.Events)
	if s.snapshot = o.pass(d, s.ledgerChanged); lastSeq(s.snapshot.Events) != seq {
		s.echo.Reset(transcriptLag)
	}
	s.due, s.ledgerChanged = depthErrand, false
	s.monitor.publish(s.snapshot, d >= depthTick)

	home, book := o.cfg.CLI.Home, o.ledger.Ledger
	dirs := append(
		o.registry.files.Unsettled(),
		home.Path(),
		home.Path("jobs"),
		home.Path("sessions"),
		home.Path("daemon"),
		string(book),
		book.Launches(),
		book.Dismissals(),
	)
	// A file written between the pass and its new watch would be missed, so another pass follows, and errands come last.
	if s.files.watch(dirs, o.handoffs.watched, d >= depthTick) {
		s.soon(depthEvent)
	}
	o.dispatch(s.errands, s.snapshot)
}
