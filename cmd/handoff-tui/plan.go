package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"strings"

	"github.com/spf13/cobra"

	"handoff-tui/internal/role"
	"handoff-tui/internal/secret"
	"handoff-tui/monitor"
	"handoff-tui/monitor/progress"
	"handoff-tui/relay/plan"
)

func (a *app) plan() *cobra.Command {
	var o plan.Options
	var dryRun, approved bool
	c := &cobra.Command{
		Use: "plan FILE", Short: "Run a plan in waves; run it again to go on", Args: cobra.ExactArgs(1),
		RunE: a.do(func(ctx context.Context, args []string) error {
			o.File, o.Dir = a.cfg.Absolute(args[0]), a.cfg.Dir
			d := plan.Prepare(ctx, a.cfg, o)
			if lines := strings.TrimSpace(d.Lines().String()); dryRun && lines != "" {
				printOut(lines)
				printSetup(d.Setup())
			}
			if err := report(d.Findings); err != nil || dryRun {
				return err
			}
			if err := approveSetup(ctx, d.Setup(), approved); err != nil {
				return err
			}
			id, err := d.Run(ctx, os.Stderr)
			if err != nil {
				return err
			}
			return a.drive(ctx, id)
		}),
	}
	c.Flags().BoolVar(&dryRun, "dry-run", false, "show the waves and every refusal, and start nothing")
	addAgent(c, &o.Agent, "the config's")
	c.Flags().StringVar(&o.Model, "model", "", "the model of every agent (default: the table's, else sonnet)")
	c.Flags().StringVar(&o.PermissionMode, "permission-mode", "", "the permission `MODE` for every agent")
	addApproveSetup(c, &approved)
	return c
}

// drive runs a plan to its end. Ctrl+C halts it, and after any other signal the supervisor goes on with it.
func (a *app) drive(ctx context.Context, id string) error {
	stop := func() {}
	defer func() { stop() }()
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	driver := &plan.Driver{Config: a.cfg, ID: id, Progress: printErr}
	// Any sooner, our own supervisor would take the steps of a plan that an earlier run has left to it.
	driver.Began = func() {
		a.ensureSupervisor(ctx)
		_, stop = a.superviseHere(ctx, role.Command)
	}
	driver.Halted = func() bool {
		signal.Stop(interrupts) // it waits for a signal that is being delivered
		return len(interrupts) > 0
	}
	row, err := driver.Drive(ctx)
	if errors.Is(err, plan.ErrAttended) {
		printErr(err.Error())
		return nil
	} else if err != nil {
		return err
	}
	printOut(strings.TrimSuffix(secret.Mask(plan.Report(row).String()), "\n"))
	if row.Plan.Stage != progress.Finished {
		return exitCode(exitFailed)
	}
	if row.Verdict == monitor.Ready {
		printErr("\nLand it with `handoff-tui land " + id + "`.")
	}
	return nil
}
