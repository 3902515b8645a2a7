package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"handoff-tui/internal/agent"
	"handoff-tui/relay"
)

// ownWords is the option that stands for TEXT in the answer to a question.
const ownWords = 0

type replyOptions struct {
	choices []string
	token   string
}

func (a *app) reply() *cobra.Command {
	var o replyOptions
	c := &cobra.Command{
		Use:               "reply ID [TEXT]",
		Short:             "Answer a session without attaching",
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: completeIDs,
		Long: "Answer a session without attaching. TEXT may be - for stdin. " +
			"With neither TEXT nor --choose, it shows what the session asks.",
		RunE: a.do(func(ctx context.Context, args []string) error { return a.sendReply(ctx, args, o) }),
	}
	c.Flags().StringSliceVar(&o.choices, "choose", nil, "option `N`: on a permission prompt 1 approves, and 2 denies "+
		"with TEXT as the reason; for questions N,N answers each, N+N picks several, and 0 answers with TEXT")
	c.Flags().StringVar(&o.token, "request", "", "answer only the request with this `TOKEN`, from status --json")
	return c
}

func (a *app) sendReply(ctx context.Context, args []string, o replyOptions) error {
	if len(args) == 1 || args[1] != "-" {
		return a.answer(ctx, args, o)
	}
	typed, err := readStdin(ctx, agent.MaxPrompt)
	if err != nil {
		return err
	}
	if err = a.answer(ctx, []string{args[0], typed}, o); err != nil {
		a.keepUnsent(typed, "send", retryCommand(err)...)
	}
	return err
}

func (a *app) answer(ctx context.Context, args []string, o replyOptions) error {
	answer, err := parseAnswer(strings.Join(args[1:], ""), o)
	if err != nil {
		return err
	}
	r, request, err := relay.Ask(ctx, a.cfg, args[0])
	if err != nil {
		return err
	}
	if len(o.choices) == 0 && len(args) == 1 {
		return usageError{fmt.Errorf("give TEXT or --choose\n%s", relay.WithGrants(ctx, r, request).Describe())}
	}
	delivery, err := relay.Answer(ctx, a.cfg, r, request, answer)
	if err != nil {
		return err
	}
	if request.Kind != agent.Text {
		printErr(request.Text)
	}
	printErr(string(delivery) + " " + r.ID)
	return nil
}

func parseAnswer(text string, o replyOptions) (answer agent.Answer, err error) {
	if len(o.choices) == 0 {
		return agent.Answer{Text: text, Token: o.token}, nil
	}
	answer.Token = o.token
	if answer.Choices, err = parseChoices(o.choices, text); err != nil {
		return answer, usageError{err}
	}
	return answer, nil
}

// parseChoices reads the values of --choose. The text goes to each that has option 0, or else to the only one.
func parseChoices(values []string, text string) ([]agent.Choice, error) {
	choices, textUsed := make([]agent.Choice, len(values)), false
	for i, value := range values {
		for word := range strings.SplitSeq(value, "+") {
			option, err := strconv.Atoi(strings.TrimSpace(word))
			switch {
			case err != nil:
				return nil, fmt.Errorf("--choose takes numbers, such as 2 or 1+3, and not %q", value)
			case option == ownWords:
				choices[i].Text, textUsed = text, true
			default:
				choices[i].Options = append(choices[i].Options, option)
			}
		}
	}
	switch {
	case textUsed && text == "":
		return nil, errors.New("option 0 answers with TEXT: give one")
	case textUsed || text == "":
	case len(choices) == 1 && slices.Equal(choices[0].Options, []int{agent.Deny}):
		choices[0].Text = text
	default:
		return nil, errors.New("TEXT goes only with --choose 2 on a permission prompt, or with option 0 of a question")
	}
	return choices, nil
}
