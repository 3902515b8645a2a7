package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"handoff-tui/ansi"
	"handoff-tui/internal/agent/backends"
	"handoff-tui/internal/config"
	"handoff-tui/internal/debuglog"
	"handoff-tui/internal/files"
	"handoff-tui/internal/standin"
	"handoff-tui/monitor"
)

// version is set by the release build.
var version string

const (
	exitFailed   = 1
	exitDaemon   = 2
	exitRegistry = 3
	exitUsage    = 64
)

// actingGroup is the heading in the help of the commands that change a session or its work.
const actingGroup = "Act on a successor"

// exitCode is a failure that has already been explained.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprint("exit code ", int(c)) }

// usageError is a mistake on the command line that the flag parser cannot see.
type usageError struct{ error }

func main() {
	if standin.Invoked() {
		os.Exit(standin.Main(os.Args[1:]))
	}
	os.Exit(run())
}

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	a := &app{}
	command, err := withCompletion(a.root()).ExecuteContextC(ctx)
	code := a.finish(command, err)
	if a.debugLog != "" {
		slog.Debug("exit", "code", code, "err", err)
		printErr("debug log: " + a.debugLog)
	}
	return code
}

// finish prints the error of a command, if it has not been explained yet, and gives the exit code.
func (a *app) finish(command *cobra.Command, err error) int {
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
	debug    bool
	debugLog string // the path of the log, once it is being written
	parsed   bool   // the command line was understood
}

// do turns a command's work into its handler.
func (a *app) do(work func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(c *cobra.Command, args []string) error {
		a.parsed = true
		dir, err := files.WorkingDir()
		if err != nil {
			return fmt.Errorf("the current folder is gone (%w): change to another", err)
		}
		if a.cfg, err = backends.Load(os.Environ(), dir); err != nil {
			return err
		}
		a.cfg.Version = buildVersion()
		if a.readOnly {
			a.cfg = backends.ReadOnly(a.cfg)
		}
		if a.debug {
			if err := a.startDebugLog(c); err != nil {
				return err
			}
		}
		return a.withNearNames(c.Context(), a.supervised(c, func() error { return work(c.Context(), args) }))
	}
}

// withNearNames improves an error that only says that a name is unknown. It reads every row, as the command has not.
func (a *app) withNearNames(ctx context.Context, err error) error {
	name, unknown := errors.AsType[monitor.UnknownName](err)
	if !unknown || err.Error() != name.Error() {
		return err
	}
	return name.Suggest(monitor.Read(ctx, a.cfg, monitor.Options{}))
}

// startDebugLog names the command and its flags without their values, which may hold a reply or a note.
func (a *app) startDebugLog(c *cobra.Command) (err error) {
	if a.debugLog, err = debuglog.Start(a.cfg.StateDir); err != nil {
		return err
	}
	var flags []string
	c.Flags().Visit(func(f *pflag.Flag) { flags = append(flags, f.Name) })
	slog.Debug("start", "command", c.CommandPath(), "flags", flags, "dir", a.cfg.Dir,
		"version", buildVersion(), "platform", runtime.GOOS+"/"+runtime.GOARCH)
	return nil
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "handoff-tui",
		Short: "Launch, watch and land the successors of Claude Code and Codex sessions",
		Long: "Launch, watch and land the successors of Claude Code and Codex sessions.\n\n" +
			"With no command it opens the dashboard, or without a terminal prints the status.\n" +
			"An ID is a session's id, the unique start of one, or a name.",
		Args: noUnknownCommand, SuggestionsMinimumDistance: 2,
		Version: buildVersion(), SilenceErrors: true, SilenceUsage: true,
		RunE: a.do(func(ctx context.Context, _ []string) error { return a.dashboard(ctx, "") }),
	}
	root.PersistentFlags().BoolVar(&a.readOnly, "read-only", false, "change nothing: no action, no rescue, no fetch")
	root.PersistentFlags().BoolVar(&a.debug, "debug", false, "write a log for a bug report, and print its path")
	cobra.EnableCommandSorting = false
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, c := range commands {
			c.GroupID = title
			root.AddCommand(c)
		}
	}
	group("Watch", a.status(), a.health(), a.logs(), a.activity(), a.supervise())
	group("Hand off", a.newHandoff(), a.handoffs(), a.dismiss(), a.pickup(), a.send(), a.relay(), a.plan())
	group(actingGroup,
		a.attach(), a.reply(), a.stop(), a.resume(), a.relaunch(), a.land(), a.fix(), a.cleanup(), a.restore())
	root.AddCommand(a.demo(), a.skill())
	for _, c := range root.Commands() {
		c.Args = withUsage(c.Args)
	}
	root.AddCommand(a.hook())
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
