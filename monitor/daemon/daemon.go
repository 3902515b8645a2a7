package daemon

import (
	"fmt"
	"slices"
	"time"

	"handoff-tui/internal/agent"
)

const (
	connectEvery = 10 * time.Second
	socketGrace  = time.Second // a live daemon is without its socket while it starts and exits
	// updateGrace is how long a daemon that has left in good order may take to be replaced, as at an auto-update.
	updateGrace = 4 * time.Second
)

// State is a daemon's condition.
type State string

// The states. Idle is absent and healthy: no session needs it.
const (
	Up     State = "up"
	Idle   State = "idle"
	Down   State = "down"
	Frozen State = "frozen"
)

// Reading is what the channel says.
type Reading struct {
	agent.DaemonProcess
	agent.DaemonInfo
	Agent   string // the name of its backend
	Title   string // of its agent, in sentences
	State   State
	Since   time.Time // when the state began; zero if that was before we looked
	Orphans int       // sessions whose process lives without it
}

// Crashed reports whether it went away without being told to.
func (r Reading) Crashed() bool { return r.State == Down && r.Present }

// Replacing reports whether it has only just left, so that another is expected in its place.
func (r Reading) Replacing() bool { return r.State == Up && !r.Present }

// Healthy reports whether sessions can count on it.
func (r Reading) Healthy() bool { return r.State == Up || r.State == Idle }

// Worse reports whether it wants more attention than another.
func (r Reading) Worse(other Reading) bool {
	order := []State{Idle, Up, Frozen, Down}
	return slices.Index(order, r.State) > slices.Index(order, other.State)
}

// Countdown says how long an orphan has left.
func (r Reading) Countdown(now time.Time) string {
	left := r.OrphanLife - now.Sub(r.Since)
	switch {
	case r.Since.IsZero():
		return fmt.Sprintf("exits within %ds", r.OrphanLife/time.Second)
	case left >= time.Second:
		return fmt.Sprintf("exits in about %ds", left/time.Second)
	}
	return "exits any moment now"
}

// Channel follows one agent's daemon. It is for one goroutine.
type Channel struct {
	probe     agent.Probe // nil for an agent that has no daemon
	reading   Reading
	reach     agent.Reach
	connected time.Time
	silent    time.Time // since when it has been alive and unreachable
	left      time.Time // since when it has had no pid file
}

// New makes the channel of an agent's daemon, which may be nil.
func New(name string, d agent.Daemon) *Channel {
	c := &Channel{reading: Reading{Agent: name}}
	if d != nil {
		c.probe, c.reading.DaemonInfo = d.NewProbe(), d.DaemonInfo()
	}
	return c
}

// Process is the cheapest look at the daemon.
func (c *Channel) Process() agent.DaemonProcess {
	if c.probe == nil {
		return agent.DaemonProcess{}
	}
	return c.probe.Process()
}

// Read gives the daemon's state. The sessions tell a daemon that is missed from one that nobody needs.
func (c *Channel) Read(p agent.DaemonProcess, listing agent.Listing, now time.Time) Reading {
	if c.probe == nil {
		c.reading.State = Idle
		return c.reading
	}
	c.connect(p, now)
	c.noteLeaving(p, now)
	live, cutOff := listing.SkippedLive, false
	for _, s := range listing.Sessions {
		if s.Live() {
			live++
		}
		cutOff = cutOff || s.CutOff
	}
	next := c.reading
	next.DaemonProcess, next.Orphans = p, 0
	next.State = c.state(p, live, cutOff, now)
	if next.State == Down {
		next.Orphans = live
	}
	if c.reading.State != "" && next.State != c.reading.State {
		next.Since = now
		if next.State == Down && c.reading.Replacing() {
			next.Since = c.left
		}
	}
	c.reading = next
	return next
}

func (c *Channel) connect(p agent.DaemonProcess, now time.Time) {
	first := c.reading.State == ""
	surprising := p != c.reading.DaemonProcess || p.Alive != (c.reach == agent.Accepting)
	due := first || surprising || now.Sub(c.connected) >= connectEvery
	if due && !p.Frozen { // a connect to a stopped process would only fill its backlog
		c.reach, c.connected = c.probe.Connect(), now
	}
	switch {
	case !p.Alive || c.reach != agent.Unreachable:
		c.silent = time.Time{}
	case first:
		c.silent = p.Started
	case c.silent.IsZero():
		c.silent = now
	}
}

func (c *Channel) noteLeaving(p agent.DaemonProcess, now time.Time) {
	switch first := c.reading.State == ""; {
	case p.Present:
		c.left = time.Time{}
	case first:
		c.left = p.Left
	case c.reading.Present:
		c.left = now
	}
}

func (c *Channel) state(p agent.DaemonProcess, live int, cutOff bool, now time.Time) State {
	starting := p.Alive && now.Sub(c.silent) < socketGrace
	justLeft := now.Sub(c.left).Abs() < updateGrace && c.reading.State != Down
	switch {
	case p.Frozen || c.reach == agent.Backlogged:
		return Frozen
	case c.reach == agent.Accepting:
		return Up
	case starting && c.reading.State == Down:
		return Down
	case starting, p.Alive && live == 0:
		return Up
	case p.Alive:
		return Frozen
	case live > 0 && justLeft:
		return Up
	case live > 0, p.Present && cutOff:
		return Down
	}
	return Idle
}
