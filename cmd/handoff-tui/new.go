package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"handoff-tui/internal/handoff"
	"handoff-tui/internal/handoff/author"
	"handoff-tui/relay"
)

func (a *app) newHandoff() *cobra.Command {
	var name, summary, from string
	c := &cobra.Command{
		Use:   "new",
		Short: "Write a handoff, in $EDITOR, from stdin or from a session, and print its path",
		Args:  cobra.NoArgs,
		RunE: a.do(func(ctx context.Context, _ []string) error {
			format := handoff.Format(name)
			if !slices.Contains([]handoff.Format{handoff.Relay, handoff.Memory, handoff.Payload}, format) {
				return usageError{fmt.Errorf("--format is relay, memory or payload, not %q", name)}
			}
			if from != "" && format != handoff.Relay {
				return usageError{errors.New("--from writes the relay format: leave --format out")}
			}
			if from != "" {
				return a.writeHandoffOf(ctx, from)
			}
			if a.cfg.ReadOnly {
				return relay.ErrReadOnly
			}
			facts, err := relay.Gather(ctx, a.cfg)
			if err != nil {
				return err
			}
			text, draft, err := a.compose(ctx, format, facts)
			if err != nil {
				return err
			}
			path, found, err := author.Save(ctx, format, facts, text, summary)
			if path != "" && draft != "" {
				_ = os.Remove(draft)
			}
			if report(found) != nil {
				err = errors.Join(errors.New("it was not saved as a handoff"), err)
			}
			if err == nil {
				printOut(path)
				return nil
			}
			if kept := cmp.Or(path, draft); kept != "" {
				return fmt.Errorf("%w; your text is kept in %s: "+
					"correct it, and pass it to `handoff-tui new --format %s` on stdin", err, kept, format)
			}
			a.keepUnsent(text, "save", os.Args[1:]...)
			return err
		}),
	}
	c.Flags().StringVar(&name, "format", string(handoff.Relay), "relay, memory or payload")
	c.Flags().StringVar(&summary, "summary", "", "a memory record's line in the index")
	c.Flags().StringVar(&from, "from", "", "have the session with this `ID` write it, and go on with its work")
	_ = c.RegisterFlagCompletionFunc("from", completeIDs)
	return c
}

// compose gets the document from its writer, and names the file that it was edited in, if any.
func (a *app) compose(ctx context.Context, format handoff.Format, facts author.Facts) (text, draft string, err error) {
	if !isTerminal(os.Stdin) {
		body, err := readStdin(ctx, handoff.MaxSize)
		return author.Compose(format, facts, handoff.Decode([]byte(body))), "", err
	}
	name := fmt.Sprintf("%s-%d.md", format, facts.Now.UnixNano())
	draft, err = relay.DraftFile(a.cfg, name, author.Skeleton(format, facts))
	if err == nil {
		err = a.edit(draft)
	}
	if err != nil {
		return "", "", err
	}
	data, err := handoff.ReadFile(draft)
	return handoff.Decode(data), draft, err
}
