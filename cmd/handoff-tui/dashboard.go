package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"handoff-tui/internal/agent/backends"
	"handoff-tui/internal/standin/demo"
	"handoff-tui/relay"
	"handoff-tui/tui"
)

func (a *app) dashboard(ctx context.Context, label string) error {
	if !interactive() {
		return a.printStatus(ctx, false)
	}
	return tui.Run(ctx, a.cfg, label)
}

func (a *app) demo() *cobra.Command {
	return &cobra.Command{
		Use: "demo", Short: "Try the dashboard on a simulation, with no Claude account", Args: cobra.NoArgs,
		RunE: a.do(func(ctx context.Context, _ []string) (err error) {
			self, err := os.Executable()
			if err != nil {
				return err
			}
			printErr("This is a simulation, in a throwaway repository, with stand-ins for Claude Code and GitHub.")
			world, err := demo.New(ctx, self)
			if err != nil {
				return fmt.Errorf("the demo could not be set up: %w", err)
			}
			defer func() { err = errors.Join(err, world.Close()) }()

			// Our own environment is replaced, so that git and other children see nothing of the user's.
			os.Clearenv()
			for _, entry := range world.Env {
				name, value, _ := strings.Cut(entry, "=")
				_ = os.Setenv(name, value)
			}
			if a.cfg, err = backends.Load(world.Env, world.Repo); err != nil {
				return err
			}
			chain := relay.LaunchOptions{Task: new(demo.ChainTask), Name: demo.ChainName}
			if _, err := relay.PrepareLaunch(ctx, a.cfg, chain).Run(ctx, nil); err != nil {
				return fmt.Errorf("the demo could not be set up: %w", err)
			}
			a.cfg.ReadOnly = a.readOnly
			return a.dashboard(ctx, "simulation")
		}),
	}
}
