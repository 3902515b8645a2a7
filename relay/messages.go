package relay

import (
	"context"
	"slices"
	"strings"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/config"
)

// What handoff-tui says to a session by itself.
const (
	goOn           = "Your process was interrupted. Check what your last step left behind, then continue from there."
	goOnAfterLimit = "A usage limit interrupted you. Continue from where you stopped."
	restarted      = "Your process was restarted, and its queue of messages was lost."

	// AskForResult goes to an agent of a plan whose result is incomplete.
	AskForResult = "Your last message lacks some of the result fields. " +
		"Do no more work, and answer with all six of them: " +
		"status (completed or blocked), summary, changed files, verification, residual risks, blockers."
)

const markerPrefix = "[handoff-tui "

// Marker opens a message that handoff-tui has written, and tells it from others in the session's log.
func Marker(name string) string { return markerPrefix + name + "]" }

// UsersWords is a message in a session's log without what handoff-tui has written, which is no instruction of the
// user's. It is "" if nothing else is left.
func UsersWords(text string) string {
	first, lost, _ := strings.Cut(text, lostHeading)
	switch {
	case strings.HasPrefix(text, markerPrefix):
		return ""
	case slices.Contains([]string{goOn, goOnAfterLimit, restarted, AskForResult}, first):
		return lost
	}
	return text
}

// Report tells a session what keeps its work from landing. The text may quote commands and other people, so it is
// marked, and no later hop is given it as the user's words.
func Report(ctx context.Context, cfg config.Config, id, text string) error {
	return Reply(ctx, cfg, id, agent.Answer{Text: Marker("report") + " " + text})
}
