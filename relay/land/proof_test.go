package land_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"handoff-tui/internal/ledger"
	"handoff-tui/relay/land"
)

func TestOurOwnLedgerIsNoProof(t *testing.T) {
	for name, pushed := range map[string]bool{"with a remote branch": true, "without one": false} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			s := w.finished("work")
			if !pushed {
				w.Git(s.dir, "push", "-q", "origin", ":"+s.branch)
			}
			w.upstream("theirs.txt", "x")
			w.Git(w.Repo, "pull", "-q")
			w.land(s.id, land.Options{NoGate: true, NoPush: true})
			w.Git(w.Repo, "reset", "-q", "--hard", "origin/main")
			w.equal("the verdict", string(w.row(s.id).Verdict), "ready")
			w.says(w.prepareCleanup(s.id).Refusals.Lines(), "1 commit that main lacks")

			w.land(s.id, green)
			w.equal("the work", w.Git(w.Remote, "show", "main:work.txt"), "work")
			w.tornDown(s)
		})
	}
}

func TestARevertOnTheRemoteKeepsTheBranches(t *testing.T) {
	w := newWorld(t)
	s := w.squashed()
	w.Git(w.Repo, "pull", "-q")
	shown := w.prepareCleanup(s.id)
	w.Git(w.colleague(), "revert", "--no-edit", "HEAD")
	w.Git(filepath.Join(w.Home, "colleague"), "push", "-q")
	state := w.state(s.dir)
	_, err := shown.Run(t.Context(), land.Progress{})
	w.fails(err, "main has reverted")
	w.equal("the state", w.state(s.dir), state)
	w.says([]string{w.row(s.id).Reason}, "reverted on main")
}

func TestABranchThatWasResetAfterItsSquashIsNeitherLandedNorTornDown(t *testing.T) {
	w := newWorld(t)
	s := w.finished("work")
	w.Commit(s.dir, "debug.txt", "debug\n")
	w.Git(w.Repo, "merge", "-q", "--squash", s.branch)
	w.Git(w.Repo, "commit", "-qm", "Squash")
	w.Git(s.dir, "reset", "-q", "--hard", "HEAD^")
	w.says([]string{w.row(s.id).Reason}, "main has what it has since dropped from debug.txt")
	w.says(w.prepareCleanup(s.id).Refusals.Lines(), "1 commit that main lacks")
	_, err := w.try(s.id, green)
	w.fails(err, "an earlier version", "debug.txt")
}

func TestARemoteBranchStaysWhenTheRemoteBaseLosesTheWorkAtTheLastMoment(t *testing.T) {
	w := newWorld(t)
	s, before := w.finished("work"), w.tip(w.Remote, "main")
	outcome, err := w.prepare(s.id, green).Run(t.Context(), land.Progress{Begin: func(step string) {
		if strings.HasPrefix(step, "Delete origin") {
			w.Git(w.Remote, "update-ref", "refs/heads/main", before)
		}
	}})
	w.must(err)
	w.says(outcome.Notes, "origin/handoff/work is kept")
	w.equal("the remote branch", w.Git(w.Remote, "show", s.branch+":work.txt"), "work")
}

func TestAnEditThatLooksLikeOneOfTheBasesLands(t *testing.T) {
	const block = "  image: app\n  port: 80\n  tls: on\n  replicas: %d\n  cpu: 1\n  mem: 1G\n  log: info\n"
	deploy := func(staging, prod int) string { return fmt.Sprintf("staging:\n"+block+"prod:\n"+block, staging, prod) }
	w := newWorld(t)
	w.Commit(w.Repo, "deploy.yml", deploy(1, 1))
	s := w.enter(ledger.Record{Location: w.place("work")})
	w.Commit(s.dir, "deploy.yml", deploy(1, 3))
	w.Commit(w.Repo, "deploy.yml", deploy(3, 1))
	w.land(s.id, green)
	w.holds(filepath.Join(w.Repo, "deploy.yml"), deploy(3, 3))
}

func TestAMergeDriverMayCombineButNotDropAChange(t *testing.T) {
	contested := func(t *testing.T, driver string) (*world, successor) {
		w := newWorld(t)
		w.Git(w.Repo, "config", "merge.theirs-only.driver", "true")
		w.Commit(w.Repo, ".gitattributes", "work.txt merge="+driver+"\n")
		s := w.finished("work")
		w.Commit(w.Repo, "work.txt", "the base's\n")
		return w, s
	}
	t.Run("union", func(t *testing.T) {
		w, s := contested(t, "union")
		w.land(s.id, green)
		w.holds(filepath.Join(w.Repo, "work.txt"), "the base's\nwork\n")
		w.tornDown(s)
	})
	t.Run("one that keeps the base's", func(t *testing.T) {
		w, s := contested(t, "theirs-only")
		state := w.state(s.dir)
		_, err := w.try(s.id, green)
		if conflict, ok := errors.AsType[*land.ConflictError](err); !ok || !conflict.Dropped {
			t.Fatalf("got %v", err)
		}
		w.equal("the state", w.state(s.dir), state)
	})
}
