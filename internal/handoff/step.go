package handoff

import (
	"cmp"
	"slices"
	"strings"
)

// firstStep is the first thing still to do in a section. In a section about a single step, prose is that step; in a
// list of steps it is more often a preamble.
func firstStep(blocks []block, single bool) string { return stepWithin(blocks, single, 0) }

func stepWithin(blocks []block, single bool, depth int) string {
	const deepest, mostBlocks = 4, 200
	if depth > deepest {
		return ""
	}
	blocks = blocks[:min(len(blocks), mostBlocks)]
	fallback := ""
	for i := 0; i < len(blocks); i++ {
		b, step := blocks[i], ""
		switch b.kind {
		case heading:
			below := under(blocks, i)
			step = headingStep(b, below, depth)
			i += len(below)
		case item:
			below := following(blocks, i)
			step = itemStep(b, below, depth)
			i += len(below)
		case row:
			step = rowStep(blocks[:i+1])
		case code:
			fallback = cmp.Or(fallback, command(b.text))
		case prose:
			if saysNothing(b.text) && !isPlaceholder(b.text) && !turns(b.text) {
				return ""
			}
			text := stepText(b.text)
			if !isPreamble(b, text, blocks[i+1:], single) {
				step = completed(text, following(blocks, i), depth)
			} else if !strings.HasSuffix(text, ":") && !slices.ContainsFunc(blocks[i+1:], isListed) {
				fallback = cmp.Or(fallback, text)
			}
		}
		if step != "" {
			return step
		}
	}
	return fallback
}

func isListed(b block) bool { return b.kind == item || b.kind == row }

// following is what belongs to a list item, or the list or code that a paragraph leads to.
func following(blocks []block, i int) []block {
	rest := blocks[i+1:]
	end := slices.IndexFunc(rest, func(b block) bool {
		if blocks[i].kind == item {
			return b.depth < blocks[i].depth || b.depth == blocks[i].depth && b.kind == item
		}
		return b.kind == heading || b.kind == prose && b.depth <= blocks[i].depth
	})
	if end < 0 {
		return rest
	}
	return rest[:end]
}

func isPreamble(b block, text string, rest []block, single bool) bool {
	name := words(text)
	label, _, labelled := cutLabel(b.text)
	switch {
	case text == "" || isDone(b.text) || isGroup(text) || isRemark(b.text):
		return true
	case labelled && introducesStep(label), isNumbered(b.text):
		return false
	case strings.HasSuffix(text, ":"):
		return !imperatives.opens(name) || strings.Contains(name, "order") || strings.Contains(name, "following") || strings.Contains(name, "these")
	case imperatives.opens(name) && !strings.Contains(name, "order"):
		return false
	case single:
		return strings.Contains(name, " following ") && len(rest) > 0 ||
			!strings.HasPrefix(b.text, "**") && slices.ContainsFunc(rest[:min(len(rest), 3)], func(b block) bool { return b.numbered }) ||
			slices.ContainsFunc(rest[:min(len(rest), 3)], func(b block) bool { return b.kind == prose && imperatives.opens(words(b.text)) })
	}
	return slices.ContainsFunc(rest[:min(len(rest), 4)], func(b block) bool { return isListed(b) || b.kind == heading || isNumbered(b.text) })
}

func headingStep(b block, below []block, depth int) string {
	numbered := isNumbered(b.text)
	switch {
	case isDone(b.text) || doneWords.opens(b.name) && !imperatives.opens(b.name), !numbered && asideWords.opens(b.name):
		return ""
	case isGroup(b.text) || !numbered && rank(b.name) > unranked && len(below) > 0:
		return stepWithin(below, false, depth+1)
	}
	text := stepText(b.text)
	_, named, _ := cutLabel(b.text)
	if (numbered || imperatives.opens(b.name) || imperatives.opens(words(named))) && strings.Count(text, " ") > 1 && !strings.HasSuffix(text, ":") {
		return text
	}
	inner := stepWithin(below, false, depth+1)
	if inner == "" && (b.level == labelLevel && !numbered || slices.ContainsFunc(below, isListed)) {
		return "" // all that it lists is done
	}
	return joined(text, inner)
}

func itemStep(b block, below []block, depth int) string {
	if isDone(b.text) || isRemark(b.text) || saysNothing(strings.TrimPrefix(b.text, "[ ]")) {
		return ""
	}
	text := stepText(b.text)
	if len(below) > 0 && isGroup(text) {
		return stepWithin(below, false, depth+1)
	}
	return completed(text, below, depth)
}

// completed finishes a step that ends in a colon with what it leads to.
func completed(text string, below []block, depth int) string {
	if !strings.HasSuffix(text, ":") && !strings.HasSuffix(text, "：") {
		return text
	}
	return joined(text, stepWithin(below, true, depth+1))
}

func joined(lead, step string) string {
	if lead = strings.TrimRight(lead, ":： "); lead == "" || step == "" {
		return lead + step
	}
	return clip(lead + ": " + step)
}

// rowStep reads the last of the blocks, a table row, by the nearest header before it.
func rowStep(blocks []block) string {
	values := Cells(blocks[len(blocks)-1].text)
	if slices.ContainsFunc(values, func(cell string) bool { return isDone(cell) || len(cell) < 16 && doneWords.opens(words(cell)) }) {
		return ""
	}
	for _, b := range slices.Backward(blocks) {
		if b.kind == header {
			for _, name := range actionKeys {
				if i := column(Cells(b.text), name); i >= 0 && i < len(values) && len(words(values[i])) > 6 {
					return stepText(values[i])
				}
			}
			break
		}
	}
	if i := slices.IndexFunc(values, func(cell string) bool { return len(words(cell)) > 6 && !isGroup(cell) }); i >= 0 {
		return stepText(values[i])
	}
	return ""
}

// command is the first line of a code block that is not a comment or a change of folder.
func command(text string) string {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' && (!strings.HasPrefix(line, "cd ") || strings.Contains(line, "&&")) {
			return statement("`` " + line + " ``")
		}
	}
	return ""
}

// stepText is a step without its box, number, emoji or "Start with:", and without the later sentences of a long one
// that opens with the action. Any other may come to the action late.
func stepText(marked string) string {
	for _, box := range []string{"[ ]", "[~]", "[-]", "[/]", "[!NOTE]", "[!TIP]", "[!IMPORTANT]"} {
		marked = strings.TrimPrefix(marked, box)
	}
	if label, value, ok := cutLabel(strings.TrimSpace(marked)); ok && value != "" && introducesStep(label) {
		marked = value
	}
	if isBlank(marked) || strings.HasPrefix(marked, "(") && strings.IndexByte(marked, ')') == len(marked)-1 {
		return ""
	}
	text := strings.TrimLeftFunc(plain(marked), isOrnament)
	if number, rest, ok := strings.Cut(text, " "); ok && isNumber(number) {
		text = strings.TrimLeftFunc(rest, isOrnament)
	}
	const enough = 120
	if len(text) > enough && (strings.HasPrefix(strings.TrimSpace(marked), "**") || imperatives.opens(words(text))) {
		if end := strings.Index(text[enough:], ". "); end >= 0 {
			text = text[:enough+end+1]
		}
	}
	return text
}
