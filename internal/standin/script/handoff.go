package script

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// The names, for File, of the files with which a test steers and observes the answer to a request for a handoff.
const (
	HandoffAnswer = "handoff.say"   // replaces the usual one
	HandoffsAsked = "handoffs.log"  // gets a line for each request
	HandoffHold   = "handoff.hold"  // makes the answer wait for HandoffGate
	HandoffGate   = "handoff.ready" // lets it go
)

// AsksForHandoff reports whether a text holds the request for a handoff.
func AsksForHandoff(text string) bool { return strings.Contains(text, "handoff as your final answer") }

// handoff answers the request. A model that refuses the session's work refuses this too.
func (c Conversation) handoff(p progress) Reply {
	m := p.marker
	if log, err := os.OpenFile(File(c.Home, HandoffsAsked), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		fmt.Fprintln(log, m.name)
		_ = log.Close()
	}
	if refusal, limited := c.limit(); limited {
		return refusal
	}
	if m.name == "error" {
		return scene{arg: m.arg}.apiError()[0]
	}
	next := "Go on with the work."
	if m.name != "" {
		next = strings.TrimSuffix("Go on with "+markerPrefix+m.name+":"+m.arg, ":")
	}
	const form = "## Where the work stopped\n\nPart of the work is committed.\n\n## In flight\n\nNothing.\n\n" +
		"## Next actions\n\n1. %s\n\n## Open questions, risks, dependencies\n\nNone.\n\n## Suggested skills\n\n`testing`"
	saved := contents(File(c.Home, c.savedAs(p)+".handoff"))
	answer := Say(cmp.Or(saved, contents(File(c.Home, HandoffAnswer)), fmt.Sprintf(form, next)))
	if exists(File(c.Home, HandoffHold)) {
		return answer.When(File(c.Home, HandoffGate))
	}
	return answer
}

// limit is the refusal of a request while the time in LimitFile is still to come.
func (c Conversation) limit() (refusal Reply, limited bool) {
	resetsAt, _ := strconv.ParseInt(contents(File(c.Home, LimitFile)), 10, 64)
	return Reply{Status: 429, ResetsAt: resetsAt}, time.Now().Unix() < resetsAt
}

// FullContext is the size in tokens at which the scenarios marathon and ramp wait to be handed off.
const FullContext = 80_000

// filling gives a reply a context that grows with each step, from a first size until it is full.
func (s scene) filling(first int, r Reply) []Reply {
	r.Context = min(first+30_000*s.ownStep, FullContext)
	return s.always(r)
}

func rest() Reply { return Do(Bash("sleep 0.3", "Catch breath")) }

// marathon makes a number of commits in all, whichever sessions make them. A session makes three, and then only rests
// until it has written a handoff, so that the hops do not depend on timing. While there is a file hold-N, lap N waits
// for the gate lap-N. With a file limit-N, it first meets a short usage limit. Its argument is N, or N:NAME to note
// the laps in NAME.txt.
func (s scene) marathon() []Reply {
	const lapsInAContext, limitSeconds = 3, 4
	var name string
	s.arg, name, _ = strings.Cut(s.arg, ":")
	file := cmp.Or(name, "laps") + ".txt"
	lap := strings.Count(contents(s.path(file)), "\n") + 1
	if exists(File(s.Home, fmt.Sprint("limit-", lap))) {
		s.beginLimit(limitSeconds)
	}
	refusal, limited := s.limit()
	switch {
	case limited:
		return s.always(refusal)
	case lap > s.number(8):
		return s.always(Say(report("ran all laps", file) + "\n\nresult: all laps are run"))
	case s.ownStep >= lapsInAContext && !s.handedOff:
		return s.filling(20_000, rest())
	}
	const command = "echo lap %d >> %s && git add %[2]s && git commit -qm 'Lap %[1]d'"
	run := Do(Bash(fmt.Sprintf(command, lap, file), "One lap"))
	if exists(File(s.Home, fmt.Sprint("hold-", lap))) {
		run = run.When(File(s.Home, fmt.Sprint("lap-", lap)))
	}
	return s.filling(20_000, run)
}

// ramp changes nothing and never ends. Its context starts at so many thousand tokens.
func (s scene) ramp() []Reply { return s.filling(1000*s.number(20), rest()) }

// scribble is a ramp that first adds a line to a file, and commits nothing.
func (s scene) scribble() []Reply {
	if s.ownStep == 0 {
		return s.filling(20_000, Do(Bash("echo more >> draft.txt", "Write on")))
	}
	return s.ramp()
}
