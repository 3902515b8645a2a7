package monitor

import (
	"slices"
	"strings"
	"time"
)

// EventKind is what an Event is about.
type EventKind string

// The kinds of event.
const (
	EventVerdict EventKind = "verdict"
	EventDaemon  EventKind = "daemon"
	EventRescue  EventKind = "rescue"
	EventContext EventKind = "context"
)

// Event is one transition. It is meant to leave the machine, so its tokens are masked.
type Event struct {
	Seq    int       `json:"-"`
	At     time.Time `json:"time"`
	Kind   EventKind `json:"event"`
	ID     string    `json:"id,omitempty"`
	Name   string    `json:"name,omitempty"`
	From   string    `json:"from,omitempty"`
	To     string    `json:"to,omitempty"`
	Reason string    `json:"reason"`
	Alert  bool      `json:"alert"` // it is worth interrupting someone for
	News   bool      `json:"-"`     // the session itself has changed, and not only what we can see of it
}

// Since lists the events after the one with this sequence number, and gives the number to ask with next.
func (s *Snapshot) Since(seq int) ([]Event, int) {
	last := lastSeq(s.Events)
	return s.Events[max(len(s.Events)-max(last-seq, 0), 0):], last
}

func lastSeq(events []Event) int {
	if len(events) == 0 {
		return 0
	}
	return events[len(events)-1].Seq
}

const maxEvents = 2048

// eventLog is the latest events of one monitor. What was so when it began to look is no transition.
type eventLog struct {
	transitions Transitions
	events      []Event
}

func (l *eventLog) note(s *Snapshot) []Event {
	events, _ := l.transitions.Next(s)
	for _, e := range events {
		l.add(e)
	}
	return l.events
}

// add only ever appends to the array that snapshots share, or leaves it for a new one.
func (l *eventLog) add(e Event) {
	e.Seq = lastSeq(l.events) + 1
	if len(l.events) >= maxEvents {
		l.events = slices.Clone(l.events[maxEvents/2:])
	}
	l.events = append(l.events, e)
}

func (e Event) String() string {
	switch e.Kind {
	case EventVerdict:
		return e.Name + " is " + strings.Replace(e.To, string(NeedsYou), "waiting for you", 1) + ": " + e.Reason
	case EventDaemon:
		return "the daemon is " + e.Reason
	}
	return e.Reason
}
