package standin

import (
	"os"
	"path/filepath"

	"handoff-tui/internal/proc"
)

// process is a pid with the start time that tells it from a later one.
type process struct {
	PID   int    `json:"pid"`
	Start string `json:"procStart"`
}

func identify(pid int) process {
	info, _ := proc.Inspect(pid)
	return process{pid, info.Start}
}

func (p process) alive() bool {
	_, ok := proc.Alive(p.PID, p.Start)
	return ok
}

// lock is daemon.lock.
type lock struct {
	process
	Version   string `json:"version"`
	StartedAt int64  `json:"startedAt"`
	Origin    string `json:"origin"`
}

func (h home) daemon() process {
	l, _ := load[lock](h.path("daemon.lock"))
	return l.process
}

// roster is daemon/roster.json.
type roster struct {
	Proto      int               `json:"proto"`
	Supervisor int               `json:"supervisorPid"`
	UpdatedAt  int64             `json:"updatedAt"`
	Workers    map[string]hosted `json:"workers"`
}

// hosted is a worker in the roster. The real one is two processes, a pty host and its child; ours is both.
type hosted struct {
	process
	ReplPID   int    `json:"replPid"`
	ReplStart string `json:"replProcStart"`
	SessionID string `json:"sessionId"`
	Cwd       string `json:"cwd"`
	StartedAt int64  `json:"startedAt"`
	Attempt   int    `json:"attempt"`
}

func (h home) roster() map[string]hosted {
	r, _ := load[roster](h.path("daemon", "roster.json"))
	return r.Workers
}

// session is sessions/<pid>.json.
type session struct {
	process
	SessionID       string `json:"sessionId"`
	Cwd             string `json:"cwd"`
	StartedAt       int64  `json:"startedAt"`
	Version         string `json:"version"`
	Kind            string `json:"kind"`
	Name            string `json:"name,omitempty"`
	JobID           string `json:"jobId"`
	Status          string `json:"status"`
	WaitingFor      string `json:"waitingFor,omitempty"`
	StatusUpdatedAt int64  `json:"statusUpdatedAt"`
}

// sessions maps the id of each job that has a live process to its session.
func (h home) sessions() map[string]session {
	live := map[string]session{}
	entries, _ := os.ReadDir(h.path("sessions"))
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		if s, err := load[session](h.path("sessions", entry.Name())); err == nil && s.alive() {
			live[s.JobID] = s
		}
	}
	return live
}
