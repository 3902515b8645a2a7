package claude

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/agent"
)

// State is a session's state as `claude agents --json` names it.
type State string

// The states. Starting, Resuming, Running and Crashed appear only in a job's file.
const (
	Working  State = "working"
	Blocked  State = "blocked"
	Done     State = "done"
	Failed   State = "failed"
	Stopped  State = "stopped"
	Starting State = "starting"
	Resuming State = "resuming"
	Running  State = "running"
	Crashed  State = "crashed"
)

// Final reports whether the state ends a job.
func (s State) Final() bool { return s == Done || s == Failed || s == Stopped }

// Status is what a live process says that it is doing.
type Status string

// The statuses. Shell is a finished turn with a background command left running.
const (
	Busy    Status = "busy"
	Idle    Status = "idle"
	Waiting Status = "waiting"
	Shell   Status = "shell"
)

// Tempo is a job's own account of its turn.
type Tempo string

// The tempos.
const (
	TempoActive  Tempo = "active"
	TempoIdle    Tempo = "idle"
	TempoBlocked Tempo = "blocked"
)

// permissionPrompt is the WaitingFor of a session that asks to use a tool.
const permissionPrompt = "permission prompt"

// Session is one session, put together from its files and its processes. It is never changed once read,
// and its texts are safe to show.
type Session struct {
	*Job
	Process
	ID       string
	State    State // as the CLI would list it
	Hosted   bool  // a daemon or pty host holds it, so it can be restarted
	Restarts int

	Interactive bool // it has no job's file, and its Job is made up from its worker's

	converted *agent.Session
}

// Job is what a session's state file says.
type Job struct {
	SessionID      string // of its present transcript
	FirstSessionID string // differs after a /clear. Only this id wakes the job: the later one starts a copy
	Name           string
	Intent         string // the prompt, cut to maxIntent
	Reported       State
	Tempo          Tempo
	Detail, Needs  string
	Questions      []agent.Question
	Awaits         string // the side work that will wake it
	Result         string
	Tasks          agent.Tasks
	Exec           bool // a shell command, with no conversation
	LaunchDir      string
	WorktreePath   string // a worktree that the CLI made
	WorktreeBranch string
	TranscriptHint string
	Created        time.Time
	Updated        time.Time
	Err            error // the file does not decode
}

// Process is what a session's live worker says. It is zero when there is none.
type Process struct {
	PID         int
	Frozen      bool
	Dir         string
	Status      Status
	WaitingFor  string
	StatusSince time.Time
	RunsSince   time.Time
}

// Live reports whether the session has a worker.
func (s *Session) Live() bool { return s.PID != 0 }

// unreadable is the fault of a job whose file does not decode, or holds a value that this version does not know.
func (s *Session) unreadable() error {
	known := []State{Working, Blocked, Done, Failed, Stopped, Starting, Resuming, Running, Crashed}
	var unknown string
	switch {
	case s.Err != nil:
		return s.Err
	case !slices.Contains(known, s.State):
		unknown = "state " + string(s.State)
	case !slices.Contains(known, s.Reported):
		unknown = "state " + string(s.Reported)
	case !slices.Contains([]Tempo{TempoActive, TempoIdle, TempoBlocked}, s.Tempo):
		unknown = "tempo " + string(s.Tempo)
	case !slices.Contains([]Status{"", Busy, Idle, Waiting, Shell}, s.Status):
		unknown = "status " + string(s.Status)
	default:
		return nil
	}
	return errors.New("the registry reports the " + unknown + ", which this version does not know")
}

// Neutral is the session in no vendor's terms. It is made once, so that it keeps its pointer.
func (s *Session) Neutral(b *Backend) *agent.Session {
	if s.converted != nil {
		return s.converted
	}
	process := "no process"
	if s.Live() {
		process = fmt.Sprintf("pid %d is %s", s.PID, cmp.Or(s.Status, "starting"))
	}
	s.converted = &agent.Session{
		Backend: b, ID: s.ID, Name: s.Name, Prompt: s.Intent,
		Conversation: cmp.Or(s.FirstSessionID, s.SessionID), LogID: s.SessionID,
		LaunchDir: s.LaunchDir, Dir: s.Dir, Worktree: s.WorktreePath, WorktreeBranch: s.WorktreeBranch,
		Created: s.Created, Updated: s.Updated, PhaseSince: s.StatusSince,
		PID: s.PID, Frozen: s.Frozen, Restarts: s.Restarts, RunsSince: s.RunsSince,
		State:       s,
		StatusText:  string(s.State) + "; " + process,
		Detail:      s.Detail,
		Needs:       ansi.Line(s.Needs),
		Result:      s.Result,
		Tasks:       s.Tasks,
		Interactive: s.Interactive,
		Background:  s.Status == Shell || s.Status == Busy,
		CutOff:      s.cutOff(),
		NoLog:       s.Exec,
		Err:         s.unreadable(),
	}
	if s.Interactive {
		s.converted.StatusText = "interactive; " + process
	}
	if s.Live() { // side work ends with the process, though the job's file may still list it
		s.converted.WakesOn = s.Awaits
	}
	if s.Status == Waiting && s.Needs == "" {
		s.converted.Detail = s.WaitingFor
	}
	return s.converted
}

// native is the session that Neutral was made of.
func native(s *agent.Session) *Session {
	own, _ := s.State.(*Session)
	return own
}

// startGrace is how long the CLI lets a new job be without a process.
const startGrace = 5 * time.Second

// derive is the CLI's own rule for the state that it lists.
func (s *Session) derive(now time.Time) State {
	switch {
	case s.Status == Busy:
		return Working
	case s.Reported.Final() && s.Tempo != TempoActive:
		return s.Reported
	case !s.Live() && !s.Hosted && s.Reported != Blocked && now.Sub(s.Created) > startGrace:
		return Failed
	case s.Status == Waiting || s.Tempo == TempoBlocked:
		return Blocked
	}
	return Working
}
