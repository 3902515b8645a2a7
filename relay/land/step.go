package land

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"time"

	"handoff-tui/internal/text"
)

// step is one thing to do. A dry run shows the same list of steps that a run goes through.
type step struct {
	text string
	do   func(context.Context) error
	slow bool // it is reported as it begins, since the user waits for it and its output follows
}

// errSkipped is a step that found nothing to do, or has left a note on why it was not done.
var errSkipped = errors.New("skipped")

// Progress follows a run. Any of its fields may be nil.
type Progress struct {
	Begin  func(step string) // is told of each step before it is tried
	Step   func(step string) // is told of each step that has happened
	Output io.Writer         // gets what gates and setup commands write
}

// journal runs steps, and gathers what the user should know afterwards.
type journal struct {
	Progress
	notes []string
}

func (j *journal) run(ctx context.Context, steps ...step) error {
	for _, s := range steps {
		if j.Begin != nil {
			j.Begin(s.text)
		}
		if s.slow {
			j.report(s.text)
		}
		began := time.Now()
		err := s.do(ctx)
		slog.Debug("step", "text", s.text, "took", time.Since(began), "err", err)
		if err != nil && !errors.Is(err, errSkipped) {
			return err
		}
		if err == nil && !s.slow {
			j.report(s.text)
		}
	}
	return nil
}

func (j *journal) report(step string) {
	if j.Step != nil {
		j.Step(step)
	}
}

func (j *journal) note(format string, texts ...string) {
	j.notes = append(j.notes, text.Safef(format, texts...))
}

// skip leaves a note in place of a step.
func (j *journal) skip(format string, texts ...string) error {
	j.note(format, texts...)
	return errSkipped
}

func texts(steps []step) []string {
	lines := make([]string, len(steps))
	for i, s := range steps {
		lines[i] = s.text
	}
	return lines
}
