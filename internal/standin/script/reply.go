package script

import (
	"cmp"
	"context"
	"time"

	"handoff-tui/internal/proc"
)

// Reply is one answer of the model. Without calls it ends the turn.
type Reply struct {
	Text     string
	Calls    []Call
	Delay    time.Duration // before the first byte
	Gate     string        // a file that must exist before the first byte
	Pace     time.Duration // between the lines of Text
	Hang     bool          // the stream never ends
	Status   int           // an HTTP error in place of an answer
	ResetsAt int64         // with status 429, the Unix time at which a usage limit lifts
	Context  int           // the size of the context that it reports, in place of the usual one
}

// Say is a reply with a text and any number of calls.
func Say(text string, calls ...Call) Reply { return Reply{Text: text, Calls: calls} }

// Do is a reply that only makes calls.
func Do(calls ...Call) Reply { return Reply{Calls: calls} }

// After gives the reply a delay.
func (r Reply) After(delay time.Duration) Reply {
	r.Delay = delay
	return r
}

// When holds the reply back until a file exists.
func (r Reply) When(gate string) Reply {
	r.Gate = gate
	return r
}

// FillingContext makes the reply report a context so full that the CLI compacts it before the next request.
func (r Reply) FillingContext() Reply {
	r.Context = CompactAt + 3000
	return r
}

// Await waits out the reply's delay and gate. It returns false if the context ends first.
func (r Reply) Await(ctx context.Context) bool {
	if !proc.Sleep(ctx, r.Delay) {
		return false
	}
	for r.Gate != "" && !exists(r.Gate) {
		if !proc.Sleep(ctx, 5*time.Millisecond) {
			return false
		}
	}
	return true
}

// Failure is the API's error type and message for an HTTP status.
func Failure(status int) (kind, message string) {
	kinds := map[int]string{
		400: "invalid_request_error",
		401: "authentication_error",
		429: "rate_limit_error",
		529: "overloaded_error",
	}
	kind = cmp.Or(kinds[status], "api_error")
	return kind, "scripted " + kind
}
