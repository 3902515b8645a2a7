package standin

import (
	"context"
	"fmt"
	"os"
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

// request stands for a call to the API, with its retries.
func (w *worker) request(ctx context.Context, t *thread, c script.Conversation) (reply script.Reply) {
	retries, err := strconv.Atoi(os.Getenv("CLAUDE_CODE_MAX_RETRIES"))
	if err != nil {
		retries = defaultRetries
	}
	source := "repl_main_thread"
	if t != w.main {
		source = "agent:builtin:" + agentType
	}
	defer w.preview(t, "")
	backoff := firstBackoff
	for attempt := 1; ctx.Err() == nil; attempt++ {
		t.add(record{Type: "api-request", QuerySource: source})
		w.paint()
		w.unlocked(func() {
			reply = script.Next(c)
			reply.Await(ctx)
		})
		final := reply.Status == 0 || reply.Status == 400 || w.hitsUsageLimit(reply)
		if final || attempt > retries {
			break
		}
		_, message := script.Failure(reply.Status)
		retry := fmt.Sprintf("retrying in %.0fs · attempt %d/%d", backoff.Seconds(), attempt, retries)
		w.preview(t, fmt.Sprintf("%d %s · %s", reply.Status, message, retry))
		w.paint()
		w.unlocked(func() { proc.Sleep(ctx, backoff) })
		backoff = min(2*backoff, maxBackoff)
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
	w.main.add(apiErrorRecord(status, text))
	if status == 400 {
		w.job.set("failed", "idle", text)
		return
	}
	w.job.set("blocked", "blocked", text)
	w.job.Needs = need + " · " + text
}

// subscribed reports whether the CLI is logged in with a subscription and has no API key to use in its place.
func (h home) subscribed() bool {
	_, err := os.Stat(h.path(".credentials.json"))
	return err == nil && os.Getenv("ANTHROPIC_API_KEY") == ""
}

func (w *worker) hitsUsageLimit(reply script.Reply) bool {
	return reply.ResetsAt != 0 && w.subscribed()
}

// stopAtLimit ends a turn at a usage limit. The session does not go on by itself when the limit lifts.
func (w *worker) stopAtLimit(resetsAt int64) {
	text := "You've hit your 5-hour limit · resets " + time.Unix(resetsAt, 0).Format("3:04pm (MST)")
	r := apiErrorRecord(429, text)
	r.Error, r.APIErrorName = "rate_limit", "usage_limit_reached"
	r.Quota = &quota{Status: "rejected", ResetsAt: resetsAt, Type: "five_hour"}
	w.main.add(r)
	w.job.set("blocked", "blocked", text)
	w.job.Needs = "rate limited — wait and retry · " + text
}
