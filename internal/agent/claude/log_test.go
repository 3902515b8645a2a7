package claude

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"handoff-tui/internal/agent"
)

func used(id, tool, input string) string {
	const format = `{"type":"assistant","cwd":"/srv/shop","message":{"id":%q,"content":[{"type":"tool_use","id":%[1]q,` +
		`"name":%q,"input":%s}]}}` + "\n"
	return fmt.Sprintf(format, id, tool, input)
}

// gave is a call's result. An output that starts with "!" is a failure, and recorded is the CLI's own record of it.
func gave(id, output, recorded string) string {
	const format = `{"type":"user","message":{"content":[{"tool_use_id":%q,"content":%q,"is_error":%t}]},` +
		`"toolUseResult":{%s}}` + "\n"
	output, failed := strings.CutPrefix(output, "!")
	return fmt.Sprintf(format, id, output, failed, recorded)
}

func readAt(t *testing.T, depth agent.Depth, path string) []agent.Entry {
	t.Helper()
	transcript := agent.Transcript{Path: path, Decode: new(Backend).Decode, Depth: depth}
	if _, err := transcript.Advance(math.MaxInt64); err != nil {
		t.Fatal(err)
	}
	return transcript.Entries
}

// opened gives the parts of an entry, as they are read again from its file.
func opened(t *testing.T, path string, e agent.Entry) string {
	t.Helper()
	whole, err := agent.Expand(path, new(Backend).Decode, e)
	if err != nil {
		t.Fatal(err)
	}
	var parts []string
	for _, part := range whole.Detail.Parts {
		parts = append(parts, part.Text)
	}
	return strings.Join(parts, "\n~\n")
}

func TestEachCallHasAShortFormAndOpens(t *testing.T) {
	const reminder = "\n<system-reminder>\nMind the rules.\n</system-reminder>"
	for _, c := range []struct{ tool, input, output, short, whole string }{
		{"Bash", `{"command":"cd /srv/shop && make"}`, "a\nbuilt", "Bash: make → built", "cd /srv/shop && make\n~\na\nbuilt"},
		{"Bash", `{"command":"a \\\n -v\nb"}`, "", "Bash: a -v ↵ b", "a \\\n -v\nb"},
		{"Bash", `{"command":"true"}`, "(Bash completed with no output)", "Bash: true", ""},
		{"Bash", `{"command":"false"}`, "!Exit code 1", "Bash: false → failed: exit 1", ""},
		{"Bash", `{"command":"cat a"}`, "{\n\"a\": 1\n}", "Bash: cat a → 3 lines", "{\n\"a\": 1\n}"},
		{"Bash", `{"command":"cat a"}`, `{"a":1}`, "Bash: cat a → a: 1", `{"a":1}`},
		{"Bash", `{"command":"git commit"}`, "[main 4f2c] Add\n 1 file", "Bash: git commit → [main 4f2c] Add",
			"[main 4f2c] Add\n 1 file"},
		{"Bash", `{"command":"rm x"}`, "!" + rejected + ". To tell you how, the user said:\nKeep it",
			"Bash: rm x → failed: refused by the user: Keep it", "refused by the user: Keep it"},
		{"Read", `{"file_path":"/srv/shop/a.go"}`, "1 a\n2 <a-b>" + reminder, "Read: a.go → 2 lines", "1 a\n2 <a-b>"},
		{"Grep", `{"pattern":"limit"}`, "a.go:1:x\nb.go:2:y", "Grep: limit → 2 lines", "a.go:1:x\nb.go:2:y"},
		{"Glob", `{"pattern":"*.go"}`, "a.go", "Glob: *.go → 1 file", "a.go"},
		{"Edit", `{"file_path":"a","old_string":"x","new_string":"y"}`, "updated", "Edit: a", "-x\n+y"},
		{"MultiEdit", `{"file_path":"a","edits":[{"old_string":"x","new_string":"y"},{"new_string":"z"}]}`, "updated",
			"Edit: a", "-x\n+y\n+z"},
		{"Edit", `{"file_path":"a"}`, "!<tool_use_error>Not found</tool_use_error>",
			"Edit: a → failed: Not found", "Not found"},
		{"WebSearch", `{"query":"limits"}`, `Links: [{"title":"A","url":"u"}]`, "WebSearch: limits → 1 link",
			"Links:\n- title: A\n  url: u"},
		{"Agent", `{"description":"Look","prompt":"Go"}`, "## Found\nagentId: a1\n<usage>3</usage>", "Agent: Look → Found",
			"Go\n~\n## Found"},
		{"AskUserQuestion", `{"questions":[{"question":"Which?","options":[{"label":"A","description":"a"}]}]}`,
			`Answered: "Which?"="A". Go on.`, `Ask: Which? → "A"`, "Which?\n- **A** a\n~\n" + `Answered: "Which?"="A". Go on.`},
		{planTool, `{"plan":"# Limits\nAdd them."}`, "Go", "Plan: Limits → approved", "# Limits\nAdd them.\n~\nGo"},
		{"TaskOutput", `{"task_id":"b1"}`, "<task_id>b1</task_id>\n<status>running</status>\n<output>\na\nb\n</output>",
			"TaskOutput: task_id: b1 → running", "task_id: b1\nstatus: running\noutput:\na\nb"},
		{"TaskStop", `{"task_id":"b1"}`, `{"message":"Stopped"}`, "TaskStop: task_id: b1 → Stopped", "message: Stopped"},
		{"mcp__db__query", `{"table":"users","where":{"id":[1,2]}}`, `[{"id":1},{"id":2}]`,
			"db.query: table: users, where: (id: 1, 2) → (id: 1), (id: 2)",
			"table: users\nwhere:\n  id:\n    - 1\n    - 2\n~\n- id: 1\n- id: 2"},
		{"Unknown", `{"filter":"{\"a\":true}"}`, "", "Unknown: filter: (a: true)", "filter:\n  a: true"},
		{"Unknown", `{}`, "{}", "Unknown", ""},
	} {
		call, result := used("c", c.tool, c.input), gave("c", c.output, "")
		for _, path := range []string{written(t, call, result), written(t, result, call)} {
			for _, depth := range []agent.Depth{agent.Steps, agent.Short} {
				if e := readAt(t, depth, path)[0]; e.Brief() != c.short || e.Open {
					t.Errorf("at depth %d, got %q, want %q", depth, e.Brief(), c.short)
				}
			}
			if got := opened(t, path, readAt(t, agent.Short, path)[0]); got != c.whole {
				t.Errorf("%s opens to %q, want %q", c.short, got, c.whole)
			}
		}
	}
}

func TestAnEditHasTheSizeAndLinesOfWhatWasDone(t *testing.T) {
	const patch = `"structuredPatch":[{"oldStart":7,"newStart":7,"lines":[" a","-b","-c","+d"]}]`
	path := written(t, used("c", "Write", `{"file_path":"a","content":"a\nd\n"}`), gave("c", "updated", patch))
	e := readAt(t, agent.Short, path)[0]
	if got := opened(t, path, e); e.Detail.Added != 1 || e.Detail.Removed != 2 || got != "@@ -7 +7 @@\n a\n-b\n-c\n+d" {
		t.Errorf("got %+v, and %q", e.Detail, got)
	}
}

func TestAFailureBehindAPipeIsShown(t *testing.T) {
	for command, want := range map[string]bool{"go test | tail": true, "cat old.log": false} {
		path := written(t, called("m", "c", command), gave("c", "--- FAIL: TestBurst", ""))
		if e := readAt(t, agent.Short, path)[0]; e.Troubled() != want || e.Failed {
			t.Errorf("%s: got %+v", command, e.Detail)
		}
	}
}

func TestALongOutputIsReadOnlyFromBesideTheTranscript(t *testing.T) {
	elsewhere := filepath.Join(t.TempDir(), "b1.txt")
	put(t, elsewhere, "private")
	output := "<persisted-output>\nToo large. Full output saved to: " + elsewhere +
		"\n\nPreview (2KB):\nstart\n</persisted-output>"
	path := written(t, called("m", "c", "make"), gave("c", output, ""))
	e := readAt(t, agent.Short, path)[0]
	if got := opened(t, path, e); got != "start" || e.Result != "a long output" {
		t.Errorf("without its file, %q opens to %q", e.Result, got)
	}
	put(t, filepath.Join(sessionFolder(path), "tool-results", "b1.txt"), "start\nend")
	if got := opened(t, path, e); got != "start\nend" {
		t.Errorf("it opens to %q", got)
	}
}

func TestASubagentIsFoundWhileItRuns(t *testing.T) {
	path := written(t, used("c", "Agent", `{"description":"Look"}`))
	log := filepath.Join(sessionFolder(path), "subagents", "agent-a7.jsonl")
	put(t, log, prompted("Look"))
	put(t, strings.TrimSuffix(log, "jsonl")+"meta.json", `{"toolUseId":"c"}`)
	if got := readAt(t, agent.Full, path)[0].Detail.Subagent; got != log {
		t.Errorf("got %q", got)
	}
}

func TestWhatTheCLIWritesInTheUsersNameIsANotice(t *testing.T) {
	attached := func(fields string) string { return `{"type":"attachment","attachment":{` + fields + "}}\n" }
	with := func(field, said string) string { return "{" + field + "," + prompted(said)[1:] }
	for _, c := range []struct{ record, want string }{
		{
			prompted("<ide_opened_file>The user opened the file a.go in the IDE. It may matter.</ide_opened_file>\nFix it"),
			"(open in the editor: a.go) > Fix it",
		},
		{
			prompted("Fix it\n<system-reminder>\nThe folder changed.\n</system-reminder>"),
			"(The folder changed.) > Fix it",
		},
		{prompted("<user-prompt-submit-hook>It is Monday</user-prompt-submit-hook>"), "(It is Monday)"},
		{prompted("<bash-stdout></bash-stdout><bash-stderr>no file</bash-stderr>"), "(no file)"},
		{prompted(`<teammate-message teammate_id="ann">{"type":"idle"}</teammate-message>`), "(from ann: type: idle)"},
		{prompted("<task-notification>\n<summary>It ended</summary>\n</task-notification>"), "(It ended)"},
		{prompted("<never-seen>Hello</never-seen>"), "(Hello)"},
		{prompted("See:\n<pasted_content id=\"1\">\nit\n</pasted_content id=\"1\">"), "> See: it"},
		{prompted("<div>Why is this red?</div>"), "> <div>Why is this red?</div>"},
		{prompted("<my_rules>Be brief.</my_rules> Go"), "> <my_rules>Be brief.</my_rules> Go"},
		{with(`"origin":{"kind":"human"}`, "<my_task>Go</my_task>"), "> <my_task>Go</my_task>"},
		{with(`"origin":{"kind":"peer"}`, "Hello"), "(Hello)"},
		{with(`"isMeta":true`, "Stop hook feedback:\nrun the tests"), "(Stop hook feedback: run the tests)"},
		{with(`"isMeta":true`, "<local-command-caveat>Ignore</local-command-caveat>"), ""},
		{with(`"promptSource":"system"`, "The limit has reset."), "(The limit has reset.)"},
		{prompted(peerBanner + `<agent-message from="a7">Done</agent-message>`), "(from a7: Done)"},
		{attached(`"type":"hook_additional_context","hookName":"Start","content":[]`), ""},
		{recap(9), "(its summary of the work so far)"},
		{`{"type":"system","subtype":"local_command","content":"<command-name>/cost</command-name>"}` + "\n", "(/cost)"},
		{
			attached(`"type":"hook_blocking_error","hookName":"Stop","blockingError":{"blockingError":"no"}`),
			"(Stop hook: no)",
		},
		{attached(`"type":"hook_additional_context","hookName":"Start","content":["Monday"]`), "(Start hook: Monday)"},
		{attached(`"type":"hook_success","hookName":"Start","content":""`), ""},
		{attached(`"type":"queued_command","prompt":[{"type":"text","text":"Look"},{"type":"image"}]`), "> Look [image]"},
	} {
		var got []string
		for _, e := range readAt(t, agent.Short, written(t, c.record)) {
			form := map[agent.Kind]string{agent.Prompt: "> %s", agent.Notice: "(%s)"}[e.Kind]
			got = append(got, fmt.Sprintf(form, e.Brief()))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("got %q, want %q, of %s", got, c.want, c.record)
		}
	}
}

func TestAHookAfterEachCallHidesNoLoop(t *testing.T) {
	const hook = `{"type":"attachment","attachment":{"type":"hook_success","content":"checked"}}` + "\n"
	if _, got := decoded(strings.Repeat(called("m", "c", "make")+resulted("c", "same")+hook, 6)).Repeats(); got != 6 {
		t.Errorf("%d repeats", got)
	}
}

func TestATailKnowsTheTasksThatWereMadeBeforeIt(t *testing.T) {
	var records []string
	for i, title := range []string{"Write", "Test", "Drop"} {
		id := fmt.Sprint(i + 1)
		records = append(records, used(id, "TaskCreate", `{"subject":"`+title+`"}`), gave(id, "Task #"+id+" created", ""))
	}
	update := func(id, status string) string {
		return used("u"+id, "TaskUpdate", `{"taskId":"`+id+`","status":"`+status+`"}`) + gave("u"+id, "Updated task #"+id, "")
	}
	filler := strings.Repeat(prompted(strings.Repeat("x", 2000)), 50)
	path := written(
		t,
		append(records, update("1", "completed"), update("3", "deleted"), filler, update("2", "in_progress"))...)
	follower := agent.Follower{Want: 1, Reach: tailReach, Depth: agent.Short, Path: path}
	if _, err := follower.Advance(&agent.Session{Backend: new(Backend)}, math.MaxInt64); err != nil {
		t.Fatal(err)
	}
	want := []agent.Task{
		{ID: "1", Title: "Write", State: agent.TaskDone},
		{ID: "2", Title: "Test", State: agent.TaskActive, Changed: true},
	}
	if got := follower.Transcript.Entries[0].Detail.Tasks; !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestTheTranscriptOfARemovedSessionIsFoundByItsID(t *testing.T) {
	b := &Backend{CLI: CLI{Home: Home(t.TempDir())}}
	path := b.Home.Path("projects", "-srv-moved", "7c5dcf5d-1111.jsonl")
	put(t, path, "")
	for id, want := range map[string]string{"7c5dcf5d": path, "7c5dcf5d-1111": path, "7c": "", "*": "", "": ""} {
		if got := b.Transcript(&agent.Session{ID: id, LaunchDir: "/srv/shop"}); got != want {
			t.Errorf("%q finds %q", id, got)
		}
	}
}

func FuzzLog(f *testing.F) {
	f.Add(used("c", "mcp__a__\u001b[2J", `{"a":["\u001b]0;x\u0007"]}`) + gave("c", "!Exit code 1\n\u202eerror: x\r", ""))
	f.Add(gave("c", "Task #\u009b created", "") + used("c", "TaskCreate", `{"subject":"\b"}`) + prompted("<a-b c=\">"))
	f.Fuzz(func(t *testing.T, records string) {
		path := filepath.Join(t.TempDir(), "a.jsonl")
		if err := os.WriteFile(path, []byte(records), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, e := range readAt(t, agent.Short, path) {
			requireShowable(t, e.Brief(), e.Detail.Arguments, strings.Join(e.Detail.Excerpt.Lines, ""), opened(t, path, e))
		}
	})
}
