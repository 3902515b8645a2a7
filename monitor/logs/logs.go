// Package logs is the channel that says what the end of a session's transcript shows: whether its turn is over, what it
// is doing, and when it last made progress.
package logs

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/text"
)

const (
	keptEntries = 24      // of a live session: enough to see a loop
	reach       = 8 << 20 // how far back they are looked for
	searchEvery = 15 * time.Second
)

// Channel follows one session's transcript. Its zero value is ready, and it is for one goroutine.
type Channel struct {
	follower agent.Follower
	reading  *agent.Activity
	session  *agent.Session // as it was at the last reading
	searched time.Time
	screen   screenSample
}

// Last is the latest reading, or nil if there is none or a look at the screen has outdated it.
func (c *Channel) Last() *agent.Activity {
	if c.reading != nil && c.screen.Moved.After(c.reading.LastProgress) {
		return nil
	}
	return c.reading
}

// Read takes in what has been appended. A reading that has not changed keeps its pointer.
func (c *Channel) Read(s *agent.Session, now time.Time) *agent.Activity {
	changed := s != c.session
	if !s.Live() && !changed {
		return c.reading
	}
	if c.session != nil && c.session.LogID != s.LogID {
		c.follower.Transcript = nil
	}
	c.session = s
	grew, err := c.advance(s, changed, now)
	t := c.follower.Transcript
	if t == nil {
		if c.reading == nil || c.reading.Path != "" || text.OfError(err) != text.OfError(c.reading.Err) {
			c.reading = &agent.Activity{Err: err}
		}
		return c.reading
	}
	var known []agent.Subagent
	if c.reading != nil {
		known = c.reading.Subagents
	}
	subagents := known
	if grew || changed || c.reading.InTool() {
		subagents = s.Backend.Subagents(t.Path, known)
	}
	if grew || !slices.Equal(subagents, known) || c.Last() == nil {
		c.summarise(t, subagents)
	}
	t.Keep(keptEntries)
	if !s.Live() {
		c.follower.Transcript = nil
	}
	return c.reading
}

func (c *Channel) advance(s *agent.Session, changed bool, now time.Time) (grew bool, err error) {
	f := &c.follower
	if f.Transcript != nil && filestamp.Of(f.Transcript.Path) == f.Transcript.Stamp {
		return false, nil
	}
	// A search can list many folders, so only a new session's transcript is looked for on every pass.
	isNew := changed || now.Sub(s.PhaseSince) <= searchEvery
	searchDue := !s.NoLog && (isNew || now.Sub(c.searched) >= searchEvery)
	if f.Transcript == nil && !searchDue {
		if c.reading != nil {
			err = c.reading.Err
		}
		return false, err
	}
	c.searched = now
	f.Want, f.Reach = keptEntries, reach
	if !s.Live() {
		f.Want = 2
	}
	_, err = f.Advance(s, reach)
	if err == nil && f.Transcript.Behind() { // after a burst, only its end matters
		f.Transcript = nil
		_, err = f.Advance(s, reach)
	}
	if err != nil {
		f.Transcript = nil
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return true, err
}

func (c *Channel) summarise(t *agent.Transcript, subagents []agent.Subagent) {
	a := t.Activity()
	a.Subagents = subagents
	moved := []time.Time{a.LastProgress, c.screen.Moved}
	for _, sub := range subagents {
		moved = append(moved, sub.Written)
	}
	a.LastProgress = slices.MaxFunc(moved, time.Time.Compare)
	a.CompactsAt = c.compactsAt(a)
	c.reading = a
}

// compactsAt asks the backend again only when something has changed on which its answer depends.
func (c *Channel) compactsAt(a *agent.Activity) int {
	last := c.reading
	if last == nil {
		return c.session.Backend.CompactsAt(c.session, a)
	}
	if last.Path == a.Path { // the records that told these may no longer be in the part that is read
		a.ModelID, a.CompactedAt = cmp.Or(a.ModelID, last.ModelID), cmp.Or(a.CompactedAt, last.CompactedAt)
	}
	same := a.Model == last.Model && a.ModelID == last.ModelID && a.CompactedAt == last.CompactedAt
	if same && a.Context <= last.CompactsAt {
		return last.CompactsAt
	}
	return c.session.Backend.CompactsAt(c.session, a)
}
