package demo_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"handoff-tui/internal/standin"
	"handoff-tui/internal/standin/demo"
	"handoff-tui/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m, nil) }

func rowsByName(bed *testbed.Bed) map[string]standin.Row {
	byName := map[string]standin.Row{}
	for _, row := range bed.Rows("--all") {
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
	world, err := demo.New(t.Context(), self)
	if err != nil {
		t.Fatal(err)
	}
	bed := testbed.Adopt(t, world)
	want := map[string]string{
		"rate-limits": "done", "gift-cards": "done", "auth-refresh": "blocked", "search-index": "blocked",
		"flaky-import": "working", "docs-site": "working", "cache-keys": "failed",
	}
	var seen map[string]standin.Row
	settle := func() {
		t.Helper()
		bed.Until("every session is in its state", func() bool {
			seen = rowsByName(bed)
			return maps.EqualFunc(seen, want, func(row standin.Row, state string) bool { return row.State == state })
		})
	}
	settle()
	if status := bed.Git(bed.Repo, "status", "--porcelain"); status != "" {
		t.Errorf("the main checkout is not clean:\n%s", status)
	}

	prompts := map[string]string{
		"auth-refresh": "Do you want to proceed?",
		"search-index": "When should the index be rebuilt?",
	}
	for name, prompt := range prompts {
		term := bed.Terminal(bed.Repo, 80, 24, "claude", "attach", name)
		term.Wait(prompt)
		term.Send("1\x1a")
		term.Exit()
	}
	bed.Run(bed.Repo, "claude", "--bg", "--resume", seen["cache-keys"].SessionID, "--", "Carry on.")
	for _, name := range []string{"auth-refresh", "search-index", "cache-keys"} {
		want[name] = "done"
	}
	settle()
	const pushed = "feat/gift-cards feat/rate-limits feat/search-index fix/auth-refresh fix/cache-keys main v1.4.2"
	refs := strings.Fields(bed.Git(bed.Remote, "for-each-ref", "--format=%(refname:short)"))
	if strings.Join(refs, " ") != pushed {
		t.Errorf("the remote has %q, want %s", refs, pushed)
	}
	for name, row := range seen {
		paths, _ := filepath.Glob(filepath.Join(bed.ConfigDir, "projects", "*", row.SessionID+".jsonl"))
		text, err := os.ReadFile(strings.Join(paths, ""))
		if failed := strings.Contains(
			string(text),
			`"is_error":true`,
		); err != nil ||
			failed != (name == "flaky-import" || name == "rate-limits") {
			t.Errorf("a call of %s failed: %t (%v)", name, failed, err)
		}
	}
}
