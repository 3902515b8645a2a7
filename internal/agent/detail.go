package agent

import (
	"fmt"
	"slices"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/internal/secret"
)

// Depth is how much of a record is decoded. Each reader pays only for what it shows.
type Depth uint8

// The depths.
const (
	Steps Depth = iota // what a verdict needs
	Short              // also what a log shows of a closed entry, and the notices that no verdict needs
	Full               // also Detail.Parts and Detail.Subagent
)

// Place is where an entry stands in its transcript.
type Place struct {
	record extent
	index  int // among the entries of that record
}

// Detail is what a log shows of an entry beyond its one line.
type Detail struct {
	Place
	Arguments      string // the lesser arguments of a call, such as where it searches
	Added, Removed int    // the lines of an edit
	Exit           int    // the exit code of a command that failed
	Excerpt        Excerpt
	Tasks          []Task // the whole task list, after a call that has changed it

	Parts    []Part // all of its input and output
	Subagent string // the transcript of the subagent that a call has started

	result extent // the record that has a call's result
}

// Part is one text that shows when an entry is opened. A Diff that starts with a hunk's header has true line numbers.
type Part struct {
	Format Format
	Text   string
}

// AddPart adds a text to those of an entry, made safe and with its tokens masked. Below the depth Full it does nothing.
func (t *Transcript) AddPart(e *Entry, format Format, text string) {
	if t.Depth == Full && strings.TrimSpace(text) != "" {
		safe := secret.MaskKeepingLines(ansi.Sanitize(text))
		e.Detail.Parts = append(e.Detail.Parts, Part{format, strings.Trim(safe, "\n")})
	}
}

// Masked is the entry with the tokens in its own texts masked. Those of its Detail always are.
func (e Entry) Masked() Entry {
	e.Text, e.Result = secret.Mask(e.Text), secret.Mask(e.Result)
	return e
}

// Troubled reports whether an entry failed, or is a command that hid a failure from its exit code.
func (e Entry) Troubled() bool {
	return e.Failed || e.Kind == APIError || len(e.Detail.Excerpt.Lines) > 0
}

// Outcome is a call's result in the fewest words. Where there is an excerpt, it says the rest.
func (e Entry) Outcome() string {
	switch d := e.Detail; {
	case d.Exit != 0:
		return fmt.Sprint("exit ", d.Exit)
	case len(d.Excerpt.Lines) > 0:
		return ""
	}
	return e.Result
}

// Contains reports whether an entry has a text, which is in lower case, anywhere in what has been decoded of it.
func (e Entry) Contains(query string) bool {
	has := func(text string) bool { return strings.Contains(strings.ToLower(text), query) }
	e = e.Masked()
	d := e.Detail
	return slices.ContainsFunc([]string{e.Name(), e.Text, e.Outcome(), d.Arguments}, has) ||
		slices.ContainsFunc(d.Parts, func(p Part) bool { return has(p.Text) }) ||
		slices.ContainsFunc(d.Tasks, func(t Task) bool { return t.Changed && has(t.Title) })
}

// TaskState is how far a task has come.
type TaskState uint8

// The states.
const (
	TaskPending TaskState = iota
	TaskActive
	TaskDone
)

// Task is one line of the list by which a model plans its work.
type Task struct {
	ID, Title string
	State     TaskState
	Changed   bool // by the call that carries this copy of the list
}

// Progress words how much of a task list is done.
func Progress(tasks []Task) string {
	done := 0
	for _, task := range tasks {
		if task.State == TaskDone {
			done++
		}
	}
	return fmt.Sprintf("%d of %d done", done, len(tasks))
}

// JoinTasks makes one entry of two that follow each other, if both only change the task list. It has the place of the
// first, and the list as both left it.
func JoinTasks(first, second Entry) (joined Entry, ok bool) {
	if len(first.Detail.Tasks) == 0 || len(second.Detail.Tasks) == 0 {
		return first, false
	}
	// The results of parallel calls come in any order, and the last to come has the list as it stands.
	older, newer := first.Detail, second.Detail
	if newer.result.offset < older.result.offset {
		older, newer = newer, older
	}
	detail := *newer
	detail.Place, detail.Tasks = first.Detail.Place, slices.Clone(newer.Tasks)
	for i, task := range detail.Tasks {
		changedBefore := func(earlier Task) bool { return earlier.ID == task.ID && earlier.Changed }
		detail.Tasks[i].Changed = task.Changed || slices.ContainsFunc(older.Tasks, changedBefore)
	}
	first.Detail = &detail
	return first, true
}
