package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"handoff-tui/internal/agent/backends"
	"handoff-tui/monitor"
)

func completeIDs(c *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var ids []cobra.Completion
	if cfg, err := backends.Load(os.Environ(), "/"); err == nil && len(args) == 0 {
		for _, r := range monitor.Read(c.Context(), cfg, monitor.Options{}).Rows {
			ids = append(ids, cobra.CompletionWithDesc(r.ID, r.Name))
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}

func completeManyIDs(c *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return completeIDs(c, nil, typed)
}

// withCompletion adds cobra's command, which by itself would answer an unknown shell with its help and success.
func withCompletion(root *cobra.Command) *cobra.Command {
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.RunE = func(*cobra.Command, []string) error {
			return errors.New("name a shell: bash, zsh, fish or powershell")
		}
	}
	return root
}
