package land_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"handoff-tui/internal/ledger"
	"handoff-tui/relay/land"
)

func TestTheBaseWhereverItIsCheckedOut(t *testing.T) {
	t.Run("nowhere", func(t *testing.T) {
		w := newWorld(t)
		s := w.finished("work")
		w.Git(w.Repo, "switch", "-qc", "other")
		w.equal("the base", w.land(s.id, green).Commit, w.tip(w.Repo, "main"))
		w.equal("the checkout", w.Git(w.Repo, "status", "-sb"), "## other")
	})
	t.Run("in another worktree", func(t *testing.T) {
		w := newWorld(t)
		s, other := w.finished("work"), filepath.Join(w.Home, "other")
		w.Git(w.Repo, "switch", "-qc", "other")
		w.Git(w.Repo, "worktree", "add", "-q", other, "main")
		w.land(s.id, green)
		w.holds(filepath.Join(other, "work.txt"), "work\n")
	})
	t.Run("in the middle of a rebase", func(t *testing.T) {
		w := newWorld(t)
		s, before := w.finished("work"), w.tip(w.Repo, "main")
		w.Run(w.Repo, "git", "rebase", "--root", "--exec", "false")
		w.says(w.land(s.id, green).Notes, "being rebased")
		w.equal("the base", w.tip(w.Repo, "refs/heads/main"), before)
	})
}

func TestOtherNamesAndNoRemote(t *testing.T) {
	w := newWorld(t)
	first, second := w.finished("first"), w.finished("second")
	w.Git(w.Repo, "branch", "-m", "stable")
	w.Git(w.Remote, "branch", "-m", "main", "stable")
	w.Git(w.Repo, "remote", "rename", "origin", "hub")
	w.equal("the remote base", w.land(first.id, green).Commit, w.tip(w.Remote, "stable"))

	w.Git(w.Repo, "remote", "remove", "hub")
	outcome := w.land(second.id, green)
	if outcome.Pushed || outcome.Commit != w.tip(w.Repo, "stable") ||
		exists(second.dir) {
		t.Fatalf("got %+v", outcome)
	}
}

func TestNoPushLeavesTheRemoteAlone(t *testing.T) {
	w := newWorld(t)
	s := w.finished("work")
	before := w.Git(w.Remote, "for-each-ref")
	w.says(w.land(s.id, land.Options{NoGate: true, NoPush: true}).Notes, "origin/handoff/work is kept")
	w.holds(filepath.Join(w.Repo, "work.txt"), "work\n")
	w.cleanup(s.id)
	w.equal("the remote", w.Git(w.Remote, "for-each-ref"), before)
}

func TestARemoteBranchThatHoldsMoreIsKept(t *testing.T) {
	for _, when := range []string{"Fetch", "Delete origin"} {
		t.Run("pushed to before "+when, func(t *testing.T) {
			w := newWorld(t)
			s, theirs := w.finished("work"), ""
			outcome, err := w.prepare(s.id, green).Run(t.Context(), land.Progress{Begin: func(step string) {
				if strings.HasPrefix(step, when) && theirs == "" {
					dir := w.colleague()
					w.Git(dir, "switch", "-q", s.branch)
					theirs = w.Commit(dir, "review.txt", "x")
					w.Git(dir, "push", "-q")
				}
			}})
			w.must(err)
			w.says(outcome.Notes, "origin/handoff/work is kept")
			w.Git(w.Repo, "fetch", "-q")
			w.cleanup(s.id)
			w.equal("the remote branch", w.tip(w.Remote, s.branch), theirs)
		})
	}
}

func TestASuccessorInTheMainCheckout(t *testing.T) {
	inMain := func(w *world, branch string) (successor, string) {
		link := filepath.Join(w.Home, "link")
		w.must(os.Symlink(w.Repo, link))
		w.Git(w.Repo, "switch", "-qC", branch)
		place := ledger.Location{Dir: link, Repo: w.Repo, Branch: branch, Start: w.tip(w.Repo, "HEAD")}
		s := w.enter(ledger.Record{Location: place})
		return s, w.Commit(w.Repo, "work.txt", "work\n")
	}
	both := land.Options{Gates: []string{"test -f work.txt -a -f theirs.txt && touch litter"}}
	for _, branch := range []string{"feature", "main"} {
		t.Run("on "+branch, func(t *testing.T) {
			w := newWorld(t)
			s, tip := inMain(w, branch)
			w.upstream("theirs.txt", "x")
			w.equal("the remote base", w.land(s.id, both).Commit, w.tip(w.Remote, "main"))
			w.equal("the verdict", string(w.row(s.id).Verdict), "landed")
			w.cleanup(s.id)
			w.equal("the checkout", w.tip(w.Repo, "HEAD")+w.Git(w.Repo, "status", "-s"), tip)
			w.equal("other worktrees", strings.Join(strings.Split(w.Git(w.Repo, "worktree", "list"), "\n")[1:], ""), "")
		})
	}
}

func TestAWorktreeOfTheUsersStays(t *testing.T) {
	w := newWorld(t)
	s := w.finished("work")
	w.update(s, func(r *ledger.Record) { r.MadeWorktree = false })
	w.upstream("theirs.txt", "x")
	outcome := w.land(s.id, green)
	w.says(outcome.Notes, "Keep handoff/work")
	w.cleanup(s.id)
	w.equal("its branch", w.tip(s.dir, "HEAD"), outcome.Commit)
}

func TestAWorktreeThatWasDeletedByHand(t *testing.T) {
	w := newWorld(t)
	s := w.finished("work")
	w.must(os.RemoveAll(s.dir))
	w.upstream("theirs.txt", "x")
	w.Write(".handoff-tui.toml", `copy = ["env.local"]`)
	w.Write("env.local", "x")
	w.land(s.id, land.Options{Gates: []string{"test -f work.txt -a -f env.local"}})
	w.tornDown(s)
}

func TestTheBranchIsFollowedWhereverHeadStands(t *testing.T) {
	for name, wander := range map[string][]string{
		"detached at the base": {"switch", "-q", "--detach", "main"},
		"on an older commit":   {"switch", "-q", "--detach", "HEAD^"},
		"on a new branch":      {"switch", "-qc", "scratch", "main"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			s := w.finished("work")
			w.Commit(s.dir, "more.txt", "more\n")
			w.Git(s.dir, wander...)
			w.upstream("theirs.txt", "x")
			w.equal("the verdict", string(w.row(s.id).Verdict), "ready")
			w.land(s.id, land.Options{Gates: []string{"test -f more.txt"}})
			w.tornDown(s)
		})
	}
	t.Run("in mid-rebase", func(t *testing.T) {
		w := newWorld(t)
		s := w.finished("work")
		w.Commit(w.Repo, "mine.txt", "x")
		w.Run(s.dir, "git", "-c", "sequence.editor=sed -i.bak '1s/^/break\\n/'", "rebase", "-i", "main")
		w.equal("HEAD", w.tip(s.dir, "HEAD"), w.tip(w.Repo, "main"))
		r := w.row(s.id)
		w.equal("the row", fmt.Sprint(r.Verdict, " ", r.Branch.Name, " ", r.Branch.Ahead), "ready handoff/work 1")
	})
	t.Run("after a branch of its own making", func(t *testing.T) {
		w := newWorld(t)
		s := w.enter(ledger.Record{Location: w.place("work")})
		w.Git(s.dir, "switch", "-qc", "feat/own")
		w.Commit(s.dir, "work.txt", "work\n")
		w.Git(s.dir, "switch", "-q", "--detach", "main")
		w.land(s.id, green)
		w.holds(filepath.Join(w.Repo, "work.txt"), "work\n")
		w.tornDown(s)
	})
}

func TestWorkOnTheBranchAndOnADetachedHeadLandsInTurn(t *testing.T) {
	w := newWorld(t)
	s := w.finished("work")
	w.Git(s.dir, "switch", "-q", "--detach", "main")
	w.Commit(s.dir, "other.txt", "other\n")
	w.upstream("theirs.txt", "x")
	w.says(w.land(s.id, green).Notes, "holds more work")
	w.equal("the verdict", string(w.row(s.id).Verdict), "ready")
	w.land(s.id, green)
	w.holds(filepath.Join(w.Repo, "work.txt"), "work\n")
	w.holds(filepath.Join(w.Repo, "other.txt"), "other\n")
}

func TestWorkThatWasMergedElsewhereIsOnlyTornDown(t *testing.T) {
	w := newWorld(t)
	s, before := w.finished("work"), w.tip(w.Repo, "main")
	squash := w.upstream("work.txt", "work\n")
	outcome := w.land(s.id, land.Options{})
	w.equal("landed as", outcome.Commit, squash)
	w.says(outcome.Notes, "to catch up")
	w.equal("the local base", w.tip(w.Repo, "main"), before)
	w.tornDown(s)
}

func TestAgentsJoinTheirPlanAndGoWithIt(t *testing.T) {
	w := newWorld(t)
	plan := w.enter(ledger.Record{Location: w.place("plan"), Plan: &ledger.Plan{}})
	base := w.tip(w.Remote, "main")
	a, b := w.finished("a"), w.finished("b")
	for _, agent := range []successor{a, b} {
		w.update(agent, func(r *ledger.Record) { r.Member = &ledger.Member{Plan: plan.key, ID: r.Name} })
	}
	w.land(a.id, land.Options{Onto: plan.branch})
	w.equal("an agent's worktree and branch", fmt.Sprint(exists(a.dir), w.tip(w.Repo, a.branch)), "false")
	w.says(w.prepareCleanup(plan.id).Refusals.Lines(), "handoff/b has 1 commit")

	w.equal("the plan's branch", w.land(b.id, land.Options{Onto: plan.branch}).Commit, w.tip(plan.dir, "HEAD"))
	w.equal("the remote base", w.tip(w.Remote, "main"), base)
	w.says([]string{w.Git(w.Remote, "for-each-ref")}, a.branch, b.branch)
	w.says(w.prepareCleanup(plan.id).Refusals.Lines(), "handoff/plan has 2 commits")

	w.Git(w.Repo, "merge", "-q", plan.branch)
	w.Git(w.Repo, "push", "-q")
	w.cleanup(plan.id)
	for _, s := range []successor{plan, a, b} {
		w.gone(s)
	}
	if w.row(a.id) != nil || w.row(b.id) != nil {
		t.Fatal("an agent's row is left")
	}
}
