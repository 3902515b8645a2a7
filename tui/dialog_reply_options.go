package tui

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"handoff-tui/internal/agent"
)

// question is the one being answered.
func (d *replyDialog) question() agent.Question {
	asked := d.request.Asked()
	return asked[min(len(d.chosen), len(asked)-1)]
}

func (d *replyDialog) addQuestion(b *box, width, room int) {
	if n := len(d.request.Questions); n > 1 {
		b.add(styled(fmt.Sprintf("Question %d of %d", min(len(d.chosen)+1, n), n), muted))
	}
	question := d.question()
	b.add(requestLines(question.Question, d.request.Format, width)...)
	if d.words != nil {
		d.addWords(b, width)
		return
	}
	widest := 0
	for _, option := range question.Options {
		if option.Description != "" {
			widest = max(widest, min(cells(option.Label), width/3))
		}
	}
	options, cursorLine := []line{nil}, 0
	for i, option := range question.Options {
		label := padded(option.Label, widest)
		if question.Multiple {
			label = checkbox(slices.Contains(d.ticked, i+1)) + " " + label
		}
		number, indent := strconv.Itoa(i+1), 4
		if option.Description != "" && cells(option.Label) <= widest { // the description keeps to its column
			indent = choice(false, number, label, "").width()
		}
		options = append(options, choice(i == d.cursor, number, label, option.Description).wrap(width, indent)...)
		if i == d.cursor {
			cursorLine = len(b.body) + len(options)
		}
	}
	// Options stay in sight only if that leaves room to read what they answer. Otherwise they scroll with it.
	const leastOfRequest = 6
	if len(options)+min(len(b.body), leastOfRequest) <= room {
		b.foot = options
	} else {
		b.add(options...)
		b.focus = cursorLine
	}
	numbers := fmt.Sprint("1-", len(question.Options))
	b.hints = []hint{{numbers, "answer"}, {"↑↓ enter", "choose"}}
	if question.Multiple {
		b.hints = []hint{{numbers, "tick"}, {"enter", "answer"}}
	}
	if d.request.Kind == agent.Questions {
		b.hints = append(b.hints, hint{"0", "in your own words"})
	}
}

func (d *replyDialog) addWords(b *box, width int) {
	label, action := "your answer: ", "answer"
	if d.request.Kind == agent.Permission {
		label, action = "reason, if you have one: ", "deny"
	}
	b.foot = inputFoot(label, d.words, width)
	b.hints = []hint{{"enter", action}, {"esc", "back"}}
}

// requestLines shows a request whole: no line of it is clipped.
func requestLines(text string, format agent.Format, width int) []line {
	title, body, hasBody := strings.Cut(text, "\n")
	lines := paragraphs(title, strong, width)
	if format == agent.Markdown {
		return slices.Concat(lines, []line{nil}, markdown("plan.md", body, width))
	}
	if !hasBody {
		return lines
	}
	for row := range strings.SplitSeq(body, "\n") {
		st := plain
		switch {
		case format != agent.Diff:
		case strings.HasPrefix(row, "+"):
			st = good
		case strings.HasPrefix(row, "-"):
			st = danger
		}
		lines = append(lines, paragraphs(row, st, width)...)
	}
	return lines
}

func (d *replyDialog) optionKey(m *model, key string) bool {
	question := d.question()
	number, _ := strconv.Atoi(key)
	picksAtCursor := "enter"
	if question.Multiple {
		picksAtCursor = "space"
	}
	if key == picksAtCursor {
		number = d.cursor + 1
	}
	denies := d.request.Kind == agent.Permission && number == agent.Deny
	switch {
	case denies, key == "0" && d.request.Kind == agent.Questions:
		d.words = newInput("")
		if i := len(d.chosen); i < len(d.sent) {
			d.words.set(d.sent[i].Text)
		}
	case key == "enter" && len(d.ticked) > 0:
		d.answer(m, agent.Choice{Options: d.ticked})
	case number < 1 || number > len(question.Options):
		return moveCursor(&d.cursor, key, len(question.Options))
	case !question.Multiple:
		d.answer(m, agent.Choice{Options: []int{number}})
	case slices.Contains(d.ticked, number):
		d.ticked = slices.DeleteFunc(d.ticked, func(n int) bool { return n == number })
	default:
		d.ticked = append(d.ticked, number)
	}
	return true
}

func (d *replyDialog) wordsKey(m *model, key tea.KeyPressMsg) {
	words := strings.TrimSpace(d.words.value())
	switch k := key.String(); {
	case k == "esc":
		d.words = nil
	case k != "enter":
		d.words.update(key)
	case d.request.Kind == agent.Permission:
		d.answer(m, agent.Choice{Options: []int{agent.Deny}, Text: words})
	case words != "":
		d.answer(m, agent.Choice{Options: d.ticked, Text: words})
	}
}

// answer goes on to the next question, or after the last sends them all.
func (d *replyDialog) answer(m *model, c agent.Choice) {
	d.chosen = append(d.chosen, c)
	d.cursor = none
	d.ticked, d.words = nil, nil
	if len(d.chosen) == len(d.request.Asked()) {
		d.send(m, agent.Answer{Choices: d.chosen})
	}
}
