package land_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/agent/backends"
	"handoff-tui/internal/config"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/testbed"
	"handoff-tui/monitor"
	"handoff-tui/relay/land"
)

func TestMain(m *testing.M) { testbed.Main(m, map[string]func(){mortalName: mortal}) }

var green = land.Options{Gates: []string{"true"}}

// world is a repository with a remote, and the settings of a user who stands in it.
type world struct {
	*testbed.Bed
	t   testing.TB
	cfg config.Config
}

func newWorld(t testing.TB) *world {
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
	return worldOf(t, testbed.New(t))
}

func worldOf(t testing.TB, bed *testbed.Bed) *world {
	w := &world{Bed: bed, t: t}
	var err error
	w.cfg, err = backends.Load(w.Env, w.Repo)
	w.must(err)
	w.Write(".git/info/exclude", ".claude/worktrees/\n*.local\n")
	return w
}

// successor is a launch of ours.
type successor struct{ id, key, dir, branch string }

// place makes a worktree and a branch, as a launch does.
func (w *world) place(name string) ledger.Location {
	dir := filepath.Join(w.Repo, ".claude", "worktrees", name)
	w.Git(w.Repo, "worktree", "add", "-qb", "handoff/"+name, dir)
	return ledger.Location{
		Dir:          dir,
		Repo:         w.Repo,
		Branch:       "handoff/" + name,
		Start:        w.tip(dir, "HEAD"),
		MadeWorktree: true,
		MadeBranch:   true,
	}
}

// enter records a launch. Without an id, its session has left the registry.
func (w *world) enter(r ledger.Record) successor {
	r.Key = ledger.NewKey()
	r.Started = true
	r.At = time.Now().Add(-time.Second)
	if r.ID == "" {
		r.ID = r.Key
	}
	r.Name = filepath.Base(r.Dir)
	w.must(ledger.Ledger(w.cfg.StateDir).Add(r, "# Handoff\n"))
	return successor{r.ID, r.Key, r.Dir, r.Branch}
}

// finished is a successor that has committed name.txt and pushed it.
func (w *world) finished(name string) successor {
	s := w.enter(ledger.Record{Location: w.place(name)})
	w.Commit(s.dir, name+".txt", name+"\n")
	w.Git(s.dir, "push", "-qu", "origin", "HEAD")
	return s
}

// session runs a scenario to its end, and leaves the session idle.
func (w *world) session(dir, scenario string) string {
	w.Allow("Bash", "Write", "Edit", "Read", "EnterWorktree")
	id := w.Start(dir, strings.ReplaceAll(scenario, ":", "-"), scenario)
	w.Until("its turn is over", func() bool {
		row := monitor.Read(context.Background(), w.cfg, monitor.Options{}).Row(id)
		return row != nil && row.Live() && (row.Phase == agent.Done || row.Phase == agent.Failed)
	})
	return id
}

func (w *world) update(s successor, change func(*ledger.Record)) {
	w.must(ledger.Ledger(w.cfg.StateDir).Update(context.Background(), s.key, change))
}

// colleague is another clone of the remote, up to date.
func (w *world) colleague() string {
	dir := filepath.Join(w.Home, "colleague")
	if exists(dir) {
		w.Git(dir, "pull", "-q", "--rebase")
	} else {
		w.Git(w.Home, "clone", "-q", w.Remote, dir)
	}
	return dir
}

// upstream moves the remote's base behind the user's back.
func (w *world) upstream(file, text string) string {
	dir := w.colleague()
	w.Git(dir, "add", "-f", "--", w.Write(filepath.Join(dir, file), text))
	w.Git(dir, "commit", "-qm", "Change "+file)
	w.Git(dir, "push", "-q")
	return w.tip(dir, "HEAD")
}

func (w *world) hook(gitDir, name, script string) string {
	path := w.Write(filepath.Join(gitDir, "hooks", name), "#!/bin/sh\n"+script+"\n")
	w.must(os.Chmod(path, 0o755))
	return path
}

// tip is "" for a revision that does not exist.
func (w *world) tip(dir, revision string) string {
	out, _ := w.Output(context.Background(), dir, "git", "rev-parse", "-q", "--verify", revision)
	return out
}

// state is every ref of the user's, here and on the remote, and the state of each folder.
func (w *world) state(dirs ...string) string {
	state := []string{
		w.Git(w.Repo, "for-each-ref", "refs/heads", "refs/remotes", "refs/tags", "refs/stash"),
		w.Git(w.Remote, "for-each-ref"),
	}
	for _, dir := range append(dirs, w.Repo) {
		state = append(state, w.Git(dir, "status", "--ignored"))
	}
	return strings.Join(append(state, w.Git(w.Repo, "worktree", "list")), "\n")
}

func (w *world) prepare(id string, o land.Options) *land.Landing {
	w.t.Helper()
	l, err := land.Prepare(context.Background(), w.cfg, id, o)
	w.must(err)
	return l
}

func (w *world) try(id string, o land.Options) (land.Outcome, error) {
	w.t.Helper()
	return w.prepare(id, o).Run(context.Background(), land.Progress{})
}

func (w *world) land(id string, o land.Options) land.Outcome {
	w.t.Helper()
	outcome, err := w.try(id, o)
	w.must(err)
	return outcome
}

func (w *world) prepareCleanup(id string) *land.Cleanup {
	w.t.Helper()
	c, err := land.PrepareCleanup(context.Background(), w.cfg, id, land.CleanupOptions{})
	w.must(err)
	return c
}

func (w *world) cleanup(id string) []string {
	w.t.Helper()
	notes, err := w.prepareCleanup(id).Run(context.Background(), land.Progress{})
	w.must(err)
	if w.row(id) != nil {
		w.t.Fatal("the row is still there")
	}
	return notes
}

func (w *world) row(id string) *monitor.Row {
	everyBranch := monitor.Options{Branches: func(*monitor.Row) bool { return true }}
	return monitor.Read(context.Background(), w.cfg, everyBranch).Row(id)
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) equal(what, got, want string) {
	w.t.Helper()
	if got != want {
		w.t.Fatalf("%s:\n got %s\nwant %s", what, got, want)
	}
}

// says requires one text to hold all the parts.
func (w *world) says(texts []string, parts ...string) {
	w.t.Helper()
	for _, text := range texts {
		if !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) }) {
			return
		}
	}
	w.t.Fatalf("none holds %q: %q", parts, texts)
}

func (w *world) fails(err error, parts ...string) {
	w.t.Helper()
	w.says([]string{fmt.Sprint(err)}, parts...)
}

func (w *world) holds(path, text string) {
	w.t.Helper()
	data, err := os.ReadFile(path)
	w.must(err)
	w.equal(path, string(data), text)
}

// recoverable requires that a commit is kept under a successor's recovery refs.
func (w *world) recoverable(s successor, commit string) {
	w.t.Helper()
	w.says([]string{w.Git(w.Repo, "rev-list", "--glob=refs/handoff-tui/recovery/"+s.id)}, commit)
}

// tornDown requires that nothing is left of a successor, and that it shows as landed.
func (w *world) tornDown(s successor) {
	w.t.Helper()
	w.gone(s)
	w.equal("the verdict", string(w.row(s.id).Verdict), "landed")
}

func (w *world) gone(s successor) {
	w.t.Helper()
	if exists(s.dir) || strings.Contains(w.Git(w.Repo, "worktree", "list"), s.dir) {
		w.t.Fatal("the worktree is still there")
	}
	w.equal("the local branch", w.tip(w.Repo, "refs/heads/"+s.branch), "")
	w.equal("the remote branch", w.tip(w.Remote, "refs/heads/"+s.branch), "")
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, os.ErrNotExist)
}
