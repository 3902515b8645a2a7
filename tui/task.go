package tui

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// task is an action that runs in the background. The header lists it, and quitting waits for it or reports it.
type task struct {
	name      string // such as "landing rate-limits"
	advice    string // for a user who interrupts it, or ""
	typed     string // the user's own words, which are lost if it fails unseen
	interrupt context.CancelFunc

	// Its goroutine writes these, so they are read only once that has sent its update or ended.
	err         error
	interrupted bool
}

// startTask runs work off the UI loop, and then done on it. The work must use nothing of the model but its client.
func startTask[T any](m *model, name string, work func(context.Context) (T, error), done func(T, error)) *task {
	ctx, cancel := context.WithCancel(m.ctx)
	t := &task{name: name, interrupt: cancel}
	m.tasks = append(m.tasks, t)
	m.goroutines.Go(func() {
		defer cancel()
		result, err := work(ctx)
		t.err = err
		t.interrupted = ctx.Err() != nil
		m.send(func() {
			m.tasks = slices.DeleteFunc(m.tasks, func(other *task) bool { return other == t })
			if quit := m.quitDialog(); quit != nil && err != nil {
				quit.failed = append(quit.failed, t)
			}
			done(result, err)
		})
	})
	return t
}

// startAction starts a task that needs no dialog of its own. The work returns what to say if it succeeds.
func (m *model) startAction(name string, work func(context.Context) (string, error)) {
	m.flash(name+"…", muted)
	startTask(m, name, work, m.report)
}

// report shows how an action ended, and has the monitor read its effect.
func (m *model) report(success string, err error) {
	m.client.Refresh()
	m.notice = nil
	if err != nil {
		m.fail(err)
	} else if success != "" {
		m.flash("✓ "+success, good)
	}
}

func withNotes(success string, notes []string) string {
	return strings.Join(append([]string{success}, notes...), " · ")
}

// shutDown waits for all background work, whose context must have ended. Its error names each task that went wrong
// too late for the screen to show it.
func (m *model) shutDown() error {
	m.clock.Stop()
	m.storeSeen()
	m.goroutines.Wait()
	unreported := m.tasks
	if quit := m.quitDialog(); quit != nil {
		unreported = slices.Concat(quit.failed, m.tasks)
	}
	errs := []error{m.typed.save(m.client, m.typed.text()), m.reviews.lost()}
	for _, t := range unreported {
		if t.err == nil {
			continue
		}
		errs = append(errs, errors.New(t.failure()))
		if t.typed != "" {
			errs = append(errs, errors.New("you had typed:\n"+t.typed))
		}
	}
	return errors.Join(errs...)
}

func (t *task) failure() string {
	if !t.interrupted {
		return t.name + " failed: " + t.err.Error()
	}
	text := t.name + " was interrupted"
	if reason := t.err.Error(); reason != context.Canceled.Error() {
		text += ": " + reason
	}
	if t.advice != "" {
		text += ". " + t.advice
	}
	return text
}
