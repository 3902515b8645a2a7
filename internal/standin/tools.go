package standin

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"handoff-tui/internal/standin/script"
)

// outcome is what a tool gives back.
type outcome struct {
	text string
	facts
}

func failed(text string) outcome { return outcome{text, facts{failure: "Error: " + text}} }

const (
	rejection    = "The user doesn't want to proceed with this tool use. The tool use was rejected."
	rejectedNote = "User rejected tool use"
)

func rejected() outcome { return outcome{rejection, facts{failure: rejectedNote}} }

func editsFile(call script.Call) bool { return call.Name == "Write" || call.Name == "Edit" }

// needsPerson reports whether a call opens a dialog in every permission mode.
func needsPerson(call script.Call) bool {
	return call.Name == "AskUserQuestion" || call.Name == "ExitPlanMode"
}

// use runs a tool, once the policy, a hook or a person has allowed it.
func (w *worker) use(ctx context.Context, t *thread, call script.Call, callID string) outcome {
	_, _, isMCP := splitMCPName(call.Name)
	_, connected := w.mcpTools[call.Name]
	var d decision
	switch {
	case w.policy.forbids(call.Name, subject(call)), isMCP && !connected:
		return failed("No such tool available: " + call.Name)
	case call.Name == "Write" && call.Input.FilePath == w.planFile():
	case editsFile(call) && w.policy.isolation != "none" && inMainCheckout(t.dir):
		return failed("This background session hasn't isolated its changes yet. Call EnterWorktree first.")
	case w.policy.permits(call, t.dir):
	case w.policy.mode == "dontAsk":
		return failed("Permission to use " + call.Name + " has been denied.")
	default:
		d = w.askPermission(ctx, t, call)
		if d.message != "" {
			return failed(d.message)
		}
		if !d.allowed {
			return rejected()
		}
		t.add(record{Type: "call-started", ToolUseID: callID, Name: call.Name, Input: &call.Input})
	}
	if call.Name == "AskUserQuestion" {
		return answered(call.Input.Questions, d.answers)
	}
	return w.run(ctx, t, call, callID)
}

func (w *worker) run(ctx context.Context, t *thread, call script.Call, callID string) outcome {
	in := call.Input
	switch call.Name {
	case "Bash":
		if in.Background {
			return w.backgroundShell(t, in.Command)
		}
		return w.shell(ctx, t, in.Command)
	case "Read":
		return readTool(in.FilePath)
	case "Write":
		return w.fileChanged(in.FilePath, writeFile(in.FilePath, in.Content))
	case "Edit":
		return w.fileChanged(in.FilePath, editTool(in))
	case "WebFetch":
		return failed("The stand-in has no network, so it cannot fetch " + in.URL)
	case "EnterWorktree":
		return w.relocate(in.Name)
	case "ExitPlanMode":
		return w.exitPlanMode(in)
	case "Agent":
		return w.delegate(t, in, callID)
	case "Monitor":
		return w.monitor(t, in)
	case "CronCreate":
		return w.schedule(in)
	case "TaskCreate":
		return w.createTodo(in)
	case "TaskUpdate":
		return w.updateTodo(in)
	}
	if tool, ok := w.mcpTools[call.Name]; ok {
		return w.callMCP(ctx, tool, in)
	}
	return failed("No such tool available: " + call.Name)
}

func readTool(path string) outcome {
	data, err := os.ReadFile(path)
	if err != nil {
		return failed("File does not exist.")
	}
	lines := strings.Split(string(data), "\n")
	for i, line := range lines {
		lines[i] = fmt.Sprintf("%d\t%s", i+1, line)
	}
	return outcome{text: strings.Join(lines, "\n")}
}

func editTool(in script.Input) error {
	data, err := os.ReadFile(in.FilePath)
	if err != nil {
		return err
	}
	if !strings.Contains(string(data), in.OldString) {
		return refusal("String to replace not found in file.")
	}
	return writeFile(in.FilePath, strings.Replace(string(data), in.OldString, in.NewString, 1))
}

// fileChanged is the outcome of a Write or an Edit.
func (w *worker) fileChanged(path string, err error) outcome {
	if err != nil {
		return failed(err.Error())
	}
	if path != w.planFile() && w.screen.cols >= panelOpensAt {
		w.screen.panel.open = true
	}
	w.screen.panel.refresh(w.main.dir)
	return outcome{"The file " + path + " has been updated successfully.", facts{FilePath: path}}
}

func answered(questions []script.Question, answers map[string]string) outcome {
	var pairs []string
	for _, q := range questions {
		if answer, ok := answers[q.Question]; ok {
			pairs = append(pairs, fmt.Sprintf("%q=%q", q.Question, answer))
		}
	}
	return outcome{"Your questions have been answered: " + strings.Join(pairs, ", ") + ".", facts{Answers: answers}}
}

func (w *worker) planFile() string { return w.path("plans", w.job.ID+".md") }

func (w *worker) exitPlanMode(in script.Input) outcome {
	if w.policy.mode == "plan" {
		w.policy.mode = "manual"
	}
	return outcome{"User has approved your plan.\n\n" + in.Plan, facts{FilePath: in.PlanFile}}
}

// relocate enters a new worktree. The transcript moves with the session.
func (w *worker) relocate(name string) outcome {
	if err := w.job.enterWorktree(name); err != nil {
		return failed(err.Error())
	}
	dir, branch := w.job.WorktreePath, w.job.WorktreeBranch
	moved := w.transcript(dir, w.job.SessionID)
	if err := errors.Join(os.MkdirAll(filepath.Dir(moved), 0o700), os.Rename(w.main.path, moved)); err != nil {
		return failed(err.Error())
	}
	w.main.path = moved
	w.main.dir, w.main.branch = dir, branch
	w.publish()
	text := "Created worktree at “" + dir + "” on branch “" + branch + "”."
	return outcome{text, facts{WorktreePath: dir, WorktreeBranch: branch}}
}
