package standin

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// orphanExit is how long a worker outlives its daemon.
const orphanExit = 60 * time.Second

// worker is the process of one session.
type worker struct {
	home
	life context.Context

	// mu is held by whoever touches the fields below. A turn holds it throughout, except while it waits.
	mu        sync.Mutex
	policy    policy
	job       job
	session   session
	main      *thread
	interrupt context.CancelFunc // nil between turns
	inbox     []userMessage
	arrived   *sync.Cond // signals a new message in the inbox
	prompts   []*prompt
	children  map[process]bool
	mcpTools  map[string]mcpTool // by the name that the model calls
	wakeUps   int
	screen    screen
}

func newWorker(life context.Context, h home, j job) *worker {
	o := parseOptions(j.Flags)
	transcript := cmp.Or(j.Transcript, h.transcript(j.dir(), j.SessionID))
	w := &worker{
		home:   h,
		life:   life,
		policy: h.policy(j.Cwd, o),
		job:    j,
		session: session{
			process:   identify(os.Getpid()),
			SessionID: j.SessionID,
			StartedAt: millis(),
			Version:   Version,
			Kind:      "bg",
			Name:      j.Name,
			JobID:     j.ID,
		},
		main:     &thread{path: transcript, sessionID: j.SessionID, dir: j.dir(), model: modelID(o.model)},
		children: map[process]bool{},
		mcpTools: map[string]mcpTool{},
		screen:   screen{cols: 200, rows: 50, viewers: map[*link]bool{}},
	}
	w.arrived = sync.NewCond(&w.mu)
	// What an earlier process of this session ran in the background has ended with it.
	w.job.Fan = slices.DeleteFunc(j.Fan, func(entry fanEntry) bool { return entry.Kind != "todo" })
	return w
}

func runWorker(h home, id string) error {
	life, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	j, err := h.job(id)
	if err != nil {
		return err
	}
	first, err := load[userMessage](h.runtime(id + ".json"))
	if err != nil {
		return err
	}
	w := newWorker(life, h, j)
	if err := os.MkdirAll(filepath.Dir(w.main.path), 0o700); err != nil {
		return err
	}
	w.mu.Lock()
	if err := serve(h.runtime(id+".sock"), w.handle); err != nil {
		return err
	}
	w.main.restore()
	go w.converse(first)
	w.watchDaemon()

	w.mu.Lock() // never released: the turn must write nothing more
	for child := range w.children {
		child.kill()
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
	if alias == "haiku" {
		return "claude-haiku-5-5"
	}
	return "claude-" + cmp.Or(alias, "opus") + "-5-6"
}

// watchDaemon returns when the worker is told to stop or has been an orphan for too long.
func (w *worker) watchDaemon() {
	checks := time.Tick(500 * time.Millisecond)
	for seen := time.Now(); time.Since(seen) < orphanExit; {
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
func (w *worker) converse(first userMessage) {
	w.connectMCP()
	if first.Text != "" {
		first.Origin = "human"
		w.turn(first)
	} else if len(w.main.messages) == 0 && !w.job.settled() {
		w.job.set("working", "blocked", awaitingPrompt)
		w.job.Needs = "send a prompt to start"
	}
	for {
		if next := w.dequeue(); next.command {
			w.runSlashCommand(next.Text)
		} else {
			w.turn(next)
		}
	}
}

// unlocked releases the lock while wait runs.
func (w *worker) unlocked(wait func()) {
	w.mu.Unlock()
	defer w.mu.Lock()
	wait()
}
