package fakecodex

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"handoff-tui/internal/standin/script"
)

// Step is one answer of the scripted model.
type Step struct {
	Gate    string    // a file that it waits for before it answers
	LimitTo time.Time // it refuses, with a usage limit that lasts until then
	Failure string    // it refuses with this message
	Tokens  int       // the size of the context that it reports

	Say      string // ends the turn
	Command  string
	Escalate bool   // the command asks to leave the sandbox
	Add      string // a file that it writes
	Ask      bool   // it asks Question, and does not wait for the answer
	Query    string // what it asks of the tool query of the MCP server db
	Widen    bool   // it asks for the network
	Spawn    string // the task of a subagent that it starts, and does not wait for
	Oddity   string // something that only the fake can do: see oddity
}

// Question is what the scenario question asks, and Options are its answers.
const Question = "Which store?"

// Options answer the Question.
var Options = []string{"Redis", "Memory"}

var (
	// A handoff that goes from one agent to the other names a scenario for each.
	ownMarker    = regexp.MustCompile(`CODEX:(\w+)(?::([\w-]+))?`)
	sharedMarker = regexp.MustCompile(`SCENARIO:(\w+)(?::([\w-]+))?`)
	handoffCopy  = regexp.MustCompile(`/\S+/[0-9a-f]{8}\.md`)
)

func read(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

// markerIn looks in a message, and in the copy of a handoff that it names.
func markerIn(message string) []string {
	text := message + "\n" + read(handoffCopy.FindString(message))
	if found := ownMarker.FindStringSubmatch(text); found != nil {
		return found
	}
	return sharedMarker.FindStringSubmatch(text)
}

// Next is the model's answer to a conversation. The latest marker picks the scenario, and the answers since then the
// step.
func Next(home string, conversation []script.Message) Step {
	name, arg, last := "", "", ""
	step := 0
	for _, m := range conversation {
		if m.Assistant {
			step++
			continue
		}
		last = m.Text
		if found := markerIn(m.Text); found != nil {
			name, arg, step = found[1], cmp.Or(found[2], "work"), 0
		}
	}
	next := Step{Say: "Noted: " + strings.TrimSpace(last[max(len(last)-60, 0):])}
	if steps := scenario(home, name, arg); script.AsksForHandoff(last) {
		next.Say = "## Where the work stopped\n\nHalf way.\n\n## Next actions\n\n1. Finish it. CODEX:text\n"
	} else if step < len(steps) {
		next = steps[step]
	}
	next.Tokens = cmp.Or(next.Tokens, 20_000)
	return next
}

func scenario(home, name, arg string) []Step {
	done := Step{Say: "The work is done."}
	commit := "git add -A && git commit -qm 'Add " + arg + "'"
	switch name {
	case "commit":
		return []Step{{Add: arg + ".txt"}, {Command: commit, Escalate: true}, done}
	case "boxed":
		return []Step{{Add: arg + ".txt"}, {Command: commit}, done}
	case "run":
		return []Step{{Command: read(script.File(home, arg+".sh"))}, {Say: read(script.File(home, arg+".say"))}}
	case "permission":
		return []Step{{Command: "touch " + script.File(home, "approved"), Escalate: true}, done}
	case "write":
		return []Step{{Add: filepath.Join(home, "outside.txt")}, done}
	case "question":
		return []Step{{Ask: true}, done}
	case "mcp":
		return []Step{{Query: "select " + arg}, done}
	case "widen":
		return []Step{{Widen: true}, done}
	case "delegate":
		return []Step{{Spawn: "CODEX:" + arg}, done}
	case "sleep":
		return []Step{{Command: "sleep 600"}, done}
	case "gate":
		return []Step{{Gate: script.File(home, arg), Say: done.Say}}
	case "ramp": // it works on with a full context, until it is asked for its handoff
		return append([]Step{{Command: "true"}}, slices.Repeat([]Step{{Command: "sleep 0.2", Tokens: 220_000}}, 1000)...)
	case "overflow":
		return []Step{{Failure: "too long for the context window"}}
	case "limit":
		return []Step{limitStep(home), done}
	case "odd":
		return []Step{{Oddity: arg}, done}
	}
	return []Step{done}
}

func limitStep(home string) Step {
	lifts := time.Now().Add(time.Hour)
	if set, err := strconv.ParseInt(read(script.File(home, script.LimitFile)), 10, 64); err == nil {
		lifts = time.Unix(set, 0)
	}
	if lifts.After(time.Now()) {
		return Step{LimitTo: lifts}
	}
	return Step{Command: "true"}
}

// Script is the source with which the model makes a step's call, or "".
func (s Step) Script() string {
	const patient = "// @exec: {\"yield_time_ms\": 600000}\n"
	switch {
	case s.Add != "":
		patch := "*** Begin Patch\n*** Add File: " + s.Add + "\n+hello\n*** End Patch"
		return patient + "text(await tools.apply_patch(" + strconv.Quote(patch) + "))"
	case s.Query != "":
		return patient + "text(await tools.mcp__db__query({sql: " + strconv.Quote(s.Query) + "}))"
	case s.Widen:
		return patient + "text(await tools.permissions__request_permissions({permissions: {network: {enabled: true}}}))"
	case s.Command == "":
		return ""
	}
	arguments := "cmd: " + strconv.Quote(s.Command) + ", login: false, yield_time_ms: 30000"
	if s.Escalate {
		arguments += `, sandbox_permissions: "require_escalated", justification: "It writes outside the sandbox."`
	}
	return patient + "text(await tools.exec_command({" + arguments + "}))"
}
