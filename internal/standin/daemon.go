package standin

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

const (
	idleExit     = 5 * time.Second
	restartDelay = 2 * time.Second
	maxAttempts  = 3
	checkEvery   = 100 * time.Millisecond
)

// daemon starts workers, restarts those that crash, and adopts those of its predecessor.
type daemon struct {
	home
	done chan struct{}

	mu       sync.Mutex
	workers  map[string]hosted
	crashed  map[string]time.Time
	clients  int
	lastBusy time.Time
}

func runDaemon(h home) error {
	// As the real one, it does not keep the folder in which it was started in use.
	if err := os.Chdir(os.Getenv("HOME")); err != nil {
		return err
	}
	for _, dir := range []string{h.runtime(""), h.path("daemon"), h.path("jobs"), h.path("sessions")} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	// The kernel drops this lock with the process, so of two daemons that start together exactly one stays.
	guard, err := os.Create(h.runtime("guard"))
	if err != nil {
		return err
	}
	defer guard.Close()
	if syscall.Flock(int(guard.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		return errors.New("a daemon is already running")
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, os.Interrupt)

	d := &daemon{
		home:     h,
		done:     make(chan struct{}, 1),
		workers:  map[string]hosted{},
		crashed:  map[string]time.Time{},
		lastBusy: time.Now(),
	}
	self := lock{identify(os.Getpid()), Version, millis(), "transient"}
	if err := errors.Join(save(h.path("daemon.lock"), self), d.adopt(), serve(h.socket(), d.handle)); err != nil {
		return err
	}
	checks := time.Tick(checkEvery)
	for leave := false; !leave; {
		select {
		case <-checks:
			leave = d.checkWorkers()
		case <-signals:
			leave = true
		case <-d.done:
			leave = true
		}
	}
	d.mu.Lock() // never released: a request that arrives now must not start anything
	return errors.Join(os.Remove(h.path("daemon.lock")), os.Remove(h.socket()))
}

func (d *daemon) adopt() error {
	for id, worker := range d.roster() {
		if worker.alive() {
			d.workers[id] = worker
		} else if j, err := d.job(id); err == nil && !j.settled() && j.State != "blocked" {
			j.set("failed", "idle", j.Detail)
			_ = d.saveJob(j) // one job that cannot be written must not cost the others their daemon
		}
	}
	return d.saveRoster()
}

func (d *daemon) saveRoster() error {
	return save(d.path("daemon", "roster.json"), roster{1, os.Getpid(), millis(), d.workers})
}

// handle counts a connection as a client only once it has spoken, so that a probe does not delay the idle exit.
func (d *daemon) handle(l *link) {
	var r request
	if l.receive(&r) != nil {
		return
	}
	d.mu.Lock()
	d.clients++
	problem := ""
	if err := d.perform(r); err != nil {
		problem = err.Error()
	}
	d.mu.Unlock()
	if l.send(problem) == nil {
		_ = l.receive(&r) // returns when the client leaves
	}
	d.mu.Lock()
	d.clients--
	d.lastBusy = time.Now()
	d.mu.Unlock()
	if r.Op == opShutdown {
		d.done <- struct{}{}
	}
}

func (d *daemon) perform(r request) (err error) {
	switch {
	case r.Op == opStart && !d.workers[r.ID].alive():
		return d.startWorker(r.ID, userMessage{Text: r.Prompt}, r.Env, 1)
	case r.Op == opStop:
		return d.stopWorker(r.ID)
	case r.Op == opShutdown && !r.KeepWorkers:
		for id := range d.workers {
			err = errors.Join(err, d.stopWorker(id))
		}
	}
	return err
}

func (d *daemon) startWorker(id string, first userMessage, env []string, attempt int) error {
	j, err := d.job(id)
	if err != nil {
		return fmt.Errorf("job %s: %w", id, err)
	}
	if err := save(d.runtime(id+".json"), first); err != nil {
		return err
	}
	p, err := d.spawn(env, "worker", id)
	if err != nil {
		return err
	}
	delete(d.crashed, id)
	d.workers[id] = hosted{p, p.PID, p.Start, j.SessionID, j.Cwd, millis(), attempt}
	return d.saveRoster()
}

func (d *daemon) stopWorker(id string) error {
	return errors.Join(d.endWorker(id, d.workers[id].process), d.forget(id))
}

func (d *daemon) forget(id string) error {
	delete(d.workers, id)
	delete(d.crashed, id)
	return d.saveRoster()
}

// checkWorkers deals with workers that have gone, and reports whether the daemon has nothing left to do.
func (d *daemon) checkWorkers() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	for id, worker := range d.workers {
		if !worker.alive() && d.restart(id, worker.Attempt) != nil {
			_ = d.forget(id)
		}
	}
	if len(d.workers) > 0 || d.clients > 0 {
		d.lastBusy = time.Now()
	}
	return time.Since(d.lastBusy) > idleExit
}

func (d *daemon) restart(id string, attempt int) error {
	j, err := d.job(id)
	since, noticed := d.crashed[id]
	switch {
	case err != nil:
		return err
	case j.settled():
		return d.forget(id)
	case attempt >= maxAttempts:
		j.set("failed", "idle", "SIGKILL (137) before init")
		return errors.Join(d.saveJob(j), d.forget(id))
	case !noticed:
		d.crashed[id] = time.Now()
		if j.State != "blocked" {
			j.set("crashed", "idle", "SIGKILL (137); respawning")
		}
		return d.saveJob(j)
	case time.Since(since) < restartDelay:
		return nil
	case j.State == "blocked":
		return d.startWorker(id, userMessage{}, os.Environ(), attempt+1)
	}
	const carryOn = "Continue from where you left off. " +
		"Note: this session was automatically restarted after its process exited unexpectedly."
	return d.startWorker(id, userMessage{Text: carryOn, Meta: true}, os.Environ(), attempt+1)
}
