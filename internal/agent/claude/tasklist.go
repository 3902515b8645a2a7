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

const firstTask = "1"

func changesTasks(tool string) bool {
	return tool == "TodoWrite" || tool == "TaskCreate" || tool == "TaskUpdate"
}

// changeTasks applies a call that has succeeded to the task list, and gives the call a copy of the list.
func changeTasks(t *agent.Transcript, call *agent.Entry, output string) {
	input := gjson.Parse(call.Input)
	if t.Tasks == nil && call.Tool != "TodoWrite" {
		t.Tasks = earlierTasks(t)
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
		unfinished := slices.ContainsFunc(before, func(task agent.Task) bool { return task.State != agent.TaskDone })
		if unfinished && id != firstTask { // otherwise this begins a new list
			tasks = slices.Clone(before)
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

// earlierTasks is the task list as it stood where the reading began. An update names a task only by its id, so this
// looks further and further back for the making of the first.
func earlierTasks(t *agent.Transcript) []agent.Task {
	const nearest, furthest, growth = 256 << 10, 16 << 20, 8
	for reach := int64(nearest); ; reach *= growth {
		earlier := t.Earlier(reach, "TaskCreate", "TaskUpdate", "ask #")
		hasFirst := slices.ContainsFunc(earlier.Tasks, func(task agent.Task) bool {
			return task.ID == firstTask && task.Title != untitled(firstTask)
		})
		if hasFirst || earlier.Whole || reach >= furthest {
			return earlier.Tasks
		}
	}
}

func untitled(id string) string { return "task #" + id }

func updatedTasks(tasks []agent.Task, update gjson.Result) []agent.Task {
	id, status := text.Summary(update.Get("taskId").String()), update.Get("status").Str
	i := slices.IndexFunc(tasks, func(task agent.Task) bool { return task.ID == id })
	if i < 0 {
		i = len(tasks)
		tasks = append(tasks, agent.Task{ID: id, Title: untitled(id)})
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
