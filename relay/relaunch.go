package relay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"handoff-tui/ansi"
	"handoff-tui/assets"
	"handoff-tui/internal/agent"
	"handoff-tui/internal/config"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/secret"
	"handoff-tui/monitor"
	"handoff-tui/monitor/branch"
	"handoff-tui/relay/chain"
	"handoff-tui/relay/worktree"
)

const evidenceLines = 12

// Relaunch is a session's handoff with the evidence of what became of it, for the user to add to.
type Relaunch struct {
	Row  *monitor.Row
	Text string

	// Agent names the agent of the new session, if that is not to be the old one's.
	Agent string

	// If its worktree has to be made again, Approve is asked about a setup that needs it, and Progress gets the output.
	// Either may be nil.
	Approve  func(worktree.Setup) error
	Progress io.Writer

	cfg config.Config
}

type evidence struct {
	Original, ID, Reason string
	Verdict              monitor.Verdict
	Commits, Dirty, Log  []string
	Unread               []string // the user's messages that have not reached its model
}

// PrepareRelaunch drafts the amended handoff. It changes nothing.
func PrepareRelaunch(ctx context.Context, cfg config.Config, query string) (*Relaunch, error) {
	if cfg.ReadOnly {
		return nil, ErrReadOnly
	}
	r, _, err := monitor.ReadRow(ctx, cfg, query)
	if err != nil {
		return nil, err
	}
	if why := r.Can(monitor.Relaunch); why != nil {
		return nil, why
	}
	original, err := Original(cfg, r)
	if err != nil {
		return nil, err
	}
	e := evidence{Original: strings.TrimSpace(original), ID: r.ID, Verdict: r.Verdict, Reason: r.Reason}
	if b := r.Branch; b != nil {
		for _, path := range b.Dirty[:min(len(b.Dirty), 100)] {
			e.Dirty = append(e.Dirty, ansi.Line(path))
		}
		if e.Commits, err = CommitLines(ctx, r); err != nil {
			return nil, err
		}
	}
	if r.Session != nil {
		for _, queued := range readQueued(r.Session) {
			if words := UsersWords(queued.Text); words != "" {
				e.Unread = append(e.Unread, words)
			}
		}
		if t, err := r.Session.Tail(evidenceLines, 8<<20); err == nil {
			t.Keep(evidenceLines)
			for _, entry := range t.Entries {
				e.Log = append(e.Log, entry.Brief())
			}
		}
	}
	text, err := assets.Prompt("amendment", e)
	return &Relaunch{Row: r, Text: secret.Mask(text), cfg: cfg}, err
}

// CommitLines lists a row's commits for its successor to read, newest first.
func CommitLines(ctx context.Context, r *monitor.Row) ([]string, error) {
	commits, err := branch.Commits(ctx, r.Subject(), r.Branch)
	var lines []string
	for _, commit := range commits {
		lines = append(lines, git.Short(commit.ID)+" "+ansi.Line(commit.Subject))
	}
	return lines, err
}

// Original is the handoff as launched, or for a session that others launched, the file or the prompt that it was given.
func Original(cfg config.Config, r *monitor.Row) (string, error) {
	if r.Record != nil && r.Record.Handoff.Digest != "" {
		return ledger.Ledger(cfg.StateDir).Text(r.Record.Key)
	}
	if named := r.Source(); named.Path != "" {
		if h := handoff.Read(named.Path); h.Digest == named.Digest && h.Digest != "" {
			return h.Text, nil
		}
	}
	if r.Session == nil {
		return "", errors.New("nothing is known of what it was asked to do")
	}
	t := agent.Transcript{Path: r.Session.Backend.Transcript(r.Session), Decode: r.Session.Backend.Decode}
	if _, err := t.Advance(1 << 20); err == nil && len(t.Entries) > 0 && t.Entries[0].Kind == agent.Prompt {
		return t.Entries[0].Text, nil
	}
	return ansi.Sanitize(r.Session.Prompt), nil
}

// File is where the draft is edited. What was written there in an attempt that failed is kept.
func (a *Relaunch) File() (string, error) {
	return DraftFile(a.cfg, "relaunch-"+a.Row.ID+".md", a.Text)
}

// RunEdited relaunches from the file that File gave, and removes it once it holds nothing that would be lost.
func (a *Relaunch) RunEdited(ctx context.Context, path string) (Started, error) {
	data, err := handoff.ReadFile(path)
	if err != nil {
		return Started{}, err
	}
	started, err := a.relaunch(ctx, handoff.Decode(data), "")
	if err != nil && !errors.Is(err, ErrUnchanged) {
		if masked := secret.Mask(string(data)); masked != string(data) {
			_ = renameio.WriteFile(path, []byte(masked), 0o600)
		}
		return started, fmt.Errorf("%w\nyour text is kept in %s, and opens again with the next relaunch", err, path)
	}
	_ = os.Remove(path)
	return started, err
}

// RunNoted relaunches with a note as the amendment.
func (a *Relaunch) RunNoted(ctx context.Context, note string) (Started, error) {
	return a.relaunch(ctx, a.Text+note+"\n", ansi.Line(note))
}

// otherAgentNote is the amendment of a relaunch that changes nothing but the agent.
const otherAgentNote = "Go on from where the earlier session stopped."

// ErrUnchanged is a relaunch with nothing added.
var ErrUnchanged = errors.New("the handoff is unchanged, and would lead to the same end: say what to do differently")

func (a *Relaunch) relaunch(ctx context.Context, text, next string) (Started, error) {
	original, _ := Original(a.cfg, a.Row)
	if same := ansi.Line(text); same == ansi.Line(a.Text) || same == ansi.Line(secret.Mask(original)) {
		if a.Agent == "" || a.cfg.Agents.Named(a.Agent) == a.cfg.Agents.Named(a.Row.Agent()) {
			return Started{}, ErrUnchanged
		}
		text, next = a.Text+otherAgentNote+"\n", otherAgentNote
	}
	// The old session is stopped only once the new one is known to be allowed.
	l := a.draft(ctx, text, next, ledger.NewKey())
	if len(l.Refusals) > 0 {
		return Started{}, l.Refusals
	}
	if err := a.approve(l.Setup()); err != nil {
		return Started{}, err
	}
	if err := Stop(ctx, a.cfg, a.Row); err != nil {
		return Started{}, err
	}
	return l.Run(ctx, a.Progress)
}

func (a *Relaunch) approve(setup worktree.Setup) error {
	switch {
	case !setup.NeedsApproval():
		return nil
	case a.Approve != nil:
		return a.Approve(setup)
	}
	return fmt.Errorf("its worktree has to be made again, and the repository's `setup` commands are not approved: "+
		"run `handoff-tui relaunch %s`, which shows them", a.Row.ID)
}

func (a *Relaunch) draft(ctx context.Context, text, next, key string) *Launch {
	source := a.Row.Source()
	h := handoff.Parse(source.Path, []byte(text))
	if source.Format == handoff.Typed {
		h = handoff.FromTask(text)
	} else {
		h.Path = cmp.Or(source.Path, "the prompt of "+a.Row.ID)
	}
	l := newLaunch(a.cfg, h, key, LaunchOptions{Name: a.Row.Name})
	defer l.logDryRun()
	l.redraft = func(ctx context.Context) *Launch { return a.draft(ctx, text, next, key) }
	old, s, err := monitor.ReadRow(ctx, a.cfg, a.Row.ID)
	if err != nil {
		l.Refusals.Append(refusal.Of(err, "look for it in `handoff-tui status`"))
		return l
	}
	if why := old.Can(monitor.Relaunch); why != nil {
		l.Refusals.Append(why)
		return l
	}
	r := &l.Record
	r.Relaunch, r.Hop = true, max(old.Hop(), 1)
	r.Parent, r.Supersedes = old.ID, []string{old.ID}
	r.Handoff.NextAction = cmp.Or(secret.Mask(next), "follow the amendment at the end of the handoff")
	r.Handoff.Title = cmp.Or(secret.Mask(source.Title), r.Handoff.Title)
	if !h.Scope.Declared {
		r.Handoff.Scope = source.Scope
	}
	l.carryOn(s, old, a.Agent)
	l.placeAsBefore(ctx, old)
	l.keepPlace(old)
	if r.Member != nil {
		l.Refusals = withoutDocument(l.Refusals, h)
	}
	if !old.Workspace.Gone {
		l.Refusals.Append(chain.Of(s).Refusals(h, l.proposal(old))...)
	}
	l.compose(ctx)
	return l
}

// withoutDocument drops the refusals of a document that we wrote ourselves, such as a brief that quotes its plan.
func withoutDocument(refusals refusal.List, h handoff.Handoff) refusal.List {
	return slices.DeleteFunc(refusals, func(r *refusal.Refusal) bool {
		return h.Digest != "" && slices.Contains(h.Refusals, r)
	})
}

// placeAsBefore puts the new session where the old one was, making its worktree again if that has gone.
func (l *Launch) placeAsBefore(ctx context.Context, old *monitor.Row) {
	was := old.Workspace
	stranded := ""
	if was.Gone {
		stranded = was.Checkout.Registrations().Stranded(ctx, was.Dir)
	}
	switch {
	case stranded != "":
		l.Refusals.Add(was.Dir+" was deleted with its HEAD detached at "+git.Short(stranded),
			"put that commit on a branch, then run `git worktree prune`")
	case was.Gone && was.Checkout.Top != "":
		l.cut(ctx, was.Checkout, old.BranchName(), was.Dir)
	case !filestamp.Of(was.Dir).Exists():
		l.Refusals.Add(was.Dir+", where it worked, is gone",
			"launch its handoff afresh, with a change, from another folder")
	case was.Own:
		l.stay(ctx, was.Dir, "where its predecessor worked")
	default:
		l.Record.Dir = was.Dir
	}
	l.inherit(old)
}
