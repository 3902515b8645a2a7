package agent

import (
	"context"
	"time"
)

// Daemon is the part of a Backend whose sessions depend on a background service.
type Daemon interface {
	DaemonInfo() DaemonInfo
	// NewProbe makes a prober, which is for one goroutine.
	NewProbe() Probe
	// StartDaemon starts a new one, which adopts the sessions that live. The survivor is any one of them.
	StartDaemon(ctx context.Context, survivor *Session) error
}

// DaemonInfo is what has to be known of a daemon to explain its loss.
type DaemonInfo struct {
	OrphanLife   time.Duration // how long a session outlives it; 0 if they die with it
	StartCommand string        // with which the user can start one
}

// Probe inspects a daemon without disturbing it.
type Probe interface {
	// Process reads its pid file and checks its process.
	Process() DaemonProcess
	// Connect connects to its socket and hangs up. It never blocks.
	Connect() Reach
}

// DaemonProcess is what a daemon's pid file and its process say.
type DaemonProcess struct {
	Present bool // a crash leaves the file, and a deliberate stop does not
	Alive   bool
	Frozen  bool
	Leaving bool // it has been told to stop or restart, and waits for its sessions
	PID     int
	Version string
	Started time.Time
	Left    time.Time // when one that has no pid file was last heard of; zero if that cannot be told
}

// Reach is the outcome of a connect to a daemon's socket.
type Reach int

// The outcomes.
const (
	Unreachable Reach = iota
	Accepting
	Backlogged // something listens, and has stopped accepting
)
