package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/secret"
	"handoff-tui/internal/text"
)

const (
	// listedThreads is how many of the latest threads are asked for, besides those that are loaded.
	listedThreads = 100
	// quietAfter is how long a busy thread's rollout stands still before we subscribe to learn why.
	quietAfter  = 4 * time.Second
	reviewEvery = 2 * time.Second
	// persistentRetries is the attempt from which retries are reported. One or two are common.
	persistentRetries = 3
)

// report is what the daemon has said of a thread.
type report struct {
	thread
	since    time.Time // when its status changed; zero if that was before we listened
	request  *request  // nil unless it waits, and its request has been read
	commands bool      // it is between turns, and a command of its own still runs
	retrying string    // why the API has not answered

	delegates bool // a subagent of its own is in a turn

	examined   bool            // request and commands fit the status
	rollout    filestamp.Stamp // as it was at the last review
	subscribed bool
}

// reports holds each report under its thread's id. A report is replaced, never changed.
type reports map[string]*report

// link is the passive connection, on which the daemon announces every change of status. One task at a time uses it.
type link struct {
	*conn
	home     Home
	pid      int // of its daemon
	reports  reports
	changed  bool
	reviewed time.Time
}

// openLink connects, and lists the threads.
func openLink(ctx context.Context, home Home, pid int) (*link, error) {
	c, err := dial(ctx, home)
	if err != nil {
		return nil, err
	}
	c.timeout = queryTimeout
	l := &link{conn: c, home: home, pid: pid, reports: reports{}}
	if err = l.list(); err == nil {
		err = l.examine(ctx)
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return l, nil
}

func (l *link) list() error {
	var latest struct{ Data []thread }
	query := object{"limit": listedThreads, "sortKey": "updated_at", "useStateDbOnly": true, "modelProviders": []string{}}
	if err := l.call("thread/list", query, &latest); err != nil {
		return err
	}
	for _, t := range latest.Data {
		l.add(t)
	}
	loaded, err := l.loadedThreads()
	if err != nil {
		return err
	}
	for _, id := range loaded {
		if err := l.learn(id); err != nil {
			return err
		}
	}
	return nil
}

func (l *link) add(t thread) {
	if t.standsAlone() || t.isSubagent() {
		t.Preview = text.Clip(t.Preview, longestPrompt)
		l.reports[t.ID], l.changed = &report{thread: t}, true
	}
}

// learn reads a thread that is new to us. One that was announced before its first turn has no prompt yet.
func (l *link) learn(id string) error {
	if known := l.reports[id]; known != nil && (known.Preview != "" || known.isSubagent()) {
		return nil
	}
	t, err := l.readThread(id)
	if err == nil {
		l.add(t)
	} else if !isRefused(err) {
		return err
	}
	return nil
}

func (l *link) update(id string, change func(*report)) {
	if old := l.reports[id]; old != nil {
		next := *old
		change(&next)
		l.reports[id], l.changed = &next, true
	}
}

// follow returns once something has changed.
func (l *link) follow(ctx context.Context) error {
	for l.changed = false; !l.changed || len(l.unread) > 0; {
		m, found, err := l.await(reviewEvery, anyMessage)
		if found {
			err = l.hear(m)
		}
		if err == nil && time.Since(l.reviewed) >= reviewEvery {
			err = l.review()
		}
		if err == nil && len(l.unread) == 0 {
			err = l.examine(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *link) hear(m message) error {
	id := m.param("threadId")
	switch m.Method {
	case "thread/status/changed":
		var params struct{ Status status }
		_ = json.Unmarshal(m.Params, &params) // what is left empty is not known
		err := l.learn(id)
		l.update(id, func(r *report) {
			r.Status, r.since = params.Status, time.Now()
			r.examined, r.retrying = false, ""
		})
		return err
	case "thread/name/updated":
		l.update(id, func(r *report) { r.Name = m.param("threadName") })
	case "thread/unarchived":
		return l.learn(id)
	case "thread/archived", "thread/deleted":
		delete(l.reports, id)
		l.changed = true
	case "item/started":
		if r := l.reports[id]; r != nil && r.retrying != "" {
			l.update(id, func(r *report) { r.retrying = "" })
		}
	case "error":
		attempt := persistentRetries // while the network is down, no attempts are counted
		_, _ = fmt.Sscanf(m.param("error.message"), "Reconnecting... %d/", &attempt)
		if m.param("willRetry") == "true" && attempt >= persistentRetries {
			cause := cmp.Or(m.param("error.additionalDetails"), m.param("error.message"))
			l.update(id, func(r *report) { r.retrying = secret.Mask(text.Summary(cause)) })
		}
	}
	return nil
}

// review notices what the daemon does not announce: that a command has ended, that one request has given way to the
// next, and that a thread has gone quiet. Only a subscriber hears of retries.
func (l *link) review() error {
	l.reviewed = time.Now()
	for id, r := range l.reports {
		if r.Status.Type != active && !r.commands && !r.subscribed {
			continue
		}
		rollout := filestamp.Of(r.Path)
		moved := rollout != r.rollout
		quiet := r.Status.Type == active && !r.Status.waiting() && time.Since(rollout.Time()) > quietAfter
		outdated := r.commands || r.Status.waiting()
		if !moved && !outdated && quiet == r.subscribed {
			continue
		}
		if err := l.subscribe(r, quiet); err != nil && !isRefused(err) {
			return err
		}
		changed := l.changed
		l.update(id, func(r *report) {
			r.rollout, r.subscribed = rollout, quiet
			requestHolds := !r.Status.waiting() || (!moved && r.request != nil)
			r.examined = r.examined && !r.commands && requestHolds
			if moved && r.retrying != "" {
				r.retrying, changed = "", true
			}
		})
		l.changed = changed
	}
	return nil
}

func (l *link) subscribe(r *report, wanted bool) (err error) {
	switch {
	case wanted == r.subscribed:
	case wanted:
		_, err = l.resume(r.ID, nil)
	default:
		err = l.call("thread/unsubscribe", object{"threadId": r.ID}, nil)
	}
	return err
}

// examine reads the request of each thread that has come to wait, and asks for the commands of each that has come to
// rest.
func (l *link) examine(ctx context.Context) error {
	var reading sync.WaitGroup
	defer reading.Wait()
	for id, r := range l.reports {
		if r.examined {
			continue
		}
		next := *r
		next.examined, next.request, next.commands = true, nil, false
		if r.Status.waiting() {
			reading.Go(func() { next.request = peekRequest(ctx, l.home, id) })
		} else if r.Status.resting() {
			var err error
			if next.commands, err = l.hasCommands(id); err != nil {
				return err
			}
		}
		l.reports[id], l.changed = &next, true
	}
	return nil
}

func (l *link) snapshot() reports { return l.reports.folded() }
