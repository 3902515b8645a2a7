package tui

import (
	"handoff-tui/internal/activity"
)

// activityClient is the part of client that the Activity view needs.
type activityClient interface {
	Activity() ([]activity.Entry, error)
	MarkActivitySeen(seq int)
}

func (c localClient) Activity() ([]activity.Entry, error) { return activity.For(c.cfg()).Read() }

// MarkActivitySeen has no error, since a failure only makes the entries count as new at the next start.
func (c localClient) MarkActivitySeen(seq int) { _ = activity.For(c.cfg()).MarkSeen(seq) }
