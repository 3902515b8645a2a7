package acceptance

import (
	"path/filepath"
	"strings"
)

func (u user) lacks(text string, parts ...string) {
	u.t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			u.t.Errorf("%q is in:\n%s", part, text)
		}
	}
}

func readTheLog(u user) {
	id := u.launch(u.Repo, "relay", u.handoff("limits", "feature:limits"))
	u.becomes(id, "ready")
	full := u.logs(id, "result: ")
	u.holds(full, "You are hop 1.", "│  3 files changed", "┆ ")
	short := u.does("logs", id)
	u.holds(short, "> Launched with the handoff “limits”. Next action: Finish limits\n", "Tasks: 3 of 3 done",
		"Bash: sh limits_test.sh → failed: exit 1\n          │ FAIL: pages 21 10 is 2, want 3\n", "Edit: limits.sh → +1 −1")
	u.lacks(short, "You are hop", `{"`, "<task-", "|---", "**", "┆ ")

	term := u.dashboard()
	term.Wait("Left for you")
	term.Send("ze")
	term.Wait("▌│ FAIL: pages 21 10 is 2, want 3")
	term.Send("/21 10 3\r")
	term.Wait("expect 21 10 3", "match 1 of 1")
}

func logRecords(u user) {
	id := u.busy("notes", "go")
	u.logs(id, " lines")
	u.does("reply", id, "Leave the docs alone")
	u.Open("go")
	u.logs(id, "Leave the docs alone")
	u.logs(id, "result: ")
	u.does("stop", id) // so that it writes no more

	paths, _ := filepath.Glob(filepath.Join(u.ConfigDir, "projects", "*", id+"*.jsonl"))
	u.Write(paths[0], contents(paths[0])+strings.Join([]string{
		`{"type":"user","message":{"content":"<command-name>/model</command-name>\n<command-args></command-args>"}}`,
		`{"type":"user","message":{"content":"<local-command-stdout>Model set</local-command-stdout>"}}`,
		`{"type":"user","isCompactSummary":true,"message":{"content":"A long recap"}}`,
		`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t1","content":"in time"}]}}`,
		`{"type":"assistant","message":{"id":"m1","content":[{"type":"tool_use","id":"t1","name":"Bash",` +
			`"input":{"command":"make"}}]}}`,
		`{"type":"assistant","message":{"id":"m2","stop_reason":"end_turn","content":[{"type":"text","text":"Made."}]}}`,
	}, "\n")+"\n")
	log := u.does("logs", id)
	equal(u, "the copies of the reply", strings.Count(log, "> Leave the docs alone"), 1)
	u.holds(log, "(/model)", "(Model set)", "Bash: make → in time")
	u.lacks(log, "<", "A long recap", "no result")
	u.holds(u.does("logs", id, "--full"), "│ A long recap")
}

func earlierHops(u user) {
	const firstWords = "the schema file does not exist"
	first := u.launch(u.Repo, "relay", u.handoff("first", "fail"))
	u.becomes(first, "failed")
	u.logs(first, firstWords)
	second := u.launch(u.Repo, "relaunch", first, "--note", "Try again. SCENARIO:text")
	u.logs(second, "nothing to change")
	u.Run(u.Repo, "claude", "rm", first)

	u.lacks(u.says(0, "--chain", "logs", second, "--full"), " · "+first)
	before, after, _ := strings.Cut(u.does("logs", second, "--chain"), " · "+second)
	u.holds(before, " · "+first, firstWords)
	u.holds(after, "nothing to change")

	term := u.dashboard()
	term.Wait(firstWords, "nothing to change")
}
