package guess

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"handoff-tui/internal/handoff/data"
	"handoff-tui/internal/handoff/markdown"
)

// Notes is a document taken apart.
type Notes struct {
	Front  data.Value
	Data   data.Value // the body, if it is JSON or YAML
	Body   string
	Blocks []markdown.Block
}

// NextAction is the first step that is still to do, or "".
func (n Notes) NextAction() string {
	if step := n.keyedStep(); step != "" {
		return step
	}
	if slices.ContainsFunc(n.Blocks[:min(len(n.Blocks), 2)], withdrawsDocument) {
		return ""
	}
	tags := []string{"next_action", "next_actions", "next_step", "next_steps", "work_remaining", "remaining_work"}
	for _, tag := range tags {
		if step, settled := sectionStep(n.tagged(tag), tag == "next_action", true); step != "" || settled {
			return step
		}
	}
	for _, c := range candidates(n.Blocks) {
		step, settled := c.step(n.Blocks)
		// Under "Open items" or "Start here", whatever is not an instruction describes a problem or the state.
		describes := c.rank == looseRank && !instructs(step)
		onlyReads := c.rank <= sessionRank && isReading(step)
		if describes || onlyReads {
			continue
		}
		if step != "" || settled {
			return step
		}
	}
	return unheadedStep(n.Blocks)
}

// tagged is the Markdown between an opening tag and its closing tag.
func (n Notes) tagged(name string) []markdown.Block {
	for _, spelling := range []string{name, strings.ToUpper(name)} {
		if before, rest, ok := strings.Cut(n.Body, "<"+spelling+">"); ok && !strings.HasSuffix(before, "`") {
			inner, _, _ := strings.Cut(strings.TrimLeft(rest, "\n"), "</"+spelling+">")
			margin := inner[:len(inner)-len(strings.TrimLeft(inner, " \t"))]
			return markdown.Parse(strings.ReplaceAll("\n"+inner, "\n"+margin, "\n"), 0)
		}
	}
	return nil
}

// step reads the step that a heading or label introduces. Settled means that it surely names no single step.
func (c candidate) step(blocks []markdown.Block) (step string, settled bool) {
	b := blocks[c.index]
	switch {
	case IsDone(b.Text):
		return "", false
	case b.Kind == markdown.Row:
		return stepText(strings.Join(markdown.Cells(b.Text)[1:], " ")), false
	case b.Kind != markdown.Heading:
		_, value, _ := markdown.CutLabel(b.Text)
		if markdown.Words(value) != "" && isGeneric(value) { // "Next session: July 7" is no step
			return "", false
		}
		own := markdown.Block{Text: value, Depth: b.Depth}
		return sectionStep(append([]markdown.Block{own}, following(blocks, c.index)...), value != "", false)
	case c.index == 0 && b.Level == 1:
		return titledStep(markdown.Under(blocks, 0)), false
	}
	below := markdown.Under(blocks, c.index)
	after := c.index + 1
	if b.Level == markdown.LabelLevel && after < len(blocks) && blocks[after].Level == b.Level {
		below = blocks[after : after+1+len(markdown.Under(blocks, after))]
	}
	named, single := namedStep(b)
	step, settled = sectionStep(below, single, c.rank >= nextRank)
	standsAlone := step == "" || single || instructs(named)
	if named != "" && standsAlone && !settled {
		return joined(named, step), false
	}
	return step, settled
}

// sectionStep reads the blocks under a heading or in a tag. Sure means that these are known to be the next steps.
func sectionStep(blocks []markdown.Block, single, sure bool) (step string, settled bool) {
	if len(blocks) == 0 {
		return "", false
	}
	if first := blocks[0]; first.Kind != markdown.Heading && (endsWork(first.Text) || isOption(first.Text)) {
		return "", sure
	}
	// A "Next:" may follow an account of the state.
	for i, b := range blocks[:min(len(blocks), mostBlocks)] {
		label, value, _ := markdown.CutLabel(b.Text)
		if value != "" && b.Depth <= 1 && b.Kind != markdown.Code && introducesStep(label) && !IsDone(b.Text) {
			return stepWithin(blocks[i:], true, 0), endsWork(value)
		}
		isSection := b.Kind == markdown.Heading && b.Level != markdown.LabelLevel
		isStep := b.Kind == markdown.Item && (sure || strings.HasPrefix(b.Text, "[ ]"))
		if isSection || isStep || b.Numbered || isImperative(b.Text) {
			break
		}
	}
	if step = stepWithin(blocks, single, 0); isOption(step) {
		return "", sure
	}
	return step, false
}

// titledStep reads under a title such as "What's next", where the date, the branch and the state usually come first.
func titledStep(blocks []markdown.Block) string {
	for i, b := range blocks[:min(len(blocks), mostBlocks)] {
		_, _, labelled := markdown.CutLabel(b.Text)
		name := markdown.Words(b.Text)
		instruction := isImperative(b.Text) && !listWords.in(name) && !strings.Contains(name, " this ")
		opensList := i == 0 && !labelled
		listed := b.Kind == markdown.Item && (opensList || b.Numbered || strings.HasPrefix(b.Text, "["))
		switch {
		case b.Kind == markdown.Heading && instruction && isNumbered(b.Text):
			return stepText(b.Text)
		case b.Kind == markdown.Heading && b.Level != markdown.LabelLevel:
			return ""
		case b.Kind != markdown.Code && (instruction || listed):
			if step := FirstStep(blocks[i : i+1+len(following(blocks, i))]); step != "" {
				return step
			}
		}
	}
	return ""
}

// namedStep is the step that a heading names itself, as "Next: wire the limiter" and "Phase 3 — next task" do.
// Single means that the heading announces one step and not a list.
func namedStep(b markdown.Block) (named string, single bool) {
	label, named, _ := markdown.CutLabel(b.Text)
	if label == "" {
		label, named = markdown.CutReason(b.Text)
	}
	switch labelRank, namedRank := rank(markdown.Words(label)), rank(markdown.Words(named)); {
	case labelRank <= looseRank && namedRank > looseRank:
		label, named = named, label
	case labelRank == unranked:
		label, named = b.Text, ""
	}
	label, _, _ = strings.Cut(label, "(")
	name := markdown.Words(label)
	announces := comingWords.opens(name) && (named != "" || !strings.Contains(name, "session"))
	single = !strings.Contains(name+" ", "s ") && (announces || rank(name) >= nextRank)
	if isGeneric(named) || isGroup(named) || rank(markdown.Words(named)) > unranked {
		return "", single
	}
	return stepText(named), single
}

var announcement = sync.OnceValue(func() *regexp.Regexp {
	const subject = `(?:The n|N)ext(?: step| task| action| up)?|First thing[\w ]{0,20}`
	return regexp.MustCompile(`(?s)(?:^|[.!]\s+)\**(?:` + subject + `)(?::| is(?: to)?)\**\s(.+)`)
})

// unheadedStep is the last resort: a sentence that announces the next step, or an unticked box outside a checklist.
func unheadedStep(blocks []markdown.Block) string {
	excluded := false
	for i, b := range blocks {
		step := ""
		switch {
		case b.Kind == markdown.Heading:
			isLogEntry := i > 0 && entryDateOf(b) != entryDate{}
			excluded = isLogEntry || checklistWords.in(b.Name) || asideWords.in(b.Name) || optionWords.in(b.Name)
		case excluded || b.Kind == markdown.Code:
		case strings.HasPrefix(b.Text, "[ ]"):
			step = FirstStep(blocks[i : i+1])
		case strings.Contains(b.Text, "ext"), strings.Contains(b.Text, "First"):
			if match := announcement().FindStringSubmatch(b.Text); match != nil && !SaysNothing(match[1]) {
				step = stepText(match[1])
			}
		}
		if step != "" {
			return step
		}
	}
	return ""
}
