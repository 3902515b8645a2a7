package hop

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strings"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/handoff/author"
	"handoff-tui/internal/secret"
	"handoff-tui/internal/text"
	"handoff-tui/monitor"
	"handoff-tui/relay"
)

// requestMarker is also in assets/prompts/handoff.md.
func requestMarker(key string) string { return relay.Marker(key + " request") }
func resumeMarker(key string) string  { return relay.Marker(key + " resume") }

const (
	// recentBytes is the end of a transcript in which a message of ours is looked for.
	recentBytes = 16 << 20
	// chunk is how much of a transcript is held in memory at once.
	chunk = 1 << 20

	keptAnswers   = 3
	longestAnswer = 8 << 10
)

// sessionLog is what a handover needs to know of a whole transcript.
type sessionLog struct {
	began       int      // the size of the context once the session had read its handoff
	said        []string // by the user, oldest first
	lastAnswers []string
	open        bool // it ends in the middle of a turn

	delivered  bool   // the request has reached the model
	endedFirst bool   // the model had ended its turn by itself before that
	worked     bool   // it has made calls since
	answer     string // to the request, once the turn is over
}

// logReader makes a sessionLog of a transcript.
type logReader struct {
	sessionLog
	row     *monitor.Row
	request string // its marker

	fromUser      []agent.Entry
	replies       int
	readsFirst    bool // the first reply reads a file
	handoff       string
	callsSince    int // how many have followed the handoff
	lastIsMessage bool
}

// readLog reads a session's transcript from its start. The key is that of the handover.
func readLog(r *monitor.Row, key string) sessionLog {
	// A model may tick off its tasks after it has written the handoff. More calls than that have outdated it.
	const tidyingCalls = 3
	l := &logReader{row: r, request: requestMarker(key)}
	t := &agent.Transcript{Path: r.Session.Backend.Transcript(r.Session), Decode: l.decode, Whole: true}
	for more := true; more; {
		_, err := t.Advance(chunk)
		more = err == nil && t.Behind()
		for _, e := range t.Take(!more) {
			l.noteUser(e)
		}
	}
	for _, e := range t.Queued {
		l.noteUser(e)
	}
	slices.SortStableFunc(l.fromUser, func(a, b agent.Entry) int { return a.At.Compare(b.At) })
	for _, e := range l.fromUser {
		l.said = append(l.said, e.Text)
	}
	l.open = !t.TurnOver && t.Inputs > 0
	if !l.delivered {
		l.endedFirst = t.TurnOver && l.lastIsMessage
	}
	switch {
	case l.handoff != "" && l.callsSince <= tidyingCalls:
		l.answer = l.handoff
	case l.open || !l.lastIsMessage:
		l.answer = ""
	}
	return l.sessionLog
}

// decode adds a line to the transcript, and notes what only the transcript's state before that line can tell.
func (l *logReader) decode(t *agent.Transcript, line []byte) {
	known, reply := len(t.Entries), t.Reply
	ended := t.TurnOver && l.lastIsMessage
	l.row.Session.Backend.Decode(t, line)
	if t.Reply != reply && t.Context > 0 {
		l.replies++
		if l.replies == 1 || (l.replies == 2 && l.readsFirst) {
			l.began = t.Context
		}
	}
	for _, e := range t.Entries[min(known, len(t.Entries)):] {
		if e.Kind == agent.Prompt && !l.delivered && strings.Contains(e.Text, l.request) {
			l.delivered, l.endedFirst = true, ended
		}
		l.noteStep(e)
	}
}

func (l *logReader) noteStep(e agent.Entry) {
	if e.Aside {
		return
	}
	l.lastIsMessage = e.Kind == agent.Message
	switch e.Kind {
	case agent.Call:
		l.readsFirst = l.readsFirst || (l.replies == 1 && e.Reads)
		l.worked = l.delivered
		l.callsSince++
	case agent.Message:
		l.lastAnswers = append(l.lastAnswers[max(len(l.lastAnswers)-keptAnswers+1, 0):],
			text.Clip(secret.Mask(e.Text), longestAnswer))
		if l.delivered {
			l.answer = e.Text
		}
		if l.delivered && author.IsHandoff(e.Text) {
			l.handoff, l.callsSince = e.Text, 0
		}
	}
}

// noteUser keeps the user's messages, answers and reasons for a denial, and nothing that handoff-tui has written.
func (l *logReader) noteUser(e agent.Entry) {
	launches := l.row.Record != nil && strings.Contains(e.Text, l.row.Record.Marker())
	switch {
	case e.Kind == agent.Call && e.Asks && !e.Open && !e.Failed:
		e.Text = "Asked: " + e.Text + "\nAnswered: " + cmp.Or(e.Said, e.Result)
	case e.Kind == agent.Call && e.Said != "":
		e.Text = "Denied: " + e.Step() + "\nReason: " + e.Said
	case e.Kind != agent.Prompt, launches:
		return
	default:
		e.Text = relay.UsersWords(e.Text)
	}
	if e.Text != "" {
		l.fromUser = append(l.fromUser, e)
	}
}

// logHolds reports whether a message with a marker has been sent to a session. It may still be in its queue.
func logHolds(r *monitor.Row, marker string) (found bool) {
	search := func(_ *agent.Transcript, line []byte) { found = found || bytes.Contains(line, []byte(marker)) }
	_, _ = agent.ReadTail(r.Session.Backend.Transcript(r.Session), search, math.MaxInt32, recentBytes)
	return found
}
