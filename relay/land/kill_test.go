package land_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"handoff-tui/internal/agent/backends"
	"handoff-tui/relay/land"
)

const (
	mortalName = "mortal"
	notingGate = "git rev-parse HEAD >> ~/gated"
)

// mortal is a program that lands the row os.Args[1], and is killed once it has done os.Args[2] steps.
func mortal() {
	_ = os.Setenv("MORTAL_PID", strconv.Itoa(os.Getpid()))
	dir, _ := os.Getwd()
	left, _ := strconv.Atoi(os.Args[2])
	cfg, err := backends.Load(os.Environ(), dir)
	var l *land.Landing
	if err == nil {
		l, err = land.Prepare(context.Background(), cfg, os.Args[1], land.Options{Gates: []string{notingGate}})
	}
	if err == nil {
		_, err = l.Run(context.Background(), land.Progress{Begin: func(step string) {
			if left--; left < 0 {
				fmt.Print(step)
				_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
				select {}
			}
		}})
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func (w *world) gated() string {
	data, _ := os.ReadFile(filepath.Join(w.Home, "gated"))
	return string(data)
}

func TestAKilledLandingIsFinishedByTheNext(t *testing.T) {
	steps := []string{
		"Fetch",
		"Save",
		"Rebase",
		"Run the gate",
		"Push",
		"Fast-forward",
		"Record",
		"Keep",
		"Remove",
		"Delete origin",
		"Delete the branch",
	}
	for done, next := range steps {
		for _, deleted := range []bool{false, true} {
			t.Run(fmt.Sprintf("before %s, worktree deleted: %v", next, deleted), func(t *testing.T) {
				w := newWorld(t)
				s := w.finished("work")
				original, theirs := w.tip(s.dir, "HEAD"), w.upstream("theirs.txt", "x")
				if deleted {
					w.must(os.RemoveAll(s.dir))
				}
				killed := w.Run(w.Repo, mortalName, s.id, strconv.Itoa(done))
				if killed.Code != -1 ||
					!strings.HasPrefix(killed.Stdout, next) {
					t.Fatalf("got %+v", killed)
				}
				outcome := w.land(s.id, land.Options{Gates: []string{notingGate}})
				w.equal("the bases", w.tip(w.Repo, "main")+w.tip(w.Remote, "main"), outcome.Commit+outcome.Commit)
				w.equal("landed once", w.tip(w.Repo, "main^"), theirs)
				w.says([]string{w.gated()}, outcome.Commit)
				w.says([]string{w.Git(w.Repo, "rev-list", "--glob=refs/handoff-tui/recovery")}, original)
				w.equal("worktrees", fmt.Sprint(strings.Count(w.Git(w.Repo, "worktree", "list"), "\n")), "0")
				w.tornDown(s)
			})
		}
	}
}

// killer is a script that, if it runs below a mortal, kills that and the processes in between.
const killer = `kill -0 "${MORTAL_PID:-none}" 2>/dev/null || exit 0
pid=$PPID pids=
while [ "$pid" != "$MORTAL_PID" ]; do
	[ "${pid:-0}" -gt 1 ] || exit 0
	pids="$pids $pid"
	pid=$(ps -o ppid= -p "$pid" | tr -d ' ')
done
kill -9 "$MORTAL_PID"
[ -n "$SPARE_GIT" ] || kill -9 $pids`

func TestALandingThatIsKilledInsideGitIsFinishedByTheNext(t *testing.T) {
	// The filter runs while git writes theirs.txt, with the index locked and some files already written.
	filter := func(w *world, script string) {
		w.Write(".git/info/attributes", "theirs.txt filter=kill\n")
		w.Git(w.Repo, "config", "filter.kill.smudge", w.hook(w.Home, "filter", script)+"; cat")
	}
	hook := func(name, script string) func(*world) {
		return func(w *world) { w.hook(filepath.Join(w.Repo, ".git"), name, script) }
	}
	for name, arm := range map[string]func(*world){
		"as the rebase checks out":      func(w *world) { filter(w, killer) },
		"between two commits":           hook("post-commit", killer),
		"while its git goes on":         hook("post-commit", "SPARE_GIT=1\n"+killer),
		"as the rebase ends":            hook("post-rewrite", killer),
		"just after the push":           func(w *world) { w.hook(w.Remote, "post-receive", killer) },
		"as the base is fast-forwarded": func(w *world) { filter(w, "[ -d .git ] || exit 0\n"+killer) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			s := w.finished("work")
			w.Commit(s.dir, "more.txt", "more\n")
			w.upstream("main.go", "package changed\n")
			w.upstream("early.txt", "x")
			theirs := w.upstream("theirs.txt", "x")
			mine := w.Write("mine.txt", "uncommitted")
			arm(w)
			if killed := w.Run(w.Repo, mortalName, s.id, "99"); killed.Code != -1 {
				t.Fatalf("got %+v", killed)
			}
			outcome := w.land(s.id, land.Options{Gates: []string{notingGate}})
			w.equal("the bases", w.tip(w.Repo, "main")+w.tip(w.Remote, "main"), outcome.Commit+outcome.Commit)
			w.equal("landed once", w.tip(w.Repo, "main~2"), theirs)
			w.equal("the checkout", w.Git(w.Repo, "status", "-s"), "?? mine.txt")
			w.holds(mine, "uncommitted")
			w.tornDown(s)
		})
	}
}

func TestAFastForwardThatIsCutOffIsPutRight(t *testing.T) {
	w := newWorld(t)
	s := w.finished("work")
	w.Commit(s.dir, "added.txt", "x")
	w.Commit(s.dir, "main.go", strings.Repeat("a long file\n", 100_000))
	// A limit on the size of files stands in for a full disk.
	limited := w.Run(w.Repo, "sh", "-c", `ulimit -f 400; exec "$0" "$1" 99`, mortalName, s.id)
	w.says([]string{limited.Stderr}, "origin/main has the work", "put right", "main.go")
	w.equal("the checkout", w.Git(w.Repo, "status", "-s"), "")

	w.land(s.id, green)
	w.holds(filepath.Join(w.Repo, "added.txt"), "x")
	w.tornDown(s)
}

func TestOnlyStepsThatHappenedAreReportedAndAHookIsHeard(t *testing.T) {
	w := newWorld(t)
	s := w.finished("work")
	w.hook(filepath.Join(w.Repo, ".git"), "pre-push", "echo on stdout; echo on stderr >&2; exit 1")
	var verbs []string
	_, err := w.prepare(s.id, green).Run(t.Context(), land.Progress{Step: func(step string) {
		verbs = append(verbs, strings.Fields(step)[0])
	}})
	w.fails(err, "on stdout", "on stderr")
	w.equal("steps", strings.Join(verbs, " "), "Fetch Save Keep Run")
}
