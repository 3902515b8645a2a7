// Package relay makes every change to sessions: it launches, answers, stops, continues, relaunches and rescues them.
//
// Each action reads the channels afresh instead of trusting what a screen showed, confirms its effect from the
// session's own state, and refuses under --read-only.
package relay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/assets"
	"handoff-tui/internal/claude"
	"handoff-tui/internal/config"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/handoff/author"
	"handoff-tui/internal/ledger"
	"handoff-tui/monitor"
)

// ErrReadOnly is any action under --read-only.
var ErrReadOnly = errors.New("nothing is changed under --read-only: run it again without")

// Options are the user's choices for a launch.
type Options struct {
	File                  string
	Name, Cwd             string
	Model, PermissionMode string
	FromDashboard         bool // where the handoff lies and what it declares count, not where the user stands
}

// Launch is a dry run: what starting a successor would do, and what speaks against it.
type Launch struct {
	Handoff  handoff.Handoff
	Record   ledger.Record
	Where    string // why it starts there, in words
	Refusals []handoff.Problem
	Warnings []handoff.Problem

	cfg     config.Config
	redraft func(context.Context) *Launch
	site    site
	call    claude.Launch
	retire  []*monitor.Row // live sessions that it supersedes
}

// Draft checks a handoff and works out its launch. It changes nothing.
func Draft(ctx context.Context, cfg config.Config, o Options) *Launch {
	return draft(ctx, cfg, o, ledger.NewKey())
}

func draft(ctx context.Context, cfg config.Config, o Options, key string) *Launch {
	h := handoff.Read(cfg.Absolute(o.File))
	l := newLaunch(cfg, h, key, o)
	l.redraft = func(ctx context.Context) *Launch { return draft(ctx, cfg, o, key) }
	if h.Digest == "" {
		return l
	}
	if h.Format == handoff.PlanFormat {
		l.refuse(0, "this is a plan", "run it with `handoff-tui plan`")
		return l
	}
	lies, _ := git.Locate(filepath.Dir(h.Path))
	here, _ := git.Locate(l.origin(o, lies))
	s := lookAround(ctx, cfg, here, lies)
	chains := s.Chains()
	writer := authorOf(cfg, s, chains, h, lies)
	l.place(ctx, o, lies, writer)
	l.Record.Hop = monitor.HopOf(h, writer) + 1
	aim := l.aim()
	if aim.Author = writer; writer != nil {
		l.Record.Parent = writer.ID
	}
	l.Refusals = append(l.Refusals, chains.Refusals(h, aim)...)
	l.succeed(s)
	l.compose(ctx)
	return l
}

func newLaunch(cfg config.Config, h handoff.Handoff, key string, o Options) *Launch {
	return &Launch{
		Handoff: h, Refusals: h.Refusals(), Warnings: h.Warnings(), cfg: cfg,
		Record: ledger.Record{
			Key: key, Name: cmp.Or(ansi.Line(o.Name), nameOf(h)), Handoff: monitor.SourceOf(h),
			Model: cmp.Or(o.Model, h.Model, cfg.Model), PermissionMode: cmp.Or(o.PermissionMode, cfg.PermissionMode),
		},
	}
}

// lookAround reads the branches that a launch may collide with or inherit: those of live sessions in the repository,
// and those in the two worktrees.
func lookAround(ctx context.Context, cfg config.Config, here, lies git.Checkout) *monitor.Snapshot {
	return monitor.Look(ctx, cfg, monitor.Want{Branches: func(r *monitor.Row) bool {
		c := r.Site.Checkout
		return c.Common == here.Common && (r.Live() || r.Site.Gone || c == here) || c == lies
	}})
}

func (l *Launch) refuse(line int, cause, repair string) {
	l.Refusals = append(l.Refusals, handoff.Problem{Line: line, Cause: ansi.Line(cause), Repair: ansi.Line(repair)})
}

// Refusal takes an error of ours, which names its repair after a colon, for a dry run's list.
func Refusal(err error) handoff.Problem {
	cause, repair, _ := strings.Cut(ansi.Line(err.Error()), ": ")
	return handoff.Problem{Cause: cause, Repair: repair}
}

func (l *Launch) warn(cause, repair string) {
	l.Warnings = append(l.Warnings, handoff.Problem{Cause: ansi.Line(cause), Repair: ansi.Line(repair), Warning: true})
}

func (l *Launch) aim() monitor.Aim {
	aim := monitor.Aim{Common: l.site.repo.Common, Branch: cmp.Or(l.site.wanted, l.Record.Branch), HopMax: l.cfg.HopMax}
	if l.site.repo.Top == "" {
		aim.Dir = l.Record.Dir
	} else if !l.site.newWorktree {
		aim.Checkout = l.site.repo
	}
	return aim
}

// succeed takes over the work of the rows that own the folder or the branch.
func (l *Launch) succeed(s *monitor.Snapshot) {
	aim := l.aim()
	aim.Branch = l.Record.Branch
	for _, r := range s.Rows {
		if !r.Occupies(aim) || r.Heir != "" || r.Verdict == monitor.Landed && !r.Live() {
			continue
		}
		if r.Plan != nil || r.Under != "" {
			l.refuse(0, r.Name+" works there, as part of a plan", "use `handoff-tui relaunch "+r.ID+"`, or launch elsewhere with --cwd")
		}
		if l.Record.Supersedes = append(l.Record.Supersedes, r.ID); r.Live() {
			l.retire = append(l.retire, r)
		}
		l.inherit(r)
		if r.Branch != nil && r.Branch.Unlanded() {
			l.Record.Strayed = append(l.Record.Strayed, r.Branch.Strays...)
		}
	}
}

func (l *Launch) inherit(r *monitor.Row) {
	p := &l.Record.Place
	if r.Record != nil {
		p.MadeWorktree, p.MadeBranch = p.MadeWorktree || r.Record.MadeWorktree, p.MadeBranch || r.Record.MadeBranch
	}
	if r.Session != nil && r.Session.WorktreePath != "" {
		p.MadeWorktree, p.MadeBranch = true, true
	}
	p.Inherited = p.Inherited || r.Branch != nil && r.Branch.Made && r.Branch.InBase == ""
}

// copyPath is where the successor finds its handoff. Reading outside its own folder would stop it on a prompt.
func (l *Launch) copyPath() string {
	return filepath.Join(l.Record.Dir, handoff.PrivateDir, l.Record.Key+".md")
}

type promptValues struct {
	Copy, Original, Dir, Branch, Remote, NextAction, Briefing string
	Hop                                                       int
	Scope                                                     []string
	Amended, OnBase, ReadOnly                                 bool
}

func (l *Launch) compose(ctx context.Context) {
	r := l.Record
	if _, err := l.cfg.CLI.Path(); err != nil {
		l.Refusals = append(l.Refusals, Refusal(err))
	}
	values := promptValues{
		Copy: l.copyPath(), Dir: r.Dir, Branch: r.Branch, Remote: l.site.refs.Remote, Hop: r.Hop,
		Scope: r.Handoff.Scope.Paths, Amended: r.Relaunch, OnBase: r.Branch != "" && r.Branch == l.site.refs.Base,
		ReadOnly: r.Agent != nil && r.Agent.Research,
	}
	if r.Relaunch || !l.Handoff.Guessed { // a relaunch's next action is its amendment
		values.NextAction = r.Handoff.NextAction
	}
	if r.Agent == nil && !r.Relaunch {
		values.Original, values.Scope = r.Handoff.Path, r.Handoff.Scope.Lone().Paths
	}
	if l.Handoff.Format == handoff.Memory && !r.Relaunch {
		briefing, err := author.PickupAt(ctx, l.Handoff)
		if err != nil {
			l.warn("the successor gets no briefing: "+err.Error(), "check `handoff-tui pickup`")
		}
		values.Briefing = strings.ToValidUTF8(briefing[:min(len(briefing), claude.MaxPrompt/2)], "")
	}
	prompt, err := assets.Prompt("successor", values)
	if err != nil || len(prompt) > claude.MaxPrompt {
		l.refuse(0, "its scope and next action make a prompt of over 100 KB", "shorten them")
	}
	l.call = claude.Launch{
		Dir: r.Dir, Name: r.Name, Prompt: strings.TrimSpace(ansi.Sanitize(prompt)), Model: r.Model, PermissionMode: r.PermissionMode,
		InPlace: r.Repo != "" && !l.site.newWorktree && !l.site.repo.Linked(), NoEditing: values.ReadOnly,
	}
}

// Command is the command that starts the successor, as one would type it, or "" if it did not come to that.
func (l *Launch) Command() string {
	if l.call.Dir == "" {
		return ""
	}
	words := []string{l.cfg.CLI.Program}
	for _, arg := range l.call.Args() {
		words = append(words, Quote(arg))
	}
	return ansi.Sanitize("cd " + Quote(l.call.Dir) + " && " + strings.Join(words, " "))
}

// Quote makes one shell word of a text, for a command that is shown to the user.
func Quote(word string) string {
	if plain, _ := regexp.MatchString(`^[\w@%+=:,./-]+$`, word); plain {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// Fact is one labelled line of a dry run.
type Fact struct{ Label, Value string }

// Facts describes the launch.
func (l *Launch) Facts() []Fact {
	r := l.Record
	scope := "none declared"
	if r.Handoff.Scope.Checked() {
		scope = strings.Join(r.Handoff.Scope.Paths, ", ")
	} else if r.Handoff.Scope.Declared {
		scope = "unchecked: no path was found in it"
	}
	facts := []Fact{{"handoff", fmt.Sprintf("%s (%s)", r.Handoff.Path, r.Handoff.Format)}}
	if r.Dir != "" {
		facts = append(facts, Fact{"next", r.Handoff.NextAction}, Fact{"name", r.Name}, Fact{"hop", fmt.Sprint(r.Hop)}, Fact{"starts in", r.Dir},
			Fact{"which is", l.Where}, Fact{"branch", r.Branch}, Fact{"scope", scope}, Fact{"model", r.Model}, Fact{"mode", r.PermissionMode},
			Fact{"copies", monitor.Some(l.site.copies)}, Fact{"replaces", strings.Join(r.Supersedes, ", ")})
	}
	for i := range facts {
		facts[i].Value = ansi.Line(facts[i].Value)
	}
	return slices.DeleteFunc(facts, func(f Fact) bool { return f.Value == "" })
}

// RefusedError is a launch that its dry run forbids.
type RefusedError struct{ Refusals []handoff.Problem }

func (e *RefusedError) Error() string {
	lines := make([]string, len(e.Refusals))
	for i, p := range e.Refusals {
		lines[i] = "refused: " + p.String()
	}
	return strings.Join(lines, "\n")
}
