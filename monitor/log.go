package monitor

import (
	"errors"
	"io/fs"
	"slices"
	"time"

	"handoff-tui/internal/claude"
	"handoff-tui/internal/filestamp"
)

// Activity is the log channel: what the end of a session's transcript says.
type Activity struct {
	Path      string // "" when no transcript has been found
	Err       error
	Moved     time.Time // the last sign of progress, in this log, a subagent's or on the screen
	Size      int64
	Model     string
	Branch    string
	Context   int
	TurnOver  bool
	Attempts  int
	Asked     time.Time
	Last      claude.Entry
	Calls     []claude.Entry // those without a result
	Repeated  claude.Entry
	Repeats   int
	Subagents []claude.Subagent
}

// Open reports whether the log ends in the middle of a turn.
func (a *Activity) Open() bool { return !a.TurnOver && !a.Last.At.IsZero() }

// InTool reports whether it waits for a tool or a subagent, which may rightly take long.
func (a *Activity) InTool() bool {
	return len(a.Calls) > 0 || slices.ContainsFunc(a.Subagents, func(s claude.Subagent) bool { return !s.Finished })
}

// logChannel follows one session's transcript.
type logChannel struct {
	transcript *claude.Transcript
	reading    *Activity
	session    *claude.Session // as it was at the last reading
	searched   time.Time
	screen     screenSample
}

func (c *logChannel) read(home claude.Home, s *claude.Session, now time.Time) *Activity {
	changed := s != c.session
	if !s.Live() && !changed {
		return c.reading
	}
	if c.transcript != nil && c.session.SessionID != s.SessionID {
		c.transcript = nil
	}
	c.session = s
	grew, err := c.advance(home, s, changed, now)
	t := c.transcript
	if t == nil {
		if c.reading == nil || c.reading.Path != "" || errText(err) != errText(c.reading.Err) {
			c.reading = &Activity{Err: err}
		}
		return c.reading
	}
	var agents []claude.Subagent
	if c.reading != nil {
		agents = c.reading.Subagents
	}
	known := agents
	if grew || changed || c.reading.InTool() {
		agents = claude.Subagents(t.Path, known)
	}
	if grew || !slices.Equal(agents, known) || c.screen.Moved.After(c.reading.Moved) {
		c.reading = summarise(t, agents, c.screen.Moved)
	}
	if t.Keep(logEntries); !s.Live() {
		c.transcript = nil
	}
	return c.reading
}

func (c *logChannel) advance(home claude.Home, s *claude.Session, changed bool, now time.Time) (bool, error) {
	if t := c.transcript; t != nil {
		if filestamp.Of(t.Path) == t.Stamp {
			return false, nil
		}
		if _, err := t.Advance(logReach); err == nil && !t.Behind() {
			return true, nil
		}
		c.transcript, changed = nil, true
	}
	// A search lists every project, so only a new session's transcript is looked for on every pass.
	if s.Exec || !changed && now.Sub(c.searched) < sweepEvery && now.Sub(s.StatusSince) > sweepEvery {
		if c.reading != nil {
			return false, c.reading.Err
		}
		return false, nil
	}
	c.searched = now
	path := home.FindTranscript(s)
	if path == "" {
		return false, nil
	}
	want := logEntries
	if !s.Live() {
		want = 2
	}
	var err error
	if c.transcript, err = claude.ReadTail(path, want, logReach); errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return true, err
}

func summarise(t *claude.Transcript, agents []claude.Subagent, screenMoved time.Time) *Activity {
	a := &Activity{
		Path:      t.Path,
		Moved:     latest(t.Stamp.Time(), screenMoved),
		Size:      t.Stamp.Size,
		Model:     t.Model,
		Branch:    t.Branch,
		Context:   t.Context,
		TurnOver:  t.TurnOver,
		Attempts:  t.Attempts,
		Asked:     t.Asked,
		Calls:     t.OpenCalls(),
		Subagents: agents,
	}
	a.Repeated, a.Repeats = t.Repeats()
	if n := len(t.Entries); n > 0 {
		a.Last = t.Entries[n-1]
	}
	for _, agent := range agents {
		a.Moved = latest(a.Moved, agent.Written)
	}
	return a
}
