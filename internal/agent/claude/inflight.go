package claude

import (
	"slices"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/text"
)

// wakers are the kinds of side work whose end starts a new turn. A background command is not among them, since a dev
// server never ends.
var wakers = []struct{ kind, fanKind, words string }{
	{"local_agent", "agent", "a background agent"},
	{"monitor", "monitor", "a monitor"},
	{"session_cron", "", "a scheduled wake-up"},
}

// sideWork is the part of a job's file that lists what runs beside its turns.
type sideWork struct {
	InFlight struct{ Kinds []string }
	Fan      []struct {
		Kind, Label       string
		StartedAt, DoneAt *int64 // of a task, only their presence counts: the values are 0
	}
}

// awaited words what will wake the session, or gives "".
func (w sideWork) awaited() string {
	for _, waker := range wakers {
		if !slices.Contains(w.InFlight.Kinds, waker.kind) {
			continue
		}
		for _, task := range w.Fan {
			if task.Kind == waker.fanKind && task.DoneAt == nil && task.Label != "" {
				return waker.words + ": " + text.Summary(task.Label)
			}
		}
		return waker.words
	}
	return ""
}

// tasks counts the session's list of tasks.
func (w sideWork) tasks() agent.Tasks {
	var tasks agent.Tasks
	for _, task := range w.Fan {
		if task.Kind != "todo" {
			continue
		}
		tasks.Total++
		if task.DoneAt != nil {
			tasks.Done++
		} else if task.StartedAt != nil && tasks.Current == "" {
			tasks.Current = text.Summary(task.Label)
		}
	}
	return tasks
}
