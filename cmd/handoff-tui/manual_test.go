package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func TestManualListsEveryCommandAndFlag(t *testing.T) {
	manual, err := os.ReadFile("../../docs/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	commands := slices.DeleteFunc(new(app).root().Commands(), func(c *cobra.Command) bool { return c.Hidden })
	for _, c := range commands {
		var flags strings.Builder
		c.LocalFlags().VisitAll(func(f *pflag.Flag) { fmt.Fprintf(&flags, " `--%s`", f.Name) })
		if row := fmt.Sprintf("\n| `%s` |%s |", c.Use, &flags); !strings.Contains(string(manual), row) {
			t.Errorf("docs/commands.md lacks a row that starts:%s", row)
		}
	}
	if rows := strings.Count(string(manual), "\n| `"); rows != len(commands) {
		t.Errorf("docs/commands.md lists %d commands, and there are %d", rows, len(commands))
	}
}
