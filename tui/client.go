package tui

import (
	"context"
	"io"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/ledger"
	"handoff-tui/monitor"
	"handoff-tui/relay"
	"handoff-tui/relay/land"
	"handoff-tui/relay/plan"
	"handoff-tui/relay/send"
	"handoff-tui/relay/worktree"
)

// client is all that the dashboard does, and all that it reads beyond the snapshot. Focus, Refresh and the readers of
// choicesClient are called on the UI loop. The others are called from a task or a fetch, or while Bubble Tea has given
// up the terminal.
type client interface {
	reviewClient
	choicesClient
	batchClient
	pullClient
	activityClient
	hopClient

	// The monitor.
	Focus(monitor.Focus)
	Refresh()

	// What the panes show.
	Hops(s *monitor.Snapshot, r *monitor.Row) []monitor.Hop
	Screen(ctx context.Context, r *monitor.Row) (rows []string, cut bool, err error)
	LaunchedHandoff(r *monitor.Row) (string, error)
	HandoffText(path string) string
	Asked(r *monitor.Row) agent.Request
	Usage(r *monitor.Row, meters map[string]agent.Meter) (usage agent.Usage, known bool)

	// The unread marks. Seen is called once, at the start.
	Seen() map[string]ledger.Sighting
	MarkSeen(ctx context.Context, id string, s ledger.Sighting)

	// What takes over the terminal.
	Attach(ctx context.Context, id string) error
	Edit(path string) error

	// Sessions.
	Request(ctx context.Context, id string) (agent.Request, error)
	Reply(ctx context.Context, id string, answer agent.Answer) (agent.Delivery, error)
	Stop(ctx context.Context, id string) error
	Continue(ctx context.Context, id string) error
	ContinueAll(ctx context.Context) (ids []string, err error)

	// Launches and plans.
	PrepareLaunch(ctx context.Context, options relay.LaunchOptions) *launchDryRun
	Launch(ctx context.Context, dryRun *launchDryRun, output io.Writer) (relay.Started, error)
	PrepareRelaunch(ctx context.Context, id string) (amendment, error)
	Relaunch(ctx context.Context, edited amendment) (relay.Started, error)
	PreparePlan(ctx context.Context, options plan.Options) *planDryRun
	StartPlan(ctx context.Context, dryRun *planDryRun, output io.Writer) (id string, err error)
	DrivePlan(ctx context.Context, id string) error
	ApproveSetup(s setup) error

	// Landings and teardowns.
	PrepareLanding(ctx context.Context, id string, options land.Options) (*land.Landing, error)
	Land(ctx context.Context, dryRun *land.Landing, progress land.Progress) (land.Outcome, error)
	HandBackConflict(ctx context.Context, id string, conflict *land.ConflictError) error
	HandBackGate(ctx context.Context, id string, gate *land.GateError) error
	PrepareCleanup(ctx context.Context, id string, options land.CleanupOptions) (*land.Cleanup, error)
	Cleanup(ctx context.Context, dryRun *land.Cleanup) (notes []string, err error)
	Removed() []land.Removed
	Restore(ctx context.Context, id string) (notes []string, err error)

	// Handoff files and the clipboard.
	Dismiss(l monitor.Listing, dismissed bool) error
	TmuxPanes(ctx context.Context) []send.Pane
	Send(ctx context.Context, path, to string) (send.Receipt, error)
	Copy(ctx context.Context, text string) (note string, err error)
}

// setup is a repository's setup commands, with their approval as it stood at the dry run.
type setup struct {
	worktree.Setup
	unapproved bool
}

type launchDryRun struct {
	*relay.Launch
	setup   setup
	command string // that starts the successor, or "" if a refusal came first
}

type planDryRun struct {
	*plan.Approval
	setup setup
}

// amendment is a relaunch, with the file in which the user edits its handoff.
type amendment struct {
	*relay.Relaunch
	path string
}
