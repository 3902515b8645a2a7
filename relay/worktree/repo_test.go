package worktree

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"handoff-tui/internal/files"
	"handoff-tui/internal/git"
)

// repo is a real repository, proj, in a folder that is also the home.
type repo struct {
	*testing.T
	top string
}

func newRepo(t *testing.T, script string) repo {
	home := files.Resolve(t.TempDir())
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", filepath.Join(home, ".config"))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	r := repo{t, filepath.Join(home, "proj")}
	r.shIn(home, `git config --global user.name Dev; git config --global user.email dev@example.invalid
		git init -qb main proj; cd proj; echo a >a.txt; save`)
	r.sh(script)
	return r
}

func (r repo) sh(script string) string { r.Helper(); return r.shIn(r.top, script) }

func (r repo) shIn(dir, script string) string {
	r.Helper()
	cmd := exec.Command("sh", "-ec", "save() { git add -A; git commit -qm save; }\n"+script)
	cmd.Dir, cmd.Env = dir, git.Scrub(os.Environ())
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.Join(strings.Fields(string(out)), " ")
}

func (r repo) worktree(name, start string, carry ...string) Worktree {
	from, _ := git.Locate(r.top)
	dir := filepath.Join(Parent(from), name)
	return Worktree{From: from, Dir: dir, Branch: name, Start: r.sh("git rev-parse " + start), Carry: carry}
}

// add makes a worktree, and gives its folder and its notes.
func (r repo) add(name, start string, carry ...string) (dir, notes string) {
	r.Helper()
	w := r.worktree(name, start, carry...)
	lines, err := w.Add(r.Context())
	if err != nil {
		r.Fatal(err)
	}
	return w.Dir, strings.Join(lines, "\n")
}

// expect compares a script's output, with its white space folded.
func (r repo) expect(dir, script, want string) {
	r.Helper()
	if got := r.shIn(dir, script); got != want {
		r.Errorf("%s: got %q, want %q", script, got, want)
	}
}

func (r repo) expectError(err error, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			r.Errorf("got %v, want an error with %q", err, part)
		}
	}
}
