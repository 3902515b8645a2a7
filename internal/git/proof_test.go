package git_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"handoff-tui/internal/files"
	"handoff-tui/internal/git"
	"handoff-tui/internal/testbed"
)

// blocks is a file of blocks that look alike, and differ in one line's value.
func blocks(values ...int) string {
	var text strings.Builder
	for i, value := range values {
		const block = "block%d:\n  image: app\n  port: 80\n  tls: on\n  replicas: %d\n  cpu: 1\n  mem: 1G\n  log: info\n"
		fmt.Fprintf(&text, block, i, value)
	}
	return text.String()
}

func (r repo) revert(commit string) { r.git("revert", "--no-edit", commit) }

type history struct {
	play   func(repo)
	landed bool
}

// histories are what the base does after a branch was made, and whether the branch then counts as landed.
var histories = map[string]history{
	"the same edit to a block that looks alike": {func(r repo) {
		r.git("cherry-pick", "work~2", "work^")
		r.commit("deploy.yml", blocks(3, 1, 1))
	}, false},
	"reverted": {func(r repo) { r.revert(r.squash()) }, false},
	"reverted, and the lines edited": {func(r repo) {
		r.revert(r.squash())
		r.commit("deploy.yml", blocks(1, 7, 1))
		r.commit("new.txt", "another\n")
	}, false},
	"reverted, and applied again": {func(r repo) {
		r.revert(r.squash())
		r.revert("HEAD")
	}, true},
	"reverted, applied again and edited": {func(r repo) {
		r.revert(r.squash())
		r.revert("HEAD")
		r.commit("deploy.yml", blocks(1, 7, 1))
	}, true},
	"reverted after another block was edited": {func(r repo) {
		r.squash()
		r.commit("deploy.yml", blocks(5, 3, 1))
		r.commit("deploy.yml", blocks(5, 1, 1))
	}, false},
	"edited, while a block that looks alike went there and back": {func(r repo) {
		r.squash()
		r.commit("deploy.yml", blocks(3, 5, 1))
		r.commit("deploy.yml", blocks(1, 5, 1))
	}, true},
	"edited, and edited back": {func(r repo) {
		r.squash()
		r.commit("deploy.yml", blocks(1, 5, 1))
		r.commit("deploy.yml", blocks(1, 1, 1))
	}, false},
	"one commit of several reverted": {func(r repo) {
		r.commit("other.txt", "x")
		r.git("cherry-pick", "..work")
		r.revert("HEAD^")
	}, false},
	"one commit of several reverted, among other changes": {func(r repo) {
		r.squash()
		r.commit("new.txt", "zero\none\ntwo\n")
	}, false},
	"a line of its new file removed": {func(r repo) {
		r.squash()
		r.commit("new.txt", "one\nthree\n")
	}, true},
	"its new file deleted": {func(r repo) {
		r.squash()
		r.git("rm", "-q", "new.txt")
		r.commit("other.txt", "x")
	}, false},
	"its new file renamed": {func(r repo) {
		r.squash()
		r.git("mv", "new.txt", "newer.txt")
		r.commit("other.txt", "x")
	}, true},
	"its new file renamed, and then extended": {func(r repo) {
		r.squash()
		r.git("mv", "new.txt", "newer.txt")
		r.commit("other.txt", "x")
		r.commit("newer.txt", "one\ntwo\nthree\n"+blocks(1, 2))
	}, true},
	"its new file renamed and extended at once": {func(r repo) {
		r.squash()
		r.git("mv", "new.txt", "newer.txt")
		r.commit("newer.txt", "one\ntwo\nthree\n"+blocks(1, 2))
	}, true},
	"its new file renamed, and then deleted": {func(r repo) {
		r.squash()
		r.git("mv", "new.txt", "newer.txt")
		r.commit("other.txt", "x")
		r.git("rm", "-q", "newer.txt")
		r.commit("unrelated.txt", "one\n")
	}, false},
	"reverted and edited on a side branch": {func(r repo) {
		r.squash()
		r.git("switch", "-qc", "side")
		r.commit("deploy.yml", blocks(1, 1, 1))
		r.commit("deploy.yml", blocks(1, 7, 1))
		r.git("switch", "-q", "main")
		r.git("merge", "-q", "--no-ff", "--no-edit", "side")
	}, false},
	"its new file split in three": {func(r repo) {
		r.squash()
		r.git("rm", "-q", "new.txt")
		for _, part := range []string{"one", "two", "three"} {
			r.git("add", r.Write(part+".txt", part+"\n"))
		}
		r.commit("other.txt", "x")
	}, true},
	"its new lines moved to an old file": {func(r repo) {
		r.squash()
		r.git("add", r.Write("new.txt", ""))
		r.commit("main.go", "one\ntwo\nthree\n")
	}, true},
	"its new lines removed, while one turns up elsewhere": {func(r repo) {
		r.squash()
		r.git("add", r.Write("new.txt", ""))
		r.commit("main.go", "one\n")
	}, false},
	"its new file rewritten": {func(r repo) {
		r.squash()
		r.commit("new.txt", "rewritten\n")
	}, true},
	"an old file deleted": {func(r repo) {
		r.squash()
		r.git("rm", "-q", "deploy.yml")
		r.commit("other.txt", "x")
	}, true},
	"an old file renamed before": {func(r repo) {
		r.git("mv", "deploy.yml", "moved.yml")
		r.commit("other.txt", "x")
		r.squash()
		r.commit("moved.yml", blocks(1, 7, 1))
	}, true},
	"an old file renamed, and reverted there": {func(r repo) {
		r.squash()
		r.git("mv", "deploy.yml", "moved.yml")
		r.commit("other.txt", "x")
		r.commit("moved.yml", blocks(1, 1, 1))
	}, false},
	"dropped by a merge": {func(r repo) {
		r.git("switch", "-qc", "side")
		r.squash()
		r.git("switch", "-q", "main")
		r.git("merge", "-q", "--no-ff", "--no-edit", "-s", "ours", "side")
	}, false},
	"dropped in a merge's conflict": {func(r repo) {
		r.git("switch", "-qc", "side")
		r.squash()
		r.git("switch", "-q", "main")
		r.commit("deploy.yml", blocks(1, 7, 1))
		r.git("merge", "-q", "--no-edit", "-X", "ours", "side")
	}, false},
	"edited, and then merged with an older branch": {func(r repo) {
		r.git("branch", "side")
		r.squash()
		r.commit("deploy.yml", blocks(1, 7, 1))
		r.git("switch", "-q", "side")
		r.commit("deploy.yml", blocks(5, 1, 1))
		r.git("switch", "-q", "main")
		r.git("merge", "-q", "--no-edit", "side")
	}, true},
	"reverted on the remote alone": {func(r repo) {
		r.revert(r.squash())
		r.git("push", "-q", "origin", "main")
		r.git("reset", "-q", "--hard", "HEAD^")
		r.commit("other.txt", "x")
	}, false},
	"merged back into the branch": {func(r repo) {
		r.squash()
		r.git("switch", "-q", "work")
		r.git("merge", "-q", "--no-edit", "main")
	}, true},
}

func TestWhatTheBaseDoesAfterwardsDecidesWhetherWorkStaysLanded(t *testing.T) {
	for name, h := range histories {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRepo(t)
			r.commit("deploy.yml", blocks(1, 1, 1))
			start := r.launched()
			r.commit("new.txt", "one\ntwo\n")
			r.commit("new.txt", "one\ntwo\nthree\n")
			r.commit("deploy.yml", blocks(1, 3, 1))
			r.git("switch", "-q", "main")
			h.play(r)
			same(t, "landed", r.compare(start).InBase != "", h.landed)
		})
	}
}

func TestNoMergeDriverIsRunOrBelieved(t *testing.T) {
	r := newRepo(t)
	ran := filepath.Join(r.Home, "ran")
	r.git("config", "--global", "merge.keep.driver", "touch "+ran)
	r.commit(".gitattributes", "*.lock merge=keep\n")
	r.commit("deps.lock", "1\n")
	start := r.launched()
	r.commit("deps.lock", "2\n")
	r.git("switch", "-q", "main")
	r.commit("deps.lock", "3\n")
	work := r.compare(start)
	same(t, "landed as, conflicts, ran", fmt.Sprint(work.InBase, work.Conflicts, files.Exists(ran)), "[] false")
}

func TestWatchingFetchesNothingIntoAPartialClone(t *testing.T) {
	r := newRepo(t)
	r.commit("deploy.yml", blocks(1, 1, 1))
	r.git("push", "-q", "origin", "main")
	r.Git(r.Remote, "config", "uploadpack.allowFilter", "true")
	clone := filepath.Join(r.Home, "partial")
	r.git("clone", "-q", "--filter=blob:none", "file://"+r.Remote, clone)
	r.Git(clone, "switch", "-qc", "work")
	tip := r.Commit(clone, "deploy.yml", blocks(1, 3, 1))
	squash := r.commit("deploy.yml", blocks(5, 3, 1))
	r.git("push", "-q", "origin", "main")
	r.Git(clone, "fetch", "-q")

	c, _ := git.Locate(clone)
	refs, err := git.ReadRefs(t.Context(), c, git.Target{})
	r.must(err)
	span := git.Span{Tip: tip, Bases: refs.BaseTips("work"), Partial: refs.Partial}
	objects := r.Git(clone, "count-objects", "-v")
	work, err := c.Compare(git.Offline(t.Context()), span)
	r.must(err)
	fetchedNothing := r.Git(clone, "count-objects", "-v") == objects
	same(t, "offline", fmt.Sprint(work.InBase, work.Incomplete, fetchedNothing), "true true")
	work, err = c.Compare(t.Context(), span)
	r.must(err)
	same(t, "when it may fetch", work.InBase, squash)
}

// The oracle knows nothing of git: it follows the values of the blocks from one state of the base to the next.
func landedByTheOracle(work []int, states [][]int) bool {
	landed := false
	for _, state := range states {
		all, back := true, false
		for i, value := range work {
			if value != 1 {
				all = all && state[i] == value
				back = back || state[i] == 1
			}
		}
		landed = all || landed && !back
	}
	return landed
}

func TestLandedAgreesWithAnOracle(t *testing.T) {
	testbed.SeedRapid(t, 40)
	r := newRepo(t)
	r.git("config", "merge.keep.driver", "true")
	root := r.git("rev-parse", "HEAD")
	// Two files of two blocks each.
	save := func(values []int) string {
		r.Write("a.yml", blocks(values[:2]...))
		r.Write("b.yml", blocks(values[2:]...))
		r.git("add", "-A")
		r.git("commit", "-q", "--allow-empty", "-m", fmt.Sprint(values))
		return r.git("rev-parse", "HEAD")
	}
	rapid.Check(t, func(draw *rapid.T) {
		r.git("checkout", "-q", "--detach", root)
		attributes := rapid.SampledFrom([]string{"", "*.yml merge=keep", "*.yml merge=union", "*.yml binary"})
		r.Write(".gitattributes", attributes.Draw(draw, "attributes"))
		states := [][]int{{1, 1, 1, 1}}
		commits := []string{save(states[0])}
		hasChange := func(values []int) bool { return slices.Contains(values, 3) }
		work := rapid.SliceOfN(rapid.SampledFrom([]int{3, 1}), 4, 4).Filter(hasChange).Draw(draw, "work")
		save(work)
		r.git("commit", "-q", "--amend", "-m", "Work")
		tip := r.git("rev-parse", "HEAD")
		r.git("checkout", "-q", commits[0])
		for range rapid.IntRange(1, 6).Draw(draw, "events") {
			next := slices.Clone(states[len(states)-1])
			switch rapid.SampledFrom([]string{"squash", "edit", "edit", "revert", "reset"}).Draw(draw, "event") {
			case "squash":
				for i, value := range work {
					if value != 1 {
						next[i] = value
					}
				}
			case "edit":
				next[rapid.IntRange(0, 3).Draw(draw, "block")] = rapid.SampledFrom([]int{5, 3, 1}).Draw(draw, "value")
			case "revert":
				next = states[max(len(states)-2, 0)]
			case "reset":
				keep := rapid.IntRange(1, len(states)).Draw(draw, "kept")
				states, commits = states[:keep], commits[:keep]
				r.git("reset", "-q", "--hard", commits[keep-1])
				continue
			}
			states, commits = append(states, next), append(commits, save(next))
		}
		got, err := r.checkout.Compare(t.Context(), git.Span{Tip: tip, Bases: commits[len(commits)-1:]})
		if want := landedByTheOracle(work, states); err != nil || (got.InBase != "") != want {
			draw.Fatalf("work %v, base %v: got %+v, %v; want landed: %v", work, states, got, err, want)
		}
	})
}

func TestASquashIsFoundInABaseThatKeepsChangingTheBranchsFiles(t *testing.T) {
	r := newRepo(t)
	r.commit("deploy.yml", blocks(1, 1, 1))
	start := r.launched()
	r.commit("deploy.yml", blocks(3, 1, 1))
	r.git("switch", "-q", "main")
	var stream strings.Builder
	for i := range 250 {
		const form = "commit refs/heads/main\ncommitter A <a@example.com> 1800000000 +0000\ndata 0\n%s" +
			"M 100644 inline deploy.yml\ndata %d\n%s\n"
		from, text := "", blocks(1, 1, i+2)
		if i == 0 {
			from = "from " + start + "\n"
		}
		fmt.Fprintf(&stream, form, from, len(text), text)
	}
	_, err := git.Dir(r.Repo).Run(t.Context(), git.Call{
		Args: []string{"fast-import", "--quiet"}, Stdin: strings.NewReader(stream.String()), Timeout: time.Minute,
	})
	r.must(err)
	r.git("reset", "-q", "--hard")
	same(t, "before the squash", r.compare(start).InBase, "")
	squash := r.squash()
	r.commit("deploy.yml", blocks(4, 1, 1))
	same(t, "landed as", r.compare(start).InBase, squash)
}
