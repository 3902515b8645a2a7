package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/agent/backends"
	"handoff-tui/internal/config"
)

// hook is run by the sessions that we launched. It reads no settings, so that a mistake in them cannot stop it.
func (a *app) hook() *cobra.Command {
	return &cobra.Command{
		Use:    "hook AGENT ARG",
		Hidden: true,
		Args:   cobra.ExactArgs(2),
		RunE: func(c *cobra.Command, args []string) error {
			a.parsed = true
			hook, ok := backends.For(config.Config{Env: os.Environ()}).Named(args[0]).(agent.Hook)
			if !ok {
				return fmt.Errorf("%s has no hook", args[0])
			}
			return hook.ServeHook(c.Context(), args[1], os.Stdin, os.Stdout)
		},
	}
}
