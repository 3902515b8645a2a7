package monitor

import (
	"fmt"
	"slices"
	"time"

	"handoff-tui/internal/claude"
)

// DaemonState is the daemon channel's reading.
type DaemonState string

// The daemon's states. Idle is absent and healthy: no session needs it.
const (
	DaemonUp     DaemonState = "up"
	DaemonIdle   DaemonState = "idle"
	DaemonDown   DaemonState = "down"
	DaemonFrozen DaemonState = "frozen"
)

// Daemon is the daemon channel.
type Daemon struct {
	claude.Lock
	State   DaemonState
	Since   time.Time // when the state began; zero if that was before we looked
	Orphans int       // workers that live without it
}

// Crashed reports whether it went away without being told to.
func (d Daemon) Crashed() bool { return d.State == DaemonDown && d.Present }

// Healthy reports whether sessions can count on it.
func (d Daemon) Healthy() bool { return d.State == DaemonUp || d.State == DaemonIdle }

// Countdown says how long an orphan has left.
func (d Daemon) Countdown(now time.Time) string {
	if left := orphanLife - now.Sub(d.Since); d.Since.IsZero() {
		return "exits within 60s"
	} else if left >= time.Second {
		return fmt.Sprintf("exits in about %ds", left/time.Second)
	}
	return "exits any moment now"
}

type daemonChannel struct {
	prober    claude.Prober
	reading   Daemon
	reach     claude.Reach
	connected time.Time
	silent    time.Time // since when it has been alive and unreachable
}

func (c *daemonChannel) read(lock claude.Lock, sessions []*claude.Session, now time.Time) Daemon {
	first := c.reading.State == ""
	// A connect to a stopped process would only fill its backlog.
	if !lock.Frozen &&
		(first || lock != c.reading.Lock || now.Sub(c.connected) >= connectEvery || lock.Alive != (c.reach == claude.Accepting)) {
		c.reach, c.connected = c.prober.Home.Connect(), now
	}
	if !lock.Alive || c.reach != claude.Unreachable {
		c.silent = time.Time{}
	} else if c.silent.IsZero() {
		if c.silent = now; first {
			c.silent = lock.Started
		}
	}
	live := 0
	for _, s := range sessions {
		if s.Live() {
			live++
		}
	}
	d := Daemon{Lock: lock, Since: c.reading.Since}
	switch {
	case lock.Frozen || c.reach == claude.Backlogged:
		d.State = DaemonFrozen
	case c.reach == claude.Accepting:
		d.State = DaemonUp
	case lock.Alive && c.reading.State == DaemonDown && now.Sub(c.silent) < socketGrace:
		d.State, d.Orphans = DaemonDown, live
	case lock.Alive && (live == 0 || now.Sub(c.silent) < socketGrace):
		d.State = DaemonUp
	case lock.Alive:
		d.State = DaemonFrozen
	case live > 0 || slices.ContainsFunc(sessions, func(s *claude.Session) bool { return lock.Present && abandoned(s) }):
		d.State, d.Orphans = DaemonDown, live
	default:
		d.State = DaemonIdle
	}
	if !first && d.State != c.reading.State {
		d.Since = now
	}
	c.reading = d
	return d
}

// abandoned reports whether a job was cut off in mid-turn, and no daemon has been there since to say so.
func abandoned(s *claude.Session) bool {
	cutOff := s.Err == nil && !s.Live() && !s.Reported.Final() && s.Reported != claude.Blocked && died(s, nil)
	// Its pty host outlives it by some seconds, in which the CLI does not yet call it failed.
	return cutOff && (s.State == claude.Failed || s.Hosted) || s.Err == nil && resumedAndLost(s, nil)
}
