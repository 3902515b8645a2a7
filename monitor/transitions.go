package monitor

import (
	"maps"
	"slices"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/secret"
	"handoff-tui/monitor/daemon"
)

// sharedFor is how long one alert speaks for all the sessions that meet the same cause.
const sharedFor = 5 * time.Minute

// Transitions turns snapshots into events. It holds all that it has to remember, so a process that loads it from a file
// goes on where another has stopped. The zero value takes its first snapshot as the starting point.
type Transitions struct {
	Began   time.Time            `json:"began"`
	Daemon  daemon.State         `json:"daemon"`
	Rescued time.Time            `json:"rescued,omitzero"` // the last rescue that was reported
	Rows    map[string]*history  `json:"rows"`
	Shared  map[string]time.Time `json:"shared,omitempty"` // the last alert for each verdict and cause
	Limits  map[string]time.Time `json:"limits,omitempty"` // for each agent, when the limit of the last such alert lifted
	Full    []string             `json:"full,omitempty"`   // the interactive sessions whose context is nearly full

	events  []Event
	changed bool
}

type history struct {
	Verdict Verdict   `json:"verdict"`
	Told    situation `json:"told"` // the last that the user knows of
	seen    time.Time
}

// situation tells a second prompt from the first, though both have one verdict.
type situation struct {
	Verdict Verdict `json:"verdict"`
	Dialog  int64   `json:"dialog,omitempty"` // when it opened, in Unix milliseconds
}

// Next gives the events that lead to a snapshot, and reports whether there is anything new to remember.
func (t *Transitions) Next(s *Snapshot) (events []Event, changed bool) {
	first := t.Daemon == ""
	t.events, t.changed = nil, first
	if t.Began.IsZero() {
		t.Began = s.At
	}
	if t.Rows == nil {
		t.Rows = map[string]*history{}
	}
	if t.Shared == nil {
		t.Shared = map[string]time.Time{}
	}
	if t.Limits == nil {
		t.Limits = map[string]time.Time{}
	}
	t.noteDaemon(s)
	t.noteFullContexts(s, first)
	for _, r := range s.Rows {
		t.noteRow(r, s.At)
	}
	if len(t.Rows) > len(s.Rows) {
		maps.DeleteFunc(t.Rows, func(_ string, h *history) bool { return h == nil || !h.seen.Equal(s.At) })
	}
	return t.events, t.changed
}

func (t *Transitions) add(e Event) {
	e.Name, e.Reason = secret.Mask(e.Name), secret.Mask(e.Reason)
	t.events, t.changed = append(t.events, e), true
}

func sharedKey(verdict Verdict, cause Cause) string { return string(verdict) + " " + string(cause) }

func (t *Transitions) noteDaemon(s *Snapshot) {
	if from, to := t.Daemon, s.Daemon; from != to.State && (from != "" || !to.Healthy()) {
		t.add(Event{
			At: s.At, Kind: EventDaemon, From: string(from), To: string(to.State),
			Reason: s.DaemonHealth().Reading, Alert: !to.Healthy(),
		})
		deaths := sharedKey(Dead, CauseDaemon)
		delete(t.Shared, deaths)
		if to.State == daemon.Down && to.Orphans == 0 { // this alert has told of them
			t.Shared[deaths] = s.At
		}
	}
	t.Daemon = s.Daemon.State
	for _, rescue := range s.Rescues {
		if rescue.At.After(latest(t.Began, t.Rescued)) {
			t.Rescued = rescue.At
			t.add(Event{At: rescue.At, Kind: EventRescue, Reason: rescue.String(), Alert: rescue.Err != ""})
		}
	}
}

func (t *Transitions) noteRow(r *Row, now time.Time) {
	h := t.Rows[r.ID]
	if h == nil {
		h = &history{}
		t.Rows[r.ID] = h
	}
	h.seen = now
	if r.Pending || r.Verdict == Queued {
		return
	}
	is := situation{Verdict: r.Verdict}
	if r.Phase == agent.Prompting {
		is.Dialog = r.Session.PhaseSince.UnixMilli()
		if r.Session.Needs == "" && now.Sub(r.Session.PhaseSince) < time.Second {
			return // its request is about to be written
		}
	}
	if h.Verdict == "" && r.Began().Before(t.Began) {
		h.Verdict, h.Told = r.Verdict, is
		t.changed = true
	}
	if h.Verdict == r.Verdict && (h.Told == is || r.Verdict != NeedsYou) {
		return
	}
	news := h.Told != is && r.Verdict != Orphaned && r.Verdict != Unknown
	t.add(Event{
		At: now, Kind: EventVerdict, ID: r.ID, Name: r.Name, From: string(h.Verdict), To: string(r.Verdict),
		Reason: r.Reason, News: news, Alert: news && t.alerts(r, now),
	})
	h.Verdict = r.Verdict
	if news {
		h.Told = is
	}
}

// alerts reports whether a row's new verdict is worth an alert. The daemon's own event speaks for its orphans, the
// plan's row for its finished agents, and the first session that meets a shared cause for the others.
func (t *Transitions) alerts(r *Row, now time.Time) bool {
	wantsUser := slices.Contains([]Verdict{NeedsYou, Stalled, Dead, Failed, Blocked, Ready}, r.Verdict) || r.OutOfStep()
	cause := sharedKey(r.Verdict, r.Cause)
	switch {
	case !wantsUser, r.PlanID != "" && r.Verdict == Ready:
		return false
	case r.Cause == "":
		return true
	case r.Cause == CauseLimit: // its sessions may come to need the user hours apart, and another limit's minutes apart
		told := r.SharesLimit(t.Limits[r.Agent()])
		t.Limits[r.Agent()] = r.LimitLifts()
		return !told
	case now.Sub(t.Shared[cause]) <= sharedFor:
		return false
	}
	t.Shared[cause] = now
	return true
}
