package monitor

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/agent"
	"handoff-tui/internal/git"
	"handoff-tui/internal/text"
	"handoff-tui/monitor/daemon"
	"handoff-tui/monitor/progress"
)

const (
	retriesToStall = 3
	repeatsToStall = 5
)

// none is what a rule gives when its verdict does not fit.
var none Judgement

func because(rule, reason string) Judgement { return Judgement{Rule: rule, Reason: reason} }

func (j Judgement) from(cause Cause) Judgement {
	j.Cause = cause
	return j
}

func unknown(r *Row, c *Circumstances) Judgement {
	b := r.Branch
	branchNeverRead := b != nil && b.Err != nil && b.At.IsZero()
	switch {
	case c.RegistryErr != nil && r.Plan == nil:
		return because("the registry cannot be read", c.RegistryErr.Cause)
	case r.Phase == agent.Unknown:
		return because("its entry in the registry cannot be understood", ansi.Line(r.Session.Err.Error()))
	case branchNeverRead && r.finished():
		return because("its turn is over, and only git can say what it left",
			"its branch cannot be read: "+ansi.Line(b.Err.Error()))
	}
	return none
}

func orphaned(r *Row, c *Circumstances) Judgement {
	if r.Live() && c.Daemon.State == daemon.Down {
		return because("its worker lives and the daemon is gone", "no daemon: "+c.Daemon.Countdown(c.Now)).from(CauseDaemon)
	}
	return none
}

func needsYou(r *Row, c *Circumstances) Judgement {
	s := r.Session
	switch {
	case r.Phase == agent.Prompting:
		return because("its worker shows a prompt or a question", cmp.Or(s.Needs, s.Detail, "a dialog is open"))
	case r.hasLanded() || r.SupersededBy != "":
		return none
	case r.Plan != nil && r.Plan.Stage == progress.Halted:
		return because("the plan cannot go on by itself", r.Plan.Why)
	case r.Phase == agent.Dead && r.Log.Question() != nil:
		call := r.Log.Question()
		return because("its process went away with a question open", call.Tool+": "+call.Text)
	case r.denied():
		return because("it was refused a call, and given no reason",
			"waits to be told what to do instead of "+r.Log.Denied)
	case r.Phase != agent.Asking, r.limitPause(c) != "":
		return none
	case !r.LimitLifts().IsZero():
		return because("it stopped at a usage limit, and does not go on by itself",
			"the usage limit has lifted: continue it").from(CauseLimit)
	}
	j := because("its turn ended with a request", cmp.Or(s.Needs, s.Detail, "it waits for input"))
	if r.Log != nil && r.Log.Last.Kind == agent.APIError {
		j.Cause = CauseAPI
	}
	return j
}

func stalled(r *Row, c *Circumstances) Judgement {
	const rule = "it is busy and makes no progress"
	log := r.Log
	switch {
	case r.Phase != agent.Working:
		return none
	case r.Session.Frozen:
		return because(rule, fmt.Sprintf("its process is stopped (pid %d)", r.Session.PID))
	case r.Session.Retrying != "":
		return because(rule, "the API does not answer: "+r.Session.Retrying).from(CauseAPI)
	case log == nil || log.Err != nil || log.Path == "":
		return none
	case log.Attempts > retriesToStall:
		reason := fmt.Sprintf("API retry %d, no answer for %s", log.Attempts-1, text.Age(c.Now.Sub(log.Asked)))
		return because(rule, reason).from(CauseAPI)
	case log.Repeats >= repeatsToStall:
		call := log.Repeated
		return because(rule, fmt.Sprintf("same call and result %d times: %s %s", log.Repeats, call.Tool, call.Text))
	}
	limit, where := c.StallAfter, "waiting for the model"
	if log.InTool() {
		limit, where = c.ToolStallAfter, "in "+r.doing()
	}
	if quiet := r.quietFor(c); quiet >= limit {
		return because(rule, fmt.Sprintf("quiet for %s, %s", text.Age(quiet), where))
	}
	return none
}

func paused(r *Row, c *Circumstances) Judgement {
	const rule = "it waits for something that ends by itself"
	if r.Session == nil || r.SupersededBy != "" {
		return none
	}
	onlyBackgroundTasks := r.Phase == agent.Working && r.Log.TurnEnded()
	resting := r.Phase == agent.Idle || r.Phase == agent.Done || onlyBackgroundTasks
	switch limit := r.limitPause(c); {
	case limit != "":
		return because(rule, limit)
	case resting && r.Session.WakesOn != "":
		return because(rule, "waits for "+r.Session.WakesOn)
	}
	return none
}

func working(r *Row, _ *Circumstances) Judgement {
	switch {
	case r.Phase == agent.Starting:
		return because("the daemon is starting or restarting it", cmp.Or(r.Session.Detail, "starting"))
	case r.Phase == agent.Working:
		return because("it is busy and progressing", r.doing())
	case r.planUnfinished() && !r.Plan.Unattended && !r.hasLanded():
		return because("the plan is under way", r.Plan.Why)
	}
	return none
}

// landed rests on git.Checkout.Compare, which makes the proof.
func landed(r *Row, _ *Circumstances) Judgement {
	if !r.hasLanded() {
		return none
	}
	return because("the base has its work, and nothing is uncommitted",
		"in "+ansi.Line(r.Branch.Base)+" as "+git.Short(r.Branch.InBase))
}

func dead(r *Row, c *Circumstances) Judgement {
	switch {
	case r.SupersededBy != "":
		return none
	case r.planUnfinished():
		return because(
			"the process that ran the plan has gone",
			"nothing runs this plan: "+cmp.Or(ansi.Line(r.Record.Plan.Failure), r.Plan.Why),
		)
	case r.Phase != agent.Dead:
		return none
	}
	j := because("its process went away in the middle of a turn", "died in mid-turn, at "+r.doing())
	if c.Daemon.State == daemon.Down {
		j.Cause = CauseDaemon
	}
	return j
}

func failed(r *Row, _ *Circumstances) Judgement {
	if r.Phase == agent.Failed && r.SupersededBy == "" {
		return because("it reported a failure, or never started", cmp.Or(r.Session.Detail, "it failed"))
	}
	return none
}

// GateFailure names a red gate in one line, with the last line of its output.
func GateFailure(command, output string) string {
	failure := "the gate `" + text.Summary(command) + "` failed"
	output = strings.TrimSpace(output)
	if conclusion := text.Summary(output[strings.LastIndexByte(output, '\n')+1:]); conclusion != "" {
		failure += ": " + conclusion
	}
	return failure
}

// blocked leaves out a plan's agents, whose plan joins them and says what holds that up.
func blocked(r *Row, _ *Circumstances) Judgement {
	if !r.offersWork() || r.PlanID != "" {
		return none
	}
	var obstacles []string
	if r.Branch.UnlandedCommits() == 0 {
		obstacles = append(obstacles, text.Count(len(r.Branch.Dirty), "uncommitted file")+", and no commit to land")
	}
	if files := r.Conflicts(); len(files) > 0 {
		obstacles = append(obstacles, text.Safef("conflicts with %s in %s", r.Branch.Base, text.Some(files)))
	}
	if gate := r.RedGate(); gate != nil {
		obstacles = append(obstacles, GateFailure(gate.Command, gate.Output))
	}
	for _, obstacle := range r.Branch.PullObstacles() {
		if len(obstacles) == 0 || !strings.HasPrefix(obstacles[0], obstacle) { // the forge knows of the conflict too
			obstacles = append(obstacles, obstacle)
		}
	}
	if len(obstacles) == 0 {
		return none
	}
	return because("it has finished, and its work cannot land as it is", r.withPullNotes(strings.Join(obstacles, " · ")))
}

func ready(r *Row, _ *Circumstances) Judgement {
	if !r.offersWork() {
		return none
	}
	reason := r.Branch.Summary() + r.backgroundNote()
	if p := r.Branch.OpenPull(); p != nil {
		reason = r.withPullNotes(p.Label()+" can merge") + " · " + reason
	}
	if doubt := r.Doubt(); doubt != "" {
		reason += " · " + doubt
	}
	return because("it has finished, and has work that the base lacks", reason)
}

func idle(r *Row, _ *Circumstances) Judgement {
	if r.Phase == agent.Idle && r.SupersededBy == "" {
		return because("it is alive and its turn is over, with no result and no question", r.lastWords())
	}
	return none
}

func stopped(r *Row, _ *Circumstances) Judgement {
	switch {
	case r.SupersededBy != "":
		return because("a later session has taken over its work", "superseded by "+r.SupersededBy)
	case r.Phase != agent.Stopped:
		return none
	case r.hasUnlanded():
		return because("it was stopped on purpose", "stopped on purpose, with unlanded work: "+r.Branch.Summary())
	}
	return because("it was stopped on purpose", "stopped on purpose")
}

func done(r *Row, _ *Circumstances) Judgement {
	return because("it has finished with nothing to land", r.lastWords())
}

func (r *Row) hasLanded() bool      { return r.Branch != nil && r.Branch.Landed() }
func (r *Row) hasUnlanded() bool    { return r.Branch != nil && r.Branch.Unlanded() }
func (r *Row) planUnfinished() bool { return r.Plan != nil && r.Plan.Stage != progress.Finished }

// HasUncommitted reports whether its worktree is known to have files that are not committed.
func (r *Row) HasUncommitted() bool { return r.Branch != nil && len(r.Branch.Dirty) > 0 }

// finished reports whether its turn has ended in a way that says nothing of its work.
func (r *Row) finished() bool {
	ended := r.Phase == agent.Done || r.Phase == agent.Idle || r.Phase == agent.Stopped
	return (ended || r.Session == nil) && !r.planUnfinished()
}

// offersWork reports whether it has work that the base lacks, and was not stopped in the middle of that.
func (r *Row) offersWork() bool {
	cutShort := !r.Log.TurnEnded() || r.Log.Interrupted
	stoppedInMidTurn := r.Phase == agent.Stopped && cutShort && r.Landing() == nil
	return r.hasUnlanded() && !stoppedInMidTurn
}

// denied reports whether its turn ended with a call that the user refused.
func (r *Row) denied() bool {
	return r.Log != nil && r.Log.Denied != "" && (r.Phase == agent.Idle || r.Phase == agent.Done)
}

func (r *Row) quietFor(c *Circumstances) time.Duration {
	return c.Now.Sub(latest(latest(r.Active(), r.Session.PhaseSince), c.MachineWoke))
}

// doing is the step that a session is at.
func (r *Row) doing() string {
	log := r.Log
	if log == nil || log.Last.Text+log.Last.Tool == "" || log.Last.Kind == agent.Prompt || log.Last.Kind == agent.Notice {
		return cmp.Or(r.Session.Detail, "thinking")
	}
	for _, sub := range log.Subagents {
		if !sub.Finished {
			return "subagent: " + sub.Description
		}
	}
	if log.Last.Kind == agent.Call {
		return log.Last.Step()
	}
	first, _, _ := strings.Cut(log.Last.Text, "\n")
	return first
}

func (r *Row) lastWords() string {
	switch {
	case r.Session != nil:
		return cmp.Or(r.Session.Detail, "finished") + r.backgroundNote()
	case r.Plan != nil:
		return "the plan is complete"
	}
	return "it has left the registry"
}

// Doubt says why a session whose turn is over may not have finished, or is "". It is a hint, and refuses nothing.
func (r *Row) Doubt() string {
	if r.Phase != agent.Idle {
		return ""
	}
	return strings.TrimSuffix("its turn ended without a result: "+r.Session.Detail, ": ")
}

func (r *Row) backgroundNote() string {
	if r.Session != nil && r.Session.Background {
		return " · a background command still runs"
	}
	return ""
}
