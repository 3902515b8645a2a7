package relay

import "slices"

// What handoff-tui says to a session by itself.
const (
	goOn           = "Your process was interrupted. Check what your last step left behind, then continue from there."
	goOnAfterLimit = "A usage limit interrupted you. Continue from where you stopped."

	// AskForResult goes to an agent of a plan whose result is incomplete.
	AskForResult = "Your last message lacks some of the result fields. " +
		"Do no more work, and answer with all six of them: " +
		"status (completed or blocked), summary, changed files, verification, residual risks, blockers."
)

// IsOwnMessage reports whether a message in a session's log is one of those, and so no instruction of the user's.
func IsOwnMessage(text string) bool {
	return slices.Contains([]string{goOn, goOnAfterLimit, AskForResult}, text)
}
