// Command handoff-tui launches, watches and lands the successors of Claude Code sessions.
//
// Data goes to stdout, and progress and errors to stderr. The exit code is 0 when all is well, 1 for a refusal or a
// failure, 64 for a mistake in usage, and for status and health 2 when the daemon is down or frozen and 3 when the
// registry is unreadable.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"handoff-tui/ansi"
	"handoff-tui/internal/config"
	"handoff-tui/internal/standin"
)

// version is set by the release build.
var version string

const (
	exitFailed   = 1
	exitDaemon   = 2
	exitRegistry = 3
	exitUsage    = 64
)

// exitCode is a failure that has already been explained.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprint("exit code ", int(c)) }

// usageError is a mistake on the command line that the flag parser cannot see.
type usageError struct{ error }

func main() {
	if filepath.Base(os.Args[0]) == standin.Name {
		os.Exit(standin.Main(os.Args[1:]))
	}
	os.Exit(run())
}

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	a := &app{}
	command, err := withCompletion(a.root()).ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	fmt.Fprintln(os.Stderr, "handoff-tui:", ansi.Sanitize(err.Error()))
	if _, usage := errors.AsType[usageError](err); usage || !a.parsed {
		fmt.Fprintf(os.Stderr, "See `%s --help`.\n", command.CommandPath())
		return exitUsage
	}
	return exitFailed
}

// app is what the commands share.
type app struct {
	cfg      config.Config
	readOnly bool
	parsed   bool // the command line was understood
}

// do turns a command's work into its handler.
func (a *app) do(work func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(c *cobra.Command, args []string) error {
		a.parsed = true
		dir, err := os.Getwd()
		if err != nil {
			return fmt.Errorf("the current folder is gone (%w): change to another", err)
		}
		if a.cfg, err = config.Load(os.Environ(), dir); err != nil {
			return err
		}
		a.cfg.ReadOnly = a.readOnly
		return work(c.Context(), args)
	}
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "handoff-tui",
		Short: "Launch, watch and land the successors of Claude Code sessions",
		Long: "Launch, watch and land the successors of Claude Code sessions.\n\n" +
			"With no command it opens the dashboard, or without a terminal prints the status.\n" +
			"An ID is a session's id, the unique start of one, or a name.",
		Args: cobra.NoArgs, Version: buildVersion(), SilenceErrors: true, SilenceUsage: true,
		RunE: a.do(func(ctx context.Context, _ []string) error { return a.dashboard(ctx, "") }),
	}
	root.PersistentFlags().BoolVar(&a.readOnly, "read-only", false, "change nothing: no action, no rescue, no fetch")
	cobra.EnableCommandSorting = false
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, c := range commands {
			c.GroupID = title
			root.AddCommand(c)
		}
	}
	group("Watch", a.status(), a.health(), a.logs())
	group("Hand off", a.newHandoff(), a.handoffs(), a.pickup(), a.send(), a.relay(), a.plan())
	group(
		"Act on a successor",
		a.attach(),
		a.reply(),
		a.stop(),
		a.resume(),
		a.relaunch(),
		a.land(),
		a.cleanup(),
		a.restore(),
	)
	root.AddCommand(a.demo(), a.skill())
	return root
}

// withCompletion adds cobra's command, which by itself would answer an unknown shell with its help and success.
func withCompletion(root *cobra.Command) *cobra.Command {
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.RunE = func(*cobra.Command, []string) error { return errors.New("name a shell: bash, zsh, fish or powershell") }
	}
	return root
}

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
