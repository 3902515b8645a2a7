package main

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"handoff-tui/internal/role"
	"handoff-tui/monitor"
	"handoff-tui/relay"
	"handoff-tui/relay/supervise"
)

func (a *app) supervise() *cobra.Command {
	var stop bool
	c := &cobra.Command{
		Use: "supervise", Short: "Rescue, alert, hand off and wake with no dashboard open", Args: cobra.NoArgs,
		Long: "Rescue, alert, hand off and wake with no dashboard open.\n\n" +
			"Commands that act start it in the background when it is needed, and it exits once\n" +
			"nothing is busy, waiting or paused. Run by hand, it stays in the foreground.",
		RunE: a.do(func(ctx context.Context, _ []string) error {
			if stop {
				return a.stopSupervisor(ctx)
			}
			// It mostly waits, so a small heap and one thread are worth more than speed.
			const heapGrowthPercent = 50
			runtime.GOMAXPROCS(1)
			debug.SetGCPercent(heapGrowthPercent)
			ending, err := supervise.Serve(ctx, a.cfg, noteError)
			if err == nil {
				printErr("the supervisor exits: " + string(ending))
			}
			return err
		}),
	}
	c.Flags().BoolVar(&stop, "stop", false, "end the one that runs in the background")
	return c
}

func (a *app) stopSupervisor(ctx context.Context) error {
	if a.cfg.ReadOnly {
		return relay.ErrReadOnly
	}
	pid, err := supervise.Stop(ctx, a.cfg)
	switch {
	case err != nil:
		return err
	case pid == 0:
		printErr("no supervisor runs")
	default:
		printOut(fmt.Sprintf("stopped the supervisor, pid %d", pid))
	}
	return nil
}

// superviseHere watches the fleet, and supervises it as the dashboard does, until stop is called.
func (a *app) superviseHere(ctx context.Context, kind role.Kind) (m *monitor.Monitor, stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	options := monitor.Everything()
	options.Supervised = !a.cfg.ReadOnly
	m = monitor.Watch(ctx, a.cfg, options)
	var supervisor sync.WaitGroup
	out := supervise.Output{Terminal: terminal(), Error: noteError}
	supervisor.Go(func() { noteError(supervise.Run(ctx, a.cfg, kind, m, out)) })
	return m, func() {
		cancel()
		m.Wait()
		supervisor.Wait()
	}
}

func (a *app) ensureSupervisor(ctx context.Context) { noteError(supervise.Ensure(ctx, a.cfg)) }

// supervised runs a command's work, and then makes sure that a supervisor runs, if the command acts on sessions. One
// that may wait for minutes does so beforehand too.
func (a *app) supervised(c *cobra.Command, work func() error) error {
	dryRun, _ := c.Flags().GetBool("dry-run")
	handsOff := c.Flags().Changed("from")
	acts := c.GroupID == actingGroup || handsOff || slices.Contains([]string{"relay", "send"}, c.Name())
	if !acts || dryRun {
		return work()
	}
	if handsOff || c.Name() == "attach" {
		a.ensureSupervisor(c.Context())
	}
	defer a.ensureSupervisor(c.Context())
	return work()
}
