package standin

import (
	"cmp"
	"context"
	"os"
	"time"

	"handoff-tui/internal/standin/script"
)

// turn answers one user message, and leaves the job in the state that the answer calls for.
func (w *worker) turn(o userMessage) {
	began := time.Now()
	w.main.branch = branchOf(w.main.dir)
	w.main.prompt(o)
	if w.main.lastReply == "" {
		w.main.announceModel()
	}
	if !w.account().loggedIn() && !w.subscribed() {
		w.main.add(apiErrorRecord(0, "Not logged in · Please run /login"))
		w.job.set("blocked", "blocked", "")
		w.job.Needs = "login required — run /login"
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer func() {
		cancel()
		w.interrupt = nil
	}()
	w.interrupt = cancel
	w.job.Output = nil
	w.job.set("working", "active", w.job.Detail)
	w.publish()

	last := w.work(ctx, w.main)
	switch {
	case ctx.Err() != nil:
		suffix := "]"
		if len(last.Calls) > 0 {
			suffix = " for tool use]"
		}
		w.main.prompt(userMessage{Text: script.Interrupted + suffix})
		w.job.set("working", "idle", w.job.Detail)
		return
	case w.hitsUsageLimit(last):
		w.stopAtLimit(last.ResetsAt)
		return
	case last.Status != 0:
		w.giveUp(last.Status)
	default:
		w.job.conclude(last.Text)
	}
	w.main.add(record{Type: "system", Subtype: "turn_duration", DurationMs: max(1, time.Since(began).Milliseconds())})
	event := map[string]string{"at": now(), "state": w.job.State, "detail": w.job.Detail, "text": last.Text}
	_ = appendLine(w.path("jobs", w.job.ID, "timeline.jsonl"), event)
}

func (w *worker) conversation(t *thread) script.Conversation {
	c := script.Conversation{
		Messages: t.messages,
		Dir:      t.dir,
		Home:     os.Getenv("HOME"),
		PlanFile: w.planFile(),
		ReadOnly: w.policy.forbids("Write", ""),
	}
	if t == w.main {
		c.Name = w.job.Name
	}
	return c
}

// work alternates between the model and its tools, and returns the reply that ended the turn or was cut short.
func (w *worker) work(ctx context.Context, t *thread) script.Reply {
	for {
		if t.contextSize >= script.CompactAt {
			w.compact(t, "auto")
		}
		c := w.conversation(t)
		reply := w.request(ctx, t, c)
		if ctx.Err() != nil {
			return script.Reply{}
		}
		if reply.Status != 0 {
			return reply
		}
		usage := c.Usage(reply)
		w.job.Tokens += usage.Output
		w.attachPlan(reply.Calls)
		callIDs := t.reply(reply, usage)
		if len(reply.Calls) == 0 || !w.useAll(ctx, t, reply.Calls, callIDs) {
			return reply
		}
		if t == w.main {
			w.absorbInbox()
		}
	}
}

// attachPlan puts the plan into a call of ExitPlanMode, which the model makes without input.
func (w *worker) attachPlan(calls []script.Call) {
	for i, call := range calls {
		if call.Name == "ExitPlanMode" {
			plan, _ := os.ReadFile(w.planFile())
			calls[i].Input = script.Input{Plan: string(plan), PlanFile: w.planFile()}
		}
	}
}

// useAll runs the calls of one reply in order, and reports whether the turn goes on. A denial without a reason rejects
// the calls after it too.
func (w *worker) useAll(ctx context.Context, t *thread, calls []script.Call, callIDs []string) bool {
	denied := false
	for i, call := range calls {
		if denied || ctx.Err() != nil {
			t.result(callIDs[i], rejected())
			continue
		}
		if t == w.main {
			w.job.Detail = cmp.Or(call.Input.Description, subject(call), w.job.Detail)
		}
		w.publish()
		result := w.use(ctx, t, call, callIDs[i])
		t.result(callIDs[i], result)
		denied = result.failure == rejectedNote
	}
	if denied && t == w.main {
		w.interruptTurn()
	}
	w.publish()
	return !denied && ctx.Err() == nil
}

func (w *worker) interruptTurn() {
	if w.interrupt != nil {
		w.interrupt()
	}
}
