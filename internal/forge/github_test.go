package forge

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"handoff-tui/internal/proc"
)

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

// scripted is a repository whose gh is a shell script.
func scripted(t *testing.T, script string) *gitHub {
	dir := t.TempDir()
	write(t, dir+"/gh", "#!/bin/sh\n"+script)
	return &gitHub{
		repository: repository{publicHost, "acme", "shop"},
		env:        proc.Env{"PATH=" + dir + ":" + os.Getenv("PATH")},
	}
}

func answering(headers, body string, code int) string {
	return fmt.Sprintf(`printf 'HTTP/2.0 200 OK\n%s\r\n\r\n%%s' '%s'; exit %d`, headers, body, code)
}

func TestWhatChecksAmountTo(t *testing.T) {
	run := func(id int, workflow, conclusion string) string {
		return fmt.Sprintf(`{"name": "test", "status": "COMPLETED", "conclusion": %q, "databaseId": %d,
			"checkSuite": {"workflowRun": {"workflow": {"name": %q}}}}`, conclusion, id, workflow)
	}
	for _, c := range []struct {
		what, sum string
		unread    int
		nodes     []string
		want      Result
	}{
		{"no rollup", "", 0, nil, NoChecks},
		{"neutral and skipped", "SUCCESS", 0, []string{run(1, "a", "NEUTRAL"), run(2, "b", "SKIPPED")}, Passed},
		{"a re-run that passed", "FAILURE", 0, []string{run(2, "a", "SUCCESS"), run(1, "a", "FAILURE")}, Passed},
		{"a re-run that failed", "FAILURE", 0, []string{run(1, "a", "SUCCESS"), run(2, "a", "TIMED_OUT")}, Failed},
		{"namesakes in two workflows", "FAILURE", 0, []string{run(1, "a", "CANCELLED"), run(2, "b", "SUCCESS")}, Failed},
		{"one that runs", "PENDING", 0, []string{`{"name": "x", "status": "QUEUED"}`, run(1, "a", "SUCCESS")}, Pending},
		{"one that is expected", "EXPECTED", 0, []string{run(1, "a", "SUCCESS")}, Pending},
		{"a commit status", "ERROR", 0, []string{`{"context": "ci", "state": "ERROR"}`}, Failed},
		{"a failure beyond the page", "FAILURE", 1, []string{run(1, "a", "SUCCESS")}, Failed},
	} {
		rollup := decode[rollupNode](t, fmt.Sprintf(`{"state": %q, "contexts": {"totalCount": %d, "nodes": [%s]}}`,
			c.sum, len(c.nodes)+c.unread, strings.Join(c.nodes, ",")))
		if _, got := rollup.checks(); got != c.want {
			t.Errorf("%s: %s, want %s", c.what, got, c.want)
		}
	}
}

func TestOnlyAJobOfActionsHasALogAndOnlyAWebAddressIsALink(t *testing.T) {
	const job = "https://github.com/a/b/actions/runs/7/job/42?pr=1"
	for address, want := range map[string]Check{
		job:                                {Job: "42", URL: job},
		"https://ci.example/job/42":        {URL: "https://ci.example/job/42"},
		"file:///actions/runs/7/job/../42": {},
	} {
		want.Name, want.Result = "lint", Pending
		if got := (contextNode{Name: "\x1b[2Jlint", DetailsURL: address}).check(); got != want {
			t.Errorf("%s gives %+v", address, got)
		}
	}
}

func TestRules(t *testing.T) {
	const all = `"squashMergeAllowed": true, "mergeCommitAllowed": true, "rebaseMergeAllowed": true,
		"viewerDefaultMergeMethod": "MERGE"`
	classic := func(rule string) string {
		return all + `, "ref": {"refUpdateRule": {"viewerCanPush": true, ` + rule + `}}`
	}
	ruleset := func(rule string) string { return all + `, "ref": {"rules": {"nodes": [{"type": ` + rule + `}]}}` }
	for _, c := range [][2]string{
		{all, "false [merge squash rebase]"},
		{`"rebaseMergeAllowed": true, "viewerDefaultMergeMethod": "MERGE"`, "false [rebase]"},
		{all + `, "viewerPermission": "READ"`, "true [merge squash rebase]"},
		{classic(`"requiresLinearHistory": true`), "false [squash rebase]"},
		{classic(`"requiredApprovingReviewCount": 1`), "true [merge squash rebase]"},
		{ruleset(`"REQUIRED_LINEAR_HISTORY"`), "false [squash rebase]"},
		{ruleset(`"PULL_REQUEST", "parameters": {"allowedMergeMethods": ["REBASE"]}`), "true [rebase]"},
	} {
		repository, want := c[0], c[1]
		rules := decode[rulesData](t, `{"repository": {`+repository+`}}`).rules()
		if got := fmt.Sprint(rules.Protected, rules.Methods); got != want {
			t.Errorf("%s gives %s, want %s", repository, got, want)
		}
	}
}

func TestAnErrorInOneAliasLeavesTheOthers(t *testing.T) {
	g := scripted(
		t,
		answering("A: b", `{"errors": [{"message": "too slow"}], "data": {"repository": {"b0": null, "b1": {"nodes": [
		{"number": 3, "headRefName": "two", "isCrossRepository": true}, {"number": 2, "headRefName": "two"}]}}}}`, 1),
	)
	status, err := g.Status(t.Context(), []Branch{{Name: "one"}, {Name: "two"}})
	if _, answered := status.Pulls["one"]; answered || !strings.Contains(fmt.Sprint(err), "too slow") {
		t.Errorf("the branch that failed: %+v, %v", status, err)
	}
	if pulls := status.Pulls["two"]; len(pulls) != 1 || pulls[0].Number != 2 {
		t.Errorf("the other has %+v, want #2 without the stranger's #3", pulls)
	}
}

func TestTheRateLimitSetsAPause(t *testing.T) {
	const exceeded = `{"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]}`
	reset := time.Now().Add(20 * time.Minute)
	left := func(n int) string {
		const body = `{"data": {"repository": {"b0": {}}, "rateLimit": {"cost": 1, "remaining": %d, "resetAt": %q}}}`
		return answering("A: b", fmt.Sprintf(body, n, reset.Format(time.RFC3339)), 0)
	}
	for script, want := range map[string]time.Duration{
		left(4000): 0,
		left(100):  2 * time.Minute,
		left(3):    20 * time.Minute,
		answering(fmt.Sprint(`X-Ratelimit-Remaining: 0\r\nX-Ratelimit-Reset: `, reset.Unix()), exceeded, 1): 20 * time.Minute,
		answering("Retry-After: 300", exceeded, 1):                                                          5 * time.Minute,
		"echo 'gh: secondary rate limit exceeded (HTTP 403)' >&2; exit 1":                                   limitPause,
	} {
		status, _ := scripted(t, script).Status(t.Context(), []Branch{{Name: "one"}})
		if status.Pause.Round(time.Minute) != want {
			t.Errorf("%s gives %s, want %s", script, status.Pause, want)
		}
	}
}

func TestTheLogOfAFailedStep(t *testing.T) {
	const token = "ghp_" + "madeUp0123456789ABCDEFmadeUp0123456789"
	g := scripted(t, `case $* in *--allow-escape*) echo 'unknown flag: --allow-escape-sequences' >&2; exit 1 ;; esac
		yes '2027-01-01T00:00:00.1Z downloading' | head -n 100000
		for line in '##[group]Run go test' 'env: A=b' '##[endgroup]' '\033[31m--- FAIL: TestEvict\033[0m' '`+token+`' \
			'##[error]no' '##[error]Process completed with exit code 1.' 'Post job cleanup.' 'bye'
		do printf "2027-01-01T00:00:00.1234567Z $line\r\n"; done`)
	log, err := g.Log(t.Context(), Check{Job: "1"})
	if want := "$ go test\n--- FAIL: TestEvict\n[masked]\nError: no"; log != want || err != nil {
		t.Errorf("it is %.300q, %v", log, err)
	}
}

func TestAFailureIsFoundFarFromTheEndOfALog(t *testing.T) {
	g := scripted(t, `say() { yes "2027-01-01T00:00:00.1Z $2" | head -n $1; }
		say 1 '##[group]Run go test'; say 1 '##[endgroup]'; say 1 '--- FAIL: TestEvict'; say 50000 ok; say 1 'the end'
		say 1 '`+stepFailed+` 1.'; say 1 '##[group]Run docker logs'; say 1 '##[endgroup]'; say 50000 noise`)
	log, err := g.Log(t.Context(), Check{Job: "1"})
	if !strings.HasPrefix(log, "--- FAIL: TestEvict\n") || !strings.HasSuffix(log, "the end") || err != nil {
		t.Errorf("it is %.100q … %q, %v", log, log[max(len(log)-100, 0):], err)
	}
}

func TestWhatWasNotReadIsNeverTakenForNothing(t *testing.T) {
	status := func(errors, fields string) (Status, error) {
		body := `{"errors": [` + errors + `], "data": {"repository": {"b0": {"nodes": [
			{"number": 1, "state": "OPEN", "headRefName": "one", ` + fields + `}]}}}}`
		script := "grep -q 'query More' && exit 1; " + answering("A: b", body, 0)
		return scripted(t, script).Status(t.Context(), []Branch{{Name: "one"}})
	}
	const denied = `{"message": "not accessible", "path": ["repository", "b0", "nodes", 0, "statusCheckRollup"]}`
	if s, err := status(denied, `"statusCheckRollup": null`); len(s.Pulls) > 0 || err == nil {
		t.Errorf("checks that may not be read give %+v, %v", s, err)
	}
	if s, _ := status("", `"mergeStateStatus": "UNSTABLE"`); s.Pulls["one"][0].Result != Pending {
		t.Errorf("unlisted checks that do not pass give %+v", s)
	}
	const more = `"totalCount": 101, "pageInfo": {"hasNextPage": true}`
	s, _ := status("", `"reviewThreads": {`+more+`, "nodes": [{"isResolved": true}]},
		"statusCheckRollup": {"state": "FAILURE", "contexts": {`+more+`, "nodes": [{"context": "a", "state": "SUCCESS"}]}}`)
	if p := s.Pulls["one"][0]; p.Result != Failed || !p.Uncounted {
		t.Errorf("without the later pages it is %+v", p)
	}
}
