package standin

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"handoff-tui/internal/standin/script"
)

// agentType is the one kind of subagent that the stand-in has.
const agentType = "general-purpose"

// runInBackground runs work that outlives the turn, and tells the model when it has finished.
func (w *worker) runInBackground(id, kind, label string, run func()) {
	*w.job.fanEntry(id) = fanEntry{ID: id, Kind: kind, Label: label, StartedAt: new(millis())}
	go func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		run()
		w.job.fanEntry(id).DoneAt = new(millis())
		text := "<task-notification>\n<task-id>" + id + "</task-id>\n<status>completed</status>\n</task-notification>"
		w.enqueue(userMessage{Origin: "task-notification", Text: text})
	}()
}

func (w *worker) backgroundShell(t *thread, command string) outcome {
	id := "b" + token(4)
	w.runInBackground(id, "shell", command, func() { w.shell(w.life, t, command) })
	return outcome{"Command running in background with ID: " + id, facts{BackgroundTask: id}}
}

func (w *worker) monitor(t *thread, in script.Input) outcome {
	id := "b" + token(4)
	w.runInBackground(id, "monitor", in.Description, func() { w.shell(w.life, t, in.Command) })
	return outcome{text: "Monitor started (task " + id + ")."}
}

// schedule notes a wake-up. It stays pending, since the stand-in has no clock for it.
func (w *worker) schedule(in script.Input) outcome {
	w.wakeUps++
	return outcome{text: "Scheduled recurring job " + token(4) + " (" + in.Cron + ")."}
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
	w.runInBackground(id, "agent", in.Description, func() {
		t.prompt(userMessage{Text: in.Prompt})
		w.work(w.life, t)
		meta.Finished = true
		_ = save(base+".meta.json", meta)
	})
	return outcome{"Async agent launched successfully.\nagentId: " + id, facts{AgentID: id}}
}

// inFlight lists what will wake the session without a message from the user.
func (w *worker) inFlight() *inFlight {
	names := map[string]string{"agent": "local_agent", "shell": "local_bash", "monitor": "monitor"}
	kinds := []string{}
	for _, entry := range w.job.Fan {
		if name, runs := names[entry.Kind]; runs && entry.DoneAt == nil {
			kinds = append(kinds, name)
		}
	}
	kinds = append(kinds, slices.Repeat([]string{wakeUpKind}, w.wakeUps)...)
	return &inFlight{Tasks: len(kinds), Kinds: kinds}
}

const wakeUpKind = "session_cron"
