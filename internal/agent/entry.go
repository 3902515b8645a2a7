package agent

import (
	"cmp"
	"strings"
	"time"

	"handoff-tui/internal/text"
)

// Kind is what an Entry is.
type Kind uint8

// The kinds.
const (
	Prompt  Kind = iota // from the user
	Message             // the model's text
	Call                // a tool call, with its result once there is one
	APIError
	Notice // from the agent's program, or from us
)

// Entry is one step of a conversation. Its texts are safe to show.
type Entry struct {
	At       time.Time
	Kind     Kind
	Open     bool // a call without a result so far
	Failed   bool
	Reads    bool   // a call that only reads a file
	Waits    bool   // a call that lets time pass, so that to repeat it is to poll
	Asks     bool   // a call that puts a question to the user
	Aside    bool   // a notice that is no step of a turn, such as that of a slash command
	Text     string // for a call, its main argument on one line
	Tool     string // as the agent calls it
	Label    string // the tool's name for people, if that is another
	Result   string // one line
	Said     string // all that the user said in answering or refusing a call
	ID       string // of an open call
	Input    string // the whole input of an open call, in the backend's own form
	Checksum uint32 // of a call's input and result, which tells a repeat from a new call

	Detail *Detail // nil at the depth Steps, and at no other
}

// Name is the tool's name for people.
func (e Entry) Name() string { return cmp.Or(e.Label, e.Tool) }

// Step is a call without its result.
func (e Entry) Step() string { return strings.TrimSuffix(e.Name()+": "+e.Text, ": ") }

// Brief is the entry on one short line.
func (e Entry) Brief() string {
	if e.Kind != Call {
		return text.Summary(e.Text)
	}
	line := e.Step()
	if e.Failed {
		return line + " → failed: " + e.Result
	}
	return strings.TrimSuffix(line+" → "+e.Result, " → ")
}
