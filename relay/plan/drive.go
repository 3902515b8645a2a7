package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/agent"
	"handoff-tui/internal/config"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/secret"
	"handoff-tui/internal/text"
	"handoff-tui/monitor"
	"handoff-tui/monitor/progress"
	"handoff-tui/relay"
	"handoff-tui/relay/land"
	"handoff-tui/relay/worktree"
)

// ErrAttended is a plan that another process is running.
var ErrAttended = errors.New("another handoff-tui is running this plan, and goes on with it")

// ErrCleaned is a plan that was cleaned up while it ran.
var ErrCleaned = errors.New("the plan has been cleaned up")

// Driver runs one approved plan.
type Driver struct {
	Config   config.Config
	ID       string
	Progress func(string) // gets safe text

	// Began is called once the plan is marked as running. Halted reports whether the end of the context was the user's
	// order to halt the plan. If not, the supervisor goes on with it.
	Began  func()
	Halted func() bool

	records  ledger.Ledger
	reported map[string]string
}

// markRunner records this process as the one that runs a plan, and which supervisor goes on if it is killed.
func markRunner(cfg config.Config, r *ledger.Record) {
	self, _ := proc.Inspect(os.Getpid())
	r.Plan.RunnerPID, r.Plan.RunnerStart = os.Getpid(), self.Start
	r.Plan.SupervisedIn = cfg.Agents[0].Info().Home
}

// lock waits for a supervisor's step to end, but not for another process that runs the plan.
func (d *Driver) lock(ctx context.Context) (unlock func(), err error) {
	const retry = 100 * time.Millisecond
	d.records = ledger.Ledger(d.Config.StateDir)
	for {
		if unlock, err = d.records.TryLock("plan " + d.ID); !errors.Is(err, ledger.ErrLocked) {
			return unlock, err
		}
		r, err := d.records.Get(d.ID)
		if err != nil {
			return nil, err
		}
		if _, runs := proc.Alive(r.Plan.RunnerPID, r.Plan.RunnerStart); runs {
			return nil, ErrAttended
		}
		if !proc.Sleep(ctx, retry) {
			return nil, ctx.Err()
		}
	}
}

func (d *Driver) wanted() monitor.Options {
	return monitor.Options{Branches: func(r *monitor.Row) bool { return r.ID == d.ID || r.PlanID == d.ID }}
}

// readRow reads the plan's row afresh. It gives nil if there is none.
func (d *Driver) readRow(ctx context.Context) *monitor.Row {
	options := d.wanted()
	options.Only = &monitor.Interest{Rows: []string{d.ID}}
	return monitor.Read(ctx, d.Config, options).Row(d.ID)
}

// Drive takes step after step until the plan is finished or blocked, and returns its row as it then is.
func (d *Driver) Drive(ctx context.Context) (*monitor.Row, error) {
	unlock, err := d.begin(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	defer func() { _ = d.end(ctx, ctx.Err() != nil && !d.Halted(), "") }()
	d.Began()
	d.reported = map[string]string{}

	watchCtx, stop := context.WithCancel(ctx)
	m := monitor.Watch(watchCtx, d.Config, d.wanted())
	defer m.Wait()
	defer stop()
	for s := range m.Subscribe() {
		row := s.Row(d.ID)
		// A snapshot may be older than the last step, so each step is decided on a fresh reading.
		for row == nil || due(row) || over(row.Plan) {
			row = d.readRow(ctx)
			if ctx.Err() != nil {
				return nil, ctx.Err()
			} else if row == nil {
				return nil, ErrCleaned
			}
			d.reportChanges(row.Plan)
			if over(row.Plan) {
				return row, nil
			}
			if err := d.step(ctx, row); err != nil {
				slog.Debug("plan step failed", "plan", d.ID, "err", err)
				return row, err
			}
		}
		d.reportChanges(row.Plan)
	}
	return nil, ctx.Err()
}

func over(p *progress.Progress) bool {
	return p.Stage == progress.Finished || p.Stage == progress.Halted
}

func due(row *monitor.Row) bool {
	_, due := NextStep(row)
	return due
}

func (d *Driver) reportChanges(p *progress.Progress) {
	for _, m := range p.Members {
		line := string(m.Phase)
		switch {
		case m.Phase == progress.Running && m.Session.BlockingVerdict != "":
			line = fmt.Sprintf("%s, as %s", m.Session.BlockingVerdict, m.Session.ID)
		case m.Phase == progress.Running:
			line += " as " + m.Session.ID
		case m.Phase == progress.ToLaunch || m.Phase == progress.ToJoin:
			continue
		case m.Phase == progress.Blocked || m.Phase == progress.ToAsk:
			line += ": " + m.Why
		case m.Why != "":
			line = m.Why
		}
		if d.reported[m.ID] != line {
			d.reported[m.ID] = line
			slog.Debug("plan member changed", "plan", d.ID, "member", m.ID, "phase", m.Phase, "why", m.Why)
			d.Progress(secret.Mask(ansi.Line(m.ID + " " + line)))
		}
	}
}

// step takes one step, if any is due.
func (d *Driver) step(ctx context.Context, row *monitor.Row) error {
	step, due := NextStep(row)
	if !due {
		return nil
	}
	slog.Debug("plan step", "plan", d.ID, "step", step.Key)
	switch m := step.member; {
	case m == nil:
		return d.check(ctx, row)
	case m.Phase == progress.ToLaunch:
		return d.launch(ctx, row, *m)
	case m.Phase == progress.ToAsk:
		return d.ask(ctx, *m)
	default:
		return d.join(ctx, row, *m)
	}
}

func (d *Driver) launch(ctx context.Context, row *monitor.Row, m progress.Member) error {
	member, briefing, err := brief(d.Config.Agents, row, m)
	if err != nil {
		return fmt.Errorf("%s: %w", m.ID, err)
	}
	report := worktree.Lines(func(line string) { d.Progress(m.ID + " " + line) })
	started, err := relay.PrepareMember(ctx, d.Config, row.Record, member, briefing).Run(ctx, report)
	if errors.Is(err, worktree.ErrUnapproved) {
		return fmt.Errorf("%s: %w to `handoff-tui plan %s`", m.ID, err, text.Quote(row.Record.Handoff.Path))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", m.ID, err)
	}
	for _, note := range started.Notes {
		report(note)
	}
	return nil
}

func (d *Driver) ask(ctx context.Context, m progress.Member) error {
	// A moment early, since the transcript dates a message to the millisecond.
	asked := time.Now().Add(-time.Millisecond)
	if err := d.records.Update(ctx, m.Record.Key, func(r *ledger.Record) { r.Member.FollowedUp = asked }); err != nil {
		return err
	}
	if err := relay.Reply(ctx, d.Config, m.Session.ID, agent.Answer{Text: relay.AskForResult}); err != nil {
		return fmt.Errorf("%s could not be asked for its result: %w", m.ID, err)
	}
	// A message is queued before it is logged, and until then the agent would look as if it had not been asked.
	proc.Until(ctx, time.Minute, func() bool {
		r := monitor.Read(ctx, d.Config, monitor.Again(m.Session.ID)).Row(m.Session.ID)
		return r == nil || r.Log == nil || r.Log.Last.At.After(asked)
	})
	return nil
}

// join notes the result before it lands the branch, since landing removes what the result is read from.
func (d *Driver) join(ctx context.Context, row *monitor.Row, m progress.Member) error {
	note := func(change func(*ledger.Member)) error {
		return d.records.Update(ctx, m.Record.Key, func(r *ledger.Record) {
			r.ID, r.Started = m.Session.ID, true // a run that was killed in mid-launch never got to write them
			change(r.Member)
		})
	}
	err := note(func(a *ledger.Member) {
		a.Result = masked(m.Result)
		a.Held, a.HeldTip = "", ""
	})
	if err != nil {
		return err
	}
	b := m.Session.Branch
	if len(m.Result.Files) == 0 {
		if err := d.Config.Agents.Named(m.Record.Backend).Stop(ctx, m.Session.ID); err != nil {
			return err
		}
		return note(func(a *ledger.Member) { a.Joined = true })
	}
	if err := d.records.Update(ctx, d.ID, func(r *ledger.Record) { r.Inherited = true }); err != nil {
		return err
	}
	landing, err := land.Prepare(ctx, d.Config, m.Session.ID, land.Options{Onto: row.Record.Branch})
	if err == nil {
		_, err = landing.Run(ctx, land.Progress{})
	}
	if stored, _ := d.records.Get(m.Record.Key); stored.Landing != nil {
		return note(func(a *ledger.Member) { a.Joined = true })
	}
	if _, conflict := errors.AsType[*land.ConflictError](err); conflict && b != nil {
		return note(func(a *ledger.Member) { a.Held, a.HeldTip = secret.Mask(ansi.Line(err.Error())), b.Tip })
	}
	return fmt.Errorf("%s could not be joined: %w", m.ID, cmp.Or(err, errors.New("its landing was not recorded")))
}

func masked(r handoff.Result) *handoff.Result {
	for _, text := range []*string{&r.Summary, &r.Verification, &r.Risks, &r.Blockers} {
		*text = secret.Mask(*text)
	}
	return &r
}

// checkCommand is the check as it was approved. The ledger's copy has its tokens masked, and those come from the file.
func checkCommand(row *monitor.Row) (string, error) {
	if !strings.Contains(row.Plan.Plan.Check, secret.Placeholder) {
		return row.Plan.Plan.Check, nil
	}
	h := handoff.Read(row.Record.Handoff.Path)
	if h.Digest != row.Record.Handoff.Digest {
		return "", fmt.Errorf("the check holds a token, which is not stored, and the plan's file has changed: "+
			"run `handoff-tui plan %s` again", text.Quote(h.Path))
	}
	approved, _ := handoff.ParsePlan(h.Text)
	return approved.Check, nil
}

func (d *Driver) check(ctx context.Context, row *monitor.Row) error {
	result := ledger.Check{Command: row.Plan.Plan.Check, Agents: len(row.Plan.Plan.Assignments)}
	d.Progress("running " + ansi.Line(result.Command))
	command, err := checkCommand(row)
	if err != nil {
		return err
	}
	if result.Commit, err = git.Dir(row.Record.Dir).Commit(ctx, "HEAD"); err != nil {
		return err
	}
	err = land.Gate(ctx, d.Config, row.Record.Dir, command, io.Discard)
	if red, ok := errors.AsType[*land.GateError](err); ok && ctx.Err() == nil {
		result.Output = secret.Mask(red.Output)
	} else if err != nil {
		return err
	}
	result.Passed = err == nil
	return d.records.Update(ctx, d.ID, func(r *ledger.Record) { r.Plan.Check = &result })
}
