package tui

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/git"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/patch"
	"handoff-tui/monitor"
	"handoff-tui/monitor/branch"
	"handoff-tui/relay/review"
)

const smallPatch = "diff --git a/limits.go b/limits.go\n--- a/limits.go\n+++ b/limits.go\n" +
	"@@ -1 +1 @@\n-const burst = 11\n+const burst = 10\n"

// fakeReviews is the part of fakeClient that stands for a repository and for the stored reviews.
type fakeReviews struct {
	patch   string            // of all the work
	commits []git.Logged      // newest first
	patches map[string]string // by commit
	saveErr error

	lock     sync.Mutex
	seen     patch.Seen
	comments []ledger.Comment
}

func parseDiff(text string) (*patch.Diff, error) {
	files, err := patch.Parse(text)
	return patch.Assemble("base", files), err
}

func (f *fakeReviews) Changes(_ context.Context, r *monitor.Row) (branch.Changes, error) {
	if r.Branch == nil {
		return branch.Changes{Diff: &patch.Diff{}}, nil
	}
	d, err := parseDiff(cmp.Or(f.patch, smallPatch))
	d.Number()
	if f.commits == nil {
		return branch.Changes{Commits: []git.Logged{{ID: "4f2c1ab0", Subject: "Add a limiter"}}, Diff: d}, err
	}
	return branch.Changes{Commits: f.commits, Diff: d}, err
}

func (f *fakeReviews) CommitDiff(_ context.Context, _ *monitor.Row, commit git.Logged) (*patch.Diff, error) {
	return parseDiff(f.patches[commit.ID])
}

func (f *fakeReviews) ChangesSeen(*monitor.Row) patch.Seen {
	f.lock.Lock()
	defer f.lock.Unlock()
	return f.seen
}

func (f *fakeReviews) MarkChangesSeen(_ context.Context, _ *monitor.Row, whole *patch.Diff, shown patch.Shown) error {
	f.lock.Lock()
	defer f.lock.Unlock()
	f.seen = f.seen.With(whole, shown).Masked()
	return nil
}

func (f *fakeReviews) Comments(r *monitor.Row) ([]ledger.Comment, error) {
	f.lock.Lock()
	defer f.lock.Unlock()
	return slices.DeleteFunc(slices.Clone(f.comments), func(c ledger.Comment) bool { return c.Session != r.ID }), nil
}

func (f *fakeReviews) SaveComment(_ *monitor.Row, c ledger.Comment) error {
	f.lock.Lock()
	defer f.lock.Unlock()
	if f.saveErr == nil {
		f.comments = withComment(f.comments, c)
	}
	return f.saveErr
}

func (f *fakeReviews) DeleteComment(_ *monitor.Row, c ledger.Comment) error {
	f.lock.Lock()
	defer f.lock.Unlock()
	f.comments = withoutComment(f.comments, c)
	return nil
}

func (f *fakeClient) SendComments(ctx context.Context, r *monitor.Row, whole *patch.Diff) (review.Receipt, error) {
	comments, _ := f.Comments(r)
	comments = review.Finished(comments)
	if err := f.change(ctx, "SendComments %s %s", r.ID, review.Message(comments, whole)); err != nil {
		return review.Receipt{}, err
	}
	for _, c := range comments {
		_ = f.DeleteComment(r, c)
	}
	return review.Receipt{Comments: comments, Delivery: agent.Delivered}, nil
}

func (f *fakeClient) EditWorktree(r *monitor.Row) error {
	return f.change(context.Background(), "EditWorktree %s", r.ID)
}

func (f *fakeClient) EditLine(_ *monitor.Row, file *patch.File, l *patch.Line) error {
	return f.change(context.Background(), "EditLine %s %d", file.Path, cmp.Or(l, &patch.Line{}).Number())
}
