package tui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"handoff-tui/internal/text"
	"handoff-tui/monitor"
)

var nextSteps = map[monitor.Verdict]string{
	monitor.Unknown:  "run `handoff-tui health`",
	monitor.Orphaned: "run `claude agents` at once, unless a rescue is under way",
	monitor.NeedsYou: "r answers it; enter attaches",
	monitor.Stalled:  "enter attaches; r steers it; a amends its handoff and relaunches",
	monitor.Dead:     "c continues it with its conversation; a relaunches it afresh",
	monitor.Failed:   "a amends its handoff and relaunches; x cleans up",
	monitor.Ready:    "read the Changes pane, then L lands it",
	monitor.Working:  "nothing: you are told when that changes",
	monitor.Idle:     "r tells it what to do; x cleans up",
	monitor.Queued:   "nothing: its plan launches it",
	monitor.Landed:   "x cleans up",
	monitor.Done:     "x cleans up",
	monitor.Stopped:  "c continues it; x cleans up",
}

func heading(name string) []line { return []line{nil, styled(name, strong)} }

func evidence(h home, s *monitor.Snapshot, r *monitor.Row, now time.Time, width int) []line {
	const transitions = 8
	look, next := verdictStyleOf(r), nextSteps[r.Verdict]
	if r.Plan != nil && r.Plan.Stage == monitor.Halted {
		next = "answer or relaunch the blocked agent, or add one to the plan's table; c goes on"
	} else if why := planBlocker(s, r); why != "" {
		next = "it blocks its plan (" + why + "): r asks it to mend that; a relaunches it"
	} else if r.PlanID != "" && r.Verdict == monitor.Ready {
		next = "nothing: its plan joins its work when the wave is over"
	}
	lines := slices.Concat(hanging(line{look.span()}.fit(labelWidth), r.Reason, plain, width),
		field("because", r.Rule, plain, width), field("next", next, accent, width), []line{nil})
	current := *s
	current.At = now
	for _, c := range current.Readings(r) {
		lines = append(
			lines,
			hanging(line{markSpan(c.Mark), {" " + c.Channel, muted}}.fit(labelWidth), c.Reading, plain, width)...)
	}

	var facts []string
	if log := r.Log; log != nil && log.Model != "" {
		facts = append(facts, log.Model, tokens(log.Context)+" of context")
	}
	if r.Session != nil {
		facts = append(facts, text.Count(r.Session.Restarts, "restart"), "started "+text.Age(now.Sub(r.Began()))+" ago")
		lines = append(append(lines, nil), field("session", strings.Join(facts, " · "), plain, width)...)
	}
	lines = append(lines, field("folder", h.short(r.Workspace.Dir), plain, width)...)

	if r.Log != nil && len(r.Log.Subagents) > 0 {
		lines = append(lines, heading("Subagents")...)
		for _, a := range r.Log.Subagents {
			state := verdictStyles[monitor.Working].span()
			if a.Finished {
				state = verdictStyles[monitor.Done].span()
			} else if !r.Live() {
				state = verdictStyles[monitor.Stopped].span()
			}
			about := fmt.Sprintf("%s · %s · %s · moved %s ago", a.Description, a.Type, a.Model, text.Age(now.Sub(a.Written)))
			lines = append(lines, hanging(line{state}.fit(labelWidth), about, plain, width)...)
		}
	}

	var history []line
	shown := 0
	for _, e := range slices.Backward(s.Events) {
		if shown < transitions && (e.ID == r.ID || e.ID == "" && e.At.After(r.Began())) {
			what := e.String()
			if e.ID != "" {
				what = strings.TrimPrefix(e.From+" → "+e.To, " → ") + ": " + e.Reason
			}
			history, shown = append(history, field(e.At.Local().Format(time.TimeOnly), what, plain, width)...), shown+1
		}
	}
	if shown > 0 {
		lines = slices.Concat(lines, heading("Transitions"), history)
	}
	return lines
}
