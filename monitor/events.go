package monitor

import (
	"maps"
	"slices"
	"strings"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/secret"
	"handoff-tui/monitor/daemon"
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

// sharedFor is how long one alert speaks for all the sessions that meet the same cause.
const sharedFor = 5 * time.Minute

type eventLog struct {
	events []Event
	rows   map[string]*history
	shared map[Judgement]time.Time // by verdict and cause
	began  time.Time
}

type history struct {
	verdict Verdict
	told    situation // the last that the user knows of
	seen    time.Time
}

// situation tells a second prompt from the first, though both have one verdict.
type situation struct {
	verdict Verdict
	dialog  time.Time
}

// note appends the transitions between two snapshots. What was so when we began to look is no transition.
func (l *eventLog) note(old, s *Snapshot) []Event {
	if l.rows == nil {
		l.rows, l.shared = map[string]*history{}, map[Judgement]time.Time{}
		l.began = s.At
	}
	if from, to := old.Daemon, s.Daemon; from.State != to.State && (from.State != "" || !to.Healthy()) {
		l.add(Event{
			At: s.At, Kind: EventDaemon, From: string(from.State), To: string(to.State),
			Reason: s.DaemonHealth().Reading, Alert: !to.Healthy(),
		})
		deaths := Judgement{Verdict: Dead, Cause: CauseDaemon}
		delete(l.shared, deaths)
		if to.State == daemon.Down && to.Orphans == 0 { // this alert has told of them
			l.shared[deaths] = s.At
		}
	}
	for _, rescue := range s.Rescues {
		if rescue.At.After(l.began) && !slices.Contains(old.Rescues, rescue) {
			l.add(Event{At: rescue.At, Kind: EventRescue, Reason: rescue.String(), Alert: rescue.Err != ""})
		}
	}
	for _, r := range s.Rows {
		l.noteRow(r, s.At)
	}
	l.noteFullContexts(old, s)
	if len(l.rows) > len(s.Rows) {
		maps.DeleteFunc(l.rows, func(_ string, h *history) bool { return h.seen != s.At })
	}
	return l.events
}

func (l *eventLog) noteRow(r *Row, now time.Time) {
	h := l.rows[r.ID]
	if h == nil {
		h = &history{}
		l.rows[r.ID] = h
	}
	h.seen = now
	if r.Pending || r.Verdict == Queued {
		return
	}
	is := situation{verdict: r.Verdict}
	if r.Phase == agent.Prompting {
		is.dialog = r.Session.PhaseSince
		if r.Session.Needs == "" && now.Sub(is.dialog) < time.Second {
			return // its request is about to be written
		}
	}
	if h.verdict == "" && r.Began().Before(l.began) {
		h.verdict, h.told = r.Verdict, is
	}
	if h.verdict == r.Verdict && (h.told == is || r.Verdict != NeedsYou) {
		return
	}
	// The daemon's own event speaks for its orphans, and the plan's row for its finished agents.
	wantsUser := slices.Contains([]Verdict{NeedsYou, Stalled, Dead, Failed, Blocked, Ready}, r.Verdict)
	alert := h.told != is && wantsUser && (r.PlanID == "" || r.Verdict != Ready)
	if cause := (Judgement{Verdict: r.Verdict, Cause: r.Cause}); alert && r.Cause != "" {
		if alert = now.Sub(l.shared[cause]) > sharedFor; alert {
			l.shared[cause] = now
		}
	}
	l.add(Event{
		At: now, Kind: EventVerdict, ID: r.ID, Name: r.Name, From: string(h.verdict), To: string(r.Verdict),
		Reason: r.Reason, Alert: alert,
	})
	h.verdict = r.Verdict
	if r.Verdict != Orphaned && r.Verdict != Unknown {
		h.told = is
	}
}

// add only ever appends to the array that snapshots share, or leaves it for a new one.
func (l *eventLog) add(e Event) {
	e.Name, e.Reason = secret.Mask(e.Name), secret.Mask(e.Reason)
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
