package standin_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"handoff-tui/internal/proc"
	"handoff-tui/internal/standin"
	"handoff-tui/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m, nil) }

func rows(t *testing.T, bed *testbed.Bed) map[string]standin.Row {
	t.Helper()
	var list []standin.Row
	if err := json.Unmarshal([]byte(bed.Run(bed.Repo, "claude", "agents", "--json", "--all").Stdout), &list); err != nil {
		t.Fatal(err)
	}
	byName := map[string]standin.Row{}
	for _, row := range list {
		byName[row.Name] = row
	}
	return byName
}

func TestDemo(t *testing.T) {
	t.Parallel()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	world, err := standin.Demo(t.Context(), self)
	if err != nil {
		t.Fatal(err)
	}
	bed := testbed.Adopt(t, world)
	want := map[string]string{
		"rate-limits": "done", "auth-refresh": "blocked", "search-index": "blocked",
		"flaky-import": "working", "docs-site": "working", "cache-keys": "failed",
	}
	var seen map[string]standin.Row
	settle := func() {
		t.Helper()
		bed.Until("every session is in its state", func() bool {
			seen = rows(t, bed)
			return maps.EqualFunc(seen, want, func(row standin.Row, state string) bool { return row.State == state })
		})
	}
	settle()
	if status := bed.Git(bed.Repo, "status", "--porcelain"); status != "" {
		t.Errorf("the main checkout is not clean:\n%s", status)
	}

	for name, prompt := range map[string]string{"auth-refresh": "Do you want to proceed?", "search-index": "When should the index be rebuilt?"} {
		term := bed.Terminal(bed.Repo, 80, 24, "claude", "attach", name)
		term.Wait(prompt)
		term.Send("1\x1a")
		term.Exit()
	}
	bed.Run(bed.Repo, "claude", "--bg", "--resume", seen["cache-keys"].SessionID, "--", "Carry on.")
	want["auth-refresh"], want["search-index"], want["cache-keys"] = "done", "done", "done"
	settle()
	const pushed = "feat/rate-limits feat/search-index fix/auth-refresh fix/cache-keys main v1.4.2"
	if refs := strings.Fields(
		bed.Git(bed.Remote, "for-each-ref", "--format=%(refname:short)"),
	); strings.Join(
		refs,
		" ",
	) != pushed {
		t.Errorf("the remote has %q, want %s", refs, pushed)
	}
	for name, row := range seen {
		paths, _ := filepath.Glob(filepath.Join(bed.ConfigDir, "projects", "*", row.SessionID+".jsonl"))
		text, err := os.ReadFile(strings.Join(paths, ""))
		if failed := strings.Contains(string(text), `"is_error":true`); err != nil || failed != (name == "flaky-import") {
			t.Errorf("a call of %s failed: %t (%v)", name, failed, err)
		}
	}
}

func TestCloseLeavesNothing(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Script("linger", `echo $$ >"$HOME/pid.new" && mv "$HOME/pid.new" "$HOME/pid" && sleep 900`, "")
	id := bed.Start(bed.Repo, "lingering", "run:linger", "--allowedTools", "Bash")
	var tool int
	bed.Until("the tool runs", func() bool {
		text, _ := os.ReadFile(filepath.Join(bed.Home, "pid"))
		return json.Unmarshal(text, &tool) == nil
	})
	pids := []int{bed.DaemonPID(), bed.WorkerPID(id), tool}
	if err := bed.Close(); err != nil {
		t.Fatal(err)
	}
	for _, pid := range pids {
		bed.Until("every process is gone", func() bool { _, alive := proc.Inspect(pid); return !alive })
	}
	for _, path := range []string{bed.Home, filepath.Dir(bed.Socket())} {
		if _, err := os.Stat(path); err == nil {
			t.Errorf("%s is left", path)
		}
	}
}

func TestSeed(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Seed(42, 2, 3)
	states, dirs := map[string]int{}, map[string]bool{}
	for _, row := range rows(t, bed) {
		states[row.State]++
		dirs[row.Cwd] = true
	}
	if !maps.Equal(states, map[string]int{"done": 40, "working": 2}) || len(dirs) != 3+2 {
		t.Errorf("got %v in %d folders, want 40 done and 2 working in 3 repositories and 2 worktrees", states, len(dirs))
	}
}
