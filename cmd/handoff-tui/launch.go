package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"handoff-tui/internal/agent/backends"
	"handoff-tui/internal/config"
	"handoff-tui/internal/files"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/text"
	"handoff-tui/relay"
)

func (a *app) relay() *cobra.Command {
	var o relay.LaunchOptions
	var task, from string
	var dryRun, approved bool
	c := &cobra.Command{
		Use: "relay FILE", Short: "Launch a successor from a handoff, a typed task or a session", Args: cobra.MaximumNArgs(1),
		Long: "Launch a successor from a handoff, with --task from a typed task, " +
			"or with --from from a session, which is asked for its handoff. " +
			"It prints the id, the attach command and the next action, one on each line.",
	}
	c.RunE = a.do(func(ctx context.Context, args []string) error {
		typed := c.Flags().Changed("task")
		switch {
		case countTrue(len(args) == 1, o.File != "", typed, from != "") != 1:
			return usageError{errors.New("name one handoff, as FILE or with --handoff, or give --task or --from")}
		case o.Repo != "" && from != "":
			return usageError{errors.New("--repo does not go with --from, whose successor stays in the session's repository")}
		case o.Repo != "" && !typed:
			return usageError{errors.New("--repo goes only with --task: to launch a file, run relay in that repository")}
		case o.Repo != "" && o.Cwd != "":
			return usageError{errors.New("--repo and --cwd both say where to start: give one of them")}
		case from != "" && o.Cwd != "":
			return usageError{errors.New("--cwd does not go with --from, whose successor starts where the session works")}
		case from != "":
			return a.handOff(ctx, from, o, dryRun, approved)
		case typed:
			return a.launchTask(ctx, task, o, dryRun, approved)
		case len(args) == 1 && isProse(args[0]):
			return fmt.Errorf(
				"there is no such file: to launch that text, run `handoff-tui relay --task %s`",
				text.Quote(args[0]),
			)
		case len(args) == 1:
			o.File = args[0]
		}
		return launch(ctx, relay.PrepareToRun(ctx, a.cfg, o), dryRun, approved)
	})
	c.Flags().StringVar(&o.File, "handoff", "", "the handoff `FILE`")
	c.Flags().StringVar(&task, "task", "", "launch this `TEXT`, with no file; - reads it from stdin")
	c.Flags().StringVar(&from, "from", "",
		"have the session with this `ID` write its handoff now, and launch its successor")
	_ = c.RegisterFlagCompletionFunc("from", completeIDs)
	c.Flags().StringVar(&o.Repo, "repo", "", "cut the task's worktree from the repository in this `DIR`")
	c.Flags().StringVar(&o.Name, "name", "",
		"the successor's name (default: from the handoff's branch, else its title or the task's first words)")
	c.Flags().StringVar(&o.Cwd, "cwd", "", "start exactly in this `DIR`")
	addAgent(c, &o.Agent, "the config's; with --from, the session's")
	c.Flags().StringVar(&o.Model, "model", "", "the model (default: the handoff's, then the config's)")
	c.Flags().StringVar(&o.PermissionMode, "permission-mode", "",
		"the agent's permission `MODE` (default: none is passed)")
	c.Flags().BoolVar(&dryRun, "dry-run", false, "check it and print the command, and change nothing")
	c.Flags().StringArrayVar(&o.Carry, "carry", nil,
		"the uncommitted files that go along: all, none, auto or a `PATH`; may be repeated (default: auto)")
	addApproveSetup(c, &approved)
	return c
}

// isProse reports whether what was given as a file is more likely a task.
func isProse(arg string) bool {
	return strings.Contains(arg, " ") && !strings.HasSuffix(strings.ToLower(arg), ".md") && !files.Exists(arg)
}

func countTrue(conditions ...bool) (n int) {
	for _, holds := range conditions {
		if holds {
			n++
		}
	}
	return n
}

func (a *app) launchTask(ctx context.Context, task string, o relay.LaunchOptions, dryRun, approved bool) (err error) {
	fromStdin := task == "-"
	if fromStdin {
		if isTerminal(os.Stdin) {
			printErr("Type the task, and end it with Ctrl+D.")
		}
		if task, err = readStdin(ctx, handoff.MaxSize); err != nil {
			return err
		}
	}
	o.Task = &task
	l := relay.PrepareToRun(ctx, a.cfg, o)
	err = launch(ctx, l, dryRun, approved)
	if err != nil && fromStdin && !dryRun {
		a.keepUnsent(l.Handoff.Text, "launch", taskCommand(o)...)
	}
	return err
}

// taskCommand launches a task from stdin in the same place. Any other flag may be why the launch has failed.
func taskCommand(o relay.LaunchOptions) []string {
	command := []string{"relay", "--task", "-"}
	switch {
	case o.Cwd != "":
		return append(command, "--cwd="+o.Cwd)
	case o.Repo != "":
		return append(command, "--repo="+o.Repo)
	}
	return command
}

// addAgent adds --agent, which takes only an agent's name.
func addAgent(c *cobra.Command, name *string, otherwise string) {
	agents := backends.For(config.Config{})
	c.Flags().Func("agent", "the `AGENT` to launch: "+strings.Join(agents.Names(), " or ")+" (default: "+otherwise+")",
		func(value string) error {
			*name = value
			return agents.Check(value)
		})
	_ = c.RegisterFlagCompletionFunc("agent", cobra.FixedCompletions(agents.Names(), cobra.ShellCompDirectiveNoFileComp))
}

func launch(ctx context.Context, l *relay.Launch, dryRun, approved bool) error {
	if dryRun {
		return printDryRun(l.Facts(), l)
	}
	if err := confirmLaunch(ctx, l, approved); err != nil {
		return err
	}
	return printStarted(l.Run(ctx, os.Stderr))
}

// confirmLaunch reports what speaks against a launch and what goes with it, and has its setup approved.
func confirmLaunch(ctx context.Context, l *relay.Launch, approved bool) error {
	if err := report(l.Findings); err != nil {
		return err
	}
	for _, f := range l.FileFacts() {
		printErr(f.Label + " " + f.Value)
	}
	return approveSetup(ctx, l.Setup(), approved)
}

// printDryRun gives an error if the launch would be refused.
func printDryRun(leading []relay.Fact, l *relay.Launch) error {
	printFacts(leading)
	refused := report(l.Findings)
	printFacts(l.FileFacts())
	printSetup(l.Setup())
	printFacts(l.Details())
	if l.Command() == "" {
		return refused
	}
	printOut("\n" + l.Command())
	if refused != nil { // the command may have pushed the causes off the screen
		printErr("\nIt would not be launched: see the " + text.Count(len(l.Refusals), "refusal") + " above.")
	}
	return refused
}

func printFacts(facts []relay.Fact) {
	for _, f := range facts {
		printOut(fmt.Sprintf("%-10s %s", f.Label, f.Value))
	}
}

func printStarted(s relay.Started, err error) error {
	if err != nil {
		return err
	}
	printOut(s.ID + "\nhandoff-tui attach " + s.ID + "\n" + cmp.Or(s.NextAction, "(the handoff names no next action)"))
	printNotes(s.Notes...)
	return nil
}
