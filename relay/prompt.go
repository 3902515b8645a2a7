package relay

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/assets"
	"handoff-tui/internal/agent"
	"handoff-tui/internal/files"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/handoff/author"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/secret"
	"handoff-tui/internal/text"
	"handoff-tui/relay/worktree"
)

type promptValues struct {
	Copy, Original, Dir, Branch, Remote, NextAction, Briefing string
	Carried, Left, SetupIgnored, SetupChanged                 string
	Hop                                                       int
	Scope                                                     []string
	Typed, Amended, OnBase, ReadOnly, Sandboxed, Quoted       bool
}

// compose ends a draft: it works out the call that starts the successor.
func (l *Launch) compose(ctx context.Context) {
	if l.Handoff.Format == handoff.Memory && !l.Record.Relaunch {
		briefing, err := author.PickupAt(ctx, l.Handoff)
		if err != nil {
			l.Warnings.Add("the successor gets no briefing: "+err.Error(), "check `handoff-tui pickup`")
		}
		briefing = secret.Mask(briefing)
		l.briefing = strings.ToValidUTF8(briefing[:min(len(briefing), agent.MaxPrompt/2)], "")
	}
	if err := l.writeCall(worktree.Leftovers{}); err != nil {
		l.Refusals.Append(refusal.Of(err, "report this as a bug"))
	}
	l.Refusals.Append(AgentRefusals(l.cfg, l.backend(), l.chosenSettings(), l.call)...)
	if warning := l.backend().Warning(l.call); warning != nil {
		l.Warnings.Append(warning)
	}
}

// writeCall is called again at the launch, once the worktree's name and contents are certain.
func (l *Launch) writeCall(setup worktree.Leftovers) error {
	r := l.Record
	values := promptValues{
		Copy: l.copyPath(), Dir: r.Dir, Branch: r.Branch, Remote: l.refs.PushRemote, Hop: r.Hop, Briefing: l.briefing,
		Scope:        r.Handoff.Scope.Paths,
		Sandboxed:    l.sandboxed,
		Amended:      r.Relaunch,
		OnBase:       r.Branch != "" && r.Branch == l.refs.Base,
		ReadOnly:     r.Member != nil && r.Member.Research,
		Carried:      text.Several(l.Files.Carried()),
		Left:         text.Several(l.Files.Left()),
		SetupIgnored: text.Several(setup.Ignored),
		SetupChanged: text.Several(slices.Sorted(maps.Keys(setup.Changed))),
	}
	if r.Relaunch || !l.Handoff.Guessed { // a relaunch's next action is its amendment
		values.NextAction = r.Handoff.NextAction
	}
	if r.Member == nil && !r.Relaunch {
		values.Original, values.Scope = r.Handoff.Path, r.Handoff.Scope.Lone().Paths
	}
	if l.Handoff.Format == handoff.Typed && !r.Relaunch {
		values.Typed, values.NextAction = true, ""
		if len(l.Handoff.Text) <= agent.MaxPrompt/2 {
			values.Briefing = "Your task:\n\n" + secret.Mask(l.Handoff.Text)
		}
	}
	namesNoWork := !values.Typed && values.NextAction == ""
	if l.sandboxed && namesNoWork && len(l.briefing)+len(l.Handoff.Text) <= agent.MaxPrompt/2 {
		values.Quoted = true
		values.Briefing = strings.TrimSpace(l.briefing + "\n\nYour handoff:\n\n" + secret.Mask(l.Handoff.Text))
	}
	prompt, err := assets.Prompt("successor", values)
	l.call = agent.Launch{
		Dir: r.Dir, Branch: r.Branch, Name: r.Name, Model: r.Model, PermissionMode: r.PermissionMode,
		Prompt:      strings.TrimSpace(ansi.Sanitize(prompt)),
		InPlace:     r.Repo != "" && l.worktree == nil && !l.repo.Linked(),
		NoEditing:   values.ReadOnly,
		Options:     l.options,
		Marker:      r.Marker(),
		Repo:        l.repo,
		NewWorktree: l.worktree != nil,
		Retry:       l.worktree != nil && l.worktree.interrupted != nil,
	}
	if len(prompt) > agent.MaxPrompt {
		cause := fmt.Sprintf("its scope and next action make a prompt of over %d KB", agent.MaxPrompt/1000)
		return refusal.New(cause, "shorten them")
	}
	return err
}

// copyPath is where the successor finds its handoff. Reading outside its own folder would stop it on a prompt, so a
// .claude that is a link is not used.
func (l *Launch) copyPath() string {
	folder := handoff.PrivateDir
	if _, err := os.Readlink(filepath.Join(l.Record.Dir, ".claude")); err == nil {
		folder = ".handoff-tui"
	}
	return filepath.Join(l.Record.Dir, folder, l.Record.Key+".md")
}

// writeCopy stores the successor's copy of its handoff, in a folder that ignores itself whatever the branch's rules.
func (l *Launch) writeCopy() error {
	folder := filepath.Dir(l.copyPath())
	if strings.HasSuffix(folder, handoff.PrivateDir) {
		if _, err := author.PrivateFolder(l.Record.Dir); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	if rules := filepath.Join(folder, ".gitignore"); files.Digest(rules) == "" {
		if err := os.WriteFile(rules, []byte("*\n"), 0o600); err != nil {
			_ = os.Remove(rules)
			return err
		}
	}
	return os.WriteFile(l.copyPath(), []byte(secret.Mask(l.Handoff.Text)), 0o600)
}
