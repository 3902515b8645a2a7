package handoff

import (
	"cmp"
	"slices"
	"strings"
)

func (d *document) nextAction(format Format) string {
	switch format {
	case PlanFormat:
		return ""
	case Task:
		return statement(d.front.get("task").value())
	case Memory:
		remaining, _ := d.section("remaining")
		return firstStatement(remaining)
	case Relay:
		if declared := d.front.get("next_action").value(); !isBlank(declared) {
			return plain(declared)
		}
		actions, _ := d.section("next actions")
		return firstStep(actions)
	}
	if step := d.keyed("next_action", "next_step", "now", "next", "next_steps", "next_actions", "remaining"); step != "" {
		return step
	}
	return cmp.Or(firstStep(d.tagged("next_action")), firstStep(d.tagged("work_remaining")), d.headedStep())
}

// tagged is the Markdown between an opening and a closing tag.
func (d *document) tagged(name string) []block {
	_, rest, ok := strings.Cut(d.body, "<"+name+">")
	if !ok {
		return nil
	}
	inner, _, _ := strings.Cut(rest, "</"+name+">")
	return parseBlocks(dedent(inner), 0)
}

func (d *document) headedStep() string {
	for i, b := range d.blocks {
		if b.kind == heading && (strings.Contains(b.name, "next") || strings.Contains(b.name, "remaining")) {
			if step := firstStep(under(d.blocks, i)); step != "" {
				return step
			}
		}
	}
	return ""
}

func firstStep(blocks []block) string { return firstStatement(blocks) }

func statement(text string) string {
	if isBlank(text) {
		return ""
	}
	return plain(text)
}

func saysNothing(text string) bool {
	return isBlank(text) || slices.ContainsFunc([]string{"none", "nothing", "n a"}, func(p string) bool { return startsWith(words(text), p) })
}
