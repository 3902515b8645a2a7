package plan

import (
	"context"
	"errors"
	"fmt"
	"time"

	"handoff-tui/internal/config"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/text"
	"handoff-tui/monitor"
	"handoff-tui/monitor/progress"
	"handoff-tui/relay"
)

// Step is the next thing that a plan has to do.
type Step struct {
	Key          string // tells it from every other step of the plan
	Done, Reason string // what to say of it once it is taken
	member       *progress.Member
}

// NextStep gives the step that is due, if one is. It is pure.
func NextStep(row *monitor.Row) (Step, bool) {
	run := row.Record.Plan.Resumed.UnixMilli()
	for i, m := range row.Plan.Members {
		step := Step{Key: fmt.Sprintf("%d %d %s", run, i, m.Phase), member: &m}
		switch m.Phase {
		case progress.ToLaunch:
			step.Done, step.Reason = "launched "+m.ID, "its turn in the plan has come"
		case progress.ToAsk:
			step.Done, step.Reason = "asked "+m.ID+" for its result", m.Why
		case progress.ToJoin:
			step.Done, step.Reason = "took up the work of "+m.ID, "its wave is over"
		default:
			continue
		}
		if m.Record != nil {
			step.Key += " " + m.Record.Key
		}
		if m.Session != nil && m.Session.Branch != nil {
			step.Key += " " + m.Session.Branch.Tip
		}
		return step, true
	}
	check := Step{Key: fmt.Sprint(run, " check"), Done: "ran the plan's check", Reason: "every agent has been joined"}
	return check, row.Plan.Stage == progress.ToCheck
}

// LeaveToSupervisor has the supervisor of the config folder run a plan from now on, and stay with it while it is
// blocked.
func LeaveToSupervisor(ctx context.Context, cfg config.Config, id string) error {
	d := &Driver{Config: cfg, ID: id}
	unlock, err := d.begin(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return d.end(ctx, true, "")
}

// TakeStep takes a step for the supervisor, unless the plan has moved on. After a failure, nothing runs the plan.
func TakeStep(ctx context.Context, cfg config.Config, id string, step Step) (taken bool, err error) {
	d := &Driver{Config: cfg, ID: id, Progress: func(string) {}}
	unlock, err := d.lock(ctx)
	if errors.Is(err, ErrAttended) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer unlock()
	row := d.readRow(ctx)
	if row == nil || !row.Plan.LeftToSupervisor || ctx.Err() != nil {
		return false, ctx.Err()
	}
	if now, due := NextStep(row); !due || now.Key != step.Key {
		return false, nil
	}
	if err = d.step(ctx, row); err != nil && ctx.Err() == nil {
		_ = d.end(ctx, false, text.Summary(text.OfError(err)))
	}
	return true, err
}

// begin takes the plan's lock, and marks this process as the one that runs it.
func (d *Driver) begin(ctx context.Context) (unlock func(), err error) {
	if d.Config.ReadOnly {
		return nil, relay.ErrReadOnly
	}
	if unlock, err = d.lock(ctx); err != nil {
		return nil, err
	}
	err = d.records.Update(ctx, d.ID, func(r *ledger.Record) {
		markRunner(d.Config, r)
		r.Plan.Resumed, r.Plan.Failure = time.Now().UTC(), ""
		if r.Plan.Check != nil && !r.Plan.Check.Passed {
			r.Plan.Check = nil
		}
	})
	if err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// end notes that this process runs the plan no more, and whether the supervisor is to go on with it.
func (d *Driver) end(ctx context.Context, goOn bool, failure string) error {
	return d.records.Update(context.WithoutCancel(ctx), d.ID, func(r *ledger.Record) {
		r.Plan.RunnerPID, r.Plan.RunnerStart = 0, ""
		r.Plan.Failure = failure
		if !goOn {
			r.Plan.SupervisedIn = ""
		}
	})
}
