package tui

import (
	"context"
	"io"
	"os"
	"os/exec"
	"sync/atomic"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/config"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/ledger"
	"handoff-tui/monitor"
	"handoff-tui/relay"
	"handoff-tui/relay/land"
	"handoff-tui/relay/plan"
	"handoff-tui/relay/send"
	"handoff-tui/relay/worktree"
)

// localClient is the client of a real dashboard. It passes each call on to the code that the commands use.
type localClient struct {
	settings *atomic.Pointer[config.Config] // replaced when the user edits them
	monitor  *monitor.Monitor
	terminal *terminal
}

func (c localClient) cfg() config.Config { return *c.settings.Load() }

func (c localClient) Focus(f monitor.Focus) { c.monitor.Focus(f) }

func (c localClient) Refresh() { c.monitor.Refresh() }

func (c localClient) Hops(s *monitor.Snapshot, r *monitor.Row) []monitor.Hop {
	return s.Hops(r, c.cfg().Agents)
}

func (localClient) Screen(ctx context.Context, r *monitor.Row) ([]string, bool, error) {
	screen, err := r.Session.Screen(ctx)
	return screen.Lines, screen.Cut, err
}

func (c localClient) LaunchedHandoff(r *monitor.Row) (string, error) {
	return relay.Original(c.cfg(), r)
}

func (localClient) HandoffText(path string) string { return handoff.Read(path).Text }

func (localClient) Asked(r *monitor.Row) agent.Request { return r.Session.Backend.Request(r.Session) }

func (localClient) Usage(r *monitor.Row, meters map[string]agent.Meter) (agent.Usage, bool) {
	if r == nil || r.Session == nil {
		return agent.Usage{}, false
	}
	path := r.Session.Backend.Transcript(r.Session)
	if path == "" {
		return agent.Usage{}, false
	}
	if meters[path] == nil {
		meters[path] = r.Session.Backend.NewMeter(path)
	}
	return meters[path](), true
}

func (c localClient) Seen() map[string]ledger.Sighting { return ledger.Ledger(c.cfg().StateDir).Seen() }

// MarkSeen drops its error, since all that is lost is a mark that comes back at the next start.
func (c localClient) MarkSeen(ctx context.Context, id string, s ledger.Sighting) {
	_ = relay.MarkSeen(ctx, c.cfg(), id, s)
}

func (c localClient) Attach(ctx context.Context, id string) error {
	return relay.Attach(ctx, c.cfg(), id, os.Stdin, c.terminal)
}

func (c localClient) Edit(path string) error {
	return runEditor(relay.Editor(c.cfg(), path))
}

func (c localClient) Request(ctx context.Context, id string) (agent.Request, error) {
	r, request, err := relay.Ask(ctx, c.cfg(), id)
	if err != nil {
		return request, err
	}
	return relay.WithGrants(ctx, r, request), nil
}

func (c localClient) Reply(ctx context.Context, id string, answer agent.Answer) (agent.Delivery, error) {
	return relay.Deliver(ctx, c.cfg(), id, answer)
}

func (c localClient) Stop(ctx context.Context, id string) error {
	_, err := relay.StopNamed(ctx, c.cfg(), id, false)
	return err
}

func (c localClient) Continue(ctx context.Context, id string) error {
	return relay.Continue(ctx, c.cfg(), id)
}

func (c localClient) ContinueAll(ctx context.Context) ([]string, error) {
	return relay.ContinueAll(ctx, c.cfg())
}

func (c localClient) PrepareLaunch(ctx context.Context, options relay.LaunchOptions) *launchDryRun {
	launch := relay.PrepareLaunch(ctx, c.cfg(), options)
	return &launchDryRun{Launch: launch, setup: readApproval(launch.Setup()), command: launch.Command()}
}

func (localClient) Launch(ctx context.Context, dryRun *launchDryRun, output io.Writer) (relay.Started, error) {
	return dryRun.Run(ctx, output)
}

func (c localClient) PrepareRelaunch(ctx context.Context, id string) (amendment, error) {
	relaunch, err := relay.PrepareRelaunch(ctx, c.cfg(), id)
	if err != nil {
		return amendment{}, err
	}
	path, err := relaunch.File()
	return amendment{relaunch, path}, err
}

func (localClient) Relaunch(ctx context.Context, edited amendment) (relay.Started, error) {
	return edited.RunEdited(ctx, edited.path)
}

func (c localClient) PreparePlan(ctx context.Context, options plan.Options) *planDryRun {
	approval := plan.Prepare(ctx, c.cfg(), options)
	return &planDryRun{Approval: approval, setup: readApproval(approval.Setup())}
}

func (localClient) StartPlan(ctx context.Context, dryRun *planDryRun, output io.Writer) (string, error) {
	return dryRun.Run(ctx, output)
}

func (c localClient) DrivePlan(ctx context.Context, id string) error {
	return plan.LeaveToSupervisor(ctx, c.cfg(), id)
}

func readApproval(s worktree.Setup) setup { return setup{Setup: s, unapproved: s.NeedsApproval()} }

func (localClient) ApproveSetup(s setup) error { return s.Approve() }

func (c localClient) PrepareLanding(ctx context.Context, id string, options land.Options) (*land.Landing, error) {
	return land.Prepare(ctx, c.cfg(), id, options)
}

func (localClient) Land(ctx context.Context, dryRun *land.Landing, progress land.Progress) (land.Outcome, error) {
	return dryRun.Run(ctx, progress)
}

func (c localClient) HandBackConflict(ctx context.Context, id string, conflict *land.ConflictError) error {
	return land.HandBack(ctx, c.cfg(), id, conflict)
}

func (c localClient) HandBackGate(ctx context.Context, id string, gate *land.GateError) error {
	return land.HandBackGate(ctx, c.cfg(), id, gate)
}

func (c localClient) PrepareCleanup(ctx context.Context, id string, o land.CleanupOptions) (*land.Cleanup, error) {
	return land.PrepareCleanup(ctx, c.cfg(), id, o)
}

func (localClient) Cleanup(ctx context.Context, dryRun *land.Cleanup) ([]string, error) {
	return dryRun.Run(ctx, land.Progress{})
}

func (c localClient) Removed() []land.Removed { return land.ListRemoved(c.cfg()) }

func (c localClient) Restore(ctx context.Context, id string) ([]string, error) {
	restore, err := land.PrepareRestore(ctx, c.cfg(), id)
	if err != nil {
		return nil, err
	}
	return restore.Run(ctx, land.Progress{})
}

func (c localClient) Dismiss(l monitor.Listing, dismissed bool) error {
	return relay.Dismiss(c.cfg(), l, dismissed)
}

func (c localClient) TmuxPanes(ctx context.Context) []send.Pane {
	panes, _ := relay.Panes(ctx, c.cfg()) // without tmux there are none to offer
	return panes
}

func (c localClient) Send(ctx context.Context, path, to string) (send.Receipt, error) {
	data, err := handoff.ReadFile(path)
	if err != nil {
		return send.Receipt{}, err
	}
	request := send.Request{Text: handoff.Decode(data), To: to, From: "handoff-tui"}
	return relay.Send(ctx, c.cfg(), request, c.terminal.outOfBand())
}

func (c localClient) Copy(ctx context.Context, text string) (string, error) {
	return send.Copy(ctx, c.cfg().Env, c.terminal.outOfBand(), text)
}

func runEditor(editor *exec.Cmd) error {
	editor.Stdin = os.Stdin
	editor.Stdout = os.Stdout // any other writer would reach the editor as a pipe
	editor.Stderr = os.Stderr
	return editor.Run()
}
