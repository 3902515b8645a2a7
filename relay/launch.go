package relay

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"path/filepath"
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/agent"
	"handoff-tui/internal/config"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/secret"
	"handoff-tui/monitor"
	"handoff-tui/relay/carry"
	"handoff-tui/relay/chain"
	"handoff-tui/relay/worktree"
)

// ErrReadOnly is any action under --read-only.
var ErrReadOnly = refusal.New("nothing is changed under --read-only", "run it again without")

// LaunchOptions are the user's choices for a launch.
type LaunchOptions struct {
	File                  string
	Task                  *string // a typed task, in place of File
	Repo                  string  // a folder of the task's repository, if not cfg.Dir
	Name, Cwd             string
	Agent                 string // see AgentFor
	Model, PermissionMode string
	Carry                 []string // see carry.Request
	FromDashboard         bool     // start from the handoff's checkout or declared worktree, not from cfg.Dir
}

// Launch is a dry run: what starting a successor would do, and what speaks against it.
type Launch struct {
	Handoff handoff.Handoff
	Record  ledger.Record
	Where   string      // why it starts there, in words
	Files   carry.Files // the uncommitted files, if it gets a new worktree
	refusal.Findings

	cfg        config.Config
	redraft    func(context.Context) *Launch
	repo       git.Checkout // where it starts, or from where its worktree is cut
	refs       git.Refs
	wanted     string       // the handoff's branch
	worktree   *NewWorktree // nil if it starts in a folder that exists
	briefing   string
	agentShown string         // see agentTitle
	usualModel string         // see chosenSettings
	sandboxed  bool           // see agent.Info
	options    []string       // see agent.Settings
	writer     *agent.Session // whose uncommitted work goes along, if that is known
	call       agent.Launch
	retire     []*monitor.Row // live sessions that it supersedes
}

// PrepareLaunch checks a handoff and works out its launch. It changes nothing.
func PrepareLaunch(ctx context.Context, cfg config.Config, o LaunchOptions) *Launch {
	if o.Task != nil {
		return draftTask(ctx, cfg, o, ledger.NewKey())
	}
	return draft(ctx, cfg, o, ledger.NewKey(), readNeighbours)
}

// PrepareToRun is PrepareLaunch for a caller that runs the launch at once. Its Run does not check a second time, which
// may mean asking the remote again, unless it had to wait or another launch has been recorded meanwhile.
func PrepareToRun(ctx context.Context, cfg config.Config, o LaunchOptions) *Launch {
	const atOnce = 20 * time.Millisecond
	records := ledger.Ledger(cfg.StateDir).Launches()
	before := filestamp.Of(records)
	settled := filestamp.Settled(before.Time(), time.Now())
	l := PrepareLaunch(ctx, cfg, o)
	drafted, redraft := time.Now(), l.redraft
	l.redraft = func(ctx context.Context) *Launch {
		if settled && time.Since(drafted) < atOnce && filestamp.Of(records) == before {
			return l
		}
		return redraft(ctx)
	}
	return l
}

func draft(ctx context.Context, cfg config.Config, o LaunchOptions, key string, read neighbourReader) *Launch {
	h := handoff.Read(cfg.Absolute(o.File))
	l := newLaunch(cfg, h, key, o)
	defer l.logDryRun()
	l.redraft = func(ctx context.Context) *Launch { return draft(ctx, cfg, o, key, readNeighbours) }
	if h.Digest == "" {
		return l
	}
	if h.Format == handoff.PlanFormat {
		l.Refusals.Add("this is a plan", "run it with `handoff-tui plan`")
		return l
	}
	handoffCheckout := checkoutOf(h.Path)
	here, _ := git.Locate(l.origin(o, handoffCheckout))
	wanted := aroundHandoff(h, handoffCheckout)
	s := read(ctx, cfg, wanted, here, handoffCheckout)
	writer := authorOf(s, chain.Of(s), h, handoffCheckout)
	l.place(ctx, o, handoffCheckout, writer)
	if wanted = l.withPlace(wanted); !s.Covers(wanted) {
		s = read(ctx, cfg, wanted, here, handoffCheckout)
	}
	l.chooseFiles(ctx, o.Carry)
	l.Record.Hop = chain.HopOf(h, writer) + 1
	if writer != nil {
		l.Record.Parent = writer.ID
	}
	l.Refusals.Append(chain.Of(s).Refusals(h, l.proposal(writer))...)
	l.supersede(s)
	l.compose(ctx)
	return l
}

func newLaunch(cfg config.Config, h handoff.Handoff, key string, o LaunchOptions) *Launch {
	h.Title, h.NextAction = secret.Mask(h.Title), secret.Mask(h.NextAction)
	l := &Launch{
		Handoff: h,
		cfg:     cfg,
		Record: ledger.Record{
			Key:     key,
			Name:    cmp.Or(secret.Mask(ansi.Line(o.Name)), nameOf(h)),
			Handoff: ledger.SourceOf(h),
		},
	}
	l.useAgent(AgentFor(cfg, o.Agent))
	l.Record.Model = cmp.Or(o.Model, l.Record.Model)
	l.Record.PermissionMode = cmp.Or(o.PermissionMode, l.Record.PermissionMode)
	l.Merge(h.Findings)
	return l
}

// chooseFiles decides which of the uncommitted files go into the new worktree.
func (l *Launch) chooseFiles(ctx context.Context, choices []string) {
	if l.worktree == nil || !worktree.HasFiles(l.repo) {
		if len(choices) > 0 {
			l.Warnings.Add("--carry has no effect, since no checkout's files are copied to a new worktree", "leave it out")
		}
		return
	}
	head := l.refs.HeadAt(ctx, l.repo.Top)
	var err error
	l.Files, err = carry.Choose(ctx, carry.Request{
		Config: l.cfg, Handoff: l.Handoff, From: l.repo, AtHead: head == l.Record.Start,
		Extras: l.worktree.Extras, Choices: choices, Writer: l.writer,
	})
	if err != nil {
		l.Refusals.Append(refusal.Of(err, "choose the files with --carry"))
	}
	l.worktree.carry = l.Files.Carried()
}

// Carrying is the value of LaunchOptions.Carry that takes exactly these of the Files.
func (l *Launch) Carrying(paths []string) []string {
	choices := []string{carry.None}
	for _, path := range paths {
		choices = append(choices, filepath.Join(l.repo.Top, path))
	}
	return choices
}

// Setup is what would run in the new worktree. It has no commands if there is none.
func (l *Launch) Setup() worktree.Setup { return l.worktree.Setup() }

func (l *Launch) backend() agent.Backend { return l.cfg.Agents.Named(l.Record.Backend) }

// proposal is the launch as the policy of chains sees it.
func (l *Launch) proposal(writer *monitor.Row) chain.Proposal {
	place := chain.Place{Common: l.repo.Common, Branch: cmp.Or(l.wanted, l.Record.Branch)}
	if l.repo.Top == "" {
		place.Dir = l.Record.Dir
	} else if l.worktree == nil {
		place.Checkout = l.repo
	}
	return chain.Proposal{Place: place, Author: writer, HopMax: l.cfg.HopMax, Relaunch: l.Record.Relaunch}
}

// supersede takes over the work of the rows that own the folder or the branch.
func (l *Launch) supersede(s *monitor.Snapshot) {
	place := l.proposal(nil).Place
	place.Branch = l.Record.Branch
	for _, r := range s.Rows {
		finished := r.Verdict == monitor.Landed && !r.Live()
		if !place.Holds(r) || r.SupersededBy != "" || finished {
			continue
		}
		if r.Plan != nil || r.PlanID != "" {
			l.Refusals.Add(r.Name+" works there, as part of a plan",
				"use `handoff-tui relaunch "+r.ID+"`, or launch elsewhere with --cwd")
		}
		l.Record.Supersedes = append(l.Record.Supersedes, r.ID)
		if r.Live() {
			l.retire = append(l.retire, r)
		}
		l.inherit(r)
		if r.Branch != nil && r.Branch.Unlanded() {
			l.Record.OutOfScope = append(l.Record.OutOfScope, r.Branch.OutOfScope...)
		}
	}
}

func (l *Launch) inherit(r *monitor.Row) {
	p := &l.Record.Location
	if r.Record != nil {
		p.MadeWorktree = p.MadeWorktree || r.Record.MadeWorktree
		p.MadeBranch = p.MadeBranch || r.Record.MadeBranch
		p.Carried = merged(p.Carried, r.Record.Carried)
		p.BySetup = merged(p.BySetup, r.Record.BySetup)
	}
	if r.Session != nil && r.Session.Worktree != "" {
		p.MadeWorktree, p.MadeBranch = true, true
	}
	if r.Branch != nil && r.Branch.Made && r.Branch.InBase == "" {
		p.Inherited = true
	}
}

// merged gives a new map, since a snapshot's records are shared. Of two entries for a path, the later wins.
func merged(digests ...map[string]string) map[string]string {
	all := map[string]string{}
	for _, some := range digests {
		maps.Copy(all, some)
	}
	return all
}

func (l *Launch) logDryRun() {
	r := &l.Record
	slog.Debug("launch checked", "key", r.Key, "file", l.Handoff.Path, "format", l.Handoff.Format, "hop", r.Hop,
		"dir", r.Dir, "branch", r.Branch, "why", l.Where, "supersedes", r.Supersedes, "findings", l.Findings)
}
