package hop

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"handoff-tui/assets"
	"handoff-tui/internal/agent"
	"handoff-tui/internal/handoff/author"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/secret"
	"handoff-tui/internal/text"
	"handoff-tui/monitor"
	"handoff-tui/relay"
)

// What a session is told when no successor takes over.
const (
	goOn = "No successor takes over, and no handoff is needed any more. " +
		"Go on with your work, and check first what your last step left behind."
	endAgain = "No successor takes over. Do no more work, and repeat the message with which you had ended your turn."
	report   = "No successor takes over, since nothing remains. Do no more work, and give your final report."
)

const (
	// logLag is how long a session's files may take to show the turn that a message starts.
	logLag = 5 * time.Second
	// classifyLag is how long its registry may take to say how a turn has ended.
	classifyLag = 20 * time.Second
)

func request(h ledger.Handover) (string, error) { return assets.Prompt("handoff", h) }

// ask sends the request to a session that is in mid-turn. Any other is left to a fork.
func (x *runner) ask(ctx context.Context, r *monitor.Row) error {
	h := &x.handover
	lost := h.AskedPID != 0 && h.AskedPID != r.Session.PID
	sent := func() bool { return !lost && logHolds(r, requestMarker(h.Key)) }
	if !sent() {
		if err := x.checkLaunch(ctx, r); err != nil {
			return err
		}
		err := x.sendRequest(ctx)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err == nil, sent():
		case !h.Automatic:
			return x.store(ledger.Saving)
		case errors.Is(err, agent.ErrChanged):
			h.RetryAt = r.Log.Context + 1
			return x.end(ctx, r, ledger.Postponed, "")
		default:
			return x.end(ctx, r, ledger.Postponed, "it could not be asked: "+text.OfError(err))
		}
	}
	h.AskedAt, h.AskedPID = time.Now().UTC(), r.Session.PID
	h.Message = goOn
	return x.store(ledger.Asked)
}

// checkLaunch leaves a session undisturbed whose successor would be refused. The user's own hop has had its dry run,
// and at the ceiling the handoff is still wanted.
func (x *runner) checkLaunch(ctx context.Context, r *monitor.Row) error {
	if !x.handover.Automatic || r.Hop() >= x.cfg.HopMax {
		return nil
	}
	return checkSuccession(ctx, x.cfg, r, x.handover)
}

// sendRequest gives agent.ErrChanged if the session is not, or no longer, in a turn that would take the request.
func (x *runner) sendRequest(ctx context.Context) error {
	question, err := request(x.handover)
	if err != nil {
		return err
	}
	r, waitsOn, err := relay.Ask(ctx, x.cfg, x.id)
	if err != nil {
		return err
	}
	if !answersInTurn(r) || waitsOn.Kind != agent.Text {
		return agent.ErrChanged
	}
	_, err = relay.Answer(ctx, x.cfg, r, waitsOn, agent.Answer{Text: question})
	return err
}

// collect reads what has become of the request, once the session's turn is over or its process has changed.
func (x *runner) collect(ctx context.Context, r *monitor.Row) error {
	h := &x.handover
	log := readLog(r, h.Key)
	if !log.delivered && r.Live() && !inTurn(r) { // a message that is still queued starts the next turn
		r = x.await(ctx, r, logLag, func(now *monitor.Row) bool { return inTurn(now) || readLog(now, h.Key).delivered })
		log = readLog(r, h.Key)
	}
	if r.Busy() && r.Log.TurnEnded() && !author.IsHandoff(log.answer) {
		r = x.await(ctx, r, classifyLag, func(now *monitor.Row) bool { return !now.Busy() || inTurn(now) })
		log = readLog(r, h.Key)
	}
	stillWorks := (inTurn(r) || (log.open && r.Live())) && !overdue(r, h, time.Now(), x.machineWoke)
	switch {
	case r.Phase == agent.Stopped:
		h.Message = ""
		return x.end(ctx, r, ledger.Postponed, "it was stopped")
	case waitsFor(r, h, time.Now(), x.machineWoke) != "":
		return nil
	case stillWorks && !log.delivered && r.Session.PID != h.AskedPID:
		return x.store(ledger.Asking)
	case stillWorks:
		proc.Sleep(ctx, pollEvery)
		h.AskedPID = r.Session.PID
		return x.store(ledger.Asked)
	}
	h.Message = messageAfter(r, log)
	if h.Automatic && h.Message != goOn {
		return x.giveUp(ctx, r, ledger.Postponed, "it had come to the end of its work")
	}
	if heeded := author.NamesWork(log.answer) || !log.worked; heeded && log.answer != "" {
		h.Answer, h.Answered = text.Clip(secret.Mask(log.answer), author.MaxAnswer), true
	}
	return x.store(ledger.Saving)
}

// messageAfter is what would put a session back where it was before the request. It is "" if its turn has ended as it
// would have anyway.
func messageAfter(r *monitor.Row, log sessionLog) string {
	isHandoff, namesWork := author.IsHandoff(log.answer), author.NamesWork(log.answer)
	concluded := r.Session.Result != "" || r.Phase == agent.Asking || r.Phase == agent.Failed
	switch {
	case log.endedFirst && !log.delivered:
		return ""
	case log.endedFirst && isHandoff:
		return endAgain
	case isHandoff && !namesWork:
		return report
	case log.endedFirst, log.answer != "" && !namesWork && concluded:
		return ""
	}
	return goOn
}

// await reads the row again until a condition holds or the time is up, and gives the last reading that had a session.
func (x *runner) await(
	ctx context.Context, r *monitor.Row, timeout time.Duration, holds func(*monitor.Row) bool,
) *monitor.Row {
	for deadline := time.Now().Add(timeout); time.Now().Before(deadline) && proc.Sleep(ctx, pollEvery/4); {
		if now := x.read(ctx).Row(x.id); now != nil && now.Session != nil {
			if r = now; holds(r) {
				break
			}
		}
	}
	return r
}

// fork asks a copy of the session. If that cannot answer it gives "", and the handoff is built without a model.
func fork(ctx context.Context, r *monitor.Row, h ledger.Handover, progress io.Writer) (string, error) {
	h.Automatic = false // a copy has no turn to end
	question, err := request(h)
	if err != nil {
		return "", err
	}
	say(progress, "asking a copy of "+r.Name+" for its handoff")
	answer, err := r.Session.Backend.Fork(ctx, r.Session, question)
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if strings.TrimSpace(answer) == "" {
		cause := text.Summary(text.OfError(cmp.Or(err, errors.New("the answer is empty"))))
		say(progress, "no model gave it ("+cause+"), so it is built from the log and from git")
	}
	return text.Clip(secret.Mask(answer), author.MaxAnswer), nil
}

// resume tells the session, once, that no successor takes over.
func (x *runner) resume(ctx context.Context, r *monitor.Row) error {
	h := &x.handover
	if marker := resumeMarker(h.Key); !logHolds(r, marker) {
		sent := time.Now().Truncate(time.Millisecond)
		err := relay.Reply(ctx, x.cfg, x.id, agent.Answer{Text: marker + " " + h.Message})
		if errors.Is(err, agent.ErrChanged) && x.await(ctx, r, logLag, isPrompting).Phase == agent.Prompting {
			return nil
		} else if err != nil {
			return err
		}
		// Until then the row would read as if the handoff had ended its work.
		x.await(ctx, r, logLag, func(now *monitor.Row) bool {
			return now.Busy() || (now.Log.TurnEnded() && now.Log.Last.At.After(sent))
		})
	}
	return x.end(ctx, r, h.Outcome, h.Why)
}

func isPrompting(r *monitor.Row) bool { return r.Phase == agent.Prompting }
