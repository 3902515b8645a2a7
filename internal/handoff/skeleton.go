package handoff

import (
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
	content
)

// isSkeleton reports whether a document holds only what its template came with. Advice and details could be a writer's
// own, so they count as part of a template only where two statements show that it is one.
func (d *document) isSkeleton(notes guess.Notes, nextAction string) bool {
	if fillingOf(nextAction) == content {
		return false
	}
	var counts [content + 1]int
	for _, text := range d.statements(notes) {
		counts[fillingOf(text)]++
		if counts[content] > 0 {
			return false
		}
	}
	return counts[advice]+counts[detail] == 0 || counts[advice]+counts[placeholder] >= 2
}

// statements lists the texts of a document, apart from headings and the lists of files that tools fill in.
func (d *document) statements(notes guess.Notes) []string {
	var texts []string
	keys := []string{"summary", "goal", "description", "topic", "task", "state", "done", "completed", "next action"}
	for _, name := range keys {
		texts = appendTexts(texts, "", notes.Front.Get(name))
	}
	parsedAsYAML := d.language == data.MaybeYAML && d.dataErr == nil
	if d.isData() || parsedAsYAML {
		return appendTexts(texts, "", d.data)
	}
	generated := false
	for _, b := range d.blocks {
		switch {
		case b.Kind == markdown.Heading:
			generated = b.Name == "key files" || b.Name == "changed files"
		case generated, b.Kind == markdown.Header:
		case b.Kind == markdown.Code:
			texts = append(texts, strings.Split(b.Text, "\n")...)
		default:
			texts = append(texts, b.Text)
		}
	}
	return texts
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
	text = strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(text, "[ ]"), "[x]"))
	_, value, labelled := markdown.CutLabel(text)
	if !labelled || markdown.IsPlaceholder(text) || markdown.IsAside(text) {
		value = text
	}
	rest, hasGaps := markdown.WithoutGaps(value)
	ownWords := len(strings.Fields(markdown.Words(rest)))
	// Chinese and Japanese have no spaces, so a text is short only if it has few bytes too.
	short := ownWords <= 2 && len(rest) <= 32
	offersChoices := labelled && ownWords <= 8 && strings.Contains(value, " | ")
	switch {
	case hasGaps && ownWords == 0:
		return placeholder
	case markdown.IsBlank(value):
		return empty
	case markdown.IsAside(value), advisesWriter(markdown.Words(value)):
		return advice
	case short && (labelled || hasGaps), offersChoices:
		return detail
	}
	return content
}

func advisesWriter(words string) bool {
	openings := []string{"describe", "summarize", "summarise", "briefly", "brief description", "list", "what", "e g"}
	phrases := []string{
		"this template", "this file", "this document", "fill this", "fill in", "fill out", "replace this",
		"end of each session", "end of every session", "goes here", "go here",
	}
	opens := func(opening string) bool { return markdown.StartsWith(words, opening) }
	holds := func(phrase string) bool { return strings.Contains(words, phrase) }
	const longest = 200
	return len(words) < longest && (slices.ContainsFunc(openings, opens) || slices.ContainsFunc(phrases, holds))
}
