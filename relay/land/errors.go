package land

import (
	"fmt"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/internal/secret"
	"handoff-tui/internal/text"
)

// ConflictError is a branch that does not apply to the base. Everything has been put back.
type ConflictError struct {
	Files   []string
	Onto    string // the name of the base
	Commit  string // where the base stood, which may be ahead of the local branch
	Dropped bool   // git or a merge driver settled it by dropping some of the branch's change
}

func (e *ConflictError) Error() string {
	cause := text.Safef("it conflicts with %s in %s", e.Onto, strings.Join(e.Files, ", "))
	if e.Dropped {
		cause += ", where the merge would drop its change"
	}
	return cause + ": nothing was changed; have the successor resolve that, or rebase it by hand"
}

// Prompt is the message that asks the successor to resolve the conflict.
func (e *ConflictError) Prompt() string {
	onto := e.Onto
	if e.Commit != "" {
		onto += " as of commit " + e.Commit
	}
	return text.Safef("Your branch could not be landed: it conflicts with %s in %s. "+
		"Rebase it onto %s, resolve the conflicts so that the intent of both sides is kept, "+
		"run the tests, and leave everything committed. Do not change or push %[1]s.",
		e.Onto, strings.Join(e.Files, ", "), onto)
}

// safeError keeps what git, a hook or a remote has said from reaching a terminal as a control, and masks its tokens.
type safeError struct{ cause error }

func (e safeError) Error() string { return secret.Mask(ansi.Sanitize(e.cause.Error())) }
func (e safeError) Unwrap() error { return e.cause }

func safe(err error) error {
	if err == nil || err.Error() == (safeError{err}).Error() {
		return err
	}
	return safeError{err}
}

func changedSince(what string) error {
	return fmt.Errorf("%s since the dry run: nothing was landed or removed; look at it again", what)
}
