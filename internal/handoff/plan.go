package handoff

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"handoff-tui/ansi"
)

// Plan is work split among agents that run in waves.
type Plan struct {
	Title         string
	Outcome       string // the file's text before the plan's section
	Agents        []Agent
	Owner         string // the agent that runs the whole-project check, or "" for the orchestrator
	Check         string // the owner's command
	CodePolish    bool   // whether that pass is required
	ContextPolish bool
}

// Agent is one row of a plan's table.
type Agent struct {
	ID        string // A1 to A8, or R1 to R3
	Research  bool   // it only reads
	Wave      int
	DependsOn []string
	Scope     Scope
	ScopeText string
	Model     string
	Brief     string
	Evidence  string
	Line      int
}

// ParsePlan reads the plan in a Markdown text, with every reason to refuse it.
func ParsePlan(text string) (Plan, []Problem) { return parseDocument(Decode([]byte(text))).plan() }

// planSection is the index of the plan's heading, or -1. The heading alone does not make a plan, since plenty of
// free-form notes are titled "Claude Handoff".
func (d *document) planSection() int {
	for i := range d.blocks {
		b := &d.blocks[i]
		if b.kind != heading || !startsWith(b.name, "claude handoff") && !startsWith(b.name, "codex handoff") && !startsWith(b.name, "orchestration") {
			continue
		}
		section := under(d.blocks, i)
		if _, owner := labelled(section, "validation owner"); owner >= 0 || slices.ContainsFunc(section, isAgentHeader) {
			return i
		}
	}
	return -1
}

func isAgentHeader(b block) bool {
	if b.kind != header && b.kind != row {
		return false
	}
	names := Cells(b.text)
	return column(names, "agent", "id") >= 0 && column(names, "wave") >= 0 && column(names, "scope", "depends", "dependencies") >= 0
}

// column is the index of the first heading of a table that holds one of the words, or -1.
func column(headings []string, names ...string) int {
	return slices.IndexFunc(headings, func(heading string) bool {
		return len(heading) < 40 && slices.ContainsFunc(strings.Fields(words(heading)), func(word string) bool { return slices.Contains(names, word) })
	})
}

func (d *document) plan() (Plan, []Problem) {
	at := d.planSection()
	if at < 0 {
		return Plan{}, []Problem{{Cause: "there is no plan in this file", Repair: "add a `## Claude Handoff` section with a table of agents"}}
	}
	section := under(d.blocks, at)
	p := Plan{
		Title:         cmp.Or(d.title(Handoff{Path: "plan"}), "plan"),
		Outcome:       strings.TrimSpace(d.body[:d.blocks[at].start]),
		Agents:        readAgents(section),
		CodePolish:    isRequired(section, "code polish"),
		ContextPolish: isRequired(section, "agent-context polish", "agent context polish", "context polish"),
	}
	c := planCheck{plan: &p, line: d.blocks[at].line}
	c.agents()
	c.owner(section)
	slices.SortStableFunc(c.problems, func(a, b Problem) int { return a.Line - b.Line })
	return p, c.problems
}

func readAgents(section []block) []Agent {
	var agents []Agent
	var headings []string
	for _, b := range section {
		switch {
		case isAgentHeader(b):
			headings = Cells(b.text)
		case b.kind == header:
			headings = nil
		case b.kind == row && headings != nil:
			values := Cells(b.text)
			if strings.Join(values, "") != "" {
				agents = append(agents, readAgent(headings, values, b.line))
			}
		}
	}
	return agents
}

func readAgent(headings, values []string, line int) Agent {
	cell := func(names ...string) string {
		if i := column(headings, names...); i >= 0 && i < len(values) {
			return ansi.Line(values[i])
		}
		return ""
	}
	a := Agent{ID: strings.ToUpper(firstValue(cell("agent", "id"))), Brief: cell("brief"), Evidence: cell("evidence"), ScopeText: cell("scope"), Line: line}
	a.Research = strings.HasPrefix(a.ID, "R")
	a.Wave, _ = strconv.Atoi(firstValue(cell("wave")))
	a.Scope = Scope{Declared: !isBlank(a.ScopeText), Paths: scopePaths(strings.ReplaceAll(a.ScopeText, "<br>", ","))}
	if model := firstValue(cell("model")); isName(model) {
		a.Model = model
	}
	if needs, _ := cutReason(cell("depends", "dependencies")); !isBlank(needs) {
		a.DependsOn = names(needs)
	}
	return a
}

// cutReason separates a value from the reason given for it.
func cutReason(text string) (value, reason string) {
	for _, separator := range []string{" — ", " – ", " -- ", " - "} {
		if value, reason, ok := strings.Cut(text, separator); ok {
			return value, reason
		}
	}
	return text, ""
}

// names splits a list of agents, in upper case.
func names(list string) []string {
	list, _, _ = strings.Cut(list, "(")
	all := strings.FieldsFunc(strings.ToUpper(list), func(r rune) bool { return strings.ContainsRune(" `*,;+&/.·", r) })
	return slices.Compact(slices.DeleteFunc(all, func(name string) bool { return name == "AND" || name == "THE" }))
}

func isRequired(section []block, labels ...string) bool {
	value, _ := labelled(section, labels...)
	return startsWith(words(value), "required")
}
