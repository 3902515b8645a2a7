package git_test

import (
	"fmt"
	"testing"
)

// undoings each take back, on the branch, some of what it had when it was squashed.
var undoings = map[string]func(repo){
	"a line": func(r repo) { r.commit("deploy.yml", blocks(3, 1, 1)) },
	"a file": func(r repo) {
		r.git("rm", "-q", "debug.txt")
		r.git("commit", "-qm", "Remove")
	},
	"a mode": func(r repo) {
		r.git("checkout", "-q", "main~", "--", "run.sh")
		r.git("commit", "-qm", "Mode")
	},
	"a removal": func(r repo) { r.commit("old.txt", "old\n") },
}

// squashedOnce leaves the branch checked out, after a squash of all that it has.
func squashedOnce(t *testing.T) (r repo, start string) {
	r = newRepo(t)
	r.commit("deploy.yml", blocks(1, 1, 1))
	r.commit("run.sh", "true\n")
	r.commit("old.txt", "old\n")
	start = r.launched()
	r.commit("deploy.yml", blocks(3, 1, 9))
	r.git("rm", "-q", "old.txt")
	r.Run(r.Repo, "chmod", "+x", "run.sh")
	r.git("add", "run.sh")
	r.commit("debug.txt", "debug\n")
	r.git("switch", "-q", "main")
	r.squash()
	r.git("switch", "-q", "work")
	return r, start
}

func TestWhatTheBranchUndoesAfterItsSquashHasYetToLand(t *testing.T) {
	for name, undo := range undoings {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, start := squashedOnce(t)
			undo(r)
			same(t, "landed as", r.compare(start).InBase, "")

			r.git("switch", "-q", "main")
			r.commit("other.txt", "x")
			same(t, "once the base has moved", r.compare(start).InBase, "")

			r.git("cherry-pick", "work")
			picked := r.git("rev-parse", "HEAD")
			r.commit("deploy.yml", "# edited\n"+r.git("show", "HEAD:deploy.yml")+"\n")
			same(t, "once the base has that too", r.compare(start).InBase, picked)
		})
	}
}

func TestAnUndoingHasYetToLandWhenTheBaseEditsWhatItUndoes(t *testing.T) {
	r, start := squashedOnce(t)
	undoings["a line"](r)
	r.git("switch", "-q", "main")
	r.commit("deploy.yml", blocks(3, 1, 7))
	same(t, "landed as", r.compare(start).InBase, "")
}

func TestWhatTheBranchUndidBeforeItsSquashIsNoObstacle(t *testing.T) {
	r := newRepo(t)
	r.commit("deploy.yml", blocks(1, 1, 1))
	start := r.launched()
	r.commit("deploy.yml", blocks(3, 1, 9))
	r.commit("deploy.yml", blocks(3, 1, 1))
	r.git("switch", "-q", "main")
	r.commit("deploy.yml", blocks(1, 1, 5))
	squash := r.squash()
	same(t, "landed as", r.compare(start).InBase, squash)
}

func TestMergingTheBaseIsNeitherWorkNorProof(t *testing.T) {
	mergeMain := func(r repo, options ...string) {
		r.git("switch", "-q", "main")
		r.commit("other.txt", r.git("rev-parse", "HEAD"))
		r.git("switch", "-q", "work")
		r.git(append([]string{"merge", "-q", "--no-ff", "--no-edit", "main"}, options...)...)
	}
	t.Run("without work", func(t *testing.T) {
		r := newRepo(t)
		start := r.launched()
		mergeMain(r)
		mergeMain(r, "--no-commit")
		r.git("commit", "-qm", "Merge")
		same(t, "made", fmt.Sprint(r.compare(start).Made, r.compare("").Made), "false false")

		mergeMain(r, "--no-commit")
		r.commit("adapted.txt", "x")
		work := r.compare(start)
		same(t, "with a change in a merge", fmt.Sprint(work.Made, work.InBase == ""), "true true")
	})
	t.Run("after a fast-forward", func(t *testing.T) {
		r := newRepo(t)
		start := r.launched()
		tip := r.commit("a.txt", "a\n")
		r.git("branch", "-f", "main")
		mergeMain(r)
		work := r.compare(start)
		same(t, "made, and landed as", fmt.Sprint(work.Made, work.InBase), fmt.Sprint(true, tip))
	})
	t.Run("between a squash and its revert", func(t *testing.T) {
		r, start := squashedOnce(t)
		mergeMain(r)
		r.git("switch", "-q", "main")
		r.revert("HEAD^")
		work := r.compare(start)
		same(t, "reverted", fmt.Sprint(work.Reverted, work.InBase == ""), "true true")
	})
	t.Run("with the work thrown away in the merge", func(t *testing.T) {
		r := newRepo(t)
		start := r.launched()
		r.commit("a.txt", "a\n")
		mergeMain(r, "--no-commit")
		r.git("rm", "-qf", "a.txt")
		r.git("commit", "-qm", "Merge")
		same(t, "landed as", r.compare(start).InBase, "")
	})
}

func TestAMergeLosesAnUndoingAndARebaseDoesNot(t *testing.T) {
	for command, want := range map[string][]string{"merge": {"deploy.yml"}, "rebase": nil} {
		t.Run(command, func(t *testing.T) {
			r, _ := squashedOnce(t)
			tip := r.commit("deploy.yml", blocks(3, 5, 1))
			r.git(command, "-q", "main")
			discarded, err := r.checkout.Discarded(t.Context(), tip, r.git("rev-parse", "main"), r.git("rev-parse", "HEAD"))
			r.must(err)
			same(t, "discarded", discarded, want)
		})
	}
}

// rewrites each make the branch do less without a commit that undoes anything.
var rewrites = map[string]func(repo){
	"an amend": func(r repo) {
		r.git("rm", "-q", "debug.txt")
		r.git("commit", "-q", "--amend", "--no-edit")
	},
	"a reset": func(r repo) {
		r.git("reset", "-q", "HEAD^")
		r.git("commit", "-qam", "Without the file")
		r.git("clean", "-qf", "debug.txt")
	},
}

func TestABranchThatDropsSomethingAfterItsSquashHasNotLanded(t *testing.T) {
	for name, rewrite := range rewrites {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, start := squashedOnce(t)
			rewrite(r)
			work := r.compare(start)
			same(t, "landed as, surplus", fmt.Sprint(work.InBase, work.Surplus), "[debug.txt]")

			r.git("switch", "-q", "main")
			r.commit("debug.txt", "edited\n")
			same(t, "once the base has edited that", r.compare(start).Surplus, []string{"debug.txt"})

			r.git("rm", "-q", "debug.txt")
			r.commit("other.txt", "x")
			same(t, "landed once the base has dropped it too", r.compare(start).InBase != "", true)
		})
	}
}

func TestOnlyWhatArrivedWithTheBranchIsSurplus(t *testing.T) {
	for name, h := range map[string]history{
		"squashed, and reset": {func(r repo) { r.squash() }, false},
		"picked one by one":   {func(r repo) { r.git("cherry-pick", "..work") }, true},
		"the dropped commit came first": {func(r repo) {
			r.git("cherry-pick", "work")
			r.squash()
		}, true},
		"reset before a squash with more in it": {func(r repo) {
			r.git("merge", "-q", "--squash", "work^")
			r.commit("changelog.txt", "x")
		}, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRepo(t)
			start := r.launched()
			r.commit("a.txt", "a\n")
			r.commit("b.txt", "b\n")
			r.git("switch", "-q", "main")
			r.commit("other.txt", "x")
			h.play(r)
			r.git("branch", "-f", "work", "work^")
			same(t, "landed", r.compare(start).InBase != "", h.landed)
		})
	}
}

func TestARewordingOrARebaseThatWasTakenBackDropsNothing(t *testing.T) {
	r := newRepo(t)
	start := r.launched()
	r.commit("a.txt", "a\n")
	r.git("commit", "-q", "--amend", "-m", "Reworded")
	tip := r.git("rev-parse", "HEAD")
	r.git("switch", "-q", "main")
	r.commit("other.txt", "x")
	r.git("rebase", "-q", "main", "work")
	r.git("commit", "-q", "--amend", "-m", "Reworded again")
	r.git("reset", "-q", "--hard", tip)
	r.git("switch", "-q", "main")
	squash := r.squash()
	same(t, "landed as", r.compare(start).InBase, squash)
}
