package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"handoff-tui/assets"
)

func (a *app) skill() *cobra.Command {
	return &cobra.Command{
		Use: "skill", Short: "Print the skill that teaches an agent to hand off", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) { fmt.Print(assets.Skill) },
	}
}
