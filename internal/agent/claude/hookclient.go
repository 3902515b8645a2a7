package claude

import (
	"cmp"
	"encoding/json"
	"errors"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/tidwall/gjson"

	"handoff-tui/ansi"
	"handoff-tui/internal/agent"
	"handoff-tui/internal/filestamp"
)

// hook is a running PermissionRequest hook, with the call that it waits on.
type hook struct {
	hookCall
	socket string
}

// hooks lists a session's running hooks, newest first: an older one for the same call may have been overtaken by a key.
func (b *Backend) hooks(id string) []hook {
	if !isPrivate(b.hookDir) {
		return nil
	}
	entries, _ := os.ReadDir(b.hookDir)
	var running []hook
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), id+"-") {
			continue
		}
		h := hook{socket: filepath.Join(b.hookDir, entry.Name())}
		switch err := h.exchange(nil); {
		case err == nil:
			running = append(running, h)
		case errors.Is(err, syscall.ECONNREFUSED) && time.Since(h.began()) > hookTimeout: // it was killed
			_ = os.Remove(h.socket)
		}
	}
	slices.SortFunc(running, func(a, b hook) int { return b.began().Compare(a.began()) })
	return running
}

func (h *hook) began() time.Time { return filestamp.Of(h.socket).Time() }

// exchange reads the hook's call, and sends the decision if there is one.
func (h *hook) exchange(decision *hookDecision) error {
	conn, err := net.DialTimeout("unix", h.socket, hookTimeout)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	_ = conn.SetDeadline(time.Now().Add(hookTimeout))
	if err := json.NewDecoder(conn).Decode(&h.hookCall); err != nil || decision == nil {
		return err
	}
	return json.NewEncoder(conn).Encode(decision)
}

// isFor reports whether the hook was called for a call of the transcript. The CLI may add defaults
// to the input of its own tools.
func (h *hook) isFor(call agent.Entry) bool {
	given, logged := gjson.ParseBytes(h.Input).Map(), gjson.Parse(call.Input).Map()
	if strings.HasPrefix(call.Tool, mcpPrefix) && len(given) != len(logged) {
		return false
	}
	for key, value := range logged {
		if !reflect.DeepEqual(value.Value(), given[key].Value()) {
			return false
		}
	}
	return h.Tool == call.Tool
}

// grants are the CLI's suggestions that can be put into words, each with its wording.
func (h *hook) grants() (updates []json.RawMessage, options []agent.Option) {
	options = []agent.Option{}
	for _, update := range h.Suggestions {
		if option, known := describeGrant(gjson.ParseBytes(update)); known {
			updates, options = append(updates, update), append(options, option)
		}
	}
	return updates, options
}

var grantReaches = map[string]string{
	"session":         "for this session",
	"localSettings":   "from now on, in this project's local settings",
	"projectSettings": "from now on, in this project's shared settings",
	"userSettings":    "from now on, in all your projects",
}

func describeGrant(update gjson.Result) (option agent.Option, known bool) {
	var granted []string
	switch update.Get("type").Str {
	case "addRules":
		option.Label = "Always allow"
		for _, rule := range update.Get(`rules`).Array() {
			granted = append(granted, rule.Get("toolName").Str+"("+cmp.Or(rule.Get("ruleContent").Str, "*")+")")
		}
	case "addDirectories":
		option.Label = "Allow the folder"
		for _, dir := range update.Get("directories").Array() {
			granted = append(granted, dir.Str)
		}
	case "setMode":
		if update.Get("mode").Str == "acceptEdits" {
			option.Label, granted = "Accept edits", []string{"every file edit and common file command"}
		}
	}
	reach := grantReaches[update.Get("destination").Str]
	option.Description = ansi.Line(ansi.Reveal(strings.Join(granted, ", ") + ", " + reach))
	return option, len(granted) > 0 && reach != ""
}

// decide hands the user's choices to the hook.
func (h *hook) decide(kind agent.RequestKind, choices []agent.Choice) error {
	decision := hookDecision{Behavior: "allow"}
	if kind == agent.Questions {
		var err error
		if decision.Input, err = h.withAnswers(choices); err != nil {
			return err
		}
		return h.exchange(&decision)
	}
	switch option, reason := choices[0].Options[0], choices[0].Text; {
	case option == agent.Deny && reason == "":
		decision = hookDecision{Behavior: "deny", Message: "The user denied this call.", Interrupt: true}
	case option == agent.Deny:
		decision = hookDecision{Behavior: "deny", Message: deniedBecause + reason}
	case option > agent.Deny:
		updates, _ := h.grants()
		if option-agent.Deny > len(updates) {
			return agent.ErrChanged
		}
		decision.Grants = []json.RawMessage{updates[option-agent.Deny-1]}
	}
	if h.Tool == planTool && decision.Behavior == "allow" { // without its input a plan stays open
		decision.Input = h.Input
	}
	return h.exchange(&decision)
}

// withAnswers is the call's input with an answer for each question.
func (h *hook) withAnswers(choices []agent.Choice) (json.RawMessage, error) {
	questions := gjson.GetBytes(h.Input, "questions").Array()
	if len(questions) != len(choices) {
		return nil, agent.ErrChanged
	}
	answers := map[string]string{}
	for i, choice := range choices {
		var labels []string
		for _, option := range choice.Options {
			labels = append(labels, questions[i].Get("options."+strconv.Itoa(option-1)+".label").Str)
		}
		if choice.Text != "" {
			labels = append(labels, choice.Text)
		}
		answers[questions[i].Get("question").Str] = strings.Join(labels, ", ")
	}
	var input map[string]json.RawMessage
	err := json.Unmarshal(h.Input, &input)
	if err != nil {
		return nil, err
	}
	if input["answers"], err = json.Marshal(answers); err != nil {
		return nil, err
	}
	return json.Marshal(input)
}
