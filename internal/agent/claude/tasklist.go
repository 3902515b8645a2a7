package claude

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/secret"
	"handoff-tui/internal/text"
)

// taskReach is how far before the part that is read the task list is looked for. An update names a task only by its id.
const taskReach = 16 << 20

func changesTasks(tool string) bool {
	return tool == "TodoWrite" || tool == "TaskCreate" || tool == "TaskUpdate"
}

// changeTasks applies a call that has succeeded to the task list, and gives the call a copy of the list.
func changeTasks(t *agent.Transcript, call *agent.Entry, output string) {
	input := gjson.Parse(call.Input)
	if t.Tasks == nil && call.Tool != "TodoWrite" {
		t.Tasks = t.Earlier(taskReach, `"name":"Task`, "ask #").Tasks
	}
	before, tasks := t.Tasks, []agent.Task{}
	switch call.Tool {
	case "TodoWrite":
		for _, todo := range input.Get("todos").Array() {
			title := taskTitle(todo.Get("content"))
			tasks = append(tasks, agent.Task{ID: title, Title: title, State: taskState(todo)})
		}
	case "TaskCreate":
		_, after, _ := strings.Cut(output, "#")
		id, _, _ := strings.Cut(after, " ")
		if slices.ContainsFunc(before, func(task agent.Task) bool { return task.State != agent.TaskDone }) {
			tasks = slices.Clone(before) // otherwise this begins a new list
		}
		title := taskTitle(input.Get("subject"))
		tasks = append(tasks, agent.Task{ID: cmp.Or(text.Summary(id), title), Title: title})
	default:
		tasks = updatedTasks(append(tasks, before...), input)
	}
	t.Tasks = tasks
	call.Detail.Tasks = slices.Clone(tasks)
	for i, task := range tasks {
		call.Detail.Tasks[i].Changed = !slices.Contains(before, task)
	}
}

func updatedTasks(tasks []agent.Task, update gjson.Result) []agent.Task {
	id, status := text.Summary(update.Get("taskId").String()), update.Get("status").Str
	i := slices.IndexFunc(tasks, func(task agent.Task) bool { return task.ID == id })
	if i < 0 {
		i = len(tasks)
		tasks = append(tasks, agent.Task{ID: id, Title: "task #" + id})
	}
	if status == "deleted" {
		return slices.Delete(tasks, i, i+1)
	}
	if status != "" {
		tasks[i].State = taskState(update)
	}
	tasks[i].Title = cmp.Or(taskTitle(update.Get("subject")), tasks[i].Title)
	return tasks
}

func taskTitle(title gjson.Result) string { return secret.Mask(text.Summary(title.Str)) }

func taskState(task gjson.Result) agent.TaskState {
	switch task.Get("status").Str {
	case "in_progress":
		return agent.TaskActive
	case "completed":
		return agent.TaskDone
	}
	return agent.TaskPending
}
