package contract

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/tidwall/gjson"

	"handoff-tui/internal/proc"
)

// hookScript logs its input and its pid, and prints the decision that the test leaves for that pid.
const hookScript = `cd "$HOME/mock" || exit
printf '{"pid": %d, "job": "%s", "input": %s}\n' $$ "$CLAUDE_JOB_DIR" "$(cat)" >>hook-calls
until [ -e decision-$$ ]; do sleep 0.05; done
cat decision-$$
`

// withHook is the flag that gives a session hookScript as its PermissionRequest hook.
func (c cli) withHook() string {
	command := strconv.Quote("exec sh " + c.Write(c.mock("hook.sh"), hookScript))
	return `--settings={"hooks":{"PermissionRequest":[{"hooks":[{"type":"command","command":` + command + `}]}]}}`
}

// hookCall waits for the nth run of the hook, counted from 0.
func (c cli) hookCall(n int) (call gjson.Result) {
	c.t.Helper()
	c.Until(fmt.Sprint("the hook has been run ", n+1, " times"), func() bool {
		call = gjson.Get(contents(c.mock("hook-calls")), fmt.Sprint("..", n))
		return call.Get("input.tool_name").Exists()
	})
	return call
}

// decide makes a run of the hook print a decision and exit.
func (c cli) decide(call gjson.Result, decision string) {
	c.t.Helper()
	output := `{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":` + decision + `}}`
	if err := os.Rename(c.Write(c.mock("draft"), output), c.mock("decision-"+call.Get("pid").Raw)); err != nil {
		c.t.Fatal(err)
	}
}

const allow = `{"behavior":"allow"}`

func hookAllowsAndDenies(c cli) {
	dir := c.linked("editor")
	id := c.Start(dir, "editor", "twoedits", c.withHook())
	first := c.hookCall(0)
	source := filepath.Join(dir, "main.go")
	c.needs(id, "approve Update: "+source)
	c.listed(id, "blocked/waiting/permission prompt")
	c.equal("the hook's job", first.Get("job").Str, filepath.Join(c.ConfigDir, "jobs", id))
	input := first.Get("input")
	for field, want := range map[string]string{
		"hook_event_name":               "PermissionRequest",
		"session_id":                    c.job(id).Get("sessionId").Str,
		"transcript_path":               c.glob("projects/*/" + id + "*.jsonl"),
		"cwd":                           dir,
		"permission_mode":               "default",
		"tool_name":                     "Edit",
		"tool_input.file_path":          source,
		"tool_input.new_string":         "goodbye",
		"permission_suggestions.0.mode": "acceptEdits",
		"tool_use_id":                   "",
	} {
		c.equal("the hook's "+field, input.Get(field).Str, want)
	}
	c.decide(first, allow)
	c.decide(c.hookCall(1), `{"behavior":"deny","message":"leave that file"}`)
	c.reaches(id, "done/idle")
	c.recorded(id, `toolUseResult=="Error: leave that file"`)
	c.equal("the edited files", c.Git(dir, "diff", "--name-only"), "main.go")
}

func hookGrants(c cli) {
	dir := c.linked("editor")
	id := c.Start(dir, "editor", "twoedits", c.withHook())
	call := c.hookCall(0)
	c.decide(call, `{"behavior":"allow","updatedPermissions":`+call.Get("input.permission_suggestions").Raw+`}`)
	c.reaches(id, "done/idle")
	c.equal("the edited files", c.Git(dir, "diff", "--name-only"), ".gitignore\nmain.go")
}

func hookAnswers(c cli) {
	const answers = `{"Which database should the service use?":"whichever is there"}`
	id := c.Start(c.Repo, "curious", "question", c.withHook())
	call := c.hookCall(0)
	input := `{"questions":` + call.Get("input.tool_input.questions").Raw + `,"answers":` + answers + `}`
	c.decide(call, `{"behavior":"allow","updatedInput":`+input+`}`)
	c.equal("the answers", c.answers(id), answers)

	id = c.Start(c.Repo, "planner", "plan", "--permission-mode", "plan", c.withHook())
	call = c.hookCall(1)
	c.equal("the mode", call.Get("input.permission_mode").Str, "plan")
	c.decide(call, `{"behavior":"allow","updatedInput":`+call.Get("input.tool_input").Raw+`}`)
	c.reaches(id, "done/idle")
	c.attach(id, footer)
}

func keyBeforeHook(c cli) {
	id := c.Start(c.Repo, "hasty", "permission", c.withHook())
	pid := int(c.hookCall(0).Get("pid").Int())
	c.attachToDialog(id, "Do you want to proceed?").Send("1")
	c.reaches(id, "done/idle")
	if _, running := proc.Inspect(pid); !running {
		c.t.Error("the hook was ended")
	}

	id = c.Start(c.Repo, "unhooked", "permission:late", c.withHook())
	c.kill(int(c.hookCall(1).Get("pid").Int()))
	c.attachToDialog(id, "Do you want to proceed?").Send("1")
	c.Until("the command has run", func() bool { return exists(c.mock("late")) })
}

// While the hook of a subagent's call runs, no dialog is open and nothing in the files says that the session waits.
func subagentHook(c cli) {
	id := c.Start(c.Repo, "parent", "subperm:delegated", c.withHook())
	call := c.hookCall(0)
	c.equal("the agent's type", call.Get("input.agent_type").Str, "general-purpose")
	c.recorded(id, `subtype=="turn_duration"`)
	c.await("the agent", call.Get("input.agent_id").Str, func() string { return c.job(id).Get("fan.0.id").Str })
	c.listed(id, "working/busy")
	c.equal("the need", c.reaches(id, "working/active").Get("needs").Str, "")
	c.decide(call, allow)
	c.Until("the command has run", func() bool { return exists(c.mock("delegated")) })
}
