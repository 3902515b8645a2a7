package agent

import (
	"context"
	"errors"
	"slices"
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/proc"
)

// Session is one session, as its agent's registry has it.
type Session struct {
	Backend      Backend
	ID, Name     string
	Conversation string // the agent's own id for the conversation, by which it is resumed
	LogID        string // the id of its present transcript, which changes when the conversation is cleared
	Prompt       string // the start of what it was launched with

	Interactive bool // the user runs it in a terminal, and we only watch it

	LaunchDir      string
	Dir            string // where its process stands
	Worktree       string // one that the agent itself has made for it
	WorktreeBranch string

	Created    time.Time
	Updated    time.Time // when the registry last wrote of it
	PhaseSince time.Time // when its process last began to work, to wait or to rest
	RunsSince  time.Time // when its process was started, if the agent says
	PID        int       // 0 when it has no process
	Frozen     bool      // its process has been stopped by a signal
	Restarts   int
	Host       int    // the shared process that has it loaded, also between turns; 0 if there is none
	Variable   string // if sessions share a process, the NAME=value entry that its own commands are started with

	State       State
	StatusText  string // what the registry says of it, in the agent's own words
	Detail      string // what it is doing or has done, in its own words
	Needs       string // what it waits for, in short
	WakesOn     string // what will wake it by itself once its turn is over, such as "a monitor: the suite"
	Result      string // what it has reported at the end of its last turn, if anything
	Retrying    string // why the API has not answered, where the log does not tell
	Tasks       Tasks
	Unconfirmed bool  // a slower reading is under way, which may give it another phase
	Background  bool  // a command that it started is still running
	Delegates   bool  // the registry says that a subagent of its own is at work
	CutOff      bool  // it died in mid-turn, and no daemon has been there since to say so
	NoLog       bool  // it is a plain command, with no conversation
	Err         error // its entry cannot be read, or holds something that this version does not know
}

// Tasks is how far a session has come in the list of tasks that it keeps.
type Tasks struct {
	Done    int    `json:"done"`
	Total   int    `json:"total"`
	Current string `json:"-"` // the one that it works on, or ""
}

// Live reports whether the session has a process.
func (s *Session) Live() bool { return s.PID != 0 }

// Runs reports whether a process is the session's own, or was started by it.
func (s *Session) Runs(pid int) bool {
	below := s.Live() && slices.Contains(proc.Lineage(pid), s.PID)
	return below && (s.Variable == "" || proc.StartedWith(pid, s.Variable))
}

// IsHelper reports whether a process is one that the session's host keeps in its folder, such as an MCP server. It does
// no work of its own, and a stop does not end it.
func (s *Session) IsHelper(pid int) bool {
	return s.Host != 0 && slices.Contains(proc.Lineage(pid), s.Host) && !proc.StartedWith(pid, s.Variable)
}

// HasScreen reports whether its agent's sessions draw on a terminal.
func (s *Session) HasScreen() bool {
	_, draws := s.Backend.(Terminal)
	return draws
}

// Screen is what the session's terminal shows.
func (s *Session) Screen(ctx context.Context) (ansi.Screen, error) {
	terminal, ok := s.Backend.(Terminal)
	if !ok {
		return ansi.Screen{}, errors.New(s.Backend.Info().Title + " draws no screen")
	}
	return terminal.Screen(ctx, s.ID)
}

// Phase is where a session stands in its turn.
type Phase string

// The phases.
const (
	Unknown   Phase = "unknown"   // see Session.Err
	Starting  Phase = "starting"  // it is in mid-turn, and about to be given a process
	Working   Phase = "working"   // it is in mid-turn
	Prompting Phase = "prompting" // it is in mid-turn, and shows a dialog
	Asking    Phase = "asking"    // its turn has ended with a request
	Dead      Phase = "dead"      // its process went away in mid-turn
	Failed    Phase = "failed"    // it has reported a failure, or never started
	Stopped   Phase = "stopped"   // it was stopped on purpose
	Idle      Phase = "idle"      // it is alive and its turn is over, with no result and no question
	Done      Phase = "done"
)

// MidTurn reports whether a turn is under way.
func (p Phase) MidTurn() bool { return p == Starting || p == Working || p == Prompting }

// Evidence is what the other channels say of a session.
type Evidence struct {
	Log        *Activity // nil if it has not been read
	DaemonDown bool
	Now        time.Time
}

// State is what a registry says of a session. That lags behind the truth at some points of a turn, and which points
// those are depends on the agent, so the backend weighs it against the other channels.
type State interface {
	// Phase is pure.
	Phase(Evidence) Phase
}

// Phase makes a Phase the State of a session whose registry needs no weighing.
func (p Phase) Phase(Evidence) Phase { return p }
