package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// noUnknownCommand refuses a word that is no command, and names the commands that are spelled much like it.
func noUnknownCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if similar := root.SuggestionsFor(args[0]); len(similar) > 0 {
		return fmt.Errorf("unknown command %q: did you mean %s?", args[0], strings.Join(similar, " or "))
	}
	return fmt.Errorf("unknown command %q", args[0])
}

// withUsage has a check on the number of arguments fail with the form of the command.
func withUsage(check cobra.PositionalArgs) cobra.PositionalArgs {
	if check == nil {
		return nil
	}
	return func(c *cobra.Command, args []string) error {
		form := "the form is `" + c.Root().Name() + " " + c.Use + "`"
		switch {
		case check(c, args) == nil:
			return nil
		case len(args) == 0:
			return fmt.Errorf("an argument is missing: %s", form)
		case len(args) == 1:
			return fmt.Errorf("unexpected argument %q: %s", args[0], form)
		}
		return fmt.Errorf("too many arguments: %s, and a text with spaces needs quotes", form)
	}
}
