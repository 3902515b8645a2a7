package monitor

import (
	"cmp"

	"handoff-tui/internal/agent"
)

// Result is what a session has achieved, in its own words. It is "" while the session is in a turn or asks something.
func (r *Row) Result() string {
	switch r.Phase {
	case agent.Done, agent.Idle, agent.Failed:
		return cmp.Or(r.Session.Result, r.Session.Detail, r.lastAnswer())
	case agent.Stopped:
		return cmp.Or(r.Session.Result, r.lastAnswer())
	}
	return ""
}

// lastAnswer is the first line of prose in the answer that ended the last turn, or "".
func (r *Row) lastAnswer() string {
	if !r.Log.TurnEnded() || r.Log.Last.Kind != agent.Message {
		return ""
	}
	return agent.Headline(r.Log.Last.Text)
}
