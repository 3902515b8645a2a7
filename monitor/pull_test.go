package monitor

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"handoff-tui/internal/forge"
	"handoff-tui/internal/standin/github"
	"handoff-tui/monitor/branch"
)

var passing = []github.Check{{Name: "test", Conclusion: "SUCCESS"}}

// onGitHub is a world whose base wants checks and a review, and in which every command asks afresh.
func onGitHub(t *testing.T) *world {
	w := parallelWorld(t)
	w.AddGitHub()
	w.GitHub(func(s *github.State) { s.NeedsChecks, s.NeedsReview = true, true })
	w.cfg.Env, w.want.Pulls = w.Env, branch.AskNow
	return w
}

// approved is a finished session whose pull request, #1, can merge.
func (w *world) approved(name string) *job {
	j := w.pushed(name)
	w.AddPull(github.Pull{Branch: name, Checks: passing, Review: "APPROVED"})
	return j
}

func TestTheVerdictOfAPullRequest(t *testing.T) {
	w := onGitHub(t)
	j := w.approved("fix")
	red, running := github.Check{Name: "lint", Conclusion: "FAILURE"}, github.Check{Name: "build"}
	comment := []github.Thread{{Path: "main.go", Text: "Why?"}, {Path: "main.go", Resolved: true}}
	for _, c := range []struct {
		pull    github.Pull
		verdict Verdict
		reason  string
	}{
		{github.Pull{}, InReview, "no checks yet; waits for a review"},
		{github.Pull{Review: "APPROVED", MergeState: "CLEAN"}, InReview, "no checks yet"},
		{github.Pull{Checks: append(passing, running)}, InReview, "waits for 1 of 2 checks"},
		{github.Pull{Checks: []github.Check{running}, Review: "APPROVED", MergeState: "UNSTABLE"}, InReview, "its checks"},
		{github.Pull{Checks: passing, Threads: comment}, InReview, "checks pass; waits for a review · 1 unresolved thread"},
		{github.Pull{Checks: passing, MergeState: "CLEAN"}, InReview, "waits for a review"},
		{github.Pull{Checks: passing, Review: "APPROVED", MergeState: "BLOCKED"}, InReview, "a required check"},
		{github.Pull{Checks: passing, Review: "APPROVED", MergeState: "UNKNOWN"}, InReview, "working out"},
		{github.Pull{Checks: passing, Review: "APPROVED", Draft: true}, InReview, "a draft"},
		{github.Pull{Checks: passing, Review: "APPROVED", Queued: true}, InReview, "in the merge queue"},
		{github.Pull{Checks: []github.Check{red, running}}, Blocked, "check `lint` failed"},
		{github.Pull{Checks: []github.Check{red}, Review: "APPROVED", MergeState: "UNSTABLE"}, Blocked, "`lint` failed"},
		{github.Pull{Checks: passing, Review: "CHANGES_REQUESTED"}, Blocked, "changes requested"},
		{github.Pull{Checks: passing, MergeState: "DIRTY"}, Blocked, "conflicts with main"},
		{github.Pull{Checks: passing, MergeState: "BEHIND"}, Blocked, "up to date with main"},
		{github.Pull{Checks: passing, Review: "APPROVED", MergeState: "BLOCKED", Threads: comment}, Blocked, "resolved"},
		{github.Pull{Checks: passing, Review: "APPROVED"}, Ready, "#1 can merge"},
	} {
		w.Pull(1, func(p *github.Pull) {
			p.Checks, p.Review, p.Threads = c.pull.Checks, c.pull.Review, c.pull.Threads
			p.MergeState, p.Draft, p.Queued = c.pull.MergeState, c.pull.Draft, c.pull.Queued
		})
		w.expect(j, c.verdict, c.reason)
	}
	w.Pull(1, func(p *github.Pull) { p.State = "CLOSED" })
	w.expect(j, Ready, "#1 was closed without a merge")
}

func TestARepositoryWithoutChecksCanMergeOnceTheyHaveHadTimeToStart(t *testing.T) {
	w := onGitHub(t)
	j := w.pushed("fix")
	w.GitHub(func(s *github.State) { s.NeedsChecks, s.NeedsReview = false, false })
	w.AddPull(github.Pull{Branch: "fix"})
	w.expect(j, InReview, "no checks yet")
	b := w.look().Row(j.id).Branch
	if !b.CanMerge(time.Now().Add(time.Minute)) || b.Checks() != forge.NoChecks {
		t.Errorf("a minute later it waits for %q, with checks %s", b.PullWaits(time.Now().Add(time.Minute)), b.Checks())
	}
	w.Pull(1, func(p *github.Pull) { p.Checks = passing })
	w.expect(j, Ready, "#1 can merge")
	w.Commit(j.Cwd, "more.txt", "more\n")
	w.Git(j.Cwd, "push", "-q")
	b = w.look().Row(j.id).Branch
	if b.CanMerge(time.Now().Add(5*time.Minute)) || !b.CanMerge(time.Now().Add(time.Hour)) {
		t.Errorf("it has had checks, and does not wait longer for the next: %+v", b.Pull)
	}
}

func TestChecksAndThreadsBeyondTheFirstPageCount(t *testing.T) {
	w := onGitHub(t)
	j := w.approved("fix")
	w.Pull(1, func(p *github.Pull) {
		p.Checks, p.Threads = make([]github.Check, 250), make([]github.Thread, 250)
		for i := range 250 {
			p.Checks[i] = github.Check{Name: fmt.Sprint("shard ", i), Conclusion: "SUCCESS"}
			p.Threads[i] = github.Thread{Path: "main.go", Text: fmt.Sprint(i), Resolved: i != 0 && i != 249}
		}
		p.Checks[249].Conclusion = "FAILURE"
	})
	w.expect(j, Blocked, "check `shard 249` failed · 2 unresolved threads")
	r := w.look().Row(j.id)
	f, err := branch.ForgeOf(t.Context(), w.cfg, r.Workspace.Checkout)
	w.must(err)
	feedback, err := branch.ReadFeedback(t.Context(), f, r.Branch)
	if err != nil || len(feedback.Failures) != 1 || len(feedback.Threads) != 2 || feedback.Cut {
		t.Errorf("the feedback is %+v, %v", feedback, err)
	}
}

func TestChecksOfAnotherCommitNeverPass(t *testing.T) {
	w := onGitHub(t)
	w.cfg.RemoteEvery = time.Nanosecond // an older answer of the remote would take the branch for pushed after its reset
	j := w.approved("fix")
	outdated := func(reason string) {
		t.Helper()
		w.expect(j, InReview, reason)
		if r := w.look().Row(j.id); r.Branch.Checks() != forge.Outdated || !r.OutOfStep() {
			t.Errorf("its checks are %s", r.Branch.Checks())
		}
	}
	w.Commit(j.Cwd, "more.txt", "more\n")
	outdated("unpushed")
	w.Git(j.Cwd, "push", "-q")
	w.expect(j, InReview, "no checks yet")
	w.Pull(1, func(p *github.Pull) { p.Checks = passing })
	w.Git(j.Cwd, "reset", "-q", "--hard", "HEAD^")
	outdated("behind #1")
}

func TestAMergeElsewhereIsLandedOnlyByTheBasesProof(t *testing.T) {
	w := onGitHub(t)
	whole, later, aside := w.approved("whole"), w.approved("later"), w.approved("aside")
	w.Git(w.Remote, "branch", "release", "main")
	w.Pull(3, func(p *github.Pull) { p.Base = "release" })
	w.expect(aside, InReview, "goes into release, not main")
	w.Commit(later.Cwd, "more.txt", "more\n")
	for number := range 3 {
		w.MergePull(number + 1)
	}
	w.expect(whole, Landed, "in main")
	w.expect(later, Ready, "#2 was merged without its later commits")
	w.expect(aside, Ready, "#3 was merged into release, not main")
	if p := w.look().Row(whole.id).Pull(); p == nil || p.State != forge.Merged {
		t.Errorf("the landed row has %+v", p)
	}
}

func TestOthersPullRequestsOnABranchOfThatNameDoNotCount(t *testing.T) {
	w := onGitHub(t)
	earlier := w.approved("fix")
	w.expect(earlier, Ready, "#1 can merge")
	w.GitHub(func(s *github.State) { w.must(s.Merge(t.Context(), s.Pulls[0], "MERGE")) })
	w.must(os.RemoveAll(filepath.Dir(earlier.file())))
	w.Git(w.Repo, "worktree", "remove", earlier.Cwd)
	w.Git(w.Repo, "branch", "-D", "fix")
	w.Git(w.Repo, "pull", "-q")
	j := w.finished(w.worktree("fix", "new.txt"))
	w.Git(j.Cwd, "push", "-q", "origin", "fix")
	strangers := func() {
		for range 5 {
			w.AddPull(github.Pull{Branch: "fix", From: "stranger", Checks: passing, Review: "APPROVED"})
		}
	}
	for _, add := range []func(){func() {}, strangers} {
		add()
		if p := w.look().Row(j.id).Pull(); p != nil {
			t.Fatalf("it has %+v", p)
		}
	}
	w.AddPull(github.Pull{Branch: "fix", Checks: passing, Review: "APPROVED"})
	w.expect(j, Ready, "#7 can merge")
	strangers()
	w.expect(j, Ready, "#7 can merge")
}

func TestAllProcessesShareOneRequestForAllBranches(t *testing.T) {
	w := onGitHub(t)
	w.want.Pulls, w.cfg.RemoteEvery = branch.AskWhenDue, time.Hour
	w.finished(w.worktree("unpushed", "a.txt"))
	w.look()
	if got := w.Requests("Status"); got != "" {
		t.Fatalf("with nothing pushed there was %s", got)
	}
	var jobs []*job
	for i := range 6 {
		jobs = append(jobs, w.approved(fmt.Sprint("fix-", i)))
	}
	w.expect(jobs[0], Ready, "#1 can merge")
	var readers sync.WaitGroup
	for range 3 {
		readers.Go(func() { w.look() })
	}
	readers.Wait()
	w.watch().await(jobs[5], Ready, "#6 can merge")
	if got := w.Requests("Status"); got != "Status" {
		t.Errorf("the requests were %s", got)
	}
}

func TestADashboardFollowsAPullRequestUntilItHasLanded(t *testing.T) {
	w := onGitHub(t)
	w.want.Pulls, w.cfg.RemoteEvery = branch.AskWhenDue, time.Second
	j := w.approved("fix")
	d := w.watch()
	d.await(j, Ready, "#1 can merge")
	w.Pull(1, func(p *github.Pull) { p.Review = "CHANGES_REQUESTED" })
	d.await(j, Blocked, "changes requested")
	w.MergePull(1)
	d.await(j, Landed, "in main")
}

func TestWithoutGitHubOnlyThePullRequestIsGrey(t *testing.T) {
	w := onGitHub(t)
	j, plain := w.approved("fix"), w.pushed("plain")
	w.expect(j, Ready, "#1 can merge")
	grey := func(repair string) {
		t.Helper()
		s := w.look()
		if h := s.branchHealth(); h.Mark != Stale || !strings.Contains(h.Repair, repair) {
			t.Errorf("health is %v, want the repair %q", h, repair)
		}
		r := s.Row(j.id)
		if r.Verdict != Ready || !strings.Contains(r.Reason, "as last read") || s.branchMark(r) != Stale {
			t.Errorf("the row is %+v", r.Judgement)
		}
		if r := s.Row(plain.id); r.Verdict != Ready || s.branchMark(r) != Good {
			t.Errorf("the row without one is %+v", r.Judgement)
		}
	}
	for fault, repair := range map[github.Fault]string{
		github.LoggedOut: "gh auth login", github.Offline: "check the network", github.RateLimited: "asked again",
	} {
		w.GitHub(func(s *github.State) { s.Fault = fault })
		grey(repair)
	}
	w.must(os.Remove(filepath.Join(w.Bin, "gh")))
	grey("install the GitHub CLI")
}

func TestAnotherForgeStartsNoGH(t *testing.T) {
	w := onGitHub(t)
	w.cfg.Env = w.Env.Without("GH_HOST").With("GH_ENTERPRISE_TOKEN=made-up")
	w.must(os.Remove(filepath.Join(w.Bin, "gh")))
	gh := spy(w.program(filepath.Join(w.Bin, "gh"), `echo $$ >>"$0.calls"`))
	w.expect(w.pushed("fix"), Ready, "pushed")
	if h := w.look().branchHealth(); len(gh.calls()) > 0 || h.Mark != Good {
		t.Errorf("gh ran %d times, and health is %v", len(gh.calls()), h)
	}
}

func TestNothingButHostNamesIsKeptOfTheLoginsOfGH(t *testing.T) {
	const token = "madeUpSecret"
	w := onGitHub(t)
	w.cfg.Env = w.Env.Without("GH_HOST").With("GH_CONFIG_DIR=" + w.Home)
	w.Write(filepath.Join(w.Home, "hosts.yml"), github.Host+":\n    oauth_token: "+token+"\n")
	w.expect(w.approved("fix"), Ready, "#1 can merge")
	w.GitHub(func(s *github.State) { s.Fault = github.LoggedOut })
	kept := fmt.Sprint(w.look().branchHealth())
	w.must(filepath.WalkDir(w.cfg.CacheDir, func(path string, _ os.DirEntry, err error) error {
		data, _ := os.ReadFile(path)
		kept += string(data)
		return err
	}))
	if !strings.Contains(kept, "/pull/1") || strings.Contains(kept, token) {
		t.Errorf("this is kept: %s", kept)
	}
}
