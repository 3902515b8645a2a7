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

	"handoff-tui/internal/config"
	"handoff-tui/relay/land"
)

const (
	mortalName = "mortal"
	notingGate = "git rev-parse HEAD >> ~/gated"
)

// mortal is a program that lands the row os.Args[1], and is killed once it has done os.Args[2] steps.
func mortal() {
	dir, _ := os.Getwd()
	left, _ := strconv.Atoi(os.Args[2])
	cfg, err := config.Load(os.Environ(), dir)
	var l *land.Landing
	if err == nil {
		l, err = land.Prepare(context.Background(), cfg, os.Args[1], land.Options{Gates: []string{notingGate}})
	}
	if err == nil {
		_, err = l.Run(context.Background(), func(step string) {
			if left--; left < 0 {
				fmt.Print(step)
				_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
				select {}
			}
		}, nil)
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
	steps := []string{"Fetch", "Save", "Rebase", "Run the gate", "Push", "Fast-forward", "Record", "Remove", "Delete origin", "Delete the branch"}
	for done, next := range steps {
		for _, deleted := range []bool{false, true} {
			t.Run(fmt.Sprintf("before %s, worktree deleted: %v", next, deleted), func(t *testing.T) {
				w := newWorld(t)
				s := w.finished("work")
				original, theirs := w.tip(s.dir, "HEAD"), w.upstream("theirs.txt", "x")
				if deleted {
					w.must(os.RemoveAll(s.dir))
				}
				if killed := w.Run(w.Repo, mortalName, s.id, strconv.Itoa(done)); killed.Code != -1 || !strings.HasPrefix(killed.Stdout, next) {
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
