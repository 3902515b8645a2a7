package land_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"handoff-tui/internal/testbed"
	"handoff-tui/relay/land"
)

// trial is one random history. It remembers all that its people have made.
type trial struct {
	*world
	r       *rapid.T
	s       successor
	serial  int
	commits []string          // that exist in the user's repository
	pushed  []string          // that a colleague pushed to the successor's branch
	files   map[string]string // uncommitted, by path
	bases   []string          // where people, and not landings, have put a base
}

// rapidTB sends a bed's failures to rapid, and ties the bed's life to one trial.
type rapidTB struct {
	testing.TB
	r *rapid.T
}

func (t rapidTB) Fatal(args ...any)                 { t.r.Fatal(args...) }
func (t rapidTB) Fatalf(format string, args ...any) { t.r.Fatalf(format, args...) }
func (t rapidTB) Cleanup(f func())                  { t.r.Cleanup(f) }

func TestNoHistoryOrFaultLosesWork(t *testing.T) {
	testbed.SeedRapid(t, 20)
	t.Parallel()
	rapid.Check(t, func(r *rapid.T) {
		tb := rapidTB{t, r}
		x := &trial{world: worldOf(tb, testbed.New(tb)), r: r, files: map[string]string{}}
		x.s, x.bases = x.finished("work"), []string{x.tip(x.Repo, "main")}
		x.commits = []string{x.tip(x.s.dir, "HEAD")}
		for range rapid.IntRange(1, 3).Draw(r, "rounds") {
			for range rapid.IntRange(0, 3).Draw(r, "events") {
				x.event()
			}
			x.act()
			x.check()
		}
	})
}

func (x *trial) pick(label string, choices ...string) string {
	return rapid.SampledFrom(choices).Draw(x.r, label)
}

// change names a file, often one that others change too, and gives a text that nobody else has written.
func (x *trial) change() (file, text string) {
	x.serial++
	file = x.pick("file", fmt.Sprint("own", x.serial), fmt.Sprint("new", x.serial), "shared.txt")
	return file, fmt.Sprintln("text", x.serial)
}

func (x *trial) commit(dir string) string {
	file, text := x.change()
	delete(x.files, filepath.Join(dir, file))
	id := x.Commit(dir, file, text)
	x.commits = append(x.commits, id)
	return id
}

func (x *trial) leave(dir string) {
	file, text := x.change()
	x.files[x.Write(filepath.Join(dir, file), text)] = text
}

// event is something that a person or the successor does.
func (x *trial) event() {
	event := x.pick("event", "colleague commits", "successor commits", "user commits", "user edits", "successor edits",
		"successor merges", "review", "squash")
	if strings.HasPrefix(event, "successor") && !exists(x.s.dir) {
		return
	}
	switch event {
	case "successor commits":
		x.commit(x.s.dir)
	case "successor edits":
		x.leave(x.s.dir)
	case "successor merges":
		if x.Run(x.s.dir, "git", "pull", "-q", "--no-rebase", "--no-edit", "origin", "main").Code != 0 {
			x.Run(x.s.dir, "git", "merge", "--abort")
		}
		x.commits = append(x.commits, x.tip(x.s.dir, "HEAD"))
	case "user commits":
		x.bases = append(x.bases, x.commit(x.Repo))
	case "user edits":
		x.leave(x.Repo)
	case "colleague commits":
		x.bases = append(x.bases, x.upstream(x.change()))
	case "review", "squash":
		if x.tip(x.Remote, x.s.branch) == "" {
			return
		}
		dir := x.colleague()
		if event == "review" {
			file, text := x.change()
			x.Git(dir, "switch", "-q", "--detach", "origin/"+x.s.branch)
			x.pushed = append(x.pushed, x.Commit(dir, file, text))
			x.Git(dir, "push", "-q", "origin", "HEAD:"+x.s.branch)
			x.Git(dir, "switch", "-q", "main")
			return
		}
		x.Run(dir,
			"sh", "-c", `git merge --squash "$0" && git commit -m Squash && git push; git reset --hard`, "origin/"+x.s.branch)
		x.bases = append(x.bases, x.tip(x.Remote, "main"))
	}
}

// act lands or cleans up, with or without a fault. Any of it may be refused or fail.
func (x *trial) act() {
	ctx, o := context.Background(), land.Options{Gates: []string{notingGate}}
	var step func(string)
	switch x.pick("action", "land", "kill", "meddle", "red gate", "rejected push", "no push", "cleanup") {
	case "cleanup":
		if c, err := land.PrepareCleanup(ctx, x.cfg, x.s.id, land.CleanupOptions{}); err == nil {
			_, _ = c.Run(ctx, land.Progress{})
		}
		return
	case "kill":
		x.Run(x.Repo, mortalName, x.s.id, strconv.Itoa(rapid.IntRange(0, 9).Draw(x.r, "steps")))
		return
	case "meddle":
		left := rapid.IntRange(0, 9).Draw(x.r, "steps")
		step = func(string) {
			if left--; left == -1 {
				x.event()
			}
		}
	case "red gate":
		o.Gates = []string{"false", notingGate}
	case "rejected push":
		hook := x.hook(x.Remote, "pre-receive", "exit 1")
		defer func() { x.must(os.Remove(hook)) }()
	case "no push":
		o.NoPush = true
	}
	if l, err := land.Prepare(ctx, x.cfg, x.s.id, o); err == nil {
		outcome, err := l.Run(ctx, land.Progress{Begin: step})
		x.r.Log(outcome, err)
	}
}

func (x *trial) check() {
	here, there := x.Git(x.Repo, "rev-list", "--all"), x.Git(x.Remote, "rev-list", "--all")
	for _, commit := range x.commits {
		x.says([]string{here}, commit)
	}
	for _, commit := range x.pushed {
		x.says([]string{here, there}, commit)
	}
	for path, text := range x.files {
		x.holds(path, text)
	}
	allowed := slices.Concat(x.bases, strings.Fields(x.gated()))
	pastBases := strings.Fields(x.Git(x.Repo, "log", "-g", "--format=%H", "main"))
	for _, base := range append(pastBases, x.tip(x.Remote, "main")) {
		x.says(allowed, base)
	}
}
