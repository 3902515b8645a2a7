package tui

import (
	"context"
	"errors"
	"strings"
	"testing"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/config"
	"handoff-tui/internal/forge"
	"handoff-tui/monitor"
	"handoff-tui/monitor/branch"
	"handoff-tui/relay/batch"
	"handoff-tui/relay/land"
)

const pullAddress = "https://github.example/acme/shop/pull/212"

var redCheck = forge.Check{Name: "test", Result: forge.Failed, Job: "1"}

func (f *fakeClient) Feedback(context.Context, *monitor.Row) (branch.Feedback, error) {
	f.record("Feedback")
	comment := func(text string) []forge.Comment { return []forge.Comment{{Author: "reviewer", Text: text}} }
	return branch.Feedback{
		Failures: []branch.Failure{{Check: redCheck, Excerpt: agent.ExcerptOf("--- FAIL: TestBurst")}},
		Discussion: forge.Discussion{Threads: []forge.Thread{
			{Path: "limits.go", Line: 1, Comments: comment("Why ten?")},
			{Path: "limits.go", Line: 1, Outdated: true, Comments: comment("Why twelve?")},
		}, Remarks: []forge.Remark{{Comment: comment("Needs a test.")[0]}}},
	}, nil
}

func (f *fakeClient) Browse(address string) error {
	f.record("Browse %s", address)
	return nil
}

func (f *fakeClient) PrepareFix(_ context.Context, id string) (*land.Fix, error) {
	return &land.Fix{Row: &monitor.Row{ID: id}, Message: f.fixMessage, OfPull: f.fixMessage != ""}, f.readErr
}

func (f *fakeClient) Fix(ctx context.Context, dryRun *land.Fix) error {
	return f.change(ctx, "Fix %s", dryRun.Row.ID)
}

// withPull selects a row whose pull request has a red check and two threads.
func withPull(t *testing.T) *screen {
	state := fleet(t)
	r := state.Row("a1b2c3d4")
	r.Verdict, r.Reason = monitor.Blocked, "check `test` failed"
	r.Branch.Pull = &branch.Pull{PullRequest: forge.PullRequest{
		Number: 212, URL: pullAddress, State: forge.Open, Base: r.Branch.Base, Head: r.Branch.Tip, Unresolved: 2,
		Result: forge.Failed, Checks: []forge.Check{redCheck, {Name: "lint", Result: forge.Passed}},
	}}
	s := open(t, state, 120, 30)
	s.press("j j")
	return s
}

func TestAPullRequestIsInTheTableAndOpensInTheBrowser(t *testing.T) {
	s := withPull(t)
	s.wants("#212 ↑5", "f fix")
	s.press("o")
	s.called("Browse " + pullAddress)
}

func TestTheChangesPaneHasChecksLogsAndThreads(t *testing.T) {
	s := withPull(t)
	s.press("d")
	s.wants(
		"f hands it back",
		"✕ test",
		"│ --- FAIL: TestBurst",
		"✓ lint",
		"limits.go:1 (the line has changed since)",
		"reviewer: Why twelve?",
		"reviewer: Needs a test.",
	)
	_, below, _ := strings.Cut(s.String(), "const burst = 10")
	if rows := strings.Split(below, "\n"); len(rows) < 2 || !strings.Contains(rows[1], "reviewer: Why ten?") {
		t.Errorf("the thread is not at its line:\n%s", s)
	}
	s.press("z j k d")
	s.called("Feedback")
}

func TestACommentOnAThreadIsAtItsLine(t *testing.T) {
	s := withPull(t)
	s.press("d")
	b := s.changesPane()
	var threads []int
	for i, it := range b.items {
		if it.thread != nil && it.thread.Path != "" {
			threads = append(threads, i)
		}
	}
	if len(threads) != 3 {
		t.Fatalf("the listed, the outdated and the placed thread are at %v", threads)
	}
	for _, i := range threads {
		b.move(i - b.cursor)
		s.press("c")
		if d := s.reviews.draft; d == nil || !strings.Contains(d.comment.Quote, "const burst = 10") {
			t.Fatalf("from item %d the draft is %+v", i, d)
		}
		s.press("esc")
	}
}

func TestAFixIsSentOnlyOnceItsEndHasBeenShown(t *testing.T) {
	s := withPull(t)
	s.fake.fixMessage = strings.Repeat("> more\n", 30) + "> the end"
	s.press("f")
	s.wants("Send this to rate-limits?", "!the end")
	s.press("enter")
	s.wants("> the end")
	s.called()
	s.press("enter")
	s.called("Fix a1b2c3d4")
}

func TestTheChoicesOfAPullRequest(t *testing.T) {
	var last *land.Landing
	var options land.Options
	s := withLanding(t, func(l *land.Landing, o land.Options) {
		last, options = l, o
		if o.By == config.ByPullRequest {
			l.Pull = &land.PullRequest{Action: land.OpenPull, Description: land.Description{Title: "Limit", Body: "Why."}}
		}
	})
	s.press("P")
	s.wants("┃ Limit", "┃ Why.", "enter open")
	s.press("e ctrl+u ctrl+k ctrl+k ctrl+k enter")
	s.wants("has no title")
	s.press("esc e s enter d a")
	s.wants("┃ Limits")
	s.press("enter")
	if d := last.Pull.Description; d.String() != "Limits\n\nWhy." || !options.Draft || !*options.Auto {
		t.Errorf("it opens %+v with %+v", d, options)
	}
}

func TestTheNextStepOfARowInReview(t *testing.T) {
	for want, p := range map[string]forge.PullRequest{
		"f hands them back": {Base: "main", Unresolved: 1},
		"mark it as ready":  {Base: "main", Draft: true},
		"change its base":   {Base: "release"},
		"nothing":           {Base: "main"},
	} {
		state := fleet(t)
		r := state.Row("a1b2c3d4")
		p.State, p.Head = forge.Open, r.Branch.Tip
		r.Verdict, r.Branch.Pull = monitor.InReview, &branch.Pull{PullRequest: p}
		if got := nextStep(state, r); !strings.Contains(got, want) {
			t.Errorf("it is %q, want %q", got, want)
		}
	}
}

func TestABatchOfPullRequestsAsksForNoGate(t *testing.T) {
	s := withBatches(t)
	s.fake.batch = func(request batch.Request) *batchDryRun {
		return s.batchOf(batch.Landing, request.(batch.Land).Named, func(item *batch.Item) { item.Ungated = true })
	}
	s.press("m j m L")
	s.wants("enter land 2", "!No gate is committed")
}

func TestAnEditedDescriptionOutlastsAFailedLanding(t *testing.T) {
	s := withLanding(t, func(l *land.Landing, _ land.Options) {
		l.Pull = &land.PullRequest{Action: land.OpenPull, Description: land.Description{Title: "Limit"}}
	})
	s.fake.err = errors.New("the gate failed")
	s.press("e s enter enter")
	s.wants("the gate failed")
	s.press("esc L")
	s.wants("┃ Limits")
}
