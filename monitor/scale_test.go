package monitor

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"handoff-tui/internal/agent/claude"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/testbed"
)

// seedWork makes finished successors whose work has met one fate.
func (w *world) seedWork(n int, fate testbed.Fate) (jobs []*job) {
	for _, r := range w.SeedWork(n, fate) {
		j := w.job(r.Dir)
		j.id, j.Name, j.SessionID = r.ID, r.Name, r.ID+"-0"
		j.Output.Result = "it is done"
		w.date(j.save(claude.Done, claude.TempoIdle).file(), j.UpdatedAt)
		w.date(filepath.Join(w.book.Launches(), r.Key+".json"), j.UpdatedAt)
		jobs = append(jobs, j)
	}
	return jobs
}

func countVerdict(s *Snapshot, verdict Verdict) (n int) {
	for _, r := range s.Rows {
		if r.Verdict == verdict {
			n++
		}
	}
	return n
}

func TestManyBranchesTakeAsFewProcessesAsOne(t *testing.T) {
	const rows, mostCold, mostAfterACommit = 60, 12, 13
	for fate, verdict := range map[testbed.Fate]Verdict{
		testbed.TornDown: Landed, testbed.FastForwarded: Landed, testbed.Merged: Landed, testbed.Squashed: Landed,
		testbed.Unlanded: Ready,
	} {
		t.Run(string(fate), func(t *testing.T) {
			w := newWorld(t)
			w.cfg.RemoteEvery = 0
			w.seedWork(rows, fate)
			git := w.git(`echo "$*" >>"$0.args"`)
			s := w.look()
			cold := len(git.calls())
			if countVerdict(s, verdict) != rows || cold > mostCold {
				t.Fatalf("git ran %d times, and gave %s", cold, describe(s))
			}
			for _, r := range s.Rows[:4] {
				alone, err := r.Workspace.Checkout.Compare(t.Context(), r.Branch.Span)
				if err != nil || !reflect.DeepEqual(alone, r.Branch.Work) {
					t.Errorf("%s alone is %+v (%v), and among others %+v", r.Name, alone, err, r.Branch.Work)
				}
			}
			w.Commit(w.Repo, "later.txt", "later\n")
			w.must(os.Remove(string(git) + ".args"))
			s = w.look()
			args, err := os.ReadFile(string(git) + ".args")
			w.must(err)
			later, comparedAgain := bytes.Count(args, []byte("\n")), bytes.Contains(args, []byte("--boundary"))
			if countVerdict(s, verdict) != rows || later > mostAfterACommit || comparedAgain != (verdict == Ready) {
				t.Errorf("after a commit git ran as\n%s and gave %s", args, describe(s))
			}
		})
	}
}

func TestAProofThatWasKeptFallsWithItsFile(t *testing.T) {
	first := testbed.WorkFile(0)
	for name, revert := range map[string]func(w *world){
		"among other commits": func(w *world) {
			w.Commit(w.Repo, "before.txt", "before\n")
			w.Commit(w.Repo, first, "first\n")
			w.Commit(w.Repo, "after.txt", "after\n")
		},
		"under a new name": func(w *world) {
			w.Git(w.Repo, "mv", first, "moved.txt")
			w.Git(w.Repo, "commit", "-qm", "Move")
			if s := w.look(); countVerdict(s, Landed) != 3 {
				w.t.Errorf("a rename has changed a verdict: %s", describe(s))
			}
			w.Commit(w.Repo, "moved.txt", "first\n")
		},
		"by a merge that keeps the other side": func(w *world) {
			landed := w.Git(w.Repo, "rev-parse", "main")
			w.Git(w.Repo, "reset", "-q", "--hard", "main~3")
			w.Commit(w.Repo, "side.txt", "side\n")
			w.Git(w.Repo, "merge", "-q", "-s", "ours", "-m", "Merge", landed)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := parallelWorld(t)
			jobs := w.seedWork(3, testbed.Squashed)
			w.expect(jobs[0], Landed, "")
			revert(w)
			w.expect(jobs[0], Ready, "reverted on main")
		})
	}
}

func TestOneLostCommitSpoilsNoOtherRow(t *testing.T) {
	w := parallelWorld(t)
	jobs := w.seedWork(4, testbed.TornDown)
	w.must(w.book.Update(t.Context(), jobs[0].id, func(r *ledger.Record) {
		r.Landing.Tip, r.Landing.Commit = strings.Repeat("1", 40), strings.Repeat("2", 40)
	}))
	if s := w.look(); countVerdict(s, Landed) != 3 || s.Row(jobs[0].id).Verdict == Landed {
		t.Error(describe(s))
	}
}
