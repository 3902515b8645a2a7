package standin

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"handoff-tui/internal/standin/script"
)

// outcome is what a tool gives back.
type outcome struct {
	text string
	facts
}

func failed(text string) outcome { return outcome{text, facts{failure: "Error: " + text}} }

func rejected() outcome {
	return outcome{
		"The user doesn't want to proceed with this tool use. The tool use was rejected.",
		facts{failure: "User rejected tool use"},
	}
}

// use runs a tool, once the policy or a person has allowed it.
func (w *worker) use(ctx context.Context, t *thread, call *script.Call, callID string) outcome {
	in := call.Input
	switch edits := call.Name == "Write" || call.Name == "Edit"; {
	case w.policy.forbids(call):
		return failed("No such tool available: " + call.Name)
	case edits && w.policy.isolation != "none" && inMainCheckout(t.dir):
		return failed("This background session hasn't isolated its changes yet. Call EnterWorktree first.")
	case w.policy.permits(call, t.dir):
	case w.policy.mode == "dontAsk":
		return failed("Permission to use " + call.Name + " has been denied.")
	case !w.approved(ctx, call):
		return rejected()
	}
	switch call.Name {
	case "Bash":
		if in.Background {
			return w.backgroundShell(t, in.Command)
		}
		return w.shell(ctx, t, in.Command)
	case "Read":
		return readTool(in.FilePath)
	case "Write":
		return changed(in.FilePath, writeFile(in.FilePath, in.Content))
	case "Edit":
		return changed(in.FilePath, editTool(in))
	case "EnterWorktree":
		return w.relocate(in.Name)
	case "AskUserQuestion":
		return w.question(ctx, in.Questions[0])
	case "Agent":
		return w.delegate(t, in, callID)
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

func changed(path string, err error) outcome {
	if err != nil {
		return failed(err.Error())
	}
	return outcome{"The file " + path + " has been updated successfully.", facts{FilePath: path}}
}

func (w *worker) shell(ctx context.Context, t *thread, command string) outcome {
	var out bytes.Buffer
	cmd := exec.Command("sh", "-c", command)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = t.dir, &out, &out, time.Second
	cmd.Env = append(
		cmd.Environ(),
		"CLAUDECODE=1",
		"CLAUDE_CODE_SESSION_ID="+t.sessionID,
		"CLAUDE_JOB_DIR="+w.path("jobs", w.job.ID),
	)
	p, err := w.start(cmd)
	if err != nil {
		return failed(err.Error())
	}
	w.shells[p] = true
	defer context.AfterFunc(ctx, p.kill)()
	w.unlocked(func() { _ = cmd.Wait() })
	delete(w.shells, p)
	if !onlyReads(command) {
		t.branch = branchOf(t.dir)
	}
	text := strings.TrimSpace(out.String())
	if code := cmd.ProcessState.ExitCode(); code != 0 {
		return failed(strings.TrimSpace(fmt.Sprintf("Exit code %d\n%s", code, text)))
	}
	return outcome{cmp.Or(text, "(Bash completed with no output)"), facts{Stdout: text}}
}

// alongside runs a task that outlives the turn, and tells the model when it has finished.
func (w *worker) alongside(t task, run func()) {
	t.StartedAt = millis()
	w.job.Fan = append(w.job.Fan, t)
	go func() {
		w.mu.Lock()
		run()
		w.job.Fan[slices.Index(w.job.Fan, t)].DoneAt = millis()
		w.mu.Unlock()
		w.inbox <- opening{Origin: "task-notification", Text: "<task-notification>\n<task-id>" + t.ID +
			"</task-id>\n<status>completed</status>\n</task-notification>"}
	}()
}

func (w *worker) backgroundShell(t *thread, command string) outcome {
	id := "b" + token(4)
	w.alongside(task{ID: id, Kind: "shell", Label: command}, func() { w.shell(w.life, t, command) })
	return outcome{"Command running in background with ID: " + id, facts{BackgroundTask: id}}
}

// agentMeta is subagents/agent-<id>.meta.json.
type agentMeta struct {
	Type        string `json:"agentType"`
	Description string `json:"description"`
	ToolUseID   string `json:"toolUseId"`
	Model       string `json:"model"`
	Finished    bool   `json:"finished,omitempty"`
}

func (w *worker) delegate(parent *thread, in script.Input, callID string) outcome {
	id := "a" + token(8)
	base := filepath.Join(strings.TrimSuffix(w.main.path, ".jsonl"), "subagents", "agent-"+id)
	meta := agentMeta{Type: in.SubagentType, Description: in.Description, ToolUseID: callID, Model: parent.model}
	if err := errors.Join(os.MkdirAll(filepath.Dir(base), 0o700), save(base+".meta.json", meta)); err != nil {
		return failed(err.Error())
	}
	t := &thread{
		path:      base + ".jsonl",
		sessionID: parent.sessionID,
		agentID:   id,
		dir:       parent.dir,
		branch:    parent.branch,
		model:     parent.model,
	}
	w.alongside(task{ID: id, Kind: "agent", Label: in.Description}, func() {
		t.prompt(opening{Text: in.Prompt})
		w.work(w.life, t)
		meta.Finished = true
		_ = save(base+".meta.json", meta)
	})
	return outcome{"Async agent launched successfully.\nagentId: " + id, facts{AgentID: id}}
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
	w.main.path, w.main.dir, w.main.branch = moved, dir, branch
	w.publish()
	return outcome{
		"Created worktree at “" + dir + "” on branch “" + branch + "”.",
		facts{WorktreePath: dir, WorktreeBranch: branch},
	}
}
