package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"handoff-tui/internal/secret"
)

// taskGap parts the tasks in the file that all dashboards share.
const taskGap = "\n\n"

// typedTasks holds the tasks that have been begun and not launched.
type typedTasks struct {
	dialogs []*taskDialog
	loaded  bool
	typed   []string // what the dialogs showed when the latest write began
	writing bool
	saved   string // our part of the stored text; it belongs to the write that is under way
}

func (t *typedTasks) forget(launched *taskDialog) {
	t.dialogs = slices.DeleteFunc(t.dialogs, func(d *taskDialog) bool { return d == launched })
}

func (t *typedTasks) text() string {
	var texts []string
	for _, d := range t.dialogs {
		if !d.isEmpty() {
			texts = append(texts, strings.TrimSpace(d.text()))
		}
	}
	return strings.Join(texts, taskGap)
}

// syncTypedTasks stores the tasks as they are typed, so that a kill loses none. A failure is reported at the exit,
// when the write is tried once more.
func (m *model) syncTypedTasks() {
	t := &m.typed
	var typed []string
	for _, d := range t.dialogs {
		typed = append(typed, d.editor.value())
	}
	if t.writing || slices.Equal(typed, t.typed) {
		return
	}
	t.typed, t.writing = typed, true
	unsent := t.text()
	m.write(func(context.Context) error { return t.save(m.client, unsent) }, func(error) { t.writing = false })
}

// save replaces our part of the stored text, and leaves what other dashboards have put there.
func (t *typedTasks) save(c client, unsent string) error {
	masked := secret.Mask(unsent)
	if masked == t.saved {
		return nil
	}
	others := taskGap + strings.TrimSpace(c.UnsentTask()) + taskGap
	if t.saved != "" {
		others = strings.Replace(others, taskGap+t.saved+taskGap, taskGap, 1)
	}
	if err := c.SaveUnsentTask(strings.TrimSpace(others + masked)); err != nil {
		return fmt.Errorf("the task that you typed cannot be saved (%w):\n%s", err, unsent)
	}
	t.saved = masked
	return nil
}
