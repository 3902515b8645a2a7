package ledger

import (
	"os"
	"strings"
	"testing"
)

// checkStored compares without white space, and on the text, so that a number that lost digits is noticed.
func checkStored(t *testing.T, path string, kept, gone []string) {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	stored := strings.Join(strings.Fields(string(data)), "")
	for _, part := range kept {
		if !strings.Contains(stored, part) {
			t.Errorf("%s lacks %s", stored, part)
		}
	}
	for _, part := range gone {
		if strings.Contains(stored, part) {
			t.Errorf("%s still has %s", stored, part)
		}
	}
}

func TestAnUpdateKeepsUnknownFieldsAndDropsClearedOnes(t *testing.T) {
	l := Ledger(t.TempDir())
	path := l.path("a", ".json")
	must(t, l.write(path, []byte(`{
		"version": 1, "key": "a", "making_worktree": true, "started": false,
		"pull_request": {"number": 9007199254740993},
		"handoff": {"origin": "task"},
		"carried": {"old.go": "1", "same.go": "2"},
		"plan": {"runner_pid": 7, "host": "build", "check": {"command": "make", "seconds": 3}},
		"landing": {"base": "main", "queue": "merge"}
	}`)))
	must(t, l.Update(t.Context(), "a", func(r *Record) {
		r.Started, r.MakingWorktree = true, false
		r.Handoff.Title = "Carts"
		delete(r.Carried, "old.go")
		r.Plan.RunnerPID = 0
		r.Plan.Check.Passed = true
		r.Landing = nil
	}))
	kept := []string{
		`"pull_request":{"number":9007199254740993}`, `"origin":"task"`, `"host":"build"`, `"seconds":3`,
		`"started":true`, `"title":"Carts"`, `"passed":true`, `"same.go":"2"`,
	}
	checkStored(t, path, kept, []string{"making_worktree", "old.go", "runner_pid", "landing", "queue"})
}

func TestATeardownKeepsUnknownFieldsWithTheirEntry(t *testing.T) {
	l := Ledger(t.TempDir())
	path := l.kept("a", "teardown.json")
	must(t, l.write(path, []byte(`{
		"version": 1, "key": "a", "restoring": "/srv/shop", "stash": "abc",
		"branches": [{"name": "one", "tip": "1", "note": "first"}, {"name": "two", "tip": "2", "note": "second"}]
	}`)))
	kept, err := l.Teardown("a")
	must(t, err)
	kept.Restoring = ""
	kept.Branches = []Branch{kept.Branches[1], {Name: "three", Tip: "3"}}
	must(t, l.PutTeardown(kept))
	branches := `[{"name":"two","note":"second","tip":"2"},{"name":"three","tip":"3"}]`
	checkStored(t, path, []string{`"stash":"abc"`, branches}, []string{"restoring", "first"})
}
