package handoff

import (
	"cmp"
	"strings"
)

func (d *document) nextAction(format Format) string {
	switch format {
	case PlanFormat:
		return ""
	case Task:
		return statement(d.front.get("task").value())
	case Memory:
		if remaining, line := d.section("remaining"); line > 0 {
			return firstStatement(remaining)
		}
	case Relay:
		if declared := d.front.get("next_action").value(); !isBlank(declared) {
			return plain(declared)
		}
		actions, _ := d.section("next actions")
		return firstStep(actions, false)
	case Payload:
		return d.headedStep()
	}
	if step := d.keyedStep(); step != "" || isJSON(d.body) {
		return step
	}
	for _, tag := range []string{"next_action", "next_actions", "next_step", "next_steps", "work_remaining", "remaining_work"} {
		if blocks := d.tagged(tag); len(blocks) > 0 {
			single := tag == "next_action"
			if step := firstStep(blocks[max(0, pointedStep(blocks, true)):], single); step != "" || saysNothing(blocks[0].text) && !isPlaceholder(blocks[0].text) {
				return step
			}
		}
	}
	return d.headedStep()
}

// tagged is the Markdown between an opening tag that starts a line and its closing tag.
func (d *document) tagged(name string) []block {
	for rest := d.body; ; {
		i := strings.IndexByte(rest, '<')
		if i < 0 || len(rest) < i+len(name)+2 {
			return nil
		}
		tag, first := rest[i:i+len(name)+2], i == 0 || rest[i-1] == '\n' || rest[i-1] == ' '
		if rest = rest[i+1:]; first && strings.EqualFold(tag, "<"+name+">") {
			inner, _, _ := strings.Cut(rest[len(name)+1:], "</"+tag[1:])
			return parseBlocks(dedent(inner), 0)
		}
	}
}

// headedStep takes the first step under the best heading or label that has one.
func (d *document) headedStep() string {
	const mostTried = 20
	leads := d.leads()
	for _, l := range leads[:min(len(leads), mostTried)] {
		if step, settled := d.stepAt(l); step != "" || settled {
			return step
		}
	}
	return d.firstOpenBox()
}

// stepAt reads the step that a heading or label introduces. Settled means that it surely says that nothing is left.
func (d *document) stepAt(l lead) (step string, settled bool) {
	i, b := l.index, d.blocks[l.index]
	switch {
	case b.kind == row:
		return statement(strings.Join(Cells(b.text)[1:], " ")), false
	case b.kind != heading:
		_, value, _ := cutLabel(b.text)
		if isDone(b.text) || words(value) != "" && isGeneric(value) { // "Next session: July 7" is no step
			return "", false
		}
		if value == "" {
			return firstStep(following(d.blocks, i), false), false
		}
		b.text, b.kind = value, prose
		return firstStep(append([]block{b}, following(d.blocks, i)...), true), false
	case i == 0 && b.level == 1:
		return titledStep(under(d.blocks, i), l.rank), false
	}
	blocks := under(d.blocks, i)
	if len(blocks) == 0 && b.level == labelLevel && i+1 < len(d.blocks) && d.blocks[i+1].level == labelLevel {
		blocks = d.blocks[i+1 : i+2+len(under(d.blocks, i+1))]
	}
	if len(blocks) > 0 && blocks[0].kind != heading && !isPlaceholder(blocks[0].text) && saysNothing(blocks[0].text) && !turns(blocks[0].text) {
		return "", l.rank >= nextRank
	}
	if at := pointedStep(blocks, l.rank >= nextRank); at >= 0 {
		if _, value, _ := cutLabel(blocks[at].text); !isPlaceholder(value) && saysNothing(value) {
			return "", true
		}
		blocks = blocks[at:]
	}
	named, single := namedStep(b)
	step = firstStep(blocks, single)
	if named != "" && (step == "" || single || imperatives.opens(words(named))) {
		return joined(plain(named), step), false
	}
	// Under "Start here" or "How to resume", whatever is not an instruction describes the state.
	if l.rank <= sessionRank && resumeWords.in(b.name) && !instructs(step) {
		return "", false
	}
	return step, false
}

// titledStep reads under a title such as "What's next". It heads the whole file, so what counts is a step straight
// after it or a first heading that is one, and not the date, branch or account of the state that usually stand there.
func titledStep(blocks []block, rank int) string {
	introduced := false // by a sentence that is no instruction
	for i, b := range blocks[:min(len(blocks), 60)] {
		name, step := words(b.text), ""
		_, _, labelled := cutLabel(b.text)
		instruction := imperatives.opens(name) && !strings.Contains(name, " this ") && !startsWith(name, "read") && !startsWith(name, "do not")
		switch {
		case b.kind == heading && rank >= nextRank && instruction && isNumbered(b.text):
			return stepText(b.text)
		case b.level == labelLevel:
			introduced = true
		case b.kind == heading:
			return ""
		case b.kind == code:
		case instruction, b.kind == item && (strings.HasPrefix(b.text, "[") || !introduced && (b.numbered || rank >= remainingRank && !labelled)):
			step = firstStep(blocks[i:i+1+len(following(blocks, i))], false)
		case b.kind == prose:
			introduced = strings.HasSuffix(b.text, ":") && !strings.Contains(name, "order")
		}
		if step != "" {
			return step
		}
	}
	return ""
}

// pointedStep finds a "Next:" or "Start with:" that follows a section's account of the state, or gives -1.
func pointedStep(blocks []block, listsSteps bool) int {
	for i, b := range blocks[:min(len(blocks), 60)] {
		if label, value, ok := cutLabel(b.text); ok && value != "" && b.depth <= 1 && b.kind != code && introducesStep(label) && !isDone(b.text) {
			return i
		}
		if b.kind == heading && b.level != labelLevel || b.numbered || b.kind == item && (listsSteps || strings.HasPrefix(b.text, "[ ]")) ||
			imperatives.opens(words(b.text)) {
			break
		}
	}
	return -1
}

// namedStep is the step that a heading names itself, as "Next: wire the limiter" and "Phase 3 — next task" do.
// Single means that the heading announces one step and not a list.
func namedStep(b block) (named string, single bool) {
	label, named, _ := cutLabel(b.text)
	if label == "" {
		label, named = cutReason(b.text)
	}
	if rank(words(label)) <= looseRank {
		label, named = named, label
	}
	if rank(words(label)) <= looseRank {
		label, named = b.text, ""
	}
	label, _, _ = strings.Cut(label, "(")
	name := words(label)
	single = !strings.Contains(name+" ", "s ") && (rank(name) >= nextRank || named != "" && comingWords.opens(name))
	if isGroup(named) || isGeneric(named) || rank(words(named)) > unranked {
		named = ""
	}
	return stepText(named), single
}

// firstOpenBox is the last resort: the first unticked box outside a checklist.
func (d *document) firstOpenBox() string {
	routine := false
	for i, b := range d.blocks {
		if b.kind == heading {
			routine = checklistWords.in(b.name) || asideWords.in(b.name)
		} else if b.kind == item && !routine && strings.HasPrefix(b.text, "[ ]") {
			if step := firstStep(d.blocks[i:i+1], false); step != "" {
				return step
			}
		}
	}
	return ""
}

// keyedStep reads the step from the front matter, or from a body that is data.
func (d *document) keyedStep() string {
	next := d.keyed(func(key string) int {
		if r := rank(words(key)); r >= nextRank || d.data || len(d.blocks) == 0 {
			return r
		}
		return unranked
	})
	// "now" is what to do first in some files, and what was being done in others.
	now := d.keyed(oneOf("now"))
	if imperatives.opens(words(now)) {
		return now
	}
	if saysNothing(next) {
		next = ""
	}
	return cmp.Or(next, now)
}
