package agent

import (
	"fmt"
	"strings"

	"handoff-tui/internal/refusal"
)

// RequestKind is what a session waits on.
type RequestKind string

// The kinds of request. Every kind but Text is a dialog, in which Enter chooses.
const (
	Text       RequestKind = "text"
	Permission RequestKind = "permission"
	Questions  RequestKind = "question"
	Dialog     RequestKind = "dialog" // one that can only be answered by attaching
)

// The choices on a permission prompt.
const (
	Approve = 1
	Deny    = 2
)

// Request is what a session waits on, whole.
type Request struct {
	Kind      RequestKind `json:"kind"`
	Text      string      `json:"text"`
	Questions []Question  `json:"questions,omitempty"`
	Token     string      `json:"token"` // changes when the request does

	// Partial marks a dialog that has only just opened, so that its text and its token are about to change.
	Partial bool `json:"-"`
}

// Question is a multiple-choice question.
type Question struct {
	Question string   `json:"question"`
	Options  []Option `json:"options"`
}

// Option is one answer to a Question.
type Option struct {
	Label       string `json:"label"`
	Description string `json:"description"`
}

// Answer is a reply: text, or a choice for each question of a dialog.
type Answer struct {
	Text    string
	Choices []int  // counted from 1
	Token   string // of the request that the user saw; "" for whatever it waits on now
}

// ErrChanged is an answer to a request that is no longer the one open.
var ErrChanged = refusal.New("it no longer waits on that request, so nothing was sent", "look again")

// Describe spells out a request with its choices.
func (q Request) Describe() string {
	if q.Kind == Permission {
		return fmt.Sprintf("%s\n  %d. approve\n  %d. deny", q.Text, Approve, Deny)
	}
	if q.Kind != Questions {
		return q.Text
	}
	var lines []string
	for _, question := range q.Questions {
		lines = append(lines, question.Question)
		for i, option := range question.Options {
			lines = append(lines, fmt.Sprintf("  %d. %s", i+1, option.Label))
		}
	}
	return strings.Join(lines, "\n")
}
