package handoff

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"handoff-tui/ansi"
	"handoff-tui/internal/handoff/data"
	"handoff-tui/internal/handoff/guess"
	"handoff-tui/internal/handoff/markdown"
	"handoff-tui/internal/secret"
)

// check adds the refusals and warnings that need nothing but the text, in the order of their lines.
func (h *Handoff) check(d *document, notes guess.Notes) {
	switch {
	case strings.TrimSpace(d.text) == "":
		h.Refuse(0, "the file is empty", "write where the work stopped and what comes next")
		return
	case h.Format == PlanFormat:
		_, found := d.plan()
		h.Merge(found)
	case d.isData() && d.dataErr != nil:
		h.checkSyntax(d)
	case d.isSkeleton(notes, h.NextAction):
		h.NextAction, h.Guessed = "", false
		h.Refuse(0, "it is a skeleton that nobody filled in", "write where the work stopped and what comes next")
	}
	if h.Format == Relay {
		h.checkRelayKeys(d)
		h.checkSkills(d)
		h.checkRoadmapIDs(d)
	}
	if h.Format != PlanFormat {
		h.checkGuidance(d)
	}
	for _, line := range secretLines(d.text) {
		h.Warn(line, "this line looks as if it holds a secret", "remove it, and say where the secret is kept instead")
	}
	h.SortByLine()
}

// checkSyntax reports JSON or YAML that does not parse. Where YAML still gives a next action, it only warns.
func (h *Handoff) checkSyntax(d *document) {
	_, reason, _ := strings.Cut(d.dataErr.Error(), ": ") // without the parser's name
	cause := "the " + string(d.language) + " does not parse (" + markdown.Clip(ansi.Line(reason)) + ")"
	const yamlRepair = "indent with spaces, and put quotes round a value that holds `: ` or opens with a sign"
	switch {
	case d.language == data.JSON:
		h.Refuse(0, cause, "mend the quotes, commas or brackets there")
	case h.NextAction == "":
		h.Refuse(0, cause, yamlRepair)
	default:
		h.Warn(0, cause, yamlRepair)
	}
}

func (h *Handoff) checkGuidance(d *document) {
	if h.NextAction == "" {
		h.Warn(d.front.get("next_action").line, "it names no next action",
			"say what to do first, or the successor will choose for itself")
	}
	if !h.Scope.Declared {
		h.Warn(0, "it sets no scope", "add a line `edit only: PATH, PATH` to have edits checked")
	} else if !h.Scope.Checked() {
		h.Warn(d.scopeLine(), "the scope names no path, so edits go unchecked",
			"list paths, folders or globs after `edit only:`")
	}
}

func (h *Handoff) checkRelayKeys(d *document) {
	dummies := []string{"project id", "your project", "your project id", "unknown"}
	for _, key := range relayKeys {
		switch f := d.front.get(key); {
		case f.line == 0 && key == "project_id":
			h.Refuse(1, "the front matter lacks project_id", "add `project_id:` with the project's name")
		case f.line == 0:
			h.Refuse(1, "the front matter lacks "+key, "add `"+key+":` with its value, or with null if there is none")
		case key == "project_id" && (markdown.IsBlank(f.value()) || slices.Contains(dummies, markdown.Words(f.raw))):
			h.Refuse(f.line, "project_id is empty or a placeholder", "set it to the project's name")
		}
	}
}

func (h *Handoff) checkSkills(d *document) {
	const repair = "list at least one skill under `## Suggested skills`"
	blocks, line := d.section("suggested skills")
	namesSkill := func(b markdown.Block) bool {
		return b.Kind != markdown.Heading && b.Kind != markdown.Header && !guess.SaysNothing(b.Text)
	}
	if line == 0 {
		h.Refuse(0, "there is no Suggested skills section", repair)
	} else if !slices.ContainsFunc(blocks, namesSkill) {
		h.Refuse(line, "Suggested skills names none", repair)
	}
}

var roadmapID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:[\w.-]+:)?\bRM-\d+\b`) })

func (h *Handoff) checkRoadmapIDs(d *document) {
	const most = 20
	found := 0
	inspect := func(text string, number int) {
		if !strings.Contains(text, "RM-") {
			return
		}
		for line := range strings.Lines(text) {
			for _, at := range roadmapID().FindAllStringIndex(line, -1) {
				// After a slash or a dash it is part of a path or a branch's name.
				id, embedded := line[at[0]:at[1]], at[0] > 0 && strings.ContainsRune("/-", rune(line[at[0]-1]))
				if !strings.Contains(id, ":") && !embedded && found < most {
					found++
					h.Refuse(number, "the roadmap id "+id+" lacks its roadmap", "write it as `ROADMAP:"+id+"`")
				}
			}
			number++
		}
	}
	for _, f := range d.front {
		if f.key != "active_branch" && f.key != "plan_file" && f.key != "worktree" {
			inspect(f.raw, f.line)
		}
	}
	for _, b := range d.blocks {
		if b.Kind != markdown.Code {
			inspect(b.Text, b.Line)
		}
	}
}

// secretLines lists the first few lines that look as if they hold a credential.
func secretLines(text string) []int {
	const most = 5
	return secret.Lines(text, most)
}
