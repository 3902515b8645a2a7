package standin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"
)

// orphanExit is how long a worker outlives its daemon.
const orphanExit = 60 * time.Second

// opening is a user message that starts a turn.
type opening struct {
	Text   string
	Origin string // "human" for what a person sent
	Meta   bool
}

// worker is the process of one session.
type worker struct {
	home
	policy policy
	life   context.Context
	inbox  chan opening

	// mu is held by whoever touches the fields below. A turn holds it throughout, except while it waits.
	mu        sync.Mutex
	job       job
	session   session
	main      *thread
	interrupt context.CancelFunc // nil between turns
	shells    map[process]bool
	screen    screen
}

func runWorker(h home, id string) error {
	life, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	j, err := h.job(id)
	if err != nil {
		return err
	}
	first, err := load[opening](h.runtime(id + ".json"))
	if err != nil {
		return err
	}
	o := parseOptions(j.Flags)
	w := &worker{
		home: h, policy: h.policy(j.Cwd, o), life: life, inbox: make(chan opening, 256), job: j, shells: map[process]bool{},
		session: session{
			process: identify(
				os.Getpid(),
			),
			SessionID: j.SessionID,
			StartedAt: millis(),
			Version:   Version,
			Kind:      "bg",
			Name:      j.Name,
			JobID:     id,
		},
		main: &thread{
			path: cmp.Or(
				j.Transcript,
				h.transcript(j.dir(), j.SessionID),
			),
			sessionID: j.SessionID,
			dir:       j.dir(),
			model:     modelID(o.model),
		},
		screen: screen{cols: 200, rows: 50, viewers: map[*link]bool{}},
	}
	w.mu.Lock()
	if err := errors.Join(
		os.MkdirAll(filepath.Dir(w.main.path), 0o700),
		serve(h.runtime(id+".sock"), w.handle),
	); err != nil {
		return err
	}
	w.main.restore()
	go w.converse(first)
	w.watchDaemon()

	w.mu.Lock() // never released: the turn must write nothing more
	for shell := range w.shells {
		shell.kill()
	}
	if life.Err() != nil && !w.job.settled() {
		w.job.set("stopped", "idle", "stopped")
		err = h.saveJob(w.job)
	}
	return errors.Join(err, os.Remove(w.sessionFile()), os.Remove(h.runtime(id+".sock")))
}

func modelID(alias string) string {
	if strings.HasPrefix(alias, "claude-") {
		return alias
	}
	return "claude-" + cmp.Or(alias, "opus") + "-5-5"
}

// watchDaemon returns when the worker is told to stop or has been an orphan for too long.
func (w *worker) watchDaemon() {
	for seen, checks := time.Now(), time.Tick(500*time.Millisecond); time.Since(seen) < orphanExit; {
		select {
		case <-w.life.Done():
			return
		case <-checks:
		}
		// A world that was removed without being closed must not leave processes behind.
		if _, err := os.Stat(os.Getenv("HOME")); err != nil {
			return
		}
		if w.daemon().alive() {
			seen = time.Now()
		}
	}
}

// converse takes over the lock from runWorker, and runs one turn for each message.
func (w *worker) converse(first opening) {
	if first.Text != "" {
		first.Origin = "human"
		w.turn(first)
	} else if len(w.main.messages) == 0 && !w.job.settled() {
		w.job.set("working", "blocked", awaitingPrompt)
		w.job.Needs = "send a prompt to start"
	}
	for {
		w.publish()
		var next opening
		w.unlocked(func() { next = <-w.inbox })
		w.turn(next)
	}
}

// unlocked lets others at the worker while wait runs.
func (w *worker) unlocked(wait func()) {
	w.mu.Unlock()
	defer w.mu.Lock()
	wait()
}

func (w *worker) sessionFile() string {
	return w.path("sessions", fmt.Sprintf("%d.json", w.session.PID))
}

// publish brings the job's file, the session's file and the screen up to date. A session works on when they cannot
// be written.
func (w *worker) publish() {
	w.job.Transcript = w.main.path
	w.job.InFlight = &inFlight{Kinds: []string{}}
	status, waitingFor := "idle", ""
	for _, t := range w.job.Fan {
		if t.DoneAt != 0 {
			continue
		}
		w.job.InFlight.Tasks++
		kind := "local_bash"
		if t.Kind == "agent" {
			kind, status = "local_agent", "busy"
		} else if status == "idle" {
			status = "shell"
		}
		w.job.InFlight.Kinds = append(w.job.InFlight.Kinds, kind)
	}
	if w.screen.dialog != nil {
		status, waitingFor = "waiting", w.screen.dialog.waitingFor
	} else if w.interrupt != nil {
		status = "busy"
	}
	_ = w.saveJob(w.job)

	if s := &w.session; s.Status != status || s.Cwd != w.job.dir() {
		s.Status, s.WaitingFor, s.Cwd, s.StatusUpdatedAt = status, waitingFor, w.job.dir(), millis()
		data, _ := json.Marshal(s)
		// In place like the real one, and padded so that a shorter text needs no truncation.
		if file, err := os.OpenFile(w.sessionFile(), os.O_WRONLY|os.O_CREATE, 0o600); err == nil {
			_, _ = fmt.Fprintf(file, "%-*s", len(data)+len(`"waitingFor":"permission prompt",waiting`), data)
			file.Close()
		}
	}
	w.paint()
}
