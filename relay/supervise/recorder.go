package supervise

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"handoff-tui/internal/activity"
	"handoff-tui/internal/config"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/secret"
	"handoff-tui/monitor"
	"handoff-tui/monitor/daemon"
)

const (
	// staleAlert is the age from which something that happened unobserved is only logged.
	staleAlert = 10 * time.Minute
	// maxLag is how far one process's snapshot can be behind another's. Beyond that, the clock has been set back.
	maxLag    = time.Minute
	maxAlerts = 100
)

// reported is what the supervisors of a config folder have told the user so far. Since each goes on from it, no
// transition is lost or reported twice when the role changes hands.
type reported struct {
	At          time.Time           `json:"at"` // of the last snapshot that changed it
	Transitions monitor.Transitions `json:"transitions"`
	Alerts      []monitor.Event     `json:"alerts,omitempty"` // that wait for the alert command
}

// recorder writes transitions to the activity log, and queues their alerts.
type recorder struct {
	state *stored[reported]
	last  *monitor.Snapshot
}

func newRecorder(cfg config.Config) *recorder {
	return &recorder{state: newStored[reported](cfg, "reported.json")}
}

// CatchUp logs what has happened since a supervisor last looked, if none runs. The snapshot must have every branch.
func CatchUp(ctx context.Context, cfg config.Config, s *monitor.Snapshot) {
	inUse := filestamp.Of(cfg.SupervisorDir()).Exists()
	if inUse && !cfg.ReadOnly && !s.Supervisor.Active() && ctx.Err() == nil {
		newRecorder(cfg).record(ctx, cfg, s, true)
	}
}

func (r *recorder) record(ctx context.Context, cfg config.Config, s *monitor.Snapshot, alert bool) {
	if s == r.last {
		return
	}
	r.last = s
	log := activity.For(cfg)
	r.state.update(ctx, func(told *reported) bool {
		if lag := told.At.Sub(s.At); lag > 0 && lag < maxLag {
			return false
		}
		if told.Transitions.Began.IsZero() { // what we have launched is news, and older sessions are not
			if earlier, _ := log.Read(); len(earlier) > 0 {
				told.Transitions.Began = earlier[0].At
			}
		}
		events, changed := told.Transitions.Next(s)
		var entries []activity.Entry
		for i, e := range events {
			happened := happenedAt(e, s)
			if entry, worthLogging := entryOf(e, s); worthLogging {
				// The key holds if a kill comes before the state is saved, and the same events are found again.
				entry.Key = cmp.Or(entry.Key, fmt.Sprint(told.At.UnixNano(), " ", i, " ", e.ID, " ", entry.Kind))
				entry.At = happened
				if happened.Before(told.At) && told.At.Before(s.At) { // at that look it was not yet so
					entry.At = told.At
				}
				entries = append(entries, entry)
			}
			if e.News {
				told.withdrawAlerts(e.ID, s)
			}
			if e.Alert && alert && len(cfg.AlertCommand) > 0 && s.At.Sub(happened) < staleAlert {
				told.Alerts = append(told.Alerts[max(len(told.Alerts)-maxAlerts+1, 0):], e)
			}
		}
		log.Note(ctx, entries...)
		if changed {
			told.At = s.At.Round(0)
		}
		return changed
	})
}

// withdrawAlerts drops the waiting alerts of a row that has changed since, such as that of a prompt which was answered
// before any supervisor ran. One that also spoke for other rows goes to the next of them.
func (told *reported) withdrawAlerts(id string, s *monitor.Snapshot) {
	for i, old := range told.Alerts {
		for _, r := range s.Rows {
			sameCause := r.Cause != "" && string(r.Verdict) == old.To && r.Reason == old.Reason
			if old.ID == id && r.ID != id && sameCause {
				told.Alerts[i].ID, told.Alerts[i].Name = r.ID, secret.Mask(r.Name)
			}
		}
	}
	told.Alerts = slices.DeleteFunc(told.Alerts, func(old monitor.Event) bool { return old.ID == id })
}

// happenedAt dates an event by the session's last step if that caused it, since it may have been noticed much later.
func happenedAt(e monitor.Event, s *monitor.Snapshot) time.Time {
	r := s.Row(e.ID)
	if e.Kind != monitor.EventVerdict || r == nil || r.Session == nil || r.Cause != "" || r.Pull() != nil {
		return e.At
	}
	endsATurn := []monitor.Verdict{monitor.NeedsYou, monitor.Ready, monitor.Done, monitor.Failed, monitor.Paused}
	if slices.Contains(endsATurn, r.Verdict) && r.Active().Before(e.At) && r.Handover == nil {
		return r.Active()
	}
	return e.At
}

// verdictTexts words each change of verdict that is worth an entry.
var verdictTexts = map[monitor.Verdict]string{
	monitor.NeedsYou: "needs you",
	monitor.Stalled:  "stalled",
	monitor.Dead:     "died",
	monitor.Failed:   "failed",
	monitor.Blocked:  "finished, and cannot land",
	monitor.Ready:    "finished, and is ready to land",
	monitor.InReview: "is in review",
	monitor.Paused:   "paused",
	monitor.Idle:     "ended its turn",
	monitor.Landed:   "landed",
	monitor.Done:     "finished",
	monitor.Stopped:  "stopped",
}

func entryOf(e monitor.Event, s *monitor.Snapshot) (entry activity.Entry, worthLogging bool) {
	entry = activity.Entry{Kind: activity.Kind(e.Kind), ID: e.ID, Name: e.Name, Text: e.String()}
	switch e.Kind {
	case monitor.EventDaemon:
		entry.Failed = e.Alert
		return entry, e.Alert || e.From == string(daemon.Frozen)
	case monitor.EventRescue:
		entry.Text, entry.Reason = "rescued the sessions", e.Reason
		if e.Alert {
			entry.Text = "could not rescue the sessions"
		}
		entry.Unasked, entry.Failed = true, e.Alert
	case monitor.EventVerdict:
		r := s.Row(e.ID)
		entry.Kind, entry.Text, entry.Reason = activity.Kind(e.To), verdictTexts[r.Verdict], e.Reason
		if r.Verdict == monitor.Ready && r.Result() != "" {
			entry.Reason = r.Result() + " · " + e.Reason
		}
		if r.Verdict == monitor.Ready && r.HasUncommitted() { // a landing would be refused
			entry.Text = "finished, with work to commit"
		}
		if r.Verdict == monitor.Landed {
			entry = activity.Landing(e.ID, e.Name, r.Branch.Base, r.Branch.InBase)
		}
		if strings.HasPrefix(entry.Reason, entry.Text+" ") { // as in "died in mid-turn"
			entry.Text, entry.Reason = entry.Reason, ""
		}
		// A hop, a relaunch and a landing of ours have entries of their own, and a plan speaks for its finished agents.
		told := r.SupersededBy != "" || r.Landing() != nil || (r.PlanID != "" && r.Record.Member.Joined)
		aboutToLand := r.Verdict == monitor.InReview && r.Branch.MergedAsItIs()
		// While a relaunch starts, the old row has lost its work and is not yet superseded.
		withWork := []monitor.Verdict{monitor.Ready, monitor.Blocked, monitor.InReview}
		lostItsWork := r.Verdict == monitor.Done && slices.Contains(withWork, monitor.Verdict(e.From))
		return entry, e.News && entry.Text != "" && !told && !aboutToLand && !lostItsWork
	}
	return entry, true
}

// waiting reports whether any alert waits for the command.
func (r *recorder) waiting() (queued bool) {
	r.state.read(func(told *reported) { queued = len(told.Alerts) > 0 })
	return queued
}

// takeAlert removes the oldest alert from the queue.
func (r *recorder) takeAlert(ctx context.Context) (e monitor.Event, ok bool) {
	r.state.update(ctx, func(told *reported) bool {
		if ok = len(told.Alerts) > 0; ok {
			e, told.Alerts = told.Alerts[0], told.Alerts[1:]
		}
		return ok
	})
	return e, ok
}
