package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// typedTasks holds the tasks that have been begun and not launched.
type typedTasks struct {
	dialogs []*taskDialog
	loaded  bool
	typed   []string // what the dialogs showed when the latest write began
	writing bool
	saved   string // what is stored; it belongs to the write that is under way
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
	return strings.Join(texts, "\n\n")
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

func (t *typedTasks) save(c client, unsent string) error {
	if unsent == t.saved {
		return nil
	}
	if err := c.SaveUnsentTask(unsent); err != nil {
		return fmt.Errorf("the task that you typed cannot be saved (%w):\n%s", err, unsent)
	}
	t.saved = unsent
	return nil
}
