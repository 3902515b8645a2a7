package agent

import (
	"slices"
	"time"
)

// Activity is what the end of a session's transcript says.
type Activity struct {
	Path         string // "" when no transcript has been found
	Err          error
	LastProgress time.Time // the last sign of progress, in this log, a subagent's or on the screen
	Size         int64
	Last         Entry   // asides are passed over
	Calls        []Entry // those without a result
	Queued       []Entry // see Transcript.Queued
	Repeated     Entry
	Repeats      int
	Subagents    []Subagent
	CompactsAt   int // see Backend.CompactsAt
	Turn
}

// Turn is where a conversation stands.
type Turn struct {
	Model    string
	Branch   string    // where the last answer was given
	Context  int       // its size now, in tokens
	Attempts int       // API requests since the last answer
	Asked    time.Time // the first of them
	TurnOver bool

	// These are set only if the part of the log that was read tells them.
	ModelID     string // the model as it was asked for, which may say more than Model
	Window      int    // how many tokens the model takes
	CompactedAt int    // the size at which the agent last compacted it unasked

	// How the last turn was cut short, if it was.
	LimitResetsAt time.Time // it met a usage limit, which lasts until then
	Interrupted   bool      // the agent has logged that a stop ended it
	Denied        string    // the user refused this call, and gave no reason
}

// Subagent is an agent that a session started.
type Subagent struct {
	Type, Description, Model string
	Finished                 bool
	Written                  time.Time
	Transcript               string
}

// Open reports whether the log ends in the middle of a turn. A log that has not been read does not.
func (a *Activity) Open() bool { return a != nil && !a.TurnOver && !a.Last.At.IsZero() }

// TurnEnded reports whether the log shows that its last turn has ended. A log that has not been read does not.
func (a *Activity) TurnEnded() bool { return a != nil && a.TurnOver }

// Question is the call without a result that asks the user something, or nil.
func (a *Activity) Question() *Entry {
	if a == nil {
		return nil
	}
	if i := slices.IndexFunc(a.Calls, func(e Entry) bool { return e.Asks }); i >= 0 {
		return &a.Calls[i]
	}
	return nil
}

// InTool reports whether it waits for a tool or a subagent, which may rightly take long.
func (a *Activity) InTool() bool {
	return len(a.Calls) > 0 || slices.ContainsFunc(a.Subagents, func(s Subagent) bool { return !s.Finished })
}

// Activity sums up what has been read.
func (t *Transcript) Activity() *Activity {
	a := &Activity{Path: t.Path, LastProgress: t.Stamp.Time(), Size: t.Stamp.Size, Turn: t.Turn, Calls: t.OpenCalls()}
	a.Repeated, a.Repeats = t.Repeats()
	a.Last = t.lastStep(t.Entries)
	a.Queued = slices.Clone(t.Queued)
	return a
}
