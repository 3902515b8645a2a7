package handoff

import (
	"cmp"
	"slices"
	"strings"

	"handoff-tui/internal/handoff/guess"
	"handoff-tui/internal/handoff/markdown"
)

// readNextAction takes the next action that a document declares, and guesses one where it declares none.
func (h *Handoff) readNextAction(d *document, notes guess.Notes) {
	h.NextAction = d.declaredAction(h.Format, notes)
	hasRemaining := h.Format == Memory && d.has("remaining")
	switch {
	case h.NextAction != "", hasRemaining, h.Format == PlanFormat, h.Format == Task:
		return
	case h.Format == Relay:
		actions, _ := d.section("next actions")
		h.NextAction = guess.FirstStep(actions)
	default:
		h.NextAction = notes.NextAction()
	}
	h.Guessed = h.NextAction != ""
}

func (d *document) declaredAction(format Format, notes guess.Notes) string {
	switch format {
	case Task:
		return markdown.Statement(d.front.get("task").value())
	case Memory:
		remaining, _ := d.section("remaining")
		return guess.FirstStatement(remaining)
	case Relay:
		return cmp.Or(markdown.Statement(d.front.get("next_action").value()), d.listedStep("next actions"))
	case Payload:
		return d.listedStep("next steps")
	case Notes:
		for _, value := range []string{notes.Front.Get("next action").Text, notes.Data.Get("next action").Text} {
			if !guess.SaysNothing(value) {
				return markdown.Plain(value)
			}
		}
	}
	return ""
}

// RelayAction is what a relay's next_action may say for this text: its own next_action key, or else the step that opens
// its Next actions section. It is never a guess.
func (h Handoff) RelayAction() string {
	return parseDocument(h.Text).declaredAction(Relay, guess.Notes{})
}

// listedStep is the first step of a format's own section, where there is no doubt which that is: the document has one
// such section, and that opens with a list of whole steps or is one paragraph.
func (d *document) listedStep(heading string) string {
	blocks, line := d.section(heading)
	repeated := slices.ContainsFunc(d.blocks, func(b markdown.Block) bool {
		return b.Line > line && b.Level != markdown.LabelLevel && markdown.StartsWith(b.Name, heading)
	})
	if repeated {
		return ""
	}
	for _, b := range blocks {
		isStep := b.Kind == markdown.Item && b.Depth == 1
		isParagraph := b.Kind == markdown.Prose && len(blocks) == 1
		if isStep && guess.IsDone(b.Text) {
			continue
		}
		step := markdown.Statement(strings.TrimPrefix(b.Text, "[ ]"))
		whole := !strings.HasSuffix(step, ":") && !guess.SaysNothing(step) && !markdown.IsAside(b.Text)
		if whole && (isStep || isParagraph) {
			return step
		}
		break
	}
	return ""
}

// readTitle prefers what the format itself calls the work.
func (h *Handoff) readTitle(d *document, notes guess.Notes) {
	switch h.Format {
	case Task:
		h.Title = h.NextAction
	case Relay:
		h.Title = cmp.Or(notes.Subject(), h.NextAction)
	case Memory:
		done, _ := d.section("done")
		h.Title = guess.FirstStatement(done)
	}
	if h.Title == "" {
		h.Title = notes.Title(h.Path, h.NextAction)
	}
}
