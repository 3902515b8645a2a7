package agent

import (
	"time"

	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/task"
)

// Registry reads an agent's sessions again and again. It keeps what it has decoded, and is for one goroutine.
type Registry interface {
	// Read looks at every session that has not come to its end, or at all of them. It starts no process.
	Read(all, daemonAlive bool) Listing
	// SlowRead gives the work that needs a subprocess, if any is due, and otherwise nil.
	SlowRead(SlowOptions) task.Task
	// Watched lists the folders in which a change may concern the next Read.
	Watched() []string
	// Concerns says what a changed file in one of those folders means.
	Concerns(path string) Change
}

// Skipper is a Registry that can leave out sessions without reading them.
type Skipper interface {
	// SetSkip has each later Read ask about every session.
	SetSkip(Skip)
}

// Skip reports whether a session may be left out. It is given the file that holds the session's state, and its worker,
// which is zero if it has no process.
type Skip func(id string, file filestamp.File, worker Worker) bool

// SlowOptions say which slow readings are wanted.
type SlowOptions struct {
	Now        time.Time
	CrossCheck bool // the quick reading may be checked against a slower, surer one
	OneShot    bool // the caller waits for the result, and will not ask again
}

// Change is how much of a registry a changed file may have altered.
type Change int

// The extents of a change.
const (
	NoChange Change = iota
	SessionChange
	ListChange
)

// Listing is one reading of a registry.
type Listing struct {
	Sessions    []*Session // one that has not changed keeps its pointer
	Interactive []*Session // those that the user runs in terminals
	Workers     []Worker   // every live process of the agent's, interactive ones too
	SkippedLive int        // how many sessions with a process a Skip has left out

	Err      *refusal.Refusal // it cannot be read at all; Sessions is then as last seen
	Problem  *refusal.Refusal // something is amiss, though the sessions could be read
	Missing  bool             // the agent is not installed
	Fallback bool             // it is read in the slow way, since the quick one has proved wrong
	Source   string           // how it is read, in words
	Checked  time.Time        // when the quick reading was last checked
}

// Worker is a live process of an agent.
type Worker struct {
	PID         int
	Agent       string // the name of its backend
	Session     string // the id of its background session, or ""
	Dir         string
	Prompting   bool // it shows a dialog
	Interactive bool // a person runs it in a terminal
}
