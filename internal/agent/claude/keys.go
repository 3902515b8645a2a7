package claude

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"handoff-tui/ansi"
	"handoff-tui/internal/agent"
	"handoff-tui/internal/refusal"
)

const (
	// newDialogDelay outlasts the moment in which the CLI drops the keys for a new dialog, up to 200 ms. Pressing again is
	// no way out: a key that was only slow would let its repeat answer the next prompt.
	newDialogDelay = 500 * time.Millisecond

	enter, down, escape = "\r", "\x1b[B", "\x1b"
)

var errUnexpectedScreen = refusal.New("its screen does not show what was expected, so the key was not pressed",
	"attach to answer it")

// press sends a key only if the session still waits on the same request, and its screen shows what the key is for.
func (r responder) press(ctx context.Context, key string, shows func(View) bool) error {
	shown := r.console.Shows(ctx, shows)
	now, err := r.current(ctx)
	if err != nil {
		return err
	}
	otherDialog := r.request.Kind != agent.Text && now.Token != r.request.Token
	if now.Kind != r.request.Kind || otherDialog {
		return agent.ErrChanged
	}
	if !shown || !r.console.ShowsSoon(ctx, shows) {
		return errUnexpectedScreen
	}
	return r.console.Press(key)
}

// awaitPage waits until a page of a dialog shows, and takes keys.
func (r responder) awaitPage(ctx context.Context, shows func(View) bool) error {
	if !r.console.Shows(ctx, shows) {
		return errUnexpectedScreen
	}
	time.Sleep(newDialogDelay)
	return nil
}

// pressFirst is press for the first key on a page.
func (r responder) pressFirst(ctx context.Context, key string, shows func(View) bool) error {
	if err := r.awaitPage(ctx, shows); err != nil {
		return err
	}
	return r.press(ctx, key, shows)
}

// choose answers a dialog on the screen. The reason for a denial follows it as a message.
func (r responder) choose(ctx context.Context, s *Session, choices []agent.Choice) (agent.Delivery, error) {
	var err error
	reason := ""
	switch first := choices[0]; {
	case r.request.Kind == agent.Questions:
		err = r.answerQuestions(ctx, choices)
	case first.Options[0] == agent.Deny:
		reason, err = first.Text, r.pressFirst(ctx, escape, View.Dialog)
	default:
		err = r.approve(ctx, first.Options[0])
	}
	if err == nil {
		err = r.awaitTaken(ctx)
	}
	if err != nil || reason == "" {
		return agent.Delivered, err
	}
	r.request = agent.Request{Kind: agent.Text}
	r.console.Shows(ctx, View.HasInput)
	delivery, err := r.write(ctx, s, "I denied that call: "+reason)
	if err != nil {
		return "", fmt.Errorf("the call was denied, but the reason was not sent: %w", err)
	}
	return delivery, nil
}

func (r responder) approve(ctx context.Context, option int) error {
	keyOn := func(v View) string {
		once := v.ApprovalKey(r.call)
		if once == "" || option == agent.Approve {
			return once
		}
		return v.Key(r.request.Grants[option-agent.Deny-1].Label)
	}
	var key string
	found := r.console.ShowsSoon(ctx, func(v View) bool {
		key = keyOn(v)
		return key != ""
	})
	if !found {
		return errUnexpectedScreen
	}
	return r.pressFirst(ctx, key, func(v View) bool { return keyOn(v) == key })
}

func (r responder) answerQuestions(ctx context.Context, choices []agent.Choice) error {
	for i, question := range r.request.Questions {
		page := func(v View) bool { return v.Asks(question.Question) && v.PointsAt("1. [") == question.Multiple }
		if err := r.awaitPage(ctx, page); err != nil {
			return err
		}
		for _, step := range keysFor(question, choices[i]) {
			if err := r.press(ctx, step.keys, step.due); err != nil {
				return err
			}
		}
	}
	if len(choices) == 1 {
		return nil
	}
	return r.pressFirst(ctx, "1", func(v View) bool { return v.Key("Submit answers") == "1" })
}

// keystroke is keys to press once the screen shows the effect of those before. The CLI drops keys that it reads
// together.
type keystroke struct {
	keys string
	due  func(View) bool
}

// at is keys to press once the pointer is on a line that starts with a text.
func at(pointer, keys string) keystroke {
	return keystroke{keys, func(v View) bool { return v.Dialog() && v.PointsAt(pointer) }}
}

// afterTicks is keys to press once exactly these options are ticked. A tick leaves the pointer on the first.
func afterTicks(options []int, keys string) keystroke {
	return keystroke{keys, func(v View) bool { return v.PointsAt("1.") && slices.Equal(v.ticked(), options) }}
}

// onButton reports whether the pointer is on the button below the options, which has no number.
func onButton(v View) bool { return v.PointsAt("") && !v.Dialog() }

// keysFor answers one question. The line after its options takes the user's own words. A number picks an option at
// once, or ticks it where several may be picked.
func keysFor(q agent.Question, c agent.Choice) []keystroke {
	line := func(n int) string { return strconv.Itoa(n) + "." }
	own, words := len(q.Options)+1, ansi.Line(c.Text)
	start := string([]rune(words)[:min(utf8.RuneCountInString(words), 1)])
	if !q.Multiple && len(c.Options) == 1 {
		return []keystroke{at(line(1), strconv.Itoa(c.Options[0]))}
	}
	if !q.Multiple {
		return []keystroke{at(line(1), strconv.Itoa(own)), at(line(own), paste(words)), at(line(own)+start, enter)}
	}
	var steps []keystroke
	for i, option := range c.Options {
		steps = append(steps, afterTicks(c.Options[:i], strconv.Itoa(option)))
	}
	steps = append(steps, afterTicks(c.Options, down))
	for n := 2; n < own; n++ {
		steps = append(steps, at(line(n), down))
	}
	last := line(own)
	if words != "" {
		steps = append(steps, at(last, paste(words)))
		last += tick + start
	}
	return append(steps, at(last, down), keystroke{enter, onButton})
}
