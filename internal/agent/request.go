package agent

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"handoff-tui/ansi"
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

// The options of a permission prompt. Its grants follow them.
const (
	Approve = 1
	Deny    = 2
)

// Format is how a text is to be read. The first line of a request is plain in any format.
type Format string

// The formats other than plain text.
const (
	Diff     Format = "diff"
	Markdown Format = "markdown"
	Code     Format = "code"
)

// Request is what a session waits on, whole.
type Request struct {
	Kind      RequestKind `json:"kind"`
	Text      string      `json:"text"`
	Format    Format      `json:"format,omitempty"`
	Grants    []Option    `json:"-"` // ways to approve that also allow later calls
	Questions []Question  `json:"questions,omitempty"`
	Token     string      `json:"token"` // changes when the request does

	// TakesText marks questions that no dialog shows, so that a text answers them as well as a choice.
	TakesText bool `json:"-"`

	// Partial marks a dialog that has only just opened, so that its text and its token are about to change.
	Partial bool `json:"-"`
}

// Question is a multiple-choice question.
type Question struct {
	Question string   `json:"question"`
	Options  []Option `json:"options"`
	Multiple bool     `json:"multiple,omitempty"` // it takes several options
}

// Option is one answer to a Question.
type Option struct {
	Label       string `json:"label"`
	Description string `json:"description"`
}

// Answer is a reply: text, or a choice for each question of a dialog.
type Answer struct {
	Text    string
	Choices []Choice
	Token   string // of the request that the user saw; "" for whatever it waits on now
}

// Choice answers one question, or a permission prompt.
type Choice struct {
	Options []int  // counted from 1
	Text    string // an answer in the user's own words, or the reason for a denial
}

// Delivery is how far an answer has come.
type Delivery string

// The deliveries.
const (
	Delivered Delivery = "delivered to" // the session has acted on it, or its model has it
	Queued    Delivery = "queued for"   // the model gets it after its current step, unless its process dies first
)

// ErrChanged is an answer to a request that is no longer the one open.
var ErrChanged = refusal.New("it no longer waits on that request, so nothing was sent", "look again")

// Asked lists what has to be answered. A permission prompt is one question.
func (q Request) Asked() []Question {
	if q.Kind != Permission {
		return q.Questions
	}
	options := []Option{
		Approve - 1: {Label: "Approve", Description: "this once"},
		Deny - 1:    {Label: "Deny", Description: "with a reason, or it waits for one"},
	}
	return []Question{{Question: q.Text, Options: append(options, q.Grants...)}}
}

// Describe spells out a request with its options.
func (q Request) Describe() string {
	var lines []string
	for _, question := range q.Asked() {
		lines = append(lines, question.Question)
		for i, option := range question.Options {
			lines = append(lines, strings.TrimSuffix(fmt.Sprintf("  %d. %s: %s", i+1, option.Label, option.Description), ": "))
		}
	}
	return cmp.Or(strings.Join(lines, "\n"), q.Text)
}

// Check makes sure that an answer has the form that the request takes.
func (q Request) Check(a Answer) error {
	if q.TakesText && len(a.Choices) == 0 {
		q.Kind = Text
	}
	switch {
	case q.Kind == Dialog:
		return fmt.Errorf("it shows a dialog that only an attach can answer: %s", ansi.Line(q.Text))
	case q.Kind == Text && len(a.Choices) > 0:
		return errors.New("it shows no prompt, so there is nothing to choose: reply with text")
	case q.Kind == Text && a.Text == "":
		return errors.New("the reply is empty: give some text")
	case len(a.Text) > MaxPrompt:
		return errors.New("the reply is over 100 KB: put it in a file, and use `handoff-tui send`")
	case q.Kind == Text:
		return nil
	case len(a.Choices) == 0:
		return fmt.Errorf(
			"it shows a dialog, which the Enter after a text would answer: use --choose first\n%s",
			q.Describe(),
		)
	}
	asked := q.Asked()
	for i, choice := range a.Choices {
		if len(a.Choices) != len(asked) || !asked[i].takes(choice) {
			return fmt.Errorf("give one of the numbers below for each question, separated by commas\n%s", q.Describe())
		}
	}
	for i, c := range a.Choices {
		isDenial := q.Kind == Permission && slices.Equal(c.Options, []int{Deny})
		takesWords := q.Kind == Questions && (len(c.Options) == 0 || asked[i].Multiple)
		if c.Text != "" && !isDenial && !takesWords {
			return errors.New("only a denial or option 0 of a question takes a text: choose that, or leave the text out")
		}
	}
	return nil
}

func (q Question) takes(c Choice) bool {
	unknown := func(n int) bool { return n < 1 || n > len(q.Options) }
	switch {
	case slices.ContainsFunc(c.Options, unknown), len(c.Text) > MaxPrompt:
		return false
	case len(c.Options) == 0:
		return c.Text != ""
	}
	return len(c.Options) == 1 || q.Multiple
}
