package claude

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/proc"
)

// idLength is how much of a conversation's id the CLI takes for a job's.
const idLength = 8

// interactive reports whether a person runs this process in a terminal. The CLI gives `claude -p` the same kind.
func (w workerFile) interactive() bool {
	return w.Kind == "interactive" && w.JobID == "" && !strings.HasPrefix(w.Entrypoint, "sdk") && validID(w.SessionID)
}

// interactiveSession makes a session of a worker, and keeps the pointer of the last reading if nothing has changed.
// Taken are those that this reading has already found.
func (r *Registry) interactiveSession(w workerFile, info proc.Info, taken []*Session) *Session {
	id := w.SessionID[:min(len(w.SessionID), idLength)]
	if r.jobs[id] != nil || slices.ContainsFunc(taken, func(s *Session) bool { return s.ID == id }) {
		id = fmt.Sprint(id, "-", w.PID) // one conversation can be open in several places
	}
	process, name := w.process(info), cmp.Or(safeName(w.Name), id)
	for _, s := range r.interactive {
		if s.ID == id && s.Process == process && s.Name == name {
			return s
		}
	}
	state := Working
	if process.Status == Waiting {
		state = Blocked
	}
	job := &Job{
		SessionID: w.SessionID,
		Name:      name,
		Reported:  state,
		Tempo:     TempoIdle,
		LaunchDir: w.Cwd,
		Created:   time.UnixMilli(w.StartedAt),
		Updated:   process.StatusSince,
	}
	return &Session{ID: id, Job: job, Process: process, State: state, Interactive: true}
}

// interactivePhase takes the worker's word, since no job says more. A turn that ends in a question is only idle.
func (s *Session) interactivePhase() agent.Phase {
	switch s.Status {
	case Waiting:
		return agent.Prompting
	case Busy:
		return agent.Working
	}
	return agent.Idle
}
