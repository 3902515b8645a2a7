package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"handoff-tui/ansi"
	"handoff-tui/assets"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/handoff/author"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/text"
	"handoff-tui/monitor"
	"handoff-tui/relay"
	"handoff-tui/relay/send"
)

// handoffJSON is public: a field may be added, and none renamed or removed.
type handoffJSON struct {
	Path       string               `json:"path"`
	Format     handoff.Format       `json:"format"`
	Title      string               `json:"title"`
	NextAction string               `json:"next_action"`
	State      monitor.HandoffState `json:"state"`
	Refusals   refusal.List         `json:"refusals"`
	Warnings   refusal.List         `json:"warnings"`
	Written    time.Time            `json:"written,omitzero"`
	Hop        int                  `json:"hop"`
	Branch     string               `json:"branch,omitempty"`
	Worktree   string               `json:"worktree,omitempty"`
	Scope      []string             `json:"scope,omitempty"`
	Successor  string               `json:"successor,omitempty"`
	Dismissed  bool                 `json:"dismissed,omitempty"`
}

func (a *app) handoffs() *cobra.Command {
	var asJSON, all bool
	c := &cobra.Command{
		Use: "handoffs [FILE...]", Short: "List the handoffs found, or read the ones named",
		RunE: a.do(func(ctx context.Context, files []string) error {
			s := monitor.Read(ctx, a.cfg, monitor.Options{Handoffs: len(files) == 0})
			var list []monitor.Listing
			if len(files) == 0 {
				list = slices.DeleteFunc(
					slices.Clone(s.Handoffs.List),
					func(l monitor.Listing) bool { return !all && (l.Dismissed || l.Earlier) },
				)
			} else {
				found := make([]handoff.Found, len(files))
				for i, file := range files {
					h := handoff.Read(a.cfg.Absolute(file))
					found[i] = handoff.Found{Handoff: h, Root: filepath.Dir(h.Path)}
					if stamp := filestamp.Of(h.Path); stamp.Exists() {
						found[i].Modified, found[i].Written = stamp.Time(), stamp.Time()
					}
				}
				list = s.List(a.cfg, found)
			}
			if asJSON {
				return printJSON(handoffsOf(list), "  ")
			}
			return a.printHandoffs(list)
		}),
	}
	c.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	c.Flags().BoolVar(&all, "all", false, "also the dismissed ones, and earlier memory records")
	return c
}

func handoffsOf(list []monitor.Listing) []handoffJSON {
	out := make([]handoffJSON, len(list))
	for i, l := range list {
		out[i] = handoffJSON{
			Path:       l.Path,
			Format:     l.Format,
			Title:      l.Title,
			NextAction: l.NextAction,
			State:      l.State,
			Refusals:   append(refusal.List{}, l.Refusals...),
			Warnings:   append(refusal.List{}, l.Warnings...),
			Written:    l.Written.UTC(),
			Hop:        l.Hop,
			Branch:     l.Branch,
			Worktree:   l.Worktree,
			Scope:      l.Scope.Paths,
			Successor:  l.Successor,
			Dismissed:  l.Dismissed,
		}
	}
	return out
}

func (a *app) printHandoffs(list []monitor.Listing) error {
	if len(list) == 0 {
		printErr("No handoff was found. Write one with `handoff-tui new`.")
		return nil
	}
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "STATE\tFORMAT\tAGE\tFILE\tTITLE → NEXT ACTION")
	for _, l := range list {
		path, age, next := l.Path, "", l.Title
		if near, err := filepath.Rel(a.cfg.Dir, path); err == nil && filepath.IsLocal(near) {
			path = near
		}
		if !l.Written.IsZero() {
			age = text.Age(time.Since(l.Written))
		}
		if l.State == monitor.Refused {
			next += " ✕ " + l.Refusals[0].Error()
		} else if l.NextAction != "" && l.NextAction != l.Title {
			next += " → " + l.NextAction
		}
		fmt.Fprintf(out, "%s\t%s\t%s\t%s\t%s\n", l.State, l.Format, age, ansi.Line(path), ansi.Line(next))
	}
	return out.Flush()
}

func (a *app) newHandoff() *cobra.Command {
	var name, summary string
	c := &cobra.Command{
		Use: "new", Short: "Write a handoff, in $EDITOR or from stdin, and print its path", Args: cobra.NoArgs,
		RunE: a.do(func(ctx context.Context, _ []string) error {
			format := handoff.Format(name)
			if !slices.Contains([]handoff.Format{handoff.Relay, handoff.Memory, handoff.Payload}, format) {
				return usageError{fmt.Errorf("--format is relay, memory or payload, not %q", name)}
			} else if a.cfg.ReadOnly {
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
				err = errors.New("it was not saved as a handoff")
			}
			if kept := cmp.Or(path, draft); err != nil && kept != "" {
				return fmt.Errorf(
					"%w; your text is kept in %s: correct it, and pass it to `handoff-tui new --format %s` on stdin",
					err,
					kept,
					format,
				)
			} else if err == nil {
				printOut(path)
			}
			return err
		}),
	}
	c.Flags().StringVar(&name, "format", string(handoff.Relay), "relay, memory or payload")
	c.Flags().StringVar(&summary, "summary", "", "a memory record's line in the index")
	return c
}

// compose gets the document from its writer, and names the file that it was edited in, if any.
func (a *app) compose(ctx context.Context, format handoff.Format, facts author.Facts) (text, draft string, err error) {
	if !isTerminal(os.Stdin) {
		body, err := readStdin(ctx, handoff.MaxSize)
		return author.Compose(format, facts, handoff.Decode([]byte(body))), "", err
	}
	draft, err = relay.DraftFile(
		a.cfg,
		fmt.Sprintf("%s-%d.md", format, facts.Now.UnixNano()),
		author.Skeleton(format, facts),
	)
	if err == nil {
		err = a.edit(draft)
	}
	if err != nil {
		return "", "", err
	}
	data, err := handoff.ReadFile(draft)
	return handoff.Decode(data), draft, err
}

func (a *app) pickup() *cobra.Command {
	return &cobra.Command{
		Use: "pickup [AGENT]", Short: "Print a briefing from an agent's memory records", Args: cobra.MaximumNArgs(1),
		RunE: a.do(func(ctx context.Context, args []string) error {
			briefing, err := author.Pickup(ctx, a.cfg.Dir, cmp.Or(args...))
			fmt.Print(briefing)
			return err
		}),
	}
}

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
			var err error
			switch {
			case len(args) == 1 && args[0] != "-":
				data, err = handoff.ReadFile(a.cfg.Absolute(args[0]))
			case isTerminal(os.Stdin):
				return usageError{errors.New("name a FILE, or pipe the handoff in")}
			default:
				request.Text, err = readStdin(ctx, handoff.MaxSize)
				data = []byte(request.Text)
			}
			if err != nil {
				return err
			}
			request.Text = handoff.Decode(data)
			receipt, err := relay.Send(ctx, a.cfg, request, terminal())
			if err != nil {
				return err
			}
			if printOut("sent to " + receipt.Target); receipt.Note != "" {
				printErr("note: " + receipt.Note)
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

func (a *app) skill() *cobra.Command {
	return &cobra.Command{
		Use: "skill", Short: "Print the skill that teaches an agent to hand off", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) { fmt.Print(assets.Skill) },
	}
}
