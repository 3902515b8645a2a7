package refusal

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"handoff-tui/ansi"
)

// Refusal is one cause with its repair. Its texts are safe to show.
type Refusal struct {
	Line   int    `json:"line,omitempty"` // of the document that it is about
	Cause  string `json:"cause"`
	Repair string `json:"repair"`
}

// New makes a refusal of texts that may hold anything.
func New(cause, repair string) *Refusal {
	return At(0, cause, repair)
}

// At makes a refusal about one line of a document. Line 0 means the whole of it.
func At(line int, cause, repair string) *Refusal {
	return &Refusal{Line: line, Cause: ansi.Line(cause), Repair: ansi.Line(repair)}
}

// Of finds the refusal in an error, or makes one of the error and a repair.
func Of(err error, repair string) *Refusal {
	if r, ok := errors.AsType[*Refusal](err); ok {
		return r
	}
	return New(err.Error(), repair)
}

func (r *Refusal) Error() string {
	if r.Line > 0 {
		return fmt.Sprintf("line %d: %s: %s", r.Line, r.Cause, r.Repair)
	}
	return r.Cause + ": " + r.Repair
}

// List is all that speaks against an action.
type List []*Refusal

// Add adds a refusal.
func (l *List) Add(cause, repair string) { l.Append(New(cause, repair)) }

// Append adds those that are neither nil nor in the list already.
func (l *List) Append(more ...*Refusal) {
	for _, r := range more {
		if r != nil && !slices.ContainsFunc(*l, func(have *Refusal) bool { return *have == *r }) {
			*l = append(*l, r)
		}
	}
}

// Lines gives each refusal as one line.
func (l List) Lines() []string {
	lines := make([]string, len(l))
	for i, r := range l {
		lines[i] = r.Error()
	}
	return lines
}

func (l List) Error() string { return "refused: " + strings.Join(l.Lines(), "\nrefused: ") }

// Err is the list as an error, or nil if it is empty.
func (l List) Err() error {
	if len(l) == 0 {
		return nil
	}
	return l
}
