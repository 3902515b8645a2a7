package activity

import (
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/git"
	"handoff-tui/internal/secret"
	"handoff-tui/internal/text"
)

// Kind says in one word what an entry is about. An entry for an event of the monitor has the kind of that event,
// or for a change of verdict the new verdict.
type Kind string

// The kinds of what we do ourselves.
const (
	Launched    Kind = "launched"
	HandedOff   Kind = "handed-off"
	Landed      Kind = "landed"
	CleanedUp   Kind = "cleaned-up"
	Restored    Kind = "restored"
	Continued   Kind = "continued"
	Pushed      Kind = "pushed"
	PullRequest Kind = "pull-request"
	Plan        Kind = "plan"
	Alert       Kind = "alert"
)

// Entry is one thing that happened. Its JSON is public: a field may be added, and none renamed or removed.
type Entry struct {
	Seq     int       `json:"seq"`  // set by Append; it grows by one with each entry
	At      time.Time `json:"time"` // set by Append if it is zero
	Kind    Kind      `json:"event"`
	ID      string    `json:"id,omitempty"` // of the row
	Name    string    `json:"name,omitempty"`
	Text    string    `json:"text"`             // what happened, such as "told to go on"
	Reason  string    `json:"reason,omitempty"` // why, such as "the usage limit has lifted"
	Unasked bool      `json:"unasked"`          // we did it by ourselves
	Failed  bool      `json:"failed,omitempty"`

	// Key names the occasion. An entry is left out if the log already has one with its key.
	Key string `json:"key,omitempty"`
}

// Landing is the entry for work that has reached the base. The landing and the supervisor may each see that first, so
// the key is the same for both.
func Landing(id, name, base, commit string) Entry {
	return Entry{
		Kind: Landed, ID: id, Name: name, Key: "landed " + id + " " + commit,
		Text: "landed in " + base + " as " + git.Short(commit),
	}
}

// Sentence is what happened, with its reason.
func (e Entry) Sentence() string {
	if e.Reason == "" {
		return e.Text
	}
	return e.Text + ": " + e.Reason
}

// maxText is the most bytes that are kept of each text of an entry.
const maxText = 600

// masked hides tokens before it shortens a text, since half of a token would not be recognised.
func (e Entry) masked() Entry {
	for _, field := range []*string{&e.Name, &e.Text, &e.Reason} {
		*field = text.Clip(secret.Mask(ansi.Line(*field)), maxText)
	}
	return e
}

// printable makes the texts of a stored entry safe for a terminal.
func (e Entry) printable() Entry {
	e.Kind = Kind(ansi.Line(string(e.Kind)))
	for _, field := range []*string{&e.ID, &e.Name, &e.Text, &e.Reason} {
		*field = ansi.Line(*field)
	}
	return e
}
