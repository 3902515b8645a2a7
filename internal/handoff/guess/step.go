package guess

import (
	"cmp"
	"slices"
	"strings"

	"handoff-tui/internal/handoff/markdown"
)

// The bounds on how many sections are read, on the reading of each, and on the length of a step.
const mostTried, deepest, mostBlocks, enoughText = 20, 4, 100, 120

// FirstStep is the first thing still to do in a list of steps, or "".
func FirstStep(blocks []markdown.Block) string { return stepWithin(blocks, false, 0) }

// stepWithin finds the first step. In a section about a single step, prose is that step; in a list of steps it is more
// often a preamble.
func stepWithin(blocks []markdown.Block, single bool, depth int) string {
	if depth > deepest {
		return ""
	}
	blocks = blocks[:min(len(blocks), mostBlocks)]
	fallback := ""
	for i := 0; i < len(blocks); i++ {
		b, step := blocks[i], ""
		switch b.Kind {
		case markdown.Heading:
			below := markdown.Under(blocks, i)
			step = headingStep(b, below, depth)
			i += len(below)
		case markdown.Item:
			below := following(blocks, i)
			step = itemStep(b, below, depth)
			i += len(below)
		case markdown.Row:
			step = rowStep(blocks[:i+1])
		case markdown.Code:
			fallback = cmp.Or(fallback, command(b.Text))
			if i == 0 && depth > 0 { // the command that a colon or a subheading leads to
				step = fallback
			}
		case markdown.Prose:
			if endsWork(b.Text) {
				return ""
			}
			text := stepText(b.Text)
			switch {
			case text == "" || isGroup(text) || isNoStep(b.Text):
			case !isPreamble(b, text, blocks[i+1:], single):
				step = completed(text, following(blocks, i), depth)
			case !strings.HasSuffix(text, ":") && !slices.ContainsFunc(blocks[i+1:], isListed):
				fallback = cmp.Or(fallback, text)
			}
		}
		if step != "" && (len(blocks) == 1 || !isReading(step)) {
			return step
		}
	}
	return fallback
}

func isListed(b markdown.Block) bool { return b.Kind == markdown.Item || b.Kind == markdown.Row }

// following is what belongs to a list item, or the list or code that a paragraph leads to.
func following(blocks []markdown.Block, i int) []markdown.Block {
	own := blocks[i]
	for n, b := range blocks[i+1:] {
		sibling := b.Kind == own.Kind && b.Depth == own.Depth
		if sibling || b.Depth < own.Depth || b.Kind == markdown.Heading {
			return blocks[i+1 : i+1+n]
		}
	}
	return blocks[i+1:]
}

// isPreamble reports whether a paragraph only leads up to the step.
func isPreamble(b markdown.Block, text string, rest []markdown.Block, single bool) bool {
	label, _, _ := markdown.CutLabel(b.Text)
	rest = rest[:min(len(rest), 4)]
	ordersList := len(rest) > 0 && listWords.in(markdown.Words(text))
	switch {
	case introducesStep(label), isNumbered(b.Text), isImperative(text) && !ordersList:
		return false
	case single && !ordersList:
		return slices.ContainsFunc(rest, func(b markdown.Block) bool { return b.Depth == 0 && isImperative(b.Text) })
	case strings.HasSuffix(text, ":"):
		return true
	}
	return slices.ContainsFunc(rest, func(b markdown.Block) bool {
		return isListed(b) || b.Kind == markdown.Heading || isNumbered(b.Text) || isImperative(b.Text)
	})
}

func headingStep(b markdown.Block, below []markdown.Block, depth int) string {
	numbered := isNumbered(b.Text)
	finished := doneWords.opens(b.Name) && !isImperative(b.Text)
	announcesSteps := !numbered && rank(b.Name) > looseRank && len(below) > 0
	switch {
	case finished, isNoStep(b.Text), !numbered && asideWords.opens(b.Name), hedgeWords.opens(b.Name):
		return ""
	case announcesSteps, isGroup(b.Text):
		return stepWithin(below, false, depth+1)
	}
	text := stepText(b.Text)
	if (numbered || instructs(text)) && strings.Count(text, " ") > 1 && !strings.HasSuffix(text, ":") {
		return text
	}
	inner := stepWithin(below, false, depth+1)
	isLabel := b.Level == markdown.LabelLevel && strings.HasSuffix(text, ":")
	if inner == "" && (isLabel || slices.ContainsFunc(below, isListed)) {
		return "" // all that it lists is done
	}
	return joined(text, inner)
}

func itemStep(b markdown.Block, below []markdown.Block, depth int) string {
	if isNoStep(b.Text) || SaysNothing(strings.TrimPrefix(b.Text, "[ ]")) {
		return ""
	}
	text := stepText(b.Text)
	if len(below) > 0 && isGroup(text) {
		return stepWithin(below, false, depth+1)
	}
	return completed(text, below, depth)
}

// completed finishes a step that ends in a colon with what it leads to.
func completed(text string, below []markdown.Block, depth int) string {
	if !strings.HasSuffix(text, ":") && !strings.HasSuffix(text, "：") {
		return text
	}
	inner := stepWithin(below, true, depth+1)
	if inner == "" && (len(below) == 0 || slices.ContainsFunc(below, isListed)) {
		return "" // all that it lists is done, or not filled in
	}
	return joined(text, inner)
}

func joined(opening, step string) string {
	if opening = strings.TrimRight(opening, ":： "); opening == "" || step == "" {
		return opening + step
	}
	return markdown.Clip(opening + ": " + step)
}

// rowStep reads the last of the blocks, a table row, by the first header before it.
func rowStep(blocks []markdown.Block) string {
	cells := markdown.Cells(blocks[len(blocks)-1].Text)
	finished := func(cell string) bool { return len(cell) < 16 && doneWords.opens(markdown.Words(cell)) }
	if slices.ContainsFunc(cells, IsDone) || slices.ContainsFunc(cells, finished) {
		return ""
	}
	if at := slices.IndexFunc(blocks, func(b markdown.Block) bool { return b.Kind == markdown.Header }); at >= 0 {
		cells = cells[min(len(cells), max(0, markdown.Column(markdown.Cells(blocks[at].Text), actionKeys...))):]
	}
	for _, cell := range cells {
		if len(markdown.Words(cell)) > 6 && !isGroup(cell) {
			return stepText(cell)
		}
	}
	return ""
}

// command is the first line of a code block that is not a comment or a change of folder.
func command(text string) string {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		onlyMoves := strings.HasPrefix(line, "cd ") && !strings.Contains(line, "&&")
		if line != "" && line[0] != '#' && !onlyMoves && !isNoStep(line) {
			return markdown.Statement("`` " + line + " ``")
		}
	}
	return ""
}

// stepText is a step without its box, number, emoji or label, and without the state before it or the detail after it.
func stepText(marked string) string {
	for _, box := range []string{"[ ]", "[~]", "[-]", "[/]", "[!NOTE]", "[!TIP]", "[!IMPORTANT]"} {
		marked = strings.TrimSpace(strings.TrimPrefix(marked, box))
	}
	if label, value, _ := markdown.CutLabel(marked); value != "" && introducesStep(label) {
		marked = value
	}
	if rest, _ := markdown.WithoutGaps(marked); markdown.IsBlank(rest) || markdown.IsAside(marked) {
		return ""
	}
	text := strings.TrimLeftFunc(markdown.Plain(marked), markdown.IsOrnament)
	if isNumbered(text) {
		_, text, _ = strings.Cut(text, " ")
		text = strings.TrimLeftFunc(text, markdown.IsOrnament)
	}
	for reportsState(text) {
		_, text, _ = strings.Cut(text, ". ")
	}
	if strings.HasPrefix(marked, "**") || isImperative(text) {
		return sentencesUpTo(text, enoughText)
	}
	return text
}
