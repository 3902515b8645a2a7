package claude

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/text"
)

// source is the agent.Registry. It reads the files, and once those have proved wrong it takes the CLI's word.
type source struct {
	*Backend
	files     Registry
	check     checkResult
	binary    filestamp.Stamp
	missing   error
	decodeErr string
	listed    []Listed // the CLI's answer, while it is the one that counts
	listedAt  time.Time
	finished  map[overruled]*Session // so that those sessions keep their pointers, and their logs are not read again
}

type overruled struct {
	listed Listed
	files  *Session
}

// NewRegistry makes a reader of the sessions.
func (b *Backend) NewRegistry() agent.Registry {
	return &source{Backend: b, files: Registry{Home: b.Home}, check: b.checks.Load()}
}

func (c *source) SetSkip(skip agent.Skip) {
	if !c.check.UseCLI { // the CLI's answer is laid over all the files
		c.files.Skip = skip
	}
}

func (c *source) Read(all, daemonAlive bool) agent.Listing {
	if all {
		var path string
		path, c.missing = c.Path()
		c.binary = filestamp.Of(path)
	}
	read := c.files.Read(all, daemonAlive)
	decodeErr := read.DecodeErr
	for _, s := range read.Sessions {
		decodeErr = errors.Join(decodeErr, s.Err)
	}
	c.decodeErr = text.OfError(errors.Join(read.Err, decodeErr))
	listing := agent.Listing{
		Workers:     read.Workers,
		SkippedLive: read.SkippedLive,
		Missing:     c.missing != nil,
		Fallback:    c.check.UseCLI && !c.listedAt.IsZero() && c.missing == nil,
		Source:      "read from files",
		Checked:     c.check.At,
	}
	sessions, failure := read.Sessions, text.OfError(read.Err)
	if listing.Fallback {
		sessions, failure = c.overrule(sessions), c.check.Err
	}
	if failure != "" {
		listing.Err = refusal.New(failure, "make Claude Code's config folder readable, or set CLAUDE_CONFIG_DIR")
	}
	listing.Problem = c.problem(listing.Fallback, decodeErr)
	listing.Sessions = make([]*agent.Session, len(sessions))
	for i, s := range sessions {
		listing.Sessions[i] = s.Neutral(c.Backend)
	}
	for _, s := range read.Interactive {
		listing.Interactive = append(listing.Interactive, s.Neutral(c.Backend))
	}
	return listing
}

func (c *source) problem(fallback bool, decodeErr error) *refusal.Refusal {
	switch {
	case fallback:
		return refusal.New("Claude Code's files disagree with its CLI, so the CLI is polled",
			"upgrade handoff-tui to get the speed back")
	case decodeErr != nil:
		return refusal.New(decodeErr.Error(), "remove a job that stays corrupt with `claude rm ID`")
	case c.missing != nil:
		return refusal.Of(c.missing, "")
	case c.check.Err != "":
		return refusal.New(c.check.Err, "make `claude agents --json` work")
	}
	return nil
}

// overrule takes the CLI's sessions, and keeps the corrupt jobs that it leaves out.
func (c *source) overrule(files []*Session) []*Session {
	rest, known := byID(files), c.finished
	sessions := make([]*Session, 0, len(c.listed))
	c.finished = map[overruled]*Session{}
	for _, l := range c.listed {
		key := overruled{l, rest[l.ID]}
		s := known[key]
		if s == nil {
			s = l.Over(key.files)
		}
		sessions = append(sessions, s)
		if !s.Live() {
			c.finished[key] = s
		}
		delete(rest, l.ID)
	}
	for _, s := range files {
		if rest[s.ID] != nil && s.Err != nil {
			sessions = append(sessions, s)
		}
	}
	return sessions
}

func byID(sessions []*Session) map[string]*Session {
	index := make(map[string]*Session, len(sessions))
	for _, s := range sessions {
		index[s.ID] = s
	}
	return index
}

func (c *source) Watched() []string {
	return append(c.files.Unsettled(), c.Home.Path(), c.Home.Path("jobs"), c.Home.Path("sessions"), c.Home.Path("daemon"))
}

func (c *source) Concerns(path string) agent.Change {
	switch dir, name := filepath.Dir(path), filepath.Base(path); {
	case dir == c.Home.Path("jobs"):
		return agent.ListChange
	case dir == c.Home.Path():
		if slices.Contains([]string{"daemon.lock", "jobs", "sessions", "daemon"}, name) {
			return agent.SessionChange
		}
	case filepath.Ext(name) == ".json" && strings.HasPrefix(dir, c.Home.Path()): // not a temporary file or a history
		return agent.SessionChange
	}
	return agent.NoChange
}

// session reads one session as it is now, for an action. It gives nil if there is none.
func (b *Backend) session(ctx context.Context, id string) (*Session, error) {
	s := b.Home.Session(id)
	if !b.checks.Load().UseCLI {
		return s, nil
	}
	slog.Debug("the files have proved wrong, so the CLI is asked", "session", id)
	listed, err := b.Agents(ctx)
	if i := slices.IndexFunc(listed, func(l Listed) bool { return l.ID == id }); i >= 0 {
		return listed[i].Over(s), nil
	}
	return nil, err
}
