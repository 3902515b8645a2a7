package claude

import (
	"errors"
	"net"
	"time"

	"golang.org/x/sys/unix"

	"handoff-tui/ansi"
	"handoff-tui/internal/agent"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/proc"
)

// Prober inspects the daemon. It is for one goroutine.
type Prober struct {
	Home Home
	file cached[lockFile]
}

// Process reads the lock file and checks its process.
func (p *Prober) Process() agent.DaemonProcess {
	p.file.refresh(p.Home.Path("daemon.lock"))
	f := p.file.value
	info, alive := proc.Alive(f.PID, f.ProcStart)
	process := agent.DaemonProcess{
		Present: p.file.stamp.Exists(), Alive: alive, Frozen: alive && info.Stopped,
		PID: f.PID, Version: ansi.Line(f.Version), Started: time.UnixMilli(f.StartedAt),
	}
	if process.Present {
		return process
	}
	if log := filestamp.Of(p.Home.Path("daemon.log")); log.Exists() {
		process.Left = log.Time()
	}
	return process
}

// Connect connects to the control socket and hangs up without a word. It never blocks.
func (p *Prober) Connect() agent.Reach {
	conn, err := net.DialTimeout("unix", p.Home.Socket(), time.Second)
	switch {
	case err == nil:
		_ = conn.Close()
		return agent.Accepting
	case errors.Is(err, unix.EAGAIN):
		return agent.Backlogged
	}
	return agent.Unreachable
}
