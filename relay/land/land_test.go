package land_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"handoff-tui/internal/handoff"
	"handoff-tui/internal/ledger"
	"handoff-tui/relay/land"
)

func TestLandsAnIdleSuccessorOnAMovedBase(t *testing.T) {
	w := newWorld(t)
	place := w.place("limits")
	s := w.enter(ledger.Record{ID: w.session(place.Dir, "commit:limits"), Location: place})
	theirs, before := w.upstream(".handoff-tui.toml", `gates = ["cat limits.txt .handoff-tui.toml"]`), w.tip(s.dir, "HEAD")
	w.Write(filepath.Join(s.dir, "env.local"), "x")
	w.Write(filepath.Join(s.dir, handoff.PrivateDir, "copy.md"), "x")

	state := w.state(s.dir)
	l := w.prepare(s.id[:5], land.Options{})
	w.equal("after the dry run", w.state(s.dir), state)
	w.says(l.Steps, "for 30 days the ignored", "env.local")
	w.says(l.Steps, "Stop")
	w.says(l.Steps, "Rebase 1 commit of handoff/limits onto main")

	var output strings.Builder
	outcome, err := l.Run(t.Context(), land.Progress{Output: &output})
	w.must(err)
	w.says([]string{output.String()}, "limits\ngates")
	w.equal("the remote base", w.tip(w.Remote, "main"), outcome.Commit)
	w.equal("its parent", w.tip(w.Repo, "main^"), theirs)
	w.holds(filepath.Join(w.Repo, "limits.txt"), "limits\n")
	w.tornDown(s)
	w.recoverable(s, before)
	w.says(outcome.Notes, "handoff-tui restore "+s.id)
	if !outcome.Pushed || w.row(s.id).Live() {
		t.Fatalf("pushed: %v, live: %v", outcome.Pushed, w.row(s.id).Live())
	}

	w.cleanup(s.id)
	if exists(filepath.Join(w.ConfigDir, "jobs", s.id)) {
		t.Fatal("the CLI still has the job")
	}
}

func TestLandsASessionThatOthersLaunched(t *testing.T) {
	w := newWorld(t)
	s := successor{
		id:     w.session(w.Repo, "edit:greeting"),
		dir:    filepath.Join(w.Repo, ".claude/worktrees/greeting"),
		branch: "worktree-greeting",
	}
	w.Git(s.dir, "switch", "-qc", "feat/greeting")
	tip := w.Commit(s.dir, "more.txt", "more\n")
	w.equal("landed as", w.land(s.id, green).Commit, tip)
	w.tornDown(s)
	w.equal("the branch that it moved to", w.tip(w.Repo, "feat/greeting"), "")
	w.cleanup(s.id)
}

func TestRefusals(t *testing.T) {
	for name, c := range map[string]struct {
		spoil func(*world, successor)
		says  []string
	}{
		"read-only": {func(w *world, _ successor) { w.cfg.ReadOnly = true }, []string{"--read-only"}},
		"an untracked file that the settings hide": {func(w *world, s successor) {
			w.Git(w.Repo, "config", "status.showUntrackedFiles", "no")
			w.Write(filepath.Join(s.dir, "new\x1b[2J.txt"), "x")
		}, []string{"1 uncommitted file", "new.txt"}},
		"busy": {func(w *world, s successor) {
			id := w.Start(s.dir, "busy", "hang")
			w.WorkerPID(id)
			w.update(s, func(r *ledger.Record) { r.ID = id })
		}, []string{"middle of a turn"}},
		"a neighbour": {func(w *world, s successor) {
			w.session(s.dir, "text")
		}, []string{"is live in the same folder", "handoff-tui stop"}},
		"an interactive session": {func(w *world, s successor) { w.interactive(s.dir) }, []string{"is open in", "quit it"}},
		"a rebase in progress": {func(w *world, s successor) {
			w.Run(s.dir, "git", "rebase", "--exec", "false", "main")
		}, []string{"git rebase --abort"}},
		"diverged bases": {func(w *world, _ successor) {
			w.upstream("theirs.txt", "x")
			w.Commit(w.Repo, "mine.txt", "x")
		}, []string{"diverged", "--no-push"}},
		"an unreachable remote": {func(w *world, _ successor) {
			w.Git(w.Repo, "remote", "set-url", "origin", filepath.Join(w.Home, "nowhere"))
		}, []string{"cannot be reached", "--no-push"}},
		"an ignored file that the base now tracks": {func(w *world, s successor) {
			w.upstream("env.local", "theirs")
			w.Write(filepath.Join(s.dir, "env.local"), "mine")
		}, []string{"would overwrite", "env.local"}},
		"an ignored file that the branch once tracked": {func(w *world, s successor) {
			w.upstream("theirs.txt", "x")
			w.Git(s.dir, "add", "-f", w.Write(filepath.Join(s.dir, "env.local"), "mine"))
			w.Git(s.dir, "commit", "-qm", "Add too much")
			w.Git(s.dir, "rm", "-q", "--cached", "env.local")
			w.Git(s.dir, "commit", "-qm", "Take it out")
		}, []string{"would overwrite", "env.local"}},
		"an agent of a plan": {func(w *world, s successor) {
			w.update(s, func(r *ledger.Record) { r.Member = &ledger.Member{Plan: "0000aaaa", ID: "a"} })
		}, []string{"land the plan"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			s := w.finished("work")
			c.spoil(w, s)
			state := w.state(s.dir)
			record, err := ledger.Ledger(w.cfg.StateDir).Get(s.key)
			w.must(err)
			_, err = w.try(record.ID, green)
			w.fails(err, c.says...)
			w.equal("the state", w.state(s.dir), state)
		})
	}
}

func TestScopeIsCheckedUnderBothNamesOfAMovedFile(t *testing.T) {
	w := newWorld(t)
	s := w.finished("work")
	w.update(s, func(r *ledger.Record) {
		r.Handoff = ledger.Source{
			Path:  "/handoff.md",
			Scope: handoff.Scope{Declared: true, Paths: []string{"work.txt", "cmd.go"}},
		}
	})
	w.Git(s.dir, "mv", "main.go", "cmd.go")
	w.Git(s.dir, "commit", "-qm", "Move")
	w.says(w.prepare(s.id, green).Refusals.Lines(), "out of scope: main.go", "--allow")
	allowed := land.Options{NoGate: true, Allow: []string{"./main.go"}}
	w.equal("out of scope", strings.Join(w.prepare(s.id, allowed).OutOfScope, " "), "main.go")
	w.land(s.id, allowed)
	w.tornDown(s)
}

func TestGatesComeFromTheBase(t *testing.T) {
	w := newWorld(t)
	s := w.finished("work")
	w.Commit(s.dir, ".handoff-tui.toml", `gates = ["true"]`)
	if l := w.prepare(s.id, land.Options{}); !l.NeedsGate || len(l.Refusals) != 1 {
		t.Fatalf("the branch chose its own gate: %+v", l)
	}
	w.upstream(".handoff-tui.toml", `gates = ["test -f work.txt"]`)
	l := w.prepare(s.id, land.Options{})
	w.equal("gates", strings.Join(l.Gates, ";"), "test -f work.txt")

	w.upstream(".handoff-tui.toml", `gates = ["touch ~/ran"]`)
	_, err := l.Run(t.Context(), land.Progress{})
	w.fails(err, "the gates on main have changed")
	if exists(filepath.Join(w.Home, "ran")) {
		t.Fatal("a gate ran that was never shown")
	}
}

func TestAFailedLandingPutsEverythingBack(t *testing.T) {
	w := newWorld(t)
	s := w.finished("work")
	w.upstream("theirs.txt", "x")
	state := w.state(s.dir)

	_, err := w.try(s.id, land.Options{Gates: []string{"true", `printf 'not \033[31mok'; exit 3`}})
	if red, ok := errors.AsType[*land.GateError](err); !ok || red.Output != "not ok" {
		t.Fatalf("got %#v", err)
	}
	w.equal("after a red gate", w.state(s.dir), state)

	ctx, cancel := context.WithCancel(t.Context())
	landing := w.prepare(s.id, land.Options{Gates: []string{"echo begun; sleep 600"}})
	_, err = landing.Run(ctx, land.Progress{Output: canceller(cancel)})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	w.equal("after an interrupt", w.state(s.dir), state)

	w.hook(w.Remote, "pre-receive", `printf 'protected\033]0;title\007'; exit 1`)
	_, err = w.try(s.id, green)
	w.fails(err, "protected", "main is as it was")
	if strings.Contains(err.Error(), "\x1b") {
		t.Fatalf("a control in %q", err)
	}
	w.equal("after a rejected push", w.state(s.dir), state)
}

type canceller context.CancelFunc

func (c canceller) Write(p []byte) (int, error) { c(); return len(p), nil }

func TestAConflictIsNamedUndoneAndHandedBack(t *testing.T) {
	w := newWorld(t)
	place := w.place("work")
	s := w.enter(ledger.Record{ID: w.session(place.Dir, "commit:work"), Location: place})
	theirs := w.upstream("work.txt", "theirs\n")
	state := w.state(s.dir)
	_, err := w.try(s.id, green)
	conflict, ok := errors.AsType[*land.ConflictError](err)
	if !ok {
		t.Fatalf("got %v", err)
	}
	w.equal("files", strings.Join(conflict.Files, " "), "work.txt")
	w.equal("the state", w.state(s.dir), state)

	w.must(land.HandBack(t.Context(), w.cfg, s.id, conflict))
	w.Until("the successor has been told", func() bool {
		return w.Run(w.ConfigDir, "grep", "-rq", "conflicts with main in work.txt.*"+theirs, "projects").Code == 0
	})
}

func TestAConflictThatOnlyTheRebaseMeetsBlocksItsCommit(t *testing.T) {
	w := newWorld(t)
	s := w.finished("work")
	w.Commit(s.dir, "scratch.txt", "ours\n")
	w.Git(s.dir, "rm", "-q", "scratch.txt")
	w.Git(s.dir, "commit", "-qm", "Remove the scratch file")
	w.upstream("scratch.txt", "theirs\n")
	_, err := w.try(s.id, green)
	w.fails(err, "scratch.txt")
	w.equal("the verdict", string(w.row(s.id).Verdict), "blocked")
	w.Commit(s.dir, "more.txt", "x\n")
	w.equal("the verdict at another commit", string(w.row(s.id).Verdict), "ready")
}

func TestAGateThatChangesTheTree(t *testing.T) {
	w := newWorld(t)
	s := w.finished("work")
	base := w.upstream("theirs.txt", "x")

	_, err := w.try(s.id, land.Options{Gates: []string{"echo fixed > work.txt"}})
	w.fails(err, "differ from the commit", "work.txt")
	w.holds(filepath.Join(s.dir, "work.txt"), "fixed\n")

	w.Git(s.dir, "commit", "-qam", "Keep the fix")
	_, err = w.try(s.id, land.Options{Gates: []string{"git commit -q --allow-empty -m Sneaked"}})
	w.fails(err, "a commit was made")
	w.equal("the gate's commit", w.Git(s.dir, "log", "-1", "--format=%s"), "Sneaked")
	w.equal("the base", w.tip(w.Remote, "main"), base)

	outcome := w.land(s.id, land.Options{Gates: []string{"echo 80 > coverage.out"}})
	w.says(outcome.Notes, "coverage.out", "handoff-tui cleanup")
	w.must(os.Remove(filepath.Join(s.dir, "coverage.out")))
	w.cleanup(s.id)
	w.gone(s)
}

func TestABaseThatMovesIsGatedAgain(t *testing.T) {
	for name, move := range map[string]func(*world){
		"on the remote": func(w *world) { w.upstream("late.txt", "x") },
		"here":          func(w *world) { w.Commit(w.Repo, "late.txt", "x"); w.Git(w.Repo, "push", "-q") },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			s := w.finished("work")
			var once sync.Once
			var gated strings.Builder
			moveBeforePush := func(step string) {
				if strings.HasPrefix(step, "Push") {
					once.Do(func() { move(w) })
				}
			}
			landing := w.prepare(s.id, land.Options{Gates: []string{"git rev-parse HEAD"}})
			outcome, err := landing.Run(t.Context(), land.Progress{Output: &gated, Begin: moveBeforePush})
			w.must(err)
			if runs := strings.Fields(gated.String()); len(runs) != 2 || runs[1] != outcome.Commit {
				t.Fatalf("gated %q, landed %s", runs, outcome.Commit)
			}
			w.holds(filepath.Join(w.Repo, "late.txt"), "x")
			w.tornDown(s)
		})
	}
}

func TestOnlyWhatTheDryRunShowedIsPublished(t *testing.T) {
	w := newWorld(t)
	s := w.finished("work")
	before, l := w.tip(w.Remote, "main"), w.prepare(s.id, green)
	w.Commit(w.Repo, "private.txt", "x")
	_, err := l.Run(t.Context(), land.Progress{})
	w.fails(err, "a push would publish")

	l = w.prepare(s.id, green)
	w.says(l.Steps, "also publishes 1 unpushed commit of your local main")
	w.Commit(s.dir, "late.txt", "x")
	_, err = l.Run(t.Context(), land.Progress{})
	w.fails(err, "the branch has moved")
	w.equal("the remote base", w.tip(w.Remote, "main"), before)

	w.land(s.id, green)
	w.equal("published", w.Git(w.Remote, "show", "main:private.txt"), "x")
}

func TestTheUsersFilesInTheBaseCheckoutAreNeverOverwritten(t *testing.T) {
	for _, file := range []string{"main.go", "untracked.txt", "env.local"} {
		t.Run(file, func(t *testing.T) {
			w := newWorld(t)
			w.Git(w.Repo, "config", "merge.autoStash", "true")
			s, before := w.finished("work"), w.tip(w.Repo, "main")
			w.Git(s.dir, "add", "-f", w.Write(filepath.Join(s.dir, file), "theirs"))
			w.Git(s.dir, "commit", "-qm", "Change it")
			mine := w.Write(file, "mine")

			_, err := w.try(s.id, land.Options{NoGate: true, NoPush: true})
			w.fails(err, "nothing was landed", file)

			outcome := w.land(s.id, green)
			w.says(outcome.Notes, "left behind", "--no-overwrite-ignore")
			w.equal("the remote base", w.tip(w.Remote, "main"), outcome.Commit)
			w.equal("the local base", w.tip(w.Repo, "main"), before)
			w.holds(mine, "mine")
			w.tornDown(s)
		})
	}
}

func TestTheUsersSettingsDoNotWidenALanding(t *testing.T) {
	w := newWorld(t)
	s := w.finished("work")
	for _, setting := range []string{
		"rebase.updateRefs", "rebase.autoSquash", "rebase.autoStash", "push.followTags", "remote.origin.mirror",
	} {
		w.Git(w.Repo, "config", setting, "true")
	}
	w.Git(w.Repo, "config", "branch.main.mergeOptions", "--squash")
	w.Git(w.Repo, "tag", "-am", "Private", "private")
	w.Git(s.dir, "branch", "stacked")
	stacked := w.tip(w.Repo, "stacked")
	w.Git(s.dir, "commit", "-q", "--allow-empty", "--fixup", "HEAD")
	theirs := w.upstream("theirs.txt", "x")
	outcome := w.land(s.id, green)
	w.equal("two commits", w.tip(w.Repo, "main~2"), theirs)
	w.equal("the stacked branch", w.tip(w.Repo, "stacked"), stacked)
	remoteRefs := w.Git(w.Remote, "for-each-ref", "--format=%(refname) %(objectname)")
	w.equal("the remote", remoteRefs, "refs/heads/main "+outcome.Commit)
}

func TestAChangeMadeInAMergeCommitSurvives(t *testing.T) {
	w := newWorld(t)
	s := w.finished("work")
	w.upstream("first.txt", "x")
	w.Git(s.dir, "pull", "-q", "--no-rebase", "--no-commit", "origin", "main")
	w.Commit(s.dir, "adapted.txt", "only in the merge")
	w.upstream("second.txt", "x")
	w.land(s.id, green)
	w.holds(filepath.Join(w.Repo, "adapted.txt"), "only in the merge")
	w.holds(filepath.Join(w.Repo, "second.txt"), "x")
	w.tornDown(s)
}

func TestLandingsOfOneRepositoryTakeTurns(t *testing.T) {
	w := newWorld(t)
	alone := land.Options{Gates: []string{"mkdir ~/gating && git status -s && rmdir ~/gating"}}
	var all sync.WaitGroup
	var landings []*land.Landing
	for _, name := range []string{"a", "b", "c"} {
		landings = append(landings, w.prepare(w.finished(name).id, alone))
	}
	for _, l := range landings {
		all.Go(func() {
			if _, err := l.Run(t.Context(), land.Progress{}); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	w.equal("commits", w.Git(w.Remote, "rev-list", "--count", "main"), "4")
}
