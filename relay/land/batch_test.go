package land_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"handoff-tui/internal/standin/github"
	"handoff-tui/monitor"
	"handoff-tui/relay/batch"
	"handoff-tui/relay/land"
)

var allReady = batch.Rows{Verdict: monitor.Ready}

func (w *world) prepareBatch(request batch.Request) *batch.Batch {
	w.t.Helper()
	b, err := request.Prepare(context.Background(), w.cfg)
	w.must(err)
	return b
}

// runBatch gives each row's name and result, one on a line. Ended is called after each row that was tried.
func runBatch(ctx context.Context, b *batch.Batch, ended func()) []string {
	var lines []string
	summary := b.Run(ctx, batch.Progress{
		Begin: func(*batch.Item) land.Progress { return land.Progress{} },
		End:   func(batch.Result) { ended() },
	})
	for _, r := range summary.Results {
		lines = append(lines, r.Item.Name+": "+r.Text(b.Verb))
	}
	return append(lines, summary.String())
}

func TestEachLandingOfABatchIsGatedOnTheLast(t *testing.T) {
	w := newWorld(t)
	a, red, rival, last := w.finished("a"), w.finished("red"), w.finished("rival"), w.finished("last")
	w.Commit(rival.dir, "a.txt", "another\n")
	apart := land.Options{Gates: []string{"! ls a.txt red.txt"}}
	results := runBatch(t.Context(), w.prepareBatch(batch.Land{Rows: allReady, Options: apart}), func() {})
	w.says(results, "red: blocked: the gate", "red.txt")
	w.says(results, "rival: blocked: it conflicts with main in a.txt")
	w.says(results, "2 landed, 2 failed")
	w.tornDown(a)
	w.tornDown(last)
	w.equal("the verdicts", fmt.Sprint(w.row(red.id).Verdict, " ", w.row(rival.id).Verdict), "blocked blocked")

	again := w.prepareBatch(batch.Land{Rows: batch.Rows{Named: []string{"rival", "red", red.id}}, Options: green})
	results = runBatch(t.Context(), again, func() {})
	w.says(results, "rival: left out: it conflicts", "fix "+rival.id)
	w.says(results, "1 landed, 1 left out")
}

func TestABatchLandsNothingThatItsConfirmationDidNotShow(t *testing.T) {
	w := newWorld(t)
	w.Commit(w.Repo, ".handoff-tui.toml", `gates = ["true"]`)
	w.Git(w.Repo, "push", "-q")
	moved, gates, late := w.finished("moved"), w.finished("gates"), w.finished("late")
	marker := filepath.Join(w.Home, "ran")
	w.Commit(gates.dir, ".handoff-tui.toml", fmt.Sprintf("gates = [%q]", "touch "+marker))
	b := w.prepareBatch(batch.Land{Rows: allReady})
	w.Commit(moved.dir, "unseen.txt", "unseen\n")
	unlisted := w.finished("unlisted")
	results := runBatch(t.Context(), b, func() {})
	w.says(results, "moved: the branch has moved since the dry run")
	w.says(results, "late: the gates on main have changed")
	w.says(results, "1 landed, 2 failed")
	if exists(marker) || !exists(late.dir) || !exists(unlisted.dir) {
		t.Error("a gate has run, or a row has landed, that was not shown")
	}
}

func TestAnInterruptedBatchTriesNoFurtherRow(t *testing.T) {
	w := newWorld(t)
	first, second := w.finished("first"), w.finished("second")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	w.says(runBatch(ctx, w.prepareBatch(batch.Land{Rows: allReady, Options: green}), interrupt), "1 landed, 1 not tried")
	w.tornDown(first)
	w.equal("the verdict", string(w.row(second.id).Verdict), "ready")
}

func TestAFallbackGateNeverReplacesThatOfTheBase(t *testing.T) {
	w := newWorld(t)
	w.finished("a")
	request := batch.Land{Rows: allReady}
	w.says(w.prepareBatch(request).Items[0].LeftOut.Lines(), "no gate is known")
	request.FallbackGates = map[string]string{w.Repo: "make typed"}
	w.says(w.prepareBatch(request).Items[0].Gates, "make typed")
	w.upstream(".handoff-tui.toml", `gates = ["make committed"]`)
	w.equal("the gates", fmt.Sprint(w.prepareBatch(request).Items[0].Gates), "[make committed]")
}

func TestTheDryRunOfABatchAsksTheRemoteOnceAndWarnsOfWhatItPublishes(t *testing.T) {
	w := newWorld(t)
	names := []string{"a", "b", "c"}
	for _, name := range names {
		w.finished(name)
	}
	w.Commit(w.Repo, "private.txt", "mine\n")
	asked := filepath.Join(w.Home, "asked")
	w.Git(w.Repo, "config", "remote.origin.uploadpack", "echo >>"+asked+"; git-upload-pack")
	before := w.state()
	b := w.prepareBatch(batch.Land{Rows: batch.Rows{Named: names}, Options: green})
	times, _ := os.ReadFile(asked)
	w.equal("the questions", fmt.Sprint(len(times)), "1")
	w.equal("the state", w.state(), before)
	w.equal("the effect", b.Items[2].Effect, "1 commit onto main, pushed to origin")
	w.says(b.Items[2].Warnings, "publishes 1 unpushed commit")
}

func TestABatchCleansUpOnlyWhatLosesNothing(t *testing.T) {
	w := newWorld(t)
	landed, unlanded := w.finished("landed"), w.finished("unlanded")
	w.land(landed.id, green)
	results := runBatch(t.Context(), w.prepareBatch(batch.Cleanup{Rows: batch.Rows{Verdict: monitor.Landed}}), func() {})
	w.equal("the results", strings.Join(results, "; "), "landed: cleaned up; 1 cleaned up")

	w.land(w.finished("later").id, green)
	request := batch.Cleanup{Rows: batch.Rows{Named: []string{"unlanded", "later"}}}
	w.says(runBatch(t.Context(), w.prepareBatch(request), func() {}), "1 cleaned up, 1 left out")
	request.Named, request.Options.Discard = []string{"unlanded"}, true
	w.says(w.prepareBatch(request).Items[0].Warnings, "gives up work", "1 commit")
	w.holds(filepath.Join(unlanded.dir, "unlanded.txt"), "unlanded\n")
}

// BenchmarkBatch lands thirty rows, among few other sessions and among many.
func BenchmarkBatch(b *testing.B) {
	for _, others := range []int{10, 1000} {
		b.Run(fmt.Sprint(others, " others"), func(b *testing.B) {
			w := newWorld(b)
			w.Seed(others, 0, 1)
			var dry time.Duration
			b.ReportAllocs()
			for round := 0; b.Loop(); round++ {
				b.StopTimer()
				var rows batch.Rows
				for i := range 30 {
					rows.Named = append(rows.Named, w.finished(fmt.Sprint("row-", round, "-", i)).id)
				}
				b.StartTimer()
				began := time.Now()
				dryRun := w.prepareBatch(batch.Land{Rows: rows, Options: green})
				dry += time.Since(began)
				w.says(runBatch(b.Context(), dryRun, func() {}), "30 landed")
			}
			b.ReportMetric(float64(dry.Milliseconds())/float64(b.N), "dry-run-ms")
		})
	}
}

func TestABatchSeesASessionThatHasStartedSinceItsConfirmation(t *testing.T) {
	w := newWorld(t)
	w.finished("first")
	visited := w.finished("visited")
	b := w.prepareBatch(batch.Land{Rows: allReady, Options: green})
	results := runBatch(t.Context(), b, sync.OnceFunc(func() { w.session(visited.dir, "text") }))
	w.says(results, "visited: ", "is live in the same folder")
	w.says(results, "1 landed, 1 failed")
}

func TestAClosedPullRequestIsNotOpenedAgainWithAllThatIsReady(t *testing.T) {
	w := onGitHub(t)
	closed, other := w.approved(), w.finished("other")
	w.Pull(1, func(p *github.Pull) { p.State = "CLOSED" })
	runBatch(t.Context(), w.prepareBatch(batch.Land{Rows: allReady, Options: green}), func() {})
	w.tornDown(other)
	w.equal("the mutations", w.Requests("Open"), "")
	w.says(w.prepare(closed.id, green).Pull.Warnings, "#1 was closed without a merge, so this opens another")
}
