package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"handoff-tui/ansi"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/text"
	"handoff-tui/monitor"
	"handoff-tui/relay/chain"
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
			var list []monitor.Listing
			if len(files) == 0 {
				s := monitor.Read(ctx, a.cfg, monitor.Options{Handoffs: chain.List})
				hidden := func(l monitor.Listing) bool { return !all && (l.Dismissed || l.Earlier) }
				list = slices.DeleteFunc(slices.Clone(s.Handoffs.List), hidden)
			} else {
				list = chain.List(a.cfg, monitor.Read(ctx, a.cfg, monitor.Options{}), a.readHandoffs(files))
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

func (a *app) readHandoffs(files []string) []handoff.Found {
	found := make([]handoff.Found, len(files))
	for i, file := range files {
		h := handoff.Read(a.cfg.Absolute(file))
		found[i] = handoff.Found{Handoff: h, Root: filepath.Dir(h.Path)}
		if stamp := filestamp.Of(h.Path); stamp.Exists() {
			found[i].Modified, found[i].Written = stamp.Time(), stamp.Time()
		}
	}
	return found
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
	out := newTable()
	fmt.Fprintln(out, "STATE\tFORMAT\tAGE\tFILE\tTITLE → NEXT ACTION")
	for _, l := range list {
		path, next := l.Path, l.Title
		age := ""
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
