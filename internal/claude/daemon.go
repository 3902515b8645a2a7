package claude

import (
	"errors"
	"net"
	"time"

	"golang.org/x/sys/unix"

	"handoff-tui/ansi"
	"handoff-tui/internal/proc"
)

// Lock is what the daemon's lock file and its process say.
type Lock struct {
	Present bool // a crash leaves the file, a deliberate stop does not
	Alive   bool
	Frozen  bool
	PID     int
	Version string
	Started time.Time
}

// Prober inspects the daemon. It is for one goroutine.
type Prober struct {
	Home Home
	file cached[lockFile]
}

// Lock reads the lock file and checks its process.
func (p *Prober) Lock() Lock {
	p.file.refresh(p.Home.Path("daemon.lock"))
	f := p.file.value
	info, alive := proc.Alive(f.PID, f.ProcStart)
	return Lock{
		Present: p.file.stamp.Exists(), Alive: alive, Frozen: alive && info.Stopped,
		PID: f.PID, Version: ansi.Line(f.Version), Started: time.UnixMilli(f.StartedAt),
	}
}

// Reach is the outcome of a connect to the control socket.
type Reach int

// The outcomes.
const (
	Unreachable Reach = iota
	Accepting
	Backlogged // something listens and has stopped accepting
)

// Connect connects to the control socket and hangs up without a word. It never blocks.
func (h Home) Connect() Reach {
	conn, err := net.DialTimeout("unix", h.Socket(), time.Second)
	switch {
	case err == nil:
		_ = conn.Close()
		return Accepting
	case errors.Is(err, unix.EAGAIN):
		return Backlogged
	}
	return Unreachable
}
