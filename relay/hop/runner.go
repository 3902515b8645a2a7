package hop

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
	"handoff-tui/internal/activity"
	"handoff-tui/internal/config"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/secret"
	"handoff-tui/internal/text"
	"handoff-tui/monitor"
	"handoff-tui/relay"
)

const pollEvery = 200 * time.Millisecond

// runner takes the steps of one session's handover.
type runner struct {
	cfg      config.Config
	id       string
	patient  bool      // it waits for the session, instead of leaving the next step to the next run
	progress io.Writer // may be nil

	handover ledger.Handover
	started  relay.Started
	failure  error // why the handover has failed, if it did so in this run

	machineWoke time.Time // as of the last reading
}

// beginning gives the handover to run, from a reading made under the lock. It gives nil if there is nothing to do.
type beginning func(*monitor.Row, *monitor.Snapshot) (*ledger.Handover, error)

func (x *runner) records() ledger.Ledger { return ledger.Ledger(x.cfg.StateDir) }

func (x *runner) read(ctx context.Context) *monitor.Snapshot {
	s := monitor.Read(ctx, x.cfg, monitor.Again(x.id))
	x.machineWoke = s.MachineWoke
	return s
}

func (x *runner) run(ctx context.Context, begin beginning) error {
	if x.cfg.ReadOnly {
		return relay.ErrReadOnly
	}
	unlock, err := x.records().Lock(ctx, "handover "+x.id)
	if err != nil {
		return err
	}
	defer unlock()
	s := x.read(ctx)
	r, err := s.Find(x.id)
	if err != nil {
		return err
	}
	h, err := begin(r, s)
	if h == nil {
		return err
	}
	self, _ := proc.Inspect(os.Getpid())
	x.handover = *h
	x.handover.RunnerPID, x.handover.RunnerStart = os.Getpid(), self.Start
	if err := x.store(x.handover.Stage); err != nil {
		return err
	}
	defer x.leave()
	return x.takeSteps(ctx)
}

func (x *runner) takeSteps(ctx context.Context) error {
	for told := ""; x.handover.UnderWay(); {
		r, err := x.read(ctx).Find(x.id)
		if err != nil || ctx.Err() != nil {
			return cmp.Or(ctx.Err(), err)
		}
		switch wait := waitsFor(r, &x.handover, time.Now(), x.machineWoke); {
		case wait == "":
			if err := x.step(ctx, r); err != nil {
				return err
			}
		case !x.patient:
			return nil
		case wait != told:
			told = wait
			say(x.progress, "waiting for "+r.Name+": "+wait)
		default:
			proc.Sleep(ctx, pollEvery)
		}
	}
	return nil
}

// step gives an error only if the handover has to stay where it is.
func (x *runner) step(ctx context.Context, r *monitor.Row) error {
	var err error
	stage := x.handover.Stage
	switch {
	case r.Session == nil && stage != ledger.Launching:
		err = errors.New("its session has left the registry")
	case stage == ledger.Asking:
		err = x.ask(ctx, r)
	case stage == ledger.Asked:
		err = x.collect(ctx, r)
	case stage == ledger.Saving:
		err = x.stopAndSave(ctx)
	case stage == ledger.Launching:
		err = x.launch(ctx, r)
	default:
		err = x.resume(ctx, r)
	}
	slog.Debug("handover", "session", x.id, "key", x.handover.Key, "from", stage, "to", x.handover.Stage, "err", err)
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	x.failure = cmp.Or(x.failure, err)
	why := text.Summary(strings.TrimPrefix(text.OfError(err), "refused: "))
	if stage == ledger.Resuming {
		why = "it could not be told to go on (" + why + ") after this: " + cmp.Or(x.handover.Why, "it wrote its handoff")
		return x.end(ctx, r, ledger.Halted, why)
	}
	return x.giveUp(ctx, r, ledger.Failed, why)
}

func (x *runner) store(stage ledger.Stage) error {
	x.handover.Stage, x.handover.Updated = stage, time.Now().UTC()
	return x.records().PutHandover(x.handover)
}

// leave frees an unfinished handover for a supervisor, since this process may live on.
func (x *runner) leave() {
	if x.handover.UnderWay() {
		x.handover.RunnerPID, x.handover.RunnerStart = 0, ""
		_ = x.store(x.handover.Stage) // at worst it is taken up once this process has exited
	}
}

// giveUp ends a handover without a successor, by way of waking the session if we have taken it from its work.
func (x *runner) giveUp(ctx context.Context, r *monitor.Row, outcome ledger.Stage, why string) error {
	if x.handover.Message == "" {
		return x.end(ctx, r, outcome, why)
	}
	x.handover.Outcome, x.handover.Why = outcome, why
	return x.store(ledger.Resuming)
}

// end stores the outcome and logs it. The outcome "" is success, of which nothing is kept.
func (x *runner) end(ctx context.Context, r *monitor.Row, outcome ledger.Stage, why string) error {
	h := &x.handover
	h.Stage, h.Why = outcome, why
	h.Answer, h.Message = "", ""
	planRetry(h, r, x.cfg.HopMax)
	x.log(ctx, r)
	if outcome == "" {
		return x.records().RemoveHandover(x.id)
	}
	if unused := handoff.Read(h.Path); unused.Digest != "" && !h.WriteOnly {
		_ = x.records().Dismiss(unused.Digest, true) // a handoff that waits would keep its worktree from being removed
	}
	return x.store(outcome)
}

// log adds the outcome to the activity. A hop that was put off before it had a reason is not worth an entry.
func (x *runner) log(ctx context.Context, r *monitor.Row) {
	h := x.handover
	e := activity.Entry{
		Kind: activity.HandedOff, ID: r.ID, Name: r.Name, Key: "hop " + h.Key,
		Text: "was not handed off", Reason: h.Why, Unasked: h.Automatic, Failed: h.Stage != ledger.Postponed,
	}
	if x.started.ID != "" {
		e.Text = fmt.Sprintf("handed off to %s, hop %d", x.started.ID, r.Hop()+1)
		e.Reason, e.Failed = h.Reason, false
	}
	if e.Reason == "" {
		return
	}
	if err := activity.For(x.cfg).Append(ctx, e); err != nil {
		slog.Debug("hop not logged", "key", h.Key, "err", err)
	}
}

func say(progress io.Writer, line string) {
	if progress != nil {
		fmt.Fprintln(progress, secret.Mask(ansi.Line(line)))
	}
}
