package handoff

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/internal/handoff/markdown"
	"handoff-tui/internal/refusal"
)

const mostImplementers, mostResearchers = 8, 3

// planCheck gathers the reasons to refuse a plan.
type planCheck struct {
	plan *Plan
	line int // of the plan's heading
	refusal.Findings
}

func (c *planCheck) find(id string) int {
	return slices.IndexFunc(c.plan.Assignments, func(a Assignment) bool { return a.ID == id })
}

func (c *planCheck) agents() {
	const mostChecked = 50 // pairs are compared, and a table this long is refused anyway
	if len(c.plan.Assignments) == 0 {
		c.Refuse(c.line, "the plan has no agents", "add a table with the columns Agent, Wave, Depends on, Scope, "+
			"Implementation brief and Completion evidence")
	}
	count := map[bool]int{}
	for i, a := range c.plan.Assignments[:min(len(c.plan.Assignments), mostChecked)] {
		count[a.Research]++
		if a.Research && count[true] == mostResearchers+1 {
			c.Refuse(a.Line, "the plan has more than three research agents", "merge their questions")
		} else if !a.Research && count[false] == mostImplementers+1 {
			c.Refuse(a.Line, "the plan has more than eight implementation agents",
				"merge rows, or split the plan in two")
		}
		if !isAgentID(a.ID) {
			c.Refuse(a.Line, strconv.Quote(a.ID)+" is not an agent's id",
				"name agents A1, A2 and so on, and research agents R1 to R3")
		} else if first := c.find(a.ID); first < i {
			c.Refuse(a.Line, fmt.Sprintf("%s is already on line %d", a.ID, c.plan.Assignments[first].Line),
				"give each agent an id of its own")
		}
		if a.Wave < 1 {
			c.Refuse(a.Line, a.ID+" has no wave", "give it a number from 1 up")
		}
		if markdown.IsBlank(a.Brief) {
			c.Refuse(a.Line, a.ID+" has no brief", "say what it is to do under Implementation brief")
		}
		c.dependencies(a)
		c.scope(a, c.plan.Assignments[:i])
	}
}

func isAgentID(id string) bool {
	return len(id) > 1 && len(id) < 4 && (id[0] == 'A' || id[0] == 'R') && strings.Trim(id[1:], "0123456789") == ""
}

func (c *planCheck) dependencies(a Assignment) {
	for _, id := range a.DependsOn {
		if i := c.find(id); i < 0 {
			c.Refuse(a.Line, a.ID+" depends on "+id+", which is not in the table",
				"name an agent of an earlier wave, or write none")
		} else if a.Wave > 0 && c.plan.Assignments[i].Wave >= a.Wave {
			c.Refuse(a.Line, a.ID+" depends on "+id+", which is not in an earlier wave",
				"move "+a.ID+" to a later wave, or drop the dependency")
		}
	}
}

func (c *planCheck) scope(a Assignment, earlier []Assignment) {
	if a.Research {
		return
	}
	if !a.Scope.Checked() {
		c.Warn(a.Line, "the scope of "+a.ID+" names no path, so its edits go unchecked", "list paths, folders or globs")
	}
	for _, other := range earlier {
		if other.Research || other.Wave != a.Wave {
			continue
		}
		if entry := a.Scope.overlap(other.Scope); entry != "" {
			cause := fmt.Sprintf("the scopes of %s and %s overlap at %s in wave %d", other.ID, a.ID, entry, a.Wave)
			c.Refuse(a.Line, cause, "narrow one of them, or move one to another wave")
		}
	}
}

// owner reads the validation owner and its command into the plan.
func (c *planCheck) owner(section []markdown.Block) {
	const repair = "name one, as in \"Validation owner: `A1` — `make test`\", or `claude` for the orchestrator"
	if !slices.ContainsFunc(c.plan.Assignments, func(a Assignment) bool { return !a.Research }) {
		return
	}
	value, i := markdown.Labelled(section, "validation owner")
	if i < 0 {
		c.Refuse(c.line, "the plan has no validation owner", repair)
		return
	}
	if _, again := markdown.Labelled(section[i+1:], "validation owner"); again >= 0 {
		c.Refuse(section[i+1+again].Line, "the plan has a second validation owner", "keep one")
	}
	who, reason := markdown.CutReason(ansi.Line(value))
	// Only what is marked as code is a command: a reason in words must never be run.
	var commands []string
	for n, span := range strings.Split(reason, "`") {
		if n%2 == 1 && span != "" && !isAgentID(span) {
			commands = append(commands, span)
		}
	}
	c.plan.Check = strings.Join(commands, " && ")

	switch owners, line := names(who), section[i].Line; {
	case markdown.IsBlank(who) || len(owners) == 0:
		c.Refuse(line, "the plan has no validation owner", repair)
	case len(owners) > 1:
		c.Refuse(line, "the plan has more than one validation owner", repair)
	case slices.Contains([]string{"CLAUDE", "PARENT", "CODEX", "ORCHESTRATOR"}, owners[0]):
	case c.find(owners[0]) < 0:
		c.Refuse(line, "the validation owner "+owners[0]+" is not in the table", repair)
	default:
		c.plan.Owner = owners[0]
	}
}
