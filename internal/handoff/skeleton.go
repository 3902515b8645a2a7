package handoff

import (
	"iter"
	"slices"
	"strings"

	"handoff-tui/internal/handoff/data"
	"handoff-tui/internal/handoff/guess"
	"handoff-tui/internal/handoff/markdown"
)

// filling says how much of a writer's own a statement holds.
type filling uint8

const (
	empty       filling = iota
	placeholder         // nothing but a template's gaps
	advice              // what a template tells its writer
	detail              // a short value, such as a status, which a template may come with
	vague               // a line in general terms, which is a hint in a template and a writer's own anywhere else
	instruction         // a line that tells of no work in particular, which is a hint only in an evident template
	content
)

// manyGaps is the number of placeholders and empty fields from which a document is evidently a template.
const manyGaps = 6

// isSkeleton reports whether a document holds only what its template came with. Advice and details could be a writer's
// own, so they count as part of a template only where two signs show that it is one. Vague lines need three signs
// each, and instructions need it to be evident: from its many gaps, or a heading that calls it a template.
func (d *document) isSkeleton(notes guess.Notes, nextAction string) bool {
	if d.explainsTemplate() {
		return true
	}
	if namesWork(nextAction) {
		return false
	}
	var counts [content + 1]int
	for f := range d.fillings(notes) {
		if f == content {
			return false
		}
		counts[f]++
	}
	signs := counts[advice] + counts[placeholder] + d.unclosedTags()
	if signs > 0 { // real handoffs keep a template's comments too, so those are no sign by themselves
		signs += strings.Count(d.body, "<!--")
	}
	declared := d.callsItselfTemplate()
	if counts[vague]*3 > signs && !declared {
		return false
	}
	// A lone instruction is more likely the one line that somebody has filled in.
	alone := counts[instruction] == 1 && counts[vague] == 0
	evident := declared || counts[placeholder] >= manyGaps
	if counts[instruction] > 0 && (alone || !evident) {
		return false
	}
	return signs >= 2 || counts[advice]+counts[detail]+counts[vague]+counts[instruction] == 0
}

// namesWork reports whether a next action is its writer's own, even if it is as plain as "Run the tests".
func namesWork(nextAction string) bool {
	const longestPlain = 12
	words := strings.Fields(markdown.Words(nextAction))
	longHint := len(words) > longestPlain && slices.ContainsFunc(words, hintWords.has)
	return fillingOf(nextAction) >= vague && ownWords(words) > 0 && !longHint
}

// explainsTemplate reports whether a document has a template as its title, and shows that template in a fence. The rest
// is then directions and examples.
func (d *document) explainsTemplate() bool {
	if len(d.blocks) == 0 || !namesTemplate(d.blocks[0].Name) {
		return false
	}
	return slices.ContainsFunc(d.blocks, func(b markdown.Block) bool {
		isGap := func(line string) bool { return fillingOf(strings.TrimLeft(line, "#0123456789.")) == placeholder }
		isDocument := b.Kind == markdown.Code && strings.HasPrefix(strings.TrimSpace(b.Text), "#")
		return isDocument && slices.ContainsFunc(strings.Split(b.Text, "\n"), isGap)
	})
}

// unclosedTags counts the placeholders such as <goal> that stand alone on a line, where Markdown takes them for tags.
func (d *document) unclosedTags() (count int) {
	if strings.Contains(d.body, "</") {
		return 0
	}
	for line := range strings.Lines(d.body) {
		name, opens := strings.CutPrefix(strings.TrimSpace(line), "<")
		isBreak := slices.Contains([]string{"br", "hr"}, strings.TrimRight(name, "/>"))
		if opens && strings.HasSuffix(name, ">") && !strings.Contains(name, " ") && !isBreak {
			count++
		}
	}
	return count
}

func (d *document) callsItselfTemplate() bool {
	return slices.ContainsFunc(d.blocks, func(b markdown.Block) bool { return namesTemplate(b.Name) })
}

// fillings judges each statement of a document.
func (d *document) fillings(notes guess.Notes) iter.Seq[filling] {
	var texts []string
	keys := []string{"summary", "goal", "description", "topic", "task", "state", "done", "completed", "next action"}
	for _, name := range keys {
		texts = appendTexts(texts, "", notes.Front.Get(name))
	}
	blocks := d.blocks
	parsedAsYAML := d.language == data.MaybeYAML && d.dataErr == nil
	if d.isData() || parsedAsYAML {
		texts, blocks = appendTexts(texts, "", d.data), nil
	}
	return func(yield func(filling) bool) {
		for _, text := range texts {
			if !yield(fillingOf(text)) {
				return
			}
		}
		yieldBlocks(blocks, yield)
	}
}

func yieldBlocks(blocks []markdown.Block, yield func(filling) bool) {
	most := content
	templateLevel := 0 // of a section that holds a template, with all its subsections
	for i, b := range blocks {
		inTemplate := templateLevel > 0 && b.Level > templateLevel
		if b.Kind == markdown.Heading && !inTemplate {
			most, templateLevel = mostUnder(b.Name), 0
			if i > 0 && b.Level > 1 && namesTemplate(b.Name) {
				templateLevel = b.Level
			}
		}
		isBareLabel := b.Level == markdown.LabelLevel && len(markdown.Under(blocks, i)) == 0
		if isBareLabel && isEmptyField(b.Text) && !yield(placeholder) {
			return
		}
		for _, statement := range statements(b) {
			if !yield(min(blockFilling(statement), most)) {
				return
			}
		}
	}
}

// statements splits a paragraph whose first line is an empty field, since a form may have one on each line.
func statements(b markdown.Block) []markdown.Block {
	first, _, _ := strings.Cut(b.Text, "\n")
	if b.Kind != markdown.Prose || !isEmptyField(first) {
		return []markdown.Block{b}
	}
	var lines []markdown.Block
	for line := range strings.SplitSeq(b.Text, "\n") {
		lines = append(lines, markdown.Block{Kind: markdown.Prose, Text: line})
	}
	return lines
}

// mostUnder is the most that a statement under a heading can count for.
func mostUnder(heading string) filling {
	switch {
	case heading == "key files", heading == "changed files": // tools fill these in
		return empty
	case headsStandingText(heading):
		return detail
	case strings.HasSuffix(heading, " checklist"), strings.HasSuffix(heading, " check"):
		return vague
	}
	return content
}

func blockFilling(b markdown.Block) filling {
	switch b.Kind {
	case markdown.Heading:
		if namesTemplate(b.Name) {
			return placeholder
		}
		return empty
	case markdown.Header:
		return empty
	case markdown.Row:
		return rowFilling(markdown.Cells(b.Text))
	case markdown.Code:
		return codeFilling(b.Text)
	case markdown.Item:
		if isEmptyField(b.Text) {
			return placeholder
		}
	case markdown.Prose:
		if isEmptyField(b.Text) {
			return advice // it may lead to a list, so it is no gap for certain
		}
	}
	return fillingOf(b.Text)
}

// isEmptyField reports whether a line is a label with nothing after it, as in a form.
func isEmptyField(line string) bool {
	_, value, labelled := markdown.CutLabel(line)
	return labelled && (value == "" || strings.HasSuffix(value, " :"))
}

// codeFilling judges a fence, which in a template holds sample commands or the template itself.
func codeFilling(code string) filling {
	most := empty
	for line := range strings.Lines(code) {
		f := fillingOf(line)
		if _, hasGaps := markdown.WithoutGaps(line); hasGaps || strings.HasPrefix(line, "#") || isRoutineCommand(line) {
			f = min(f, vague)
		}
		most = max(most, f)
	}
	return most
}

// rowFilling takes a short first cell as the label of the others.
func rowFilling(cells []string) filling {
	const longestLabel = 32
	if len(cells) == 1 || len(cells[0]) > longestLabel {
		return fillingOf(strings.Join(cells, " "))
	}
	f := fillingOf(cells[0] + ": " + strings.Join(cells[1:], " "))
	if f <= detail && fillingOf(cells[0]) == placeholder {
		return placeholder
	}
	return f
}

func appendTexts(texts []string, label string, v data.Value) []string {
	if v.Text != "" {
		return append(texts, label+v.Text)
	}
	for _, item := range v.Items {
		texts = appendTexts(texts, "", item)
	}
	for _, f := range v.Fields {
		texts = appendTexts(texts, f.Key+": ", f.Value)
	}
	return texts
}

func fillingOf(text string) filling {
	text = strings.TrimSpace(strings.TrimLeft(text, "-> \t"))
	text = strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(text, "[ ]"), "[x]"))
	_, value, labelled := markdown.CutLabel(text)
	if !labelled || markdown.IsPlaceholder(text) || markdown.IsAside(text) {
		value = text
	}
	rest, hasGaps := markdown.WithoutGaps(value)
	rest, hasSamples := withoutSamples(rest)
	hasGaps = hasGaps || hasSamples
	words := strings.Fields(markdown.Words(rest))
	// Chinese and Japanese have no spaces, so a text is short only if it has few bytes too.
	short := len(words) <= 2 && len(rest) <= 32
	separatesChoices := strings.Contains(value, " | ") || strings.Contains(value, " / ")
	isField := labelled || hasGaps
	offersChoices := len(words) <= 8 && separatesChoices
	switch {
	case hasGaps && len(words) == 0:
		return placeholder
	case markdown.IsBlank(value):
		return empty
	case markdown.IsAside(value), advisesWriter(words):
		return advice
	case labelled && offersChoices, isField && (short || namesNoWork(words)):
		return detail
	case isVague(words), isRoutineCommand(value), offersChoices:
		return vague
	case isInstruction(words) && !namesSpecifics(rest):
		return instruction
	}
	return content
}
