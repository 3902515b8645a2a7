package tui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/text"
	"handoff-tui/monitor"
	"handoff-tui/monitor/progress"
)

var nextSteps = map[monitor.Verdict]string{
	monitor.Unknown:  "run `handoff-tui health`",
	monitor.Orphaned: "start the daemon at once as the banner says, unless a rescue is under way",
	monitor.NeedsYou: "r answers it; enter attaches",
	monitor.Stalled:  "enter attaches; r steers it; a amends its handoff and relaunches",
	monitor.Dead:     "c continues it with its conversation; a relaunches it afresh",
	monitor.Failed:   "a amends its handoff and relaunches; x cleans up",
	monitor.Blocked:  "f hands it back to the successor; L tries the landing again",
	monitor.Ready:    "read the Changes pane, then L lands it",
	monitor.Working:  "nothing: you are told when that changes",
	monitor.Paused:   "nothing: you are told when it wants you; s stops it",
	monitor.InReview: "nothing: you are told when it can merge or is blocked; o opens it",
	monitor.Idle:     "r tells it what to do; x cleans up",
	monitor.Queued:   "nothing: its plan launches it",
	monitor.Landed:   "x cleans up",
	monitor.Done:     "x cleans up",
	monitor.Stopped:  "c continues it; x cleans up",
}

func (m *model) evidence(r *monitor.Row, width int) []line {
	s, now := m.snapshot, m.now
	lines := hanging(line{verdictStyleOf(r).span()}.fit(labelWidth), r.Reason, plain, width)
	if result := r.Result(); result != "" && result != r.Reason {
		lines = append(lines, field("result", result, plain, width)...)
	}
	lines = append(lines, field("because", r.Rule, plain, width)...)
	lines = append(lines, field("next", nextStep(s, r), accent, width)...)
	lines = append(lines, nil)
	current := *s
	current.At = now
	for _, c := range current.Readings(r) {
		label := line{markSpan(c.Mark), {" " + c.Channel, muted}}.fit(labelWidth)
		lines = append(lines, hanging(label, c.Reading, plain, width)...)
	}

	var facts []string
	if r.Session != nil && r.Session.Backend != nil {
		facts = append(facts, r.Session.Backend.Info().Title)
	}
	if log := r.Log; log != nil && log.Model != "" {
		facts = append(facts, log.Model, rounded(log.Context)+" of context, compacted at about "+rounded(log.CompactsAt))
	}
	if r.Session != nil {
		age := text.Age(now.Sub(r.Began()))
		facts = append(facts, text.Count(r.Session.Restarts, "restart"), "started "+age+" ago")
		lines = append(lines, nil)
		lines = append(lines, field("session", strings.Join(facts, " · "), plain, width)...)
	}
	lines = append(lines, usageLines(r, m.details.usage.value, width)...)
	lines = append(lines, field("folder", m.home.short(r.Workspace.Dir), plain, width)...)
	return slices.Concat(lines, subagentLines(r, now, width), transitionLines(s, r, width))
}

func usageLines(r *monitor.Row, u chainUsage, width int) []line {
	var lines []line
	if u.own.Tokens() > 0 {
		lines = field("used", describeUsage(u.own), plain, width)
	}
	if u.all.Tokens() == 0 || u.all == u.own {
		return lines
	}
	label, sessions := "its chain", text.Count(u.sessions, "session")
	if r.Plan != nil {
		label = "its agents"
	}
	if u.unmeasurable > 0 {
		sessions = fmt.Sprintf("%d of %s", u.sessions-u.unmeasurable, sessions)
	}
	return append(lines, field(label, describeUsage(u.all)+" · in "+sessions, plain, width)...)
}

func describeUsage(u agent.Usage) string {
	words := fmt.Sprintf("%s tokens: %s in, %s from the cache, %s out",
		rounded(u.Tokens()), rounded(u.Input), rounded(u.Cached), rounded(u.Output))
	if u.Dollars > 0 {
		words += fmt.Sprintf(" · $%.2f recorded", u.Dollars)
	}
	return words
}

func nextStep(s *monitor.Snapshot, r *monitor.Row) string {
	switch blocker := planBlocker(s, r); {
	case r.Interactive():
		return "enter goes to its tmux pane; H hands its work to a successor"
	case r.Plan != nil && r.Plan.Stage == progress.Halted:
		return "answer or relaunch the blocked agent, or add one to the plan's table; c goes on"
	case blocker != "":
		return "it blocks its plan (" + blocker + "): r asks it to mend that; a relaunches it"
	case r.HasUncommitted() && r.PlanID == "" && r.Can(monitor.Fix) == nil:
		return "commit its files, or have it do that with f; then L lands it"
	case r.OutOfStep() && r.Branch.Unpushed():
		return "L runs the gates, and pushes the new commits"
	case r.OutOfStep():
		return "f has the successor pull; or run `git pull` in its folder"
	case r.Branch.OpenPull() != nil && (r.Verdict == monitor.Ready || r.Verdict == monitor.InReview):
		return nextPullStep(r)
	case r.Verdict == monitor.Ready && r.Branch.Rejected():
		return "o shows why it was closed; L opens another, or x and then D discards the work"
	case r.Cause == monitor.CauseLimit:
		return "c continues it"
	case r.PlanID != "" && r.Verdict == monitor.Ready:
		return "nothing: its plan joins its work when the wave is over"
	}
	return nextSteps[r.Verdict]
}

// nextPullStep is for a row whose open pull request is not blocked.
func nextPullStep(r *monitor.Row) string {
	switch p := r.Pull(); {
	case r.Verdict == monitor.Ready:
		return "L merges its pull request, and tears down"
	case p.Threads() != "":
		return "read its threads in the Changes pane; f hands them back"
	case p.Draft:
		return "o opens it; mark it as ready for review there"
	case p.Base != r.Branch.Base:
		return "o opens it; change its base there, or merge it there"
	case r.Followed():
		return "nothing: the supervisor merges it once it can; L, then a, takes it back"
	}
	return nextSteps[r.Verdict]
}

func subagentLines(r *monitor.Row, now time.Time, width int) []line {
	if r.Log == nil || len(r.Log.Subagents) == 0 {
		return nil
	}
	lines := heading("Subagents")
	for _, a := range r.Log.Subagents {
		state := monitor.Working
		if a.Finished {
			state = monitor.Done
		} else if !r.Live() {
			state = monitor.Stopped
		}
		quiet := text.Age(now.Sub(a.Written))
		about := fmt.Sprintf("%s · %s · %s · moved %s ago", a.Description, a.Type, a.Model, quiet)
		lines = append(lines, hanging(line{verdictStyles[state].span()}.fit(labelWidth), about, plain, width)...)
	}
	return lines
}

// transitionLines lists the latest events of a row, and those of all rows since it began, newest first.
func transitionLines(s *monitor.Snapshot, r *monitor.Row, width int) []line {
	const most = 8
	var lines []line
	shown := 0
	for _, e := range slices.Backward(s.Events) {
		var what string
		switch {
		case e.ID == r.ID:
			what = strings.TrimPrefix(e.From+" → "+e.To, " → ") + ": " + e.Reason
		case e.ID == "" && e.At.After(r.Began()):
			what = e.String()
		default:
			continue
		}
		lines = append(lines, field(e.At.Local().Format(time.TimeOnly), what, plain, width)...)
		shown++
		if shown == most {
			break
		}
	}
	if shown == 0 {
		return nil
	}
	return append(heading("Transitions"), lines...)
}
