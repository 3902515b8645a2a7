package standin

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"handoff-tui/internal/standin/script"
)

// dialog is a permission prompt or a question. While it is open it takes every key.
type dialog struct {
	waitingFor string
	lines      []string
	options    []script.Option
	footer     string
	cursor     int
	freeText   int // the number of the option that takes typed text, or 0
	typed      string
	chosen     chan int
}

// choose opens a dialog and returns the index of the answer, or -1 when the turn was interrupted.
func (w *worker) choose(ctx context.Context, d *dialog, needs string) int {
	d.chosen = make(chan int, 1)
	w.screen.dialog, w.job.Tempo, w.job.Needs = d, "blocked", needs
	w.publish()
	choice := -1
	w.unlocked(func() {
		select {
		case choice = <-d.chosen:
		case <-ctx.Done():
		}
	})
	w.screen.dialog = nil
	w.job.set("working", "active", w.job.Detail)
	w.publish()
	return choice
}

func (w *worker) approved(ctx context.Context, call *script.Call) bool {
	what := subject(call)
	d := &dialog{waitingFor: "permission prompt", footer: " Esc to cancel · Tab to amend"}
	var labels []string
	dashed := dim(strings.Repeat("╌", 40))
	switch call.Name {
	case "Bash":
		d.lines = []string{
			" Bash command",
			" " + call.Input.Description,
			dashed,
			" " + what,
			dashed,
			" Do you want to proceed?",
		}
		labels = []string{"Yes", "Yes, and don't ask again for this command", "Yes, and switch to auto mode", "No"}
	case "Read":
		d.lines = []string{" Read file", "", " Read(" + what + ")", "", " Do you want to proceed?"}
		labels = []string{"Yes", "Yes, allow reading from " + filepath.Dir(what) + " during this session", "No"}
	case "Write":
		d.lines = []string{" Create file", " " + what, "", " Do you want to create " + filepath.Base(what) + "?"}
		labels = []string{"Yes", "Yes, and switch to accept edits for this session (shift+tab)", "No"}
	default:
		d.lines = []string{" Edit file", " " + what, "", " Do you want to make this edit to " + filepath.Base(what) + "?"}
		labels = []string{"Yes", "Yes, and switch to accept edits for this session (shift+tab)", "No"}
	}
	for _, label := range labels {
		d.options = append(d.options, script.Option{Label: label})
	}
	switch choice := w.choose(ctx, d, "approve "+call.Name+": "+what); choice {
	case -1, len(labels) - 1:
		w.cutShort()
		return false
	case 1:
		w.policy.allow = append(w.policy.allow, call.Name+"("+what+")")
	case 2:
		w.policy.mode = "auto"
	}
	return true
}

func (w *worker) question(ctx context.Context, q script.Question) outcome {
	d := &dialog{
		waitingFor: "input needed", footer: "Enter to select · ↑/↓ to navigate · Esc to cancel",
		lines: []string{" ☐ " + q.Header, "", q.Question, ""}, freeText: len(q.Options) + 1,
	}
	var labels []string
	for _, option := range q.Options {
		labels, d.options = append(labels, option.Label), append(d.options, option)
	}
	d.options = append(d.options, script.Option{Label: "Type something."}, script.Option{Label: "Chat about this"})
	w.job.Block = &block{[]script.Question{q}}
	choice := w.choose(ctx, d, fmt.Sprintf("answer: %s (%s)", q.Question, strings.Join(labels, " · ")))
	if choice < 0 || choice > len(labels) {
		w.cutShort()
		return rejected()
	}
	answer := append(labels, d.typed)[choice]
	return outcome{
		fmt.Sprintf(
			"Your questions have been answered: %q=%q. You can now continue with these answers in mind.",
			q.Question,
			answer,
		),
		facts{Answers: map[string]string{q.Question: answer}},
	}
}

func (w *worker) cutShort() {
	if w.interrupt != nil {
		w.interrupt()
	}
}

// press handles a key other than Esc.
func (d *dialog) press(k key) {
	typing := d.cursor+1 == d.freeText
	switch {
	case k.name == keyUp:
		d.cursor = max(d.cursor-1, 0)
	case k.name == keyDown:
		d.cursor = min(d.cursor+1, len(d.options)-1)
	case k.name == keyEnter:
		d.submit()
	case typing:
		d.typed = k.edit(d.typed)
	case !k.pasted && len(k.text) == 1 && '1' <= k.text[0] && int(k.text[0]-'0') <= len(d.options):
		if d.cursor = int(k.text[0] - '1'); d.cursor+1 != d.freeText {
			d.submit()
		}
	}
}

func (d *dialog) submit() {
	select {
	case d.chosen <- d.cursor:
	default: // it has been answered already
	}
}

func (d *dialog) render() []string {
	lines := append([]string{}, d.lines...)
	for i, option := range d.options {
		mark := " "
		if i == d.cursor {
			mark = "❯"
		}
		if i+1 == d.freeText && d.typed != "" {
			option.Label = d.typed
		}
		lines = append(lines, fmt.Sprintf(" %s %d. %s", mark, i+1, option.Label))
		if option.Description != "" {
			lines = append(lines, dim("      "+option.Description))
		}
	}
	return append(lines, "", dim(d.footer))
}
