package monitor

import (
	"fmt"
	"path/filepath"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/internal/text"
	"handoff-tui/monitor/daemon"
)

// Mark is the condition of a channel.
type Mark int

// The marks, from nothing to say to the worst.
const (
	Empty  Mark = iota // nothing to read
	Good               // read, and alive
	Stale              // read, and standing still or out of date
	Broken             // could not be read, or reads as a fault
)

// Glyph is the mark's shape.
func (m Mark) Glyph() string { return [...]string{"·", "●", "○", "✕"}[m] }

// Health is one channel's reading in words.
type Health struct {
	Channel string
	Mark    Mark
	Reading string
	Repair  string
}

func (h Health) String() string {
	return strings.TrimSuffix(h.Channel+": "+h.Reading+" → "+h.Repair, " → ")
}

// channel is the name of one, as the user reads it.
type channel string

func (c channel) is(mark Mark, reading, repair string) Health {
	return Health{Channel: string(c), Mark: mark, Reading: ansi.Line(reading), Repair: ansi.Line(repair)}
}

// Health gives the state of each channel as a whole.
func (s *Snapshot) Health() []Health {
	return []Health{s.DaemonHealth(), s.registryHealth(), s.logHealth(), s.branchHealth()}
}

// DaemonHealth describes the daemon channel. Its mark and its repair are those of the daemon that most wants attention.
func (s *Snapshot) DaemonHealth() Health {
	h := s.healthOf(s.Daemon)
	if s.Daemon.Healthy() {
		for _, other := range s.OtherDaemons {
			h.Reading += "; " + s.healthOf(other).Reading
		}
	}
	return h
}

// healthOf names the daemon's agent after the first word, which is its state.
func (s *Snapshot) healthOf(d daemon.Reading) Health {
	h := s.describeDaemon(d)
	if end := strings.IndexAny(h.Reading, ",:"); end >= 0 && d.Title != "" {
		h.Reading = h.Reading[:end] + " (" + d.Title + ")" + h.Reading[end:]
	}
	return h
}

func (s *Snapshot) describeDaemon(d daemon.Reading) Health {
	const c channel = "daemon"
	switch {
	case d.Replacing():
		return c.is(Good, "restarting, as it does after an update", "")
	case d.State == daemon.Up:
		return c.is(Good, strings.TrimSuffix(fmt.Sprintf("up, pid %d, version %s", d.PID, d.Version), ", version "), "")
	case d.State == daemon.Idle:
		return c.is(Empty, "idle: not running, and no session needs it", "")
	case d.Frozen:
		return c.is(Broken, fmt.Sprintf("frozen: pid %d is stopped", d.PID), fmt.Sprintf("run `kill -CONT %d`", d.PID))
	case d.State == daemon.Frozen:
		return c.is(Broken, fmt.Sprintf("frozen: pid %d does not answer", d.PID),
			fmt.Sprintf("run `kill -9 %d` with the dashboard open, which starts a new one", d.PID))
	case d.Orphans == 0:
		return c.is(Broken, "down: it crashed, and its sessions have died",
			"continue them with c, or `handoff-tui continue --all`")
	}
	how := "was stopped"
	if d.Crashed() {
		how = "crashed"
	}
	reading := fmt.Sprintf("down: it %s under %s; each %s", how, text.Count(d.Orphans, "session"), d.Countdown(s.At))
	return c.is(Broken, reading, "run `"+d.StartCommand+"` now: it starts a daemon that adopts them")
}

func (s *Snapshot) registryHealth() Health {
	const c channel = "registry"
	r := s.Registry
	switch {
	case r.Err != nil:
		return c.is(Broken, "unreadable: "+r.Err.Cause, r.Err.Repair)
	case r.Problem != nil:
		return c.is(Stale, r.Problem.Cause, r.Problem.Repair)
	case s.Ledger.Err != nil:
		return c.is(Stale, s.Ledger.Err.Error(), "")
	case s.Polling != nil:
		return c.is(Stale, "file events are not available, so files are polled: "+s.Polling.Error(),
			"raise fs.inotify.max_user_watches and max_user_instances")
	case r.Checked.IsZero():
		return c.is(Good, r.Source, "")
	}
	return c.is(Good, r.Source+"; the CLI agreed "+text.Age(s.At.Sub(r.Checked))+" ago", "")
}

func (s *Snapshot) logHealth() Health {
	const c channel = "logs"
	followed := 0
	for _, r := range s.Rows {
		switch {
		case r.Log == nil:
		case r.Log.Err != nil:
			return c.is(Broken, r.Log.Err.Error(), "make that file readable")
		case r.Log.Path != "" && r.Live():
			followed++
		}
	}
	if followed == 0 {
		return c.is(Empty, "no live session to follow", "")
	}
	return c.is(Good, "following "+text.Count(followed, "transcript"), "")
}

func (s *Snapshot) branchHealth() Health {
	const c channel = "branches"
	h := c.is(Empty, "no session has a branch of its own", "")
	for _, repo := range s.Repos {
		name := filepath.Base(repo.Main)
		switch {
		case repo.Err != "":
			return c.is(Broken, name+": "+repo.Err, "")
		case repo.RemoteErr != "":
			h = c.is(Stale, fmt.Sprintf("%s: %s cannot be reached: %s", name, repo.Remote, repo.RemoteErr),
				"make `git ls-remote` work there without a prompt, or set remote_every = \"0s\"")
		case repo.ForgeErr != nil && h.Mark != Stale:
			h = c.is(Stale, name+": its pull requests cannot be read: "+repo.ForgeErr.Cause, repo.ForgeErr.Repair)
		case h.Mark != Stale:
			h = c.is(Good, "read in "+text.Count(len(s.Repos), "repository"), "")
		}
	}
	for _, r := range s.Rows {
		if r.Branch != nil && r.Branch.Err != nil {
			return c.is(Broken, r.Name+": "+r.Branch.Err.Error(), "run `git status` in "+r.Workspace.Dir)
		}
	}
	return h
}
