package standin

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"handoff-tui/internal/proc"
	"handoff-tui/internal/standin/script"
)

const (
	defaultRetries = 10
	firstBackoff   = 100 * time.Millisecond
	maxBackoff     = 32 * time.Second
)

// turn answers one user message, and leaves the job in the state that the answer calls for.
func (w *worker) turn(o opening) {
	began := time.Now()
	w.main.branch = branchOf(w.main.dir)
	w.main.prompt(o)
	if !w.account().loggedIn() {
		w.main.apiError(0, "Not logged in · Please run /login")
		w.job.set("blocked", "blocked", "")
		w.job.Needs = "login required — run /login"
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer func() { cancel(); w.interrupt = nil }()
	w.interrupt, w.job.Output = cancel, nil
	w.job.set("working", "active", w.job.Detail)
	w.publish()

	last := w.work(ctx, w.main)
	switch {
	case ctx.Err() != nil:
		suffix := "]"
		if last.Call != nil {
			suffix = " for tool use]"
		}
		w.main.prompt(opening{Text: script.Interrupted + suffix})
		w.job.set("working", "idle", w.job.Detail)
		return
	case last.Status != 0:
		w.giveUp(last.Status)
	default:
		w.job.conclude(last.Text)
	}
	w.main.add(record{Type: "system", Subtype: "turn_duration", DurationMs: max(1, time.Since(began).Milliseconds())})
	_ = appendLine(w.path("jobs", w.job.ID, "timeline.jsonl"),
		map[string]string{"at": now(), "state": w.job.State, "detail": w.job.Detail, "text": last.Text})
}

// work alternates between the model and its tools, and returns the reply that ended the turn or was cut short.
func (w *worker) work(ctx context.Context, t *thread) script.Reply {
	for {
		c := script.Conversation{
			Messages: t.messages,
			Dir:      t.dir,
			Home:     os.Getenv("HOME"),
			ReadOnly: w.policy.forbids(script.Write("", "")),
		}
		if t == w.main {
			c.Name = w.job.Name
		}
		reply := w.request(ctx, t, c)
		if ctx.Err() != nil {
			return script.Reply{}
		}
		if reply.Status != 0 {
			return reply
		}
		w.job.Tokens += c.Usage().Output
		callID := t.reply(reply, c.Usage())
		if reply.Call == nil {
			return reply
		}
		if t == w.main {
			w.job.Detail = cmp.Or(reply.Call.Input.Description, subject(reply.Call))
		}
		w.publish()
		t.result(callID, w.use(ctx, t, reply.Call, callID))
		if ctx.Err() != nil {
			return reply
		}
	}
}

// request stands for a call to the API, with its retries.
func (w *worker) request(ctx context.Context, t *thread, c script.Conversation) (reply script.Reply) {
	retries, err := strconv.Atoi(os.Getenv("CLAUDE_CODE_MAX_RETRIES"))
	if err != nil {
		retries = defaultRetries
	}
	source := "repl_main_thread"
	if t != w.main {
		source = "agent:builtin:general-purpose"
	}
	defer w.preview(t, "")
	for attempt, backoff := 1, firstBackoff; ctx.Err() == nil; attempt, backoff = attempt+1, min(2*backoff, maxBackoff) {
		t.add(record{Type: "api-request", QuerySource: source})
		w.paint()
		w.unlocked(func() {
			reply = script.Next(c)
			reply.Await(ctx)
		})
		if reply.Status == 0 || reply.Status == 400 || attempt > retries {
			break
		}
		_, message := script.Failure(reply.Status)
		w.preview(
			t,
			fmt.Sprintf("%d %s · retrying in %.0fs · attempt %d/%d", reply.Status, message, backoff.Seconds(), attempt, retries),
		)
		w.paint()
		w.unlocked(func() { proc.Sleep(ctx, backoff) })
	}
	if reply.Pace > 0 || reply.Hang {
		w.stream(ctx, t, reply)
	}
	return reply
}

func (w *worker) stream(ctx context.Context, t *thread, reply script.Reply) {
	sent := 0
	for line := range strings.Lines(reply.Text) {
		sent += len(line)
		w.preview(t, reply.Text[:sent])
		w.paint()
		w.unlocked(func() { proc.Sleep(ctx, reply.Pace) })
	}
	if reply.Hang {
		w.unlocked(func() { <-ctx.Done() })
	}
}

// preview sets text that is on the screen and not yet in the transcript.
func (w *worker) preview(t *thread, text string) {
	if t == w.main {
		w.screen.partial = text
	}
}

func (w *worker) giveUp(status int) {
	_, message := script.Failure(status)
	text, need := fmt.Sprintf("API Error: %d %s", status, message), "API unavailable — retry"
	switch status {
	case 401:
		need = "login required — run /login"
	case 429:
		text, need = "API Error: Request rejected (429) · "+message, "rate limited — wait and retry"
	}
	w.main.apiError(status, text)
	if status == 400 {
		w.job.set("failed", "idle", text)
		return
	}
	w.job.set("blocked", "blocked", text)
	w.job.Needs = need + " · " + text
}

// conclude reads the state of a job from the text that ended its turn.
func (j *job) conclude(text string) {
	block := func(need string) {
		j.set("blocked", "blocked", need)
		j.Needs, j.NeedsAsk = need, &ask{uuid(), need}
	}
	lines := strings.Split(strings.TrimSpace(text), "\n")
	for _, line := range slices.Backward(lines) {
		marker, rest, _ := strings.Cut(line, ": ")
		switch marker {
		case "result":
			j.set("done", "idle", rest)
			j.Output = &output{rest}
		case "failed":
			j.set("failed", "idle", rest)
		case "needs input":
			block(rest)
		default:
			continue
		}
		return
	}
	last := lines[len(lines)-1]
	if sentences := strings.Split(last, ". "); strings.HasSuffix(last, "?") {
		block(sentences[len(sentences)-1])
	} else {
		j.set("working", "idle", last)
	}
}
