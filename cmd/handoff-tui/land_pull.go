package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"handoff-tui/internal/config"
	"handoff-tui/internal/handoff"
	"handoff-tui/relay"
	"handoff-tui/relay/land"
)

// pullFlags are the flags of land that are about a pull request.
type pullFlags struct {
	set            *pflag.FlagSet
	pr, noPR, auto bool
	title, body    string
}

func addPullFlags(set *pflag.FlagSet, o *land.Options) *pullFlags {
	f := &pullFlags{set: set}
	set.BoolVar(&f.pr, "pr", false, "go by pull request: open it, push to it, or merge it")
	set.BoolVar(&f.noPR, "no-pr", false, "push the base, even if it is known to be protected")
	set.BoolVar(&f.auto, "auto", false, "have the supervisor hand failed checks back, and merge; --auto=false ends that")
	set.BoolVar(&o.Draft, "draft", false, "open the pull request as a draft")
	set.StringVar(&f.title, "title", "", "the pull request's title, as `TEXT`")
	set.StringVar(&f.body, "body", "", "the pull request's body, as `TEXT`")
	set.BoolVar(&o.IgnoreChecks, "ignore-checks", false, "merge in spite of checks that the repository does not require")
	return f
}

func (f *pullFlags) described() bool { return f.set.Changed("title") || f.set.Changed("body") }

func (f *pullFlags) apply(o *land.Options, rows int) error {
	wanted := f.pr || f.auto || o.Draft || f.described()
	switch {
	case wanted && (f.noPR || o.NoPush):
		return usageError{errors.New("a pull request goes with neither --no-pr nor --no-push")}
	case f.described() && rows != 1:
		return usageError{errors.New("--title and --body take one ID")}
	case wanted:
		o.By = config.ByPullRequest
	case f.noPR:
		o.By = config.ByPush
	}
	if f.set.Changed("auto") {
		o.Auto = &f.auto
	}
	return nil
}

func (f *pullFlags) describe(l *land.Landing) {
	if !l.Opens() {
		if f.described() && l.Pull != nil {
			l.Pull.Warnings = append(l.Pull.Warnings, "--title and --body are not used, since this opens no pull request")
		}
		return
	}
	d := &l.Pull.Description
	d.Title = cmp.Or(f.title, d.Title)
	if f.set.Changed("body") {
		d.Body = f.body
	}
}

func printPublished(show func(string), description string) {
	for line := range strings.Lines(description) {
		show(strings.TrimRight("  │ "+line, " \n"))
	}
}

// approveOpening shows the description, and has it edited for as long as the user asks for that.
func (a *app) approveOpening(ctx context.Context, l *land.Landing, described, yes bool) error {
	if !yes {
		printSteps(printErr, l.Steps, nil)
	}
	if !yes && !described && a.readDescription(l) == nil {
		printNotes("this is the description that you edited earlier")
	}
	for {
		printPublished(printErr, l.Pull.Description.String())
		if yes {
			return nil
		}
		answer, err := ask(ctx, "Open this pull request? [y/N, e to edit]")
		if err != nil || answer != "e" {
			return agreement(answer, err)
		}
		if err := a.editDescription(l); err != nil {
			return err
		}
	}
}

// descriptionDraft names the file that keeps an edited description until the pull request has been opened.
func descriptionDraft(l *land.Landing) string { return "pull-request-" + l.Row.ID + ".md" }

func (a *app) editDescription(l *land.Landing) error {
	path, err := relay.DraftFile(a.cfg, descriptionDraft(l), l.Pull.Description.String()+"\n")
	if err != nil {
		return err
	}
	if err := a.edit(path); err != nil {
		return err
	}
	return a.readDescription(l)
}

func (a *app) readDescription(l *land.Landing) error {
	edited, err := handoff.ReadFile(relay.DraftPath(a.cfg, descriptionDraft(l)))
	if err == nil {
		l.Pull.Description = land.ParseDescription(string(edited))
	}
	return err
}

// offerPull follows a push that a protected base has rejected.
func offerPull(ctx context.Context, l *land.Landing, rejected error, yes bool) error {
	if yes || !isTerminal(os.Stdin) {
		return fmt.Errorf("%w\nTo open a pull request: handoff-tui land %s --pr", rejected, l.Row.ID)
	}
	printErr(rejected.Error())
	if confirm(ctx, "Go by pull request instead?", false) != nil {
		return exitCode(exitFailed)
	}
	return nil
}
