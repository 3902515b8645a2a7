package standin

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"handoff-tui/internal/standin/script"
)

// form is the dialog of AskUserQuestion: a page for each question, and one to submit them if there are several.
type form struct {
	pages  []*page
	at     int // len(pages) on the page that submits
	cursor int
}

// page is one question. Its rows are the options, the user's own text and, if it takes several answers, a button.
type page struct {
	script.Question
	ticked []bool // for each option, and last for the user's own text
	typed  string
}

func newForm(questions []script.Question) *form {
	f := &form{}
	for _, q := range questions {
		f.pages = append(f.pages, &page{Question: q, ticked: make([]bool, len(q.Options)+1)})
	}
	return f
}

func (p *page) textRow() int { return len(p.Options) }

func (p *page) rows() int {
	if p.MultiSelect {
		return len(p.ticked) + 1
	}
	return len(p.ticked)
}

func (p *page) answer() string {
	var parts []string
	for i, option := range p.Options {
		if p.ticked[i] {
			parts = append(parts, option.Label)
		}
	}
	if p.ticked[p.textRow()] && p.typed != "" {
		parts = append(parts, p.typed)
	}
	return strings.Join(parts, ", ")
}

func (f *form) press(k key) *decision {
	if f.at == len(f.pages) {
		return f.pressOnReview(k)
	}
	p := f.pages[f.at]
	switch number := k.digit(); {
	case k.name == keyUp, k.name == keyDown:
		f.cursor = moveCursor(f.cursor, p.rows(), k)
	case k.name == keyEnter:
		return f.pick(p, f.cursor)
	case f.cursor == p.textRow():
		p.typed = k.edit(p.typed)
		p.ticked[f.cursor] = p.MultiSelect && p.typed != ""
	case len(f.pages) > 1 && (k.name == keyTab || k.name == keyRight):
		f.turnTo(f.at + 1)
	case k.name == keyLeft:
		f.turnTo(max(f.at-1, 0))
	case k.text == " " && p.MultiSelect:
		return f.pick(p, f.cursor)
	case number == p.textRow()+1 && !p.MultiSelect:
		f.cursor = p.textRow()
	case 1 <= number && number <= len(p.ticked):
		return f.pick(p, number-1)
	}
	return nil
}

// pick acts on a row: it ticks it where several answers are taken, and otherwise goes on to the next page.
func (f *form) pick(p *page, row int) *decision {
	if p.MultiSelect && row < len(p.ticked) {
		p.ticked[row] = !p.ticked[row]
		return nil
	}
	if !p.MultiSelect {
		clear(p.ticked)
		p.ticked[row] = true
	}
	switch {
	case p.answer() == "":
	case len(f.pages) == 1:
		return f.submit()
	default:
		f.turnTo(f.at + 1)
	}
	return nil
}

func (f *form) turnTo(page int) { f.at, f.cursor = page, 0 }

var reviewChoices = []string{"1. Submit answers", "2. Cancel"}

func (f *form) pressOnReview(k key) *decision {
	number := k.digit()
	if k.name == keyEnter {
		number = f.cursor + 1
	}
	switch {
	case k.name == keyUp, k.name == keyDown:
		f.cursor = moveCursor(f.cursor, len(reviewChoices), k)
	case k.name == keyLeft:
		f.turnTo(f.at - 1)
	case number == 1:
		return f.submit()
	case number == 2:
		return &decision{}
	}
	return nil
}

func (f *form) submit() *decision {
	answers := map[string]string{}
	for _, p := range f.pages {
		if answer := p.answer(); answer != "" {
			answers[p.Question.Question] = answer
		}
	}
	return &decision{allowed: true, answers: answers}
}

func (f *form) render(width int) []string {
	lines := []string{rule("─", width), f.tabs(), ""}
	hints := []string{"↑/↓ to navigate"}
	if len(f.pages) > 1 {
		hints = append(hints, "←/→ to switch")
	}
	action := "enter to select"
	if f.at == len(f.pages) {
		lines = append(lines, f.renderReview()...)
	} else {
		p := f.pages[f.at]
		lines = append(lines, f.renderPage(p)...)
		if p.MultiSelect {
			action = "space to toggle"
		}
	}
	hints = append(hints, action, cancelHint)
	return append(lines, "", dim("  "+strings.Join(hints, " · ")))
}

func (f *form) tabs() string {
	if len(f.pages) == 1 {
		return "  Ask · " + f.pages[0].Header
	}
	var tabs []string
	for _, p := range f.pages {
		tab := p.Header
		if p.answer() != "" {
			tab += " ✔"
		}
		tabs = append(tabs, tab)
	}
	return "  Ask  " + strings.Join(append(tabs, "Submit"), "   ")
}

func (f *form) renderPage(p *page) []string {
	lines := append(hang("  ", p.Question.Question), "")
	own := script.Option{Label: cmp.Or(p.typed, "Type something else")}
	for i, option := range slices.Concat(p.Options, []script.Option{own}) {
		box := ""
		switch {
		case p.MultiSelect && p.ticked[i]:
			box = "[✔] "
		case p.MultiSelect:
			box = "[ ] "
		}
		lines = append(lines, listRow("  ", i == f.cursor, fmt.Sprintf("%d. %s%s", i+1, box, option.Label)))
		if option.Description != "" {
			lines = append(lines, dim(strings.Repeat(" ", 7+ansi.StringWidth(box))+option.Description))
		}
	}
	if !p.MultiSelect {
		return lines
	}
	button := "   Next"
	if f.at == len(f.pages)-1 {
		button = "   Submit"
	}
	return append(lines, listRow("  ", f.cursor == len(p.ticked), button))
}

func (f *form) renderReview() []string {
	width := 0
	for _, p := range f.pages {
		width = max(width, len(p.Header+":"))
	}
	var lines []string
	for _, p := range f.pages {
		lines = append(lines, fmt.Sprintf("  %-*s  %s", width, p.Header+":", p.answer()))
	}
	lines = append(lines, "")
	for i, label := range reviewChoices {
		lines = append(lines, listRow("  ", i == f.cursor, label))
	}
	return lines
}
