package tui

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"sync"

	"handoff-tui/internal/activity"
	"handoff-tui/internal/agent"
	"handoff-tui/internal/agent/claude"
	"handoff-tui/internal/ledger"
	"handoff-tui/monitor"
	"handoff-tui/relay"
	"handoff-tui/relay/batch"
	"handoff-tui/relay/land"
	"handoff-tui/relay/plan"
	"handoff-tui/relay/send"
)

// fakeClient answers with what a test has put in its fields, and records every dry run and every change.
type fakeClient struct {
	fakeReviews

	fakeChoices
	batch    func(batch.Request) *batchDryRun
	request  agent.Request
	launch   func(relay.LaunchOptions) *launchDryRun
	plan     *planDryRun
	landing  func(land.Options) *land.Landing
	cleanup  func(land.CleanupOptions) *land.Cleanup
	relaunch *relay.Relaunch
	hop      *hopDryRun
	removed  []land.Removed
	activity []activity.Entry
	panes    []send.Pane
	notes    []string
	holdUp   string
	copyNote string

	fixMessage string // of a pull request

	readErr error         // of a dry run or a request
	err     error         // of a change
	hold    chan struct{} // if set, a change lasts until it is closed or the change is interrupted

	mu    sync.Mutex
	calls []string
}

func (f *fakeClient) record(format string, args ...any) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.calls = append(f.calls, fmt.Sprintf(format, args...))
}

func (f *fakeClient) takeCalls() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	calls := f.calls
	f.calls = nil
	return calls
}

func (f *fakeClient) change(ctx context.Context, format string, args ...any) error {
	f.record(format, args...)
	if f.hold != nil {
		select {
		case <-f.hold:
		case <-ctx.Done():
			return cmp.Or(f.err, ctx.Err())
		}
	}
	return f.err
}

func (*fakeClient) Focus(monitor.Focus) {}

func (*fakeClient) Refresh() {}

// logAt is a backend that keeps every transcript in one file.
type logAt struct {
	*claude.Backend
	path string
}

func (b logAt) Transcript(*agent.Session) string { return b.path }

// Hops gives each session the transcript that its row names.
func (*fakeClient) Hops(s *monitor.Snapshot, r *monitor.Row) []monitor.Hop {
	hops := s.Hops(r, agent.Backends{new(claude.Backend)})
	for i, hop := range hops {
		session, backend := *hop.Session, logAt{Backend: new(claude.Backend)}
		if r := s.Row(session.ID); r != nil && r.Log != nil {
			backend.path = r.Log.Path
		}
		session.Backend = backend
		hops[i].Session = &session
	}
	return hops
}

func (*fakeClient) Screen(_ context.Context, r *monitor.Row) ([]string, bool, error) {
	return []string{"the screen of " + r.Name}, false, nil
}

func (*fakeClient) LaunchedHandoff(r *monitor.Row) (string, error) { return r.Session.Prompt, nil }

func (f *fakeClient) Asked(*monitor.Row) agent.Request { return f.request }

func (*fakeClient) Usage(r *monitor.Row, _ map[string]agent.Meter) (agent.Usage, bool) {
	if r == nil {
		return agent.Usage{}, false
	}
	return agent.Usage{Input: 40_000, Cached: 1_200_000, Output: 9_000, Dollars: 1.5}, true
}

func (*fakeClient) Seen() map[string]ledger.Sighting { return map[string]ledger.Sighting{} }

func (*fakeClient) MarkSeen(context.Context, string, ledger.Sighting) {}

func (*fakeClient) HandoffText(string) string { return "" }

func (f *fakeClient) Attach(ctx context.Context, id string) error {
	return f.change(ctx, "Attach %s", id)
}

func (f *fakeClient) Edit(path string) error { return f.change(context.Background(), "Edit %s", path) }

func (f *fakeClient) Request(context.Context, string) (agent.Request, error) {
	return f.request, f.readErr
}

func (f *fakeClient) Reply(ctx context.Context, id string, a agent.Answer) (agent.Delivery, error) {
	return agent.Delivered, f.change(ctx, "Reply %s %q %v token=%s", id, a.Text, a.Choices, a.Token)
}

func (f *fakeClient) Stop(ctx context.Context, id string) error { return f.change(ctx, "Stop %s", id) }

func (f *fakeClient) Continue(ctx context.Context, id string) error {
	return f.change(ctx, "Continue %s", id)
}

func (f *fakeClient) ContinueAll(ctx context.Context) ([]string, error) {
	return []string{"one", "two"}, f.change(ctx, "ContinueAll")
}

func (f *fakeClient) PrepareLaunch(_ context.Context, o relay.LaunchOptions) *launchDryRun {
	f.record("PrepareLaunch name=%s model=%s carry=%v", o.Name, o.Model, o.Carry)
	return f.launch(o)
}

func (f *fakeClient) Launch(ctx context.Context, dryRun *launchDryRun, output io.Writer) (relay.Started, error) {
	fmt.Fprintln(output, "added 212 packages")
	started := relay.Started{ID: "d0c5517e", Notes: f.notes, HoldUp: f.holdUp}
	return started, f.change(ctx, "Launch %s", dryRun.Record.Name)
}

func (f *fakeClient) PrepareRelaunch(context.Context, string) (amendment, error) {
	return amendment{f.relaunch, "/drafts/amended.md"}, f.readErr
}

func (f *fakeClient) Relaunch(ctx context.Context, edited amendment) (relay.Started, error) {
	return relay.Started{ID: "d0c5517e"}, f.change(ctx, "Relaunch %s", edited.path)
}

func (f *fakeClient) PreparePlan(_ context.Context, o plan.Options) *planDryRun {
	f.record("PreparePlan %s", o.File)
	approval := *f.plan.Approval
	approval.Record.Model, approval.Record.PermissionMode = o.Model, o.PermissionMode
	return &planDryRun{Approval: &approval, setup: f.plan.setup}
}

func (f *fakeClient) StartPlan(ctx context.Context, dryRun *planDryRun, _ io.Writer) (string, error) {
	return "91a4c0de", f.change(ctx, "StartPlan %s", dryRun.Plan.Title)
}

func (f *fakeClient) DrivePlan(ctx context.Context, id string) error {
	return f.change(ctx, "DrivePlan %s", id)
}

func (f *fakeClient) ApproveSetup(s setup) error {
	return f.change(context.Background(), "ApproveSetup %v", s.Commands)
}

func (f *fakeClient) PrepareLanding(_ context.Context, id string, o land.Options) (*land.Landing, error) {
	f.record("PrepareLanding %s", id)
	if f.readErr != nil {
		return nil, f.readErr
	}
	return f.landing(o), nil
}

func (f *fakeClient) Land(ctx context.Context, dryRun *land.Landing, p land.Progress) (land.Outcome, error) {
	p.Step("Rebase onto main")
	fmt.Fprintln(p.Output, "\x1b[2Jok  limits 0.2s")
	p.Begin("Fast-forward main")
	return land.Outcome{Commit: "4f2c1ab0ffff", Notes: f.notes}, f.change(ctx, "Land %v", dryRun.Steps)
}

func (f *fakeClient) HandBackConflict(ctx context.Context, id string, c *land.ConflictError) error {
	return f.change(ctx, "HandBackConflict %s %v", id, c.Files)
}

func (f *fakeClient) HandBackGate(ctx context.Context, id string, g *land.GateError) error {
	return f.change(ctx, "HandBackGate %s %s", id, g.Command)
}

func (f *fakeClient) PrepareCleanup(_ context.Context, id string, o land.CleanupOptions) (*land.Cleanup, error) {
	f.record("PrepareCleanup %s discard=%t", id, o.Discard)
	if f.readErr != nil {
		return nil, f.readErr
	}
	return f.cleanup(o), nil
}

func (f *fakeClient) Cleanup(ctx context.Context, dryRun *land.Cleanup) ([]string, error) {
	return f.notes, f.change(ctx, "Cleanup %v", dryRun.Steps)
}

func (f *fakeClient) Removed() []land.Removed { return f.removed }

func (f *fakeClient) Restore(ctx context.Context, id string) ([]string, error) {
	return f.notes, f.change(ctx, "Restore %s", id)
}

func (f *fakeClient) Dismiss(l monitor.Listing, dismissed bool) error {
	return f.change(context.Background(), "Dismiss %s %t", l.Path, dismissed)
}

func (f *fakeClient) TmuxPanes(context.Context) []send.Pane { return f.panes }

func (f *fakeClient) Send(ctx context.Context, path, to string) (send.Receipt, error) {
	return send.Receipt{Target: to, Note: f.copyNote}, f.change(ctx, "Send %s %s", path, to)
}

func (f *fakeClient) Copy(ctx context.Context, text string) (string, error) {
	return f.copyNote, f.change(ctx, "Copy %s", text)
}
