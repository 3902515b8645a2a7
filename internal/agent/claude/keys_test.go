package claude

import (
	"slices"
	"strings"
	"testing"

	"handoff-tui/internal/agent"
)

func TestNoKeyFollowsATickThatDoesNotShow(t *testing.T) {
	question := agent.Question{Multiple: true, Options: make([]agent.Option, 3)}
	steps := keysFor(question, agent.Choice{Options: []int{1, 3}})
	for marks, want := range map[string][]string{
		"   ": {"1"},
		"✔  ": {"3"},
		"✔ ✔": {down},
		"✔✔✔": nil,
		"  ✔": nil,
	} {
		mark := strings.Split(marks, "")
		screen := View{Lines: []string{
			strings.Repeat("─", 40),
			"❯ 1. [" + mark[0] + "] Linux", "  2. [" + mark[1] + "] macOS", "  3. [" + mark[2] + "] Windows",
		}}
		var due []string
		for _, step := range steps {
			if step.due(screen) {
				due = append(due, step.keys)
			}
		}
		if !slices.Equal(due, want) {
			t.Errorf("with the ticks %q, the keys %q are due, want %q", marks, due, want)
		}
	}
}
