package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"handoff-tui/internal/handoff"
	"handoff-tui/relay"
	"handoff-tui/relay/send"
)

func (a *app) send() *cobra.Command {
	var request send.Request
	c := &cobra.Command{
		Use:   "send [FILE] --to TARGET",
		Short: "Deliver a handoff to a pane, a session, the clipboard or a file",
		Args:  cobra.MaximumNArgs(1),
		RunE: a.do(func(ctx context.Context, args []string) error {
			if request.To == "" {
				return usageError{errors.New("say where with --to: clipboard, file:PATH, tmux:PANE, tmux:auto or session:ID")}
			}
			var data []byte
			var piped string
			var err error
			switch {
			case len(args) == 1 && args[0] != "-":
				data, err = handoff.ReadFile(a.cfg.Absolute(args[0]))
			case isTerminal(os.Stdin):
				return usageError{errors.New("name a FILE, or pipe the handoff in")}
			default:
				piped, err = readStdin(ctx, handoff.MaxSize)
				data = []byte(piped)
			}
			if err != nil {
				return err
			}
			request.Text = handoff.Decode(data)
			receipt, err := relay.Send(ctx, a.cfg, request, terminal())
			if err != nil {
				a.keepUnsent(handoff.Decode([]byte(piped)), "send", retryCommand(err)...)
				return err
			}
			printOut("sent to " + receipt.Target)
			if receipt.Note != "" {
				printNotes(receipt.Note)
			}
			return nil
		}),
	}
	c.Flags().StringVar(&request.To, "to", "", "clipboard, file:PATH, tmux:PANE, tmux:auto or session:ID")
	c.Flags().StringVar(&request.From, "from", "agent", "the sender's `NAME`")
	c.Flags().StringVar(&request.Filter, "filter", send.DefaultFilter, "a `REGEX` for the command that a pane runs")
	c.Flags().StringVar(&request.FilterAddress, "filter-address", "", "a `REGEX` for a pane's session:window.pane")
	return c
}
