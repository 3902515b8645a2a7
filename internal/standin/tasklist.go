package standin

import (
	"os"
	"strconv"

	"handoff-tui/internal/standin/script"
)

// todo is tasks/<session id>/<number>.json, an entry of the model's task list.
type todo struct {
	ID          string   `json:"id"`
	Subject     string   `json:"subject"`
	Description string   `json:"description"`
	Status      string   `json:"status"`
	Blocks      []string `json:"blocks"`
	BlockedBy   []string `json:"blockedBy"`
}

func (w *worker) todoPath(id string) string { return w.path("tasks", w.job.SessionID, id+".json") }

func (w *worker) createTodo(in script.Input) outcome {
	dir := w.path("tasks", w.job.SessionID)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return failed(err.Error())
	}
	earlier, _ := os.ReadDir(dir)
	t := todo{strconv.Itoa(len(earlier) + 1), in.Subject, in.Description, "pending", []string{}, []string{}}
	return w.saveTodo(t, "Task #"+t.ID+" created successfully: "+t.Subject)
}

func (w *worker) updateTodo(in script.Input) outcome {
	t, err := load[todo](w.todoPath(in.TaskID))
	if err != nil {
		return failed("Task not found")
	}
	t.Status = in.Status
	return w.saveTodo(t, "Updated task #"+t.ID+" status")
}

// saveTodo writes a task's file, and mirrors the task in the job's.
func (w *worker) saveTodo(t todo, confirmation string) outcome {
	if err := save(w.todoPath(t.ID), t); err != nil {
		return failed(err.Error())
	}
	entry := w.job.fanEntry("todo:" + t.ID)
	entry.Kind, entry.Label = "todo", t.Subject
	entry.StartedAt, entry.DoneAt = nil, nil
	if t.Status != "pending" {
		entry.StartedAt = new(int64)
	}
	if t.Status == "completed" {
		entry.DoneAt = new(int64) // the real CLI writes 0 for both
	}
	return outcome{text: confirmation}
}
