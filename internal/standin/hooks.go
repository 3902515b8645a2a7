package standin

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"strings"
	"sync"
	"time"

	"handoff-tui/internal/standin/script"
)

const (
	permissionEvent    = "PermissionRequest"
	defaultHookTimeout = 10 * time.Minute
)

// hookGroup is an entry under an event in the settings' "hooks".
type hookGroup struct {
	Matcher string `json:"matcher"`
	Hooks   []hook `json:"hooks"`
}

type hook struct {
	Command string  `json:"command"`
	Timeout float64 `json:"timeout"` // in seconds
}

func (g hookGroup) matches(tool string) bool {
	matched, _ := regexp.MatchString("^(?:"+g.Matcher+")$", tool)
	return matched || g.Matcher == "" || g.Matcher == "*"
}

// hookInput is what a PermissionRequest hook reads. It has no id of the call.
type hookInput struct {
	SessionID   string             `json:"session_id"`
	Transcript  string             `json:"transcript_path"`
	Cwd         string             `json:"cwd"`
	Mode        string             `json:"permission_mode"`
	AgentID     string             `json:"agent_id,omitempty"`
	AgentType   string             `json:"agent_type,omitempty"`
	Model       string             `json:"model"`
	Event       string             `json:"hook_event_name"`
	Tool        string             `json:"tool_name"`
	Input       script.Input       `json:"tool_input"`
	Suggestions []permissionUpdate `json:"permission_suggestions,omitempty"`
}

// permissionUpdate is a wider grant, which the CLI suggests and a hook may make.
type permissionUpdate struct {
	Type        string           `json:"type"`
	Mode        string           `json:"mode,omitempty"`
	Rules       []permissionRule `json:"rules,omitempty"`
	Behavior    string           `json:"behavior,omitempty"`
	Destination string           `json:"destination"`
}

type permissionRule struct {
	Tool    string `json:"toolName"`
	Content string `json:"ruleContent,omitempty"`
}

func (r permissionRule) String() string {
	if r.Content == "" {
		return r.Tool
	}
	return r.Tool + "(" + r.Content + ")"
}

func suggestions(call script.Call) []permissionUpdate {
	_, _, isMCP := splitMCPName(call.Name)
	switch {
	case editsFile(call):
		return []permissionUpdate{{Type: "setMode", Mode: "acceptEdits", Destination: "session"}}
	case isMCP, call.Name == "Bash":
		rules := []permissionRule{{call.Name, call.Input.Command}}
		return []permissionUpdate{{Type: "addRules", Rules: rules, Behavior: "allow", Destination: "localSettings"}}
	}
	return nil
}

// hookOutput is what a PermissionRequest hook prints.
type hookOutput struct {
	Specific struct {
		Decision struct {
			Behavior     string `json:"behavior"`
			Message      string `json:"message"`
			Interrupt    bool   `json:"interrupt"`
			UpdatedInput *struct {
				Answers map[string]string `json:"answers"`
			} `json:"updatedInput"`
			UpdatedPermissions []permissionUpdate `json:"updatedPermissions"`
		} `json:"decision"`
	} `json:"hookSpecificOutput"`
}

// parseDecision reads a hook's output, and reports whether it decides the call.
func parseDecision(call script.Call, stdout []byte) (decision, bool) {
	var output hookOutput
	if json.Unmarshal(stdout, &output) != nil {
		return decision{}, false
	}
	given := output.Specific.Decision
	if given.Behavior == "deny" && given.Interrupt {
		return decision{}, true
	}
	if given.Behavior == "deny" {
		return decision{message: cmp.Or(given.Message, "Permission denied by hook")}, true
	}
	// A question or a plan stays open unless the hook also returns the call's input.
	inputMissing := needsPerson(call) && given.UpdatedInput == nil
	if given.Behavior != "allow" || inputMissing {
		return decision{}, false
	}
	d := decision{allowed: true}
	if given.UpdatedInput != nil {
		d.answers = given.UpdatedInput.Answers
	}
	for _, update := range given.UpdatedPermissions {
		d.mode = cmp.Or(modeOfSetting(update.Mode), d.mode)
		for _, rule := range update.Rules {
			d.rules = append(d.rules, rule.String())
		}
	}
	return d, true
}

// runPermissionHooks starts the hooks for a call. The channel gets their decisions, and is closed when all have ended.
// As with the real CLI, a hook is left running when a key answers first.
func (w *worker) runPermissionHooks(t *thread, call script.Call) <-chan decision {
	var hooks []hook
	for _, group := range w.policy.permissionHooks {
		if group.matches(call.Name) {
			hooks = append(hooks, group.Hooks...)
		}
	}
	input := w.hookInput(t, call)
	decisions := make(chan decision, len(hooks))
	var running sync.WaitGroup
	for _, h := range hooks {
		var stdout bytes.Buffer
		cmd := w.shellCommand(t, h.Command)
		cmd.Stdin, cmd.Stdout = bytes.NewReader(input), &stdout
		running.Go(func() {
			timeout := cmp.Or(time.Duration(h.Timeout*float64(time.Second)), defaultHookTimeout)
			ctx, cancel := context.WithTimeout(w.life, timeout)
			defer cancel()
			w.mu.Lock()
			err := w.runChild(ctx, cmd)
			w.mu.Unlock()
			if d, ok := parseDecision(call, stdout.Bytes()); ok && err == nil {
				decisions <- d
			}
		})
	}
	go func() {
		running.Wait()
		close(decisions)
	}()
	return decisions
}

func (w *worker) hookInput(t *thread, call script.Call) []byte {
	input := hookInput{
		SessionID:   t.sessionID,
		Transcript:  w.main.path,
		Cwd:         t.dir,
		Mode:        strings.Replace(w.policy.mode, "manual", "default", 1),
		AgentID:     t.agentID,
		Model:       t.model,
		Event:       permissionEvent,
		Tool:        call.Name,
		Input:       call.Input,
		Suggestions: suggestions(call),
	}
	if t != w.main {
		input.AgentType = agentType
	}
	data, _ := json.Marshal(input)
	return append(data, '\n')
}
