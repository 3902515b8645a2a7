package plan

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/internal/agent"
	"handoff-tui/internal/config"
	"handoff-tui/internal/files"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/secret"
	"handoff-tui/internal/text"
	"handoff-tui/monitor/branch"
	"handoff-tui/relay"
	"handoff-tui/relay/worktree"
)

const defaultModel = "sonnet"

// Options are the user's choices for a run.
type Options struct {
	File                  string // an absolute path
	Agent                 string // see relay.AgentFor
	Model, PermissionMode string
	Dir                   string // a folder of the repository
}

// Approval is a plan's dry run.
type Approval struct {
	Plan    handoff.Plan
	Record  ledger.Record
	Resumes bool       // the plan has been approved before, and goes on
	Agent   agent.Info // that runs its members
	refusal.Findings

	cfg      config.Config
	options  Options
	text     string
	setup    worktree.Setup
	worktree *relay.NewWorktree // nil if the plan resumes
}

// Prepare reads a plan and works out its run. It changes nothing.
func Prepare(ctx context.Context, cfg config.Config, o Options) *Approval {
	h := handoff.Read(o.File)
	h.Title, h.NextAction = secret.Mask(h.Title), secret.Mask(h.NextAction)
	d := &Approval{cfg: cfg, options: o, text: h.Text}
	defer func() { slog.Debug("plan checked", "file", h.Path, "resumes", d.Resumes, "findings", d.Findings) }()
	if h.Digest == "" {
		d.Findings = h.Findings
		return d
	}
	d.Plan, d.Findings = handoff.ParsePlan(h.Text)
	records := (&ledger.Reader{Ledger: ledger.Ledger(cfg.StateDir)}).Read()
	here, inRepo := git.Locate(o.Dir)
	for _, r := range records.Records {
		discarded := r.Cleaned && r.Landing == nil
		elsewhere := inRepo && r.Repo != here.Main()
		switch {
		case r.Plan == nil || !r.Started || discarded || elsewhere:
		case r.Landing == nil && (r.Handoff.Path == h.Path || r.Handoff.Digest == h.Digest):
			d.Record, d.Resumes = *r, true
		case r.Handoff.Digest == h.Digest:
			d.Refusals.Add("this plan has been run and landed, as "+r.ID, "write a new plan for further work")
		}
	}
	d.Record.Handoff = ledger.SourceOf(h)
	if d.Resumes {
		d.checkLaunched(records.Records)
		d.readSetup(ctx)
	} else {
		d.place(ctx, cmp.Or(relay.Slug(h.Title), "plan"))
	}
	d.Record.Handoff.Scope = handoff.Scope{} // each agent is held to its own
	d.chooseAgent()
	return d
}

// chooseAgent settles what the members are launched with. A plan that goes on with another agent keeps none of the
// earlier one's settings.
func (d *Approval) chooseAgent() {
	r, o := &d.Record, d.options
	backend := d.cfg.Agents.Named(r.Backend)
	if chosen := relay.AgentFor(d.cfg, o.Agent); chosen != backend && (o.Agent != "" || !d.Resumes) {
		backend, r.Model, r.PermissionMode = chosen, "", ""
	}
	d.Agent = backend.Info()
	r.Backend, r.Model = d.Agent.Name, cmp.Or(o.Model, r.Model)
	r.PermissionMode = cmp.Or(o.PermissionMode, r.PermissionMode)
	repo, _ := git.Locate(cmp.Or(r.Repo, o.Dir))
	mode := cmp.Or(r.PermissionMode, d.Agent.Defaults.PermissionMode)
	call := agent.Launch{Dir: r.Dir, Repo: repo, NewWorktree: true, PermissionMode: mode}
	chosen := agent.Settings{Model: o.Model, PermissionMode: mode}
	d.Refusals.Append(relay.AgentRefusals(d.cfg, backend, chosen, call)...)
}

// checkLaunched refuses a table that drops or rewrites an agent that has been launched. Dropping would get round the
// limit of eight agents. Rewriting would pass new work off as done, as when a new plan is saved in the old one's file.
func (d *Approval) checkLaunched(records []*ledger.Record) {
	text, err := ledger.Ledger(d.cfg.StateDir).Text(d.Record.Key)
	if err != nil {
		d.Refusals.Add("the plan as approved cannot be read: "+err.Error(),
			"end this run with `handoff-tui cleanup "+d.Record.ID+"`")
	}
	approved, _ := handoff.ParsePlan(secret.Mask(text))
	current, _ := handoff.ParsePlan(secret.Mask(d.text))
	for _, was := range approved.Assignments {
		launched := slices.ContainsFunc(records, func(r *ledger.Record) bool {
			return r.Member != nil && r.Member.Plan == d.Record.Key && r.Member.ID == was.ID && r.Started
		})
		kept := slices.ContainsFunc(current.Assignments, func(a handoff.Assignment) bool {
			return a.ID == was.ID && a.Brief == was.Brief && a.ScopeText == was.ScopeText
		})
		if launched && !kept {
			d.Refusals.Add(was.ID+" has been launched, and its brief or scope is no longer in the table",
				"put it back, and relaunch it or add a follow-on agent; "+
					"or land or clean up the run "+d.Record.ID+" first")
		}
	}
}

func (d *Approval) place(ctx context.Context, name string) {
	checkout, ok := git.Locate(d.options.Dir)
	if !ok {
		d.Refusals.Add(d.options.Dir+" is not in a git repository", "run the plan from the repository that it is for")
		return
	}
	refs, err := branch.ReadRefs(ctx, checkout)
	if err != nil {
		d.Refusals.Add("the repository cannot be read: "+err.Error(), "make `git status` work there")
		return
	}
	head := refs.Tip(refs.Base)
	if worktree.HasFiles(checkout) {
		status, _ := git.Dir(checkout.Top).Status(ctx)
		head = status.Head
		d.warnOfUncommitted(checkout.Top, status.Dirty)
	}
	if head == "" {
		d.Refusals.Add("the repository has no commit to start from", "commit something")
		return
	}
	r := &d.Record
	r.Key, r.Name = ledger.NewKey(), name
	r.Plan = &ledger.Plan{}
	r.Location = ledger.Location{Repo: checkout.Main(), Start: head}
	var found refusal.Findings
	d.worktree, found = relay.DraftWorktree(ctx, d.cfg, checkout, refs, *r)
	d.Merge(found)
	d.worktree.Name(r, "plan/", name, "")
	d.setup = d.worktree.Setup()
}

func (d *Approval) warnOfUncommitted(top string, dirty []string) {
	planFile := files.ResolveDir(d.options.File)
	dirty = slices.DeleteFunc(dirty, func(path string) bool { return !handoff.IsWork(top, path, planFile) })
	if len(dirty) > 0 {
		d.Warnings.Add("the agents start from HEAD, without "+text.Some(dirty), "commit what they need")
	}
}

// readSetup finds the commands for a plan that resumes. If it cannot, the next agent's launch says why.
func (d *Approval) readSetup(ctx context.Context) {
	checkout, _ := git.Locate(d.Record.Repo)
	if refs, err := branch.ReadRefs(ctx, checkout); err == nil {
		d.setup, _ = worktree.ReadSetup(ctx, d.cfg, checkout, refs)
	}
}

// Setup is what would run in the worktree of the plan, and in that of each agent.
func (d *Approval) Setup() worktree.Setup { return d.setup }

// modelOf passes over a model in the table that is another agent's.
func modelOf(agents agent.Backends, info agent.Info, plan *ledger.Record, a handoff.Assignment) string {
	return cmp.Or(plan.Model, agents.ModelFor(info, a.Model), agents.ModelFor(info, defaultModel), info.Defaults.Model)
}

// Lines describes the run: its waves, each agent's scope and brief, and the one command that we would run.
func (d *Approval) Lines() Lines {
	p, r := d.Plan, d.Record
	var lines Lines
	add := func(kind LineKind, indent int, text string) { lines.add(kind, indent, ansi.Line(text)) }
	if r.Branch != "" {
		how := "cut from " + git.Short(r.Start)
		if d.Resumes {
			how = "which exists: the run goes on"
		}
		add(Body, 0, "The work is joined on "+r.Branch+", "+how+".")
	}
	if d.Agent.Sandboxed {
		add(Body, 0, "Its agents run in the sandbox of "+d.Agent.Title+".")
	}
	wave := 0
	byWave := func(a, b handoff.Assignment) int { return cmp.Compare(a.Wave, b.Wave) }
	for _, a := range slices.SortedStableFunc(slices.Values(p.Assignments), byWave) {
		if a.Wave != wave {
			wave = a.Wave
			lines.addBlank()
			add(Heading, 0, fmt.Sprint("Wave ", wave))
		}
		scope := "scope " + strings.Join(a.Scope.Paths, ", ")
		if a.Research {
			scope = "read-only"
		} else if !a.Scope.Checked() {
			scope = "scope unchecked: " + a.ScopeText
		}
		if len(a.DependsOn) > 0 {
			scope += " · after " + strings.Join(a.DependsOn, ", ")
		}
		add(Body, 2, a.ID+" · "+cmp.Or(modelOf(d.cfg.Agents, d.Agent, &r, a), "its default model")+" · "+scope)
		add(Detail, 5, a.Brief)
		if a.Evidence != "" {
			add(Detail, 5, "evidence: "+a.Evidence)
		}
	}
	lines.addBlank()
	switch {
	case p.Owner != "":
		add(Body, 0, "The whole-project check belongs to "+p.Owner+".")
	case p.Check != "":
		lines.add(Body, 0, "Then handoff-tui runs: "+ansi.Reveal(p.Check))
	}
	if p.CodePolish {
		add(Body, 0, "Then one more successor polishes the changed code.")
	}
	if p.ContextPolish {
		add(Body, 0, "Then one more successor polishes the agents' context files.")
	}
	return lines
}

// Run records the plan as it was shown, and returns its id. For a plan that has been approved before it brings the
// table up to date. Progress, which may be nil, gets notes and the output of the setup commands.
func (d *Approval) Run(ctx context.Context, progress io.Writer) (string, error) {
	if d.cfg.ReadOnly {
		return "", relay.ErrReadOnly
	}
	records := ledger.Ledger(d.cfg.StateDir)
	unlock, err := relay.LockLaunch(ctx, d.cfg, d.Record, "")
	if err != nil {
		return "", err
	}
	defer unlock()
	fresh := Prepare(ctx, d.cfg, d.options)
	if fresh.text != d.text {
		fresh.Refusals.Add("the plan has changed since the dry run", "look at it again")
	}
	if len(fresh.Refusals) > 0 {
		return "", fresh.Refusals
	}
	r := fresh.Record
	if fresh.Resumes {
		if err := records.SetText(r.Key, secret.Mask(d.text)); err != nil {
			return "", err
		}
		return r.ID, records.Update(ctx, r.Key, func(stored *ledger.Record) {
			stored.Handoff, stored.Backend = r.Handoff, r.Backend
			stored.Model, stored.PermissionMode = r.Model, r.PermissionMode
		})
	}
	prepared, err := fresh.worktree.Prepare(ctx, &r, d.text, progress)
	if err != nil {
		return "", err
	}
	err = records.Update(ctx, r.Key, func(stored *ledger.Record) {
		stored.ID, stored.Started = r.Key, true
		stored.MakingWorktree = false
		markRunner(d.cfg, stored)
	})
	if err != nil {
		return "", prepared.Undo(ctx, err)
	}
	for _, note := range prepared.Notes {
		fmt.Fprintln(cmp.Or(progress, io.Discard), "note:", note)
	}
	return r.Key, nil
}
