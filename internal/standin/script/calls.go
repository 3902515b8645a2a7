package script

import (
	"strconv"
	"strings"
)

// Call is a use of a tool.
type Call struct {
	Name  string
	Input Input
}

// Input holds the parameters of every tool that a scenario uses, under the API's names.
type Input struct {
	Command      string     `json:"command,omitempty"`
	Description  string     `json:"description,omitempty"`
	Background   bool       `json:"run_in_background,omitempty"`
	FilePath     string     `json:"file_path,omitempty"`
	Content      string     `json:"content,omitempty"`
	OldString    string     `json:"old_string,omitempty"`
	NewString    string     `json:"new_string,omitempty"`
	Name         string     `json:"name,omitempty"`
	URL          string     `json:"url,omitempty"`
	Prompt       string     `json:"prompt,omitempty"`
	SubagentType string     `json:"subagent_type,omitempty"`
	Questions    []Question `json:"questions,omitempty"`
	Subject      string     `json:"subject,omitempty"`
	TaskID       string     `json:"taskId,omitempty"`
	Status       string     `json:"status,omitempty"`
	Cron         string     `json:"cron,omitempty"`
	TimeoutMs    int        `json:"timeout_ms,omitempty"`
	SQL          string     `json:"sql,omitempty"`

	// The CLI adds these two to a call of ExitPlanMode.
	Plan     string `json:"plan,omitempty"`
	PlanFile string `json:"planFilePath,omitempty"`
}

// Question is a multiple-choice question to the user.
type Question struct {
	Question    string   `json:"question"`
	Header      string   `json:"header"`
	MultiSelect bool     `json:"multiSelect"`
	Options     []Option `json:"options"`
}

// Option is one answer to a Question.
type Option struct {
	Label       string `json:"label"`
	Description string `json:"description"`
}

// Bash is a call that runs a command.
func Bash(command, description string) Call {
	return Call{"Bash", Input{Command: command, Description: description}}
}

// Read is a call that reads a file.
func Read(path string) Call { return Call{"Read", Input{FilePath: path}} }

// Write is a call that writes a whole file.
func Write(path, content string) Call { return Call{"Write", Input{FilePath: path, Content: content}} }

// Edit is a call that replaces text in a file.
func Edit(path, from, to string) Call {
	return Call{"Edit", Input{FilePath: path, OldString: from, NewString: to}}
}

// Ask is a call that puts questions to the user.
func Ask(questions ...Question) Call { return Call{"AskUserQuestion", Input{Questions: questions}} }

// Delegate is a call that starts a subagent.
func Delegate(description, prompt string) Call {
	return Call{"Agent", Input{Description: description, SubagentType: "general-purpose", Prompt: prompt}}
}

// AddTask is a call that adds to the session's task list. Tasks are numbered from 1.
func AddTask(subject string) Call {
	return Call{"TaskCreate", Input{Subject: subject, Description: subject}}
}

// StartTask is a call that marks a task as in progress.
func StartTask(number int) Call {
	return Call{"TaskUpdate", Input{TaskID: strconv.Itoa(number), Status: "in_progress"}}
}

// FinishTask is a call that marks a task as completed.
func FinishTask(number int) Call {
	return Call{"TaskUpdate", Input{TaskID: strconv.Itoa(number), Status: "completed"}}
}

// Commit is a call that commits files or folders.
func Commit(subject string, paths ...string) Call {
	words := make([]string, len(paths))
	for i, path := range paths {
		words[i] = quote(path)
	}
	return Bash("git add "+strings.Join(words, " ")+" && git commit -m "+quote(subject), "Commit")
}

// Push is a call that pushes the current branch.
func Push() Call { return Bash("git push -u origin HEAD", "Push") }

// quote makes one shell word, and leaves a plain one readable.
func quote(word string) string {
	if !strings.ContainsFunc(word, func(r rune) bool { return !inWord(r) && r != '/' && r != '.' }) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
