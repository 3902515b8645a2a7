package fakecodex

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/tidwall/gjson"

	"handoff-tui/internal/files"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/standin/script"
)

const (
	window  = 258_400
	forever = time.Hour
)

func (t *thread) begin() {
	ctx, cancel := context.WithCancel(context.Background())
	t.Turn, t.interrupt = newID(), cancel
	t.setStatus("active")
	t.event("task_started", object{"model_context_window": window})
	t.log("turn_context", object{
		"cwd": t.Cwd, "model": t.Model, "approval_policy": t.Approvals, "sandbox_policy": object{"type": t.Sandbox},
	})
	go func() {
		t.server.mu.Lock()
		defer t.server.mu.Unlock()
		for ended := false; !ended; {
			ended = t.step(ctx)
		}
	}()
}

// waiting runs something slow without the lock.
func (t *thread) waiting(slow func()) {
	t.server.mu.Unlock()
	defer t.server.mu.Lock()
	slow()
}

func (t *thread) item(kind string, item object) {
	item["type"] = kind
	t.event("item_completed", object{"item": item})
}

// step asks the model once, and reports whether the turn has ended.
func (t *thread) step(ctx context.Context) (ended bool) {
	for _, said := range t.queue {
		t.Conversation = append(t.Conversation, script.Message{Text: said})
		t.item("UserMessage", object{"content": []object{{"text": said}}})
		t.tell("item/completed", object{"item": object{"type": "userMessage"}})
	}
	t.queue = nil
	step := Next(os.Getenv("HOME"), t.Conversation)
	if step.Gate != "" {
		t.waiting(func() { proc.Until(ctx, forever, func() bool { return files.Exists(step.Gate) }) })
	}
	switch {
	case ctx.Err() != nil:
	case !step.LimitTo.IsZero():
		limits := object{"primary": object{"used_percent": 100, "resets_at": step.LimitTo.Unix()}}
		t.event("token_count", object{"info": nil, "rate_limits": limits})
		return t.end("task_complete", "", object{"message": "usage limit", "codex_error_info": "usage_limit_exceeded"})
	case step.Failure != "":
		return t.end("task_complete", "", object{"message": step.Failure, "codex_error_info": "context_window_exceeded"})
	case step.Oddity == "ending":
		return t.end("turn_aborted", "eclipsed", nil)
	default:
		t.perform(ctx, step)
	}
	switch {
	case ctx.Err() != nil:
		return t.end("turn_aborted", "interrupted", nil)
	case step.Say != "" && len(t.queue) == 0:
		return t.end("task_complete", step.Say, nil)
	}
	return false
}

func (t *thread) end(kind, words string, failure object) bool {
	if kind == "turn_aborted" {
		t.event(kind, object{"reason": words})
	} else {
		t.event(kind, object{"last_agent_message": words, "error": failure})
	}
	t.interrupt()
	t.interrupt = nil
	if failure != nil {
		t.setStatus("systemError")
	} else {
		t.setStatus("idle")
	}
	t.tell(
		"turn/completed",
		object{"turn": object{"error": failure, "items": []object{{"type": "agentMessage", "text": words}}}},
	)
	return true
}

func (t *thread) perform(ctx context.Context, step Step) {
	t.Conversation, t.Call = append(t.Conversation, script.Message{Assistant: true}), step.Script()
	call, output := newID(), ""
	if t.Call != "" {
		t.log("response_item", object{"type": "custom_tool_call", "name": "exec", "call_id": call, "input": t.Call})
		defer func() {
			t.log("response_item", object{"type": "custom_tool_call_output", "call_id": call, "output": "Output:\n" + output})
		}()
	}
	usage := object{"input_tokens": step.Tokens - 100, "output_tokens": 100, "total_tokens": step.Tokens}
	t.log("token_usage_record", object{"model": t.Model, "response_id": call, "usage": usage})
	t.event("token_count", object{
		"info": object{"last_token_usage": usage, "total_token_usage": usage, "model_context_window": window},
	})
	switch {
	case step.Add != "":
		t.add(ctx, step.Add)
	case step.Command != "":
		t.run(ctx, step)
	case step.Query != "":
		t.query(ctx, step.Query)
	case step.Widen:
		wanted := object{"permissions": object{"network": object{"enabled": true}}}
		output = t.ask(ctx, "waitingOnApproval", "item/permissions/requestApproval", wanted).Raw
	case step.Spawn != "":
		t.spawn(call, step.Spawn)
	case step.Ask:
		t.item("AgentMessage", object{
			"id": call, "content": []object{{"text": Question}}, "questions": []object{{"title": Question, "options": Options}},
		})
	case step.Oddity != "":
		t.oddity(ctx, step.Oddity)
	default:
		t.item("AgentMessage", object{"content": []object{{"text": step.Say}}})
	}
}

// ask sends a request, and waits for its result.
func (t *thread) ask(ctx context.Context, flag, method string, params object) (result gjson.Result) {
	params["threadId"], params["turnId"], params["itemId"] = t.ID, t.Turn, "call-"+t.Turn
	t.pending = object{"id": t.server.requests, "method": method, "params": params}
	t.server.requests++
	answer := make(chan gjson.Result, 1)
	t.answer = answer
	t.setStatus("active", flag)
	t.waiting(func() {
		select {
		case result = <-answer:
		case <-ctx.Done():
		}
	})
	if t.pending != nil {
		t.tell("serverRequest/resolved", object{"requestId": t.pending["id"]})
	}
	t.pending = nil
	t.setStatus("active")
	if result.Get("decision").Str == "cancel" {
		t.interrupt()
	}
	return result
}

func (t *thread) resolve(result gjson.Result) {
	t.tell("serverRequest/resolved", object{"requestId": t.pending["id"]})
	t.pending = nil
	t.answer <- result
}

func (t *thread) approves(ctx context.Context, method string, params object) bool {
	decision := t.ask(ctx, "waitingOnApproval", method, params).Get("decision")
	return decision.Exists() && decision.Str != "decline" && decision.Str != "cancel"
}

func (t *thread) add(ctx context.Context, path string) {
	status := "completed"
	if filepath.IsAbs(path) {
		t.changes = []object{{"path": path, "kind": object{"type": "add"}, "diff": "hello\n"}}
		if !t.approves(ctx, "item/fileChange/requestApproval", object{}) {
			status = "declined"
		}
	} else {
		path = filepath.Join(t.Cwd, path)
	}
	if status == "completed" && os.WriteFile(path, []byte("hello\n"), 0o644) != nil {
		status = "failed"
	}
	t.item("FileChange", object{"status": status, "changes": object{path: object{"type": "add", "content": "hello\n"}}})
}

// query does what the server of Bed.AddMCPServer would.
func (t *thread) query(ctx context.Context, sql string) {
	about := object{
		"codex_approval_kind": "mcp_tool_call", "persist": []string{"session", "always"},
		"tool_name": "query", "tool_params": object{"sql": sql},
	}
	if !t.mayQuery {
		asked := object{"serverName": "db", "mode": "form", "_meta": about}
		result := t.ask(ctx, "waitingOnApproval", "mcpServer/elicitation/request", asked)
		if result.Get("action").Str != "accept" {
			return
		}
		t.mayQuery = result.Get("_meta.persist").Exists()
	}
	appendTo(script.File(os.Getenv("HOME"), "queries"), sql+"\n")
}

func (t *thread) spawn(call, task string) {
	started, err := t.server.newThread(nil, gjson.ParseBytes(encode(object{"cwd": t.Cwd, "parent": t.ID})), nil)
	if err != nil {
		return
	}
	sub := t.server.threads[gjson.GetBytes(encode(started), "thread.id").Str]
	arguments := `{"task_name": "helper"}`
	t.log("response_item", object{"type": "function_call", "name": "spawn_agent", "call_id": call, "arguments": arguments})
	t.item("SubAgentActivity", object{"id": call, "kind": "started", "agent_thread_id": sub.ID})
	clear(sub.subscribers)
	sub.queue = []string{task}
	sub.begin()
}

// run leaves the command running at an interrupt, as the real daemon does.
func (t *thread) run(ctx context.Context, step Step) {
	item := object{"command": []string{"/bin/bash", "-c", step.Command}, "status": "declined"}
	always := object{"acceptWithExecpolicyAmendment": object{"execpolicy_amendment": []string{"git", "add"}}}
	asked := object{
		"command":            `/bin/bash -c "` + step.Command + `"`,
		"availableDecisions": []any{"accept", always, "cancel"},
	}
	if step.Escalate && !t.approves(ctx, "item/commandExecution/requestApproval", asked) {
		t.item("CommandExecution", item)
		return
	}
	var output bytes.Buffer
	cmd := exec.Command("sh", "-c", step.Command)
	cmd.Dir, cmd.Env = t.Cwd, append(os.Environ(), "CODEX_THREAD_ID="+t.ID)
	cmd.Stdout, cmd.Stderr = &output, &output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if cmd.Start() != nil {
		return
	}
	t.commands[cmd.Process.Pid] = true
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait()
		t.server.mu.Lock()
		defer t.server.mu.Unlock()
		delete(t.commands, cmd.Process.Pid)
		item["status"], item["exit_code"] = "completed", cmd.ProcessState.ExitCode()
		item["aggregated_output"] = output.String()
		t.item("CommandExecution", item)
	}()
	t.waiting(func() {
		select {
		case <-ended:
		case <-ctx.Done():
		}
	})
}

// oddity plays what a script cannot have the real CLI do at will, or what only a later release might.
func (t *thread) oddity(ctx context.Context, kind string) {
	switch kind {
	case "flag":
		t.ask(ctx, "waitingOnTheTide", "item/commandExecution/requestApproval", object{"command": "true"})
	case "request":
		t.ask(ctx, "waitingOnApproval", "item/teleport/requestApproval", object{})
	case "grant":
		t.ask(ctx, "waitingOnApproval", "item/permissions/requestApproval", object{"reason": "the network"})
	case "blocking":
		question := object{
			"id":       "store",
			"question": Question,
			"options":  []object{{"label": Options[0]}, {"label": Options[1]}},
		}
		answers := t.ask(ctx, "waitingOnUserInput", "item/tool/requestUserInput", object{"questions": []object{question}})
		t.item("AgentMessage", object{"content": []object{{"text": "Chosen: " + answers.Get("answers.store.answers.0").Str}}})
	case "retries":
		for ctx.Err() == nil {
			t.tell(
				"error",
				object{"willRetry": true, "error": object{"message": "Reconnecting... 4/5", "additionalDetails": "503"}},
			)
			t.waiting(func() { proc.Sleep(ctx, 100*time.Millisecond) })
		}
	}
}
