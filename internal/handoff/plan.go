package handoff

import (
	"slices"
	"strconv"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/internal/handoff/markdown"
	"handoff-tui/internal/refusal"
)

// Plan is work split among agents that run in waves.
type Plan struct {
	Title         string
	Outcome       string // the file's text before the plan's section
	Assignments   []Assignment
	Owner         string // the agent that runs the whole-project check, or "" for the orchestrator
	Check         string // the owner's command
	CodePolish    bool   // whether that pass is required
	ContextPolish bool
}

// Assignment is one row of a plan's table.
type Assignment struct {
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
func ParsePlan(text string) (Plan, refusal.Findings) {
	return parseDocument(Decode([]byte(text))).plan()
}

// planSection is the index of the plan's heading, or -1. The heading alone does not make a plan, since plenty of
// free-form notes are titled "Claude Handoff".
func (d *document) planSection() int {
	for i := range d.blocks {
		b := &d.blocks[i]
		opens := func(title string) bool { return markdown.StartsWith(b.Name, title) }
		if !slices.ContainsFunc([]string{"claude handoff", "codex handoff", "orchestration"}, opens) {
			continue
		}
		section := markdown.Under(d.blocks, i)
		_, owner := markdown.Labelled(section, "validation owner")
		if owner >= 0 || slices.ContainsFunc(section, isAgentHeader) {
			return i
		}
	}
	return -1
}

func isAgentHeader(b markdown.Block) bool {
	if b.Kind != markdown.Header && b.Kind != markdown.Row {
		return false
	}
	names := markdown.Cells(b.Text)
	return markdown.Column(names, "agent", "id") >= 0 && markdown.Column(names, "wave") >= 0 &&
		markdown.Column(names, "scope", "depends", "dependencies") >= 0
}

func (d *document) plan() (Plan, refusal.Findings) {
	at := d.planSection()
	if at < 0 {
		missing := refusal.New("there is no plan in this file",
			"add a `## Claude Handoff` section with a table of agents")
		return Plan{}, refusal.Findings{Refusals: refusal.List{missing}}
	}
	section := markdown.Under(d.blocks, at)
	p := Plan{
		Title:         d.notes(PlanFormat).Title("plan", ""),
		Outcome:       strings.TrimSpace(d.body[:d.blocks[at].Start]),
		Assignments:   readAgents(section),
		CodePolish:    isRequired(section, "code polish"),
		ContextPolish: isRequired(section, "agent-context polish", "agent context polish", "context polish"),
	}
	c := planCheck{plan: &p, line: d.blocks[at].Line}
	c.agents()
	c.owner(section)
	c.SortByLine()
	return p, c.Findings
}

func readAgents(section []markdown.Block) []Assignment {
	var agents []Assignment
	var headings []string
	for _, b := range section {
		switch {
		case isAgentHeader(b):
			headings = markdown.Cells(b.Text)
		case b.Kind == markdown.Header:
			headings = nil
		case b.Kind == markdown.Row && headings != nil:
			values := markdown.Cells(b.Text)
			if strings.Join(values, "") != "" {
				agents = append(agents, readAgent(headings, values, b.Line))
			}
		}
	}
	return agents
}

func readAgent(headings, values []string, line int) Assignment {
	cell := func(names ...string) string {
		if i := markdown.Column(headings, names...); i >= 0 && i < len(values) {
			return ansi.Line(values[i])
		}
		return ""
	}
	a := Assignment{Brief: cell("brief"), Evidence: cell("evidence"), ScopeText: cell("scope"), Line: line}
	a.ID = strings.ToUpper(markdown.FirstValue(cell("agent", "id")))
	a.Research = strings.HasPrefix(a.ID, "R")
	a.Wave, _ = strconv.Atoi(markdown.FirstValue(cell("wave")))
	a.Scope = Scope{Declared: !markdown.IsBlank(a.ScopeText)}
	a.Scope.Paths = scopePaths(strings.ReplaceAll(a.ScopeText, "<br>", ","))
	if model := markdown.FirstValue(cell("model")); isName(model) {
		a.Model = model
	}
	if needs, _ := markdown.CutReason(cell("depends", "dependencies")); !markdown.IsBlank(needs) {
		a.DependsOn = names(needs)
	}
	return a
}

// names splits a list of agents, in upper case.
func names(list string) []string {
	list, _, _ = strings.Cut(list, "(")
	all := strings.FieldsFunc(strings.ToUpper(list), func(r rune) bool { return strings.ContainsRune(" `*,;+&/.·", r) })
	return slices.Compact(slices.DeleteFunc(all, func(name string) bool { return name == "AND" || name == "THE" }))
}

func isRequired(section []markdown.Block, labels ...string) bool {
	value, _ := markdown.Labelled(section, labels...)
	return markdown.StartsWith(markdown.Words(value), "required")
}
