package claude

import "testing"

// The folders are those that Claude Code 2.1.358 asks for.
func TestWorktreeTrust(t *testing.T) {
	for gitFolder, want := range map[string]string{
		"/shop/.git":             "/shop",
		"/shop/.bare":            "/shop/.bare",
		"/shop.git":              "/shop.git",
		"/shop/.git/modules/lib": "/shop/.git/modules/lib",
		"/store":                 "",
	} {
		if got := worktreeTrust(gitFolder); got != want {
			t.Errorf("for %s it is %q, want %q", gitFolder, got, want)
		}
	}
}
