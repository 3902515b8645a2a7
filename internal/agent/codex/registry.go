package codex

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/files"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/git"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/task"
)

const (
	// listedFor is how long a thread that others started stays a session once it has been unloaded.
	listedFor = 24 * time.Hour
	// redialAfter is the wait after a connection has failed.
	redialAfter = time.Second
)

// registry lists threads from our notes and the rollouts, and overlays what the daemon has reported. Read looks only
// at files. The daemon is heard in a task, which in a dashboard lasts until the daemon announces a change.
type registry struct {
	*Backend
	probe   prober
	daemon  agent.DaemonProcess
	exited  time.Time // when it was first seen to have gone
	missing bool

	slots      map[string]*slot
	order      []string
	notesStamp filestamp.Stamp
	dirs       []string // that are watched

	link    *link   // nil while there is none
	reports reports // nil until the present daemon has been heard
	relist  bool    // there are new reports, or notes
	due     bool    // a caller that waits has yet to hear the daemon
	failure error   // of the last connection
	failed  time.Time
}

// NewRegistry makes a reader of the threads.
func (b *Backend) NewRegistry() agent.Registry {
	return &registry{Backend: b, probe: prober{home: b.home}}
}

// Read looks at the rollout of every thread that is loaded or in mid-turn, or of all.
func (r *registry) Read(all, _ bool) agent.Listing {
	if all {
		r.missing, r.due = r.Installed() != nil, true
	}
	if daemon := r.probe.Process(); daemon != r.daemon {
		if daemon.PID != r.daemon.PID || !daemon.Alive {
			r.reports, r.failure = nil, nil
			r.failed = time.Time{}
		}
		if r.daemon.Alive && !daemon.Alive {
			r.exited = time.Now()
		}
		r.daemon, all = daemon, true
	}
	if stamp := filestamp.Of(string(r.notes)); all || r.relist || stamp != r.notesStamp {
		r.notesStamp, r.relist = stamp, false
		r.list(all)
	}
	listing := agent.Listing{Missing: r.missing, Source: "read from Codex's daemon and files"}
	if r.failure != nil {
		listing.Problem = refusal.Of(r.failure, "run `codex app-server daemon restart`")
	}
	if len(r.order) == 0 {
		return listing
	}
	around := surroundings{
		daemon:    r.daemon,
		heard:     r.reports != nil,
		failure:   r.failure,
		reloading: r.home.reloading(r.daemon),
		exiting:   !r.daemon.Alive && time.Since(r.exited) < exitTime,
	}
	for _, id := range r.order {
		if s := r.slots[id].read(r.Backend, r.reports[id], around, all); s != nil {
			listing.Sessions = append(listing.Sessions, s)
		}
	}
	return listing
}

// list decides which threads are sessions.
func (r *registry) list(all bool) {
	old := r.slots
	r.slots = make(map[string]*slot, len(old))
	keep := func(id string) *slot {
		r.slots[id] = cmp.Or(r.slots[id], old[id], &slot{id: id})
		return r.slots[id]
	}
	for _, id := range r.notes.ids() {
		keep(id).readNote(r.notes)
	}
	for id, t := range r.reports {
		if worthListing(t.thread, old[id] != nil && !all) {
			keep(id).describe(t.thread)
		}
	}
	if r.reports == nil {
		for id, s := range old {
			if !s.noteStamp.Exists() { // until a daemon says otherwise
				keep(id)
			}
		}
		r.listLocked(keep)
	}
	r.order = slices.Sorted(maps.Keys(r.slots))
	if all {
		r.dirs = slices.DeleteFunc([]string{r.home.daemonDir(), string(r.notes)}, func(dir string) bool {
			return !files.Exists(dir)
		})
	}
}

// worthListing leaves out old conversations, of which a user has hundreds, unless one has a worktree to clean up.
func worthListing(t thread, wasListed bool) bool {
	if wasListed || t.Status.Type != notLoaded || time.Since(time.Unix(t.UpdatedAt, 0)) < listedFor {
		return true
	}
	checkout, _ := git.Locate(t.Cwd)
	return checkout.Linked() && files.Exists(t.Cwd)
}

// listLocked adds the threads that a daemon had loaded when it went away: it leaves their lock files.
func (r *registry) listLocked(keep func(id string) *slot) {
	if r.daemon.Alive && !r.daemon.Frozen && r.failure == nil { // it is about to list them itself
		return
	}
	var names map[string]string
	for _, id := range idsIn(r.home.lockDir(), ".lock") {
		if r.slots[id] != nil {
			continue
		}
		found, listed := r.home.describe(id)
		if !listed {
			continue
		}
		if names == nil {
			names = r.home.names()
		}
		found.Name = names[id]
		keep(id).note = found
	}
}

// SlowRead hears the daemon, if one runs.
func (r *registry) SlowRead(o agent.SlowOptions) task.Task {
	l, pid := r.link, r.daemon.PID
	if l != nil {
		pid = l.pid
	}
	switch {
	case l != nil:
	case !r.daemon.Alive || r.daemon.Frozen:
		return nil
	case o.OneShot && !r.due, !o.OneShot && time.Since(r.failed) < redialAfter:
		return nil
	}
	r.due = false
	started := r.daemon.Started
	return func(ctx context.Context) func() {
		var err error
		if l == nil {
			r.home.awaitSocket(ctx, started)
			l, err = openLink(ctx, r.home, pid)
		} else {
			err = l.follow(ctx)
		}
		var heard reports
		if err == nil {
			heard = l.snapshot()
		}
		if l != nil && (err != nil || o.OneShot) {
			l.close()
			l = nil
		}
		if errors.Is(err, errHungUp) {
			awaitExit(ctx, pid)
		}
		return func() { r.apply(pid, l, heard, err) }
	}
}

func (r *registry) apply(pid int, l *link, heard reports, err error) {
	if pid != r.daemon.PID || !r.daemon.Alive { // it is news of a daemon that has gone since
		if l != nil {
			l.close()
		}
		r.link = nil
		return
	}
	r.link, r.reports = l, heard
	r.relist, r.failure = true, err
	if err != nil {
		r.failed = time.Now()
	}
	if errors.Is(err, errHungUp) || errors.Is(err, errNoDaemon) { // the daemon's own channel tells of that
		r.failure = nil
	}
}

// Watched lists the folder of the daemon's pid file, and that of our notes.
func (r *registry) Watched() []string { return r.dirs }

// Concerns says what a changed file means.
func (r *registry) Concerns(path string) agent.Change {
	switch dir := filepath.Dir(path); {
	case dir == string(r.notes):
		r.relist = true
		return agent.SessionChange
	case path == r.probe.path:
		return agent.SessionChange
	}
	return agent.NoChange
}
