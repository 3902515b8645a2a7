package monitor

import (
	"time"

	"handoff-tui/internal/refusal"
	"handoff-tui/monitor/daemon"
)

// Verdict is what a row's evidence amounts to.
type Verdict string

// The verdicts. Queued is for an agent of a plan that has not been launched.
const (
	Unknown  Verdict = "unknown"
	Orphaned Verdict = "orphaned"
	NeedsYou Verdict = "needs-you"
	Stalled  Verdict = "stalled"
	Dead     Verdict = "dead"
	Failed   Verdict = "failed"
	Blocked  Verdict = "blocked"
	Ready    Verdict = "ready"
	InReview Verdict = "in-review"
	Working  Verdict = "working"
	Paused   Verdict = "paused"
	Idle     Verdict = "idle"
	Queued   Verdict = "queued"
	Landed   Verdict = "landed"
	Done     Verdict = "done"
	Stopped  Verdict = "stopped"
)

// ByUrgency lists the verdicts in the order of the dashboard's table.
var ByUrgency = []Verdict{
	Orphaned, NeedsYou, Stalled, Dead, Failed, Unknown, Blocked, Ready,
	Working, Paused, InReview, Idle, Queued, Landed, Done, Stopped,
}

// Cause is something that befalls many sessions at once.
type Cause string

// The shared causes.
const (
	CauseDaemon Cause = "daemon"
	CauseAPI    Cause = "api"
	CauseLimit  Cause = "limit"
)

// Judgement is a verdict with its grounds.
type Judgement struct {
	Verdict Verdict
	Reason  string // about this session
	Rule    string // why such evidence gives this verdict
	Cause   Cause
}

// Circumstances are the evidence that is not a row's own.
type Circumstances struct {
	Now            time.Time
	Daemon         daemon.Reading
	RegistryErr    *refusal.Refusal
	MachineWoke    time.Time // quiet is not counted from before the machine last slept
	Supervised     time.Time // since when there is a supervisor; zero without one
	OnLimit        string
	StallAfter     time.Duration
	ToolStallAfter time.Duration
}

// rules is the table of docs/verdicts.md, in its order. Each function gives the grounds for its verdict, or none.
var rules = []struct {
	verdict Verdict
	grounds func(*Row, *Circumstances) Judgement
}{
	{Unknown, unknown},
	{Orphaned, orphaned},
	{NeedsYou, needsYou},
	{Stalled, stalled},
	{Paused, paused},
	{Working, working},
	{Landed, landed},
	{Dead, dead},
	{Failed, failed},
	{Blocked, blocked},
	{InReview, inReview},
	{Ready, ready},
	{Idle, idle},
	{Stopped, stopped},
	{Done, done},
}

// Judge gives the first verdict that fits. It is pure.
func Judge(r *Row, c *Circumstances) Judgement {
	return judgeHandover(r, firstThatFits(r, c, Unknown), c.Now)
}

// firstThatFits tries the rules from that of one verdict on.
func firstThatFits(r *Row, c *Circumstances, from Verdict) Judgement {
	reached := false
	for _, rule := range rules {
		if reached = reached || rule.verdict == from; !reached {
			continue
		}
		if j := rule.grounds(r, c); j.Rule != "" {
			j.Verdict = rule.verdict
			return j
		}
	}
	return none
}
