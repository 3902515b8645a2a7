// Package plan runs an approved plan as waves of successors, and joins their work on one branch.
//
// It keeps no progress of its own: every step is the one that monitor.Derive gives for the ledger, git and the
// channels as they are, so a run that is killed goes on where it was. The base is never touched.
package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/config"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/ledger"
	"handoff-tui/monitor"
	"handoff-tui/relay"
)

const defaultModel = "sonnet"

// Options are the user's choices for a run.
type Options struct {
	File                  string // an absolute path
	Model, PermissionMode string
	Dir                   string // a folder of the repository
}

// Draft is a plan's dry run.
type Draft struct {
	Plan     handoff.Plan
	Record   ledger.Record
	Resumes  bool // the plan has been approved before, and goes on
	Refusals []handoff.Problem
	Warnings []handoff.Problem

	cfg      config.Config
	options  Options
	text     string
	checkout git.Checkout
}

// Check reads a plan and works out its run. It changes nothing.
func Check(ctx context.Context, cfg config.Config, o Options) *Draft {
	h := handoff.Read(o.File)
	d := &Draft{cfg: cfg, options: o, text: h.Text, Refusals: h.Refusals()}
	if h.Digest == "" {
		return d
	}
	var problems []handoff.Problem
	d.Plan, problems = handoff.ParsePlan(h.Text)
	parsed := handoff.Handoff{Problems: problems}
	d.Refusals, d.Warnings = parsed.Refusals(), parsed.Warnings()
	if _, err := cfg.CLI.Path(); err != nil {
		d.Refusals = append(d.Refusals, relay.Refusal(err))
	}
	book := (&ledger.Reader{Ledger: ledger.Ledger(cfg.StateDir)}).Read()
	here, inRepo := git.Locate(o.Dir)
	for _, r := range book.Records {
		switch {
		case r.Plan == nil || r.Cleaned && r.Landing == nil || inRepo && r.Repo != here.Main():
		case r.Landing == nil && (r.Handoff.Path == h.Path || r.Handoff.Digest == h.Digest):
			d.Record, d.Resumes = *r, true
		case r.Handoff.Digest == h.Digest:
			d.refuse("this plan has been run and landed, as "+r.ID, "write a new plan for further work")
		}
	}
	if d.Resumes {
		d.keepsLaunched(book.Records)
	} else {
		d.place(ctx, cmp.Or(relay.Slug(h.Title), "plan"))
	}
	d.Record.Handoff = monitor.SourceOf(h)
	d.Record.Handoff.Scope = handoff.Scope{} // each agent is held to its own
	d.Record.Model = cmp.Or(o.Model, d.Record.Model)
	d.Record.PermissionMode = cmp.Or(o.PermissionMode, d.Record.PermissionMode)
	return d
}

func (d *Draft) refuse(cause, repair string) {
	d.Refusals = append(d.Refusals, handoff.Problem{Cause: ansi.Line(cause), Repair: ansi.Line(repair)})
}

// keepsLaunched refuses a table that drops or rewrites an agent that has been launched. The one would get round the
// limit of eight, and the other would pass new work off as done, such as a new plan in the old one's file.
func (d *Draft) keepsLaunched(records []*ledger.Record) {
	text, err := ledger.Ledger(d.cfg.StateDir).Text(d.Record.Key)
	if err != nil {
		d.refuse("the plan as approved cannot be read: "+err.Error(), "end this run with `handoff-tui cleanup "+d.Record.ID+"`")
	}
	approved, _ := handoff.ParsePlan(text)
	for _, was := range approved.Agents {
		launched := slices.ContainsFunc(records, func(r *ledger.Record) bool {
			return r.Agent != nil && r.Agent.Plan == d.Record.Key && r.Agent.ID == was.ID && r.Started
		})
		kept := slices.ContainsFunc(d.Plan.Agents, func(a handoff.Agent) bool {
			return a.ID == was.ID && a.Brief == was.Brief && a.ScopeText == was.ScopeText
		})
		if launched && !kept {
			d.refuse(was.ID+" has been launched, and its brief or scope is no longer in the table",
				"put it back, and relaunch it or add a follow-on agent; or land or clean up the run "+d.Record.ID+" first")
		}
	}
}

func (d *Draft) place(ctx context.Context, name string) {
	checkout, ok := git.Locate(d.options.Dir)
	if !ok {
		d.refuse(d.options.Dir+" is not in a git repository", "run the plan from the repository that it is for")
		return
	}
	refs, err := monitor.ReadRefs(ctx, checkout, "")
	if err != nil {
		d.refuse("the repository cannot be read: "+err.Error(), "make `git status` work there")
		return
	}
	status, err := git.Dir(checkout.Top).Status(ctx)
	if err != nil || status.Head == "" {
		d.refuse("the repository has no commit to start from", "commit something")
		return
	}
	if dirty := slices.DeleteFunc(status.Dirty, func(path string) bool { return strings.HasSuffix(d.options.File, "/"+path) }); len(dirty) > 0 {
		d.Warnings = append(d.Warnings, handoff.Problem{
			Cause: "the agents start from HEAD, without " + monitor.Some(dirty), Repair: "commit what they need", Warning: true,
		})
	}
	key := ledger.NewKey()
	d.checkout, d.Record = checkout, ledger.Record{Key: key, ID: key, Name: name, Started: true, Plan: &ledger.Plan{}}
	d.Record.Place = ledger.Place{Repo: checkout.Main(), Start: status.Head, MadeWorktree: true, MadeBranch: true}
	d.Record.Dir, d.Record.Branch = relay.Unused(checkout, refs, "plan/", name)
}

func modelOf(plan *ledger.Record, a handoff.Agent) string {
	return cmp.Or(plan.Model, a.Model, defaultModel)
}

// Lines describes the run: its waves, each agent's scope and brief, and the one command that we would run.
func (d *Draft) Lines() []string {
	p, r := d.Plan, d.Record
	var lines []string
	add := func(indent, text string) { lines = append(lines, indent+ansi.Line(text)) }
	if r.Branch != "" {
		how := "cut from " + git.Short(r.Start)
		if d.Resumes {
			how = "which exists: the run goes on"
		}
		add("", "The work is joined on "+r.Branch+", "+how+".")
	}
	wave := 0
	for _, a := range slices.SortedStableFunc(slices.Values(p.Agents), func(a, b handoff.Agent) int { return cmp.Compare(a.Wave, b.Wave) }) {
		if a.Wave != wave {
			wave = a.Wave
			lines = append(lines, "", fmt.Sprint("Wave ", wave))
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
		add("  ", a.ID+" · "+modelOf(&r, a)+" · "+scope)
		add("     ", a.Brief)
		if a.Evidence != "" {
			add("     ", "evidence: "+a.Evidence)
		}
	}
	lines = append(lines, "")
	switch {
	case p.Owner != "":
		add("", "The whole-project check belongs to "+p.Owner+".")
	case p.Check != "":
		lines = append(lines, "Then handoff-tui runs: "+ansi.Reveal(p.Check))
	}
	if p.CodePolish {
		add("", "Then one more successor polishes the changed code.")
	}
	if p.ContextPolish {
		add("", "Then one more successor polishes the agents' context files.")
	}
	return lines
}

// Approve records the plan as it was shown, and returns its id. For a plan that has been approved before it brings the
// table up to date.
func (d *Draft) Approve(ctx context.Context) (string, error) {
	if d.cfg.ReadOnly {
		return "", relay.ErrReadOnly
	}
	book := ledger.Ledger(d.cfg.StateDir)
	unlock, err := book.Lock(ctx, "launch")
	if err != nil {
		return "", err
	}
	defer unlock()
	fresh := Check(ctx, d.cfg, d.options)
	if fresh.text != d.text {
		fresh.refuse("the plan has changed since the dry run", "look at it again")
	}
	if len(fresh.Refusals) > 0 {
		return "", &relay.RefusedError{Refusals: fresh.Refusals}
	}
	r := fresh.Record
	if fresh.Resumes {
		if err := book.SetText(r.Key, d.text); err != nil {
			return "", err
		}
		return r.ID, book.Update(ctx, r.Key, func(stored *ledger.Record) {
			stored.Handoff, stored.Model, stored.PermissionMode = r.Handoff, r.Model, r.PermissionMode
		})
	}
	settings, _ := config.LoadRepo(r.Repo)
	copies, err := relay.Extras(fresh.checkout.Top, settings)
	if err != nil {
		return "", err
	}
	w := relay.Worktree{From: fresh.checkout, Dir: r.Dir, Branch: r.Branch, Start: r.Start, Copies: copies}
	if err := w.Add(ctx); err != nil {
		return "", err
	}
	r.At = time.Now()
	attend(&r)
	if err := book.Add(r, d.text); err != nil {
		_ = w.Discard(ctx)
		return "", err
	}
	return r.ID, nil
}
