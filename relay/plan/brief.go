package plan

import (
	"slices"
	"strings"

	"handoff-tui/assets"
	"handoff-tui/internal/agent"
	"handoff-tui/internal/handoff"
	"handoff-tui/monitor"
	"handoff-tui/monitor/progress"
)

type briefValues struct {
	Title, Outcome, Check string
	Agent                 handoff.Assignment
	Before                []progress.Member
	Owner                 bool
}

const (
	codePolishBrief = "Polish the code in the changed files, once: make it simpler and clearer, " +
		"and remove what is repeated or unused. Behaviour stays as it is."
	contextPolishBrief = "Bring what agents read about this repository, such as CLAUDE.md and AGENTS.md, " +
		"up to date with the changed files, once. Change no behaviour."
)

// contextFiles are what agents read about a repository, which the context polish may edit beside the changed files.
var contextFiles = []string{"**/CLAUDE.md", "**/AGENTS.md", ".claude/rules/", ".claude/skills/"}

// brief returns a member's assignment with its defaults filled in, and the text that it gets as its handoff.
func brief(agents agent.Backends, row *monitor.Row, m progress.Member) (handoff.Assignment, string, error) {
	p, a := row.Plan, m.Assignment
	values := briefValues{
		Title:   row.Record.Handoff.Title,
		Outcome: strings.TrimSpace(p.Plan.Outcome),
		Check:   p.Plan.Check,
		Owner:   p.Plan.Owner == a.ID,
	}
	for _, other := range p.Members {
		if slices.Contains(a.DependsOn, other.ID) {
			values.Before = append(values.Before, other)
		}
	}
	if m.Polish {
		a.Scope = handoff.Scope{Declared: true, Paths: changedFiles(p)}
		a.Brief = codePolishBrief
		if a.ID == progress.ContextPolish {
			a.Scope.Paths = append(a.Scope.Paths, contextFiles...)
			a.Brief = contextPolishBrief
		}
		a.ScopeText, a.Evidence = strings.Join(a.Scope.Paths, ", "), "the narrowest checks that cover what you touched"
	}
	a.Model = modelOf(agents, agents.Named(row.Record.Backend).Info(), row.Record, a)
	values.Agent = a
	text, err := assets.Prompt("agent", values)
	return a, text, err
}

func changedFiles(p *progress.Progress) []string {
	var files []string
	for _, m := range p.Members {
		if m.Phase == progress.Joined {
			files = append(files, m.Result.Files...)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}
