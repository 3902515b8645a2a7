package standin

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"handoff-tui/internal/proc"
	"handoff-tui/internal/standin/script"
)

// home is the config folder.
type home string

func findHome() home {
	dir, _ := filepath.Abs(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(os.Getenv("HOME"), ".claude")))
	return home(dir)
}

func (h home) path(names ...string) string { return filepath.Join(string(h), filepath.Join(names...)) }

// runtime is a path in the folder of the daemon's sockets.
func (h home) runtime(name string) string {
	sum := sha256.Sum256([]byte(norm.NFC.String(string(h))))
	return filepath.Join(fmt.Sprintf("/tmp/cc-daemon-%d/%x", os.Getuid(), sum[:4]), name)
}

func (h home) socket() string { return h.runtime("control.sock") }

// job is jobs/<id>/state.json.
type job struct {
	State           string    `json:"state"`
	Detail          string    `json:"detail"`
	Tempo           string    `json:"tempo"`
	InFlight        *inFlight `json:"inFlight,omitempty"`
	Fan             []task    `json:"fan,omitempty"`
	Tokens          int       `json:"tokens,omitempty"`
	Needs           string    `json:"needs,omitempty"`
	NeedsAsk        *ask      `json:"needsAsk,omitempty"`
	Block           *block    `json:"block,omitempty"`
	Output          *output   `json:"output"`
	Transcript      string    `json:"linkScanPath,omitempty"`
	Template        string    `json:"template"`
	Flags           []string  `json:"respawnFlags"`
	Intent          string    `json:"intent"`
	Name            string    `json:"name,omitempty"`
	NameSource      string    `json:"nameSource,omitempty"`
	SessionID       string    `json:"sessionId"`
	ResumeSessionID string    `json:"resumeSessionId"`
	ID              string    `json:"daemonShort"`
	CLIVersion      string    `json:"cliVersion"`
	Cwd             string    `json:"cwd"`
	WorktreePath    string    `json:"worktreePath,omitempty"`
	WorktreeBranch  string    `json:"worktreeBranch,omitempty"`
	Backend         string    `json:"backend"`
	CreatedAt       string    `json:"createdAt"`
	UpdatedAt       string    `json:"updatedAt"`
	FirstTerminalAt *string   `json:"firstTerminalAt"`
	LastTerminalAt  string    `json:"lastTerminalAt,omitempty"`
}

type inFlight struct {
	Tasks int      `json:"tasks"`
	Kinds []string `json:"kinds"`
}

// task is a subagent or a background shell.
type task struct {
	ID        string `json:"id"`
	Kind      string `json:"kind"`
	Label     string `json:"label"`
	StartedAt int64  `json:"startedAt"`
	DoneAt    int64  `json:"doneAt,omitempty"`
}

type ask struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

type block struct {
	Questions []script.Question `json:"questions"`
}

type output struct {
	Result string `json:"result"`
}

func newJob(dir string, o options) job {
	session := uuid()
	j := job{
		State: "working", Detail: "starting…", Tempo: "active", Template: "bg", Backend: "daemon", CLIVersion: Version,
		Flags: o.flags, Intent: o.prompt, Name: o.name, Cwd: dir, CreatedAt: now(),
		ID: session[:8], SessionID: session, ResumeSessionID: session,
	}
	if j.Name != "" {
		j.NameSource = "user"
	}
	return j
}

// set moves the job to a state in which it needs nothing.
func (j *job) set(state, tempo, detail string) {
	j.State, j.Tempo, j.Detail = state, tempo, detail
	j.Needs, j.NeedsAsk, j.Block = "", nil, nil
	if j.settled() {
		at := now()
		j.FirstTerminalAt, j.LastTerminalAt = cmp.Or(j.FirstTerminalAt, &at), at
	}
}

func (j *job) settled() bool {
	return (j.State == "done" || j.State == "failed" || j.State == "stopped") && j.Tempo != "active"
}

func (j *job) dir() string { return cmp.Or(j.WorktreePath, j.Cwd) }

func (h home) job(id string) (job, error) { return load[job](h.path("jobs", id, "state.json")) }

func (h home) saveJob(j job) error {
	j.UpdatedAt = now()
	return save(h.path("jobs", j.ID, "state.json"), j)
}

// jobs leaves out what does not decode, as the real CLI does.
func (h home) jobs() []job {
	var jobs []job
	entries, _ := os.ReadDir(h.path("jobs"))
	for _, entry := range entries {
		if j, err := h.job(entry.Name()); err == nil {
			j.ID = entry.Name()
			jobs = append(jobs, j)
		}
	}
	return jobs
}

// process is a pid with the start time that tells it from a later one. It is also the heart of daemon.lock.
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

func load[T any](path string) (value T, err error) {
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &value)
	}
	return value, err
}

// save replaces a file through a rename. It does not sync: nothing here has to outlive the machine.
func save[T any](path string, value T) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	temp := path + ".tmp." + token(4)
	if err := os.WriteFile(temp, data, 0o600); err != nil {
		return err
	}
	return os.Rename(temp, path)
}

func appendLine[T any](path string, value T) error {
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(file)
	encoder.SetEscapeHTML(false)
	return errors.Join(encoder.Encode(value), file.Close())
}

// loadLines decodes a file of JSON lines, which may be absent, and passes over those that do not fit.
func loadLines[T any](path string) []T {
	var values []T
	data, _ := os.ReadFile(path)
	for line := range strings.Lines(string(data)) {
		var value T
		if json.Unmarshal([]byte(line), &value) == nil {
			values = append(values, value)
		}
	}
	return values
}

func writeFile(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o644)
}

func now() string { return time.Now().UTC().Format("2006-01-02T15:04:05.000Z") }

func millis() int64 { return time.Now().UnixMilli() }

func token(size int) string {
	bytes := make([]byte, size)
	_, _ = rand.Read(bytes)
	return hex.EncodeToString(bytes)
}

func uuid() string {
	return token(4) + "-" + token(2) + "-4" + token(2)[1:] + "-8" + token(2)[1:] + "-" + token(6)
}
