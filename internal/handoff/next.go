package handoff

import (
	"cmp"
	"slices"
	"strings"
)

// How surely a heading, label or key introduces the next action.
const (
	unranked = iota
	looseRank
	strayLabelRank // "Next:" somewhere in the text, which may belong to an old entry
	sessionRank
	remainingRank
	openingLabelRank // "Next:" among the first statements
	nextRank
	firstRank
)

func rank(name string) int {
	const longest = 90
	switch {
	case len(name) > longest, startsWith(name, "next js"):
		return unranked
	case firstWords.in(name):
		return firstRank
	case nextWords.in(name) || name == "next":
		if slices.ContainsFunc([]string{"previous", "old", "original"}, func(word string) bool { return startsWith(name, word) }) {
			return unranked
		}
		return nextRank
	}
	found := unranked
	switch {
	case remainingWords.in(name):
		found = remainingRank
	case sessionWords.in(name):
		found = sessionRank
	case startsWith(name, "next") || strings.HasSuffix(name, " next"):
		found = remainingRank
	case looseWords.in(name):
		found = looseRank
	}
	if found != unranked && (asideWords.in(name) || doneWords.opens(name)) {
		return unranked
	}
	return found
}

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
		return firstStep(actions, false)
	case Payload:
		steps, _ := d.section("next steps")
		return firstStep(steps, false)
	}
	if step := d.keyedStep(); step != "" || isJSON(d.body) {
		return step
	}
	for _, tag := range []string{"next_action", "next_steps", "work_remaining", "remaining_work"} {
		if blocks := d.tagged(tag); len(blocks) > 0 {
			return firstStep(blocks, tag == "next_action")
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

// headedStep takes the first step under the surest heading or label that has one, and the earliest among equals.
func (d *document) headedStep() string {
	const mostTried = 20
	type lead struct{ index, rank int }
	var leads []lead
	for i := range d.blocks {
		if r := d.leadRank(i); r != unranked {
			leads = append(leads, lead{i, r})
		}
	}
	slices.SortStableFunc(leads, func(a, b lead) int { return b.rank - a.rank })
	for _, l := range leads[:min(len(leads), mostTried)] {
		if step, settled := d.stepAt(l.index); step != "" || settled && l.rank >= nextRank {
			return step
		}
	}
	return d.firstOpenBox()
}

func (d *document) leadRank(i int) int {
	const opening = 12
	b := &d.blocks[i]
	if b.kind == heading {
		if b.level == labelLevel {
			return min(rank(b.name), nextRank)
		}
		return rank(b.name)
	}
	label, _, ok := cutLabel(b.text)
	if b.kind == row {
		label, _, ok = strings.Cut(strings.TrimPrefix(b.text, "|"), "|")
	}
	if !ok || b.kind == code || b.kind == header || b.depth > 1 || len(label) > 48 {
		return unranked
	}
	switch r := rank(words(label)); {
	case r >= nextRank && i < opening:
		return openingLabelRank
	case r >= nextRank:
		return strayLabelRank
	case r > looseRank && b.kind != row:
		return looseRank
	}
	return unranked
}

// stepAt reads the step that a heading or label introduces. Settled means that it says that nothing is left.
func (d *document) stepAt(i int) (step string, settled bool) {
	b := d.blocks[i]
	_, value, _ := cutLabel(b.text)
	if b.kind == row {
		return statement(strings.Join(Cells(b.text)[1:], " ")), false
	}
	if b.kind != heading {
		if value == "" {
			return firstStep(following(d.blocks, i), false), false
		}
		b.text, b.kind = value, prose
		return firstStep(append([]block{b}, following(d.blocks, i)...), true), false
	}
	blocks := under(d.blocks, i)
	if i == 0 && b.level == 1 {
		// A title such as "What's next" heads the whole file, so only what comes straight after it counts.
		if end := slices.IndexFunc(blocks, func(b block) bool { return b.kind == heading }); end >= 0 {
			blocks = blocks[:end]
		}
		blocks = slices.DeleteFunc(slices.Clone(blocks), func(b block) bool { return b.kind == prose && !imperatives.opens(words(b.text)) })
		return firstStep(blocks, false), false
	}
	if len(blocks) == 0 && b.level == labelLevel && i+1 < len(d.blocks) && d.blocks[i+1].level == labelLevel {
		blocks = d.blocks[i+1 : i+2+len(under(d.blocks, i+1))]
	}
	if len(blocks) > 0 && blocks[0].kind != heading && !isPlaceholder(blocks[0].text) && saysNothing(blocks[0].text) {
		return "", true
	}
	single := !strings.Contains(b.name, "s ") && !strings.HasSuffix(b.name, "s") && rank(b.name) >= nextRank
	step = firstStep(blocks, single)
	// A heading may name the step itself: "Next: wire the limiter".
	label, named, _ := cutLabel(b.text)
	if label == "" {
		label, named = cutReason(b.text)
	}
	if name := words(named); rank(words(label)) > looseRank && name != "" && !isGroup(named) && (step == "" || imperatives.opens(name) && single) {
		return joined(plain(named), step), false
	}
	return step, false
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
		if r := rank(words(key)); r >= nextRank || r > looseRank && d.data {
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
