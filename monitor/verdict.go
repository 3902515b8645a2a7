package monitor

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/claude"
	"handoff-tui/internal/git"
	"handoff-tui/internal/text"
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
	Ready    Verdict = "ready"
	Working  Verdict = "working"
	Idle     Verdict = "idle"
	Queued   Verdict = "queued"
	Landed   Verdict = "landed"
	Done     Verdict = "done"
	Stopped  Verdict = "stopped"
)

// ByUrgency lists the verdicts in the order of the table.
var ByUrgency = []Verdict{
	Orphaned,
	NeedsYou,
	Stalled,
	Dead,
	Failed,
	Unknown,
	Ready,
	Working,
	Idle,
	Queued,
	Landed,
	Done,
	Stopped,
}

// Cause is something that befalls many sessions at once.
type Cause string

// The shared causes.
const (
	CauseDaemon Cause = "daemon"
	CauseAPI    Cause = "api"
)

// Judgement is a verdict with its grounds.
type Judgement struct {
	Verdict Verdict
	Reason  string // about this session
	Rule    string // why such evidence gives this verdict
	Cause   Cause
}

// Circumstances are the evidence that all rows share.
type Circumstances struct {
	Now            time.Time
	Daemon         Daemon
	RegistryErr    error
	Woke           time.Time // quiet is not counted from before the machine last slept
	StallAfter     time.Duration
	ToolStallAfter time.Duration
}

// Judge gives the first verdict that fits. It is pure.
func Judge(r *Row, c Circumstances) Judgement {
	s := r.Session
	if s != nil {
		if j, ok := judgeProcess(r, c); ok {
			return j
		}
	} else if c.RegistryErr != nil && r.Plan == nil {
		return unreadable(c.RegistryErr)
	}
	return judgeOutcome(r, c)
}

func unreadable(err error) Judgement {
	return Judgement{Verdict: Unknown, Reason: ansi.Line(err.Error()), Rule: "the registry cannot be read"}
}

// judgeProcess covers a session that is unreadable, in danger, or in the middle of a turn.
func judgeProcess(r *Row, c Circumstances) (Judgement, bool) {
	s := r.Session
	switch {
	case c.RegistryErr != nil || s.Err != nil:
		return unreadable(cmp.Or(c.RegistryErr, s.Err)), true
	case s.Strange() != "":
		return Judgement{
			Verdict: Unknown,
			Reason:  "the registry reports the " + s.Strange(),
			Rule:    "the registry says something that this version does not know",
		}, true
	case s.Live() && c.Daemon.State == DaemonDown:
		return Judgement{
			Orphaned,
			"no daemon: " + c.Daemon.Countdown(c.Now),
			"its worker lives and the daemon is gone",
			CauseDaemon,
		}, true
	case s.Status == claude.Waiting:
		return Judgement{
			Verdict: NeedsYou,
			Reason:  cmp.Or(ansi.Line(s.Needs), s.WaitingFor, "a dialog is open"),
			Rule:    "its worker shows a prompt or a question",
		}, true
	case c.Daemon.State == DaemonDown && abandoned(s):
		return Judgement{}, false
	case restarting(s):
		return Judgement{
			Verdict: Working,
			Reason:  cmp.Or(s.Detail, "starting"),
			Rule:    "the daemon is starting or restarting it",
		}, true
	case midTurn(s, r.Log, c.Now):
		if reason, cause := stall(r, c); reason != "" {
			return Judgement{Stalled, reason, "it is busy and makes no progress", cause}, true
		}
		return Judgement{Verdict: Working, Reason: doing(r), Rule: "it is busy and progressing"}, true
	}
	return Judgement{}, false
}

// restarting reports whether a session without a process is about to be given one, in mid-turn.
func restarting(s *claude.Session) bool {
	if s.Reported == claude.Blocked {
		return s.Hosted && resumedAndLost(s, nil)
	}
	return !s.Live() && !s.State.Final() && (s.Tempo != claude.TempoIdle || s.Reported == claude.Crashed)
}

// resumedAndLost reports whether a session without a process had gone back to work after its question. Its job says
// blocked until that next turn ends, and so the CLI never calls it failed.
func resumedAndLost(s *claude.Session, log *Activity) bool {
	return !s.Live() && s.Reported == claude.Blocked && (s.Tempo == claude.TempoActive || log != nil && log.Open())
}

// midTurn weighs the worker's word, the job's and the log's. Each lags behind the others at some point of a turn.
func midTurn(s *claude.Session, log *Activity, now time.Time) bool {
	open := log != nil && log.Open()
	switch {
	case !s.Live():
		return false
	case s.Status == claude.Busy:
		return s.State == claude.Working || open
	case s.Tempo == claude.TempoActive:
		return log == nil || !log.TurnOver || now.Sub(s.StatusSince) < turnGrace
	}
	return s.Status == claude.Shell && open && log.Moved.After(s.Updated)
}

func stall(r *Row, c Circumstances) (string, Cause) {
	log := r.Log
	if r.Session.Frozen {
		return fmt.Sprintf("its process is stopped (pid %d)", r.Session.PID), ""
	}
	if log == nil || log.Err != nil || log.Path == "" {
		return "", ""
	}
	if retries := log.Attempts - 1; retries >= retriesToStall {
		return fmt.Sprintf("API retry %d, no answer for %s", retries, text.Age(c.Now.Sub(log.Asked))), CauseAPI
	}
	if log.Repeats >= repeatsToStall {
		return fmt.Sprintf("same call and result %d times: %s %s", log.Repeats, log.Repeated.Tool, log.Repeated.Text), ""
	}
	limit, where := c.StallAfter, "waiting for the model"
	if log.InTool() {
		limit, where = c.ToolStallAfter, "in "+doing(r)
	}
	if quiet := c.Now.Sub(quietSince(r, c)); quiet >= limit {
		return fmt.Sprintf("quiet for %s, %s", text.Age(quiet), where), ""
	}
	return "", ""
}

func quietSince(r *Row, c Circumstances) time.Time {
	return latest(latest(r.Active(), r.Session.StatusSince), c.Woke)
}

func doing(r *Row) string {
	log := r.Log
	if log == nil || log.Last.Text == "" && log.Last.Tool == "" || log.Last.Kind == claude.Prompt {
		return cmp.Or(r.Session.Detail, "thinking")
	}
	for _, agent := range log.Subagents {
		if !agent.Finished {
			return "subagent: " + agent.Description
		}
	}
	if log.Last.Kind == claude.Call {
		return strings.TrimSuffix(log.Last.Tool+": "+log.Last.Text, ": ")
	}
	first, _, _ := strings.Cut(log.Last.Text, "\n")
	return first
}

// judgeOutcome covers a row whose turn is over, one way or another.
func judgeOutcome(r *Row, c Circumstances) Judgement {
	s, b := r.Session, r.Branch
	if in, base := landedAs(r); in != "" {
		return Judgement{
			Verdict: Landed,
			Reason:  "in " + ansi.Line(base) + " as " + git.Short(in),
			Rule:    "the base has the content of its commits, and nothing is uncommitted",
		}
	}
	if r.SupersededBy != "" {
		return Judgement{
			Verdict: Stopped,
			Reason:  "superseded by " + r.SupersededBy,
			Rule:    "a later session has taken over its work",
		}
	}
	if r.Plan != nil && r.Plan.Stage != Finished {
		return r.Plan.judgement()
	}
	said := "it has left the registry"
	if r.Plan != nil {
		said = "the plan is complete"
	}
	if s != nil {
		if j, ok := judgeEnding(r, c); ok {
			return j
		}
		said = cmp.Or(s.Detail, "finished")
	}
	note := ""
	if s != nil && (s.Status == claude.Shell || s.Status == claude.Busy) {
		note = " · a background command still runs"
	}
	switch {
	case b != nil && b.Unlanded() && !stoppedInMidTurn(r):
		return Judgement{
			Verdict: Ready,
			Reason:  b.Summary() + note,
			Rule:    "it has finished, and has work that the base lacks",
		}
	case b != nil && b.Err != nil && b.At.IsZero():
		return Judgement{
			Verdict: Unknown,
			Reason:  "its branch cannot be read: " + ansi.Line(b.Err.Error()),
			Rule:    "its turn is over, and only git can say what it left",
		}
	case s != nil && s.State == claude.Stopped:
		if said = "stopped on purpose"; b != nil && b.Unlanded() {
			said += ", with unlanded work: " + b.Summary()
		}
		return Judgement{Verdict: Stopped, Reason: said, Rule: "it was stopped on purpose"}
	case s != nil && s.Live() && s.State != claude.Done:
		return Judgement{
			Verdict: Idle,
			Reason:  said + note,
			Rule:    "it is alive and its turn is over, with no result and no question",
		}
	}
	return Judgement{Verdict: Done, Reason: said + note, Rule: "it has finished with nothing to land"}
}

func stoppedInMidTurn(r *Row) bool {
	turnOver := r.Log != nil && r.Log.TurnOver
	return r.Session != nil && r.Session.State == claude.Stopped && !turnOver && r.Landing() == nil
}

// judgeEnding covers a turn that ended in a question, a death or a failure.
func judgeEnding(r *Row, c Circumstances) (Judgement, bool) {
	s := r.Session
	dead := Judgement{Verdict: Dead, Rule: "its process went away in the middle of a turn"}
	if c.Daemon.State == DaemonDown {
		dead.Cause = CauseDaemon
	}
	switch {
	case s.State == claude.Failed && died(s, r.Log), resumedAndLost(s, r.Log), dead.Cause != "" && abandoned(s):
		dead.Reason = "died in mid-turn, at " + doing(r)
		return dead, true
	case s.State == claude.Blocked:
		j := Judgement{
			Verdict: NeedsYou,
			Reason:  cmp.Or(ansi.Line(s.Needs), s.Detail, "it waits for input"),
			Rule:    "its turn ended with a request",
		}
		if r.Log != nil && r.Log.Last.Kind == claude.Fault {
			j.Cause = CauseAPI
		}
		return j, true
	case s.State == claude.Failed && s.Reported == claude.Failed:
		return Judgement{
			Verdict: Failed,
			Reason:  cmp.Or(s.Detail, "it failed"),
			Rule:    "it reported a failure, or never started",
		}, true
	}
	return Judgement{}, false // the CLI also calls an idle session failed once its process has gone
}

// died tells a death from a reported failure. The job's file calls both failed once a new daemon has seen them.
func died(s *claude.Session, log *Activity) bool {
	if s.Reported == claude.Failed {
		return !s.Live() && log != nil && log.Open()
	}
	return s.Tempo != claude.TempoIdle || s.Reported == claude.Crashed
}

// landedAs is the commit that holds the row's work and the branch that it is on, or "".
func landedAs(r *Row) (commit, base string) {
	if b := r.Branch; b != nil && b.Made && len(b.Dirty) == 0 {
		return b.InBase, b.Base
	}
	return "", ""
}
